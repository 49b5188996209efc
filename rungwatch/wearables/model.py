"""A trained model for worn sensors, and its file."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np

from rungwatch.errors import RungwatchError
from rungwatch.storage import damaged, read_archive, write_archive
from rungwatch.version import __version__
from rungwatch.wearables.channels import Channel
from rungwatch.wearables.classifiers.fitted import Classifier, put_together, taken_apart
from rungwatch.wearables.recipe import FEWEST_SAMPLES, Recipe
from rungwatch.wearables.settings import Settings, named

KIND = "Rungwatch wearable model"
FORMAT_VERSION = 1


@dataclass(frozen=True, eq=False)
class WearableModel:
    settings: Settings
    recipe: Recipe
    classifier: Classifier
    classes: tuple[str, ...]
    not_recommended: tuple[str, ...]
    subjects: tuple[str, ...]
    fingerprints: tuple[str, ...]
    """Of the recordings that it learned from."""

    def flagging(self, activities: Sequence[str]) -> "WearableModel":
        """The same model with other classes as not recommended."""
        return replace(self, not_recommended=tuple(named(activities, self.classes)))


def save_model(model: WearableModel, path: str | Path) -> None:
    """Write the model as JSON and arrays, leaving any earlier file as it was if that fails."""
    arrays: dict[str, np.ndarray] = {}
    header = vars(model) | {
        "settings": asdict(model.settings),
        "recipe": asdict(model.recipe),
        "classifier": taken_apart(model.classifier, arrays),
        "rungwatch_version": __version__,
    }
    write_archive(path, KIND, FORMAT_VERSION, header, arrays)


def load_model(path: str | Path) -> WearableModel:
    """Open a model that `save_model` or `rungwatch wearables train` wrote. No code in the file is run."""
    header, arrays = read_archive(path, KIND, FORMAT_VERSION)
    try:
        channels = tuple(Channel(*map(str, parts)) for parts in header["recipe"]["channels"])
        recipe = Recipe(**header["recipe"] | {"channels": channels})
        lists = (
            tuple(map(str, header[k])) for k in ("classes", "not_recommended", "subjects", "fingerprints")
        )
        classifier = put_together(header["classifier"], arrays)
        model = WearableModel(Settings(**header["settings"]), recipe, classifier, *lists)
        length = FEWEST_SAMPLES if recipe.by_span else recipe.length
        chances = classifier(recipe.describe(np.ones((1, len(channels), length), np.float32)))
        if chances.shape != (1, len(model.classes)) or not np.isfinite(chances).all():
            raise ValueError("its parts do not fit together")
    except (ArithmeticError, AttributeError, LookupError, RungwatchError, TypeError, ValueError) as error:
        raise damaged(path, KIND) from error
    return model
