"""Classifying each window with a classifier that never saw it."""

from functools import partial

import numpy as np

from rungwatch.progress import Progress
from rungwatch.threads import usable_cores
from rungwatch.wearables.classifiers.fitted import Classifier
from rungwatch.wearables.classifiers.fitting import fit
from rungwatch.wearables.examples import Examples
from rungwatch.wearables.parallel import results_on_cores
from rungwatch.wearables.results import Result
from rungwatch.wearables.settings import Settings
from rungwatch.wearables.splits import Split
from rungwatch.wearables.training import classes_in

_CELLS_AT_ONCE = 2**27
"""Each fold copies the features, so large ones run fewer at a time."""
_ROWS_AT_ONCE = 1024


def cross_validate(examples: Examples, settings: Settings, split: Split, progress: Progress) -> Result:
    classes = classes_in(examples, settings)
    chances = np.zeros((len(examples), len(classes)))

    def test(learned: np.ndarray, tested: np.ndarray) -> None:
        chances[tested] = chances_of(fit(examples[learned], settings, classes), examples.features[tested])

    at_once = min(max(_CELLS_AT_ONCE // examples.features.size, 1), usable_cores())
    results_on_cores([partial(test, *fold) for fold in split.folds], "Cross-validating", progress, at_once)
    truth = np.searchsorted(classes, examples.truth(settings))
    return Result(split.rule, classes, truth, chances, examples.subject, examples.weight)


def chances_of(classifier: Classifier, features: np.ndarray) -> np.ndarray:
    firsts = range(0, len(features), _ROWS_AT_ONCE)
    return np.concatenate([classifier(features[first : first + _ROWS_AT_ONCE]) for first in firsts])
