"""Choosing one class's template and threshold by cross-validation."""

from dataclasses import dataclass

import numpy as np

from rungwatch.detection.classic.angles import reduced
from rungwatch.detection.classic.matcher import Pattern
from rungwatch.detection.classic.model import MAX_WINDOW
from rungwatch.templates.classic.components import principal_axes
from rungwatch.templates.classic.options import ClassicOptions
from rungwatch.templates.classic.reel import Reel
from rungwatch.templates.classic.trials import FOLDS, THRESHOLDS, Trial, classify, detect

CANDIDATES = 25
"""At most this many examples of a class are tried as its template, so that training grows linearly."""
QUICKEST, SLOWEST = 0.75, 2.0
"""Limits on the windows, against the median example. DTW favours short ones, so a stray would spoil all."""
STILL_SHARE = 0.75
"""Unless ordinary activity sets it, a threshold stays below this share of a held pose's distance."""


@dataclass(frozen=True, eq=False)
class Candidate:
    example: int
    pattern: Pattern
    classified: Trial
    detected: Trial
    saw_background: bool
    poses: np.ndarray
    """(dimensions, frames): each pose of the training takes, as it would look if it were held still."""

    def threshold(self, without: int | None = None) -> float:
        f1, threshold = self.detected.best_threshold(without)
        if f1 and self.saw_background:
            return threshold
        ceiling = max(STILL_SHARE * _held_pose(self.pattern.series, self.poses), THRESHOLDS[0])
        return float(min(threshold if f1 else self.classified.best_threshold(without)[1], ceiling))


class Contest:
    """Tries examples of one class as its template."""

    def __init__(self, reel: Reel, label: int, options: ClassicOptions) -> None:
        self._reel, self._options = reel, options
        self.examples = np.flatnonzero(reel.label == label)
        groups = np.unique(reel.group[reel.first[self.examples]])
        self.spans_groups = len(groups) > 1
        if self.spans_groups:
            # The groups that hold the class are dealt out first, so that they fall in different folds.
            order = np.concatenate([groups, np.setdiff1d(reel.group, groups)])
            self._fold = order.argsort()[reel.group] % FOLDS
        else:
            # Each example takes the time before it, or from its start if it overlaps the one before.
            cuts = np.minimum(reel.stop[self.examples[:-1]], reel.first[self.examples[1:]])
            self._fold = np.searchsorted(np.unique(cuts), np.arange(len(reel.group)), "right") % FOLDS
        self.candidates = self._try()

    def winner(self, without: int | None = None) -> Candidate:
        """The candidate with the highest F1, leaving one fold out of both the choice and the F1."""
        allowed = [c for c in self.candidates if self._fold_of(c.example) != without]
        return max(allowed or self.candidates, key=lambda c: c.detected.best_threshold(without)[0])

    def held_out_counts(self) -> np.ndarray:
        """Hits, misses and false alarms, each fold being scanned with what the other folds alone teach."""
        counts = np.zeros(3, int)
        for fold in np.unique(self._fold):
            example, known = self.winner(fold).example, self.examples[self._fold_of(self.examples) != fold]
            if not len(known):
                counts[1] += len(self.examples)
                continue
            (candidate,) = self._try(fold, [example if example in known else known[0]])
            counts += candidate.detected.counts(candidate.threshold(fold), fold)
        return counts

    def _try(self, without: int | None = None, entrants: list[int] | None = None) -> list[Candidate]:
        reel, known = self._reel, self.examples[self._fold_of(self.examples) != without]
        shown = reel.reviewed & (self._fold != without)
        centre = reel.features.mean(axis=1, dtype=np.float64, where=shown)
        axes, sides = principal_axes(reel, known, centre, self._options)
        series, lengths = reel.series(axes), reel.lengths[known]
        usual = min(np.sort(lengths)[(len(known) - 1) // 2], MAX_WINDOW)
        shortest = int(max(min(lengths.min(), usual), QUICKEST * usual))
        longest = int(min(lengths.max(), SLOWEST * usual, MAX_WINDOW))
        fitting = known[(lengths >= shortest) & (lengths <= longest)]
        spread = np.linspace(0, len(fitting) - 1, min(len(fitting), CANDIDATES)).astype(int)
        poses = reduced(reel.features[: -reel.dims], axes[..., : -reel.dims])[..., shown]
        candidates = []
        for example in entrants or fitting[spread]:
            side = sides[np.searchsorted(known, example)]
            template = series[side, :, reel.first[example] : reel.stop[example]].copy()
            pattern = Pattern(np.roll(axes, side, axis=0), template, shortest, longest)
            classified = classify(reel, series, self._fold, example, pattern)
            rough = classified.best_threshold(without)[1]
            detected = detect(reel, series, self._fold, example, pattern, rough)
            candidates.append(
                Candidate(example, pattern, classified, detected, reel.has_background, poses[side])
            )
        return candidates

    def _fold_of(self, examples: int | np.ndarray) -> np.ndarray:
        return self._fold[self._reel.first[examples]]


def _held_pose(template: np.ndarray, poses: np.ndarray) -> float:
    """The template's distance from somebody who holds one of the nearer poses (dimensions, frames)."""
    offsets = np.square(poses - template.mean(axis=1, keepdims=True)).sum(axis=0)
    return float(np.sqrt(template.var(axis=1).sum() + np.percentile(offsets, 10)))
