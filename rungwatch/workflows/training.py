"""Training from a labels file."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from rungwatch.capture.labels import class_name, load_labelled
from rungwatch.capture.options import DEFAULT_OPTIONS, ReadOptions
from rungwatch.errors import RungwatchError
from rungwatch.progress import Progress, silent
from rungwatch.skeleton.labels import LabelledRecording
from rungwatch.templates.classic.options import ClassicOptions
from rungwatch.templates.outcome import Training
from rungwatch.templates.training import train_model
from rungwatch.workflows.wording import remarks_on

Labels = str | Path | Sequence[str | Path | LabelledRecording]
"""One or more labels files, or recordings that are already loaded."""


def train(
    labels: Labels,
    method: str = "learned",
    *,
    safe: Iterable[str] = (),
    classic: ClassicOptions | None = None,
    options: ReadOptions = DEFAULT_OPTIONS,
    progress: Progress = silent,
) -> Training:
    """Learn a template and a threshold for each labelled class. The result's `model` is what scans.

    Classes named in `safe` are counted but raise no alert. `classic` holds that method's switches.
    """
    data = labelled(labels, options, progress)
    training = train_model(data, method, safe_classes(safe, data), classic, progress)
    remarks = remarks_on((item.recording.source.name, item.recording.source.notes) for item in data)
    return replace(training, notes=(*remarks, *training.notes))


def safe_classes(names: Iterable[str], data: Sequence[LabelledRecording]) -> set[str]:
    """The classes that the user means, however they spelled them, and whether in a list or with commas."""
    known = {span.label for item in data for span in item.actions}
    listed = [names] if isinstance(names, str) else names
    parts = [part for name in listed for part in ([name] if name in known else name.split(","))]
    return {part if part in known else class_name(part) for part in parts if part.strip()}


def labelled(labels: Labels, options: ReadOptions, progress: Progress) -> Sequence[LabelledRecording]:
    given = [labels] if isinstance(labels, str | Path) else labels
    if not all(isinstance(each, str | Path | LabelledRecording) for each in given):
        raise RungwatchError("Give the labels as paths, or as what `load_labelled` returns.")
    paths = [each for each in given if isinstance(each, str | Path)]
    loaded = load_labelled(paths[0] if len(paths) == 1 else paths, options, progress) if paths else []
    return loaded + [each for each in given if isinstance(each, LabelledRecording)]
