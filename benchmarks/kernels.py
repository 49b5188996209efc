"""The DTW kernels that `scan` calls, against dtaidistance's C: one template, one long stream, one core."""

import time
from collections.abc import Callable
from functools import partial

import numpy as np
from dtaidistance import dtw_ndim
from dtaidistance.subsequence.dtw import subsequence_alignment
from scipy.ndimage import gaussian_filter1d

from rungwatch.detection.classic.matcher import ClassSearch, Pattern
from rungwatch.detection.classic.model import MAX_WINDOW
from rungwatch.detection.classic.windows import WindowSearch
from rungwatch.detection.learned.matcher import BLOCK, ENTRY_COST
from rungwatch.detection.learned.one_pass import Bank, OnePass
from rungwatch.skeleton.cleaning import FRAME_RATE

FRAMES, ROWS = 108_000, 90
SHORTEST, LONGEST = 60, 120
EVERY = 600
"""Frames from one planted action to the next."""
THRESHOLD = 0.5
"""Planted actions are about 0.3 from the template, and the rest of the stream about 1."""
SAMPLED_ENDS = 40
REPEATS = 7
TIME = np.arange(FRAMES) / FRAME_RATE


def planted(dims: int) -> tuple[np.ndarray, np.ndarray]:
    """A template, and smooth random motion with noisy copies of it, some too quick or slow to be allowed."""
    rng = np.random.default_rng(dims)
    motion = gaussian_filter1d(rng.normal(size=(ROWS + FRAMES, dims)), 4, axis=0)
    template, stream = np.split(motion / np.linalg.norm(motion, axis=1, keepdims=True), [ROWS])
    for start in range(EVERY // 2, FRAMES, EVERY):
        length = rng.integers(SHORTEST - 10, LONGEST + 10)
        copy = template[np.arange(length) * ROWS // length]
        stream[start : start + length] = copy + 0.3 * stream[start : start + length]
    return template, stream


def cpu_seconds(*jobs: Callable[[], object]) -> np.ndarray:
    """The least that each takes. They run in turn, so that a busy spell slows them alike."""
    seconds = np.empty((REPEATS, len(jobs)))
    for repeat, job in np.ndindex(seconds.shape):
        began = time.process_time()
        jobs[job]()
        seconds[repeat, job] = time.process_time() - began
    return seconds.min(axis=0)


def classic_scan(template: np.ndarray, stream: np.ndarray, shortest: int, longest: int) -> int:
    """How many matches are found, each with its bounds. The series are (dimensions, frames)."""
    pattern = Pattern(np.eye(len(template))[None], template, shortest, longest)
    matches, _ = ClassSearch(pattern, THRESHOLD).push(stream[None], TIME, TIME)
    return np.count_nonzero(matches[:, 2] <= THRESHOLD)


def default_scan(template: np.ndarray, stream: np.ndarray) -> int:
    """The same for the default method, whose cost is a dot product. The series are (frames, dimensions)."""
    search, ordinary = OnePass(Bank([-template], ENTRY_COST)), np.full(FRAMES, -0.9, np.float32)
    blocks = [slice(at, at + BLOCK) for at in range(0, FRAMES, BLOCK)]
    return sum(len(search.push(stream[b], ordinary[b], TIME[b], TIME[b]).closed) for b in blocks)


def window_by_window(template: np.ndarray, stream: np.ndarray, ends: np.ndarray) -> np.ndarray:
    lengths = range(SHORTEST, LONGEST + 1)
    costs = [[dtw_ndim.distance_fast(template, stream[t + 1 - n : t + 1]) for n in lengths] for t in ends]
    return np.min(costs, axis=1) / np.sqrt(ROWS)


def compare(dims: int) -> None:
    template, stream = planted(dims)
    by_frame = template.astype(np.float32), stream.astype(np.float32)
    by_axis = [np.ascontiguousarray(series.T) for series in by_frame]
    ends = np.linspace(LONGEST, FRAMES - 1, SAMPLED_ENDS).astype(int)

    def every_distance() -> np.ndarray:
        return WindowSearch(by_axis[0], SHORTEST, LONGEST).push(by_axis[1])[0]

    default = partial(default_scan, *by_frame)
    any_length = partial(classic_scan, *by_axis, 1, MAX_WINDOW)
    exact = partial(classic_scan, *by_axis, SHORTEST, LONGEST)
    loop = partial(window_by_window, template, stream, ends)
    np.testing.assert_allclose(every_distance()[ends], loop(), rtol=1e-4)
    for scan in (default, any_length, exact):
        assert scan() >= 0.95 * FRAMES / EVERY, "the planted actions were not found"

    # The peer is timed for its distances alone. Tracing each match's bounds would cost it more.
    peer = partial(subsequence_alignment, template, stream, penalty=0, use_c=True)
    *ours, subsequence, sample = cpu_seconds(default, any_length, exact, every_distance, peer, loop)
    looped = sample * FRAMES / SAMPLED_ENDS
    rows = (
        ("subsequence search, default method", subsequence),
        ("subsequence search, classic method", subsequence),
        (f"exact classic scan, {SHORTEST}-{LONGEST} frames", looped),
        ("the same, with no frame skipped", looped),
    )
    for (name, theirs), own in zip(rows, ours, strict=True):
        print(f"{name:38}{dims:5}{own * 1e3:12,.1f}{theirs * 1e3:16,.0f}{theirs / own:10,.1f}x", flush=True)


def main() -> None:
    print(f"CPU milliseconds for a template of {ROWS} frames against {FRAMES:,}, best of {REPEATS}.")
    print(f"The window-by-window loop is extrapolated from {SAMPLED_ENDS} end frames.\n")
    print(f"{'':38}{'dims':>5}{'Rungwatch':>12}{'dtaidistance':>16}{'ratio':>11}")
    for dims in (6, 24):
        compare(dims)


if __name__ == "__main__":
    main()
