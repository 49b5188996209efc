"""Figures of what a model has learned."""

import numpy as np
from matplotlib.figure import Figure

from rungwatch.detection.model import Model
from rungwatch.review.figures.style import (
    GREY,
    HIGHEST_RATIO,
    INK,
    SAFE,
    THRESHOLD,
    UNSAFE,
    name_rows,
    new_grid,
    new_panels,
    plain,
)
from rungwatch.review.model_page import example_ratios
from rungwatch.review.trajectories import shares_components, trajectories


def plot_thresholds(model: Model) -> Figure:
    """How far each training example is from its template when it is held out, against the threshold."""
    figure, (axes,) = new_panels(1, 1, 7, 1 + 0.4 * len(model.labels))
    for row, template in enumerate(model.templates):
        ratios = example_ratios(template).clip(max=HIGHEST_RATIO)
        heights = row + (np.arange(len(ratios)) % 3 - 1) * 0.18
        axes.plot(ratios[ratios <= 1], heights[ratios <= 1], ".", color=SAFE)
        axes.plot(ratios[ratios > 1], heights[ratios > 1], "x", color=UNSAFE)
    axes.axvline(1, **THRESHOLD)
    name_rows(axes, model.labels)
    axes.set(xlabel=f"DTW distance / threshold (at most {HIGHEST_RATIO} is shown)", xlim=(0, None))
    return figure


def plot_trajectories(model: Model) -> Figure:
    """Each template's path through three principal components. It starts at the ring."""
    figure, panels = new_grid(len(model.labels), 2.9, subplot_kw={"projection": "3d"})
    paths = trajectories(model)
    for axes, label, path in zip(panels, model.labels, paths, strict=True):
        for other in paths if shares_components(model) else ():
            axes.plot(*other.T, color=GREY, linewidth=0.8)
        axes.plot(*path.T, color=INK)
        axes.plot(*path[:1].T, "o", color=UNSAFE, markerfacecolor="white")
        for number, axis in enumerate((axes.xaxis, axes.yaxis, axes.zaxis), 1):
            axis.set_ticklabels([])
            axis.set_label_text(f"PC{number}")
            axis.labelpad = -10
        axes.set_box_aspect(None, zoom=0.9)
        axes.set_title(plain(label), fontsize="medium")
    return figure
