"""The same motion as another person, another pace and another sensor would give it."""

from dataclasses import replace

import numpy as np

from rungwatch.detection.learned.network import PAUSED
from rungwatch.skeleton.body import HIPS, OTHER_SIDE
from rungwatch.skeleton.cleaning import FRAME_RATE
from rungwatch.skeleton.features import JOINTS, LIMB_BONES
from rungwatch.templates.learned.passages import FIRST_CLASS, UNKNOWN, Passage
from rungwatch.templates.learned.traits import Traits, apex, mirror_image, trunk_length
from rungwatch.templates.views import project, rotation

PACE = 0.18
MIRRORED = 0.5
SWAPPED = 0.15
HELD = 0.12
PAUSES = 0.3
BUILD = 0.06
POSTURE = 0.1
WANDER = 0.07
VIGOUR = 0.12
TILT = 11.0
_PARENTS, _CHILDREN = (list(joints) for joints in zip(*LIMB_BONES, strict=True))


def vary(passage: Passage, traits: Traits, dims: int, rng: np.random.Generator) -> Passage:
    """Return what a sensor would report: `dims` coordinates, y down in 2D, and NaN where hidden."""
    passage = _retimed(passage, traits, rng)
    joints, hidden, kind = _rebuilt(passage.joints, rng), passage.hidden, passage.kind
    mirror = np.r_[np.arange(FIRST_CLASS), FIRST_CLASS + traits.mirror, UNKNOWN]
    if rng.random() < MIRRORED:
        joints, hidden, kind = mirror_image(joints), hidden[:, OTHER_SIDE], mirror[kind]
    if rng.random() < SWAPPED:
        # Seen from behind, a Kinect calls the left side right. That hides which side an action was on.
        joints, hidden = joints[:, OTHER_SIDE], hidden[:, OTHER_SIDE]
        kind = np.where(mirror[kind] == kind, kind, UNKNOWN)
    joints = _viewed(joints, dims, rng)
    joints += noise(joints.shape, rng) * np.float32(trunk_length(joints) * 0.03 * rng.random() ** 2)
    _add_spikes(joints, rng)
    joints[hidden | _occlusions(len(joints), rng)] = np.nan
    return replace(passage, joints=joints, kind=kind)


