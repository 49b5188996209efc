"""What a timeline shows of each person: when they were in view, and how near they came to each template."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rungwatch.detection.model import Model
from rungwatch.detection.spans import Interval
from rungwatch.review.motion import encode_spans, pack
from rungwatch.skeleton.cleaning import FRAME_RATE
from rungwatch.workflows.scanning import Scan

MOST_CURVE_VALUES = 1_000_000
"""In one page. Longer scans get coarser curves, which keep each dip."""


def distance_ratios(model: Model, scan: Scan, person: str) -> tuple[np.ndarray, np.ndarray]:
    """Times, and (times, classes) DTW distances as multiples of each class's threshold."""
    traces = [trace for trace in scan.traces if trace.person == person]
    if not traces:
        return np.empty(0), np.empty((0, len(model.templates)))
    thresholds = [template.thresholds[scan.dims] for template in model.templates]
    distance = np.concatenate([trace.distance for trace in traces])
    return np.concatenate([trace.time for trace in traces]), distance / thresholds


def curve_step(scans: Sequence[Scan]) -> float:
    """The seconds that one point of a curve stands for."""
    values = sum(trace.distance.size for scan in scans for trace in scan.traces)
    return max(2, values / MOST_CURVE_VALUES) / FRAME_RATE


def encode_people(model: Model | None, scan: Scan, step: float) -> list[dict[str, Any]]:
    seen: dict[str, list[Interval]] = {}
    for sighting in scan.sightings:
        seen.setdefault(sighting.person, []).append((sighting.start, sighting.end))
    return [
        {
            "name": person,
            "seen": encode_spans(spans),
            "curves": model and _encode_curves(*distance_ratios(model, scan, person), step),
        }
        for person, spans in seen.items()
    ]


def _encode_curves(time: np.ndarray, ratios: np.ndarray, step: float) -> dict[str, Any] | None:
    if not len(time):
        return None
    firsts = np.flatnonzero(np.diff(np.floor(time / step), prepend=-np.inf))
    lowest = np.fmin.reduceat(ratios, firsts)
    # Closeness is 1/2 at the threshold and never infinite, so it is finest where it matters.
    return {"step": step, "time": pack(time[firsts, None], 0.01), "closeness": pack(1 / (1 + lowest), 0.01)}
