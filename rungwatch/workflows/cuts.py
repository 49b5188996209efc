"""A camera's consecutive files are one stream, so that an action across a cut is found once.

Files are first scanned alone, in any order. Those with somebody in view at a cut are then scanned together.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import chain, pairwise
from pathlib import Path

import numpy as np

from rungwatch.capture.tracking import Tracker
from rungwatch.detection.events import Event
from rungwatch.detection.model import Model
from rungwatch.progress import Progress
from rungwatch.skeleton.cleaning import FRAME_RATE, MAX_GAP
from rungwatch.skeleton.recording import NOBODY, Recording, concatenate
from rungwatch.workflows.scanning import Scan, scan_stream

CLOCK_SLACK = 1.5
"""Seconds by which two files may seem apart, or to overlap, since their dates are rounded to a second."""


def run_on(scans: Sequence[Scan]) -> list[Scan]:
    """Date a camera's files that were all given one start: each begins where the one before it ends."""
    latest: dict[str | None, Scan] = {}
    dated, broken = [], None
    for scan in scans:
        before = latest.get(scan.source.camera)
        if broken:
            scan = _dated(scan, None, f"has no date, because the length of {broken} before it is unknown.")
        elif before:
            restart = before.end + 1 / FRAME_RATE - scan.start if scan.start < before.end else 0
            scan = _dated(scan, _date(before, restart))
        latest[scan.source.camera], broken = scan, broken or (scan.error and scan.name)
        dated.append(scan)
    return dated


def unbroken_runs(scans: Sequence[Scan]) -> list[list[int]]:
    """Runs of two or more files, each following the last on the same camera with somebody in view."""
    runs = []
    for numbers in _by_camera(scans):
        runs.append(numbers[:1])
        for before, after in pairwise(numbers):
            if _goes_on(scans[before], scans[after]):
                runs[-1].append(after)
            else:
                runs.append([after])
    return [run for run in runs if len(run) > 1]


def scan_together(scans: Sequence[Scan], sensitivity: float, model: Model, progress: Progress) -> list[Scan]:
    """Find the events of an unbroken run again. Each belongs to the file in which it starts."""
    stream = _Stream(scans, progress)
    together = scan_stream(model, scans[0].name, stream.chunks, sensitivity)
    if together.error:
        return [replace(scans[0], error=together.error), *scans[1:]]
    starts = [scan.start + shift for scan, shift in zip(scans, stream.shifts, strict=True)]
    events: list[list[Event]] = [[] for _ in scans]
    for event in together.events:
        number = max(bisect_right(starts, event.start) - 1, 0)
        scan, shift = scans[number], stream.shifts[number]
        start, person = event.start - shift, stream.own_name(event.person, number)
        moved = replace(event, start=start, end=event.end - shift, when=_date(scan, start))
        events[number].append(replace(moved, recording=scan.name, person=person))
    return [replace(scan, events=tuple(own)) for scan, own in zip(scans, events, strict=True)]


