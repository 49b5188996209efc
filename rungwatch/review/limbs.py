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

_ARMS_AND_LEGS = {
    f"{side} {limb}": (top[i], middle[i], end[i])
    for limb, (top, middle, end) in {"arm": (SHOULDERS, ELBOWS, WRISTS), "leg": (HIPS, KNEES, ANKLES)}.items()
    for i, side in enumerate(SIDES)
}
LIMBS: dict[str, tuple[int, ...]] = {**_ARMS_AND_LEGS, "trunk": (*SHOULDERS, *HIPS)}
_BONES = np.array(
    [*([(a, b), (b, c)] for a, b, c in _ARMS_AND_LEGS.values()), list(zip(HIPS, SHOULDERS, strict=True))]
)
"""(limbs, 2 bones, 2 ends)"""
_TURNS = np.array(
    [
        [[np.cos(yaw), 0, -np.sin(yaw)], [0, 1, 0], [np.sin(yaw), 0, np.cos(yaw)]]
        for yaw in np.radians(np.arange(0, 360, 10))
    ]
)
_BONES_FITTED = 150
_CAMERA_PITCHES = np.radians([0, 20, 40])
_MOST_TILT = np.radians(30)
"""By which two 3D sensors are taken to differ. More than this is the person's own doing."""
_MIRROR_GAIN = 0.85
"""The mirror image is shown only if it leaves less than this share of the disagreement."""


@dataclass(frozen=True, eq=False)
class Likeness:
    """How to hold a template so that it looks most like a performance, and what then still differs."""

    mirrored: bool
    turn: np.ndarray
    """The matrix by which its points, as rows, are rotated after any mirroring."""
    pitch: float
    """Radians by which a camera looks down on a 3D template, if the performance is 2D."""
    degrees: dict[str, float]
    """The mean angle between each limb's bones and the template's. A limb that was never seen is left out."""


def directions(joints: np.ndarray) -> np.ndarray:
    """(frames, limbs, 2 bones, dims) unit vectors, NaN where a joint is unseen."""
    return _unit(joints[:, _BONES[..., 1]] - joints[:, _BONES[..., 0]])


def compare(seen: np.ndarray, example: np.ndarray) -> Likeness:
    """Both are (frames, joints, dims), paired frame by frame. A 3D `example` may meet a 2D `seen`."""
    plain, mirror = (_fit(seen, example, mirrored) for mirrored in (False, True))
    return mirror if sum(mirror.degrees.values()) < _MIRROR_GAIN * sum(plain.degrees.values()) else plain


def as_seen(example: np.ndarray, likeness: Likeness, dims: int) -> np.ndarray:
    """The example's body joints, held as `likeness` says, in the space of a performance of `dims`."""
    body = _body(example, likeness.mirrored) @ likeness.turn
    return body if body.shape[2] == dims else body @ _projection(likeness.pitch)


def _fit(seen: np.ndarray, example: np.ndarray, mirrored: bool) -> Likeness:
    target, own = directions(seen), directions(_body(example, mirrored))
    known = np.isfinite(target[..., 0]) & np.isfinite(own[..., 0])
    turn, pitch = np.eye(2), 0.0
    if seen.shape[2] == 3:
        turn = _best_rotation(own[known].T @ target[known])
    elif example.shape[2] == 3:
        turn, pitch = _best_camera(own[known], target[known])
    view = turn if len(turn) == seen.shape[2] else turn @ _projection(pitch)
    angles = np.degrees(np.arccos(np.einsum("...d,...d->...", _unit(own @ view), target).clip(-1, 1)))
    limbs = {name: angles[:, i][np.isfinite(angles[:, i])] for i, name in enumerate(LIMBS)}
    return Likeness(
        mirrored, turn, pitch, {name: float(each.mean()) for name, each in limbs.items() if len(each)}
    )


def _best_rotation(agreement: np.ndarray) -> np.ndarray:
    """Kabsch's rotation, unless that would tip the body over: then only a turn about the vertical."""
    left, _, right = np.linalg.svd(agreement)
    rotation = left @ np.diag([1, 1, np.linalg.det(left @ right)]) @ right
    if rotation[1, 1] >= np.cos(_MOST_TILT):
        return rotation
    return _TURNS[(_TURNS * agreement).sum(axis=(1, 2)).argmax()]


def _best_camera(own: np.ndarray, target: np.ndarray) -> tuple[np.ndarray, float]:
    """The turn and the pitch at which 3D bones are seen to point most nearly as the 2D ones do."""
    every = np.linspace(0, len(own) - 1, min(len(own), _BONES_FITTED)).astype(int)
    views = np.stack([_TURNS @ _projection(pitch) for pitch in _CAMERA_PITCHES])
    cosines = np.nansum(_unit(own[every] @ views) * target[every], axis=(2, 3))
    pitch, yaw = np.unravel_index(cosines.argmax(), cosines.shape)
    return _TURNS[yaw], float(_CAMERA_PITCHES[pitch])


def _projection(pitch: float) -> np.ndarray:
    """From a sensor's left, up and away to an image's right and down."""
    return -np.array([[1, 0], [0, np.cos(pitch)], [0, np.sin(pitch)]])


def _body(example: np.ndarray, mirrored: bool) -> np.ndarray:
    body = example[:, : len(BODY_JOINTS)]
    return body[:, OTHER_SIDE] * np.array([-1, 1, 1])[: body.shape[2]] if mirrored else body


def _unit(vectors: np.ndarray) -> np.ndarray:
    lengths = np.sqrt(np.einsum("...d,...d->...", vectors, vectors))[..., None]
    return vectors / np.where(lengths > 0, lengths, np.nan)
