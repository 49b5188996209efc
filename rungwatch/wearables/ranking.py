"""Which features tell the classes apart, by the physiological study's four measures."""

from typing import NamedTuple

import numpy as np
from scipy.stats import entropy

BINS = 4


class Merit(NamedTuple):
    information_gain: float
    """In bits."""
    gain_ratio: float
    anova: float
    """The F statistic."""
    chi_squared: float


def merit(values: np.ndarray, truth: np.ndarray) -> Merit:
    """All but ANOVA see the feature's `values` cut at their quartiles."""
    classes = np.unique(truth, return_inverse=True)[1]
    edges = np.quantile(values, np.arange(1, BINS) / BINS)
    bins = np.unique(np.searchsorted(edges, values), return_inverse=True)[1]
    counts = np.zeros((bins.max() + 1, classes.max() + 1))
    np.add.at(counts, (bins, classes), 1)
    of_bins = float(entropy(counts.sum(1), base=2))
    gain = max(of_bins + float(entropy(counts.sum(0), base=2) - entropy(counts.ravel(), base=2)), 0.0)
    expected = np.outer(counts.sum(1), counts.sum(0)) / len(values)
    chi_squared = float(((counts - expected) ** 2 / expected).sum())
    return Merit(gain, gain / of_bins if of_bins else 0.0, _anova(values.astype(float), classes), chi_squared)


def _anova(values: np.ndarray, classes: np.ndarray) -> float:
    sizes = np.bincount(classes)
    means = np.bincount(classes, values) / sizes
    between = sizes @ (means - values.mean()) ** 2 / max(len(sizes) - 1, 1)
    within = ((values - means[classes]) ** 2).sum() / max(len(values) - len(sizes), 1)
    return float(between / max(within, 1e-12))
