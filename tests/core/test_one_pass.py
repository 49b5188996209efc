"""The one-pass search against a slow twin in plain Python."""

from typing import NamedTuple

import numpy as np
import pytest

from rungwatch.detection.learned.one_pass import Bank, OnePass, Path
from rungwatch.detection.model import FINAL_AFTER

ENTRY_COST = 3


class Way(NamedTuple):
    """The cheapest way to a template's row: its cost since the stream began, and that of its last match."""

    total: float = np.inf
    first: int = 0
    cost: float = np.inf


def cheapest(*ways):
    return min(ways, key=lambda way: way.total)


def best_account(ends, since, until):
    """Trace the best account back from `until`, and return its matches that end at `since` or later."""
    while until >= since and until not in ends:
        until -= 1
    return [*best_account(ends, since, ends[until].first - 1), ends[until]] if until >= since else []


def slow_search(templates, embedded, ordinary, time, known_at):
    """The final matches, each with the frame before which it became so; the pending ones; the distances."""
    rows, best, ends = [[Way()] * len(template) for template in templates], 0, {}
    closed, distances = [], np.empty((len(time), len(templates)))
    for t, frame in enumerate(embedded):
        while ends and time[min(ends)] + FINAL_AFTER < known_at[t]:
            due = ends.pop(min(ends))
            middle = (due.first + due.last) / 2
            if all(later.first > middle for later in best_account(ends, due.last + 1, t - 1)):
                closed.append((t, due))
                rows = [[way if way.first > middle else Way() for way in ways] for ways in rows]
                ends = {last: path for last, path in ends.items() if path.first > middle}
        before, best = best, best + float(ordinary[t])
        for k, template in enumerate(templates):
            costs, padded = (template @ frame).tolist(), [Way(), Way(), *rows[k]]
            came = [
                cheapest(stay, step, skip)
                for skip, step, stay in zip(padded, padded[1:], padded[2:], strict=False)
            ]
            came[0] = cheapest(came[0], Way(before + ENTRY_COST, t, 0))
            rows[k] = [
                Way(w.total + cost, w.first, w.cost + cost) for w, cost in zip(came, costs, strict=True)
            ]
            end = rows[k][-1]
            distances[t, k] = end.cost / (t - end.first + 1)
            if end.total < best:
                best, ends[t] = end.total, Path(k, end.first, t, distances[t, k])
    return closed, best_account(ends, 0, len(time) - 1), distances


def scene(seed, lengths, dims=6, frames=400):
    """Costs are multiples of a power of two, so that float32 adds them exactly and ties fall alike."""
    rng = np.random.default_rng(seed)
    templates = [rng.multinomial(2, [1 / dims] * dims, rows) / 2 for rows in lengths]
    embedded = rng.integers(0, 64, (frames // 5, dims)).repeat(5, axis=0) / 32
    ordinary = rng.integers(-8, 20, frames // 10).repeat(10) / 8
    time = np.arange(frames) / 15
    known_at = np.maximum.accumulate(time + rng.uniform(0.3, 0.9, frames))
    return templates, embedded.astype(np.float32), ordinary.astype(np.float32), time, known_at


@pytest.mark.parametrize("size", [1, 11, 400])
@pytest.mark.parametrize(
    ("lengths", "dims"), [((4,), 1), ((16,), 6), ((14, 16, 4), 6), ((15, 15, 33), 24), ((5, 9, 13, 7, 40), 9)]
)
def test_it_equals_its_slow_twin_in_any_chunks(lengths, dims, size):
    templates, *stream = scene(dims, lengths, dims)
    search, closed, distances = OnePass(Bank(templates, ENTRY_COST)), [], []
    for at in range(0, 400, size):
        decoded = search.push(*(part[at : at + size] for part in stream))
        closed += [(at + row, path) for row, path in decoded.closed]
        distances.append(decoded.distance)
    expected_closed, pending, expected_distances = slow_search(templates, *stream)
    assert len(closed) > 2
    assert (closed, search.pending()) == (expected_closed, pending)
    np.testing.assert_allclose(np.concatenate(distances), expected_distances, rtol=1e-6)


@pytest.mark.parametrize(("frames_a_phase", "is_found"), [(1, False), (2, True), (4, True), (100, True)])
def test_a_match_may_be_twice_as_quick_as_its_template_or_any_slower(frames_a_phase, is_found):
    phases = np.r_[[-1] * 30, np.arange(3).repeat(frames_a_phase), [-1] * 30]
    embedded = np.where(phases[:, None] == np.arange(3), 0, 50).astype(np.float32)
    time = np.arange(len(phases)) / 15
    search = OnePass(Bank([np.eye(3).repeat([4, 4, 3], axis=0)], ENTRY_COST))
    closed = search.push(embedded, np.full(len(time), 2, np.float32), time, time).closed
    assert [path for _, path in closed] == [Path(0, 30, 29 + 3 * frames_a_phase, 0)] * is_found
