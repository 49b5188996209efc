"""What the examples show about each class, so that the user has nothing to set."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from rungwatch.detection.learned.network import ORDINARY, PAUSED
from rungwatch.skeleton.body import ANKLES, HIPS, OTHER_SIDE, SHOULDERS, WRISTS
from rungwatch.skeleton.features import JOINTS, MOTION, POSE, FeatureStream
from rungwatch.templates.learned.passages import FIRST_CLASS, Passage

OUTLINE_FRAMES = 8
MOST_COMPARED = 60
"""Examples of a class that are compared with each other."""
CLIMB_RISE = 0.4
"""In trunk lengths: how far the lower foot rises or sinks in a climb."""
CLIMB_STEEPNESS = 0.8
STILL = 0.25
"""In trunk lengths: how far the joints of a person who stands still may move, on average."""


@dataclass(frozen=True, eq=False)
class Traits:
    mirror: np.ndarray
    """For each class, the class that its mirror image belongs to: itself, unless two differ only by side."""
    climbs: np.ndarray
    """1 if it takes the feet up, -1 if down, else 0. A climb may be of any length, with pauses."""
    returns: np.ndarray
    """Whether it goes out to a pose and comes back, and so may be held there."""
    typical: list[Passage]
    """The example nearest to the others of its class."""


def traits_of(passages: Sequence[Passage], classes: int) -> Traits:
    examples: list[list[Passage]] = [[] for _ in range(classes)]
    for passage in passages:
        for number, first, stop in passage.examples():
            examples[number].append(passage[first:stop])
    for number, own in enumerate(examples):
        own = [example for example in own if example.dims == max(other.dims for other in own)]
        examples[number] = own[:: -(-len(own) // MOST_COMPARED)]
    outlines = [np.stack([_outline(example.joints) for example in own]) for own in examples]
    mirrored = [np.stack([_outline(mirror_image(example.joints)) for example in own]) for own in examples]
    return Traits(
        _mirror_classes(outlines, mirrored),
        np.array([round(np.mean([_way(example.joints) for example in own])) for own in examples]),
        np.array([np.mean([apex(example.joints) is not None for example in own]) > 0.5 for own in examples]),
        [
            own[_distances(rows, rows).sum(axis=1).argmin()]
            for own, rows in zip(examples, outlines, strict=True)
        ],
    )


def with_pauses(passage: Passage, traits: Traits) -> Passage:
    """Mark as paused the standing at the top of each climb, which looks just like a pause on the way."""
    kind, near = passage.kind.copy(), STILL * trunk_length(passage.joints)
    for number, first, stop in passage.examples():
        if way := traits.climbs[number]:
            top = slice(stop, None) if way > 0 else slice(first, None, -1)
            joints, kinds = passage.joints[top], kind[top]
            moved = np.linalg.norm(joints - joints[:1], axis=2).mean(axis=1)
            is_still = np.logical_and.accumulate((moved < near) & (kinds < FIRST_CLASS) | (moved == 0))
            kinds[is_still & (kinds == ORDINARY)] = PAUSED
    return replace(passage, kind=kind)


def mirror_image(joints: np.ndarray) -> np.ndarray:
    mirrored = joints[:, OTHER_SIDE]
    mirrored[..., 0] *= -1
    return mirrored


def trunk_length(joints: np.ndarray) -> float:
    sides = joints[::4, SHOULDERS] - joints[::4, HIPS]
    return float(np.sqrt(np.vdot(sides, sides) / (2 * len(sides))))


def apex(joints: np.ndarray) -> int | None:
    """The frame furthest from the first and last poses, if those two are much nearer each other."""
    pose = (joints - joints[:, ANKLES].mean(axis=1, keepdims=True)).reshape(len(joints), -1)
    away = np.minimum(np.linalg.norm(pose - pose[0], axis=1), np.linalg.norm(pose - pose[-1], axis=1))
    travel = np.linalg.norm(joints[-1, ANKLES].mean(axis=0) - joints[0, ANKLES].mean(axis=0))
    comes_back = np.linalg.norm(pose[-1] - pose[0]) < 0.7 * away.max() and travel < trunk_length(joints)
    return int(away.argmax()) if comes_back else None


def _way(joints: np.ndarray) -> int:
    rise = joints[-1, ANKLES, 1].min() - joints[0, ANKLES, 1].min()
    level = np.linalg.norm((joints[-1, HIPS] - joints[0, HIPS]).mean(axis=0)[::2])
    # In an image, walking away rises too, but with the hands down.
    holds_on = (
        np.median(joints[:, WRISTS, 1].max(axis=1) - joints[:, HIPS, 1].mean(axis=1))
        > trunk_length(joints) / 3
    )
    is_steep = abs(rise) > max(CLIMB_RISE * trunk_length(joints), CLIMB_STEEPNESS * level)
    return int(np.sign(rise)) if is_steep and (joints.shape[2] == 3 or holds_on) else 0


def _outline(joints: np.ndarray) -> np.ndarray:
    features = FeatureStream().push(joints if joints.shape[2] == 3 else -joints)
    frames = np.linspace(0, len(joints) - 1, OUTLINE_FRAMES).round().astype(int)
    travel = (joints[-1, HIPS, 1] - joints[0, HIPS, 1]).mean() / trunk_length(joints)
    return np.r_[features[frames, POSE:MOTION].reshape(OUTLINE_FRAMES * JOINTS * 3), travel]


def _distances(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.sqrt(np.maximum((a**2).sum(axis=1)[:, None] + (b**2).sum(axis=1) - 2 * a @ b.T, 0))


def _mirror_classes(outlines: list[np.ndarray], mirrored: list[np.ndarray]) -> np.ndarray:
    """Two classes are a pair if mirroring turns each into the other and not into itself."""
    nearness = np.array([[np.median(_distances(own, other)) for other in outlines] for own in mirrored])
    plain = np.array([[np.median(_distances(own, other)) for other in outlines] for own in outlines])
    spread = np.array(
        [
            np.median(_distances(own, own)[np.triu_indices(len(own), 1)]) if len(own) > 1 else 0
            for own in outlines
        ]
    )
    nearest = nearness.argmin(axis=1)
    classes = np.arange(len(outlines))
    across = nearness[classes, nearest]
    is_pair = (
        (nearest[nearest] == classes)
        & (across < 0.85 * plain[classes, nearest])
        & (across < spread + 0.5 * (nearness[classes, classes] - spread))
    )
    return np.where(is_pair & is_pair[nearest], nearest, classes)
