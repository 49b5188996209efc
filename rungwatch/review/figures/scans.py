"""Figures of what a scan found."""

from collections.abc import Sequence

from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from rungwatch.detection.model import Model
from rungwatch.errors import RungwatchError
from rungwatch.review.figures.style import (
    TONES,
    UNOBSERVED,
    add_legend,
    name_rows,
    new_panels,
    plain,
    shade,
    tone_keys,
)
from rungwatch.review.trends import by_day, by_hour_of_day, trend_frame
from rungwatch.workflows.scanning import Scan
from rungwatch.workflows.summary import summarise


def plot_counts(model: Model, scans: Sequence[Scan]) -> Figure:
    """Events of each class, with their rate for each hour in view."""
    counts = summarise(model, scans).classes
    figure, (axes,) = new_panels(1, 1, 6.5, 1.2 + 0.32 * len(counts))
    for row, count in enumerate(counts):
        rate = "" if count.per_hour is None else f" ({count.per_hour:.1f} an hour)"
        bar = axes.barh(row, count.events, **TONES[count.unsafe])
        axes.bar_label(bar, [f"{count.events}{rate}"], padding=4)
    name_rows(axes, [count.label for count in counts])
    axes.margins(x=0.35)
    axes.set_xlabel("events")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    add_legend(figure, *tone_keys())
    return figure


def plot_trend(scans: Sequence[Scan]) -> Figure:
    """Unsafe events for each hour in view, by day and by hour of the day."""
    trend = trend_frame(scans)
    if not trend.height:
        raise RungwatchError("No recording has a date. Read them with a start or a name pattern.")
    figure, panels = new_panels(1, 2, 10, 3.2)
    for axes, periods in zip(panels, (by_day(trend), by_hour_of_day(trend)), strict=True):
        axes.bar(range(len(periods)), [period.per_hour or 0 for period in periods], **TONES[True])
        shade(axes, [(i - 0.4, i + 0.4) for i, p in enumerate(periods) if not p.in_view], UNOBSERVED)
        every = -(-len(periods) // 8)
        names = [period.name for period in periods[::every]]
        axes.set_xticks(range(0, len(periods), every), names, rotation=30, ha="right")
        axes.set(ylabel="unsafe events an hour in view", ylim=(0, None))
    add_legend(figure, Patch(**UNOBSERVED, label="nobody observed"))
    return figure


def plot_timeline(scan: Scan) -> Figure:
    """One recording's events, a row for each person and class."""
    rows = sorted({(event.person, not event.unsafe, event.label) for event in scan.events})
    figure, (axes,) = new_panels(1, 1, 10, 1.5 + 0.3 * len(rows))
    several = len({person for person, _, _ in rows}) > 1
    for row, (person, is_safe, label) in enumerate(rows):
        own = [(e.start, e.end - e.start) for e in scan.events if (e.person, e.label) == (person, label)]
        axes.broken_barh(own, (row - 0.35, 0.7), **TONES[not is_safe])
    shade(axes, scan.unobserved, UNOBSERVED)
    name_rows(axes, [f"person {person}: {label}" if several else label for person, _, label in rows])
    axes.set(xlabel="time (s)", xlim=(scan.start, max(scan.end, scan.start + 1)), title=plain(scan.name))
    add_legend(figure, *tone_keys(), Patch(**UNOBSERVED, label="unobserved"))
    return figure
