"""From labels to a model."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import tzinfo

import numpy as np

from rungwatch.errors import RungwatchError
from rungwatch.progress import Progress, silent
from rungwatch.wearables.classifiers.fitting import fit
from rungwatch.wearables.examples import Examples, class_of, fingerprint, make_examples
from rungwatch.wearables.model import WearableModel
from rungwatch.wearables.settings import Settings
from rungwatch.wearables.study import Labels, read_study


@dataclass(frozen=True, eq=False)
class Training:
    model: WearableModel
    windows: Mapping[str, int]
    """How many examples each class had."""
    notes: Sequence[str]


def train(
    labels: Labels,
    settings: Settings | None = None,
    *,
    zone: tzinfo | None = None,
    progress: Progress = silent,
) -> Training:
    """Learn from a labels table, a VTT-ConIoT folder or a list of `Label`s."""
    study = read_study(labels, settings or Settings(), zone=zone, progress=progress)
    settings = study.settings
    examples, notes = make_examples(study, progress)
    classes = classes_in(examples, settings)
    progress("Learning", 0)
    # A task is flagged only if all of it is not recommended.
    allowed = {class_of(a, settings) for a in set(examples.activity.tolist()) - set(settings.not_recommended)}
    notes += [
        f"{activity} will not be flagged, as its class {name} also holds allowed activities. "
        "Give it a class of its own."
        for activity in settings.not_recommended
        if settings.target != "person" and (name := class_of(activity, settings)) in allowed
    ]
    model = WearableModel(
        settings,
        study.recipe,
        fit(examples, settings, classes),
        tuple(classes),
        tuple(name for name in classes if name not in allowed and settings.target != "person"),
        tuple(sorted(set(examples.subject.tolist()) - {""})),
        tuple(sorted({fingerprint(study.sessions[number]) for number in set(examples.recording.tolist())})),
    )
    return Training(model, Counter(examples.truth(settings).tolist()), [*study.notes, *notes])


def classes_in(examples: Examples, settings: Settings) -> list[str]:
    classes: list[str] = np.unique(examples.truth(settings)).tolist()
    if len(classes) < 2:
        raise RungwatchError(f"Every window is of '{classes[0]}'. Label at least two classes to tell apart.")
    return classes
