"""How far a precision or a recall can be trusted."""

from collections.abc import Sequence

import numpy as np

Z_95 = 1.96
RESAMPLES = 2000


def share_interval(groups: Sequence[tuple[int, int]]) -> tuple[float, float] | None:
    """The 95% interval of a share, from each subject's (successes, trials). None if there are no trials.

    Resampling subjects allows for people who differ, but collapses when they are few or all perfect.
    Wilson's interval allows for small counts, but takes every trial as independent. This spans both.
    """
    counts = np.array([group for group in groups if group[1]]).reshape(-1, 2)
    if not len(counts):
        return None
    successes, trials = counts.sum(axis=0)
    centre = (successes + Z_95**2 / 2) / (trials + Z_95**2)
    half = Z_95 / (trials + Z_95**2) * np.sqrt(successes * (1 - successes / trials) + Z_95**2 / 4)
    chances = np.full(len(counts), 1 / len(counts))
    drawn = np.random.default_rng(0).multinomial(len(counts), chances, RESAMPLES) @ counts
    low, high = np.percentile(drawn[:, 0] / drawn[:, 1], [2.5, 97.5])
    return max(float(min(low, centre - half)), 0.0), min(float(max(high, centre + half)), 1.0)
