import pytest

from rungwatch.capture.files import write_recording
from rungwatch.capture.labels import write_labels
from rungwatch.capture.simulator import simulate
from rungwatch.skeleton.labels import Label

SCRIPT = ["climb_up", "reach_side", "climb_down", "walk"] * 2


@pytest.fixture(scope="session")
def sessions():
    """Four simulated workers whom no model has seen."""
    return [simulate(worker, SCRIPT) for worker in range(101, 105)]


@pytest.fixture
def site(tmp_path, sessions):
    """A folder that holds those workers' recordings and labels.csv."""
    folder = tmp_path / "chantier été"
    labels = []
    for session in sessions:
        path = folder / f"{session.subject}.csv"
        write_recording(session.recording, path)
        labels += [Label(str(path), s.label, s.start, s.end, session.subject) for s in session.actions]
    write_labels(labels, folder / "labels.csv")
    return folder
