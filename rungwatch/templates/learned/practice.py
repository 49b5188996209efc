"""Freshly varied frames, with their targets, for the networks to learn from."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rungwatch.detection.learned.network import FIRST_PHASE, ORDINARY, PHASES
from rungwatch.skeleton.body import HIPS, WRISTS
from rungwatch.skeleton.cleaning import FRAME_RATE
from rungwatch.skeleton.features import FEATURES, HEIGHT, HIGHEST, FeatureStream
from rungwatch.templates.learned.invention import improvised, standing, surrounded
from rungwatch.templates.learned.passages import FIRST_CLASS, UNKNOWN, Passage
from rungwatch.templates.learned.traits import Traits, with_pauses
from rungwatch.templates.learned.variation import vary

CROP = 64
INVENTED = 0.1
"""The share of passages that are replaced by made-up movement."""
MOST_UNEVENTFUL = 0.35
"""However much ordinary time there is, passages with no example make up no more of the practice than this."""
CLIPS_IN_A_STREAM = 5
FALSE_HEIGHT = 0.25
"""In an image, whoever has walked away seems to be off the floor. The pose must tell otherwise."""
BALANCE = 0.85
"""1 would give each class the same weight in all, however few frames it has."""
ORDINARY_WEIGHT = 0.5
_MARGIN = 12


@dataclass(frozen=True, eq=False)
class Crops:
    features: np.ndarray
    """(crops, CROP, FEATURES)"""
    targets: np.ndarray
    """(crops, CROP, states)"""
    fold: np.ndarray


class Practice:
    def __init__(self, passages: Sequence[Passage], traits: Traits, fold_of: dict[str, int]) -> None:
        self._passages = [with_pauses(passage, traits) for passage in passages]
        self._traits, self._fold_of = traits, fold_of
        self.states = FIRST_PHASE + PHASES * len(traits.mirror)
        self._clips: dict[tuple[str, int], list[Passage]] = defaultdict(list)
        for passage in passages:
            if passage.is_clip:
                self._clips[passage.group, passage.dims].append(passage)
        frames = np.bincount(
            np.concatenate([passage.kind[passage.kind >= FIRST_CLASS] for passage in passages])
        )[FIRST_CLASS:]
        # Short and rare classes would otherwise be drowned by long ones and by ordinary time.
        weights = (frames.mean() / frames) ** BALANCE
        self._weights = np.r_[ORDINARY_WEIGHT, 1, weights.repeat(PHASES)].astype(np.float32)
        self._rests = {key: _rest_poses(clips) for key, clips in self._clips.items()}

    def crops(self, dims: int, count: int, rng: np.random.Generator) -> Crops:
        """At least `count` crops of input with `dims` coordinates."""
        features, targets = [], []
        folds: list[int] = []
        chances = self._chances(dims)
        while len(folds) < count:
            passage = self._passages[rng.choice(len(chances), p=chances)]
            passage = vary(self._stream(passage, rng), self._traits, dims, rng)
            # The ends are padded as the detector pads them, by a random amount so that crops start anywhere.
            crops = -(-(len(passage) + _MARGIN) // CROP)
            before = rng.integers(crops * CROP - len(passage) - _MARGIN + 1)
            frames = np.arange(crops * CROP) - before
            padded = passage[np.clip(frames, 0, len(passage) - 1)]
            padded.kind[(frames < 0) | (frames >= len(passage))] = UNKNOWN
            wanted = self._targets(padded).reshape(crops, CROP, self.states)
            wanted[:, -4:] = 0  # In a batch, another crop follows these frames.
            kept = wanted.any(axis=(1, 2))
            described = FeatureStream().push(padded.joints)
            if dims == 2 and rng.random() < FALSE_HEIGHT:
                described[:, HEIGHT] = HIGHEST
            features.append(described.reshape(crops, CROP, FEATURES)[kept])
            targets.append(wanted[kept])
            folds += [self._fold_of[passage.group]] * int(kept.sum())
        return Crops(np.concatenate(features), np.concatenate(targets), np.array(folds))

    def in_a_stream(self, passage: Passage, rng: np.random.Generator) -> Passage:
        """The passage itself, or a clip with rest before and after it."""
        return (
            surrounded([passage], self._rests[passage.group, passage.dims], rng)
            if passage.is_clip
            else passage
        )

    def _chances(self, dims: int) -> np.ndarray:
        usable = np.array([passage.dims >= dims for passage in self._passages])
        eventful = np.array([(passage.kind >= FIRST_CLASS).any() for passage in self._passages])
        lengths = np.array([len(passage) for passage in self._passages]) * usable
        allowed = lengths[eventful].sum() * MOST_UNEVENTFUL / (1 - MOST_UNEVENTFUL)
        chances = usable * np.where(eventful, 1, min(1, allowed / max(lengths[~eventful].sum(), 1)))
        return chances / chances.sum()

    def _stream(self, passage: Passage, rng: np.random.Generator) -> Passage:
        is_invented = rng.random() < INVENTED
        if passage.is_clip:
            clips, rests = self._clips[passage.group, passage.dims], self._rests[passage.group, passage.dims]
            if is_invented or rng.random() < INVENTED:
                return improvised(standing(rests[rng.integers(len(rests))], 20 * FRAME_RATE, passage), rng)
            others = [clips[i] for i in rng.integers(len(clips), size=CLIPS_IN_A_STREAM - 1)]
            return surrounded([passage, *others], rests, rng)
        if is_invented and (passage.kind == ORDINARY).any():
            if rng.random() < 0.5:
                pose = passage.joints[rng.choice(np.flatnonzero(passage.kind == ORDINARY))]
                passage = standing(pose, len(passage), passage)
            return improvised(passage, rng)
        return passage

    def _targets(self, passage: Passage) -> np.ndarray:
        """A frame between the middles of two phases belongs partly to each."""
        is_example = passage.kind >= FIRST_CLASS
        phase = np.clip(passage.progress * PHASES - 0.5, 0, PHASES - 1.0001) * is_example
        state = np.where(
            is_example, FIRST_PHASE + (passage.kind - FIRST_CLASS) * PHASES + phase.astype(int), passage.kind
        )
        known = np.flatnonzero(passage.kind != UNKNOWN)
        targets = np.zeros((len(passage), self.states), np.float32)
        targets[known, state[known] + 1] = phase[known] % 1
        targets[known, state[known]] = 1 - phase[known] % 1
        return targets * self._weights


def _rest_poses(clips: Sequence[Passage]) -> np.ndarray:
    """Of the poses that clips begin and end in, the upright ones with the hands lowest."""
    poses = np.stack([clip.joints[end] for clip in clips for end in (0, -1)])
    effort = poses[:, WRISTS, 1].mean(axis=1) + poses[:, HIPS, 1].mean(axis=1) - 2 * poses[:, 0, 1]
    return poses[np.argsort(effort)[: max(2, len(poses) // 4)]]
