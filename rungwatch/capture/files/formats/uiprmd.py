"""UI-PRMD's Kinect files: one of offsets from each joint's parent, and one of angles."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from rungwatch.capture.files.kinematics import Link, joint_positions
from rungwatch.capture.files.probe import Probe
from rungwatch.capture.files.rows import Rows
from rungwatch.capture.files.timing import kinect_rate
from rungwatch.capture.files.wide import matrix
from rungwatch.capture.options import ReadOptions
from rungwatch.errors import RungwatchError
from rungwatch.skeleton.layouts import UI_PRMD
from rungwatch.tables import Table, read_table
from rungwatch.tables.cells import as_numbers

_PARENTS = (-1, 0, 1, 2, 3, 4, 2, 6, 7, 8, 2, 10, 11, 12, 0, 14, 15, 16, 0, 18, 19, 20)
_WIDTH = 3 * len(UI_PRMD)


def recognises(probe: Probe) -> bool:
    if not probe.may_be_table or probe.table.has_header or len(probe.table.names) != _WIDTH:
        return False
    # The spine's joints sit straight above their parents, so their x offsets are nil.
    spine = [cell for at in (3, 6, 9) for cell in probe.table.sample(probe.table.names[at])]
    offsets = as_numbers(pl.Series(spine, dtype=pl.String))
    return "_angles" in probe.path.name.lower() or (offsets.abs() < 0.001).fill_null(False).all()


def read(probe: Probe, options: ReadOptions) -> Iterator[Rows]:
    offsets, angles = (_numbers(read_table(_partner(probe.path, kind))) for kind in ("positions", "angles"))
    if offsets.shape != angles.shape:
        raise RungwatchError(
            f"{probe.name}: has {offsets.shape[1]} frames of positions and {angles.shape[1]} of angles. "
            "Copy both files again."
        )
    links = [
        Link(parent, offsets[3 * at : 3 * at + 3], [(axis, angles[3 * at + axis]) for axis in (2, 0, 1)])
        for at, parent in enumerate(_PARENTS)
    ]
    positions = joint_positions(links, range(len(links)), offsets.shape[1])
    rate, notes = kinect_rate(options)
    yield Rows(np.arange(len(positions)) / rate, positions, UI_PRMD, unit="cm", layout="uiprmd", notes=notes)


def _partner(path: Path, kind: str) -> Path:
    """The two files lie together, or in the sibling folders Positions and Angles."""
    name = path.name.lower().replace("positions", kind).replace("angles", kind)
    if kind in name:
        for folder in (path.parent, path.resolve().parent.parent / kind.title()):
            if found := [other for other in folder.glob("*") if other.name.lower() == name]:
                return found[0]
    elif kind == "positions":
        return path
    raise RungwatchError(
        f"{path}: UI-PRMD keeps a movement in two files, NAME_positions.txt and NAME_angles.txt, "
        f"and the {kind} are missing. Put both in one folder."
    )


def _numbers(table: Table) -> np.ndarray:
    if len(table.names) != _WIDTH:
        raise RungwatchError(
            f"{table.path}: has {len(table.names)} columns where UI-PRMD's Kinect files have {_WIDTH}."
        )
    return matrix(table.read(table.names), table.names).T
