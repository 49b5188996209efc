"""Measuring accuracy on people, or at least on time, that the classifier never saw."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import tzinfo
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from rungwatch.errors import RungwatchError
from rungwatch.progress import Progress, silent
from rungwatch.wearables import splits
from rungwatch.wearables.comparisons import Bench, Comparison, Ranking
from rungwatch.wearables.examples import Examples, fingerprint, make_examples
from rungwatch.wearables.model import WearableModel, load_model
from rungwatch.wearables.recipe import Recipe
from rungwatch.wearables.results import Result
from rungwatch.wearables.settings import Settings
from rungwatch.wearables.study import Labels, Study, read_study
from rungwatch.wearables.validation import chances_of
from rungwatch.workflows.wording import some_of


@dataclass(frozen=True, eq=False)
class Evaluation:
    settings: Settings
    recipe: Recipe
    result: Result
    caveats: Sequence[str]
    """What must be said with the figures."""
    notes: Sequence[str]
    shuffled: Result | None = None
    comparisons: Sequence[Comparison] = ()
    rankings: Sequence[Ranking] = ()


def evaluate(
    labels: Labels,
    settings: Settings | None = None,
    *,
    folds: int | None = None,
    shuffled: bool = False,
    tables: bool = False,
    zone: tzinfo | None = None,
    progress: Progress = silent,
) -> Evaluation:
    """Cross-validate: by subject, one at a time unless `folds` is given, or by time to identify people.

    `shuffled` adds the papers' shuffled 10-fold, which leaks. `tables` adds the preset's comparisons.
    """
    asked = settings or Settings()
    if folds is not None and folds < 2:
        raise RungwatchError(f"Cross-validation needs at least 2 folds, not {folds}.")
    study = read_study(labels, asked, zone=zone, progress=progress)
    examples, notes = make_examples(study, progress)
    split, caveats = _honest_split(study, examples)
    bench = Bench(study, examples, partial(split, folds=folds), shuffled, progress)
    trial, is_physio = bench.trial(examples, study.settings), asked.preset == "physio"
    if shuffled:
        caveats.append(
            "Shuffling tests on people and moments that were learned from, so its figures flatter."
        )
    if tables and asked.preset == "coniot" and not asked.classifier and not find_spec("xgboost"):
        notes.append('XGBoost is left out. To add it, run: pip install ".[xgboost]"')
    return Evaluation(
        study.settings,
        study.recipe,
        trial.result,
        [*caveats, *_about_method(study.recipe)],
        [*study.notes, *notes],
        trial.shuffled,
        list(bench.comparisons(asked.classifier)) if tables or is_physio else (),
        list(bench.rankings()) if is_physio else (),
    )


def evaluate_model(
    labels: Labels,
    model: WearableModel | str | Path,
    *,
    zone: tzinfo | None = None,
    progress: Progress = silent,
) -> Evaluation:
    """Test a trained model on labelled recordings."""
    model = model if isinstance(model, WearableModel) else load_model(model)
    study = read_study(labels, model.settings, model.recipe, zone, progress)
    examples, notes = make_examples(study, progress)
    truth, caveats = examples.truth(model.settings), _about_method(model.recipe)
    unknown = sorted(set(truth.tolist()) - set(model.classes))
    if unknown:
        caveats.append(f"The model does not know {some_of(unknown)}, so every such window counts as wrong.")
    known = {name.casefold() for name in model.subjects if model.settings.target != "person"}
    seen = sorted({name for name in examples.subject.tolist() if name.casefold() in known})
    seen = seen or [s.aligned.name for s in study.sessions if fingerprint(s) in model.fingerprints]
    if seen:
        caveats.append(f"The model learned from {some_of(seen)}, so these figures flatter it.")
    classes = [*model.classes, *unknown]
    chances = np.pad(chances_of(model.classifier, examples.features), ((0, 0), (0, len(unknown))))
    numbers = np.array([classes.index(name) for name in truth.tolist()])
    result = Result("a trained model", classes, numbers, chances, examples.subject, examples.weight)
    return Evaluation(model.settings, model.recipe, result, caveats, [*study.notes, *notes])


def _honest_split(study: Study, examples: Examples) -> tuple[Callable[..., splits.Split], list[str]]:
    used = [study.sessions[number] for number in np.unique(examples.recording)]
    subjects = {session.subject for session in used}
    by_time = study.settings.target == "person" or len(subjects) == 1
    if None in subjects and len(subjects) > 1:
        nameless = next(session for session in used if not session.subject)
        raise RungwatchError(
            f"{nameless.aligned.name}: has no subject in the labels, unlike others. Name one."
        )
    originals: dict[str, int] = {}
    for number, session in enumerate(used):
        original = used[originals.setdefault(fingerprint(session), number)]
        if original is not session and (by_time or original.subject != session.subject):
            raise RungwatchError(
                f"{session.aligned.name}: is a copy of {original.aligned.name}, and would be both learned "
                "from and tested. Take one of them out of the labels."
            )
    if study.settings.target == "person":
        return splits.by_time, [
            "Where each person has one session, this also recognises how the sensors sat."
        ]
    if by_time:
        return splits.by_time, [
            "The labels do not name two subjects, so the split is by time. Expect less on new people."
        ]
    truth = examples.truth(study.settings)
    lone = [name for name in np.unique(truth).tolist() if len(set(examples.subject[truth == name])) == 1]
    warning = f"Only one subject shows {some_of(lone)}, which cannot be learned while they are left out."
    return splits.by_subject, [warning] if lone else []


def _about_method(recipe: Recipe) -> list[str]:
    caveats = []
    if any(channel.sensor == "mag" for channel in recipe.channels):
        caveats.append(
            "Magnetometers learn the room. For figures that hold elsewhere, add --sensors acc,gyro."
        )
    if recipe.scales_by_worker:
        caveats.append("As in the paper, each worker's signals are scaled by that worker's own range.")
    return caveats
