"""Learning a model by either method."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from rungwatch.errors import RungwatchError
from rungwatch.progress import Progress, silent
from rungwatch.skeleton.labels import LabelledRecording
from rungwatch.templates.classic.options import ClassicOptions
from rungwatch.templates.outcome import Training
from rungwatch.templates.takes import training_set

METHODS = ("learned", "classic")


def train_model(
    data: Sequence[LabelledRecording],
    method: str = "learned",
    safe: Iterable[str] = (),
    classic: ClassicOptions | None = None,
    progress: Progress = silent,
) -> Training:
    """Build templates and thresholds. Classes named in `safe` are counted but raise no alert."""
    if method not in METHODS:
        raise RungwatchError(f"There is no method '{method}'. Choose {' or '.join(METHODS)}.")
    if classic and method != "classic":
        raise RungwatchError("Joints, components and direction are switches of the classic method only.")
    safe, labels = set(safe), {span.label for item in data for span in item.actions}
    if labels and safe - labels:
        raise RungwatchError(
            f"No example is labelled '{min(safe - labels)}', which is named as safe. "
            f"The classes are: {', '.join(sorted(labels))}."
        )
    if method == "classic":
        from rungwatch.templates.classic.fitting import fit_classic

        classic = classic or ClassicOptions()
        examples = training_set(data, classic.joints_to_read(data))
        training = fit_classic(examples, safe, classic, progress)
    else:
        from rungwatch.templates.learned.fitting import fit_learned

        examples = training_set(data)
        training = fit_learned(examples, safe, progress)
    provenance = replace(
        training.model.provenance,
        subjects=tuple(sorted({subject for item in data for subject in item.subjects})),
        fingerprints=tuple(sorted({item.recording.fingerprint() for item in data})),
    )
    model = replace(training.model, provenance=provenance)
    return replace(training, model=model, notes=examples.notes + training.notes)
