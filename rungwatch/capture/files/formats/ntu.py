"""NTU RGB+D `.skeleton` files."""

import re
from collections.abc import Iterator

import numpy as np

from rungwatch.capture.files.confidence import from_states
from rungwatch.capture.files.probe import Probe
from rungwatch.capture.files.rows import Rows
from rungwatch.capture.files.timing import kinect_rate
from rungwatch.capture.options import ReadOptions
from rungwatch.errors import RungwatchError
from rungwatch.skeleton.layouts import KINECT_V2
from rungwatch.skeleton.recording import NOBODY
from rungwatch.tables.text import line_blocks

_START = re.compile(r"\d+\s+(0\s+)*[1-6]\s+\d+([ \t]+\S+){9}\s+25\s")
_NUMBERS_A_JOINT = 12
"""x, y, z; the places in the depth and colour images; a quaternion; the tracking state."""
_NO_BODY = [" ".join(["0"] * _NUMBERS_A_JOINT)] * len(KINECT_V2)
_ROWS_A_CHUNK = 2048


def recognises(probe: Probe) -> bool:
    return _START.match(probe.head) is not None or probe.path.suffix.lower() == ".skeleton"


def read(probe: Probe, options: ReadOptions) -> Iterator[Rows]:
    lines = (line for block, _ in line_blocks(probe.name) for line in block.split("\n") if line.strip())
    frames: list[int] = []
    people: list[str] = []
    joints: list[str] = []
    frame, (rate, notes) = 0, kinect_rate(options)
    try:
        total = int(next(lines))
        for frame in range(total):
            bodies = [_body(lines) for _ in range(min(int(next(lines)), 1000))]
            for person, body in bodies or [(NOBODY, _NO_BODY)]:
                frames.append(frame)
                people.append(person)
                joints += body
            if len(frames) >= _ROWS_A_CHUNK or frame == total - 1:
                values = np.loadtxt(joints, np.float32, None).reshape(
                    len(frames), len(KINECT_V2), _NUMBERS_A_JOINT
                )
                time, states = np.array(frames) / rate, from_states(values[..., -1])
                yield Rows(
                    time,
                    values[..., :3],
                    KINECT_V2,
                    states,
                    np.array(people),
                    unit="m",
                    notes=notes,
                    share_read=(frame + 1) / total,
                )
                frames, people, joints = [], [], []
    except (StopIteration, ValueError) as error:
        raise RungwatchError(
            f"{probe.name}: is cut off or is not an NTU skeleton file, at or before frame {frame + 1}. "
            "Copy it again."
        ) from error


def _body(lines: Iterator[str]) -> tuple[str, list[str]]:
    person = next(lines).split()[0][:40]
    if int(next(lines)) != len(KINECT_V2):
        raise ValueError("not Kinect v2's joints")
    return person, [next(lines) for _ in KINECT_V2]
