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
from rungwatch.skeleton.layouts import IMAGE_LAYOUTS, LAYOUTS
from rungwatch.tables import Table


def recognises(probe: Probe) -> bool:
    return (
        probe.may_be_table and not probe.table.has_header and len(probe.table.names) >= 2 * len(BODY_JOINTS)
    )


def read(probe: Probe, options: ReadOptions) -> Iterator[Rows]:
    table = probe.table
    layout, each = _shape(table, options.layout)
    count = len(LAYOUTS[layout])
    leading = len(table.names) - count * each
    joints = [table.names[at : at + each] for at in range(leading, len(table.names), each)]
    dims = 2 if each == 2 or (each == 3 and layout in IMAGE_LAYOUTS) else 3
    columns = WideColumns(
        LAYOUTS[layout],
        [name for joint in joints for name in joint[:dims]],
        {at: joint[-1] for at, joint in enumerate(joints) if each > dims},
        confidence.from_states if layout.startswith(("kinect", "azure")) else confidence.AnyScale(),
        layout=layout,
    )
    return read_wide(table, columns, Clock(table, options, table.names[0] if leading else None))


def _shape(table: Table, named: str | None) -> tuple[str, int]:
    """The layout, and how many numbers a joint has. Only the Kinect's own can be told by their width."""
    width = len(table.names)
    fitting = {
        name: each
        for name, joints in LAYOUTS.items()
        for each in (2, 3, 4)
        if width - len(joints) * each in (0, 1)
    }
    has_states = all(cell[0] in "012" and not cell[1:].strip(".,0") for cell in table.sample(table.names[-1]))
    usual = "kinect2" if fitting.get("kinect2") == 4 and has_states else "kinect1"
    if (layout := named or usual) in fitting:
        return layout, fitting[layout]
    cause = f"which does not fit the layout '{named}'" if named else "so its joints are unknown"
    fix = f"Pass --layout {' or '.join(fitting)}, or add" if fitting else "Add"
    raise RungwatchError(
        f"{table.path}: has {width} columns and no header, {cause}. {fix} a header such as "
        "time,head_x,head_y,head_z,..."
    )
