"""Figures of how well a model did."""

import numpy as np
from matplotlib.figure import Figure

from rungwatch.review.accuracy import confusions_of, precision_recall
from rungwatch.review.figures.style import INK, UNSAFE, new_grid, new_panels, plain
from rungwatch.workflows.evaluation import Evaluation


def plot_confusions(evaluation: Evaluation) -> Figure:
    """What each labelled class was taken for."""
    confusions = confusions_of(evaluation)
    counts, names = np.array(confusions.counts, float), [plain(name) for name in confusions.names]
    shares = counts / np.nansum(counts, axis=1, keepdims=True).clip(1)
    figure, (axes,) = new_panels(1, 1, 2.6 + 0.45 * len(names), 2 + 0.45 * len(names))
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1.8)
    for row, column in np.argwhere(counts > 0):
        weight = "normal" if row == column else "bold"
        axes.text(column, row, f"{counts[row, column]:.0f}", ha="center", va="center", weight=weight)
    axes.set_xticks(range(len(names)), names, rotation=45, ha="right")
    axes.set_yticks(range(len(names)), names)
    axes.set(xlabel="found", ylabel="labelled")
    return figure


def plot_precision_recall(evaluation: Evaluation) -> Figure:
    """Precision against recall at every sensitivity. The dot is the evaluation's own."""
    tallies = [(None, evaluation.total), *evaluation.tallies.items()]
    figure, panels = new_grid(len(tallies), 2.3)
    for axes, (label, tally) in zip(panels, tallies, strict=True):
        axes.plot(*np.reshape(precision_recall(evaluation, label), (-1, 2)).T, color=INK)
        axes.plot(*np.array([tally.recall, tally.precision], float), "o", color=UNSAFE)
        axes.set(xlim=(0, 1.05), ylim=(0, 1.05), xlabel="recall", ylabel="precision")
        axes.set_title(plain(label or "all classes"), fontsize="medium")
    return figure
