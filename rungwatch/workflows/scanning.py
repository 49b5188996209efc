"""Scanning one recording, and what a scan finds."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from rungwatch.detection.detector import Detector, Sighting, Trace, Update
from rungwatch.detection.events import DEFAULT_SENSITIVITY, Event, is_reported
from rungwatch.detection.model import Model
from rungwatch.detection.spans import Interval, seconds, uncovered
from rungwatch.errors import RungwatchError
from rungwatch.skeleton.cleaning import FRAME_RATE
from rungwatch.skeleton.recording import Recording, Source

ROWS_AT_ONCE = 2**14

Reader = Callable[[], Iterable[Recording]]
"""Gives a recording in consecutive pieces, each time it is called."""


@dataclass(frozen=True, eq=False)
class Scan:
    """What was found in one recording, and when anybody could be seen. Times are on its own clock."""

    source: Source
    start: float = 0.0
    end: float = 0.0
    events: tuple[Event, ...] = ()
    sightings: tuple[Sighting, ...] = ()
    traces: tuple[Trace, ...] = ()
    """Each sighting's DTW distances, if they were asked for."""
    error: str | None = None
    """Why the recording could not be read to its end. The rest holds what was found before that."""
    dims: int = 0
    """2 or 3, or 0 if nothing could be read."""
    chunks: Reader = tuple
    """Reads the rows again, for a player or a clip."""
    recalled: bool = False
    """It comes from a journal, and the file was not read again."""

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def recorded(self) -> float:
        return self.end - self.start

    @property
    def unobserved(self) -> list[Interval]:
        """When nobody could be seen well enough to be judged. Such time is not known to be safe."""
        if not self.sightings:
            return [(self.start, self.end)] if self.recorded else []
        gaps = uncovered(self.start, self.end, ((s.start, s.end) for s in self.sightings))
        # Resampling alone can leave up to a frame before the end.
        return [(start, end) for start, end in gaps if end - start > 1.01 / FRAME_RATE]

    @property
    def observed(self) -> list[Interval]:
        return uncovered(self.start, self.end, self.unobserved)

    @property
    def in_view(self) -> float:
        """Seconds with at least one person in view."""
        return seconds(self.observed)

    @property
    def problems(self) -> list[str]:
        """What the user must be told before taking few events for a safe shift. Each names the file."""
        said = [f"{self.name}: {note.removeprefix(f'{self.name}: ')}" for note in self.source.notes]
        if self.error:
            return [self.error, *said]
        if not self.in_view:
            said.append(f"{self.name}: nobody could be seen well enough to be judged.")
        return said

    def at(self, sensitivity: float) -> "Scan":
        """Only the events that a scan at this lower sensitivity reports."""
        return replace(self, events=tuple(e for e in self.events if is_reported(e.score, sensitivity)))


def failed_scan(name: str, cause: str) -> Scan:
    return Scan(Source(name), error=f"{name}: {cause}")


def scan_stream(
    model: Model,
    name: str,
    chunks: Reader,
    sensitivity: float = DEFAULT_SENSITIVITY,
    traces: bool = False,
) -> Scan:
    """Scan consecutive pieces of a recording. If they break off, keep what was found and say why."""
    detector, found = Detector(model, sensitivity), Update()
    source, dims, error = Source(name), 0, None
    times: list[float] = []

    def keep(update: Update) -> None:
        found.closed += update.closed
        found.sightings += update.sightings
        found.traces += update.traces if traces else []

    try:
        for chunk in chunks():
            source, dims = chunk.source, chunk.dims
            for piece in _pieces(chunk):
                keep(detector.push(piece))
                times = [times[0] if times else float(piece.time[0]), float(piece.time[-1])]
        if not times:
            raise RungwatchError(f"{name}: holds no frames. Record or export it again.")
    except RungwatchError as problem:
        error = str(problem)
    keep(detector.finish())
    events = sorted(found.closed, key=lambda event: (event.start, event.person, event.label))
    sightings = sorted(found.sightings, key=lambda sighting: (sighting.start, sighting.person))
    start, end = times or (0.0, 0.0)
    whole = _joined(found.traces, sightings)
    return Scan(source, start, end, tuple(events), tuple(sightings), whole, error, dims, chunks)


def scan_recording(
    model: Model, recording: Recording, sensitivity: float = DEFAULT_SENSITIVITY, traces: bool = False
) -> Scan:
    """Scan a recording that is in memory. One that the model cannot read raises RungwatchError."""
    scan = scan_stream(model, recording.source.name, partial(tuple, [recording]), sensitivity, traces)
    if scan.error:
        raise RungwatchError(scan.error)
    return scan


def _pieces(chunk: Recording) -> Iterator[Recording]:
    if 0 < len(chunk) <= ROWS_AT_ONCE:
        yield chunk
    else:
        yield from (chunk[row : row + ROWS_AT_ONCE] for row in range(0, len(chunk), ROWS_AT_ONCE))


def _joined(traces: list[Trace], sightings: list[Sighting]) -> tuple[Trace, ...]:
    """One trace a sighting, however the rows were chunked."""
    pieces: dict[str, list[Trace]] = {}
    for trace in traces:
        pieces.setdefault(trace.person, []).append(trace)
    whole = {
        person: (np.concatenate([t.time for t in own]), np.concatenate([t.distance for t in own]))
        for person, own in pieces.items()
    }
    joined = []
    for sighting in (s for s in sightings if s.person in whole):
        time, distance = whole[sighting.person]
        rows = slice(np.searchsorted(time, sighting.start), np.searchsorted(time, sighting.end, "right"))
        joined.append(Trace(sighting.person, time[rows], distance[rows]))
    return tuple(joined)
