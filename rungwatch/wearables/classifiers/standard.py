"""The papers' classifiers. scikit-learn and XGBoost fit them, and their arrays are then taken out."""

import json
from collections.abc import Iterable
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from sklearn import discriminant_analysis, ensemble, linear_model, neural_network, svm, tree

from rungwatch.errors import import_extra
from rungwatch.wearables.classifiers import fitted


class _Tree(NamedTuple):
    features: np.ndarray
    left: np.ndarray
    right: np.ndarray
    thresholds: np.ndarray
    values: np.ndarray


def estimator(name: str) -> Any:
    """With the settings that the papers give, and the library's own where they give none."""
    if name == "xgboost":
        return import_extra("xgboost", "xgboost").XGBClassifier(n_estimators=100, base_score=0.5, n_jobs=1)
    return {
        "forest": ensemble.RandomForestClassifier(100, random_state=0),
        "extra_trees": ensemble.ExtraTreesClassifier(100, random_state=0),
        "tree": tree.DecisionTreeClassifier(criterion="entropy", random_state=0),
        "adaboost": ensemble.AdaBoostClassifier(random_state=0),
        "lda": discriminant_analysis.LinearDiscriminantAnalysis(),
        "logistic": linear_model.LogisticRegression(max_iter=1000),
        "svm": svm.SVC(),
        "network": neural_network.MLPClassifier(random_state=0),
    }[name]


def fit_standard(name: str, features: np.ndarray, classes: np.ndarray) -> fitted.Classifier:
    """`classes` are numbered from 0, and there are at least two."""
    if name == "knn":
        return fitted.Neighbours(features, classes)
    model = estimator(name)
    if name == "svm":
        model.set_params(gamma=1 / (features.shape[1] * (float(features.var()) or 1.0)))  # Its own "scale".
    model.fit(features, classes)
    if name in ("lda", "logistic"):
        return _linear(model.coef_.T, model.intercept_)
    if name == "network":
        output = _linear(model.coefs_[1], model.intercepts_[1])
        return fitted.HiddenLayer(model.coefs_[0], model.intercepts_[0], output)
    if name == "svm":
        return _support_vectors(model)
    if name == "xgboost":
        return fitted.BoostedTrees(*_joined(_xgboost_trees(model)))
    if name == "adaboost":
        return fitted.BoostedTrees(*_joined(_adaboost_trees(model)))
    return as_forest(getattr(model, "estimators_", [model]))


def as_forest(trees: Iterable[Any]) -> fitted.Forest:
    return fitted.Forest(*_joined(map(_sklearn_tree, trees)))


def _linear(weights: np.ndarray, bias: np.ndarray) -> fitted.Linear:
    if len(bias) == 1:  # Of two classes, only the second has a score.
        return fitted.Linear(np.pad(weights, ((0, 0), (1, 0))), np.pad(bias, (1, 0)))
    return fitted.Linear(weights, bias)


def _support_vectors(model: Any) -> fitted.SupportVectors:
    count = len(model.classes_)
    owner, pairs = np.repeat(np.arange(count), model.n_support_), list(combinations(range(count), 2))
    weights = [
        model.dual_coef_[second - 1] * (owner == first) + model.dual_coef_[first] * (owner == second)
        for first, second in pairs
    ]
    sides = np.array([np.eye(count)[first] - np.eye(count)[second] for first, second in pairs])
    return fitted.SupportVectors(
        model.support_vectors_.astype(np.float32),
        np.array(weights, np.float32).T,
        model.intercept_,
        np.array(model.gamma, np.float32),
        -sides if count == 2 else sides,
    )


def _sklearn_tree(model: Any) -> _Tree:
    grown = model.tree_
    return _Tree(grown.feature, grown.children_left, grown.children_right, grown.threshold, grown.value[:, 0])


def _adaboost_trees(model: Any) -> Iterable[_Tree]:
    count = model.n_classes_
    shares = model.estimator_weights_ / model.estimator_weights_.sum()
    for stump, share in zip(map(_sklearn_tree, model.estimators_), shares, strict=False):
        yield stump._replace(values=np.eye(count)[stump.values.argmax(1)] * share * count / (count - 1) ** 2)


def _xgboost_trees(model: Any) -> Iterable[_Tree]:
    stored = json.loads(model.get_booster().save_raw("json"))["learner"]["gradient_booster"]["model"]
    for grown, scored in zip(stored["trees"], stored["tree_info"], strict=True):
        # One field holds thresholds, which a value must be below to go left, and the scores of leaves.
        numbers = np.array(grown["split_conditions"], np.float32)
        links = (np.array(grown[name]) for name in ("split_indices", "left_children", "right_children"))
        values = np.outer(numbers, np.eye(model.n_classes_)[1 if model.n_classes_ == 2 else scored])
        yield _Tree(next(links), next(links), next(links), np.nextafter(numbers, -np.inf), values)


def _joined(trees: Iterable[_Tree]) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    roots, nodes, thresholds, leaves = [], [], [], []
    node_count = leaf_count = 0
    for grown in trees:
        is_leaf = grown.left < 0
        left = np.where(is_leaf, -1, grown.left + node_count)
        right = np.where(is_leaf, leaf_count + np.cumsum(is_leaf) - 1, grown.right + node_count)
        roots.append(node_count)
        nodes.append(np.stack([grown.features, left, right], 1).astype(np.int32))
        thresholds.append(grown.thresholds.astype(float))
        leaves.append(grown.values[is_leaf].astype(np.float32))
        node_count, leaf_count = node_count + len(left), leaf_count + len(leaves[-1])
    return np.array(roots), np.concatenate(nodes), np.concatenate(thresholds), np.concatenate(leaves)
