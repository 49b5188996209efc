"""DTW between two whole series, each (dimensions, frames)."""

import numba
import numpy as np


def distances_to(template: np.ndarray, series: np.ndarray, first: np.ndarray, stop: np.ndarray) -> np.ndarray:
    """The distance from the template to each of `series[:, first:stop]`, as `WindowSearch` measures it."""
    return np.sqrt(_warp(template, series, first, stop)[0] / template.shape[1])


def best_path(template: np.ndarray, series: np.ndarray) -> tuple[float, np.ndarray]:
    """Its cost and, for each frame of `series`, the last frame of the template that is paired with it."""
    row, t = template.shape[1], series.shape[1]
    table, paired = _warp(template, series, np.array([0]), np.array([t]))[1], np.zeros(t, np.int64)
    while t:
        paired[t - 1] = max(paired[t - 1], row - 1)
        row, t = min((row - 1, t - 1), (row - 1, t), (row, t - 1), key=lambda cell: table[cell])
    return float(table[-1, -1]), paired


def _warp(
    template: np.ndarray, series: np.ndarray, first: np.ndarray, stop: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each piece's cost, and the last piece's table."""
    table = np.full((template.shape[1] + 1, (stop - first).max() + 1), np.inf, np.float32)
    table[0, 0], costs = 0, np.empty(len(first))
    _fill(
        np.ascontiguousarray(template), np.ascontiguousarray(series), first.copy(), stop.copy(), table, costs
    )
    return costs, table


@numba.njit(cache=True, nogil=True)
def _fill(
    template: np.ndarray,
    series: np.ndarray,
    first: np.ndarray,
    stop: np.ndarray,
    table: np.ndarray,
    costs: np.ndarray,
) -> None:
    for piece in range(len(first)):
        frames = stop[piece] - first[piece]
        for row in range(template.shape[1]):
            above, here = table[row], table[row + 1, 1:]
            for t in range(frames):
                here[t] = 0
            for d in range(len(template)):
                value, seen = template[d, row], series[d, first[piece] :]
                for t in range(frames):
                    here[t] += (seen[t] - value) * (seen[t] - value)
            cost = table[row + 1, 0]
            for t in range(frames):
                cost = here[t] = here[t] + min(cost, min(above[t], above[t + 1]))
        costs[piece] = table[template.shape[1], frames]
