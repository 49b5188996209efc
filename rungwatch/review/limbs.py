"""Comparing two performances limb by limb, wherever each person stood and whichever way they faced."""

from dataclasses import dataclass

import numpy as np

from rungwatch.skeleton.body import (
    ANKLES,
    BODY_JOINTS,
    ELBOWS,
    HIPS,
    KNEES,
    OTHER_SIDE,
    SHOULDERS,
    SIDES,
    WRISTS,
)

LIMBS = {
    **{f"{side} arm": (SHOULDERS[i], ELBOWS[i], WRISTS[i]) for i, side in enumerate(SIDES)},
    **{f"{side} leg": (HIPS[i], KNEES[i], ANKLES[i]) for i, side in enumerate(SIDES)},
    "trunk": (*SHOULDERS, *HIPS),
}
_BONES = np.array(
    [
        [(a, b), (b, c)] if name != "trunk" else list(zip(HIPS, SHOULDERS, strict=True))
        for name, (a, b, c, *_) in LIMBS.items()
    ]
)
"""(limbs, 2 bones, 2 ends)"""
_YAWS = np.radians(np.arange(0, 360, 10))
_CAMERA_PITCHES = np.radians([0, 20, 40])
_FRAMES_FITTED = 12
_MIRROR_GAIN = 0.85
"""The mirror image is shown only if it leaves at most this share of the disagreement."""


@dataclass(frozen=True)
class Likeness:
    """How to hold a template so that it looks most like a performance, and what then still differs."""

    mirrored: bool
    yaw: float
    """Radians by which a 3D template is turned about the vertical, after any mirroring."""
    pitch: float
    """Radians by which a camera looks down on it, if the performance is 2D."""
    degrees: dict[str, float]
    """The mean angle between each limb's bones and the template's. A limb that was never seen is left out."""


def directions(joints: np.ndarray) -> np.ndarray:
    """(frames, limbs, 2 bones, dims) unit vectors, NaN where a joint is unseen."""
    return _unit(joints[:, _BONES[..., 1]] - joints[:, _BONES[..., 0]])


def compare(seen: np.ndarray, example: np.ndarray) -> Likeness:
    """Both are (frames, joints, dims), paired frame by frame. A 3D `example` may meet a 2D `seen`."""
    target = directions(seen)
    body = example[:, : len(BODY_JOINTS)]
    sides = np.stack([directions(body), directions(_mirror(body))])
    tilts = _CAMERA_PITCHES if seen.shape[2] == 2 else [0.0]
    yaws, pitches = (grid.ravel() for grid in np.meshgrid(_YAWS, tilts))
    views = _views(yaws, pitches, example.shape[2], seen.shape[2])

    few = slice(None, None, max(1, len(seen) // _FRAMES_FITTED))
    tried = _angles(
        sides[:, None, few].reshape(2, 1, -1, body.shape[2]) @ views, target[few].reshape(-1, seen.shape[2])
    )
    errors = np.nansum(tried, axis=2) / np.maximum(np.isfinite(tried).sum(axis=2), 1)
    side = int(errors[1].min() < _MIRROR_GAIN * errors[0].min())
    view = errors[side].argmin()

    angles = _angles(sides[side] @ views[view], target)
    known = {name: angles[:, i][np.isfinite(angles[:, i])] for i, name in enumerate(LIMBS)}
    degrees = {name: float(np.degrees(own.mean())) for name, own in known.items() if len(own)}
    return Likeness(bool(side), float(yaws[view]), float(pitches[view]), degrees)


def as_seen(example: np.ndarray, likeness: Likeness, dims: int) -> np.ndarray:
    """The example's body joints, held as `likeness` says, in the space of a performance of `dims`."""
    body = example[:, : len(BODY_JOINTS)]
    (view,) = _views(np.array([likeness.yaw]), np.array([likeness.pitch]), body.shape[2], dims)
    return (_mirror(body) if likeness.mirrored else body) @ view


def _mirror(body: np.ndarray) -> np.ndarray:
    return body[:, OTHER_SIDE] * np.array([-1, 1, 1])[: body.shape[2]]


def _views(yaw: np.ndarray, pitch: np.ndarray, example_dims: int, seen_dims: int) -> np.ndarray:
    """The matrices that take an example's row vectors into the performance's space."""
    if example_dims == 2:
        return np.eye(2)[None]
    zero = np.zeros_like(yaw)
    left = np.stack([np.cos(yaw), zero, np.sin(yaw)], axis=1)
    away = np.stack([-np.sin(yaw), zero, np.cos(yaw)], axis=1)
    up = np.cos(pitch)[:, None] * [0, 1, 0] + np.sin(pitch)[:, None] * away
    return np.stack([left, up, away] if seen_dims == 3 else [-left, -up], axis=2)


def _angles(vectors: np.ndarray, units: np.ndarray) -> np.ndarray:
    return np.arccos(np.einsum("...d,...d->...", _unit(vectors), units).clip(-1, 1))


def _unit(vectors: np.ndarray) -> np.ndarray:
    lengths = np.sqrt(np.einsum("...d,...d->...", vectors, vectors))[..., None]
    return vectors / np.where(lengths > 0, lengths, np.nan)
