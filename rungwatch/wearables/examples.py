"""The windows of a study that have a label, and their features."""

import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from rungwatch.detection.spans import Interval, merged
from rungwatch.errors import RungwatchError
from rungwatch.progress import Progress, silent
from rungwatch.skeleton.labels import UNREVIEWED
from rungwatch.wearables.alignment import Stretch
from rungwatch.wearables.parallel import results_on_cores
from rungwatch.wearables.recipe import FEWEST_SAMPLES
from rungwatch.wearables.settings import Settings
from rungwatch.wearables.study import OTHER, Session, Study
from rungwatch.workflows.wording import some_of

MOST_FEATURE_CELLS = 2**27
"""Half a gigabyte. Beyond it the commonest activities are thinned."""
MOST_ACTIVITIES = 200
NOT_RECOMMENDED, NON_PRODUCTIVE = "not_recommended", "non_productive"


@dataclass(frozen=True, eq=False)
class Examples:
    """Each array has a row for each window. Windows are in order of recording and time."""

    features: np.ndarray
    activity: np.ndarray
    subject: np.ndarray
    """Empty where the labels name nobody."""
    recording: np.ndarray
    start: np.ndarray
    end: np.ndarray
    weight: np.ndarray
    """How many windows this one stands for: 1, unless its activity was thinned."""

    def __len__(self) -> int:
        return len(self.activity)

    def __getitem__(self, rows: np.ndarray) -> "Examples":
        return Examples(*(getattr(self, field.name)[rows] for field in fields(self)))

    def with_columns(self, columns: Sequence[int]) -> "Examples":
        return replace(self, features=self.features[:, columns])

    def truth(self, settings: Settings) -> np.ndarray:
        """The class of each window, for the target in `settings`."""
        if settings.target == "person":
            if not all(self.subject):
                raise RungwatchError("To identify people, the labels need a subject for every recording.")
            return self.subject
        names, numbers = np.unique(self.activity, return_inverse=True)
        return np.array([class_of(name, settings) for name in names.tolist()])[numbers]


def class_of(activity: str, settings: Settings) -> str:
    if settings.target == "recommended":
        return NOT_RECOMMENDED if activity in settings.not_recommended else "recommended"
    if activity in settings.non_productive:
        return NON_PRODUCTIVE
    if settings.target == "task":
        return next((task for task, members in settings.tasks.items() if activity in members), activity)
    return "productive" if settings.target == "productive" else activity


class _Labelled(NamedTuple):
    recording: int
    stretch: Stretch
    bounds: np.ndarray
    activity: np.ndarray


