"""Editing a labels table in place, and leaving whatever else it holds as it is."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from rungwatch.capture.labels import read_labels, write_labels
from rungwatch.capture.labels.reading import recognise_labels
from rungwatch.capture.labels.table import other_columns
from rungwatch.capture.options import ReadOptions
from rungwatch.errors import RungwatchError
from rungwatch.skeleton.labels import UNREVIEWED, Label
from rungwatch.tables import check_table_path

_Cells = dict[str, str | None]


@dataclass(frozen=True)
class Edit:
    removed: Sequence[Label]
    added: Sequence[Label]


class LabelsFile:
    """It is read again for every edit, so that another tab's or a spreadsheet's changes are kept."""

    def __init__(self, path: Path, options: ReadOptions) -> None:
        check_table_path(path)
        self.path, self._options = path, options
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
            return real_path(row.recording), row.label, *times, row.person, (row.subject or "").casefold()

        labels = self.read()
        rows = list(zip(labels, other_columns(self.path) if labels else [], strict=True))
        blank: _Cells = dict.fromkeys(rows[0][1] if rows else ())
        for edit in edits:
            unwanted = set(map(key, edit.removed))
            gone = [row for row in rows if key(row[0]) in unwanted]
            rows = [row for row in rows if key(row[0]) not in unwanted]
            present = {key(label) for label, _ in rows}
            rows += [(new, _inherited(new, gone) or blank) for new in edit.added if key(new) not in present]
        # An edited recording's rows go together, in order of time, where its first one was.
        edited = {real_path(row.recording) for edit in edits for row in (*edit.removed, *edit.added)}
        places = {real_path(row.recording): at for at, row in reversed(list(enumerate(labels)))}

        def place(numbered: tuple[int, tuple[Label, _Cells]]) -> tuple[float, float]:
            at, (label, _) = numbered
            path = real_path(label.recording)
            return (places.get(path, len(labels)), label.start or 0) if path in edited else (at, 0)

        rows = [row for _, row in sorted(enumerate(rows), key=place)]
        write_labels([label for label, _ in rows], self.path, [cells for _, cells in rows])


def _inherited(new: Label, gone: Sequence[tuple[Label, _Cells]]) -> _Cells | None:
    """The user's own cells, such as a note, follow a row whose times or class are changed."""
    for old, cells in gone:
        if (old.label == UNREVIEWED) != (new.label == UNREVIEWED):
            continue
        if old.start is None or old.end is None or new.start is None or new.end is None:
            return cells
        if old.start < new.end and new.start < old.end:
            return cells
    return None
