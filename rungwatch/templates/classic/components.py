"""The principal components in which a class is compared."""

import numpy as np

from rungwatch.templates.classic.options import ClassicOptions
from rungwatch.templates.classic.reel import Reel

MOMENTS = 20
"""Examples are stretched to this many frames, so that they can be averaged."""
STYLE = 0.1
"""How much it counts that examples differ from their average. A few components are better spent on it."""
DIRECTION_WEIGHT = 1.5
"""Of the movement direction, against one bone."""


def principal_axes(
    reel: Reel, examples: np.ndarray, centre: np.ndarray, options: ClassicOptions
) -> np.ndarray:
    """(dimensions, features): the ways in which the examples' average motion departs most from `centre`."""
    moments = (np.arange(MOMENTS) + 0.5) / MOMENTS
    frames = reel.first[examples, None] + (moments * reel.lengths[examples, None]).astype(int)
    motions = reel.features[:, frames].astype(np.float64)
    average = motions.mean(axis=1, keepdims=True)
    departures = (average + STYLE * (motions - average)).reshape(len(centre), -1) - centre[:, None]

    angles = len(centre) - reel.dims
    weighted = np.diag([1.0] * angles + [DIRECTION_WEIGHT] * reel.dims)
    inputs = weighted if options.direction == "before" else weighted[:angles]
    _, vectors = np.linalg.eigh(inputs @ (departures @ departures.T) @ inputs.T)
    axes = vectors[:, ::-1][:, : options.components].T @ inputs
    if options.direction == "after":
        axes = np.concatenate([axes, weighted[angles:]])
    return np.ascontiguousarray(axes, np.float32)
