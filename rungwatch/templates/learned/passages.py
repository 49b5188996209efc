"""Stretches of motion with the state of every frame: what the networks practise on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from rungwatch.detection.learned.network import FIRST_PHASE, ORDINARY
from rungwatch.skeleton.body import HEAD, HIPS, OTHER_SIDE, SHOULDERS
from rungwatch.skeleton.features import LIMB_BONES
from rungwatch.templates.takes import Take

UNKNOWN = -1
FIRST_CLASS = FIRST_PHASE


@dataclass(frozen=True, eq=False)
class Passage:
    joints: np.ndarray
    """(frames, 13, dims) with y up and no NaN."""
    hidden: np.ndarray
    """(frames, 13): where `joints` is a guess."""
    kind: np.ndarray
    """(frames,) UNKNOWN, ORDINARY, PAUSED, or FIRST_CLASS + the class's number."""
    progress: np.ndarray
    """(frames,) how far an example has got, from 0 to 1."""
    group: str
    is_clip: bool = False

    def __len__(self) -> int:
        return len(self.kind)

    def __getitem__(self, rows: slice | np.ndarray) -> "Passage":
        return replace(
            self,
            joints=self.joints[rows],
            hidden=self.hidden[rows],
            kind=self.kind[rows],
            progress=self.progress[rows],
        )

    @property
    def dims(self) -> int:
        return self.joints.shape[2]

    def at(self, frames: np.ndarray) -> "Passage":
        """Resampled at fractional frame numbers."""
        before = frames.astype(int)
        share = (frames - before).astype(np.float32)[:, None, None]
        joints = self.joints[before]
        joints += share * (self.joints[np.minimum(before + 1, len(self) - 1)] - joints)
        nearest = np.rint(frames).astype(int)
        return replace(
            self,
            joints=joints,
            hidden=self.hidden[nearest],
            kind=self.kind[nearest],
            progress=self.progress[nearest],
        )

    def examples(self) -> Iterator[tuple[int, int, int]]:
        """The class, first frame and stop of each example."""
        cuts = np.flatnonzero((np.diff(self.kind) != 0) | (np.diff(self.progress) < 0)) + 1
        for first, stop in zip([0, *cuts], [*cuts, len(self)], strict=True):
            if self.kind[first] >= FIRST_CLASS:
                yield int(self.kind[first]) - FIRST_CLASS, int(first), int(stop)


def passage_of(take: Take, labels: Sequence[str]) -> Passage:
    kind = np.where(take.ordinary, ORDINARY, UNKNOWN)
    progress = np.zeros(len(kind), np.float32)
    # Where labels overlap, the shorter one is the more particular.
    for example in sorted(take.examples, key=lambda example: example.first - example.stop):
        length = example.stop - example.first
        kind[example.first : example.stop] = FIRST_CLASS + labels.index(example.label)
        progress[example.first : example.stop] = (np.arange(length) + 0.5) / length
    hidden = np.isnan(take.frames.joints[..., 0])
    return Passage(completed(take.frames.joints), hidden, kind, progress, take.group, take.is_clip)


def completed(joints: np.ndarray) -> np.ndarray:
    """Turn y up, and guess each hidden joint from where it sat on the body before and after."""
    joints = joints.copy() if joints.shape[2] == 3 else -joints
    frames = np.arange(len(joints))
    pairs = [(OTHER_SIDE[j], j) for j in (*HIPS, *SHOULDERS)] + [(SHOULDERS[0], HEAD), *LIMB_BONES]
    for parent, child in pairs:
        hidden = np.isnan(joints[:, child, 0])
        if hidden.any():
            offset = joints[:, child] - joints[:, parent]
            known = ~np.isnan(offset[:, 0])
            for d in range(joints.shape[2]):
                guess = np.interp(frames[hidden], frames[known], offset[known, d]) if known.any() else 0
                joints[hidden, child, d] = joints[hidden, parent, d] + guess
    # A frame between two rows that hide opposite sides has neither.
    whole = ~np.isnan(joints).any(axis=(1, 2))
    return joints[np.maximum.accumulate(np.where(whole, frames, whole.argmax()))]
