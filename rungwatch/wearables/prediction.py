"""A label for each window of new recordings, and the activity spans that they merge into."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import polars as pl

from rungwatch.capture.naming import identify
from rungwatch.capture.options import DEFAULT_OPTIONS
from rungwatch.detection.events import Event
from rungwatch.detection.spans import Interval, merged, seconds, uncovered
from rungwatch.progress import Progress, silent
from rungwatch.wearables.alignment import Stretch
from rungwatch.wearables.model import WearableModel, load_model
from rungwatch.wearables.parallel import results_on_cores
from rungwatch.wearables.readers import Recording, find_recordings
from rungwatch.wearables.recipe import Aligned
from rungwatch.wearables.signals import Signals
from rungwatch.wearables.workers import wearers

Input = str | Path | Signals
_ROUNDING = 0.1
"""Seconds. Resampling moves the end of a recording by less."""
_WINDOWS = pl.Schema(
    {"recording": pl.String, "start": pl.Float64, "end": pl.Float64, "label": pl.String, "score": pl.Float64}
)


@dataclass(frozen=True, eq=False)
class Prediction:
    """What one recording's wearer did. Times are seconds on the recording's clock."""

    recording: str
    worker: str
    start: float
    end: float
    zero: datetime | None
    """The date and time at which the clock read 0, if that is known."""
    windows: pl.DataFrame
    """recording, start, end, label and score."""
    spans: Sequence[Event]
    """`unsafe` marks those that are not recommended."""
    notes: Sequence[str]

    @cached_property
    def observed(self) -> list[Interval]:
        return merged((span.start, span.end) for span in self.spans)

    @property
    def unobserved(self) -> float:
        """Seconds in gaps, or in pieces too short for a window."""
        gaps = uncovered(self.start, self.end, self.observed)
        return seconds(gap for gap in gaps if gap[1] - gap[0] > _ROUNDING)


def predict(
    model: WearableModel | str | Path,
    inputs: Input | Iterable[Input],
    *,
    workers: str | Mapping[str, str] | None = None,
    smooth: float = 0.0,
    start: datetime | None = None,
    zone: tzinfo | None = None,
    progress: Progress = silent,
) -> list[Prediction]:
    """Classify files, folders, or `Signals` in memory.

    `workers` names the wearer of all the recordings, or of each. `smooth` averages each window's scores with
    those of windows up to that many seconds away. `start` dates recordings that hold no date.
    """
    model = model if isinstance(model, WearableModel) else load_model(model)
    given = [inputs] if isinstance(inputs, str | Path | Signals) else list(inputs)
    sources: dict[str, Signals | Recording] = {one.name: one for one in given if isinstance(one, Signals)}
    for name in find_recordings(one for one in given if not isinstance(one, Signals)):
        sources[name] = Recording(name, zone)
    worker_of = wearers(sources, workers)
    groups: dict[str, list[str]] = {}
    for name in sources:
        groups.setdefault(worker_of[name] if model.recipe.scales_by_worker else name, []).append(name)
    predictions: dict[str, Prediction] = {}

    def report(stage: str, done: float) -> None:
        progress(stage, (len(predictions) + done) / len(sources))

    for names in groups.values():
        report("Reading", 0)
        together = [_aligned(model, sources[name]) for name in names]
        model.recipe.normalise(together)
        for name, aligned in zip(names, together, strict=True):
            zero = aligned.zero or _zero(aligned, start, zone)
            predictions[name] = _prediction(model, aligned, worker_of[name], zero, smooth, report)
    return [predictions[name] for name in sources]


def windows_frame(predictions: Iterable[Prediction]) -> pl.DataFrame:
    return pl.concat([pl.DataFrame(schema=_WINDOWS), *(prediction.windows for prediction in predictions)])


def moment(zero: datetime, time: float) -> datetime:
    """The date and time at `time` on a clock, even if daylight saving changed since `zero`."""
    if zero.tzinfo is None:
        return zero + timedelta(seconds=time)
    return (zero.astimezone(UTC) + timedelta(seconds=time)).astimezone(zero.tzinfo)


def _aligned(model: WearableModel, source: Signals | Recording) -> Aligned:
    return model.recipe.align(source if isinstance(source, Signals) else source.read(model.recipe.channels))


def _zero(aligned: Aligned, start: datetime | None, zone: tzinfo | None) -> datetime | None:
    start = start or identify(aligned.name, DEFAULT_OPTIONS)[1]
    return start and moment(start if start.tzinfo else start.replace(tzinfo=zone), -aligned.start)


def _prediction(
    model: WearableModel,
    aligned: Aligned,
    worker: str,
    zero: datetime | None,
    smooth: float,
    progress: Progress,
) -> Prediction:
    recipe = model.recipe

    def classify(stretch: Stretch, bounds: np.ndarray) -> np.ndarray:
        return model.classifier(recipe.describe(stretch.cut(bounds)))

    cut = [(stretch, bounds) for stretch in aligned.stretches if len(bounds := recipe.windows(stretch))]
    jobs = [partial(classify, s, bounds[block]) for s, bounds in cut for block in recipe.blocks(len(bounds))]
    blocks = iter(results_on_cores(jobs, "Classifying", progress))
    rows: list[tuple[np.ndarray, ...]] = [(np.empty(0), np.empty(0), np.empty(0, int), np.empty(0))]
    spans = []
    for stretch, bounds in cut:
        chances = np.concatenate([next(blocks) for _ in recipe.blocks(len(bounds))])
        chances = _smoothed(chances, int(min(smooth / recipe.step + 1e-6, len(chances))))
        starts, ends = (stretch.start + bounds / recipe.rate).T
        classes, scores = chances.argmax(1), chances.max(1)
        rows.append((starts, ends, classes, scores))
        for first, last, number, score in _runs(starts, ends, classes, scores, stretch.end):
            label, when = model.classes[number], zero and moment(zero, first)
            is_flagged = label in model.not_recommended
            spans.append(
                Event(
                    aligned.name, worker, label, first, min(last, aligned.end), score, is_flagged, when=when
                )
            )
    starts, ends, classes, scores = map(np.concatenate, zip(*rows, strict=True))
    labels = pl.Series(model.classes).gather(classes)
    columns = [
        pl.Series([aligned.name] * len(labels)),
        starts.round(3),
        ends.round(3),
        labels,
        scores.round(4),
    ]
    windows = pl.DataFrame(dict(zip(_WINDOWS, columns, strict=True)), _WINDOWS)
    notes = list(aligned.notes)
    if not spans:
        notes.append(f"{aligned.name}: has no {recipe.window:g} s without a gap, so nothing was classified.")
    return Prediction(aligned.name, worker, aligned.start, aligned.end, zero, windows, spans, notes)


def _smoothed(chances: np.ndarray, reach: int) -> np.ndarray:
    if reach <= 0:
        return chances
    totals, at = np.cumsum(np.pad(chances, ((1, 0), (0, 0))), axis=0), np.arange(len(chances))
    first, last = np.maximum(at - reach, 0), np.minimum(at + reach + 1, len(chances))
    return (totals[last] - totals[first]) / (last - first)[:, None]


def _runs(
    starts: np.ndarray, ends: np.ndarray, classes: np.ndarray, scores: np.ndarray, limit: float
) -> Iterable[tuple[float, float, int, float]]:
    """Start, end, class and mean score. Overlapping windows each speak for the time around their middle."""
    is_apart = starts[1:] > ends[:-1] + _ROUNDING
    borders = (starts[1:] + ends[:-1]) / 2
    lefts = np.append(starts[0], np.where(is_apart, starts[1:], borders))
    tail = limit if limit - ends[-1] < (ends[-1] - starts[-1]) / 2 else ends[-1]
    rights = np.append(np.where(is_apart, ends[:-1], borders), tail)
    firsts = np.flatnonzero(np.append(True, is_apart | (classes[1:] != classes[:-1])))
    afters = np.append(firsts[1:], len(classes))
    means = np.add.reduceat(scores, firsts) / (afters - firsts)
    return zip(
        lefts[firsts].tolist(),
        rights[afters - 1].tolist(),
        classes[firsts].tolist(),
        means.tolist(),
        strict=True,
    )
