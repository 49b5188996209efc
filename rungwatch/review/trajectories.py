"""Each template as a path through three principal components."""

import numpy as np

from rungwatch.detection.classic.model import ClassicModel
from rungwatch.detection.model import Model
from rungwatch.review.limbs import directions
from rungwatch.skeleton.body import HIPS, SHOULDERS


def shares_components(model: Model) -> bool:
    """Whether the paths lie in one space. The classic method gives each class components of its own."""
    return not isinstance(model, ClassicModel)


def trajectories(model: Model) -> list[np.ndarray]:
    """A (frames, 3) path for each template."""
    if isinstance(model, ClassicModel):
        paths = [pattern.series[:3].T for pattern in model.patterns[model.dims[-1]]]
    else:
        postures = [_posture(template.example) for template in model.templates]
        together = np.concatenate(postures)
        centre = together.mean(axis=0)
        components = np.linalg.svd(together - centre, full_matrices=False)[2][:3]
        paths = [(posture - centre) @ components.T for posture in postures]
    return [np.pad(path, ((0, 0), (0, 3 - path.shape[1]))) for path in paths]


def _posture(example: np.ndarray) -> np.ndarray:
    """Where each bone points, as the person would say it, and how far they have risen."""
    bones = np.nan_to_num(directions(example)).reshape(len(example), -1, example.shape[2])
    if example.shape[2] == 3:
        left, right = np.array([SHOULDERS, HIPS]).T
        x, _, z = np.nansum(example[:, left] - example[:, right], axis=(0, 1))
        cos, sin = np.cos(yaw := np.arctan2(z, x)), np.sin(yaw)
        bones = bones @ np.array([[cos, 0, -sin], [0, 1, 0], [sin, 0, cos]])
    heights = np.ma.masked_invalid(example[:, :, 1])
    rises = np.diff(heights[:, [*SHOULDERS, *HIPS]], axis=0).mean(axis=1).filled(0)
    risen = np.cumsum([0, *rises]) / (heights.std(axis=1).mean() or 1)
    smooth = np.pad(np.column_stack([bones.reshape(len(example), -1), risen]), ((2, 2), (0, 0)), "edge")
    return np.lib.stride_tricks.sliding_window_view(smooth, 5, axis=0).mean(axis=2)
