"""Pose and movement of the 13 joints, whatever the person's size, place and heading.

Each frame's features depend on that frame and earlier ones only.
"""

import numba
import numpy as np

from rungwatch.skeleton.body import ANKLES, BODY_JOINTS, HEAD, HIPS, KNEES, OTHER_SIDE, SHOULDERS, WRISTS
from rungwatch.skeleton.cleaning import FRAME_RATE

JOINTS = len(BODY_JOINTS)
TRUNK = (*SHOULDERS, *HIPS)
LIMB_BONES = ((1, 3), (2, 4), (3, 5), (4, 6), (7, 9), (8, 10), (9, 11), (10, 12))
"""(parent, child), parents first."""
_MEASURED_BONES = (*LIMB_BONES, (7, 1), (8, 2))
_USUAL_LENGTHS = (0.3, 0.3, 0.26, 0.26, 0.43, 0.43, 0.41, 0.41, 0.5, 0.5)
"""Of an adult, in metres, so that one unit of a feature is about a metre."""
_GAPS = (
    *(WRISTS, ANKLES, KNEES),
    *((HEAD, wrist) for wrist in WRISTS),
    *zip(SHOULDERS, WRISTS, strict=True),
    *zip(HIPS, WRISTS, strict=True),
    *zip(HIPS, ANKLES, strict=True),
    *zip(SHOULDERS, KNEES, strict=True),
)
_HOLD_FRAMES = 6
"""A hidden joint keeps its place on the body for this long, and then sinks to hang from its parent."""
_UPRIGHT_FRAMES = 4 * FRAME_RATE
_STEEPEST_FLOOR = 0.7
"""Feet that rise more than this for each unit of level travel have left the floor."""
HIGHEST = 0.6
"""Greater heights count as this, so that a long ladder looks like a short one."""

POSE = 0
MOTION = POSE + 3 * JOINTS
SPEED = MOTION + 3 * JOINTS
GAP = SPEED + JOINTS
HIDDEN = GAP + len(_GAPS)
TRAVEL = HIDDEN + 4
FEET_RISE = TRAVEL + 3
TURN = FEET_RISE + 1
HEIGHT = TURN + 1
LIMB_DIRECTION = HEIGHT + 1
GROWTH = LIMB_DIRECTION + 12
"""In an image, somebody who walks away rises as a climber does, but shrinks."""
CONTACT = GROWTH + 1
"""How fast each hand and foot moves through the room. One on a rung is still; one with a load is not."""
FEATURES = 132

_BODY, _OFFSET, _LOCAL, _AGE, _TRAIL, _MISC = range(6)
_SIZE, _HEADING, _ROOT, _FEET, _FLOOR, _UP = range(6)


