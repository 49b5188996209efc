"""What the user chooses, and each preset's answer to what they leave open."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from rungwatch.capture.labels import class_name
from rungwatch.errors import RungwatchError
from rungwatch.wearables.channels import Channel, groups_of, parse_channel, places_of, sensor_name

CLASSIFIERS = (
    *("default", "svm", "forest", "extra_trees", "xgboost", "lda", "logistic"),
    *("knn", "adaboost", "tree", "network"),
)
TARGETS = ("activity", "task", "recommended", "productive", "person")
MAX_WINDOWS_A_SECOND = 20


@dataclass(frozen=True)
class Preset:
    rate: float
    """Samples a second, unless the sensors are slower."""
    window: float | None
    """None describes each labelled span as a whole."""
    step_share: float | None
    """How far a window moves, as a share of its length. None is a second."""
    sensors: tuple[str, ...]
    classifiers: tuple[str, ...]
    """The first is used unless another is asked for."""


PRESETS = {
    "default": Preset(25, 5, 0.2, ("acc", "gyro"), ("default",)),
    "coniot": Preset(
        200, 5, None, ("acc", "gyro"), ("svm", "forest", "extra_trees", "lda", "logistic", "xgboost")
    ),
    "handy": Preset(200, 1, 0.5, ("acc", "gyro", "mag"), ("forest", "knn", "adaboost", "tree")),
    "physio": Preset(1, None, 1, ("bvp", "br", "hr", "eda", "temp"), ("network", "knn", "svm", "logistic")),
}
_LEARN_THE_PLACE = ("mag", "quat", "baro")
"""These tell where somebody stood and which way they faced, so they are used only on request."""
_IDLE = (
    "resting",
    "rest",
    "talking",
    "talking_only",
    "chatting",
    "chatting_only",
    "drinking",
    "drinking_water",
)


@dataclass(frozen=True)
class Settings:
    """How recordings become labelled windows, and what learns from them. None leaves it to the preset."""

    preset: str = "default"
    classifier: str | None = None
    window: float | None = None
    step: float | None = None
    rate: float | None = None
    sensors: Sequence[str] = ()
    """Such as acc, gyro and hr; or all."""
    places: Sequence[str] = ()
    target: str = "activity"
    activities: Sequence[str] = ()
    """Use only time with these labels."""
    labelled_only: bool = False
    """Leave out time without a label, which otherwise is the class `other`."""
    tasks: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The activities of each task."""
    not_recommended: Sequence[str] = ()
    non_productive: Sequence[str] = ()

    def __post_init__(self) -> None:
        choices: tuple[tuple[str, Any], ...] = (
            ("preset", PRESETS),
            ("target", TARGETS),
            ("classifier", CLASSIFIERS),
        )
        for name, known in choices:
            if (chosen := getattr(self, name)) is not None and chosen not in known:
                raise RungwatchError(f"There is no {name} '{chosen}'. Choose one of: {', '.join(known)}.")
        for name, low, high in (
            ("window", 0.1, 3600),
            ("step", 1 / MAX_WINDOWS_A_SECOND, 3600),
            ("rate", 0.1, 1000),
        ):
            if (number := getattr(self, name)) is not None and not low <= number <= high:
                raise RungwatchError(f"The {name} must be from {low:g} to {high:g}, not {number:g}.")

    def completed(self, labels: Sequence[str]) -> "Settings":
        """With the names of classes spelt as in `labels`, and the classes that the papers name filled in."""
        from rungwatch.wearables.readers import vtt

        is_vtt = set(labels) <= set(vtt.ACTIVITIES)
        tasks = {class_name(task): named(names, labels) for task, names in self.tasks.items()}
        if is_vtt and not tasks:
            tasks = {task: [a for a in names if a in labels] for task, names in vtt.TASKS.items()}
        known_idle = [name for name in labels if name in _IDLE and self.preset == "physio"]
        settings = replace(
            self,
            classifier=self.classifier or PRESETS[self.preset].classifiers[0],
            activities=named(self.activities, labels),
            tasks=tasks,
            not_recommended=named(self.not_recommended, labels)
            or [name for name in vtt.NOT_RECOMMENDED if is_vtt and name in labels],
            non_productive=named(self.non_productive, labels) or known_idle,
        )
        needs = {
            "task": (tasks, "--task NAME=A,B for each task"),
            "recommended": (settings.not_recommended, "--not-recommended A,B"),
            "productive": (settings.non_productive, "--non-productive A,B"),
        }
        if self.target in needs and not needs[self.target][0]:
            raise RungwatchError(f"The target '{self.target}' needs {needs[self.target][1]}.")
        return settings

    def choose_channels(self, present: Sequence[Channel], where: str) -> list[Channel]:
        """Those of `present` to use, in an order that does not depend on the files'."""
        present = sorted(present)
        places = [parse_channel(f"{place}_acc_x").place for place in _split(self.places)]
        sensors = [sensor_name(sensor) for sensor in _split(self.sensors)]
        for asked, known in ((places, places_of(present)), (sensors, ["all", *(c.sensor for c in present)])):
            if unknown := [name for name in asked if name not in known]:
                raise RungwatchError(
                    f"{where}: has no '{unknown[0]}'. It has: {', '.join(groups_of(present))}."
                )
        present = [channel for channel in present if not places or channel.place in places]
        wanted = sensors or PRESETS[self.preset].sensors
        chosen = [channel for channel in present if channel.sensor in wanted]
        if "all" in sensors or not (chosen or sensors or self.preset == "physio"):
            chosen = [c for c in present if c.sensor in sensors or c.sensor not in _LEARN_THE_PLACE]
        if not chosen:
            raise RungwatchError(
                f"{where}: has none of {', '.join(wanted)}. It has: {', '.join(groups_of(present))}. "
                "Choose among those with --sensors."
            )
        return chosen


def named(names: Sequence[str], labels: Sequence[str]) -> list[str]:
    """The classes that the user has typed, each of which must be among `labels`."""
    classes = [class_name(name) for name in _split(names, labels)]
    if unknown := [name for name in classes if name not in labels]:
        raise RungwatchError(f"There is no activity '{unknown[0]}'. There are: {', '.join(labels)}.")
    return classes


def _split(names: Sequence[str], whole: Sequence[str] = ()) -> list[str]:
    """Names may come as one text with commas, unless that is itself one of `whole`."""
    given = [names] if isinstance(names, str) else names
    parts = (part for name in given for part in ([name] if class_name(name) in whole else name.split(",")))
    return [part.strip() for part in parts if part.strip()]
