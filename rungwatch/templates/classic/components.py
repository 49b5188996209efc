"""The principal components in which a class is compared."""

from collections.abc import Sequence

import numpy as np

from rungwatch.skeleton.body import SIDES
from rungwatch.templates.classic.options import ClassicOptions
from rungwatch.templates.classic.reel import Reel

MOMENTS = 20
"""Examples are stretched to this many frames, so that they can be averaged."""
STYLE = 0.1
"""How much an example's departure from the average counts. So few components are better spent on that."""
DIRECTION_WEIGHT = 1.5
"""Of the movement direction, against one bone."""
TWO_SIDED = 0.1
"""A class is done to either side if mirroring some examples removes this share of their variance."""


def principal_axes(
    reel: Reel, examples: np.ndarray, centre: np.ndarray, options: ClassicOptions
) -> tuple[np.ndarray, np.ndarray]:
    """The ways in which the examples' average motion departs most from `centre`, and each example's side.

    The axes are (sides, dimensions, features). A second side is the mirror image of the first.
    """
    moments = (np.arange(MOMENTS) + 0.5) / MOMENTS
    frames = reel.first[examples, None] + (moments * reel.lengths[examples, None]).astype(int)
    motions = reel.features.T[frames].astype(np.float64)
    mirror = _mirror(reel.joints, reel.dims)
    sides = _sides(motions, mirror)
    motions[sides == 1] @= mirror
    average = motions.mean(axis=0)
    departures = (average + STYLE * (motions - average)).reshape(-1, len(centre)) - centre

    angles = len(centre) - reel.dims
    weighted = np.diag([1.0] * angles + [DIRECTION_WEIGHT] * reel.dims)
    inputs = weighted if options.direction == "before" else weighted[:angles]
    _, vectors = np.linalg.eigh(inputs @ (departures.T @ departures) @ inputs.T)
    axes = vectors[:, ::-1][:, : options.components].T @ inputs
    if options.direction == "after":
        axes = np.concatenate([axes, weighted[angles:]])
    return np.array([axes, axes @ mirror][: 1 + sides.max()], np.float32), sides


def _mirror(joints: Sequence[str], dims: int) -> np.ndarray:
    """The matrix that swaps left and right in the features. Joints of one side alone have no mirror image."""
    opposite = dict(zip(SIDES, SIDES[::-1], strict=True))
    partners = ["_".join(opposite.get(word, word) for word in name.split("_")) for name in joints]
    if set(partners) != set(joints):
        return np.eye((len(joints) + 1) * dims)
    swap = np.eye(len(joints) + 1)[[*map(joints.index, partners), len(joints)]]
    return np.kron(swap, np.diag([-1.0, 1.0, 1.0][:dims]))


def _sides(motions: np.ndarray, mirror: np.ndarray) -> np.ndarray:
    """1 for the examples that are done to the other side from most, and 0 for the rest."""
    lopsided = (motions - motions @ mirror).reshape(len(motions), -1) / 2
    way = lopsided[np.square(lopsided).sum(axis=1).argmax()]
    for _ in range(10):
        signs = np.where(lopsided @ way < 0, -1, 1)
        way = signs @ lopsided / len(signs)
    removed = way @ way - np.square(lopsided.mean(axis=0)).sum()
    is_other = signs != (1 if signs.sum() >= 0 else -1)
    return (is_other & (removed > TWO_SIDED * motions.var(axis=0).sum())).astype(int)
