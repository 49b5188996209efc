"""From one person's raw rows to unbroken stretches of frames at a steady rate."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numba
import numpy as np

from rungwatch.skeleton.body import BODY_JOINTS, HIPS, SHOULDERS
from rungwatch.skeleton.recording import Recording

FRAME_RATE = 15
MAX_GAP = 0.6
"""Seconds without a usable frame that are bridged. A longer gap ends the stretch."""
MIN_SEEN_JOINTS = 7
"""With fewer of the 13, or with no hip or no shoulder, a person counts as unobserved."""
JUMP_SIZES, JUMP_SIZES_PER_SECOND = 0.35, 3.0
"""A trunk that moves further than this, in body sizes, is a spike or somebody else."""
MAX_SPIKE = 0.2
"""Seconds after which a jump that has not come back is taken for a new track."""
STRAY_RADII = 10
"""A joint this many times further out than most of the body is a glitch, and counts as unseen."""

_BODY = len(BODY_JOINTS)
_EPSILON = 1e-6
_ORIGIN, _COUNT, _LAST_TIME, _SIZE, _JUMP_TIME, _JUMP_LIMIT = range(6)


@dataclass(frozen=True, eq=False)
class Frames:
    """Consecutive frames of one person at `FRAME_RATE`."""

    time: np.ndarray
    known_at: np.ndarray
    """The time stamp of the latest raw row that each frame depends on."""
    joints: np.ndarray
    """(frames, joints, dims), the 13 body joints first, NaN where unseen."""

    def __len__(self) -> int:
        return len(self.time)

    def __getitem__(self, rows: slice) -> "Frames":
        return Frames(self.time[rows], self.known_at[rows], self.joints[rows])


class Cleaner:
    """Resamples one track as it arrives. The result does not depend on how the rows are chunked."""

    def __init__(self, joints: int, dims: int) -> None:
        self._state = np.full(6, np.nan)
        self._last = np.empty((joints, dims), np.float32)

    @property
    def last_seen(self) -> float:
        """The time of the latest usable row, or NaN."""
        return float(self._state[_LAST_TIME])

    def push(self, time: np.ndarray, joints: np.ndarray) -> Iterator[tuple[Frames, float | None]]:
        """Yield frames, each with None or, if its stretch has ended, the time at which that was known."""
        # A row adds the frames of the gap before it, and no bridged gap is longer than MAX_GAP.
        seconds = min(float(time[-1] - time[0]), len(time) * MAX_GAP) + MAX_GAP
        capacity = int(seconds * FRAME_RATE) + len(time) + 2
        frames = Frames(np.empty(capacity), np.empty(capacity), np.empty((capacity, *self._last.shape), "f4"))
        row = filled = 0
        while row < len(time):
            rest = frames[filled:]
            row, count, ended_at = _resample(
                time, joints, row, self._state, self._last, rest.time, rest.known_at, rest.joints
            )
            filled += count
            yield rest[:count], None if np.isnan(ended_at) else ended_at


def stretches(track: Recording, joints: Sequence[str] = BODY_JOINTS) -> list[Frames]:
    """Every unbroken stretch of one person's rows."""
    if not len(track):
        return []
    pushed = Cleaner(len(joints), track.dims).push(track.time, track.seen(joints))
    return [frames for frames, _ in pushed if len(frames)]


