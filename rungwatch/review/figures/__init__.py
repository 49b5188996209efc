"""The report's charts as matplotlib figures, for papers and notebooks."""

from rungwatch.review.figures.evaluations import plot_confusions, plot_precision_recall
from rungwatch.review.figures.evidence import plot_distances, plot_match
from rungwatch.review.figures.models import plot_thresholds, plot_trajectories
from rungwatch.review.figures.scans import plot_counts, plot_timeline, plot_trend

__all__ = [
    "plot_confusions",
    "plot_counts",
    "plot_distances",
    "plot_match",
    "plot_precision_recall",
    "plot_thresholds",
    "plot_timeline",
    "plot_trajectories",
    "plot_trend",
]
