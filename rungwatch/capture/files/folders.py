"""Finding the recordings in folders."""

import glob
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from rungwatch.capture.files.probe import OPENPOSE_FILES, OPENPOSE_FRAME, Probe
from rungwatch.capture.files.reading import recognise
from rungwatch.capture.video import VIDEO_SUFFIXES
from rungwatch.errors import RungwatchError
from rungwatch.tables import read_table

_ALWAYS = (".bvh", ".skeleton", *VIDEO_SUFFIXES)
_TABLES = (".csv", ".tsv", ".csv.gz", ".tsv.gz", ".parquet")
_IF_RECOGNISED = (".txt", ".json", ".xlsx", ".txt.gz", ".json.gz", ".bvh.gz")
_LABEL_KEYS = {"label", "class", "action", "activity", "behavior", "recording"}


def find_recordings(paths: str | Path | Iterable[str | Path]) -> list[str]:
    """Files as they were given, and each folder's recordings at any depth, without repeats."""
    found: dict[str, str] = {}
    for path in [paths] if isinstance(paths, str | Path) else paths:
        inside = list(recordings_in(str(path))) if Path(path).is_dir() else [str(path)]
        if not inside:
            raise RungwatchError(f"{path}: holds no recordings or videos. Check the folder.")
        for name in inside:
            found.setdefault(os.path.realpath(name), name)
    return list(found.values())


def recordings_in(folder: str) -> Iterator[str]:
    """In order of name. What looks meant as a recording is listed even if broken, so that it is reported."""

    def refuse(error: OSError) -> None:
        raise RungwatchError(f"{error.filename}: cannot be read ({error.strerror}). Check its permissions.")

    visited = set()
    for place, folders, files in os.walk(folder, onerror=refuse, followlinks=True):
        if os.path.realpath(place) in visited:
            folders.clear()
            continue
        visited.add(os.path.realpath(place))
        folders[:] = _in_order(folders)
        frames = {name for name in files if OPENPOSE_FRAME.fullmatch(name)}
        if frames:
            yield place
        names = (os.path.join(place, name) for name in _in_order(set(files) - frames))  # noqa: PTH118
        yield from filter(_is_recording, names)


def _in_order(names: Iterable[str]) -> list[str]:
    """Without hidden and temporary files, and with part2 before part10."""
    visible = sorted(name for name in names if not name.startswith((".", "~$", "__MACOSX")))
    return sorted(visible, key=lambda name: re.sub(r"\d+", lambda number: number[0].zfill(20), name))


def _is_recording(path: str) -> bool:
    name = path.lower()
    if name.endswith(_ALWAYS):
        return True
    if not name.endswith(_TABLES + _IF_RECOGNISED) or name.endswith("_angles.txt"):
        return False
    probe = Probe(path)
    try:
        if recognise(probe):
            return True
        return name.endswith(_TABLES) and not _is_labels(read_table(path, _is_labels).keys)
    except RungwatchError:
        return name.endswith(_TABLES) and not probe.path.name.lower().startswith("labels.")


def _is_labels(keys: list[str]) -> bool:
    """Labels and events often lie beside the recordings."""
    return not _LABEL_KEYS.isdisjoint(keys)


def recording_named(folder: Path, stem: str, other_than: Path) -> str | None:
    """The recording in `folder` called `stem` plus any suffix. A skeleton file comes before a video."""
    named = (
        path
        for path in sorted(folder.glob(f"{glob.escape(stem)}*"))
        if path.resolve() != other_than.resolve()
    )
    found = [
        str(path)
        for path in named
        if stem in (path.name, path.stem, Path(path.stem).stem if path.suffix == ".gz" else None)
        and (any(path.glob(OPENPOSE_FILES)) if path.is_dir() else _is_recording(str(path)))
    ]
    return min(found, key=lambda path: path.lower().endswith(tuple(VIDEO_SUFFIXES)), default=None)
