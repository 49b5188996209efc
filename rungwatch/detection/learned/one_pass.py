"""One-pass subsequence DTW: every template against a stream, competing for each frame.

A path spends each frame of the stream on one template row, and then stays, steps or skips a row. So a match
may be twice as quick as its template, or slower without limit. It competes with the other templates and with
a cost for calling the frame ordinary. All rows advance together with no carried dependency, which lets the
compiler use SIMD.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numba
import numpy as np

from rungwatch.detection.learned.network import affine
from rungwatch.detection.model import FINAL_AFTER

_RING = 64
"""More frames than can be undecided at once."""
_LANES = 32
_NONE = -1
_TEMPLATE, _FIRST, _LAST, _COST, _TIME = range(5)


class Path(NamedTuple):
    template: int
    first: int
    last: int
    """Frames, counted from the start of the stream."""
    distance: float
    """The mean cost of its frames."""


class Decoded(NamedTuple):
    closed: list[tuple[int, Path]]
    """Each with the row of the chunk before which it became final."""
    distance: np.ndarray
    """(frames, templates): of the best path through each template that ends at each frame."""
    leader: np.ndarray
    """(frames,): the template whose match, ending there, is the best account so far; or -1."""


class Bank:
    """Templates laid end to end. The cost of a frame on a row is their dot product."""

    def __init__(self, templates: Sequence[np.ndarray], entry_cost: float) -> None:
        """Each template is (rows, dimensions). `entry_cost` is paid once a match, so one beats two halves."""
        self.entry_cost = np.float32(entry_cost)
        # Two spare cells before each template keep paths from running on from the one before.
        self.last = np.cumsum([len(rows) + 2 for rows in templates]) - 1
        self.first = self.last - [len(rows) - 1 for rows in templates]
        cells = -(-(self.last[-1] - 1) // _LANES) * _LANES
        self.weights = np.zeros((templates[0].shape[1] + 1, cells), np.float32)
        self.weights[-1] = np.inf
        for rows, first in zip(templates, self.first - 2, strict=True):
            self.weights[:-1, first : first + len(rows)] = rows.T
            self.weights[-1, first : first + len(rows)] = 0


class OnePass:
    """The search through one stream."""

    def __init__(self, bank: Bank) -> None:
        self._bank = bank
        cells = bank.weights.shape[1] + 2
        self._lead, self._cost = np.full((2, 2, cells), np.inf, np.float32)
        self._start = np.zeros((2, cells), np.int32)
        self._ends = np.full((_RING, 5), float(_NONE))
        self._clock = np.zeros(3)

    def push(
        self, embedded: np.ndarray, ordinary: np.ndarray, time: np.ndarray, known_at: np.ndarray
    ) -> Decoded:
        """Take frames (frames, dimensions), the cost of calling each ordinary, and their times."""
        bank = self._bank
        distance = np.empty((len(time), len(bank.first)), np.float32)
        leader, closed = np.empty(len(time), np.int32), np.empty((len(time) + _RING, 5))
        count = _search(
            *(embedded, ordinary, time, known_at),
            *(bank.weights, bank.first, bank.last, bank.entry_cost),
            *(self._lead, self._cost, self._start, self._ends, self._clock, distance, leader, closed),
        )
        return Decoded([(int(end[_TIME]), _path(end)) for end in closed[:count].tolist()], distance, leader)

    def pending(self) -> list[Path]:
        """The best account of the undecided frames, in order."""
        paths, frame = [], int(self._clock[0]) - 1
        while frame >= self._clock[1]:
            end = self._ends[frame % _RING]
            if end[_TEMPLATE] != _NONE:
                paths.append(_path(end.tolist()))
                frame = paths[-1].first
            frame -= 1
        return paths[::-1]


def _path(end: list[float]) -> Path:
    return Path(
        int(end[_TEMPLATE]), int(end[_FIRST]), int(end[_LAST]), end[_COST] / (end[_LAST] - end[_FIRST] + 1)
    )


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _search(
    embedded: np.ndarray,
    ordinary: np.ndarray,
    time: np.ndarray,
    known_at: np.ndarray,
    weights: np.ndarray,
    first: np.ndarray,
    last: np.ndarray,
    entry_cost: np.float32,
    lead: np.ndarray,
    cost: np.ndarray,
    start: np.ndarray,
    ends: np.ndarray,
    clock: np.ndarray,
    distance: np.ndarray,
    leader: np.ndarray,
    closed: np.ndarray,
) -> int:
    """Each cell holds its best path's `cost`, `start`, and `lead` over the best finished account (below 0)."""
    frame, due, gained, count = int(clock[0]), int(clock[1]), np.float32(clock[2]), 0
    local = np.empty(weights.shape[1], np.float32)
    for t in range(len(time)):
        old, new = frame % 2, 1 - frame % 2
        while due < frame and ends[due % _RING, _TIME] + FINAL_AFTER < known_at[t]:
            if ends[due % _RING, _TEMPLATE] != _NONE and _settle(due, frame, ends, lead[old], start[old]):
                for field in range(_TIME):
                    closed[count, field] = ends[due % _RING, field]
                closed[count, _TIME] = t
                count += 1
            due += 1

        affine(embedded[t], weights, local)
        _advance(
            local, ordinary[t] + gained, lead[old], cost[old], start[old], lead[new], cost[new], start[new]
        )
        end, gained = ends[frame % _RING], np.float32(0)
        end[_TEMPLATE], end[_LAST], end[_TIME] = _NONE, frame, time[t]
        for k in range(len(first)):
            cell, here = first[k], local[first[k] - 2]
            if entry_cost + here - ordinary[t] < lead[new, cell]:
                lead[new, cell], cost[new, cell], start[new, cell] = (
                    entry_cost + here - ordinary[t],
                    here,
                    frame,
                )
            cell = last[k]
            is_alive = lead[new, cell] < np.inf
            distance[t, k] = cost[new, cell] / (frame - start[new, cell] + 1) if is_alive else np.inf
            if lead[new, cell] < gained:
                gained, end[_TEMPLATE], end[_FIRST], end[_COST] = (
                    lead[new, cell],
                    k,
                    start[new, cell],
                    cost[new, cell],
                )
        leader[t] = end[_TEMPLATE]
        frame += 1
    clock[0], clock[1], clock[2] = frame, due, gained
    return count


