"""How well a model did: counts, intervals, the sensitivity curve, and what the figures do not show."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import polars as pl

from rungwatch.detection.events import DEFAULT_SENSITIVITY
from rungwatch.detection.model import Model
from rungwatch.detection.scoring import ANY_OVERLAP, MIN_OVERLAP, Judge, Outcome, Tally
from rungwatch.detection.spans import seconds, uncovered
from rungwatch.errors import RungwatchError
from rungwatch.skeleton.labels import LabelledRecording
from rungwatch.workflows.intervals import share_interval
from rungwatch.workflows.scanning import Scan
from rungwatch.workflows.wording import remarks_on, some_of

CURVE_STEPS = 100


@dataclass(frozen=True, eq=False)
class Case:
    """A labelled recording and every candidate that a model found in it, however weak."""

    truth: LabelledRecording
    model: Model
    candidates: Scan
    group: str
    """Who performed, or else the recording: what is held out together and resampled together."""
    trained_on: bool = False
    """The model had learned from this very recording."""

    @property
    def observed_seconds(self) -> float:
        """Reviewed time with somebody in view. A trimmed clip has none in which an alarm could be false."""
        if self.truth.is_clip:
            return 0.0
        skipped = [(span.start, span.end) for span in self.truth.unreviewed if span.person is None]
        return sum(seconds(uncovered(*span, skipped)) for span in self.candidates.observed)


@dataclass(frozen=True)
class Point:
    """The result at one sensitivity."""

    sensitivity: float
    tally: Tally
    """Of all classes."""
    false_alarms_per_hour: float | None
    tallies: dict[str, Tally]
    unsafe: Tally
    """Of the classes in `Evaluation.unsafe_labels`."""


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    cases: tuple[Case, ...]
    labels: tuple[str, ...]
    """The classes that are labelled or that the model knows."""
    sensitivity: float = DEFAULT_SENSITIVITY
    min_overlap: float = MIN_OVERLAP
    folds: int = 0
    """How many models were cross-validated, or 0 if one given model was tested."""
    notes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        total = self.total
        return (
            f"<Evaluation at sensitivity {self.sensitivity:g}: TP {total.tp}, FN {total.fn}, FP {total.fp}>"
        )

    def at(self, sensitivity: float) -> "Evaluation":
        """The same scans at another sensitivity."""
        return replace(self, sensitivity=sensitivity)

    def for_recall(self, wanted: float) -> "Evaluation":
        """At the lowest sensitivity that finds this share of the unsafe actions."""
        for point in self.curve:
            if (point.unsafe.recall or 0) >= wanted:
                return self._picked(point)
        best = max(point.unsafe.recall or 0 for point in self.curve)
        raise RungwatchError(
            f"No sensitivity reaches a recall of {wanted:g}; the highest is {best:.3f}. "
            "Ask for less, or train on more examples of the classes that are missed."
        )

    def for_false_alarms(self, per_hour: float) -> "Evaluation":
        """At the sensitivity that finds most unsafe actions with at most this many false alerts an hour."""
        if not self.observed_hours:
            raise RungwatchError(
                "A false-alarm rate needs continuous recordings with somebody in view, and these labels "
                "list none. Add some, or ask for a recall."
            )
        allowed = [point for point in self.curve if point.unsafe.fp <= per_hour * self.observed_hours]
        return self._picked(max(allowed or self.curve[:1], key=lambda point: point.unsafe.tp))

    @property
    def scans(self) -> list[Scan]:
        return [case.candidates.at(self.sensitivity) for case in self.cases]

    @cached_property
    def outcomes(self) -> list[Outcome]:
        return [outcome for outcomes in self.outcomes_by_case for outcome in outcomes]

    @cached_property
    def tallies(self) -> dict[str, Tally]:
        return self._by_label(self.outcomes)

    @cached_property
    def unsafe_labels(self) -> tuple[str, ...]:
        """The classes that alert, or all if none does. Easy safe classes must not lift a wanted recall."""
        safe = {t.label for case in self.cases for t in case.model.templates if not t.unsafe}
        return tuple(label for label in self.labels if label not in safe) or self.labels

    @property
    def unsafe(self) -> Tally:
        return self._unsafe(self.tallies)

    @cached_property
    def total(self) -> Tally:
        return Tally.of(self.outcomes)

    @cached_property
    def confusions(self) -> dict[tuple[str | None, str | None], int]:
        """Counts by (what was labelled, what was found), with None for nothing."""
        counts: Counter[tuple[str | None, str | None]] = Counter()
        for outcome in self.outcomes:
            if outcome.kind != "false alarm":
                counts[outcome.label, outcome.label if outcome.event else outcome.confused_with] += 1
            elif outcome.confused_with is None and not outcome.in_clip:
                counts[None, outcome.label] += 1
        return dict(counts)

    @cached_property
    def observed_hours(self) -> float:
        return sum(case.observed_seconds for case in self.cases) / 3600

    @property
    def false_alarms_per_hour(self) -> float | None:
        return self.per_hour(self.total.fp)

    def per_hour(self, count: int) -> float | None:
        return count / self.observed_hours if self.observed_hours else None

    def interval(
        self, figure: Literal["precision", "recall"], labels: str | Collection[str] | None = None
    ) -> tuple[float, float] | None:
        """The 95% interval of a figure, for one class, for some together or for all."""
        wanted = [labels] if isinstance(labels, str) else labels or self.labels
        groups: dict[str, list[Outcome]] = {}
        for case, outcomes in zip(self.cases, self.outcomes_by_case, strict=True):
            groups.setdefault(case.group, []).extend(o for o in outcomes if o.label in wanted)
        return share_interval([Tally.of(outcomes).fraction(figure) for outcomes in groups.values()])

    @cached_property
    def curve(self) -> list[Point]:
        """From sensitivity 0 to 1 in steps of 0.01."""
        points = []
        for sensitivity in (step / CURVE_STEPS for step in range(CURVE_STEPS + 1)):
            tallies = self._by_label(each for judge in self._judges for each in judge.outcomes(sensitivity))
            total = sum(tallies.values(), Tally())
            points.append(Point(sensitivity, total, self.per_hour(total.fp), tallies, self._unsafe(tallies)))
        return points

    def figures(self, tally: Tally) -> dict[str, float | None]:
        """A tally's counts and figures by name, with None where one is undefined."""
        named = {name: getattr(tally, name) for name in ("tp", "fn", "fp", "precision", "recall", "f1")}
        return named | {"false_alarms_per_hour": self.per_hour(tally.fp)}

    def table(self) -> pl.DataFrame:
        """A row of counts and figures for each class."""
        rows = [{"label": label, **self.figures(tally)} for label, tally in self.tallies.items()]
        return pl.DataFrame(rows, infer_schema_length=None)

    @property
    def rule(self) -> str:
        if self.min_overlap == ANY_OVERLAP:
            return "An event is right if it overlaps an action of its class at all; repeats count once."
        return (
            f"An event is right if it overlaps an action of its class with IoU of at least "
            f"{self.min_overlap:g}, one to one."
        )

    @property
    def caveats(self) -> list[str]:
        """What must be said wherever the figures are shown."""
        said = []
        if seen := [case.candidates.name for case in self.cases if case.trained_on]:
            said.append(
                f"The model was trained on {len(seen)} of these {len(self.cases)} recordings "
                f"({some_of(seen)}), so the figures flatter it."
            )
        if clips := sum(case.truth.is_clip for case in self.cases):
            said.append(
                f"{clips} of the {len(self.cases)} recordings are trimmed clips. They count towards recall "
                "only, because they say nothing of precision or false alarms in a stream."
            )
        problems = remarks_on((case.candidates.name, case.candidates.problems) for case in self.cases)
        return [*said, *self.notes, *problems]

    @cached_property
    def _judges(self) -> list[Judge]:
        return [Judge(case.truth, case.candidates.events, self.min_overlap) for case in self.cases]

    @cached_property
    def outcomes_by_case(self) -> list[list[Outcome]]:
        return [judge.outcomes(self.sensitivity) for judge in self._judges]

    def _by_label(self, outcomes: Iterable[Outcome]) -> dict[str, Tally]:
        own: dict[str, list[Outcome]] = {label: [] for label in self.labels}
        for outcome in outcomes:
            own[outcome.label].append(outcome)
        return {label: Tally.of(own[label]) for label in self.labels}

    def _unsafe(self, tallies: dict[str, Tally]) -> Tally:
        return sum((tallies[label] for label in self.unsafe_labels), Tally())

    def _picked(self, point: Point) -> "Evaluation":
        caveat = (
            f"Sensitivity {point.sensitivity:g} was picked on these same recordings, so new ones may fall "
            "a little short of the figures."
        )
        return replace(self, sensitivity=point.sensitivity, notes=(*self.notes, caveat))
