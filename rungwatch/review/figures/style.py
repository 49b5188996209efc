"""What the figures have in common. Unsafe is dark and solid and safe is light and outlined."""

from collections.abc import Sequence
from typing import Any

from matplotlib import pyplot
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from rungwatch.detection.spans import Interval

INK, UNSAFE, SAFE, GREY = "#22303f", "#b8400b", "#1d5f9e", "#c3cbd5"
HIGHEST_RATIO = 3
"""Thresholds. Greater distances are drawn at this height."""
TONES: dict[bool, dict[str, Any]] = {
    True: {"facecolor": UNSAFE, "edgecolor": UNSAFE},
    False: {"facecolor": "#e0edf9", "edgecolor": SAFE},
}
UNOBSERVED: dict[str, Any] = {"facecolor": "none", "edgecolor": GREY, "hatch": "////", "linewidth": 0}
THRESHOLD: dict[str, Any] = {"color": UNSAFE, "linestyle": "--", "linewidth": 1}
LABELLED: dict[str, Any] = {"facecolor": "#e3e6ea", "edgecolor": "#566373", "linestyle": ":"}


def new_panels(
    rows: int, columns: int, width: float, height: float, **options: Any
) -> tuple[Figure, list[Any]]:
    """A figure of that many inches, and its axes row by row."""
    figure, grid = pyplot.subplots(
        rows, columns, figsize=(width, height), layout="constrained", squeeze=False, **options
    )
    for axes in grid.flat:
        axes.spines[["top", "right"]].set_visible(False)
    return figure, list(grid.flat)


def new_grid(count: int, inches: float, **options: Any) -> tuple[Figure, list[Any]]:
    """Square panels, at most four in a row."""
    columns = min(count, 4)
    rows = -(-count // columns)
    figure, panels = new_panels(rows, columns, inches * columns, inches * rows, **options)
    for spare in panels[count:]:
        spare.remove()
    return figure, panels[:count]


def plain(text: str) -> str:
    """Matplotlib reads what stands between dollar signs as a formula."""
    return text.replace("$", r"\$")


def name_rows(axes: Axes, names: Sequence[str]) -> None:
    axes.set_yticks(range(len(names)), [plain(name) for name in names])
    axes.set_ylim(max(len(names), 1) - 0.5, -0.5)


def shade(axes: Axes, spans: Sequence[Interval], style: dict[str, Any]) -> None:
    """Bands over the whole height."""
    if spans:
        corners = [[(start, 0), (start, 1), (end, 1), (end, 0)] for start, end in spans]
        bands = PolyCollection(corners, transform=axes.get_xaxis_transform(), zorder=0, **style)
        axes.add_collection(bands, autolim=False)


def add_legend(figure: Figure, *keys: Artist) -> None:
    figure.legend(handles=keys, loc="outside lower center", ncols=len(keys), frameon=False)


def tone_keys() -> list[Patch]:
    return [Patch(**TONES[True], label="unsafe"), Patch(**TONES[False], label="safe")]
