"""Variable-length sliding DTW: for each frame, the window ending there that is nearest to a template.

The distance of a window is sqrt(cost / template frames), where cost is the least sum of squared differences
along a warping path. The result is that of trying every allowed window, but takes two cheaper passes:

1. Subsequence DTW finds the best window of any length. If its length is allowed, that is the answer. If it
   is beyond the ceiling, so is every allowed window.
2. For the frames that remain, one table filled backwards from the frame gives every allowed length at once.
"""

import numba
import numpy as np

from rungwatch.detection.lanes import (
    WIDTH,
    aligned,
    first,
    if_less,
    least,
    load,
    plus_square,
    repeated,
    spliced,
    store,
)

_BLOCK = 2048
"""Frames searched at a time, so that they stay in the processor's cache."""


class WindowSearch:
    """Slides one template along a stream. The result does not depend on how the stream is chunked."""

    def __init__(self, template: np.ndarray, shortest: int, longest: int, ceiling: float = np.inf) -> None:
        """`template` is (dimensions, frames). Windows are `shortest` to `longest` frames long."""
        dims, self._rows = template.shape
        self._shortest, self._longest, self._limit = shortest, longest, ceiling**2 * self._rows
        # The last frame comes first. Rows of NaN, which stay at no cost, fill the last strip of lanes.
        self._template = aligned(dims, -(-self._rows // WIDTH) * WIDTH)
        self._template[:, : self._rows], self._template[:, self._rows :] = template[:, ::-1], np.nan
        self._column = np.zeros((2, self._template.shape[1]), np.float32)
        self._column[0, : self._rows], self._column[1] = np.inf, 1
        self._history = np.full((dims, longest + WIDTH), np.inf, np.float32)

    def push(self, series: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The distance and length of the best window that ends at each frame of (dimensions, frames).

        Where no window is within the ceiling, the distance is infinite and the length means nothing.
        A frame of infinities is a wall that no window crosses.
        """
        found = np.empty((2, series.shape[1]), np.float32)
        steps = aligned(min(series.shape[1], _BLOCK) + 2 * WIDTH, 2, WIDTH)
        for at in range(0, series.shape[1], _BLOCK):
            found[:, at : at + _BLOCK] = self._search(series[:, at : at + _BLOCK], steps)
        return np.sqrt(found[0] / np.float32(self._rows)), found[1].astype(np.int32)

    def _search(self, series: np.ndarray, steps: np.ndarray) -> np.ndarray:
        count, past = series.shape[1], self._history.shape[1]
        padded = np.zeros((len(series), past + count + 2 * WIDTH), np.float32)
        padded[:, :past], padded[:, past : past + count] = self._history, series
        self._history = padded[:, count : count + past]
        found = np.empty((2, count + 2 * WIDTH), np.float32)
        gate = np.empty(count + 3 * WIDTH, np.float32)
        _best_of_any_length(self._template, padded, past, self._column, gate, steps, found)
        table = np.empty((self._longest + 1) * WIDTH, np.float32)
        _best_of_allowed_lengths(
            self._template, self._rows, padded, past, self._shortest, self._limit, table, table.copy(), found
        )
        return found[:, WIDTH:-WIDTH]


@numba.njit(cache=True, nogil=True)
def _best_of_any_length(
    template: np.ndarray,
    series: np.ndarray,
    past: int,
    column: np.ndarray,
    gate: np.ndarray,
    steps: np.ndarray,
    found: np.ndarray,
) -> None:
    """Subsequence DTW. `column` carries the table's costs and window lengths from one call to the next.

    Lanes hold neighbouring template frames, each one step of the stream behind the next, so that none waits
    for another. `found` has a margin of `WIDTH` on each side, and passes each strip's last row to the next.
    """
    rows, count = template.shape[1], len(gate) - 3 * WIDTH
    for t in range(len(gate)):
        gate[t] = 0 if WIDTH <= t < WIDTH + count else np.nan
    for t in range(found.shape[1]):
        found[0, t], found[1, t] = 0, 1
    corner, corner_length, one, below_zero = repeated(0), repeated(1), repeated(1), repeated(-1)
    for strip in range(rows // WIDTH):
        row = rows - (strip + 1) * WIDTH
        if strip % 2 == 0:
            _step_costs(template, row, max(row - WIDTH, 0), series, past - WIDTH, gate, steps)
        cost, length = load(column, row), load(column, rows + row)
        diagonal, diagonal_length = corner, corner_length
        corner, corner_length = repeated(first(cost)), repeated(first(length))
        for t in range(1, count + WIDTH):
            local = load(steps, (2 * t + strip % 2) * WIDTH)
            above = spliced(cost, repeated(found[0, t + WIDTH - 1]), 1)
            above_length = spliced(length, repeated(found[1, t + WIDTH - 1]), 1)
            earlier = least(cost, diagonal)
            earlier_length = if_less(cost, diagonal, length, diagonal_length) + one
            # The gate makes `local` NaN in lanes that are outside this chunk, and those keep their values.
            cost = if_less(below_zero, local, local + least(earlier, above), cost)
            length = if_less(below_zero, local, if_less(earlier, above, earlier_length, above_length), length)
            diagonal, diagonal_length = above, above_length
            found[0, t], found[1, t] = first(cost), first(length)
        store(column, row, cost)
        store(column, rows + row, length)


@numba.njit(cache=True, nogil=True)
def _step_costs(
    template: np.ndarray,
    upper: int,
    lower: int,
    series: np.ndarray,
    start: int,
    gate: np.ndarray,
    steps: np.ndarray,
) -> None:
    """Squared differences for two strips and four steps at once, because loads are what takes the time."""
    (dims, rows), stride = template.shape, series.shape[1]
    for t in range(0, len(gate) - 2 * WIDTH, 4):
        a, b, c, d = e, f, g, h = load(gate, t), load(gate, t + 1), load(gate, t + 2), load(gate, t + 3)
        for axis in range(dims):
            x, y = load(template, axis * rows + upper), load(template, axis * rows + lower)
            at = axis * stride + start + t
            p, q, r, s = load(series, at), load(series, at + 1), load(series, at + 2), load(series, at + 3)
            a, e = plus_square(a, p - x), plus_square(e, p - y)
            b, f = plus_square(b, q - x), plus_square(f, q - y)
            c, g = plus_square(c, r - x), plus_square(g, r - y)
            d, h = plus_square(d, s - x), plus_square(h, s - y)
        for i, lanes in enumerate((a, e, b, f, c, g, d, h)):
            store(steps, (2 * t + i) * WIDTH, lanes)


@numba.njit(cache=True, nogil=True)
def _best_of_allowed_lengths(
    template: np.ndarray,
    rows: int,
    series: np.ndarray,
    past: int,
    shortest: int,
    limit: float,
    table: np.ndarray,
    local: np.ndarray,
    found: np.ndarray,
) -> None:
    """Replace each window in `found` whose length is not allowed. Lanes hold neighbouring end frames."""
    longest, stride, stop = past - WIDTH, series.shape[1], found.shape[1] - WIDTH
    infinite = repeated(np.inf)
    filled_from = -WIDTH
    for t in range(WIDTH, stop):
        if found[0, t] <= limit and not shortest <= found[1, t] <= longest:
            if t >= filled_from + WIDTH:
                filled_from = t
                for back in range(longest):
                    store(table, back * WIDTH, infinite)
                for row in range(rows):
                    for at in range(0, longest + WIDTH - 1, WIDTH):
                        total = repeated(0)
                        for d in range(len(template)):
                            frames = load(series, d * stride + t + 1 + at)
                            total = plus_square(total, frames - repeated(template[d, row]))
                        store(local, at, total)
                    cost, diagonal = infinite, repeated(np.inf if row else 0)
                    for back in range(longest):
                        above = load(table, back * WIDTH)
                        cost = load(local, longest - 1 - back) + least(cost, least(above, diagonal))
                        store(table, back * WIDTH, cost)
                        diagonal = above
                best, best_length = infinite, repeated(0)
                for size in range(shortest, longest + 1):
                    cost = load(table, (size - 1) * WIDTH)
                    best, best_length = least(cost, best), if_less(cost, best, repeated(size), best_length)
                store(local, 0, best)
                store(local, WIDTH, best_length)
            found[0, t], found[1, t] = local[t - filled_from], local[WIDTH + t - filled_from]
        if not found[0, t] <= limit:
            found[0, t] = np.inf
