"""Thresholds from held-out matches."""

import numpy as np

from rungwatch.templates.learned.trials import Trial

CANDIDATES = np.geomspace(0.2, 3.0, 120)
SOFTNESS = 0.12
PRIOR_CENTRE, PRIOR_WEIGHT = 1.3, 0.5
POOLING = 1.0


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
    prior = PRIOR_WEIGHT * np.log(CANDIDATES / PRIOR_CENTRE) ** 2
    return CANDIDATES[(errors + POOLING * errors.sum(axis=0) + prior).argmin(axis=1)]
