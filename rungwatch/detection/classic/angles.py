"""The classic method's features: joint angles, and the direction in which the body moves.

An angle is given as the unit vector along the joint's bone, which has no jump at 360 degrees. Axes are the
person's own left, up and (in 3D) forward. Each frame's features depend on it and earlier frames only.
"""

from collections.abc import Sequence

import numba
import numpy as np

from rungwatch.skeleton.body import BODY_JOINTS, HIPS, SHOULDERS, parents
from rungwatch.skeleton.cleaning import FRAME_RATE

_HEADING_RATE, _ANGLE_RATE, _MOVEMENT_RATE = 0.2, 0.6, 0.2
"""The share of each new frame in a running average."""
_SIZE_FRAMES = 3 * FRAME_RATE
_STEADY_SPEED = 0.6
"""Trunk lengths a second. Slower movement has a shorter direction vector, so that standing has none."""
_BODY = len(BODY_JOINTS)
_ACROSS_X, _ACROSS_Z, _SIZE, _FRAMES = range(4)


def bones_of(chosen: Sequence[str], joints: Sequence[str]) -> np.ndarray:
    """(chosen, 3) indices into `joints`. Each bone runs from midway between the first two to the third."""
    found, parent = [], parents(joints)
    for name in chosen:
        tip = joints.index(name)
        trunk = SHOULDERS if name in ("head", "pelvis") else HIPS
        found.append((*(trunk if parent[tip] < 0 else (parent[tip], parent[tip])), tip))
    return np.array(found, np.int64)


class AngleStream:
    """Turns one person's consecutive frames into `dims` features for each bone, then `dims` for direction."""

    def __init__(self, bones: np.ndarray, joints: int, dims: int) -> None:
        self._bones = np.ascontiguousarray(bones, np.int64)
        self._body, self._averages = np.zeros(4), np.zeros((len(bones) + 1, 3))
        self._last = np.full((joints, 3), np.nan)

    def push(self, joints: np.ndarray) -> np.ndarray:
        """(frames, joints, dims) to (features, frames)."""
        features = np.empty((len(self._averages) * joints.shape[2], len(joints)), np.float32)
        joints = np.ascontiguousarray(joints, np.float32)
        _describe(joints, self._bones, self._body, self._last, self._averages, features)
        return features


def reduced(features: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """`axes @ features`, summed in one order: a matrix product's rounding would vary with the chunk size."""
    series = np.zeros((*axes.shape[:-1], features.shape[1]), np.float32)
    _add_product(axes.reshape(-1, len(features)), features, series.reshape(-1, features.shape[1]))
    return series


@numba.njit(cache=True, nogil=True)
def _add_product(axes: np.ndarray, features: np.ndarray, series: np.ndarray) -> None:
    for axis in range(len(axes)):
        for feature in range(len(features)):
            weight = axes[axis, feature]
            if weight != 0:
                for t in range(features.shape[1]):
                    series[axis, t] += weight * features[feature, t]


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _describe(
    joints: np.ndarray,
    bones: np.ndarray,
    body: np.ndarray,
    last: np.ndarray,
    averages: np.ndarray,
    features: np.ndarray,
) -> None:
    dims = joints.shape[2]
    for t in range(len(joints)):
        moved_x = moved_y = moved_z = moving = 0.0
        for j in range(len(last)):
            x, y = joints[t, j, 0], joints[t, j, 1]
            x, y, z = (x, y, joints[t, j, 2]) if dims == 3 else (-x, -y, np.float32(0))
            if j < _BODY and not np.isnan(x + last[j, 0]):
                moved_x, moved_y = moved_x + x - last[j, 0], moved_y + y - last[j, 1]
                moved_z, moving = moved_z + z - last[j, 2], moving + 1
            last[j, 0], last[j, 1], last[j, 2] = x, y, z

        for side in range(2):
            x, y, z = _between(last, HIPS[side], HIPS[side], SHOULDERS[side])
            size = np.sqrt(x * x + y * y + z * z)
            if size > 0:
                body[_FRAMES] += body[_FRAMES] < 2 * _SIZE_FRAMES
                body[_SIZE] += (size - body[_SIZE]) / body[_FRAMES]
        for left, right in (SHOULDERS, HIPS):
            x, y, z = _between(last, right, right, left)
            if not np.isnan(x):
                body[_ACROSS_X] += _HEADING_RATE * (x - body[_ACROSS_X])
                body[_ACROSS_Z] += _HEADING_RATE * (z - body[_ACROSS_Z])
        width = np.sqrt(body[_ACROSS_X] ** 2 + body[_ACROSS_Z] ** 2)
        cos, sin = (body[_ACROSS_X] / width, body[_ACROSS_Z] / width) if width > 0 else (1.0, 0.0)

        for i in range(len(averages)):
            average = averages[i]
            if i < len(bones):
                x, y, z = _between(last, bones[i, 0], bones[i, 1], bones[i, 2])
                scale = 1 / np.sqrt(x * x + y * y + z * z)
                rate = _ANGLE_RATE if average[0] or average[1] else 1.0
            else:
                x, y, z = moved_x, moved_y, moved_z
                scale, rate = FRAME_RATE / (moving * body[_SIZE]), _MOVEMENT_RATE
            # A bone that cannot be seen keeps its angle.
            if scale < np.inf:
                average[0] += rate * ((cos * x + sin * z) * scale - average[0])
                average[1] += rate * (y * scale - average[1])
                average[2] += rate * ((cos * z - sin * x) * scale - average[2])
            norm = 1.0
            if i == len(bones):
                norm = np.sqrt(_STEADY_SPEED**2 + average[0] ** 2 + average[1] ** 2 + average[2] ** 2)
            for d in range(dims):
                features[i * dims + d, t] = average[d] / norm


@numba.njit(cache=True, nogil=True)
def _between(pose: np.ndarray, a: int, b: int, tip: int) -> tuple[float, float, float]:
    return (
        pose[tip, 0] - (pose[a, 0] + pose[b, 0]) / 2,
        pose[tip, 1] - (pose[a, 1] + pose[b, 1]) / 2,
        pose[tip, 2] - (pose[a, 2] + pose[b, 2]) / 2,
    )
