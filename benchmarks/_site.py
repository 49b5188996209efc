"""Simulated recordings of any length, their labels, and models of twelve classes to scan them with."""

import os
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from importlib.util import find_spec
from itertools import cycle
from pathlib import Path

import numpy as np

import rungwatch
from benchmarks._processes import RUNGWATCH, run
from rungwatch.capture.simulator import UNSAFE

PEER = (sys.executable, Path(__file__).with_name("_minirocket.py"))
HAS_PEER = find_spec("aeon") is not None
FRAME = 1 / 30


class Site:
    """Makes each file when it is first asked for."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._sessions: dict[int, rungwatch.LabelledRecording] = {}

    def recording(self, seconds: float, first_worker: int = 201) -> Path:
        """A Kinect table at 30 fps in which four workers take turns. Its labels are `labels_of` it."""
        path = self.folder / f"{seconds:g}s-{first_worker}.csv"
        if not labels_of(path).exists():
            labels: list[rungwatch.Label] = []

            def turns() -> Iterator[rungwatch.Recording]:
                now, workers = 0.0, cycle(range(first_worker, first_worker + 4))
                while now < seconds:
                    session = self._session(next(workers))
                    whole = [span for span in session.actions if now + span.end < seconds]
                    labels.extend(
                        rungwatch.Label(str(path), s.label, now + s.start, now + s.end) for s in whole
                    )
                    piece = session.recording.between(0, seconds - now)
                    yield replace(piece, time=piece.time + now, positions=np.round(piece.positions, 3))
                    now += piece.duration + FRAME

            rungwatch.write_recording(turns(), path)
            rungwatch.write_labels(labels or [rungwatch.Label(str(path), None)], labels_of(path))
        return path

    def study(self, workers: int) -> Path:
        """A labels file with one session, of 21 examples, by each of so many workers."""
        path = self.folder / f"study-{workers}.csv"
        if not path.exists():
            labels = []
            for worker in range(1, workers + 1):
                session, table = self._session(worker), self.folder / f"worker{worker}.csv"
                rungwatch.write_recording(session.recording, table)
                labels += [
                    rungwatch.Label(str(table), s.label, s.start, s.end, s.subject) for s in session.actions
                ]
            rungwatch.write_labels(labels, path)
        return path

    def model(self, method: str) -> Path:
        """Of the `learned` or `classic` method, or the `peer`'s."""
        path = self.folder / f"{method}.model"
        if not path.exists():
            program, options = (PEER, ()) if method == "peer" else (RUNGWATCH, ("--method", method))
            run(*program, "train", self.study(4), "-o", path, *options)
            run(*program, "scan", path, self.recording(10), "-o", self.folder / "events.csv")  # Compiles.
        return path

    def _session(self, worker: int) -> rungwatch.LabelledRecording:
        if worker not in self._sessions:
            session = rungwatch.simulate(worker)
            self._sessions[worker] = replace(session, actions=_in_twelve_classes(session.actions))
        return self._sessions[worker]


def labels_of(recording: Path) -> Path:
    return recording.with_suffix(".labels.csv")


@contextmanager
def open_site() -> Iterator[Site]:
    """In a temporary folder or, to keep inputs and models between runs, in RUNGWATCH_BENCHMARK_DIR."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(os.environ.get("RUNGWATCH_BENCHMARK_DIR", scratch))
        folder.mkdir(parents=True, exist_ok=True)
        yield Site(folder)


def _in_twelve_classes(actions: Sequence[rungwatch.Span]) -> tuple[rungwatch.Span, ...]:
    """The simulator has seven classes. The longest example of each unsafe one becomes a class of its own."""
    longest = {span.label: span for span in sorted(actions, key=lambda span: span.end - span.start)}
    return tuple(
        replace(span, label=f"long_{span.label}")
        if span.label in UNSAFE and span is longest[span.label]
        else span
        for span in actions
    )
