"""Tables with a row a body, once it is known which column holds what."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from rungwatch.capture.files.confidence import Scale, from_state_names, is_worded
from rungwatch.capture.files.rows import MAX_NUMBERS_AT_ONCE, Rows
from rungwatch.capture.files.timing import Clock
from rungwatch.errors import RungwatchError
from rungwatch.skeleton.recording import NOBODY
from rungwatch.tables import Table
from rungwatch.tables.cells import as_names

_NUMBERS_AHEAD = 8_000_000
"""How far a table of several people is read ahead to see how it is sorted: about an hour of one Kinect."""


@dataclass(frozen=True)
class WideColumns:
    joints: tuple[str, ...]
    positions: list[str]
    """Each joint's x, y and perhaps z."""
    confidences: dict[int, str]
    """By joint."""
    scale: Scale
    person: str | None = None
    unit: str | None = None
    layout: str | None = None


def read_wide(table: Table, columns: WideColumns, clock: Clock) -> Iterator[Rows]:
    pieces = _pieces(table, columns, clock)
    return _whole_if_unsorted(pieces, table.path) if columns.person else pieces


def _whole_if_unsorted(pieces: Iterator[Rows], where: str) -> Iterator[Rows]:
    """A table that lists one person after another can be put in order only as a whole."""
    held, numbers, is_sorted = deque[Rows](), 0, True
    for rows in pieces:
        is_sorted &= bool((np.diff(rows.time, prepend=held[-1].time[-1] if held else -np.inf) >= 0).all())
        held.append(rows)
        numbers += rows.positions.size
        if is_sorted and numbers > _NUMBERS_AHEAD:
            break
        if numbers > MAX_NUMBERS_AT_ONCE:
            raise RungwatchError(f"{where}: is too long to sort in memory. Sort its rows by time.")
    if not is_sorted and all(rows.person is not None for rows in held):
        fields = ("time", "positions", "person", *(["confidence"] if held[0].confidence is not None else []))
        joined: dict[str, Any] = {name: np.concatenate([getattr(r, name) for r in held]) for name in fields}
        held = deque([replace(held[-1], **joined)])
    while held:
        yield held.popleft()
    yield from pieces


def _pieces(table: Table, columns: WideColumns, clock: Clock) -> Iterator[Rows]:
    scores = list(columns.confidences.values())
    worded = [name for name in scores if is_worded(table.sample(name))]
    numbers = columns.positions + clock.numbers + [name for name in scores if name not in worded]
    text = clock.text + worded + ([columns.person] if columns.person else [])
    for batch in table.batches(numbers, text):
        positions = matrix(batch, columns.positions).reshape(batch.height, len(columns.joints), -1)
        confidence = None
        if scores:
            batch = batch.with_columns(from_state_names(batch[name], table.path) for name in worded)
            confidence = np.ones(positions.shape[:2], np.float32)
            confidence[:, list(columns.confidences)] = columns.scale(matrix(batch, scores))
        yield Rows(
            clock.times(batch),
            positions,
            columns.joints,
            confidence,
            people(batch[columns.person], positions, table.path) if columns.person else None,
            unit=columns.unit,
            layout=columns.layout,
            started=clock.started,
            notes=(*clock.notes, *table.notes),
            share_read=table.share_read,
        )


def matrix(batch: pl.DataFrame, names: list[str]) -> np.ndarray:
    """(rows, columns) float32, NaN where empty. Each column is contiguous."""
    values = np.empty((len(names), batch.height), np.float32)
    with np.errstate(over="ignore"):
        for row, name in zip(values, names, strict=True):
            row[:] = batch.get_column(name).to_numpy()
    return values.T


def people(column: pl.Series, positions: np.ndarray, where: str) -> np.ndarray | None:
    """Each row's track, or None if the column names nobody."""
    names = as_names(column).replace("-1", None)  # As OpenPose marks a body without an identity.
    if names.null_count() == len(names):
        return None
    nameless = names.is_null().to_numpy()
    if np.nan_to_num(positions[nameless]).any():
        raise RungwatchError(
            f"{where}: some rows have joints but no '{column.name}'. Fill them in, or remove the column."
        )
    names = names.fill_null(NOBODY)
    distinct = names.unique()
    if (distinct.str.len_chars() > 100).any():
        raise RungwatchError(f"{where}: '{column.name}' holds a name of over 100 characters. Shorten it.")
    return np.array(distinct.to_list(), np.str_)[names.cast(pl.Enum(distinct)).to_physical().to_numpy()]
