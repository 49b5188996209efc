"""How well held-out windows were classified."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from sklearn.metrics import roc_auc_score, roc_curve


class Figures(NamedTuple):
    """None is undefined, as the precision of a class that was never predicted is."""

    windows: int
    precision: float | None
    recall: float | None
    f1: float | None
    auc: float | None


@dataclass(frozen=True, eq=False)
class Result:
    rule: str
    classes: Sequence[str]
    truth: np.ndarray
    """Each window's place in `classes`."""
    chances: np.ndarray
    subject: np.ndarray
    weight: np.ndarray

    @cached_property
    def confusions(self) -> np.ndarray:
        """Windows counted by true class, in rows, and predicted class."""
        count = len(self.classes)
        cells = np.bincount(self.truth * count + self.chances.argmax(1), self.weight, count * count)
        return cells.reshape(count, count).round().astype(int)

    @property
    def accuracy(self) -> float:
        return self._accuracy(slice(None))

    @property
    def by_subject(self) -> dict[str, float]:
        return {
            name: self._accuracy(self.subject == name) for name in np.unique(self.subject).tolist() if name
        }

    @property
    def subject_mean(self) -> tuple[float, float]:
        """The mean of the subjects' accuracies, and their standard deviation."""
        accuracies = list(self.by_subject.values()) or [self.accuracy]
        return float(np.mean(accuracies)), float(np.std(accuracies))

    @cached_property
    def by_class(self) -> dict[str, Figures]:
        figures = {}
        for number, name in enumerate(self.classes):
            right = int(self.confusions[number, number])
            true, found = int(self.confusions[number].sum()), int(self.confusions[:, number].sum())
            auc = None
            if self._has_both_sides(number):
                auc = float(
                    roc_auc_score(self.truth == number, self.chances[:, number], sample_weight=self.weight)
                )
            figures[name] = Figures(
                true, _ratio(right, found), _ratio(right, true), _ratio(2 * right, true + found), auc
            )
        return figures

    @property
    def overall(self) -> Figures:
        """The classes' figures, averaged by their numbers of windows."""
        present = [figures for figures in self.by_class.values() if figures.windows]
        total = sum(figures.windows for figures in present)
        precision, recall, f1, auc = (
            sum(figures.windows * (figures[column] or 0) for figures in present) / total
            for column in range(1, 5)
        )
        return Figures(total, precision, recall, f1, auc if len(present) > 1 else None)

    def roc(self, name: str) -> list[tuple[float, float]]:
        """False and true positive rates of one class against the rest."""
        number = self.classes.index(name)
        if not self._has_both_sides(number):
            return []
        false, true, _ = roc_curve(self.truth == number, self.chances[:, number], sample_weight=self.weight)
        return list(dict.fromkeys(zip(false.round(3).tolist(), true.round(3).tolist(), strict=True)))

    def _accuracy(self, rows: np.ndarray | slice) -> float:
        return float(np.average(self.chances[rows].argmax(1) == self.truth[rows], weights=self.weight[rows]))

    def _has_both_sides(self, number: int) -> bool:
        return 0 < int((self.truth == number).sum()) < len(self.truth)


def _ratio(part: int, whole: int) -> float | None:
    return part / whole if whole else None
