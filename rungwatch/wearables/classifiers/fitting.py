"""Fitting the classifier that the settings ask for."""

import warnings
from collections.abc import Sequence

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from rungwatch.errors import RungwatchError
from rungwatch.wearables.classifiers import fitted
from rungwatch.wearables.classifiers.default import fit_default
from rungwatch.wearables.classifiers.standard import fit_standard
from rungwatch.wearables.examples import NON_PRODUCTIVE, Examples, class_of
from rungwatch.wearables.settings import Settings

# The papers' settings stop a network before it converges. Filters are not safe to set inside threads.
warnings.filterwarnings("ignore", category=ConvergenceWarning, module="sklearn.neural_network")
_PLENTY = 2000
_UNSCALED = ("forest", "extra_trees", "tree", "adaboost", "xgboost")


def fit(examples: Examples, settings: Settings, classes: Sequence[str]) -> fitted.Classifier:
    """A classifier with a column for each of `classes`, whether or not the examples show it."""
    name = settings.classifier or "default"
    examples = _without_repeats(examples) if name == "default" else examples
    features, truth = examples.features, examples.truth(settings)
    if name == "default" and settings.target != "person":
        # A task is several activities, which are easier to learn one by one.
        activities = np.unique(examples.activity)
        membership = np.array([[class_of(a, settings) == c for c in classes] for a in activities], float)
        return fitted.Regrouped(membership, _fit(name, features, examples.activity, activities.tolist()))
    is_idle = truth == NON_PRODUCTIVE
    if len(classes) > 2 and is_idle.any() and not is_idle.all():
        gate = _fit(name, features, is_idle, [False, True])
        task = _fit(name, features[~is_idle], truth[~is_idle], classes)
        return fitted.TwoStages(np.array(classes.index(NON_PRODUCTIVE)), gate, task)
    return _fit(name, features, truth, classes)


def _without_repeats(examples: Examples) -> Examples:
    """Windows that overlap by three quarters repeat each other. Half of them teach as much, far sooner."""
    steps, lengths = np.diff(examples.start), examples.end - examples.start
    if len(examples) > _PLENTY and np.median(np.abs(steps)) <= np.median(lengths) / 4:
        return examples[np.arange(0, len(examples), 2)]
    return examples


def _fit(name: str, features: np.ndarray, truth: np.ndarray, classes: Sequence[object]) -> fitted.Classifier:
    seen, numbers = np.unique(truth, return_inverse=True)
    classifier: fitted.Classifier
    try:
        if len(seen) == 1:
            classifier = fitted.Linear(np.zeros((features.shape[1], 1)), np.zeros(1))
        elif name in _UNSCALED:
            classifier = fit_standard(name, features, numbers)
        else:
            mean, spread = features.mean(0, dtype=float).astype(np.float32), features.std(0)
            spread[spread <= 1e-5 * np.abs(mean) + 1e-12] = np.inf  # A constant says nothing.
            scaled = features - mean
            scaled /= spread
            inner = fit_default(scaled, numbers) if name == "default" else fit_standard(name, scaled, numbers)
            classifier = fitted.Standardised(mean, spread, inner)
    except (ValueError, IndexError) as error:
        raise RungwatchError(
            f"The classifier '{name}' cannot learn from these {len(truth)} examples ({error}). "
            "Label more time, or choose another with --classifier."
        ) from error
    if len(seen) == len(classes):
        return classifier
    return fitted.Regrouped(
        np.array([[one == other for other in classes] for one in seen], float), classifier
    )