@numba.njit(cache=True, nogil=True)
def _resample(
    time: np.ndarray,
    joints: np.ndarray,
    first: int,
    state: np.ndarray,
    last: np.ndarray,
    out_time: np.ndarray,
    out_known_at: np.ndarray,
    out_joints: np.ndarray,
) -> tuple[int, int, float]:
    """Consume rows until a stretch ends. Return the next row, the frames made, and when it ended or NaN."""
    count = 0
    for row in range(first, len(time)):
        now, pose, before = time[row], joints[row], state[_LAST_TIME]
        if now - before > MAX_GAP + _EPSILON:
            state[_LAST_TIME] = np.nan
            return row, count, before + MAX_GAP
        size = _visible_size(pose)
        if size > (0 if np.isnan(before) else 2 * state[_SIZE]):
            pose = _without_strays(pose)
            size = _visible_size(pose)
        if now == before or not size > 0:
            continue
        if np.isnan(before):
            state[_ORIGIN], state[_COUNT], state[_SIZE] = now, 0, size
        else:
            if np.isnan(state[_JUMP_TIME]):
                state[_JUMP_LIMIT] = state[_SIZE] * (JUMP_SIZES + JUMP_SIZES_PER_SECOND * (now - before))
            if _trunk_shift(last, pose) > state[_JUMP_LIMIT]:
                if np.isnan(state[_JUMP_TIME]):
                    state[_JUMP_TIME] = now
                elif now - state[_JUMP_TIME] > MAX_SPIKE:
                    state[_LAST_TIME] = np.nan
                    return row, count, now
                continue
        while True:
            at = state[_ORIGIN] + state[_COUNT] / FRAME_RATE
            if at > now + _EPSILON:
                break
            share = 1.0 if np.isnan(before) else min((at - before) / (now - before), 1.0)
            for j in range(len(pose)):
                for d in range(pose.shape[1]):
                    old, new = last[j, d], pose[j, d]
                    if np.isnan(before) or np.isnan(old) or np.isnan(new):
                        out_joints[count, j, d] = new if share >= 0.5 else old
                    else:
                        out_joints[count, j, d] = old + share * (new - old)
            out_time[count], out_known_at[count] = at, now
            state[_COUNT] += 1
            count += 1
        for j in range(len(pose)):
            for d in range(pose.shape[1]):
                last[j, d] = pose[j, d]
        state[_LAST_TIME], state[_JUMP_TIME] = now, np.nan
        state[_SIZE] += 0.1 * (size - state[_SIZE])
    return len(time), count, np.nan


@numba.njit(cache=True, nogil=True)
def _visible_size(pose: np.ndarray) -> float:
    """The longest side of the box around the body, or 0 if too little of it shows."""
    seen = 0
    for j in range(_BODY):
        seen += not np.isnan(pose[j, 0])
    for left, right in (SHOULDERS, HIPS):
        if seen < MIN_SEEN_JOINTS or (np.isnan(pose[left, 0]) and np.isnan(pose[right, 0])):
            return 0.0
    size = 0.0
    for d in range(pose.shape[1]):
        low, high = np.inf, -np.inf
        for j in range(_BODY):
            if not np.isnan(pose[j, d]):
                low, high = min(low, pose[j, d]), max(high, pose[j, d])
        size = max(size, high - low)
    return size


@numba.njit(cache=True, nogil=True)
def _without_strays(pose: np.ndarray) -> np.ndarray:
    """One absurd position would spoil the body's running size, and with it every feature, for minutes."""
    apart, seen = np.empty((_BODY, _BODY)), 0
    for j in range(_BODY):
        seen += not np.isnan(pose[j, 0])
        for k in range(_BODY):
            apart[j, k] = 0
            for d in range(pose.shape[1]):
                apart[j, k] += abs(pose[j, d] - pose[k, d])
    centre, radius = 0, np.inf
    for j in range(_BODY):
        for k in range(_BODY):
            within = 0
            for other in range(_BODY):
                within += apart[j, other] <= apart[j, k]
            if 2 * within > seen and apart[j, k] < radius:
                centre, radius = j, apart[j, k]
    kept = np.empty_like(pose)
    for j in range(len(pose)):
        for d in range(pose.shape[1]):
            kept[j, d] = np.nan if j < _BODY and apart[centre, j] > STRAY_RADII * radius else pose[j, d]
    return kept


@numba.njit(cache=True, nogil=True)
def _trunk_shift(old: np.ndarray, new: np.ndarray) -> float:
    """How far the shoulders and hips that both poses show have moved, on average."""
    total, count = 0.0, 0
    for j in SHOULDERS + HIPS:
        squared = 0.0
        for d in range(old.shape[1]):
            squared += (new[j, d] - old[j, d]) ** 2
        if not np.isnan(squared):
            total, count = total + np.sqrt(squared), count + 1
    return total / max(count, 1)
