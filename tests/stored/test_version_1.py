"""Files that version 0.1 wrote, from simulated workers. Every later version must open them whole.

Never make them again: a change that fails here needs a new format version and a migration.
"""

import json
import shutil
from pathlib import Path

import pytest

from rungwatch import load_model, monitor, read_events, read_recording, scan

STORED = Path(__file__).parent / "version_1"


def facts(events):
    return [(event.person, event.label, event.unsafe) for event in events]


@pytest.mark.parametrize("method", ["learned", "classic"])
def test_a_stored_model_finds_what_it_found(method):
    found = scan(load_model(STORED / f"{method}.rwm"), STORED / "recording.csv.gz").events
    expected = read_events(STORED / f"{method}-events.csv")
    assert expected
    assert facts(found) == facts(expected)
    for now, then in zip(found, expected, strict=True):
        assert (now.start, now.end) == pytest.approx((then.start, then.end), abs=0.15)
        assert now.score == pytest.approx(then.score, abs=0.01)


def test_a_stored_recording_opens_whole():
    recording = read_recording(STORED / "recording.csv.gz")
    assert recording.positions.shape == (393, 22, 3)
    assert recording.confidence is not None


def test_a_stored_event_log_opens_and_is_added_to(tmp_path):
    table, log = (Path(shutil.copy(STORED / name, tmp_path)) for name in ("monitor.csv", "monitor.jsonl"))
    events, lines = read_events(table), log.read_bytes()
    closed = [entry for entry in map(json.loads, lines.splitlines()) if entry["type"] == "closed"]
    assert [event.label for event in events] == [entry["label"] for entry in closed] != []

    monitor(STORED / "learned.rwm", str(STORED / "recording.csv.gz"), events=table, speed=0)
    assert log.read_bytes().startswith(lines)
    assert read_events(table)[: len(events)] == events
    assert facts(read_events(table)) == facts(events) * 2
