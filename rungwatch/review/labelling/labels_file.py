"""Editing a labels table in place, and leaving whatever else it holds as it is."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from rungwatch.capture.labels import read_labels, write_labels
from rungwatch.capture.labels.names import class_key
from rungwatch.capture.labels.reading import labels_format, recognise_labels
from rungwatch.capture.labels.table import other_columns
from rungwatch.capture.options import ReadOptions
from rungwatch.errors import RungwatchError
from rungwatch.skeleton.labels import UNREVIEWED, Label
from rungwatch.tables import check_table_path

_Cells = dict[str, str | None]


class _Row(NamedTuple):
    label: Label
    cells: _Cells
    """In the user's own columns, such as notes."""
    line: int


@dataclass(frozen=True)
class Edit:
    removed: Sequence[Label]
    added: Sequence[Label]


class LabelsFile:
    """It is read again for every edit, so that another tab's or a spreadsheet's changes are kept."""

    def __init__(self, path: Path, options: ReadOptions) -> None:
        check_table_path(path)
        self.path, self._options = path, options
        if labels_format(path) == "events":
            raise RungwatchError(
                f"{path}: holds a scan's events, and not labels. To check detections, pass the recordings "
                "with --model, and save to another file."
            )
        self.read()

    def read(self) -> list[Label]:
        if not self.path.exists() or not self.path.stat().st_size:
            return []
        recognised = recognise_labels(self.path)
        if not recognised or recognised[0] != "table":
            raise RungwatchError(
                f"{self.path}: is not a table of recording, start, end and label, so it would be "
                "overwritten. Name another labels file with -o."
            )
        return read_labels(self.path, self._options)

    def rows_of(self, recording: str) -> list[Label]:
        real_path = cache(os.path.realpath)
        return [row for row in self.read() if real_path(row.recording) == real_path(recording)]

    def apply(self, edits: Sequence[Edit]) -> None:
        real_path = cache(os.path.realpath)

        def key(row: Label) -> tuple:
            times = (time if time is None else round(time, 6) for time in (row.start, row.end))
            label = class_key(row.label or "")
            return real_path(row.recording), label, *times, row.person, (row.subject or "").casefold()

        rows = self._rows()
        blank: _Cells = dict.fromkeys(rows[0].cells if rows else ())
        first_lines = {real_path(row.label.recording): row.line for row in reversed(rows)}
        last_line, edited = len(rows), set()
        for edit in edits:
            unwanted = set(map(key, edit.removed))
            gone = [row for row in rows if key(row.label) in unwanted]
            rows = [row for row in rows if key(row.label) not in unwanted]
            present = {key(row.label) for row in rows}
            added = [label for label in edit.added if key(label) not in present]
            rows += [_Row(label, _inherited(label, gone) or blank, last_line) for label in added]
            edited |= {real_path(label.recording) for label in added}

        def place(row: _Row) -> tuple[int, float]:
            """An edited recording's rows go together, in order of time, where its first one was."""
            path = real_path(row.label.recording)
            return (
                (first_lines.get(path, last_line), row.label.start or 0) if path in edited else (row.line, 0)
            )

        rows.sort(key=place)
        write_labels([row.label for row in rows], self.path, [row.cells for row in rows])

    def _rows(self) -> list[_Row]:
        labels = self.read()
        pairs = zip(labels, other_columns(self.path) if labels else [], strict=True)
        return [_Row(label, cells, line) for line, (label, cells) in enumerate(pairs)]


def _inherited(new: Label, gone: Sequence[_Row]) -> _Cells | None:
    """The user's own cells follow a row whose times or class are changed."""
    for old, cells, _ in gone:
        if (old.label == UNREVIEWED) != (new.label == UNREVIEWED):
            continue
        if old.start is None or old.end is None or new.start is None or new.end is None:
            return cells
        if old.start < new.end and new.start < old.end:
            return cells
    return None
