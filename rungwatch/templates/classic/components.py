"""The principal components of the examples' features."""

import numpy as np

from rungwatch.templates.classic.options import ClassicOptions

DIRECTION_WEIGHT = 1.0


def principal_axes(features: np.ndarray, dims: int, options: ClassicOptions) -> np.ndarray:
    """(dimensions, features), from (features, frames) whose last `dims` rows are the movement direction."""
    angles = len(features) - dims
    identity = np.diag([1.0] * angles + [DIRECTION_WEIGHT] * dims)
    inputs = identity if options.direction == "before" else identity[:angles]
    _, vectors = np.linalg.eigh(inputs @ np.cov(features) @ inputs.T)
    axes = vectors[:, ::-1][:, : options.components].T @ inputs
    if options.direction == "after":
        axes = np.concatenate([axes, identity[angles:]])
    return np.ascontiguousarray(axes, np.float32)
