"""The default classifier: a regularised linear discriminant, tempered by extra trees.

With thousands of features and a handful of people, flexible classifiers learn the people. The discriminant
does not, and the trees add what it lacks: classes that come in several kinds.
"""

import numpy as np
from scipy import linalg
from sklearn.ensemble import ExtraTreesClassifier

from rungwatch.wearables.classifiers.fitted import Classifier, Linear, LinearWithForest, Squashed, squash
from rungwatch.wearables.classifiers.standard import as_forest

RIDGE_A_FEATURE = 1e-4
LEAST_RIDGE = 0.2
LEAST_VARIANCE = 0.01
TEMPERATURE_A_FEATURE = 0.013
LEAST_TEMPERATURE = 20.0
"""Many features and few people make the discriminant far too sure of itself."""
TREES = 100
MOST_TREE_EXAMPLES = 4000
FOREST_DOUBT = 0.02


def fit_default(features: np.ndarray, classes: np.ndarray) -> Classifier:
    """`features` are standardised, and are overwritten."""
    features = squash(features)
    shares = np.minimum(MOST_TREE_EXAMPLES / (classes.max() + 1) / np.bincount(classes), 1)
    rows = np.flatnonzero(np.random.default_rng(0).random(len(classes)) < shares[classes])
    trees = ExtraTreesClassifier(TREES, min_samples_leaf=3 if len(rows) > 100 else 1, random_state=0)
    forest = as_forest(trees.fit(np.asfortranarray(features[rows]), classes[rows]).estimators_)
    return Squashed(LinearWithForest(_discriminant(features, classes), forest, np.array(FOREST_DOUBT)))


def _discriminant(features: np.ndarray, classes: np.ndarray) -> Linear:
    count, width = features.shape
    means = np.array([features[classes == number].mean(0) for number in range(classes.max() + 1)])
    for number, mean in enumerate(means):
        features[classes == number] -= mean
    # The ridge on a feature grows with its standard deviation within classes.
    deviation = np.sqrt(np.einsum("wf,wf->f", features, features) / count + LEAST_VARIANCE)
    spread = np.sqrt(deviation * deviation.mean())
    features /= spread
    means /= spread
    strength = max(RIDGE_A_FEATURE * width, LEAST_RIDGE)
    ridge = strength * count
    if width <= count:
        weights = _solve(features.T @ features, ridge, means.T)
    else:  # The same by Woodbury's identity, with the smaller matrix.
        weights = (means.T - features.T @ _solve(features @ features.T, ridge, features @ means.T)) / ridge
    weights *= count * (1 + strength) / max(TEMPERATURE_A_FEATURE * width, LEAST_TEMPERATURE)
    return Linear(weights / spread[:, None], -0.5 * np.vecdot(means, weights.T))


def _solve(products: np.ndarray, ridge: float, wanted: np.ndarray) -> np.ndarray:
    products[np.diag_indices(len(products))] += ridge
    return linalg.cho_solve(linalg.cho_factor(products.T, overwrite_a=True), wanted)
