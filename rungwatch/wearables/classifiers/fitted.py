"""Fitted classifiers as plain arrays, so that a model file holds no code and needs no scikit-learn."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numba import njit

NEIGHBOURS = 5


@dataclass(frozen=True, eq=False)
class Classifier(ABC):
    @abstractmethod
    def __call__(self, features: np.ndarray) -> np.ndarray:
        """From (windows, features) to (windows, classes), with rows that sum to 1."""


@dataclass(frozen=True, eq=False)
class Standardised(Classifier):
    mean: np.ndarray
    spread: np.ndarray
    inner: Classifier

    def __call__(self, features: np.ndarray) -> np.ndarray:
        return self.inner((features - self.mean) / self.spread)


@dataclass(frozen=True, eq=False)
class Squashed(Classifier):
    inner: Classifier

    def __call__(self, features: np.ndarray) -> np.ndarray:
        return self.inner(squash(features))


@dataclass(frozen=True, eq=False)
class Linear(Classifier):
    weights: np.ndarray
    bias: np.ndarray

    def __call__(self, features: np.ndarray) -> np.ndarray:
        return softmax(features @ self.weights + self.bias)


@dataclass(frozen=True, eq=False)
class HiddenLayer(Classifier):
    weights: np.ndarray
    bias: np.ndarray
    inner: Classifier

    def __call__(self, features: np.ndarray) -> np.ndarray:
        return self.inner(np.maximum(features @ self.weights + self.bias, 0))


@dataclass(frozen=True, eq=False)
class Neighbours(Classifier):
    points: np.ndarray
    classes: np.ndarray

    def __call__(self, features: np.ndarray) -> np.ndarray:
        count = min(NEIGHBOURS, len(self.points))
        nearest = np.argpartition(_squared_distances(features, self.points), count - 1)[:, :count]
        return (self.classes[nearest, None] == np.unique(self.classes)).mean(1)


@dataclass(frozen=True, eq=False)
class SupportVectors(Classifier):
    """An RBF machine for each pair of classes. They vote, and their margins break ties."""

    points: np.ndarray
    weights: np.ndarray
    bias: np.ndarray
    gamma: np.ndarray
    sides: np.ndarray
    """(pairs, classes): 1 for the class that a positive margin speaks for, and -1 for the other."""

    def __call__(self, features: np.ndarray) -> np.ndarray:
        margins = np.exp(-self.gamma * _squared_distances(features, self.points)) @ self.weights + self.bias
        sureness = margins @ self.sides
        return softmax(np.sign(margins) @ self.sides / 2 + sureness / (3 * (np.abs(sureness) + 1)))


@dataclass(frozen=True, eq=False)
class Forest(Classifier):
    roots: np.ndarray
    nodes: np.ndarray
    """Rows of feature, left child and right child. A leaf has -1 and its row of `leaves` for children."""
    thresholds: np.ndarray
    leaves: np.ndarray

    def __call__(self, features: np.ndarray) -> np.ndarray:
        return self.sums(features) / len(self.roots)

    def sums(self, features: np.ndarray) -> np.ndarray:
        return _leaf_sums(features, self.roots, self.nodes, self.thresholds, self.leaves)


@dataclass(frozen=True, eq=False)
class BoostedTrees(Forest):
    def __call__(self, features: np.ndarray) -> np.ndarray:
        return softmax(self.sums(features))


@dataclass(frozen=True, eq=False)
class Regrouped(Classifier):
    """For a classifier that knows only some of the classes, or finer ones."""

    membership: np.ndarray
    """(its classes, the wanted ones)"""
    inner: Classifier

    def __call__(self, features: np.ndarray) -> np.ndarray:
        return self.inner(features) @ self.membership


@dataclass(frozen=True, eq=False)
class LinearWithForest(Classifier):
    """The product of their opinions. The forest's counts a quarter, and cannot rule a class out."""

    linear: Classifier
    forest: Classifier
    doubt: np.ndarray

    def __call__(self, features: np.ndarray) -> np.ndarray:
        odds = self.linear(features) * (self.forest(features) + self.doubt) ** 0.25
        return odds / odds.sum(1, keepdims=True)


@dataclass(frozen=True, eq=False)
class TwoStages(Classifier):
    """`gate` says whether a window is of the class `idle`. If it is not, `task` says which it is."""

    idle: np.ndarray
    gate: Classifier
    task: Classifier

    def __call__(self, features: np.ndarray) -> np.ndarray:
        idle = self.gate(features)[:, 1]
        idle = np.where(idle > 0.5, idle, 0)
        chances = self.task(features) * (1 - idle[:, None])
        chances[:, self.idle] = idle
        return chances


_KINDS: dict[str, type[Classifier]] = {
    "standardised": Standardised,
    "squashed": Squashed,
    "linear": Linear,
    "hidden layer": HiddenLayer,
    "neighbours": Neighbours,
    "support vectors": SupportVectors,
    "forest": Forest,
    "boosted trees": BoostedTrees,
    "regrouped": Regrouped,
    "linear with forest": LinearWithForest,
    "two stages": TwoStages,
}


def taken_apart(classifier: Classifier, arrays: dict[str, np.ndarray]) -> dict[str, Any]:
    """Its structure as JSON. Its arrays are added to `arrays`."""
    parts: dict[str, Any] = {"kind": next(name for name, kind in _KINDS.items() if kind is type(classifier))}
    for field in fields(classifier):
        value = getattr(classifier, field.name)
        if isinstance(value, Classifier):
            parts[field.name] = taken_apart(value, arrays)
        else:
            parts[field.name] = f"{field.name}{len(arrays)}"
            arrays[parts[field.name]] = value
    return parts


def put_together(parts: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> Classifier:
    kind = _KINDS[parts["kind"]]
    stored = (parts[field.name] for field in fields(kind))
    return kind(*(arrays[part] if isinstance(part, str) else put_together(part, arrays) for part in stored))


def squash(standardised: np.ndarray) -> np.ndarray:
    """In place, so that no feature counts for more than two standard deviations, however odd it is."""
    standardised *= 0.5
    return np.tanh(standardised, out=standardised)


def softmax(scores: np.ndarray) -> np.ndarray:
    odds = np.exp(scores - scores.max(1, keepdims=True), dtype=float)
    return odds / odds.sum(1, keepdims=True)


def _squared_distances(features: np.ndarray, points: np.ndarray) -> np.ndarray:
    return np.vecdot(features, features)[:, None] + np.vecdot(points, points) - 2 * features @ points.T


@njit(cache=True, nogil=True, boundscheck=True)
def _leaf_sums(
    features: np.ndarray, roots: np.ndarray, nodes: np.ndarray, thresholds: np.ndarray, leaves: np.ndarray
) -> np.ndarray:
    """Children follow their parents, so not even a damaged file's trees can loop."""
    sums = np.zeros((len(features), leaves.shape[1]))
    for root in roots:
        for row in range(len(features)):
            at = root
            while min(nodes[at, 1], nodes[at, 2]) > at:
                at = nodes[at, 1] if features[row, nodes[at, 0]] <= thresholds[at] else nodes[at, 2]
            for column in range(leaves.shape[1]):
                sums[row, column] += leaves[nodes[at, 2], column]
    return sums
