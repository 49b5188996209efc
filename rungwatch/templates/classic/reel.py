"""All training takes joined end to end, so that one search tries a template on every one of them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rungwatch.detection.classic.angles import AngleStream, reduced
from rungwatch.templates.takes import Take, TrainingSet

FOLDS = 5


@dataclass(frozen=True, eq=False)
class Reel:
    features: np.ndarray
    """(features, frames)"""
    walls: np.ndarray
    """The frame that follows each take, which no window may cross."""
    reviewed: np.ndarray
    """(frames,) True where the user has said what happens."""
    fold: np.ndarray
    """(frames,) What is held out together."""
    first: np.ndarray
    stop: np.ndarray
    label: np.ndarray
    is_clip: np.ndarray
    """(examples,) Where each is on the reel, the index of its class, and whether it is a trimmed clip."""

    def series(self, axes: np.ndarray) -> np.ndarray:
        series = reduced(self.features, axes)
        series[:, self.walls] = np.inf
        return series

    def frames_of(self, examples: Sequence[int] | np.ndarray) -> np.ndarray:
        return np.concatenate([np.arange(self.first[i], self.stop[i]) for i in examples])


def reel_of(examples: TrainingSet, seen: Sequence[np.ndarray], bones: np.ndarray) -> Reel:
    """`seen` holds each take's joints, as recorded or from another view."""
    takes = examples.takes
    walls = np.cumsum([len(take.frames) + 1 for take in takes]) - 1
    features = np.zeros(((len(bones) + 1) * seen[0].shape[2], walls[-1] + 1), np.float32)
    reviewed, rows = np.zeros(walls[-1] + 1, bool), []
    for take, joints, wall in zip(takes, seen, walls, strict=True):
        at = wall - len(joints)
        features[:, at:wall] = AngleStream(bones, *joints.shape[1:]).push(joints)
        reviewed[at:wall] = take.ordinary
        for example in take.examples:
            reviewed[at + example.first : at + example.stop] = True
            label = examples.labels.index(example.label)
            rows.append((at + example.first, at + example.stop, label, take.is_clip))
    first, stop, label, is_clip = np.array(rows).T
    fold = np.repeat(_folds(takes), np.diff(walls, prepend=-1))
    return Reel(features, walls, reviewed, fold, first, stop, label, is_clip.astype(bool))


def _folds(takes: Sequence[Take]) -> list[int]:
    groups = {group: i for i, group in enumerate(sorted({take.group for take in takes}))}
    return [groups[take.group] % FOLDS for take in takes]
