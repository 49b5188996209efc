"""Trying an example as its class's template, and learning a threshold from how it fares."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rungwatch.detection.classic.matcher import ClassSearch, Pattern
from rungwatch.detection.classic.warping import distances_to
from rungwatch.detection.scoring import MIN_OVERLAP
from rungwatch.skeleton.cleaning import FRAME_RATE
from rungwatch.templates.classic.reel import Reel

FOLDS = 5
THRESHOLDS = np.geomspace(0.005, 20, 400)
"""Those that are tried. Features are unit vectors, so distances have the same range in any data."""
SOFTNESS = 0.05
"""Distances within about this share of a threshold count partly on both sides, which centres it in a gap."""
MARGIN = 1.5
"""However far off everything else is, a threshold is at most this many times its furthest example."""

_PASSES = 1 / (1 + (THRESHOLDS[:, None] / THRESHOLDS) ** (1 / SOFTNESS))


@dataclass(frozen=True, eq=False)
class Trial:
    """What a template matched: a distance for each find, whether it was right, and its fold."""

    distance: np.ndarray
    is_right: np.ndarray
    fold: np.ndarray
    wanted: np.ndarray
    """The fold of each example that should have been found."""

    def best_threshold(self, without: int | None = None) -> tuple[float, float]:
        """The highest F1 outside one fold, and the threshold that gives it."""
        right = self.distance[self.is_right & (self.fold != without)]
        if not len(right):
            return 0.0, float(THRESHOLDS[0])
        alarms, hits = self._passing[np.arange(FOLDS) != without].sum(axis=0)
        f1 = 2 * hits / (hits + alarms + np.count_nonzero(self.wanted != without))
        f1 = f1[: np.searchsorted(THRESHOLDS, MARGIN * right.max()) + 1]
        return float(f1.max()), float(THRESHOLDS[f1.argmax()])

    def counts(self, threshold: float, fold: int) -> np.ndarray:
        """Hits, misses and false alarms in one fold."""
        is_right = self.is_right[(self.fold == fold) & (self.distance <= threshold)]
        hits = np.count_nonzero(is_right)
        return np.array([hits, np.count_nonzero(self.wanted == fold) - hits, len(is_right) - hits])

    def error(self) -> float:
        """The share misjudged when each fold's threshold is learned from the others."""
        counts = np.array([self.counts(self.best_threshold(fold)[1], fold) for fold in range(FOLDS)])
        return float(counts[:, 1:].sum() / len(self.distance))

    @cached_property
    def _passing(self) -> np.ndarray:
        """(folds, wrong and right, thresholds): how many finds each threshold lets through."""
        nearest = np.searchsorted(THRESHOLDS[:-1], self.distance)
        counts = np.zeros((FOLDS * 2, len(THRESHOLDS)))
        np.add.at(counts, (2 * self.fold + self.is_right, nearest), 1)
        return (counts @ _PASSES).reshape(FOLDS, 2, -1)


def classify(reel: Reel, series: np.ndarray, fold: np.ndarray, candidate: int, pattern: Pattern) -> Trial:
    """The study's classification: the template against every other example, each taken whole."""
    others = np.delete(np.arange(len(reel.label)), candidate)
    sides = [distances_to(pattern.series, side, reel.first[others], reel.stop[others]) for side in series]
    is_right, folds = reel.label[others] == reel.label[candidate], fold[reel.first[others]]
    return Trial(np.min(sides, axis=0), is_right, folds, folds[is_right])


def detect(
    reel: Reel, series: np.ndarray, fold: np.ndarray, candidate: int, pattern: Pattern, threshold: float
) -> Trial:
    """A scan of the training takes, which also shows the false alarms that ordinary activity raises."""
    time, search = np.arange(len(fold)) / FRAME_RATE, ClassSearch(pattern, threshold)
    closed, _ = search.push(series, time, time)
    start, end, distance = np.concatenate([closed, search.picker.held]).T
    order = distance.argsort(kind="stable")
    first, stop = np.rint(np.array([start, end])[:, order] * FRAME_RATE).astype(int) + np.array([[0], [1]])
    own = np.flatnonzero(reel.label == reel.label[candidate])
    example, overlap = _most_overlapped(reel, own, first, stop)
    found = np.where(overlap >= MIN_OVERLAP, example, -1)
    is_right = np.zeros(len(found), bool)
    is_right[np.unique(found, return_index=True)[1]] = True
    is_right &= found >= 0
    middle = (first + stop) // 2
    kept = (found != candidate) & (is_right | reel.reviewed[middle])
    folds = fold[np.where(is_right, reel.first[example], middle)]
    wanted = fold[reel.first[own[own != candidate]]]
    return Trial(distance[order][kept], is_right[kept], folds[kept], wanted)


def _most_overlapped(
    reel: Reel, examples: np.ndarray, first: np.ndarray, stop: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each window, the better of the examples that start on either side of it, and their overlap."""
    following = np.searchsorted(reel.first[examples], first)
    near = examples[np.clip([following - 1, following], 0, len(examples) - 1)]
    shared = np.minimum(stop, reel.stop[near]) - np.maximum(first, reel.first[near])
    overlap = shared / (np.maximum(stop, reel.stop[near]) - np.minimum(first, reel.first[near]))
    return np.where(overlap[0] >= overlap[1], *near), overlap.max(axis=0)
