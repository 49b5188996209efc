"""A folder with one sub-folder of trimmed clips for each class."""

from pathlib import Path

from rungwatch.capture.files.folders import recordings_in
from rungwatch.capture.labels.names import class_name
from rungwatch.errors import RungwatchError
from rungwatch.skeleton.labels import Label

BACKGROUND = "background"
"""The sub-folder for recordings in which nothing of interest happens."""


def read(folder: Path) -> list[Label]:
    """CLASS/clip.bvh, or CLASS/SUBJECT/clip.bvh."""
    labels = []
    for recording in recordings_in(str(folder)):
        places = Path(recording).relative_to(folder).parts[:-1]
        if not places:
            raise RungwatchError(
                f"{folder}: holds no labels.csv, and {Path(recording).name} is in no class's sub-folder. "
                f"Move it into one, or into '{BACKGROUND}' if nothing of interest happens in it."
            )
        name = class_name(places[0])
        labels.append(
            Label(recording, None if name == BACKGROUND else name, subject=next(iter(places[1:]), None))
        )
    if not labels:
        raise RungwatchError(
            f"{folder}: holds no labels.csv, no annotation files and no sub-folders of clips."
        )
    return labels
