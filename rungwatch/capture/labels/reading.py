"""Reading labels, whichever tool wrote them."""

from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from unicodedata import normalize

from rungwatch.capture.files.probe import Probe
from rungwatch.capture.labels import audacity, boris, clips, table
from rungwatch.capture.labels.names import class_key, folded
from rungwatch.capture.options import DEFAULT_OPTIONS, ReadOptions
from rungwatch.errors import RungwatchError
from rungwatch.skeleton.labels import Label
from rungwatch.tables import read_table

LabelPaths = str | Path | Iterable[str | Path]
_Reader = Callable[[ReadOptions], list[Label]]


@dataclass(frozen=True)
class LabelFile:
    path: str
    format: str
    labels: list[Label]

    @property
    def is_timed_by_video(self) -> bool:
        """An annotation tool counts from the start of its video, whatever the recording's clock reads."""
        return self.format not in ("table", "events", "clips")


def read_labels(paths: LabelPaths, options: ReadOptions = DEFAULT_OPTIONS) -> list[Label]:
    """The labels in a table, an ELAN, BORIS, Label Studio or Audacity file, a folder, or several of those."""
    return [label for file in read_label_files(paths, options) for label in file.labels]


def read_label_files(paths: LabelPaths, options: ReadOptions = DEFAULT_OPTIONS) -> list[LabelFile]:
    files = []
    for path in [paths] if isinstance(paths, str | Path) else paths:
        files += _read_folder(Path(path), options) if Path(path).is_dir() else [_read_file(path, options)]
    # ReachSide among reach_side is a slip. As a class of its own it would take the other's events.
    classes: dict[str, str] = {}
    for name, _ in Counter(row.label for file in files for row in file.labels if row.label).most_common():
        classes.setdefault(class_key(name), name)
    # Ana and ana are one subject. As two, she would be both trained on and tested.
    spellings: dict[str, str] = {}
    for file in files:
        for at, row in enumerate(file.labels):
            file.labels[at] = replace(
                row,
                label=row.label and classes[class_key(row.label)],
                subject=row.subject
                and spellings.setdefault(folded(row.subject), normalize("NFKC", row.subject)),
            )
    return files


def recognise_labels(path: str | Path) -> tuple[str, _Reader] | None:
    """The name of the file's format and its reader, if it is a labels file."""
    probe = Probe(path)
    if probe.is_foreign:
        return None
    if probe.head.startswith("<") and not probe.head.lower().startswith("<!doctype html"):
        from rungwatch.capture.labels import elan

        return "ELAN", lambda options: elan.read(path, options)
    if probe.is_json:
        from rungwatch.capture.labels import label_studio

        is_studio = probe.has_json_key("timelinelabels", "annotations", "annotation", "annotation_id")
        return ("Label Studio", lambda options: label_studio.read(path, options)) if is_studio else None
    found = read_table(path, lambda keys: table.is_header(keys) or boris.is_header(keys))
    if boris.is_header(found.keys):
        return "BORIS", lambda options: boris.read(found, options)
    if table.is_header(found.keys):
        kind = "events" if {"score", "unsafe"} <= set(found.keys) else "table"
        return kind, lambda options: table.read(found, options)
    return ("Audacity", lambda options: audacity.read(found, options)) if audacity.recognises(found) else None


def labels_format(path: Path) -> str | None:
    """The name of the file's format, if it is a readable labels file."""
    with suppress(RungwatchError):
        if path.is_file() and (recognised := recognise_labels(path)):
            return recognised[0]
    return None


def may_hold_labels(path: Path) -> bool:
    """Whether writing over the file could lose somebody's labels. Rungwatch's own events do not count."""
    try:
        recognised = recognise_labels(path) if path.is_file() else None
    except RungwatchError as error:
        # Rungwatch writes no code page, so a person saved this.
        return isinstance(error.__cause__, UnicodeError) and path.suffix.lower() in (".csv", ".tsv")
    if not recognised or recognised[0] == "events":
        return False
    return recognised[0] != "ELAN" or 'AUTHOR="Rungwatch"' not in Probe(path).head


def _read_file(path: str | Path, options: ReadOptions) -> LabelFile:
    if not (recognised := recognise_labels(path)):
        raise RungwatchError(
            f"{path}: is not a labels file. A table needs the header recording,start,end,label; "
            "ELAN, BORIS, Label Studio and Audacity files are read as they are."
        )
    return LabelFile(str(path), recognised[0], recognised[1](options))


def _read_folder(folder: Path, options: ReadOptions) -> list[LabelFile]:
    """Its labels table; or else its annotation tools' files, one a recording; or else its clips."""
    files = sorted(path for path in folder.glob("[!.~]*") if path.is_file())
    if tables := [path for path in files if path.name.lower() in ("labels.csv", "labels.tsv", "labels.xlsx")]:
        if len(tables) > 1:
            raise RungwatchError(
                f"{folder}: holds both {tables[0].name} and {tables[1].name}. Name the one to use."
            )
        return [_read_file(tables[0], options)]
    annotated = [_read_file(path, options) for path in files if _is_from_a_tool(path)]
    return annotated or [LabelFile(str(folder), "clips", clips.read(folder))]


def _is_from_a_tool(path: Path) -> bool:
    if path.suffix.lower() in (".txt", ".json", ".csv", ".tsv", ".xlsx"):
        return labels_format(path) not in (None, "table", "events")
    return path.suffix.lower() == ".eaf"