@numba.njit(cache=True, nogil=True)
def _advance(
    local: np.ndarray,
    par: np.float32,
    lead: np.ndarray,
    cost: np.ndarray,
    start: np.ndarray,
    new_lead: np.ndarray,
    new_cost: np.ndarray,
    new_start: np.ndarray,
) -> None:
    for i in range(len(local)):
        skip, step, stay = lead[i], lead[i + 1], lead[i + 2]
        skip_cost, step_cost, stay_cost = cost[i], cost[i + 1], cost[i + 2]
        skip_start, step_start, stay_start = start[i], start[i + 1], start[i + 2]
        if skip < step:
            step, step_cost, step_start = skip, skip_cost, skip_start
        if step < stay:
            stay, stay_cost, stay_start = step, step_cost, step_start
        new_lead[i + 2], new_cost[i + 2], new_start[i + 2] = (
            stay + local[i] - par,
            stay_cost + local[i],
            stay_start,
        )


@numba.njit(cache=True, nogil=True)
def _settle(due: int, now: int, ends: np.ndarray, lead: np.ndarray, start: np.ndarray) -> bool:
    """If the match that ends at `due` is part of the best account, drop every path that overlaps it."""
    frame = now - 1
    while frame > due:
        end = ends[frame % _RING]
        frame = frame - 1 if end[_TEMPLATE] == _NONE else int(end[_FIRST]) - 1
    if frame < due:
        return False
    for cell in range(len(lead)):
        if start[cell] <= due:
            lead[cell] = np.inf
    for frame in range(due + 1, now):
        if ends[frame % _RING, _FIRST] <= due:
            ends[frame % _RING, _TEMPLATE] = _NONE
    return True
