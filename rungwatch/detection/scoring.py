"""Judging events against what a user has labelled."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass
from itertools import accumulate
from typing import Literal

from rungwatch.detection.events import Event, is_reported
from rungwatch.errors import RungwatchError
from rungwatch.skeleton.labels import LabelledRecording, Span

MIN_OVERLAP = 0.3
"""The intersection over union at which an event has found an action."""
ANY_OVERLAP = 0.0
"""The ladder study's rule: any overlap finds an action, and finding it again is no false alarm."""


@dataclass(frozen=True)
class Outcome:
    """One hit, miss or false alarm. Its times are the action's or, for a false alarm, the event's."""

    kind: Literal["hit", "miss", "false alarm"]
    recording: str
    label: str
    start: float
    end: float
    person: str | None
    event: Event | None = None
    action: Span | None = None
    confused_with: str | None = None
    """The class that a miss was taken for, or the class of the missed action under a false alarm."""
    in_clip: bool = False


@dataclass(frozen=True)
class Tally:
    """Counts and the figures that follow from them. A figure that is undefined is None, never zero.

    Trimmed clips hold no ordinary time in which to raise a false alarm, so they count towards recall alone.
    """

    tp: int = 0
    fn: int = 0
    fp: int = 0
    clip_tp: int = 0
    clip_fn: int = 0
    """How many of `tp` and `fn` come from clips."""

    @classmethod
    def of(cls, outcomes: Iterable[Outcome]) -> "Tally":
        kinds = [(outcome.kind, outcome.in_clip) for outcome in outcomes]
        clip_tp, clip_fn = kinds.count(("hit", True)), kinds.count(("miss", True))
        tp, fn = kinds.count(("hit", False)) + clip_tp, kinds.count(("miss", False)) + clip_fn
        return cls(tp, fn, kinds.count(("false alarm", False)), clip_tp, clip_fn)

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(*map(sum, zip(astuple(self), astuple(other), strict=True)))

    def fraction(self, figure: Literal["precision", "recall", "f1"]) -> tuple[int, int]:
        """A figure's numerator and denominator."""
        tp, fn = self.tp - self.clip_tp, self.fn - self.clip_fn
        return {
            "precision": (tp, tp + self.fp),
            "recall": (self.tp, self.tp + self.fn),
            "f1": (2 * tp, 2 * tp + fn + self.fp),
        }[figure]

    @property
    def precision(self) -> float | None:
        return _share(*self.fraction("precision"))

    @property
    def recall(self) -> float | None:
        return _share(*self.fraction("recall"))

    @property
    def f1(self) -> float | None:
        return _share(*self.fraction("f1"))


class Judge:
    """Matches one recording's events to its actions, one to one and the best overlaps first."""

    def __init__(
        self, truth: LabelledRecording, events: Sequence[Event], min_overlap: float = MIN_OVERLAP
    ) -> None:
        if not 0 <= min_overlap <= 1:
            raise RungwatchError(f"The overlap must be from 0 (any overlap) to 1, not {min_overlap}.")
        self._truth, self._events, self._min_overlap = truth, events, min_overlap
        pairs = sorted(_overlaps(events, truth.actions), reverse=True)
        close = [(e, a) for overlap, e, a in pairs if overlap >= min_overlap]
        self._right = [(e, a) for e, a in close if events[e].label == truth.actions[a].label]
        self._wrong = [(e, a) for e, a in close if events[e].label != truth.actions[a].label]
        self._excused = {
            e for e, _ in _touching(events, truth.unreviewed) if _is_unreviewed(events[e], truth.unreviewed)
        }
        if min_overlap == ANY_OVERLAP:
            self._excused |= {e for e, _ in self._right}

    def outcomes(self, sensitivity: float = 1.0) -> list[Outcome]:
        """What became of every action, and of every event that is reported at this sensitivity."""
        events, actions, name = self._events, self._truth.actions, self._truth.recording.source.name
        spare = {e for e, event in enumerate(events) if is_reported(event.score, sensitivity)}
        wanted = set(range(len(actions)))
        hits = {a: events[e] for e, a in _claim(self._right, spare, wanted)}
        spare -= self._excused
        false_alarms = sorted(spare)
        confused = _claim(self._wrong, spare, wanted)
        taken_for = {a: events[e].label for e, a in confused}
        really = {e: actions[a].label for e, a in confused}

        def outcome(
            kind: Literal["hit", "miss", "false alarm"],
            event: Event | None,
            action: Span | None,
            other: str | None,
        ) -> Outcome:
            what = action or event
            assert what is not None
            place = what.label, what.start, what.end, what.person
            return Outcome(kind, name, *place, event, action, other, self._truth.is_clip)

        judged = [
            outcome("hit" if a in hits else "miss", hits.get(a), action, taken_for.get(a))
            for a, action in enumerate(actions)
        ]
        judged += [outcome("false alarm", events[e], None, really.get(e)) for e in false_alarms]
        return sorted(judged, key=lambda outcome: outcome.start)


def _claim(pairs: list[tuple[int, int]], events: set[int], actions: set[int]) -> list[tuple[int, int]]:
    """Take each pair whose event and action are both still free, removing them from the two sets."""
    taken = []
    for e, a in pairs:
        if e in events and a in actions:
            events.remove(e)
            actions.remove(a)
            taken.append((e, a))
    return taken


def _overlaps(events: Sequence[Event], actions: Sequence[Span]) -> Iterator[tuple[float, int, int]]:
    """Intersection over union, for each event and action of one person that share some time."""
    for e, a in _touching(events, actions):
        event, action = events[e], actions[a]
        shared = min(event.end, action.end) - max(event.start, action.start)
        if shared > 0:
            yield shared / (max(event.end, action.end) - min(event.start, action.start)), e, a


def _touching(events: Sequence[Event], spans: Sequence[Span]) -> Iterator[tuple[int, int]]:
    order = sorted(range(len(spans)), key=lambda s: spans[s].start)
    starts = [spans[s].start for s in order]
    reach = list(accumulate((spans[s].end for s in order), max))
    for e, event in enumerate(events):
        for s in order[bisect_left(reach, event.start) : bisect_left(starts, event.end)]:
            if spans[s].end > event.start and spans[s].person in (None, event.person):
                yield e, s


def _is_unreviewed(event: Event, unreviewed: Sequence[Span]) -> bool:
    middle = (event.start + event.end) / 2
    return any(
        span.start <= middle <= span.end and span.person in (None, event.person) for span in unreviewed
    )


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None
