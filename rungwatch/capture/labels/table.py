"""The labels table: recording, start, end, label, subject, person."""

import math
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

from rungwatch.capture.labels.names import annotated_recording, class_name, listed_path
from rungwatch.capture.options import ReadOptions
from rungwatch.errors import RungwatchError
from rungwatch.skeleton.labels import Label
from rungwatch.tables import Table, read_table, write_table
from rungwatch.tables.cells import as_names, is_value
from rungwatch.tables.clock import seconds

MAX_LABELS = 250_000
_LABEL = ("label", "labels", "class", "action", "activity")
_RECORDING = ("recording", "recordings", "file", "filename", "file_name", "path", "video")
_START, _END = (
    tuple(
        f"{word}{time}{unit}"
        for word in words
        for time in ("", "_time", "time")
        for unit in ("", "_s", "_sec", "_seconds")
    )
    for words in (("start", "begin", "onset"), ("end", "stop", "finish", "offset"))
)
_COLUMNS = {
    "recording": _RECORDING,
    "start": _START,
    "end": _END,
    "label": _LABEL,
    "subject": tuple(
        f"{word}{ending}"
        for word in ("subject", "participant", "worker", "performer")
        for ending in ("", "s", "_id", "id", "_name")
    ),
    "person": ("person", "person_id", "track", "track_id"),
}
_TIME_LIKE = re.compile(r"(start|begin|onset|end|stop|offset|from|to|duration|time)(_|$)")


def is_header(keys: list[str]) -> bool:
    return any(key in _LABEL for key in keys) and any(key in _RECORDING + _START for key in keys)


def read(table: Table, options: ReadOptions) -> list[Label]:
    found = find_columns(table, _COLUMNS)
    # Without times every row would pass for a whole clip.
    if ("start" in found) != ("end" in found) or ("start" not in found and _may_hold_times(table, found)):
        raise RungwatchError(
            f"{table.path}: needs the columns 'start' and 'end', in seconds or mm:ss.s, and empty for a "
            f"whole file. It has: {', '.join(table.names)}."
        )
    frame = read_rows(table, found, _COLUMNS)
    frame = frame.with_columns(as_names(frame[field]) for field in ("subject", "person"))
    start, end = (elapsed(frame[field], table.path) for field in ("start", "end"))
    path_of = cache(lambda typed: listed_path(table.path, typed))
    only = None if "recording" in found else annotated_recording(table.path, None, options)
    if only and not options.recording and not Path(only).exists():
        raise RungwatchError(
            f"{table.path}: needs a column 'recording', or pass --recording. "
            f"It has: {', '.join(table.names)}."
        )
    labels = []
    for row, first, last in zip(frame.iter_rows(named=True), start.tolist(), end.tolist(), strict=True):
        if only is None and row["recording"] is None:
            raise _bad_row(table, row, "names no recording. Fill it in on every row")
        is_whole = math.isnan(first) and math.isnan(last)
        if not is_whole and not -math.inf < first < last < math.inf:
            raise _bad_row(
                table, row, "needs a start and a later end, or neither if it is about the whole file"
            )
        if not is_whole and not class_name(row["label"] or ""):
            raise _bad_row(table, row, "has times but no label. Fill it in, or remove the row")
        labels.append(
            Label(
                only or path_of(row["recording"]),
                class_name(row["label"] or "") or None,
                None if is_whole else first,
                None if is_whole else last,
                row["subject"],
                row["person"],
            )
        )
    return labels


def _may_hold_times(table: Table, found: dict[str, str]) -> bool:
    """Whether other columns are named like times, or two of them hold only numbers or times."""
    if any(map(_TIME_LIKE.match, table.keys)):
        return True
    samples = [table.sample(name) for name in table.names if name not in found.values()]
    return sum(bool(sample) and all(map(is_value, sample)) for sample in samples) > 1


def other_columns(path: str | Path) -> list[dict[str, str | None]]:
    """For each label of a labels table, its cells in the user's own columns, such as notes."""
    table = read_table(path, is_header)
    known = list(find_columns(table, _COLUMNS).values())
    rows = table.read(text=table.names).to_dicts()
    labelled = [row for row in rows if any(row[name] for name in known)]
    return [{name: cell for name, cell in row.items() if name not in known} for row in labelled]


def find_columns(table: Table, spellings: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """The table's column for each field that it has."""
    return {field: name for field, keys in spellings.items() if (name := table.find(*keys))}


def read_rows(table: Table, columns: dict[str, str], fields: Iterable[str]) -> pl.DataFrame:
    """A text column for each of `fields`, from the table's column that `columns` names, or else empty."""
    batches, count = [pl.DataFrame(schema=dict.fromkeys(columns, pl.String))], 0
    for batch in table.batches(text=list(columns.values())):
        batches.append(batch.rename({name: field for field, name in columns.items()}))
        if (count := count + batch.height) > MAX_LABELS:
            raise RungwatchError(f"{table.path}: has over {MAX_LABELS:,} labels. Split it.")
    absent = [pl.lit(None, pl.String).alias(field) for field in fields if field not in columns]
    return pl.concat(batches).with_columns(absent)


def elapsed(column: pl.Series, where: str) -> np.ndarray:
    """Seconds, NaN where the cell is empty."""
    times, date = seconds(column, where)
    if date is not None:
        raise RungwatchError(
            f"{where}: '{column.name}' holds dates. Give times on the recording's own clock, "
            "as seconds or mm:ss.s."
        )
    return times


def write_labels(
    labels: Iterable[Label], path: str | Path, other: Sequence[Mapping[str, str | None]] | None = None
) -> None:
    """Write a labels table, with each recording's path relative to it. `other` adds cells to each row."""
    folder = Path(path).absolute().parent
    rows = [
        (relative_path(row.recording, folder), row.start, row.end, row.label, row.subject, row.person)
        for row in labels
    ]
    schema = {name: pl.Float64 if name in ("start", "end") else pl.String for name in _COLUMNS}
    frame = pl.DataFrame(rows, schema, orient="row").with_columns(pl.col("start", "end").round(6))
    if frame["person"].is_null().all():
        frame = frame.drop("person")
    for name in dict.fromkeys(name for cells in other or () for name in cells):
        frame = frame.with_columns(pl.Series(name, [cells.get(name) for cells in other or ()], pl.String))
    write_table(frame, path, for_excel=not frame.write_csv().isascii())


def relative_path(recording: str, folder: Path) -> str:
    """The recording's path as a labels table in `folder` gives it."""
    path = Path(recording).absolute()
    path = path.parent.resolve() / path.name
    return Path(
        os.path.relpath(path, folder.resolve()) if path.drive == folder.resolve().drive else path
    ).as_posix()


def _bad_row(table: Table, row: dict[str, str | None], problem: str) -> RungwatchError:
    cells = ",".join((row[field] or "")[:60] for field in ("recording", "start", "end", "label"))
    return RungwatchError(f"{table.path}: the row '{cells}' {problem}.")
