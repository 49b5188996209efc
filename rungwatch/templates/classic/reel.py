"""All training takes joined end to end, so that one search tries a template on every one of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rungwatch.detection.classic.angles import AngleStream, bones_of, reduced
from rungwatch.templates.takes import TrainingSet


@dataclass(frozen=True, eq=False)
class Reel:
    joints: tuple[str, ...]
    """Whose angles the features hold."""
    dims: int
    features: np.ndarray
    """(features, frames)"""
    walls: np.ndarray
    """The frame that follows each take, which no window may cross."""
    reviewed: np.ndarray
    """(frames,) True where the user has said what happens."""
    group: np.ndarray
    """(frames,) A number for each subject, or else each recording."""
    first: np.ndarray
    stop: np.ndarray
    label: np.ndarray
    """(examples,) Where each is on the reel, in order, and the index of its class."""

    @cached_property
    def lengths(self) -> np.ndarray:
        return self.stop - self.first

    @cached_property
    def has_background(self) -> bool:
        """Whether there is enough ordinary activity to show what raises false alarms."""
        return bool(self.reviewed.sum() > 1.1 * self.lengths.sum())

    def series(self, axes: np.ndarray) -> np.ndarray:
        series = reduced(self.features, axes)
        series[..., self.walls] = np.inf
        return series


def reel_of(examples: TrainingSet, seen: Sequence[np.ndarray], chosen: tuple[str, ...]) -> Reel:
    """`seen` holds each take's joints, as recorded or from another view."""
    takes, dims, bones = examples.takes, seen[0].shape[2], bones_of(chosen, examples.joints)
    walls = np.cumsum([len(take.frames) + 1 for take in takes]) - 1
    features = np.zeros(((len(bones) + 1) * dims, walls[-1] + 1), np.float32)
    reviewed, rows = np.zeros(walls[-1] + 1, bool), []
    for take, joints, wall in zip(takes, seen, walls, strict=True):
        at = wall - len(joints)
        features[:, at:wall] = AngleStream(bones, len(examples.joints), dims).push(joints)
        reviewed[at:wall] = take.ordinary
        for example in take.examples:
            reviewed[at + example.first : at + example.stop] = True
            rows.append((at + example.first, at + example.stop, examples.labels.index(example.label)))
    groups = np.unique([take.group for take in takes], return_inverse=True)[1]
    group = groups.repeat(np.diff(walls, prepend=-1))
    return Reel(chosen, dims, features, walls, reviewed, group, *np.array(rows).T)
