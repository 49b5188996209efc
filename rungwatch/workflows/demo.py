"""A whole ladder study on simulated workers, left in a folder as a user's own would be."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from rungwatch.capture.files import write_recording
from rungwatch.capture.labels import load_labelled, write_labels
from rungwatch.capture.simulator import SAFE, study
from rungwatch.detection.model_file import save_model
from rungwatch.errors import RungwatchError
from rungwatch.progress import Progress
from rungwatch.skeleton.labels import Label, LabelledRecording
from rungwatch.storage import atomic_write
from rungwatch.workflows.cores import results_of
from rungwatch.workflows.evaluation import Evaluation
from rungwatch.workflows.event_files import write_events
from rungwatch.workflows.training import train
from rungwatch.workflows.validation import evaluate

MODEL_FILES = {"classic": "classic.rwm", "learned": "model.rwm"}
NOTICE = "SIMULATED.txt"
CONTENTS = {
    "training": "Kinect recordings of the workers that the models learn from",
    "labels.csv": "what those workers do, and when",
    "model.rwm": "the default method's model",
    "classic.rwm": "the classic method's model",
    "new": "recordings of other workers",
    "new-labels.csv": "what they do, and when",
    "events.csv": "what model.rwm finds in their recordings",
    "report.html": "those events, with a player and the evidence for each",
}


def run_demo(folder: Path, progress: Progress) -> dict[str, Evaluation]:
    """Simulate, then train and test by each method. Writes all of `CONTENTS` but the report."""
    _claim(folder)
    progress("Simulating workers", 0)
    known, new = study()
    training = _saved(known, folder / "training", folder / "labels.csv")
    test = _saved(new, folder / "new", folder / "new-labels.csv")

    def try_method(method: str, progress: Progress) -> Evaluation:
        model = train(training, method, safe=SAFE, progress=progress).model
        save_model(model, folder / MODEL_FILES[method])
        return evaluate(test, model, traces=True)

    # Side by side, one method trains while the other's kernels compile.
    tasks = [partial(try_method, method) for method in MODEL_FILES]
    evaluations = dict(zip(MODEL_FILES, results_of(tasks, progress), strict=True))
    write_events([e for scan in evaluations["learned"].scans for e in scan.events], folder / "events.csv")
    return evaluations


def _claim(folder: Path) -> None:
    """Mark the folder as a demo's, unless that would cost somebody their own labels or model."""
    taken = [name for name in CONTENTS if (folder / name).exists()]
    if taken and not (folder / NOTICE).exists():
        raise RungwatchError(
            f"{folder}: already holds {taken[0]}, which the demo would replace. Name another with -o."
        )
    lines = [f"{name:16}{what}" for name, what in CONTENTS.items()]
    heading = "Everything here is simulated. Running `rungwatch demo` on this folder again replaces it.\n"
    with atomic_write(folder / NOTICE) as scratch:
        scratch.write_text("\n".join([heading, *lines, ""]), encoding="utf-8")


def _saved(sessions: Sequence[LabelledRecording], folder: Path, labels_file: Path) -> list[LabelledRecording]:
    """Write the sessions and read them back, so that the commands give the same results from the files."""
    labels = []
    for session in sessions:
        path = folder / f"{session.recording.source.name}.csv"
        write_recording(session.recording, path)
        labels += [Label(str(path), s.label, s.start, s.end, session.subject) for s in session.actions]
    write_labels(labels, labels_file)
    return load_labelled(labels_file)