class FeatureStream:
    """Turns consecutive frames of one person into rows of `FEATURES` numbers."""

    def __init__(self) -> None:
        self._state = np.zeros((6, JOINTS, 3))

    def push(self, joints: np.ndarray) -> np.ndarray:
        features = np.zeros((len(joints), FEATURES), np.float32)
        _describe(np.ascontiguousarray(joints, np.float32), self._state, features)
        return features


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _describe(joints: np.ndarray, state: np.ndarray, features: np.ndarray) -> None:
    body, local, age, trail, misc = state[_BODY], state[_LOCAL], state[_AGE], state[_TRAIL], state[_MISC]
    root, feet, floor, up, heading = misc[_ROOT], misc[_FEET], misc[_FLOOR], misc[_UP], misc[_HEADING]
    for t in range(len(joints)):
        out, is_first = features[t], misc[_SIZE, 1] == 0
        _place(joints[t], body, state[_OFFSET], age, is_first)
        misc[_SIZE, 1] = min(misc[_SIZE, 1] + 1, 2 * FRAME_RATE)
        size = _size(body, age, misc[_SIZE, 0])
        misc[_SIZE, 0] += (size - misc[_SIZE, 0]) / misc[_SIZE, 1]
        scale, rate = 1 / max(misc[_SIZE, 0], 1e-6), 0.0 if is_first else float(FRAME_RATE)
        out[GROWTH] = _soften(4 * (size * scale - 1))

        cos, sin = 1.0, 0.0
        if joints.shape[2] == 3:
            across_x = (body[1, 0] - body[2, 0] + body[7, 0] - body[8, 0]) * scale
            across_z = (body[1, 2] - body[2, 2] + body[7, 2] - body[8, 2]) * scale
            before = np.arctan2(heading[2], heading[0])
            heading[0], heading[2] = 0.6 * heading[0] + across_x, 0.6 * heading[2] + across_z
            angle = np.arctan2(heading[2], heading[0])
            cos, sin = np.cos(angle), np.sin(angle)
            out[TURN] = _soften(np.sin(angle - before) * rate / 2)

        x, y, z = (body[7, 0] + body[8, 0]) / 2, (body[7, 1] + body[8, 1]) / 2, (body[7, 2] + body[8, 2]) / 2
        rise = _along(up, x - root[0], y - root[1], z - root[2])
        for d, step in enumerate(_turned(x - root[0], rise, z - root[2], cos, sin)):
            out[TRAVEL + d] = _soften(step * scale * rate)
        root[0], root[1], root[2] = x, y, z
        for j in range(JOINTS):
            speed = 0.0
            for d, place in enumerate(_turned(body[j, 0] - x, body[j, 1] - y, body[j, 2] - z, cos, sin)):
                # A joint that shows again has had all its hidden frames to get there.
                velocity = (place * scale - local[j, d]) * rate / (1 + age[j, 1])
                local[j, d] = out[POSE + 3 * j + d] = min(max(place * scale, -2.0), 2.0)
                out[MOTION + 3 * j + d] = _soften(velocity)
                speed += velocity * velocity
            out[SPEED + j] = _soften(np.sqrt(speed))
        for i, (a, b) in enumerate(_GAPS):
            out[GAP + i] = _distance(local, a, b)
        for i, (parent, child) in enumerate(LIMB_BONES):
            out[HIDDEN + i // 4 * 2 + i % 2] += min(age[child, 0] / (2 * _HOLD_FRAMES), 1.0) / 2
            if i < 4:
                length = _distance(local, parent, child) + 0.05
                for d in range(3):
                    out[LIMB_DIRECTION + 3 * i + d] = (local[child, d] - local[parent, d]) / length

        for i, j in enumerate(WRISTS + ANKLES):
            behind = 0.0
            for d in range(3):
                trail[j, d] += (body[j, d] - trail[j, d]) * (1.0 if is_first else 0.35)
                behind += (body[j, d] - trail[j, d]) ** 2
            out[CONTACT + i] = _soften(np.sqrt(behind) * scale * 2 * FRAME_RATE)

        lowest = min(body[11, 1], body[12, 1])
        rise = _along(up, x - feet[0], lowest - feet[1], z - feet[2])
        out[FEET_RISE] = _soften(rise * scale * rate * 0.3)
        for d, place in enumerate((x, lowest, z)):
            feet[d] = place if is_first else feet[d] + 0.3 * (place - feet[d])
        height = _along(up, feet[0] - floor[0], feet[1] - floor[1], feet[2] - floor[2])
        level = np.sqrt(max(_distance(misc, _FEET, _FLOOR) ** 2 - height**2, 0.0))
        if is_first or height <= _STEEPEST_FLOOR * level:
            height = 0.0
            # A camera may be tilted, so up is the way that the body stands while it is on the floor.
            for d in range(3):
                floor[d] = feet[d]
                up[d] += (body[1, d] + body[2, d] - body[11, d] - body[12, d] - up[d]) / _UPRIGHT_FRAMES
        out[HEIGHT] = min(height * scale, HIGHEST)


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _along(way: np.ndarray, x: float, y: float, z: float) -> float:
    return (way[0] * x + way[1] * y + way[2] * z) / np.sqrt(way[0] ** 2 + way[1] ** 2 + way[2] ** 2 + 1e-12)


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _place(seen: np.ndarray, body: np.ndarray, offset: np.ndarray, age: np.ndarray, is_first: bool) -> None:
    """Put every joint somewhere, y up. `age` counts its hidden frames, up to now and up to its return."""
    dims = seen.shape[1]
    sign = 1.0 if dims == 3 else -1.0
    for j in range(JOINTS):
        is_hidden = np.isnan(seen[j, 0])
        age[j, 1] = 0 if is_hidden else age[j, 0]
        age[j, 0] = age[j, 0] + (2 * _HOLD_FRAMES if is_first else 1) if is_hidden else 0
    for d in range(dims):
        shift, count = 0.0, 0
        for j in TRUNK:
            if age[j, 0] == 0:
                shift, count = shift + sign * seen[j, d] - body[j, d], count + 1
        for j in range(JOINTS):
            body[j, d] = sign * seen[j, d] if age[j, 0] == 0 else body[j, d] + shift / max(count, 1)
        for j in TRUNK:
            if is_first and age[j, 0] > 0:
                body[j, d] = body[OTHER_SIDE[j], d]
        if age[HEAD, 0] > _HOLD_FRAMES:
            body[HEAD, d] = 0.7 * (body[1, d] + body[2, d]) - 0.2 * (body[7, d] + body[8, d])
    trunk = (_distance(body, 1, 7) + _distance(body, 2, 8)) / 2
    for i, (parent, child) in enumerate(LIMB_BONES):
        for d in range(dims):
            if age[child, 0] == 0:
                offset[child, d] = body[child, d] - body[parent, d]
            elif age[child, 0] > _HOLD_FRAMES:
                hanging = -2 * _USUAL_LENGTHS[i] * trunk if d == 1 else 0.0
                offset[child, d] += (hanging - offset[child, d]) * (1.0 if is_first else 0.15)
            body[child, d] = body[parent, d] + offset[child, d]


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _size(body: np.ndarray, age: np.ndarray, otherwise: float) -> float:
    """The body's size against an adult's. Squares favour the bones that a 2D view shortens least."""
    measured, usual = 0.0, 0.0
    for i, (a, b) in enumerate(_MEASURED_BONES):
        if i >= len(LIMB_BONES) or age[a, 0] + age[b, 0] == 0:
            measured, usual = measured + _distance(body, a, b) ** 2, usual + _USUAL_LENGTHS[i] ** 2
    return np.sqrt(measured / usual) if measured > 0 else otherwise


@numba.njit(cache=True, nogil=True)
def _distance(points: np.ndarray, a: int, b: int) -> float:
    x, y, z = points[a, 0] - points[b, 0], points[a, 1] - points[b, 1], points[a, 2] - points[b, 2]
    return np.sqrt(x * x + y * y + z * z)


@numba.njit(cache=True, nogil=True)
def _turned(x: float, y: float, z: float, cos: float, sin: float) -> tuple[float, float, float]:
    return cos * x + sin * z, y, cos * z - sin * x


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _soften(speed: float) -> float:
    """Bounds a speed, so that slow movement stays distinct and a spike cannot dominate."""
    return speed / (1 + abs(speed) / 1.5)
