"""Each tool's scale of confidence, brought to one on which good joints clear `MIN_CONFIDENCE`."""

from collections.abc import Callable

import numpy as np
import polars as pl

from rungwatch.capture.files.columns import SCORE, STATE
from rungwatch.errors import RungwatchError
from rungwatch.skeleton.recording import MIN_CONFIDENCE
from rungwatch.tables import column_key

Scale = Callable[[np.ndarray], np.ndarray]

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
_FAINT_MEDIAN = 0.3
_ABOVE_LOGITS = 30


def from_states(states: np.ndarray) -> np.ndarray:
    """Kinect's 0 (not tracked), 1 (inferred) and 2 (tracked)."""
    return np.clip(states / 2, 0, 1)


def is_worded(cells: list[str]) -> bool:
    """Whether a column of confidences says `Tracked` where others have a number."""
    return any(column_key(cell).replace("_", "") in _STATES for cell in cells[:10])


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


def from_shares(scores: np.ndarray) -> np.ndarray:
    return np.clip(scores, 0, 1)


def from_percentages(scores: np.ndarray) -> np.ndarray:
    return from_shares(scores / 100)


class AnyScale:
    """For scores whose tool is unknown. The first that are above zero settle the scale for good."""

    def __init__(self, may_be_faint: bool = True) -> None:
        """Unless `may_be_faint`, scores that all lie between 0 and 1 mean what they say, however low."""
        self._may_be_faint = may_be_faint
        self._scale: Scale | None = None

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        if self._scale is None and len(sample := scores[(scores > 0) & np.isfinite(scores)]):
            self._scale = self._choose(sample)
        return (self._scale or from_shares)(scores)

    def _choose(self, sample: np.ndarray) -> Scale:
        if np.quantile(sample, 0.9) > _ABOVE_LOGITS:
            return from_percentages
        # AlphaPose's scores barely pass 1, and COCO's own flags are 0, 1 and 2.
        is_unbounded = np.mean((sample > 1.2) & (sample != 2)) > 0.01
        is_faint = self._may_be_faint and np.median(sample) < _FAINT_MEDIAN
        return from_heat if is_unbounded or is_faint else from_shares


def scale_for(kind: str | None) -> Scale:
    """The scale of a table's columns of this kind."""
    return from_states if kind == STATE else AnyScale(may_be_faint=kind == SCORE)
