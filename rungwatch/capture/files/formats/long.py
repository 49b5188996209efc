"""Tables in long form, with a row a joint."""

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
ROWS_AHEAD = 3_000_000
"""A table that is in order of time for this long, about an hour of one Kinect, is read in pieces."""
MAX_UNSORTED_ROWS = 15_000_000
_MAX_EMPTY_SHARE = 0.98


def recognises(probe: Probe) -> bool:
    return probe.may_be_table and is_long_header(probe.table.keys)


def read(probe: Probe, options: ReadOptions) -> Iterator[Rows]:
    table, path = probe.table, probe.name
    joint, person, clock = table.find(*JOINT_KEYS), table.find(*PERSON_KEYS), Clock(table, options)
    if not (joint and is_long_header(table.keys) and clock.numbers + clock.text):
        raise RungwatchError(f"{path}: long form needs the columns time (or frame), joint, x and y.")
    parsed = {key: column for key in table.keys if (column := parse_column(key)) and not column.joint}
    names = {column.kind: str(table.find(key)) for key, column in parsed.items()}
    axes = [names[axis] for axis in "xyz" if axis in names]
    kind = next((kind for kind in CONFIDENCE_KINDS if kind in names), None)
    scores, scale = [names[kind]] if kind else [], confidence.scale_for(kind)
    worded = [name for name in scores if confidence.is_worded(table.sample(name))]
    text = [joint, *clock.text, *worded, *([person] if person else [])]

    def batches() -> Iterator[pl.DataFrame]:
        for batch in table.batches(axes + clock.numbers + ([] if worded else scores), text):
            batch = batch.with_columns(confidence.from_state_names(batch[name], path) for name in worded)
            yield batch.select(
                time=clock.times(batch),
                person=batch[person] if person else pl.lit(None, pl.String),
                joint=batch[joint],
                values=np.ascontiguousarray(matrix(batch, axes + scores)),
            )

    joints: _Joints | None = None
    for cells in _whole_frames(batches(), path):
        joints = joints or _Joints(cells["joint"], path, options)
        bodies, values = _gathered(cells.with_columns(joints.places(cells["joint"])), joints)
        yield Rows(
            bodies["time"].to_numpy(),
            values[..., : len(axes)],
            joints.names,
            scale(values[..., -1]) if scores else None,
            people(bodies["person"], values[..., : len(axes)], path),
            unit=next((column.unit for column in parsed.values() if column.unit), None),
            layout=joints.layout or ("mediapipe" if kind == VISIBILITY and len(axes) == 3 else None),
            started=clock.started,
            notes=(*clock.notes, *table.notes),
            share_read=table.share_read,
        )


def _whole_frames(batches: Iterator[pl.DataFrame], path: str) -> Iterator[pl.DataFrame]:
    """Pieces that split no frame. Rows in any other order than by time come as one piece."""
    held, rows, is_sorted, latest, wanted = list[pl.DataFrame](), 0, True, -np.inf, ROWS_AHEAD
    for batch in batches:
        time = batch["time"].to_numpy()
        is_sorted &= bool((np.diff(time, prepend=latest) >= 0).all())
        rows, latest = rows + batch.height, time[-1]
        if is_sorted and rows > wanted and (cut := int(np.searchsorted(time, latest))):
            yield pl.concat([*held, batch[:cut]])
            held, batch, rows, wanted = [], batch[cut:], batch.height - cut, 0
        held.append(batch)
        if rows > MAX_UNSORTED_ROWS:
            raise RungwatchError(f"{path}: is too long to sort in memory. Sort its rows by time.")
    if held:
        yield pl.concat(held)


class _Joints:
    """The joints that a table's first rows name or number."""

    def __init__(self, column: pl.Series, path: str, options: ReadOptions) -> None:
        self._path = path
        spellings: dict[str, str] = {}
        for name in as_names(self._distinct(column)):
            spellings.setdefault(_key(name), name)
        self._keys, self.layout = list(spellings), None
        if spellings and all(key.isdigit() for key in spellings):
            self._keys.sort(key=lambda key: key.zfill(9))
            self.layout = choose_layout(path, len(spellings), options.layout, ("mediapipe",))
        self.names = LAYOUTS[self.layout] if self.layout else standard_names(list(spellings.values()))

    def places(self, column: pl.Series) -> pl.Series:
        """Each row's joint, as a place in `names`."""
        typed = self._distinct(column)
        keys = [_key(name) for name in as_names(typed)]
        if not set(keys) <= set(self._keys):
            raise self.scattered()
        return column.replace_strict(
            typed, [*map(self._keys.index, keys)], default=None, return_dtype=pl.Int32
        )

    def scattered(self) -> RungwatchError:
        return RungwatchError(f"{self._path}: its frames do not share one set of joints. Check their names.")

    def _distinct(self, column: pl.Series) -> pl.Series:
        typed = column.drop_nulls().unique(maintain_order=True)
        if len(typed) > MAX_JOINTS:
            raise self.scattered()
        return typed


def _key(name: str) -> str:
    return column_key(name).replace("_", "")


def _gathered(cells: pl.DataFrame, joints: _Joints) -> tuple[pl.DataFrame, np.ndarray]:
    """The bodies in order of time, and their values as (bodies, joints, numbers)."""
    filled, joint = cells["joint"].is_not_null().to_numpy(), cells["joint"].drop_nulls().to_numpy()
    # A joint that comes again in one frame is another body's. That is rare, and slow to work out.
    for turn in (pl.lit(0), pl.int_range(pl.len()).over("time", "person", "joint")):
        bodies, body = _bodies(cells.with_columns(turn=turn))
        if cells.height < (1 - _MAX_EMPTY_SHARE) * bodies.height * len(joints.names):
            raise joints.scattered()
        if np.bincount(body[filled].astype(np.int64) * len(joints.names) + joint).max(initial=0) <= 1:
            break
    numbers = cells["values"].to_numpy()
    values = np.full((bodies.height, len(joints.names), numbers.shape[1]), np.nan, np.float32)
    values[body[filled], joint] = numbers[filled]
    return bodies, values


def _bodies(cells: pl.DataFrame) -> tuple[pl.DataFrame, np.ndarray]:
    """The distinct bodies, and the body of each cell. Neighbouring cells of one body are looked up once."""
    key = ["time", "person", "turn"]
    changes = pl.any_horizontal(pl.col(key).ne_missing(pl.col(key).shift()))
    is_first = cells.select(changes).to_series()
    firsts = cells.select(key).filter(is_first)
    bodies = firsts.unique(maintain_order=True).sort("time", maintain_order=True).with_row_index()
    found = firsts.join(bodies, on=key, nulls_equal=True, maintain_order="left")["index"].to_numpy()
    return bodies, found[is_first.to_numpy().cumsum() - 1]
