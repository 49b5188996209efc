"""The default method, from a training set to a model."""

from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from rungwatch.detection.learned.matcher import ROWS_A_FRAME
from rungwatch.detection.learned.model import MOST_ROWS, LearnedModel
from rungwatch.detection.learned.network import PHASES
from rungwatch.detection.model import Provenance, Template
from rungwatch.progress import Progress
from rungwatch.templates.learned import findings
from rungwatch.templates.learned.embedding import learn_embedding
from rungwatch.templates.learned.folds import Folds, folds_of
from rungwatch.templates.learned.passages import Passage, passage_of
from rungwatch.templates.learned.practice import Practice
from rungwatch.templates.learned.thresholds import thresholds_from
from rungwatch.templates.learned.traits import traits_of
from rungwatch.templates.learned.trials import Trial, try_out
from rungwatch.templates.outcome import Training
from rungwatch.templates.takes import Take, TrainingSet
from rungwatch.threads import usable_cores


def fit_learned(data: TrainingSet, safe: Collection[str], progress: Progress) -> Training:
    folds = folds_of(data.takes)
    passages = [passage_of(take, data.labels) for take in folds.takes]
    traits = traits_of(passages, len(data.labels))
    practice = Practice(passages, traits, folds.fold_of)
    views = _views(data)
    steps = _steps(data.takes)
    network = learn_embedding(practice, views, folds.count, steps, progress)

    templates = tuple(
        Template(label, label not in safe, example.joints if example.dims == 3 else -example.joints, {}, ())
        for label, example in zip(data.labels, traits.typical, strict=True)
    )
    settings = {"folds": folds.count, "steps": steps, "phases": PHASES}
    model = LearnedModel(
        templates, data.joints, Provenance(settings=settings), network, _rows(data), traits.climbs
    )

    progress("Learning thresholds", 1.0)
    trials = {dims: _trial(model, folds, passages, practice, dims) for dims in views}
    thresholds = {dims: thresholds_from(trial, len(templates)) for dims, trial in trials.items()}
    dims, trial = max(views), trials[max(views)]
    templates = tuple(
        replace(
            template,
            thresholds={view: float(thresholds[view][number]) for view in views},
            example_distances=tuple(
                one.distance for one in trial.tried if one.template == number and np.isfinite(one.distance)
            ),
        )
        for number, template in enumerate(templates)
    )
    model = replace(model, templates=templates)
    sided = [
        f"{data.labels[number]} and {data.labels[mirror]} differ only by side. Keep left and right true: "
        "a Kinect swaps them for a person whom it sees from behind."
        for number, mirror in enumerate(traits.mirror)
        if number < mirror
    ]
    return Training(
        model,
        findings.expectations(trial, model, dims),
        findings.unlabelled_matches(trial, model, dims),
        findings.doubts(trial, model),
        (*folds.notes, *sided),
    )


def _views(data: TrainingSet) -> tuple[int, ...]:
    """3D examples teach both views, through projection."""
    in_3d = {
        example.label for take in data.takes if take.frames.joints.shape[2] == 3 for example in take.examples
    }
    return (2, 3) if len(in_3d) == len(data.labels) else (2,)


def _steps(takes: Sequence[Take]) -> int:
    examples = sum(len(take.examples) for take in takes)
    return int(np.clip(100 * examples**0.5, 400, 1500))


def _rows(data: TrainingSet) -> np.ndarray:
    examples = [example for take in data.takes for example in take.examples]
    short = [
        np.percentile([e.stop - e.first for e in examples if e.label == label], 10) for label in data.labels
    ]
    return np.clip(ROWS_A_FRAME * np.array(short), PHASES, MOST_ROWS).astype(int)


def _trial(
    model: LearnedModel, folds: Folds, passages: list[Passage], practice: Practice, dims: int
) -> Trial:
    def try_fold(fold: int) -> Trial:
        member, trial = replace(model, network=model.network.member(fold)), Trial()
        rng = np.random.default_rng(fold)
        for take, passage in zip(folds.takes, passages, strict=True):
            if folds.fold_of[take.group] == fold and passage.dims >= dims:
                trial.extend(try_out(member, take, practice.in_a_stream(passage, rng), dims, rng))
        return trial

    whole = Trial()
    with ThreadPoolExecutor(usable_cores()) as threads:
        for trial in threads.map(try_fold, range(folds.count)):
            whole.extend(trial)
    return whole
