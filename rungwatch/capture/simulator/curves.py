"""Smooth functions of time, from which all simulated motion is made."""

import numpy as np
from numpy.typing import ArrayLike


def minimum_jerk(share: np.ndarray) -> np.ndarray:
    """How far a human point-to-point movement has got after this share of its time."""
    return share**3 * (10 - 15 * share + 6 * share**2)


def _there_and_back(share: np.ndarray) -> np.ndarray:
    return 16 * (share * (1 - share)) ** 2


class Curve:
    """A vector that is the sum of its movements, so that movements which overlap blend."""

    def __init__(self, *initial: float) -> None:
        self._initial = np.array(initial, float)
        self.goal = self._initial
        """Where the vector will be once every movement so far has ended."""
        self._moves: list[tuple[float, ...]] = []
        self._pulses: list[tuple[float, ...]] = []

    def move(self, goal: ArrayLike, start: float, seconds: float) -> None:
        change = np.asarray(goal, float) - self.goal
        self._moves.append((start, seconds, *change))
        self.goal = self.goal + change

    def pulse(self, change: ArrayLike, start: float, seconds: float) -> None:
        """Go out by `change` and come back."""
        self._pulses.append((start, seconds, *np.atleast_1d(change)))

    def at(self, time: np.ndarray) -> np.ndarray:
        """(frames, size) values at increasing times."""
        values = np.tile(self._initial, (len(time), 1))
        for rows, profile in ((self._moves, minimum_jerk), (self._pulses, _there_and_back)):
            table = np.array(rows).reshape(-1, 2 + len(self._initial))
            start, seconds, change = table[:, 0], table[:, 1], table[:, 2:]
            first, stop = np.searchsorted(time, start), np.searchsorted(time, start + seconds)
            counts = stop - first
            row = np.repeat(np.arange(len(table)), counts)
            frame = np.arange(len(row)) + (stop - counts.cumsum())[row]
            np.add.at(
                values, frame, profile((time[frame] - start[row]) / seconds[row])[:, None] * change[row]
            )
            if profile is minimum_jerk:
                ended = np.zeros((len(time) + 1, len(self._initial)))
                np.add.at(ended, stop, change)
                values += ended[:-1].cumsum(axis=0)
        return values


def drift(rng: np.random.Generator, time: np.ndarray, period: float, *shape: int) -> np.ndarray:
    """(frames, *shape) smooth noise of about unit size, the same at any frame rate."""
    knot, share = np.divmod(time / period, 1)
    knot = knot.astype(int)
    knots = rng.spawn(1)[0].standard_normal((knot[-1] + 2, *shape), np.float32)
    blend = (share**2 * (3 - 2 * share)).astype(np.float32).reshape(-1, *[1] * len(shape))
    return knots[knot] + blend * np.diff(knots, axis=0)[knot]
