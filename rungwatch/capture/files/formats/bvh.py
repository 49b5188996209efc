"""Biovision hierarchy files, with any rotation order and any channels."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from rungwatch.capture.files.joint_names import known_joints
from rungwatch.capture.files.kinematics import Link, joint_positions
from rungwatch.capture.files.probe import Probe
from rungwatch.capture.files.rows import ANY_UNIT, Rows
from rungwatch.capture.files.timing import RateUnknown
from rungwatch.capture.files.wide import matrix
from rungwatch.capture.options import ReadOptions
from rungwatch.errors import RungwatchError
from rungwatch.tables.delimited import SPACES, DelimitedTable
from rungwatch.tables.text import open_text

MAX_HEADER = 2**20
MAX_JOINTS = 800
_MOTION = re.compile(
    r"^[ \t]*MOTION\s{1,99}Frames ?:\s{0,99}(\d{1,12})\s{1,99}Frame Time ?:[ \t]*(\S+).*\n?", re.I | re.M
)
_CHANNEL = re.compile(r"([xyz])(position|rotation|scale)")
_SUDDEN = 8
"""A first step this many times longer than the second leads from a pose that was added."""


@dataclass
class _Joint:
    name: str
    parent: int
    offset: list[float] = field(default_factory=lambda: [0.0, 0.0, 0.0])
    channels: list[tuple[str, int, int]] = field(default_factory=list)
    """Kind, axis and column."""


def recognises(probe: Probe) -> bool:
    return probe.head[:9].upper() == "HIERARCHY"


def read(probe: Probe, options: ReadOptions) -> Iterator[Rows]:
    with open_text(probe.name) as file:
        head = file.read(MAX_HEADER)
    if not (motion := _MOTION.search(head)):
        raise _damaged(probe.name, "it has no MOTION section with Frames and Frame Time")
    joints = _hierarchy(head[: motion.start()], probe.name)
    named = known_joints([joint.name for joint in joints])
    width = sum(len(joint.channels) for joint in joints)
    if not named or not width:
        raise _damaged(probe.name, f"it names no known moving joint; its first is '{joints[0].name[:40]}'")
    if not any(kind == "position" for joint in joints for kind, _, _ in joint.channels):
        raise RungwatchError(
            f"{probe.name}: has no position channels, so the hips stay in one place and cannot show a climb. "
            "Export it with the root's translation."
        )
    step = _frame_time(motion[2], probe.name, options)

    first_rows = [line.split() for line in head[motion.end() :].split("\n", 3)[:3]]
    table = DelimitedTable(probe.name, SPACES, head.count("\n", 0, motion.end()), width, None, first_rows)
    count, notes = 0, []
    for batch in table.batches(table.names):
        channels = matrix(batch, table.names).T
        positions = joint_positions([_link(joint, channels) for joint in joints], list(named), batch.height)
        time = np.arange(count, count + batch.height) * step
        if count == 0 and _starts_with_added_pose(positions):
            time, positions = time[1:], positions[1:]
            notes.append("The first frame is an added rest pose, which was left out.")
        count += batch.height
        if table.share_read == 1 and count < int(motion[1]) - 1:
            notes.append(f"The file is cut off: it holds {count} of its {motion[1]} frames.")
        yield Rows(
            time,
            positions,
            tuple(named.values()),
            unit=ANY_UNIT,
            notes=(*notes, *table.notes),
            share_read=table.share_read,
        )


def _hierarchy(text: str, where: str) -> list[_Joint]:
    words = iter(text.replace("{", " { ").replace("}", " } ").split()[1:])
    joints: list[_Joint] = []
    open_joints, columns = [-1], 0
    for word in words:
        keyword = word.upper()
        if keyword in ("ROOT", "JOINT", "END"):
            name = " ".join(iter(lambda: next(words, "{"), "{"))
            joints.append(_Joint("" if keyword == "END" else name, open_joints[-1]))
            open_joints.append(len(joints) - 1)
        elif len(open_joints) == 1 or keyword not in ("}", "OFFSET", "CHANNELS"):
            raise _damaged(where, f"'{word[:40]}' is out of place in its hierarchy")
        elif keyword == "}":
            open_joints.pop()
        elif keyword == "OFFSET":
            joints[open_joints[-1]].offset = [_number(next(words, ""), where) for _ in range(3)]
        else:
            for _ in range(int(_number(next(words, ""), where))):
                if not (channel := _CHANNEL.fullmatch(next(words, "").lower())):
                    raise _damaged(where, "a CHANNELS line does not list as many channels as it counts")
                joints[open_joints[-1]].channels.append((channel[2], "xyz".index(channel[1]), columns))
                columns += 1
        if len(joints) > MAX_JOINTS:
            raise RungwatchError(f"{where}: has over {MAX_JOINTS} joints. Export the body alone.")
    if len(open_joints) > 1 or not joints:
        raise _damaged(where, "its hierarchy is incomplete")
    if len({joint.parent == -1 and joint.name for joint in joints} - {False}) > 1:
        raise RungwatchError(f"{where}: holds several skeletons. Export one a file.")
    return joints


def _frame_time(text: str, where: str, options: ReadOptions) -> float:
    step = _number(text, where)
    if not 1e-4 < step < 60:
        if options.fps is None:
            raise RateUnknown(f"{where}: its Frame Time is {step:g}. Pass the rate, as in --fps 30.")
        return 1 / options.fps
    # 0.0333 is a thirtieth cut short. As it stands, it would lose 3.6 s an hour.
    decimals = len(text.replace(",", ".").partition(".")[2])
    exact = 1 / max(round(1 / step), 1)
    return (
        exact if decimals >= 4 and abs(exact - step) < 10.0**-decimals and "e" not in text.lower() else step
    )


def _link(joint: _Joint, channels: np.ndarray) -> Link:
    """A position channel replaces the offset along its axis, as in Blender and MotionBuilder."""
    moving = {axis: channels[column] for kind, axis, column in joint.channels if kind == "position"}
    rotations = [(axis, channels[column]) for kind, axis, column in joint.channels if kind == "rotation"]
    # Some exporters give every joint position channels and leave them at zero.
    if joint.parent >= 0 and not any(values.any() for values in moving.values()):
        moving = {}
    return Link(joint.parent, [moving.get(axis, fixed) for axis, fixed in enumerate(joint.offset)], rotations)


def _starts_with_added_pose(positions: np.ndarray) -> bool:
    """Conversions of the CMU library, among others, begin with a T-pose that was never performed."""
    if len(positions) < 3 or not np.isfinite(positions[:3]).all():
        return False
    start = positions[:3].astype(np.float64)
    first, second = np.linalg.norm(np.diff(start, axis=0), axis=2).max(axis=1)
    return bool(first > _SUDDEN * second and first > 0.2 * np.ptp(start[1], axis=0).max())


def _number(word: str, where: str) -> float:
    try:
        if math.isfinite(number := float(word.replace(",", "."))):
            return number
    except ValueError:
        pass
    raise _damaged(where, f"'{word[:40]}' stands where a number belongs")


def _damaged(where: str, cause: str) -> RungwatchError:
    return RungwatchError(f"{where}: is not a usable BVH file: {cause}. Export or copy it again.")
