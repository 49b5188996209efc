"""The fast searches against the literal computation, one window at a time."""

import numpy as np
import pytest
from tslearn.metrics import dtw, dtw_path

from rungwatch.detection.classic.picking import Picker
from rungwatch.detection.classic.warping import best_path, distances_to
from rungwatch.detection.classic.windows import WindowSearch
from rungwatch.skeleton.cleaning import FRAME_RATE


def wander(rng, dims, frames):
    return np.sin(rng.normal(0, 0.3, (dims, frames)).cumsum(axis=1)).astype(np.float32)


def distance(template, window):
    if not np.isfinite(window).all():
        return np.inf
    return dtw(template.T, window.T) / np.sqrt(template.shape[1])


def window_by_window(template, series, shortest, longest):
    best = np.full(series.shape[1], np.inf)
    for stop in range(shortest, series.shape[1] + 1):
        lengths = range(shortest, min(longest, stop) + 1)
        best[stop - 1] = min(distance(template, series[:, stop - n : stop]) for n in lengths)
    return best


@pytest.mark.parametrize(
    ("dims", "rows", "shortest", "longest"),
    [
        (1, 1, 1, 1),
        (2, 3, 1, 4),
        (6, 15, 10, 20),
        (3, 16, 16, 16),
        (6, 17, 2, 8),
        (24, 32, 30, 40),
        (4, 33, 15, 18),
        (6, 70, 45, 50),
    ],
)
def test_the_search_equals_trying_every_window(dims, rows, shortest, longest):
    rng = np.random.default_rng(rows)
    template, series = wander(rng, dims, rows), wander(rng, dims, 170)
    series[:, 20 : 20 + rows] = template + 0.05
    series[:, 105] = np.inf
    found, lengths = WindowSearch(template, shortest, longest).push(series)

    np.testing.assert_allclose(found, window_by_window(template, series, shortest, longest), rtol=1e-4)
    for t in np.flatnonzero(np.isfinite(found)):
        assert shortest <= lengths[t] <= longest
        window = series[:, t + 1 - lengths[t] : t + 1]
        assert distance(template, window) == pytest.approx(found[t], rel=1e-4)


def test_a_ceiling_removes_only_the_windows_beyond_it():
    rng = np.random.default_rng(0)
    template, series = wander(rng, 4, 25), wander(rng, 4, 3000)
    every, lengths = WindowSearch(template, 18, 40).push(series)
    ceiling = float(np.mean(np.sort(every)[1000:1002]))
    found, found_lengths = WindowSearch(template, 18, 40, ceiling).push(series)
    np.testing.assert_array_equal(found, np.where(every <= ceiling, every, np.inf))
    np.testing.assert_array_equal(found_lengths[every <= ceiling], lengths[every <= ceiling])


@pytest.mark.parametrize("size", [1, 5, 16, 17, 2049])
def test_chunks_change_no_bit(size):
    rng = np.random.default_rng(1)
    template, series = wander(rng, 6, 40), wander(rng, 6, 4500)
    search = WindowSearch(template, 20, 45)
    pieces = [search.push(series[:, at : at + size]) for at in range(0, 4500, size)]
    whole = np.array(WindowSearch(template, 20, 45).push(series))
    np.testing.assert_array_equal(np.concatenate(pieces, axis=1)[:, 19:], whole[:, 19:])


def test_whole_examples_are_measured_like_windows():
    rng = np.random.default_rng(2)
    template, series = wander(rng, 5, 20), wander(rng, 5, 100)
    first, stop = np.array([0, 10, 60, 99]), np.array([50, 13, 100, 100])
    expected = [distance(template, series[:, a:b]) for a, b in zip(first, stop, strict=True)]
    np.testing.assert_allclose(distances_to(template, series, first, stop), expected, rtol=1e-4)


def test_the_alignment_is_the_cheapest_path():
    rng = np.random.default_rng(3)
    template, series = wander(rng, 3, 20), wander(rng, 3, 31)
    path, root = dtw_path(series.T, template.T)
    cost, paired = best_path(template, series)
    assert cost == pytest.approx(root**2, rel=1e-4)
    assert dict(enumerate(paired)) == dict(path)


def picked(dips, length=30):
    """The (first frame, last frame, distance) of each match, at a threshold of 1."""
    time, distances = np.arange(400) / FRAME_RATE, np.full(400, np.inf, np.float32)
    for frames, value in dips:
        distances[frames] = value
    matches = Picker(1).push(time, time, distances, np.full(400, length, np.int32))
    return [(round(start * FRAME_RATE), round(end * FRAME_RATE), d) for start, end, d in matches]


def test_an_actions_windows_become_one_match_with_the_best_distance():
    assert picked([(slice(40, 140), 0.75), (90, 0.5)]) == [(11, 139, 0.5)]


def test_actions_that_follow_each_other_stay_apart():
    assert picked([(40, 0.5), (50, 0.25), (60, 0.75)], length=10) == [
        (31, 40, 0.5),
        (41, 50, 0.25),
        (51, 60, 0.75),
    ]


def test_near_misses_do_not_widen_a_match():
    assert picked([(slice(40, 60), 1.25), (50, 0.5)]) == [(21, 50, 0.5)]


def test_a_near_miss_does_not_hide_the_match_that_follows():
    assert picked([(60, 1.25), (90, 0.5)], length=50) == [(11, 60, 1.25), (41, 90, 0.5)]
