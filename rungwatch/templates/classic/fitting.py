"""Training the classic method."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from rungwatch.detection.classic.angles import bones_of
from rungwatch.detection.classic.matcher import Pattern
from rungwatch.detection.classic.model import MAX_WINDOW, ClassicModel
from rungwatch.detection.model import Provenance, Template
from rungwatch.errors import RungwatchError
from rungwatch.progress import Progress
from rungwatch.skeleton.cleaning import FRAME_RATE
from rungwatch.templates.classic.components import principal_axes
from rungwatch.templates.classic.options import ClassicOptions
from rungwatch.templates.classic.reel import FOLDS, Reel, reel_of
from rungwatch.templates.classic.trials import Trial, classify, detect
from rungwatch.templates.outcome import Expectation, Training
from rungwatch.templates.takes import TrainingSet
from rungwatch.templates.views import project

CANDIDATES = 25
"""At most this many examples of a class are tried as its template, so that training grows linearly."""
LO, HI = 0.5, 2.0
PER_CLASS = False
YAW, PITCH = 40, 35


@dataclass(frozen=True, eq=False)
class _Candidate:
    example: int
    fold: int
    pattern: Pattern
    classified: Trial
    detected: Trial


def fit_classic(
    examples: TrainingSet, safe: Collection[str], options: ClassicOptions, progress: Progress
) -> Training:
    """Learn a template and a threshold for each class; from 3D recordings, a second set for 2D input."""
    chosen = options.chosen(examples.joints)
    bones = bones_of(chosen, examples.joints)
    recorded = [take.frames.joints for take in examples.takes]
    dims = recorded[0].shape[2]
    views = {dims: recorded} | ({2: _filmed(recorded)} if dims == 3 else {})
    tried: dict[int, list[list[_Candidate]]] = {}
    for kind, seen in views.items():
        reel, tried[kind] = reel_of(examples, seen, bones), []
        for label in range(len(examples.labels)):
            progress("Choosing templates", sum(map(len, tried.values())) / len(views) / len(examples.labels))
            tried[kind].append(_candidates(reel, label, kind, options))
    progress("Choosing templates", 1.0)
    best = {kind: [_choose(candidates) for candidates in tried[kind]] for kind in views}
    poses = [take.frames.joints[e.first : e.stop] for take in examples.takes for e in take.examples]
    templates = tuple(
        Template(
            label,
            label not in safe,
            poses[best[dims][i][0].example].copy(),
            {kind: best[kind][i][1] for kind in views},
            tuple(best[dims][i][0].classified.distance[best[dims][i][0].classified.is_right].tolist()),
        )
        for i, label in enumerate(examples.labels)
    )
    settings = {"joints": list(chosen), "components": options.components, "direction": options.direction}
    patterns = {kind: tuple(candidate.pattern for candidate, _ in best[kind]) for kind in views}
    model = ClassicModel(templates, examples.joints, Provenance(settings=settings), bones, patterns)
    has_streams = not all(take.is_clip for take in examples.takes)
    by_label = dict(zip(examples.labels, tried[dims], strict=True))
    return Training(
        model,
        tuple(_expectation(label, candidates, has_streams) for label, candidates in by_label.items()),
        classification_errors={
            label: tuple(c.classified.error() for c in candidates) for label, candidates in by_label.items()
        },
    )


def _filmed(recorded: list[np.ndarray]) -> list[np.ndarray]:
    views = np.random.default_rng(0).uniform([-YAW, 0], [YAW, PITCH], (len(recorded), 2))
    return [project(joints, yaw, pitch) for joints, (yaw, pitch) in zip(recorded, views, strict=True)]


def _candidates(reel: Reel, label: int, dims: int, options: ClassicOptions) -> list[_Candidate]:
    own = np.flatnonzero(reel.label == label)
    axes = principal_axes(
        reel.features[:, reel.frames_of(own if PER_CLASS else range(len(reel.label)))], dims, options
    )
    series, fold = reel.series(axes), reel.fold
    lengths = reel.stop[own] - reel.first[own]
    usual = np.sort(lengths)[len(own) // 2]
    shortest, longest = int(max(lengths.min(), LO * usual)), int(min(lengths.max(), HI * usual, MAX_WINDOW))
    own = own[(lengths >= shortest) & (lengths <= longest)]
    candidates = []
    for example in own[np.linspace(0, len(own) - 1, min(len(own), CANDIDATES)).astype(int)]:
        pattern = Pattern(axes, series[:, reel.first[example] : reel.stop[example]].copy(), shortest, longest)
        classified = classify(reel, series, fold, example)
        detected = detect(reel, series, fold, example, pattern, classified.best_threshold()[1])
        candidates.append(_Candidate(example, fold[reel.first[example]], pattern, classified, detected))
    return candidates


def _choose(candidates: list[_Candidate], without: int | None = None) -> tuple[_Candidate, float]:
    rated = [(c, *c.detected.best_threshold(without)) for c in candidates if c.fold != without]
    candidate, f1, threshold = max(rated, key=lambda rating: rating[1])
    return candidate, threshold if f1 else candidate.classified.best_threshold(without)[1]


def _expectation(label: str, candidates: list[_Candidate], has_streams: bool) -> Expectation:
    counts = np.zeros(3, int)
    for fold in range(FOLDS):
        if any(candidate.fold != fold for candidate in candidates):
            candidate, threshold = _choose(candidates, fold)
            counts += candidate.detected.counts(threshold, fold)
    hits, _, alarms = counts.tolist()
    examples = len(candidates[0].detected.wanted) + 1
    return Expectation(
        label, examples, hits / max(hits + alarms, 1) if has_streams else None, hits / examples
    )
