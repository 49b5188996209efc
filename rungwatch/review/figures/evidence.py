"""Figures of why an event was found."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from rungwatch.detection.events import Event
from rungwatch.detection.model import Model
from rungwatch.detection.spans import uncovered
from rungwatch.errors import RungwatchError
from rungwatch.review.figures.style import (
    HIGHEST_RATIO,
    INK,
    LABELLED,
    SAFE,
    THRESHOLD,
    UNOBSERVED,
    UNSAFE,
    add_legend,
    new_panels,
    plain,
    shade,
)
from rungwatch.review.limbs import LIMBS, as_seen
from rungwatch.review.moments import Moment
from rungwatch.review.motion import BONES
from rungwatch.review.replays import align, excerpts
from rungwatch.review.tracks import distance_ratios
from rungwatch.skeleton.body import HEAD, SHOULDERS
from rungwatch.skeleton.labels import LabelledRecording
from rungwatch.workflows.scanning import Scan


def plot_distances(
    model: Model, scan: Scan, truth: LabelledRecording | None = None, person: str | None = None
) -> Figure:
    """Each class's DTW distance over time against its threshold, for a scan made with `traces=True`.

    `truth` shades the labelled actions. `person` is by default the first one who was seen.
    """
    person = person or next((trace.person for trace in scan.traces), "")
    time, ratios = distance_ratios(model, scan, person)
    if not len(time):
        raise RungwatchError(
            f"{scan.name}: has no distances. Scan with traces=True, and name a person in view."
        )
    seen = [(s.start, s.end) for s in scan.sightings if s.person == person]
    breaks = np.searchsorted(time, [start for start, _ in seen[1:]])
    time, ratios = (
        np.insert(time, breaks, np.nan),
        np.insert(ratios.clip(max=HIGHEST_RATIO), breaks, np.nan, 0),
    )
    figure, panels = new_panels(len(model.labels), 1, 10, 1.2 + 0.75 * len(model.labels), sharex=True)
    for axes, label, curve in zip(panels, model.labels, ratios.T, strict=True):
        actions = [s for s in (truth.actions if truth else ()) if (s.label, s.person) == (label, person)]
        found = [event for event in scan.events if (event.label, event.person) == (label, person)]
        shade(axes, [(span.start, span.end) for span in actions], LABELLED)
        shade(axes, uncovered(scan.start, scan.end, seen), UNOBSERVED)
        axes.plot(time, curve, color=INK, linewidth=0.9)
        axes.axhline(1, **THRESHOLD)
        axes.broken_barh([(event.start, event.end - event.start) for event in found], (-0.4, 0.3), color=INK)
        axes.set(ylim=(-0.4, HIGHEST_RATIO + 0.2), yticks=[0, 1, HIGHEST_RATIO], xlim=(scan.start, scan.end))
        axes.set_ylabel(plain(label), rotation=0, ha="right", va="center")
    panels[0].set_title(plain(f"{scan.name}, person {person}"))
    panels[-1].set_xlabel("time (s)")
    add_legend(
        figure,
        Line2D([], [], color=INK, linewidth=0.9, label="DTW distance / threshold"),
        Line2D([], [], **THRESHOLD, label="threshold"),
        Line2D([], [], color=INK, linewidth=4, label="found"),
        *([Patch(**LABELLED, label="labelled")] if truth else []),
    )
    return figure


def plot_match(model: Model, scan: Scan, event: Event, poses: int = 6) -> Figure:
    """An event's poses over the template's that DTW pairs them with. The least alike limb is thick."""
    moment = Moment("event", event.start, event.end, event.label, event.person)
    alignment = next((align(model, rows, moment) for _, rows in excerpts(scan.chunks(), [moment])), None)
    if alignment is None:
        raise RungwatchError(f"{scan.name}: the event's frames cannot be read. Give the scan that found it.")
    picks = np.linspace(0, len(alignment.path) - 1, poses).round().astype(int)
    example = model.templates[model.labels.index(event.label)].example[alignment.path[picks]]
    degrees = alignment.likeness.degrees
    worst = max(degrees, key=degrees.__getitem__)
    figure, panels = new_panels(2, poses, 1.5 * poses, 5, sharey="row", sharex="row")
    rows = alignment.frames.joints[picks], as_seen(example, alignment.likeness, scan.dims)
    for axes, joints, ink in zip(
        panels, (pose for row in rows for pose in row), np.repeat([INK, SAFE], poses), strict=True
    ):
        _draw_pose(axes, -joints[:, :2] if scan.dims == 2 else joints[:, :2], ink, LIMBS[worst])
    for axes, time in zip(panels, alignment.frames.time[picks], strict=False):
        axes.set_title(f"{time:.1f} s", fontsize="medium")
    figure.suptitle(
        plain(f"{event.label} (above) and its template (below): the {worst} is {degrees[worst]:.0f}° off")
    )
    return figure


def _draw_pose(axes: Axes, joints: np.ndarray, ink: str, marked: Sequence[int]) -> None:
    """`joints` run to the left and upwards, as a sensor's do."""
    x, y = -joints[:, 0], joints[:, 1]
    x = x - np.nanmean(x)
    for bone in map(list, BONES):
        is_marked = set(bone) <= set(marked)
        axes.plot(x[bone], y[bone], color=UNSAFE if is_marked else ink, linewidth=3.5 if is_marked else 1.6)
    neck = [[values[list(SHOULDERS)].mean(), values[HEAD]] for values in (x, y)]
    axes.plot(*neck, "-o", color=ink, markevery=[1], markersize=9, markerfacecolor="white")
    axes.set_aspect("equal")
    axes.set_axis_off()
