"""Tables in long form, with a row a joint. They are read whole, since the rows may be in any order."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from rungwatch.capture.files import confidence
from rungwatch.capture.files.columns import (
    CONFIDENCE_KINDS,
    JOINT_KEYS,
    PERSON_KEYS,
    VISIBILITY,
    is_long_header,
    parse_column,
)
from rungwatch.capture.files.joint_names import standard_names
from rungwatch.capture.files.probe import Probe
from rungwatch.capture.files.rows import Rows
from rungwatch.capture.files.timing import Clock
from rungwatch.capture.files.wide import matrix, people
from rungwatch.capture.options import ReadOptions
from rungwatch.errors import RungwatchError
from rungwatch.skeleton.layouts import LAYOUTS, choose_layout
from rungwatch.tables import column_key
from rungwatch.tables.cells import as_names

MAX_JOINTS = 600
_MAX_EMPTY_SHARE = 0.98


def recognises(probe: Probe) -> bool:
    return probe.may_be_table and is_long_header(probe.table.keys)


def read(probe: Probe, options: ReadOptions) -> Iterator[Rows]:
    table = probe.table
    joint, person, clock = table.find(*JOINT_KEYS), table.find(*PERSON_KEYS), Clock(table, options)
    if not (joint and is_long_header(table.keys) and clock.numbers + clock.text):
        raise RungwatchError(f"{table.path}: long form needs the columns time (or frame), joint, x and y.")
    parsed = {key: column for key in table.keys if (column := parse_column(key)) and not column.joint}
    names = {column.kind: str(table.find(key)) for key, column in parsed.items()}
    axes = [names[axis] for axis in "xyz" if axis in names]
    kind = next((kind for kind in CONFIDENCE_KINDS if kind in names), None)
    scores = [names[kind]] if kind else []
    worded = [name for name in scores if confidence.is_worded(table.sample(name))]
    text = [joint, *clock.text, *worded, *([person] if person else [])]
    frame = table.read(axes + clock.numbers + ([] if worded else scores), text)
    if not frame.height:
        return
    frame = frame.with_columns(confidence.from_state_names(frame[name], table.path) for name in worded)

    typed = frame[joint].drop_nulls().unique(maintain_order=True)
    if len(typed) > MAX_JOINTS:
        raise _scattered(table.path, joint, len(typed))
    # HEAD and Head are one joint, as are 3 and 3.0.
    keys = {
        name: column_key(plain).replace("_", "") for name, plain in zip(typed, as_names(typed), strict=True)
    }
    spellings = dict(zip(reversed(keys.values()), reversed(as_names(typed).to_list()), strict=True))
    listed = list(dict.fromkeys(spellings[key] for key in keys.values()))
    layout = "mediapipe" if kind == VISIBILITY and len(axes) == 3 else None
    if listed and all(name.isdigit() for name in listed):
        listed.sort(key=lambda name: name.zfill(9))
        layout = choose_layout(table.path, len(listed), options.layout, ("mediapipe",))
    places = {name: listed.index(spellings[key]) for name, key in keys.items()}
    cells = pl.DataFrame(
        {"time": clock.times(frame), "joint": frame[joint].replace_strict(places, return_dtype=pl.Int32)}
    )
    cells = cells.with_columns(person=frame[person] if person else pl.lit(None, pl.String))
    bodies, body_of_cell = _bodies(cells)
    if frame.height < (1 - _MAX_EMPTY_SHARE) * bodies.height * len(listed):
        raise _scattered(table.path, joint, len(listed))

    filled = cells["joint"].is_not_null().to_numpy()
    values = np.full((bodies.height, len(listed), len(axes + scores)), np.nan, np.float32)
    values[body_of_cell[filled], cells["joint"].drop_nulls().to_numpy()] = matrix(frame, axes + scores)[
        filled
    ]
    positions = values[..., : len(axes)]
    yield Rows(
        bodies["time"].to_numpy(),
        positions,
        LAYOUTS[layout] if layout and listed and listed[0].isdigit() else standard_names(listed),
        confidence.scale_for(kind)(values[..., -1]) if scores else None,
        people(bodies["person"], positions, table.path),
        unit=next((column.unit for column in parsed.values() if column.unit), None),
        layout=layout,
        started=clock.started,
        notes=(*clock.notes, *table.notes),
    )


def _scattered(path: str, column: str, count: int) -> RungwatchError:
    return RungwatchError(f"{path}: '{column}' has {count} names, which few frames share. Check it.")


def _bodies(cells: pl.DataFrame) -> tuple[pl.DataFrame, np.ndarray]:
    """The bodies in order of time, and the body of each cell. A joint that comes again is another body's."""
    key = ["time", "person", "turn"]
    is_repeated = cells.is_duplicated().any()
    cells = cells.with_columns(
        turn=pl.int_range(pl.len()).over("time", "person", "joint") if is_repeated else 0
    )
    bodies = cells.select(key).unique(maintain_order=True).sort("time", maintain_order=True).with_row_index()
    return bodies, cells.join(bodies, on=key, nulls_equal=True, maintain_order="left")["index"].to_numpy()
