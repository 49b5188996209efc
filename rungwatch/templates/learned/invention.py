"""Made-up ordinary activity: most of what a body can do is none of the classes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rungwatch.detection.learned.network import ORDINARY
from rungwatch.skeleton.body import ANKLES, HIPS
from rungwatch.skeleton.cleaning import FRAME_RATE
from rungwatch.skeleton.features import JOINTS, LIMB_BONES
from rungwatch.templates.learned.passages import UNKNOWN, Passage
from rungwatch.templates.learned.traits import trunk_length
from rungwatch.templates.learned.variation import ease, noise

UNSURE_FRAMES = 2


def surrounded(clips: Sequence[Passage], rests: np.ndarray, rng: np.random.Generator) -> Passage:
    """One person's trimmed clips as a stream, with a return to one of the poses `rests` between them."""
    parts: list[Passage] = []
    for clip in clips:
        before, after = (_stood_at(rests[rng.integers(len(rests))], clip.joints[end]) for end in (0, -1))
        lead_in = [_held(before, rng.integers(3, 20)), _glide(before, clip.joints[0], rng.integers(3, 12))]
        lead_out = [
            _held(clip.joints[-1], rng.integers(0, 6)),
            _glide(clip.joints[-1], after, rng.integers(6, 18)),
            _held(after, rng.integers(3, 15)),
        ]
        opening, closing = _ordinary(np.concatenate(lead_in), clip), _ordinary(np.concatenate(lead_out), clip)
        opening.kind[-UNSURE_FRAMES:] = closing.kind[:UNSURE_FRAMES] = UNKNOWN
        shift = parts[-1].joints[-1, HIPS].mean(axis=0) - before[HIPS, :].mean(axis=0) if parts else 0
        parts += [replace(part, joints=part.joints + shift) for part in (opening, clip, closing)]
    columns = ([getattr(part, name) for part in parts] for name in ("joints", "hidden", "kind", "progress"))
    joints, hidden, kind, progress = map(np.concatenate, columns)
    return Passage(joints, hidden, kind, progress, clips[0].group)


def improvised(body: Passage, rng: np.random.Generator) -> Passage:
    """Ordinary frames with arms, and sometimes the trunk or a leg, moving between random poses."""
    joints, frames = body.joints.copy(), len(body)
    bones = np.stack([joints[:, child] - joints[:, parent] for parent, child in LIMB_BONES], axis=1)
    lengths = np.linalg.norm(bones, axis=2, keepdims=True)
    directions = bones / (lengths + 1e-6)
    amount, aim = _key_poses(frames, (8, body.dims), rng)
    if rng.random() < 0.5:
        # People often move their arms alike.
        across = joints[:, 1] - joints[:, 2]
        across /= np.linalg.norm(across, axis=1, keepdims=True) + 1e-6
        aim[:, [1, 3]] = aim[:, [0, 2]] - 2 * (aim[:, [0, 2]] @ across[..., None]) * across[:, None]
    moving = np.tile([rng.random() < 0.8, rng.random() < 0.8], 2)
    moving = np.r_[moving, np.tile([rng.random() < 0.1, False], 2) * 0.5].astype(np.float32)
    directions += amount * moving[:, None] * (aim - directions)
    bones = directions * lengths / (np.linalg.norm(directions, axis=2, keepdims=True) + 1e-6)
    if rng.random() < 0.3:
        centre = joints[:, HIPS].mean(axis=1, keepdims=True)
        lean = amount * aim[:, 7:] * np.float32(0.5 * trunk_length(joints))
        upper = joints[:, :3] - centre
        leaning = upper + lean
        ratio = np.linalg.norm(upper, axis=2, keepdims=True) / (
            np.linalg.norm(leaning, axis=2, keepdims=True) + 1e-6
        )
        joints[:, :3] = centre + leaning * ratio
    for bone, (parent, child) in enumerate(LIMB_BONES):
        joints[:, child] = joints[:, parent] + bones[:, bone]
    return replace(body, joints=joints, kind=np.where(body.kind == ORDINARY, ORDINARY, UNKNOWN))


def standing(pose: np.ndarray, frames: int, like: Passage) -> Passage:
    return _ordinary(_held(pose, frames), like)


def _key_poses(
    frames: int, shape: tuple[int, int], rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """How far from its own pose the body is in each frame, and the directions that its bones aim for."""
    keys = frames // 4 + 2
    at = np.interp(
        np.arange(frames), np.r_[0, np.cumsum(rng.uniform(0.3, 1.2, keys - 1) * FRAME_RATE)], range(keys)
    )
    aims, amounts = noise((keys, *shape), rng), (rng.random((keys, 1, 1)) < 0.7).astype(np.float32)
    aims[:, :2, 1] -= 0.4
    aims /= np.linalg.norm(aims, axis=2, keepdims=True)
    source = np.maximum.accumulate(np.where(rng.random(keys) < 0.75, np.arange(keys), 0))
    aims, amounts = aims[source], amounts[source]
    key, share = at.astype(int), ease((at % 1).astype(np.float32))[:, None, None]
    return amounts[key] + share * np.diff(amounts, axis=0)[key], aims[key] + share * np.diff(aims, axis=0)[
        key
    ]


def _ordinary(joints: np.ndarray, like: Passage) -> Passage:
    frames = len(joints)
    return Passage(
        joints,
        np.zeros((frames, JOINTS), bool),
        np.full(frames, ORDINARY),
        np.zeros(frames, np.float32),
        like.group,
    )


def _stood_at(pose: np.ndarray, place: np.ndarray) -> np.ndarray:
    return pose + (place[ANKLES, :] - pose[ANKLES, :]).mean(axis=0)


def _held(pose: np.ndarray, frames: int | np.integer) -> np.ndarray:
    return np.repeat(pose[None], frames, axis=0)


def _glide(start: np.ndarray, end: np.ndarray, frames: int | np.integer) -> np.ndarray:
    """From one pose to another, with limbs that keep their length on the way."""
    share = ease(np.linspace(0, 1, frames + 2, dtype=np.float32)[1:-1])[:, None]
    joints = start + share[..., None] * (end - start)
    for parent, child in LIMB_BONES:
        first, last = start[child] - start[parent], end[child] - end[parent]
        bone = first + share * (last - first)
        length = np.linalg.norm(first) + share * (np.linalg.norm(last) - np.linalg.norm(first))
        joints[:, child] = joints[:, parent] + bone * length / (
            np.linalg.norm(bone, axis=1, keepdims=True) + 1e-6
        )
    return joints
