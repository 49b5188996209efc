"""Following people from frame to frame, for sources that do not say who is who.

Each person is expected where their recent speed would take them, in the pose that they last had.
That is what keeps two people apart when they cross.
"""

import numba
import numpy as np

from rungwatch.skeleton.recording import NOBODY

MAX_HIDDEN = 2.5
"""Seconds out of view after which a person comes back under a new name."""
MAX_TRACKS = 128
"""Beyond this many at once, the one unseen for longest is forgotten."""
_REACH, _REACH_PER_SECOND, _MAX_REACH = 0.35, 1.0, 0.9
"""How far from where they were expected a person may be, in body sizes."""
_SPEED_MEMORY = 0.4
_SETTLED_FRAMES = 5
_NUMBER, _SEEN_AT, _SIZE, _FRAMES, _VELOCITY = range(5)


class Tracker:
    """Names people "1", "2" and so on. It works in pixels or metres, and with any set of joints."""

    def __init__(self) -> None:
        self._tracks = np.zeros((MAX_TRACKS, _VELOCITY + 3))
        self._tracks[:, _SEEN_AT] = -np.inf
        self._poses: np.ndarray | None = None
        self._count = 0

    def update(self, time: float, poses: np.ndarray) -> list[str]:
        """Name one frame's `poses`: (people, joints, dims), NaN where unseen."""
        return self.link(np.full(len(poses), time), poses).tolist() if len(poses) else []

    def link(self, time: np.ndarray, poses: np.ndarray) -> np.ndarray:
        """Name the rows of many frames. Rows of one frame share a time. A row with no joint is `NOBODY`."""
        if self._poses is None:
            self._poses = np.zeros((MAX_TRACKS, *poses.shape[1:]), np.float32)
        if poses.shape != (len(time), *self._poses.shape[1:]) or poses.shape[2] > 3:
            raise ValueError(
                f"Expected poses shaped {(len(time), *self._poses.shape[1:])}, not {poses.shape}."
            )
        numbers = np.zeros(len(time), np.int64)
        time, poses = np.array(time, np.float64), np.array(poses, np.float32, order="C")
        self._count = _link(time, poses, self._tracks, self._poses, self._count, numbers)
        return np.where(numbers > 0, numbers.astype(f"U{len(str(self._count))}"), NOBODY)


@numba.njit(cache=True, nogil=True)
def _link(
    time: np.ndarray, poses: np.ndarray, tracks: np.ndarray, last: np.ndarray, count: int, numbers: np.ndarray
) -> int:
    costs, sizes = np.empty((MAX_TRACKS, MAX_TRACKS)), np.empty(MAX_TRACKS)
    active, chosen = np.empty(MAX_TRACKS, np.int64), np.empty(MAX_TRACKS, np.int64)
    first = 0
    while first < len(time):
        now, people, known = time[first], 1, 0
        while people < MAX_TRACKS and first + people < len(time) and time[first + people] == now:
            people += 1
        for slot in range(MAX_TRACKS):
            if 0 < now - tracks[slot, _SEEN_AT] <= MAX_HIDDEN:
                active[known] = slot
                known += 1
        for i in range(people):
            sizes[i] = _size(poses[first + i])
            for k in range(known):
                costs[i, k] = _cost(poses[first + i], sizes[i], last[active[k]], tracks[active[k]], now)
        _assign(costs, people, known, chosen)
        for i in range(people):
            if chosen[i] >= 0:
                slot = active[chosen[i]]
                _follow(poses[first + i], sizes[i], last[slot], tracks[slot], now)
                numbers[first + i] = tracks[slot, _NUMBER]
        for i in range(people):
            if chosen[i] < 0 and sizes[i] >= 0:
                slot = 0
                for other in range(MAX_TRACKS):
                    if tracks[other, _SEEN_AT] < tracks[slot, _SEEN_AT]:
                        slot = other
                count += 1
                tracks[slot, _NUMBER], tracks[slot, _FRAMES], numbers[first + i] = count, 0, count
                _follow(poses[first + i], sizes[i], last[slot], tracks[slot], now)
        first += people
    return count


