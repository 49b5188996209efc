"""The tables that each paper reports: its sensors, features and classifiers side by side."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from importlib.util import find_spec
from itertools import combinations

import numpy as np

from rungwatch.progress import Progress
from rungwatch.wearables.channels import Channel, places_of
from rungwatch.wearables.examples import NON_PRODUCTIVE, Examples, make_examples
from rungwatch.wearables.features.papers import HANDY_FREQUENCY, HANDY_TIME
from rungwatch.wearables.ranking import Merit, merit
from rungwatch.wearables.results import Result
from rungwatch.wearables.settings import PRESETS, Settings
from rungwatch.wearables.splits import Split, shuffled
from rungwatch.wearables.study import Study
from rungwatch.wearables.validation import cross_validate

_MODALITIES: dict[str, Callable[[Channel], bool]] = {
    "acc": lambda signal: signal.sensor == "acc" and signal.axis != "total",
    "tot_acc": lambda signal: signal.axis == "total",
    "all_acc": lambda signal: signal.sensor == "acc",
    "gyro": lambda signal: signal.sensor == "gyro",
}


@dataclass(frozen=True, eq=False)
class Trial:
    """One way of classifying, tested honestly and, on request, as the papers shuffle."""

    result: Result
    shuffled: Result | None


@dataclass(frozen=True, eq=False)
class Comparison:
    title: str
    row_kind: str
    trials: dict[str, dict[str, Trial]]
    """By row, then by classifier."""


@dataclass(frozen=True, eq=False)
class Ranking:
    title: str
    merits: dict[str, Merit]
    """By feature, the greatest information gain first."""


@dataclass(frozen=True, eq=False)
class Bench:
    study: Study
    examples: Examples
    split: Callable[[Examples], Split]
    also_shuffled: bool
    progress: Progress

    def trial(self, examples: Examples, settings: Settings, stage: str = "Cross-validating") -> Trial:
        def test(split: Split) -> Result:
            return cross_validate(examples, settings, split, lambda _, done: self.progress(stage, done))

        return Trial(test(self.split(examples)), test(shuffled(examples)) if self.also_shuffled else None)

    def comparisons(self, only_classifier: str | None) -> Iterator[Comparison]:
        settings = self.study.settings
        names = [only_classifier] if only_classifier else PRESETS[settings.preset].classifiers
        names = [name for name in names if name != "xgboost" or only_classifier or find_spec("xgboost")]

        def row(name: str, examples: Examples, settings: Settings = settings) -> tuple[str, dict[str, Trial]]:
            return name, {
                c: self.trial(examples, replace(settings, classifier=c), f"{name}, {c}") for c in names
            }

        if settings.preset == "default":
            yield Comparison("By place", "place", dict(row(*case) for case in self._by_place()))
        elif settings.preset == "coniot":
            rows = dict(row(*case) for case in self._by_place_and_modality())
            yield Comparison("By place and modality", "place, modality", rows)
        elif settings.preset == "handy":
            yield Comparison(
                "By sensor, and fused", "sensors", dict(row(*case) for case in self._by_sensor())
            )
            yield Comparison("By kind of feature", "features", dict(row(*case) for case in self._by_domain()))
        else:
            yield from (Comparison(stage[0], "stage", dict([row(*stage)])) for stage in self._stages())
        if settings.target == "person":
            yield Comparison("Who it is, by activity", "activity", dict(row(*c) for c in self._by_activity()))

    def rankings(self) -> Iterator[Ranking]:
        """They describe all the examples, and no classifier uses them."""
        names = [f"{statistic} {signal}" for signal, statistic in self.study.recipe.feature_names()]
        for title, examples, settings in self._stages():
            truth = examples.truth(settings)
            merits = {
                name: merit(values, truth) for name, values in zip(names, examples.features.T, strict=True)
            }
            yield Ranking(title, dict(sorted(merits.items(), key=lambda item: -item[1].information_gain)))

    def _stages(self) -> Iterator[tuple[str, Examples, Settings]]:
        settings = self.study.settings
        truth = self.examples.truth(settings)
        is_productive = truth != NON_PRODUCTIVE
        if is_productive.all():
            yield settings.target.capitalize(), self.examples, settings
            return
        yield "Productive or not", self.examples, replace(settings, target="productive")
        if len(set(truth[is_productive])) > 1:
            yield "Task, in productive time", self.examples[is_productive], settings

    def _by_place(self) -> Iterator[tuple[str, Examples]]:
        for place in places_of(self.study.recipe.channels):
            yield place or "unnamed", make_examples(self.study.of_places([place]), self.progress)[0]

    def _by_place_and_modality(self) -> Iterator[tuple[str, Examples]]:
        signals = [signal for signal, _ in self.study.recipe.feature_names()]
        places = places_of(signals)
        for place in [*places, None] if len(places) > 1 else [None]:
            is_there = np.array([place in (signal.place, None) for signal in signals])
            masks = {
                name: is_there & [holds(signal) for signal in signals] for name, holds in _MODALITIES.items()
            }
            masks = {name: mask for name, mask in masks.items() if mask.any() and (mask != is_there).any()}
            for name, mask in (masks | {"all": is_there}).items():
                yield f"{'all' if place is None else place}, {name}", self._columns(mask.tolist())

    def _by_sensor(self) -> Iterator[tuple[str, Examples]]:
        of_columns = [signal.sensor for signal, _ in self.study.recipe.feature_names()]
        sensors = sorted(set(of_columns))
        for size in sorted({1, 2, len(sensors)}):
            for fused in combinations(sensors, size):
                yield " + ".join(fused), self._columns([sensor in fused for sensor in of_columns])

    def _by_domain(self) -> Iterator[tuple[str, Examples]]:
        for name, statistics in (("time", HANDY_TIME), ("frequency", HANDY_FREQUENCY)):
            yield name, self._columns([kind in statistics for _, kind in self.study.recipe.feature_names()])

    def _by_activity(self) -> Iterator[tuple[str, Examples]]:
        for activity in np.unique(self.examples.activity).tolist():
            own = self.examples[self.examples.activity == activity]
            if len(set(own.subject)) > 1:
                yield activity, own

    def _columns(self, is_kept: Sequence[bool]) -> Examples:
        return self.examples.with_columns(np.flatnonzero(is_kept).tolist())
