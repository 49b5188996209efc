"""One-pass subsequence DTW: every template against a stream, competing for each frame.

A path spends each frame of the stream on one template row, and then stays, steps or skips a row. So a match
may be twice as quick as its template, or slower without limit. It competes with the other templates and with
a cost for calling the frame ordinary. All rows advance together with no carried dependency, so they
fill SIMD lanes.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numba
import numpy as np
from numba.extending import register_jitable

from rungwatch.detection.lanes import (
    WIDTH,
    aligned,
    if_less,
    least,
    load,
    plus_product,
    repeated,
    spliced,
    store,
)
from rungwatch.detection.model import FINAL_AFTER

_RING = 64
"""More frames than can be undecided at once."""
_AHEAD = 8
"""Frames whose costs are computed together, sharing each load of the templates."""
_NONE = -1
_TEMPLATE, _FIRST, _LAST, _COST, _TIME = range(5)
_LEAD, _TOTAL, _START = range(3)
_ONE_ON = WIDTH - 1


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
    length: np.ndarray
    """(frames, templates): how many frames that path has."""
    leader: np.ndarray
    """(frames,): the template whose match, ending there, is the best account so far; or -1."""


class Bank:
    """Templates laid end to end. The cost of a frame on a row is their dot product."""

    def __init__(self, templates: Sequence[np.ndarray], entry_cost: float) -> None:
        """Each template is (rows, dimensions). `entry_cost` is paid once a match, so one beats two halves."""
        # Two spare cells between templates keep paths from running on from the one before.
        self.last = np.cumsum([len(rows) + 2 for rows in templates]) - 3
        dims, cells = templates[0].shape[1], (self.last[-1] // WIDTH + 1) * WIDTH
        self.weights, self.entry = aligned(dims + 1, cells), aligned(cells)
        self.weights[:-1], self.weights[-1], self.entry[:] = 0, np.inf, np.inf
        for rows, last in zip(templates, self.last, strict=True):
            own = slice(last + 1 - len(rows), last + 1)
            self.weights[:-1, own], self.weights[-1, own], self.entry[own.start] = rows.T, 0, entry_cost
        # For each strip of lanes, the range of dimensions outside which its weights are zero.
        used = np.asarray(self.weights[:-1].reshape(dims, -1, WIDTH).any(axis=2))
        self.spans = np.stack([used.argmax(axis=0), dims - used[::-1].argmax(axis=0)], axis=1)


class OnePass:
    """The search through one stream."""

    def __init__(self, bank: Bank) -> None:
        self._bank = bank
        self._cells, self._local = aligned(3, len(bank.entry)), aligned(_AHEAD, len(bank.entry))
        self._cells[:_START], self._cells[_START] = np.inf, 0
        self._ends = np.full((_RING, 5), float(_NONE))
        self._clock = np.zeros(3)

    def push(
        self, embedded: np.ndarray, ordinary: np.ndarray, time: np.ndarray, known_at: np.ndarray
    ) -> Decoded:
        """Take frames (frames, dimensions), the cost of calling each ordinary, and their times."""
        bank = self._bank
        distance = np.empty((len(time), len(bank.last)), np.float32)
        length = np.empty(distance.shape, np.int32)
        leader, closed = np.empty(len(time), np.int32), np.empty((len(time) + _RING, 5))
        count = _search(
            *(embedded, ordinary, time, known_at),
            *(bank.weights, bank.spans, bank.entry, bank.last),
            *(self._local, self._cells, self._cells[_START].view(np.int32), self._ends, self._clock),
            *(distance, length, leader, closed),
        )
        paths = [(int(end[_TIME]), _path(end)) for end in closed[:count].tolist()]
        return Decoded(paths, distance, length, leader)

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

    def finish(self) -> list[Path]:
        """The stream has ended: decide every frame."""
        now, start = int(self._clock[0]), self._cells[_START].view(np.int32)
        return [
            _path(self._ends[due % _RING].tolist())
            for due in range(int(self._clock[1]), now)
            if self._ends[due % _RING, _TEMPLATE] != _NONE
            and _settle(due, now, self._ends, self._cells, start)
        ]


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
    spans: np.ndarray,
    entry: np.ndarray,
    last: np.ndarray,
    local: np.ndarray,
    cells: np.ndarray,
    start: np.ndarray,
    ends: np.ndarray,
    clock: np.ndarray,
    distance: np.ndarray,
    length: np.ndarray,
    leader: np.ndarray,
    closed: np.ndarray,
) -> int:
    """Each cell holds its best path's lead over the best finished account (below 0), total cost and start.

    `start` is the last row of `cells` as the whole numbers that it holds. Lanes only move its bits about.
    """
    frame, due, gained, count = int(clock[0]), int(clock[1]), np.float32(clock[2]), 0
    for t in range(len(time)):
        while due < frame and ends[due % _RING, _TIME] + FINAL_AFTER < known_at[t]:
            if ends[due % _RING, _TEMPLATE] != _NONE and _settle(due, frame, ends, cells, start):
                for field in range(_TIME):
                    closed[count, field] = ends[due % _RING, field]
                closed[count, _TIME] = t
                count += 1
            due += 1

        if t % _AHEAD == 0:
            _local_costs(embedded, t, weights, spans, local)
        _advance(local, t % _AHEAD, entry, ordinary[t], gained, np.int32(frame).view(np.float32), cells)
        slot, best, gained = frame % _RING, _NONE, np.float32(0)
        for k in range(len(last)):
            lead, total, began = cells[_LEAD, last[k]], cells[_TOTAL, last[k]], start[last[k]]
            length[t, k] = frames = frame - began + 1
            distance[t, k] = total / frames if lead < np.inf else np.inf
            if lead < gained:
                best, gained, ends[slot, _FIRST], ends[slot, _COST] = k, lead, began, total
        leader[t], ends[slot, _TEMPLATE], ends[slot, _LAST], ends[slot, _TIME] = best, best, frame, time[t]
        frame += 1
    clock[0], clock[1], clock[2] = frame, due, gained
    return count


@numba.njit(cache=True, nogil=True, forceinline=True)
def _local_costs(
    embedded: np.ndarray, t: int, weights: np.ndarray, spans: np.ndarray, local: np.ndarray
) -> None:
    """Of every cell for `_AHEAD` frames from `t`. Past the end of the chunk its last frame is repeated."""
    size, final = weights.shape[1], len(embedded) - 1
    for strip in range(len(spans)):
        at = strip * WIDTH
        a = b = c = d = e = f = g = h = load(weights, (len(weights) - 1) * size + at)
        for axis in range(spans[strip, 0], spans[strip, 1]):
            w = load(weights, axis * size + at)
            a = plus_product(a, w, repeated(embedded[t, axis]))
            b = plus_product(b, w, repeated(embedded[min(t + 1, final), axis]))
            c = plus_product(c, w, repeated(embedded[min(t + 2, final), axis]))
            d = plus_product(d, w, repeated(embedded[min(t + 3, final), axis]))
            e = plus_product(e, w, repeated(embedded[min(t + 4, final), axis]))
            f = plus_product(f, w, repeated(embedded[min(t + 5, final), axis]))
            g = plus_product(g, w, repeated(embedded[min(t + 6, final), axis]))
            h = plus_product(h, w, repeated(embedded[min(t + 7, final), axis]))
        for i, lanes in enumerate((a, b, c, d, e, f, g, h)):
            store(local, i * size + at, lanes)


@numba.njit(cache=True, nogil=True, forceinline=True)
def _advance(
    local: np.ndarray,
    row: int,
    entry: np.ndarray,
    ordinary: np.float32,
    gained: np.float32,
    frame: np.float32,
    cells: np.ndarray,
) -> None:
    """Give each cell the best of the paths that skip, step or stay to reach it, or else begin in it.

    The better of two neighbours, taken twice over, is the best of three.
    """
    size = len(entry)
    staying = moving = (repeated(np.inf), repeated(np.inf), repeated(0))
    for at in range(0, size, WIDTH):
        paths = load(cells, at), load(cells, size + at), load(cells, 2 * size + at)
        stepping = _better(_moved(staying, paths), paths)
        lead, total, start = _better(_moved(moving, stepping), paths)
        staying, moving, here = paths, stepping, load(local, row * size + at)
        begun = load(entry, at) + here - repeated(ordinary), here, repeated(frame)
        continued = lead + here - repeated(ordinary + gained), total + here, start
        for i, lanes in enumerate(_better(begun, continued)):
            store(cells, i * size + at, lanes)


@register_jitable
def _moved(before: tuple, paths: tuple) -> tuple:
    """A strip of paths one cell further on, given the strip before it."""
    return (
        spliced(before[0], paths[0], _ONE_ON),
        spliced(before[1], paths[1], _ONE_ON),
        spliced(before[2], paths[2], _ONE_ON),
    )


@register_jitable
def _better(a: tuple, b: tuple) -> tuple:
    """In each lane, the path with the lower lead; `b` if they tie."""
    return least(a[0], b[0]), if_less(a[0], b[0], a[1], b[1]), if_less(a[0], b[0], a[2], b[2])


@numba.njit(cache=True, nogil=True)
def _settle(due: int, now: int, ends: np.ndarray, cells: np.ndarray, start: np.ndarray) -> bool:
    """Keep the match that ends at `due`, unless the best account has one that carries it on or replaces it.

    Those begin in its first half, and are dropped if it is kept. The next action may begin in its second.
    """
    frame, middle = now - 1, (ends[due % _RING, _FIRST] + due) / 2
    while frame > due:
        end = ends[frame % _RING]
        frame = frame - 1 if end[_TEMPLATE] == _NONE else int(end[_FIRST]) - 1
    if frame + 1 <= middle:
        return False
    for cell in range(len(start)):
        if start[cell] <= middle:
            cells[_LEAD, cell] = np.inf
    for frame in range(due + 1, now):
        if ends[frame % _RING, _FIRST] <= middle:
            ends[frame % _RING, _TEMPLATE] = _NONE
    return True
