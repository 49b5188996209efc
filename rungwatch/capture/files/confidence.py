"""Each tool's scale of confidence, brought to one on which good joints clear `MIN_CONFIDENCE`."""

import numpy as np
import polars as pl

from rungwatch.errors import RungwatchError
from rungwatch.skeleton.recording import MIN_CONFIDENCE

_STATES = {
    "nottracked": 0,
    "none": 0,
    "false": 0,
    "inferred": 1,
    "low": 1,
    "tracked": 2,
    "true": 2,
    "medium": 2,
    "high": 2,
}
_LEAST_HEAT = 0.02
"""Heat-map scores have no upper bound, and a well-seen leg scores only 0.1 to 0.2."""


def from_states(states: np.ndarray) -> np.ndarray:
    """Kinect's 0 (not tracked), 1 (inferred) and 2 (tracked)."""
    return np.clip(states / 2, 0, 1)


def from_state_names(column: pl.Series, where: str) -> pl.Series:
    """`Tracked`, `Inferred` and the like, as their numbers."""
    names = column.str.to_lowercase().str.replace_all(r"[ _]", "")
    states = names.replace_strict(_STATES, default=None, return_dtype=pl.Float64)
    if len(unknown := column.filter(states.is_null() & column.is_not_null())):
        raise RungwatchError(
            f"{where}: '{unknown[0][:40]}' in column '{column.name}' is no tracking state. "
            "Write Tracked, Inferred or NotTracked, or a number."
        )
    return states


def from_heat(scores: np.ndarray) -> np.ndarray:
    """The unbounded scores of Keypoint R-CNN."""
    scores = np.clip(scores, 0, 1e6)
    return scores / (scores + _LEAST_HEAT * (1 / MIN_CONFIDENCE - 1))


def from_scores(scores: np.ndarray) -> np.ndarray:
    """Scores from 0 to about 1, or percentages."""
    is_percent = 2 * np.count_nonzero(scores > 5) > np.count_nonzero(scores > 0)
    return np.clip(scores / 100 if is_percent else scores, 0, 1)
