"""Testing a model on labelled recordings, or cross-validating a method on them."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from rungwatch.capture.options import DEFAULT_OPTIONS, ReadOptions
from rungwatch.capture.zones import within_zone
from rungwatch.detection.events import DEFAULT_SENSITIVITY, check_sensitivity
from rungwatch.detection.model import Model
from rungwatch.detection.model_file import load_model
from rungwatch.detection.scoring import MIN_OVERLAP
from rungwatch.errors import RungwatchError
from rungwatch.progress import Progress, silent
from rungwatch.skeleton.labels import LabelledRecording
from rungwatch.templates.classic.options import ClassicOptions
from rungwatch.templates.takes import MIN_EXAMPLES
from rungwatch.templates.training import train_model
from rungwatch.threads import usable_cores
from rungwatch.workflows.cores import results_of
from rungwatch.workflows.evaluation import Case, Evaluation
from rungwatch.workflows.folds import independent_groups, keeps_subjects_apart, split
from rungwatch.workflows.processes import worker_processes
from rungwatch.workflows.scanning import scan_recording
from rungwatch.workflows.training import Labels, labelled, safe_classes
from rungwatch.workflows.wording import some_of

DEFAULT_FOLDS = 5
_STAGE = "Cross-validating"


def evaluate(
    labels: Labels,
    model: Model | str | Path | None = None,
    *,
    method: str = "learned",
    safe: Iterable[str] = (),
    classic: ClassicOptions | None = None,
    folds: int = DEFAULT_FOLDS,
    sensitivity: float = DEFAULT_SENSITIVITY,
    min_overlap: float = MIN_OVERLAP,
    traces: bool = False,
    zones: str | Path | None = None,
    options: ReadOptions = DEFAULT_OPTIONS,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Evaluation:
    """Score `model` against the labels or, without one, cross-validate `method` by subject.

    Each fold learns its own templates and thresholds and never sees the subjects that it is tested on.
    An event finds an action if their intersection over union reaches `min_overlap`; 0 means any overlap.
    """
    check_sensitivity(sensitivity)
    if not 0 <= min_overlap <= 1:
        raise RungwatchError(f"The overlap must be from 0 to 1, not {min_overlap}.")
    if isinstance(model, str | Path):
        model = load_model(model)
    data = labelled(labels, options, progress)
    if not data:
        raise RungwatchError("The labels list no recording. Add a row for each one that is to be scored.")
    fingerprints = [item.recording.fingerprint() for item in data]
    groups = independent_groups(data, fingerprints)
    safe_names = safe_classes(safe, data)

    def scan_cases(model: Model, numbers: Sequence[int], progress: Progress) -> dict[int, Case]:
        found = {}
        for number in numbers:
            item = data[number]
            progress(f"Scanning {item.recording.source.name}", 0)
            (watched,) = within_zone([item.recording], zones)
            scan = scan_recording(model, watched, 1, traces)
            trained_on = fingerprints[number] in model.provenance.fingerprints
            found[number] = Case(item, model, scan, groups[number], trained_on)
        progress("Scanning", 1)
        return found

    def run_fold(run: Callable, held_out: Sequence[int], progress: Progress) -> dict[int, Case]:
        rest = _learnable([data[number] for number in sorted(set(range(len(data))) - set(held_out))])
        harmless = safe_names & {span.label for item in rest for span in item.actions}
        try:
            fitted = run(
                partial(train_model, rest, method, harmless, classic), lambda _, done: progress(_STAGE, done)
            )
        except RungwatchError as error:
            left_out = some_of(sorted({groups[number] for number in held_out}))
            raise RungwatchError(f"Training without {left_out} failed. {error}") from error
        return scan_cases(fitted.model, held_out, progress)

    if model is None:
        held_out = split(data, groups, folds)
        # The classic method's work is in kernels, which threads run as well.
        workers = min(jobs or usable_cores(), len(held_out)) - 1 if method == "learned" else 0
        with worker_processes(workers, _STAGE) as run:
            parts = results_of([partial(run_fold, run, numbers) for numbers in held_out], progress, jobs)
    else:
        parts = results_of([partial(scan_cases, model, [n]) for n in range(len(data))], progress, jobs)
    cases = {number: case for found in parts for number, case in found.items()}
    ordered = tuple(cases[number] for number in range(len(data)))
    names = {span.label for item in data for span in item.actions}.union(*(c.model.labels for c in ordered))
    notes = (*_about_subjects(data, groups, model), *_about_classes(ordered, model))
    return Evaluation(
        ordered, tuple(sorted(names)), sensitivity, min_overlap, 0 if model else len(parts), notes
    )


def _learnable(data: list[LabelledRecording]) -> list[LabelledRecording]:
    """Set aside the classes of which a fold has too few examples, as time that is not trained on."""
    counts = Counter(span.label for item in data for span in item.actions)
    return [
        replace(
            item,
            actions=tuple(span for span in item.actions if counts[span.label] >= MIN_EXAMPLES),
            unreviewed=(*item.unreviewed, *(s for s in item.actions if counts[s.label] < MIN_EXAMPLES)),
        )
        for item in data
    ]


def _about_subjects(
    data: Sequence[LabelledRecording], groups: Sequence[str], model: Model | None
) -> list[str]:
    named = {subject for item in data for subject in item.subjects}
    if model is not None:
        known = {subject.casefold() for subject in model.provenance.subjects}
        if seen := sorted(subject for subject in named if subject.casefold() in known):
            return [f"The model was trained on these subjects: {some_of(seen)}. New people may score lower."]
        if not (model.provenance.subjects and all(item.subjects for item in data if item.actions)):
            return ["Subjects are not all named, so the people tested may be those the model was trained on."]
    elif not keeps_subjects_apart(data, groups):
        return [
            "Whole subjects could not be held out, because the labels name fewer than two who act or leave "
            "some unnamed. One person may be both trained on and tested, so new people may score lower."
        ]
    return []


def _about_classes(cases: Sequence[Case], model: Model | None) -> list[str]:
    unknown = sorted({s.label for c in cases for s in c.truth.actions if s.label not in c.model.labels})
    if not unknown:
        return []
    if model is not None:
        return [f"The model has no class {some_of(unknown)}, so those actions count as missed."]
    return [
        f"Some folds had too few examples to learn {some_of(unknown)}, and count them as missed. "
        "Mark examples by more subjects."
    ]