def make_examples(study: Study, progress: Progress = silent) -> tuple[Examples, list[str]]:
    """Also returns what the user should be told."""
    recipe, parts = study.recipe, list(_labelled_windows(study))
    if not parts:
        raise RungwatchError(
            f"No labelled time fills a window of {recipe.window:g} s without a gap. "
            "Check the labels' times, or choose a shorter --window."
        )
    activity = np.concatenate([part.activity for part in parts])
    notes = _about_activities(study, Counter(activity.tolist()))
    width = recipe.describe(parts[0].stretch.cut(parts[0].bounds[:1])).shape[1]
    weight = _thinning(activity, MOST_FEATURE_CELLS // width)
    if not weight.all():
        notes.append(f"To save memory, {np.count_nonzero(weight)} of {len(weight)} windows are used.")
    features, row = np.empty((np.count_nonzero(weight), width), np.float32), 0

    def describe(stretch: Stretch, bounds: np.ndarray, first: int) -> None:
        features[first : first + len(bounds)] = recipe.describe(stretch.cut(bounds))

    jobs, times, recordings = [], [], []
    weights = np.split(weight, np.cumsum([len(part.bounds) for part in parts[:-1]], dtype=int))
    for part, own in zip(parts, weights, strict=True):
        bounds = part.bounds[own > 0]
        jobs += [
            partial(describe, part.stretch, bounds[b], row + b.start) for b in recipe.blocks(len(bounds))
        ]
        times.append(part.stretch.start + bounds / recipe.rate)
        recordings += [part.recording] * len(bounds)
        row += len(bounds)
    results_on_cores(jobs, "Describing windows", progress)
    subject = np.array([session.subject or "" for session in study.sessions])[recordings]
    start, end = np.concatenate(times).T
    return Examples(
        features, activity[weight > 0], subject, np.array(recordings), start, end, weight[weight > 0]
    ), notes


def fingerprint(session: Session) -> str:
    """The same for copies of a recording."""
    return "-".join(f"{zlib.crc32(stretch.values.data):08x}" for stretch in session.aligned.stretches[:3])


def _labelled_windows(study: Study) -> Iterator[_Labelled]:
    settings, recipe = study.settings, study.recipe
    for number, session in enumerate(study.sessions):
        spans: dict[str, list[Interval]] = {}
        for row in session.labels:
            spans.setdefault(row.label or OTHER, []).append((row.start or 0, row.end or 0))
        unreviewed = spans.pop(UNREVIEWED, [])
        for stretch in session.aligned.stretches:
            if recipe.by_span:
                bounds, activity = _spans_in(stretch, spans)
            else:
                bounds = recipe.windows(stretch)
                activity = _main_activity(stretch.start + bounds / recipe.rate, spans, settings.labelled_only)
            is_used = (activity != "") & (_share(stretch.start + bounds / recipe.rate, unreviewed) < 1e-6)
            if settings.activities:
                is_used &= np.isin(activity, settings.activities)
            if is_used.any():
                yield _Labelled(number, stretch, bounds[is_used], activity[is_used].astype(str))


def _spans_in(stretch: Stretch, spans: dict[str, list[Interval]]) -> tuple[np.ndarray, np.ndarray]:
    listed = sorted((span, name) for name, own in spans.items() for span in set(own))
    times = np.array([span for span, _ in listed]).reshape(-1, 2)
    bounds = (
        np.ceil((times - stretch.start) * stretch.rate - 1e-6).clip(0, stretch.values.shape[1]).astype(int)
    )
    is_long = bounds[:, 1] - bounds[:, 0] >= FEWEST_SAMPLES
    return bounds[is_long], np.array([name for _, name in listed], object)[is_long]


def _main_activity(times: np.ndarray, spans: dict[str, list[Interval]], labelled_only: bool) -> np.ndarray:
    """The activity that fills over half of each window; of several that overlap, the rarest. Else empty."""
    activity = np.full(len(times), "", object)
    if not labelled_only:
        activity[_share(times, [span for own in spans.values() for span in own]) < 0.5] = OTHER
    for name in sorted(spans, key=lambda name: sum(start - end for start, end in spans[name])):
        activity[_share(times, spans[name]) > 0.5 + 1e-6] = name
    return activity


def _share(times: np.ndarray, spans: Sequence[Interval]) -> np.ndarray:
    """How much of each (start, end) the spans cover."""
    edges = np.array(merged(spans) or [(0.0, 0.0)])
    covered = np.cumsum(np.stack([0 * edges[:, 0], edges[:, 1] - edges[:, 0]], 1))
    return np.diff(np.interp(times, edges.ravel(), covered))[:, 0] / np.diff(times)[:, 0]


def _about_activities(study: Study, counts: Counter[str]) -> list[str]:
    if len(counts) > MOST_ACTIVITIES:
        raise RungwatchError(
            f"The labels name {len(counts)} activities, and the limit is {MOST_ACTIVITIES}. "
            "Check that the label column holds classes."
        )
    labelled = {row.label or OTHER for session in study.sessions for row in session.labels}
    notes = []
    if lost := sorted(set(study.settings.activities or labelled) - {UNREVIEWED, OTHER, *counts}):
        notes.append(
            f"No window shows {some_of(lost)}: the labelled time is too short or falls in gaps. "
            "Try a shorter --window."
        )
    if OTHER in counts and OTHER not in labelled:
        notes.append(f"Time without a label is the class '{OTHER}'. To leave it out, add --labelled-only.")
    return notes


def _thinning(activity: np.ndarray, most: int) -> np.ndarray:
    """Weights that keep about `most` windows, evenly spread, and every window of the rarer activities."""
    names, counts = np.unique(activity, return_counts=True)
    weight, left = np.zeros(len(activity)), most
    for rank, number in enumerate(np.argsort(counts)):
        kept = max(min(counts[number], left // (len(names) - rank)), 1)
        rows = np.flatnonzero(activity == names[number])
        weight[rows[np.arange(kept) * len(rows) // kept]] = len(rows) / kept
        left -= kept
    return weight
