"""Audacity's label tracks: start, end and text, with no header."""

import polars as pl

from rungwatch.capture.labels.names import annotated_recording, class_name
from rungwatch.capture.labels.table import elapsed, read_rows
from rungwatch.capture.options import ReadOptions
from rungwatch.errors import RungwatchError
from rungwatch.skeleton.labels import Label
from rungwatch.tables import Table
from rungwatch.tables.cells import is_value


def recognises(table: Table) -> bool:
    return (
        not table.has_header
        and len(table.names) == 3
        and all(is_value(cell) for name in table.names[:2] for cell in table.sample(name)[:1])
    )


def read(table: Table, options: ReadOptions) -> list[Label]:
    fields = ("start", "end", "label")
    frame = read_rows(table, dict(zip(fields, table.names, strict=True)), fields)
    frame = frame.filter(pl.col("start").ne_missing("\\"))  # Such a line holds a range of frequencies.
    recording = annotated_recording(table.path, None, options)
    starts, ends = (elapsed(frame[field], table.path).tolist() for field in ("start", "end"))
    labels = []
    for start, end, text in zip(starts, ends, frame["label"], strict=True):
        if not text or not abs(start) + abs(end) < float("inf") or end < start:
            raise RungwatchError(
                f"{table.path}: the label at {start:g} s lacks a name or an end. Mend that row."
            )
        labels.append(Label(recording, class_name(text), start, end))
    return labels