@numba.njit(cache=True, nogil=True)
def _size(pose: np.ndarray) -> float:
    """The longest side of the box around the seen joints. Negative if there are none."""
    size = -1.0
    for d in range(pose.shape[1]):
        low, high = np.inf, -np.inf
        for j in range(len(pose)):
            if np.isfinite(pose[j, d]):
                low, high = min(low, pose[j, d]), max(high, pose[j, d])
        size = max(size, high - low)
    return size


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _cost(pose: np.ndarray, size: float, last: np.ndarray, track: np.ndarray, now: float) -> float:
    """How unlike the track the pose is. Infinite if it cannot be the same person."""
    elapsed = now - track[_SEEN_AT]
    moving, stopped, shared = 0.0, 0.0, 0
    for j in range(len(pose)):
        if_moving, if_stopped = 0.0, 0.0
        for d in range(pose.shape[1]):
            step = pose[j, d] - last[j, d]
            if_moving += (step - track[_VELOCITY + d] * elapsed) ** 2
            if_stopped += step**2
        if np.isfinite(if_stopped):
            moving, stopped, shared = moving + np.sqrt(if_moving), stopped + np.sqrt(if_stopped), shared + 1
    scale = shared * max(size, track[_SIZE])
    # Someone hidden may have stopped meanwhile, though it is likelier that they went on.
    distance = min(moving / scale, stopped / scale + 0.25)
    if not distance <= min(_REACH + _REACH_PER_SECOND * elapsed, _MAX_REACH):
        return np.inf
    # A track that is stale, or new and perhaps a false detection, must fit better to win.
    doubt = 0.1 * min(elapsed, 1.0) + 0.1 * (track[_FRAMES] < _SETTLED_FRAMES)
    return distance + doubt


@numba.njit(cache=True, nogil=True)
def _assign(costs: np.ndarray, people: int, known: int, chosen: np.ndarray) -> None:
    """Pair the cheapest first, then let two people trade tracks wherever that suits the two better."""
    taken = np.zeros(known, np.bool_)
    for i in range(people):
        chosen[i] = -1
    for _ in range(min(people, known)):
        best, person, track = np.inf, -1, -1
        for i in range(people):
            for k in range(known):
                if chosen[i] < 0 and not taken[k] and costs[i, k] < best:
                    best, person, track = costs[i, k], i, k
        if person < 0:
            break
        chosen[person], taken[track] = track, True
    for i in range(people):
        for other in range(i):
            a, b = chosen[i], chosen[other]
            if (
                min(a, b) >= 0
                and costs[i, b] ** 2 + costs[other, a] ** 2 < costs[i, a] ** 2 + costs[other, b] ** 2
            ):
                chosen[i], chosen[other] = b, a


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _follow(pose: np.ndarray, size: float, last: np.ndarray, track: np.ndarray, now: float) -> None:
    """Move the track to the pose. Hidden joints go along with the rest."""
    is_new, elapsed = track[_FRAMES] == 0, now - track[_SEEN_AT]
    weight = 1.0 if is_new else max(1 / track[_FRAMES], 1 - np.exp(-elapsed / _SPEED_MEMORY))
    for d in range(pose.shape[1]):
        shift, shared = 0.0, 0
        for j in range(len(pose)):
            if np.isfinite(pose[j, d] - last[j, d]):
                shift, shared = shift + pose[j, d] - last[j, d], shared + 1
        shift = np.nan if is_new else shift / shared
        for j in range(len(pose)):
            last[j, d] = pose[j, d] if np.isfinite(pose[j, d]) else last[j, d] + shift
        speed = track[_VELOCITY + d]
        track[_VELOCITY + d] = 0.0 if is_new else speed + weight * (shift / elapsed - speed)
    track[_SIZE] = size if is_new else max(size, track[_SIZE] + 0.2 * weight * (size - track[_SIZE]))
    track[_SEEN_AT], track[_FRAMES] = now, track[_FRAMES] + 1