class _Stream:
    """The files' rows on the first one's clock, with each person under one name throughout."""

    def __init__(self, scans: Sequence[Scan], progress: Progress) -> None:
        self._scans, self._progress = scans, progress
        self.shifts: list[float] = []
        self._own_names: dict[str, dict[int, str]] = {}

    def own_name(self, person: str, number: int) -> str:
        """What a file calls a person of the stream."""
        names = self._own_names[person]
        return names.get(number) or next(iter(names.values()))

    def chunks(self) -> Iterator[Recording]:
        tail: Recording | None = None
        for number, scan in enumerate(self._scans):
            rest = (chunk for chunk in scan.chunks() if len(chunk))
            head = []
            for chunk in rest:
                head.append(chunk)
                if chunk.time[-1] > scan.start + MAX_GAP:
                    break
            first = concatenate(head)
            self.shifts.append(0.0 if tail is None else self._shift(number, tail))
            names = {NOBODY: NOBODY} | ({} if tail is None else _same_people(tail, first))
            tail = None
            for chunk in chain([first], rest):
                self._progress(f"Joining {scan.name}", number / len(self._scans))
                own, index = np.unique(chunk.person, return_inverse=True)
                shared = [names.setdefault(name, f"{number}:{name}") for name in own.tolist()]
                moved = replace(chunk, time=chunk.time + self.shifts[-1], person=np.array(shared)[index])
                yield moved
                recent = moved if tail is None else concatenate([tail, moved])
                tail = recent.between(recent.time[-1] - MAX_GAP, np.inf)
            for name, person in names.items():
                self._own_names.setdefault(person, {})[number] = name

    def _shift(self, number: int, tail: Recording) -> float:
        before, after = self._scans[number - 1 : number + 1]
        if before.source.started == after.source.started and after.start >= before.end:
            return self.shifts[-1]
        steps = np.diff(np.unique(tail.time))
        return float(tail.time[-1] + (np.median(steps) if len(steps) else 1 / FRAME_RATE) - after.start)


def _same_people(tail: Recording, head: Recording) -> dict[str, str]:
    """For those who begin a file where somebody ended the last one, that person's name."""
    tracker, tracks = Tracker(), []
    for time, rows, pick in (
        (0, tail, -1),
        (1 / FRAME_RATE, head.between(-np.inf, head.time[0] + MAX_GAP), 0),
    ):
        people, poses = dict(rows.rows_by_person()), rows.seen()
        shown = np.isfinite(poses[:, :, 0]).sum(axis=1)
        # Of the fullest poses, the one nearest to the cut.
        nearest = [own[shown[own] == shown[own].max()][pick] for own in people.values()]
        tracks.append(dict(zip(tracker.update(time, poses[nearest]), people, strict=True)))
    return {name: tracks[0][track] for track, name in tracks[1].items() if track in tracks[0]}


def _by_camera(scans: Sequence[Scan]) -> Iterator[list[int]]:
    """Each camera's files with somebody in them, in order of time."""
    named: dict[tuple, list[int]] = {}
    for number, scan in sorted(enumerate(scans), key=lambda pair: _zero(pair[1]) + pair[1].start):
        source = scan.source
        if scan.sightings and not scan.error and (source.camera or source.started):
            key = source.camera or Path(scan.name).parent, source.started is None, scan.dims
            named.setdefault(key, []).append(number)
    for numbers in named.values():
        # Files that overlap in time are from several cameras of one name, which only folders tell apart.
        several = any(_gap(scans[before], scans[after]) < -CLOCK_SLACK for before, after in pairwise(numbers))
        folders: dict[Path | None, list[int]] = {}
        for number in numbers:
            folders.setdefault(Path(scans[number].name).parent if several else None, []).append(number)
        yield from folders.values()


def _gap(before: Scan, after: Scan) -> float:
    return _zero(after) + after.start - _zero(before) - before.end


def _goes_on(before: Scan, after: Scan) -> bool:
    seen_at_end = any(sighting.end >= before.end - MAX_GAP for sighting in before.sightings)
    seen_at_start = after.sightings[0].start <= after.start + MAX_GAP
    return seen_at_end and seen_at_start and abs(_gap(before, after)) <= CLOCK_SLACK


def _dated(scan: Scan, started: datetime | None, *notes: str) -> Scan:
    scan = replace(scan, source=replace(scan.source, started=started, notes=(*scan.source.notes, *notes)))
    return replace(scan, events=tuple(replace(event, when=_date(scan, event.start)) for event in scan.events))


def _zero(scan: Scan) -> float:
    started = scan.source.started
    return (started.replace(tzinfo=None) - datetime(2000, 1, 1)).total_seconds() if started else 0.0


def _date(scan: Scan, seconds: float) -> datetime | None:
    return scan.source.started + timedelta(seconds=seconds) if scan.source.started else None
