"""The names in labels: of classes, and of the recordings that they are about."""

import os
import re
import unicodedata
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote, urlsplit

from rungwatch.capture.files.folders import recording_named
from rungwatch.capture.options import ReadOptions
from rungwatch.errors import RungwatchError


def class_name(text: str) -> str:
    """One spelling for `Reach Side`, `reach side ` and `reach-side`: `reach_side`."""
    visible = "".join(c for c in unicodedata.normalize("NFKC", text) if c.isprintable() or c.isspace())
    words = re.sub(r"(?<=\w) ?- ?(?=\w)", " ", " ".join(visible.lower().replace("_", " ").split()))
    return "_".join(words.split())


def class_key(name: str) -> str:
    """The same for class names that differ only in the breaks between words, or in a closing mark."""
    return re.sub(r"(?<=\D)_|_(?=\D)|(?<=\w)[.,;]+$", "", name)


def folded(text: str) -> str:
    """The same for names that differ only in letter case, spacing or the way an accent is stored."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def listed_path(labels: str | Path, typed: str) -> str:
    """A path that a labels file gives relative to itself, even if typed on Windows or without its suffix."""
    if (
        "\0" in typed
        or any(len(part.encode()) > 255 for part in re.split(r"[/\\]", typed))
        or len(typed) > 2000
    ):
        raise RungwatchError(f"{labels}: '{typed[:40]}' cannot be a file's name. Mend that row.")
    path = Path(labels).parent / typed.replace("\\", "/")
    if not os.path.exists(path) and os.path.isdir(path.parent):  # noqa: PTH110, PTH112
        others = [other for other in path.parent.iterdir() if other != Path(labels)]
        alike = [other for other in others if folded(other.name) == folded(path.name)]
        alike = alike or [other for other in others if folded(other.stem) == folded(path.name)]
        path = alike[0] if len(alike) == 1 else path
    return str(path)


def annotated_recording(labels: str | Path, media: str | None, options: ReadOptions) -> str:
    """The recording behind an annotation tool's file, which names a video on another computer, or nothing.

    A skeleton file named like the video or like the labels comes first, and then the video.
    """
    if options.recording:
        return options.recording
    labels = Path(labels)
    if media and "://" in media:
        media = unquote(urlsplit(media.replace("[", "%5B").replace("]", "%5D")).path)
    name = PureWindowsPath(media or "").name
    place = Path(listed_path(labels, media)) if media else labels
    folders = [place.parent, labels.parent] if place.parent.is_dir() else [labels.parent]
    for stem in filter(None, (name.rpartition(".")[0] or name, labels.stem)):
        for folder in folders:
            if found := recording_named(folder, stem, labels):
                return found
    return str(labels.parent / (name or labels.stem))
