"""From the many windows that fit an action to one match."""

import numba
import numpy as np

from rungwatch.detection.model import FINAL_AFTER
from rungwatch.skeleton.cleaning import FRAME_RATE

SHARED = 0.1
"""Two windows are the same action if they share more than this part of the later one."""

START, END, DISTANCE = range(3)
_HELD, _CLOSED = range(2)


class Picker:
    """Holds a class's match until no further window of the same action can still come in time.

    A match is a row of `START`, `END` and `DISTANCE`. It spans all of an action's windows that are within the
    threshold, so a climb longer than any window stays one event, and has the distance of the best. A near
    miss, with none within the threshold, is its best window alone.
    """

    def __init__(self, threshold: float) -> None:
        self._threshold = float(threshold)
        self._state = np.array([[-np.inf, -np.inf, np.inf]] * 2)

    @property
    def held(self) -> np.ndarray:
        """The match that is not final yet, if there is one."""
        return self._state[: int(self._state[_HELD, DISTANCE] < np.inf)].copy()

    def push(
        self, time: np.ndarray, known_at: np.ndarray, distance: np.ndarray, length: np.ndarray
    ) -> np.ndarray:
        """Take the best window that ends at each frame, and return the matches that have become final."""
        closed = np.empty((len(time), 3))
        return closed[: _pick(time, known_at, distance, length, self._threshold, self._state, closed)]


@numba.njit(cache=True, nogil=True)
def _pick(
    time: np.ndarray,
    known_at: np.ndarray,
    distance: np.ndarray,
    length: np.ndarray,
    threshold: float,
    state: np.ndarray,
    closed: np.ndarray,
) -> int:
    held, last, count = state[_HELD], state[_CLOSED], 0
    for t in range(len(time)):
        seconds = (length[t] - 1) / FRAME_RATE
        # The small margin keeps rounding in the time stamps from deciding a tie.
        start, clear_of = time[t] - seconds, time[t] - (1 - SHARED) * seconds + 1e-4
        is_new_action = distance[t] < np.inf and held[END] <= clear_of
        if held[DISTANCE] < np.inf and (known_at[t] - held[END] > FINAL_AFTER or is_new_action):
            for i in range(3):
                closed[count, i] = last[i] = held[i]
            held[DISTANCE], count = np.inf, count + 1
        # A near miss must not hide the real match that follows it.
        is_free = last[END] <= clear_of or distance[t] <= threshold < last[DISTANCE]
        if is_free and max(distance[t], held[DISTANCE]) <= threshold:
            held[START], held[END] = min(start, held[START]), time[t]
            held[DISTANCE] = min(distance[t], held[DISTANCE])
        elif is_free and distance[t] < held[DISTANCE]:
            held[START], held[END], held[DISTANCE] = start, time[t], distance[t]
    return count
