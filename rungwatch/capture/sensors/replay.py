"""A recording, or the simulator, played as if it were happening now."""

import time
from collections.abc import Generator, Iterable, Iterator
from dataclasses import replace

import numpy as np

from rungwatch.capture.sensors.sensor import Reading, Sensor
from rungwatch.errors import RungwatchError
from rungwatch.skeleton.cleaning import MAX_GAP
from rungwatch.skeleton.recording import NOBODY, Recording, Source

UNPACED_STEP = 0.09
"""Seconds of recording in each reading at speed 0: short enough to leave alerts as prompt as live ones."""
DEMO_WORKERS = range(101, 105)


class Replay(Sensor):
    kind = "replay"

    def __init__(self, source: Source, chunks: Iterable[Recording], speed: float = 1.0) -> None:
        """At speed 0 nothing waits."""
        if not speed >= 0:
            raise RungwatchError(f"The speed must be 0 (as fast as possible) or more, not {speed}.")
        super().__init__(source)
        self._chunks, self._speed, self.is_live = chunks, speed, speed > 0

    def readings(self) -> Generator[Reading, None, None]:
        due, last = time.monotonic(), None
        for rows in self._steps():
            if self._speed:
                due = time.monotonic() if last is None else due + (rows.time[0] - last) / self._speed
                last = rows.time[0]
                time.sleep(max(due - time.monotonic(), 0))
            yield Reading(rows)

    def _steps(self) -> Iterator[Recording]:
        step, last = 0 if self._speed else UNPACED_STEP, np.inf
        for chunk in self._chunks:
            self.source, first = chunk.source, 0
            while first < len(chunk):
                after = int(np.searchsorted(chunk.time, chunk.time[first] + step, "right"))
                rows = chunk[first:after]
                # An action that ends just before a gap should not wait for the gap to end.
                if rows.time[0] > last + 1.1 * MAX_GAP:
                    yield _nobody(rows[:1], last + 1.1 * MAX_GAP)
                yield rows
                first, last = after, rows.time[-1]


def demo_chunks(source: Source, dims: int) -> Iterator[Recording]:
    """Simulated workers who take turns on one ladder."""
    from rungwatch.capture.simulator import simulate

    start = 0.0
    for number, worker in enumerate(DEMO_WORKERS, 1):
        session = simulate(worker, camera="kinect" if dims == 3 else "coco").recording
        yield replace(
            session,
            time=session.time - session.time[0] + start,
            person=np.where(session.person == NOBODY, NOBODY, str(number)),
            source=replace(source, frame_size=session.source.frame_size),
        )
        start += session.duration + 0.1


def _nobody(like: Recording, seconds: float) -> Recording:
    return replace(like, time=np.array([seconds]), positions=like.positions * np.nan, person=np.array(NOBODY))
