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
    """(sides, dimensions, features): principal components and direction. A second side is mirrored."""
    series: np.ndarray
    """(dimensions, frames): the template."""
    shortest: int
    longest: int
    """The lengths of window that are tried, in frames."""


class ClassSearch:
    """Finds one class in one stream."""

    def __init__(self, pattern: Pattern, threshold: float) -> None:
        window = pattern.series, pattern.shortest, pattern.longest, REACH * threshold
        self._sides, self.picker = [WindowSearch(*window) for _ in pattern.axes], Picker(threshold)

    def push(
        self, series: np.ndarray, time: np.ndarray, known_at: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """From (sides, dimensions, frames) to the matches that became final, and each frame's distance."""
        (distance, length), *mirrored = map(WindowSearch.push, self._sides, series)
        for other, other_length in mirrored:
            distance, length = np.minimum(other, distance), np.where(other < distance, other_length, length)
        return self.picker.push(time, known_at, distance, length), distance


class ClassicMatcher:
    """Searches for each class on its own, as the study does."""

    def __init__(self, angles: AngleStream, patterns: Sequence[Pattern], thresholds: Sequence[float]) -> None:
        self._angles, self._patterns = angles, patterns
        self._searches = list(map(ClassSearch, patterns, thresholds))

    def push(self, frames: Frames) -> Matched:
        features = self._angles.push(frames.joints)
        distances, closed = np.empty((len(self._patterns), len(frames)), np.float32), []
        for i, pattern in enumerate(self._patterns):
            series = reduced(features, pattern.axes)
            final, distances[i] = self._searches[i].push(series, frames.time, frames.known_at)
            closed += _matches(i, final)
        return Matched(closed, frames.time, distances.T)

    def finish(self, known_at: float) -> Matched:
        return Matched(self.pending(), np.empty(0), np.empty((0, len(self._patterns)), np.float32))

    def pending(self) -> list[Match]:
        return [match for i, search in enumerate(self._searches) for match in _matches(i, search.picker.held)]


def _matches(template: int, rows: np.ndarray) -> list[Match]:
    return [Match(template, *row) for row in rows.tolist()]
