"""Azure Kinect body tracking, as Microsoft's offline processor saves it."""

from collections.abc import Iterator

import msgspec
import numpy as np

from rungwatch.capture.files.detections import in_chunks
from rungwatch.capture.files.joint_names import standard_names
from rungwatch.capture.files.probe import Probe
from rungwatch.capture.files.rows import Rows
from rungwatch.capture.json_files import read_json
from rungwatch.capture.options import ReadOptions
from rungwatch.skeleton.layouts import AZURE_32
from rungwatch.skeleton.recording import NOBODY

KIND = "Azure Kinect body tracking"
_TO_Y_UP = np.array([-1, -1, 1], np.float32)
"""A half turn about the line of sight. Negating y alone would mirror the body."""


class _Body(msgspec.Struct, gc=False):
    body_id: int
    joint_positions: msgspec.Raw


class _Frame(msgspec.Struct, gc=False):
    timestamp_usec: float
    bodies: list[_Body] | None = None


class _File(msgspec.Struct):
    frames: list[_Frame]
    joint_names: tuple[str, ...] = AZURE_32


def recognises(probe: Probe) -> bool:
    return probe.has_json_key("timestamp_usec", "joint_positions", "k4abt_sdk_version")


def read(probe: Probe, options: ReadOptions) -> Iterator[Rows]:
    content = read_json(probe.name, _File, KIND)
    joints = standard_names(content.joint_names[: len(AZURE_32)])
    bodies = [body for frame in content.frames for body in frame.bodies or ()]
    frame_of_body = [at for at, frame in enumerate(content.frames) for _ in frame.bodies or ()]
    time = np.array([frame.timestamp_usec for frame in content.frames]) / 1e6
    people = np.array([*(str(body.body_id)[:20] for body in bodies), NOBODY])
    positions = [body.joint_positions for body in bodies]
    for placed in in_chunks(frame_of_body, probe.name, range(len(time))):
        yield Rows(
            time[placed.frame],
            placed.numbers(positions, (len(joints), 3), probe.name, KIND) * _TO_Y_UP,
            joints,
            person=people[placed.body],
            unit="mm",
            share_read=placed.share_read,
        )
