"""Tables with a row a body and columns that name or number the joints, the recording table among them."""

import re
from collections.abc import Iterator

from rungwatch.capture.files import confidence
from rungwatch.capture.files.columns import (
    CONFIDENCE_KINDS,
    PERSON_KEYS,
    VISIBILITY,
    is_wide_header,
    parse_column,
)
from rungwatch.capture.files.joint_names import standard_names
from rungwatch.capture.files.probe import Probe
from rungwatch.capture.files.rows import Rows
from rungwatch.capture.files.timing import Clock
from rungwatch.capture.files.wide import WideColumns, read_wide
from rungwatch.capture.options import ReadOptions
from rungwatch.errors import RungwatchError
from rungwatch.skeleton.body import BODY_JOINTS
from rungwatch.skeleton.layouts import LAYOUTS, choose_layout
from rungwatch.tables import Table

_WORN_SENSOR = re.compile(r"(^|_)(acc|gyr|mag)")
_VTT_KEYS = {"frame_number", "timestamp", "x_0", "prob_16"}
"""VTT-ConIoT: COCO joints with heat-map scores, and milliseconds."""


def recognises(probe: Probe) -> bool:
    return probe.may_be_table and is_wide_header(probe.table.keys)


def read(probe: Probe, options: ReadOptions) -> Iterator[Rows]:
    table = probe.table
    if not is_wide_header(table.keys):
        raise RungwatchError(f"{table.path}: has no header with columns such as head_x and head_y. Add one.")
    is_vtt = _VTT_KEYS.issubset(table.keys)
    found, unit = _columns_by_joint(table)
    kinds = {kind for columns in found.values() for kind in columns}
    layout = "mediapipe" if VISIBILITY in kinds and "z" in kinds else None
    if all(name.isdigit() for name in found):
        found = dict(sorted(found.items(), key=lambda item: item[0].zfill(9)))
        usual = ("coco17",) if is_vtt else ("mediapipe",)
        layout = choose_layout(table.path, len(found), options.layout, usual)
        joints = LAYOUTS[layout]
    else:
        joints = standard_names(list(found))
    if all(_WORN_SENSOR.search(joint) for joint in joints):
        raise RungwatchError(f"{table.path}: holds worn sensors and no skeleton. Use: rungwatch wearables")
    named = dict(zip(joints, found.values(), strict=True))
    axes = _axes(table.path, named)
    named = {joint: columns for joint, columns in named.items() if columns.keys() >= set(axes)}
    kind = next((kind for kind in CONFIDENCE_KINDS if kind in kinds), "")
    columns = WideColumns(
        tuple(named),
        [columns[axis] for columns in named.values() for axis in axes],
        {at: columns[kind] for at, columns in enumerate(named.values()) if kind in columns},
        confidence.from_heat if is_vtt else confidence.scale_for(kind),
        table.find(*PERSON_KEYS),
        unit,
        layout,
    )
    return read_wide(table, columns, Clock(table, options, unit="ms" if is_vtt else None))


def _columns_by_joint(table: Table) -> tuple[dict[str, dict[str, str]], str | None]:
    """Each joint's columns by kind, and the unit if the header gives one."""
    found: dict[str, dict[str, str]] = {}
    units = set()
    for key, name in zip(table.keys, table.names, strict=True):
        if (column := parse_column(key)) and column.joint:
            columns = found.setdefault(column.joint, {})
            if column.kind in columns:
                raise RungwatchError(
                    f"{table.path}: '{columns[column.kind]}' is there twice. Remove one column."
                )
            columns[column.kind] = name
            units.add(column.unit)
    if len(units := units - {None}) > 1:
        raise RungwatchError(f"{table.path}: its columns mix units of length. Convert them to one.")
    positioned = {joint: columns for joint, columns in found.items() if len(columns.keys() & set("xyz")) > 1}
    return positioned, next(iter(units), None)


def _axes(path: str, named: dict[str, dict[str, str]]) -> str:
    body = {joint: columns for joint, columns in named.items() if joint in BODY_JOINTS}
    axes = "xyz" if any("z" in columns for columns in body.values()) else "xy"
    for joint, columns in body.items():
        for axis in axes:
            if axis not in columns:
                raise RungwatchError(f"{path}: has no column {joint}_{axis}. Export it, or mend the header.")
    return axes
