"""Following one person with the classic method."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rungwatch.detection.classic.angles import AngleStream, reduced
from rungwatch.detection.classic.picking import Picker
from rungwatch.detection.classic.windows import WindowSearch
from rungwatch.detection.model import Match, Matched
from rungwatch.skeleton.cleaning import Frames

REACH = 1.5
"""Windows up to this many times the threshold away are kept, for higher sensitivities."""


@dataclass(frozen=True, eq=False)
class Pattern:
    """What is searched for to find one class in one kind of input."""

    axes: np.ndarray
    """(dimensions, features): the principal components and the movement direction."""
    series: np.ndarray
    """(dimensions, frames): the template."""
    shortest: int
    longest: int
    """The lengths of window that are tried, in frames."""

    def search(self, threshold: float) -> WindowSearch:
        return WindowSearch(self.series, self.shortest, self.longest, REACH * threshold)


class ClassicMatcher:
    """Searches for each class on its own, as the study does."""

    def __init__(self, angles: AngleStream, patterns: Sequence[Pattern], thresholds: Sequence[float]) -> None:
        self._angles, self._patterns = angles, patterns
        self._searches = [p.search(threshold) for p, threshold in zip(patterns, thresholds, strict=True)]
        self._pickers = [Picker(threshold) for threshold in thresholds]

    def push(self, frames: Frames) -> Matched:
        features = self._angles.push(frames.joints)
        distances, closed = np.empty((len(self._patterns), len(frames)), np.float32), []
        for i, pattern in enumerate(self._patterns):
            distances[i], length = self._searches[i].push(reduced(features, pattern.axes))
            closed += _matches(i, self._pickers[i].push(frames.time, frames.known_at, distances[i], length))
        return Matched(closed, frames.time, distances.T)

    def finish(self, known_at: float) -> Matched:
        return Matched(self.pending(), np.empty(0), np.empty((0, len(self._patterns)), np.float32))

    def pending(self) -> list[Match]:
        return [match for i, picker in enumerate(self._pickers) for match in _matches(i, picker.held)]


def _matches(template: int, rows: np.ndarray) -> list[Match]:
    return [Match(template, *row) for row in rows.tolist()]
