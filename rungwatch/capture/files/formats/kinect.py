"""Tables of bare numbers, as Kinect recorders write them: perhaps a time, then each joint in turn."""

from collections.abc import Iterator

from rungwatch.capture.files import confidence
from rungwatch.capture.files.probe import Probe
from rungwatch.capture.files.rows import Rows
from rungwatch.capture.files.timing import Clock
from rungwatch.capture.files.wide import WideColumns, read_wide
from rungwatch.capture.options import ReadOptions
from rungwatch.errors import RungwatchError
from rungwatch.skeleton.body import BODY_JOINTS
from rungwatch.skeleton.layouts import IMAGE_LAYOUTS, LAYOUTS, choose_layout
from rungwatch.tables import Table


def recognises(probe: Probe) -> bool:
    return (
        probe.may_be_table and not probe.table.has_header and len(probe.table.names) >= 2 * len(BODY_JOINTS)
    )


def read(probe: Probe, options: ReadOptions) -> Iterator[Rows]:
    table = probe.table
    count, each = _shape(table, options.layout)
    # Kinect v2 shares its 25 with OpenPose, but only Kinect has four numbers a joint.
    layout = choose_layout(
        table.path, count, options.layout, ("kinect1", "kinect2") if each == 4 else ("kinect1",)
    )
    leading = len(table.names) - count * each
    joints = [table.names[at : at + each] for at in range(leading, len(table.names), each)]
    dims = 2 if each == 2 or (each == 3 and layout in IMAGE_LAYOUTS) else 3
    columns = WideColumns(
        LAYOUTS[layout],
        [name for joint in joints for name in joint[:dims]],
        {at: joint[-1] for at, joint in enumerate(joints) if each > dims},
        confidence.from_states if layout.startswith(("kinect", "azure")) else confidence.from_scores,
        layout=layout,
    )
    return read_wide(table, columns, Clock(table, options, table.names[0] if leading else None))


def _shape(table: Table, layout: str | None) -> tuple[int, int]:
    """How many joints a row has, and how many numbers each."""
    width = len(table.names)
    counts = [len(LAYOUTS[name]) for name in ([layout] if layout else []) + list(LAYOUTS)]
    for count in counts:
        for each in (3, 4, 2):
            if width - count * each in (0, 1):
                return count, each
    raise RungwatchError(
        f"{table.path}: has {width} columns and no header, which fits no layout. "
        "Add a header such as time,head_x,head_y,head_z,..."
    )
