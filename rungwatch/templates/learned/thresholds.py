"""Thresholds from held-out matches."""

import numpy as np

from rungwatch.templates.learned.trials import Trial

CANDIDATES = np.geomspace(0.2, 3.0, 120)
SOFTNESS = 0.1
"""A match this near a threshold, in proportion, might as well have fallen on its other side."""
USUAL, USUAL_WEIGHT, USUAL_WEIGHT_AN_EXAMPLE = 0.95, 3.0, 0.08
"""It takes evidence to move a threshold from the usual one. A new site brings unfamiliar activity, which
punishes a looser one, and unfamiliar styles, which punish a tighter one. No held-out fold shows either."""
POOLING = 0.15
"""How much the other classes' errors count."""


def thresholds_from(trial: Trial, classes: int) -> np.ndarray:
    """For each class, the distance with the fewest expected errors."""
    right = np.array(
        [(one.template, one.distance) for one in trial.tried if np.isfinite(one.distance)]
    ).reshape(-1, 2)
    wrong = np.array([(one.match.template, one.match.distance) for one in trial.strays]).reshape(-1, 2)
    errors = np.zeros((classes, len(CANDIDATES)))
    for rows, sign in ((right, 1), (wrong, -1)):
        beyond = np.log(np.maximum(rows[:, 1:], 1e-3) / CANDIDATES) / SOFTNESS
        np.add.at(errors, rows[:, 0].astype(int), 1 / (1 + np.exp(-sign * beyond)))
    examples = np.bincount([one.template for one in trial.tried], minlength=classes)
    weight = USUAL_WEIGHT + USUAL_WEIGHT_AN_EXAMPLE * (examples + POOLING * examples.sum())
    prior = weight[:, None] * np.log(CANDIDATES / USUAL) ** 2
    return CANDIDATES[(errors + POOLING * errors.sum(axis=0) + prior).argmin(axis=1)]
