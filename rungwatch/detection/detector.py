"""The one detector. A file scan, a replay and a live sensor all push their rows through it."""

from dataclasses import dataclass, field
from datetime import timedelta

import numpy as np

from rungwatch.detection.events import DEFAULT_SENSITIVITY, Event, check_sensitivity, is_reported, score_of
from rungwatch.detection.model import Match, Matched, Matcher, Model
from rungwatch.errors import RungwatchError
from rungwatch.skeleton.cleaning import MAX_GAP, Cleaner
from rungwatch.skeleton.recording import Recording, Source, time_runs_backwards

OPEN_AFTER = 2.0
"""Seconds that a match must have run before it is announced while still under way."""
OPEN_WHEN_OVER = 1.1
"""A shorter one is announced this long after its end, a little before it is final."""
MAX_PEOPLE_IN_VIEW = 500


@dataclass(frozen=True)
class Sighting:
    """An unbroken stretch in which one person could be seen well enough to be judged."""

    person: str
    start: float
    end: float


@dataclass(frozen=True, eq=False)
class Trace:
    """Each class's DTW distance over some of one person's frames."""

    person: str
    time: np.ndarray
    distance: np.ndarray
    """(len(time), templates)"""


@dataclass
class Update:
    """What became known from one chunk.

    Only `closed` and `sightings` are the same for every chunk size. Every event that is opened is later
    settled, either with its closed form or with None if it is withdrawn.
    """

    closed: list[Event] = field(default_factory=list)
    opened: list[Event] = field(default_factory=list)
    settled: list[tuple[Event, Event | None]] = field(default_factory=list)
    sightings: list[Sighting] = field(default_factory=list)
    traces: list[Trace] = field(default_factory=list)


@dataclass
class _Track:
    cleaner: Cleaner
    matcher: Matcher | None = None
    start: float = np.nan
    end: float = np.nan
    opened: list[Event] = field(default_factory=list)


class Detector:
    """Finds events in a stream of rows, in bounded memory and whatever the size of the chunks."""

    def __init__(self, model: Model, sensitivity: float = DEFAULT_SENSITIVITY) -> None:
        check_sensitivity(sensitivity)
        self.model, self.sensitivity = model, sensitivity
        self._tracks: dict[str, _Track] = {}
        self._source, self._dims, self._now = Source(), 0, -np.inf

    @property
    def in_view(self) -> list[Sighting]:
        """The stretches that have not ended yet."""
        return [Sighting(name, t.start, t.end) for name, t in self._tracks.items() if t.matcher is not None]

    def push(self, chunk: Recording) -> Update:
        """Take the next rows of the stream."""
        update = Update()
        if not len(chunk):
            return update
        joints = chunk.seen(self.model.joints)
        self._accept(chunk)
        for person, rows in chunk.rows_by_person():
            if person not in self._tracks:
                self._tracks[person] = _Track(Cleaner(len(self.model.joints), chunk.dims))
            self._follow(person, chunk.time[rows], joints[rows], update)
            self._forget_if_gone(person, update)
            if len(self._tracks) > MAX_PEOPLE_IN_VIEW:
                raise RungwatchError(
                    f"{chunk.source.name}: has more than {MAX_PEOPLE_IN_VIEW} people in view at once. "
                    "Check that its person column names tracks."
                )
        for person in list(self._tracks):
            self._forget_if_gone(person, update)
        return update

    def finish(self) -> Update:
        """The stream has ended or broken off: close everything. The detector can then start afresh."""
        update = Update()
        self._now = np.inf
        for person in list(self._tracks):
            self._forget_if_gone(person, update)
        self._now = -np.inf
        return update

    def _accept(self, chunk: Recording) -> None:
        if chunk.time[0] < self._now:
            raise time_runs_backwards(chunk.source.name, self._now, chunk.time[0])
        if chunk.dims not in self.model.dims:
            raise RungwatchError(
                f"{chunk.source.name}: holds {chunk.dims}D joints, but the model reads "
                f"{5 - chunk.dims}D ones. Train a model on 3D recordings alone, which reads both."
            )
        if self._tracks and chunk.dims != self._dims:
            raise RungwatchError(
                f"{chunk.source.name}: changes from {self._dims}D to {chunk.dims}D joints part way. "
                "Scan the two parts separately."
            )
        self._source, self._dims, self._now = chunk.source, chunk.dims, float(chunk.time[-1])

    def _follow(self, person: str, time: np.ndarray, joints: np.ndarray, update: Update) -> None:
        track = self._tracks[person]
        for frames, ended_at in track.cleaner.push(time, joints):
            if len(frames):
                if track.matcher is None:
                    track.matcher, track.start = self.model.matcher(self._dims), float(frames.time[0])
                track.end = float(frames.time[-1])
                self._report(person, track.matcher.push(frames), track.matcher.pending(), update)
            if ended_at is not None:
                self._end_stretch(person, ended_at, update)

    def _forget_if_gone(self, person: str, update: Update) -> None:
        last_seen = self._tracks[person].cleaner.last_seen
        if not self._now - last_seen <= MAX_GAP + 1e-3:
            self._end_stretch(person, last_seen + MAX_GAP, update)
            del self._tracks[person]

    def _end_stretch(self, person: str, known_at: float, update: Update) -> None:
        track = self._tracks[person]
        if track.matcher is not None:
            self._report(person, track.matcher.finish(known_at), [], update)
            update.sightings.append(Sighting(person, track.start, track.end))
            track.matcher = None

    def _report(self, person: str, matched: Matched, pending: list[Match], update: Update) -> None:
        track = self._tracks[person]
        if len(matched.time):
            update.traces.append(Trace(person, matched.time, matched.distance))
        for event in (self._event(person, match) for match in matched.closed):
            if is_reported(event.score, self.sensitivity):
                update.closed.append(event)
                for early in [early for early in track.opened if _same_action(early, event)]:
                    track.opened.remove(early)
                    update.settled.append((early, event))
        under_way = [self._event(person, match) for match in pending]
        for early in [e for e in track.opened if not any(_same_action(e, now) for now in under_way)]:
            track.opened.remove(early)
            update.settled.append((early, None))
        for event in under_way:
            is_ripe = event.end - event.start >= OPEN_AFTER or track.end - event.end >= OPEN_WHEN_OVER
            is_new = not any(_same_action(early, event) for early in track.opened)
            if is_ripe and is_new and is_reported(event.score, self.sensitivity):
                track.opened.append(event)
                update.opened.append(event)

    def _event(self, person: str, match: Match) -> Event:
        template, source = self.model.templates[match.template], self._source
        score = score_of(match.distance, template.thresholds[self._dims])
        when = source.started + timedelta(seconds=match.start) if source.started else None
        return Event(
            source.name,
            person,
            template.label,
            match.start,
            match.end,
            score,
            template.unsafe,
            source.camera,
            when,
        )


def _same_action(a: Event, b: Event) -> bool:
    return a.label == b.label and a.start < b.end and b.start < a.end