def noise(shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    """Of unit variance. Uniform, because that is drawn several times faster than normal."""
    return (rng.random(shape, np.float32) - 0.5) * np.float32(12**0.5)


def drift(frames: int, seconds: float, shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    """Noise that moves smoothly to a new value every `seconds`."""
    at = (np.arange(frames) / (seconds * FRAME_RATE) + rng.random()).astype(np.float32)
    knot, knots = at.astype(int), noise((int(at[-1]) + 2, *shape), rng)
    return knots[knot] + ease(at % 1).reshape(-1, *[1] * len(shape)) * np.diff(knots, axis=0)[knot]


def ease(share: np.ndarray) -> np.ndarray:
    return share * share * (3 - 2 * share)


def _retimed(passage: Passage, traits: Traits, rng: np.random.Generator) -> Passage:
    """Change the pace from moment to moment, hold some actions at their furthest, and pause some climbs."""
    duration = np.exp(PACE * (0.7 * rng.normal() + 0.7 * drift(len(passage), 2.0, (), rng)))
    kind = passage.kind.copy()
    for number, first, stop in passage.examples():
        if traits.climbs[number] and rng.random() < PAUSES:
            # At its top, a climber stands as one who has stopped for a rest does.
            share = rng.uniform(0.25, 0.8) if rng.random() < 0.5 else traits.climbs[number] > 0
            frame = first + int((stop - first - 2) * share)
            duration[frame] += rng.uniform(1, 4) * FRAME_RATE
            kind[frame : frame + 2] = PAUSED
        elif traits.returns[number] and rng.random() < HELD:
            furthest = apex(passage.joints[first:stop])
            if furthest is not None:
                duration[first + furthest] += rng.uniform(1, 4) * FRAME_RATE
    clock = np.r_[0, np.cumsum(duration[:-1])]
    return replace(passage, kind=kind).at(np.interp(np.arange(clock[-1] + 1), clock, np.arange(len(passage))))


def _rebuilt(joints: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Other proportions, other habits of posture, and wider or narrower movements."""
    frames, _, dims = joints.shape
    bones = joints[:, _CHILDREN] - joints[:, _PARENTS]
    lengths = np.sqrt(np.einsum("tbd,tbd->tb", bones, bones))[..., None]
    # Legs are held by the floor, and so vary less than arms.
    freedom = np.repeat(np.array([1, 0.4], np.float32), 4)[:, None]
    bones += (bones - bones.mean(axis=0)) * (VIGOUR * drift(frames, 4.0, (1, 1), rng))
    bones += (
        lengths * freedom * (POSTURE * noise((8, dims), rng) + WANDER * drift(frames, 1.5, (8, dims), rng))
    )
    build = 1 + BUILD * noise((4, 1), rng).repeat(2, axis=0)
    bones *= lengths * build / (np.sqrt(np.einsum("tbd,tbd->tb", bones, bones))[..., None] + 1e-6)
    rebuilt = joints.copy()
    # Sensors differ most in where they put the hips and the head.
    centre = joints[:, HIPS].mean(axis=1, keepdims=True)
    rebuilt[:, HIPS] += (joints[:, HIPS] - centre) * np.float32(rng.uniform(-0.3, 0.4))
    shoulders = joints[:, 1:3].mean(axis=1, keepdims=True)
    rebuilt[:, 1:3] += (joints[:, 1:3] - shoulders) * np.float32(rng.uniform(-0.15, 0.15))
    rebuilt[:, :1] += (joints[:, :1] - shoulders) * np.float32(rng.uniform(-0.3, 0.3))
    rebuilt[:, :3] += (shoulders - centre) * np.float32(rng.uniform(-0.12, 0.12))
    rebuilt += noise((JOINTS, dims), rng) * np.float32(0.02 * trunk_length(joints))
    for bone, (parent, child) in enumerate(LIMB_BONES):
        rebuilt[:, child] = rebuilt[:, parent] + bones[:, bone]
    return rebuilt


def _viewed(joints: np.ndarray, dims: int, rng: np.random.Generator) -> np.ndarray:
    if joints.shape[2] == 2:
        stretch = np.array([np.exp(rng.normal(0, 0.12)), 1], np.float32)
        return -(joints * stretch) @ rotation(0, 0, rng.normal(0, 3))[:2, :2]
    if dims == 3:
        turn = rotation(rng.uniform(-180, 180), rng.normal(0, TILT))
        return (joints.reshape(-1, 3) @ turn).reshape(joints.shape)
    yaw = rng.normal(0, 30) if rng.random() < 0.8 else rng.uniform(-180, 180)
    return project(joints, yaw, rng.uniform(-5, 45), rng.uniform(3, 9))


def _add_spikes(joints: np.ndarray, rng: np.random.Generator) -> None:
    count = rng.poisson(len(joints) / 100)
    frames, which = rng.integers(len(joints), size=count), rng.integers(JOINTS, size=count)
    joints[frames, which] += noise((count, joints.shape[2]), rng) * 0.5 * trunk_length(joints)


def _occlusions(frames: int, rng: np.random.Generator) -> np.ndarray:
    hidden = np.zeros((frames, JOINTS), bool)
    if rng.random() < 0.5:
        run = rng.integers(2, 8)
        hidden = (rng.random((frames // run + 1, JOINTS)) < 0.1 * rng.random()).repeat(run, axis=0)[:frames]
        hidden[:, 1:9:6] &= ~hidden[:, 2:9:6]  # The cleaner passes no frame without a shoulder and a hip.
    if rng.random() < 0.12:
        middle = rng.choice([3, 4, 9, 10])
        first = rng.integers(-frames, frames)
        hidden[max(first, 0) : first + 2 * frames, [middle, middle + 2]] = True
    return hidden
