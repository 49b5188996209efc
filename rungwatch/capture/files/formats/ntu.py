"""NTU RGB+D `.skeleton` files."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from rungwatch.capture.files.confidence import from_states
from rungwatch.capture.files.probe import Probe
from rungwatch.capture.files.rows import Rows
from rungwatch.capture.files.timing import kinect_rate
from rungwatch.capture.files.wide import matrix
from rungwatch.capture.options import ReadOptions
from rungwatch.errors import RungwatchError
from rungwatch.skeleton.layouts import KINECT_V2
from rungwatch.skeleton.recording import NOBODY
from rungwatch.tables.spaced import spaced_numbers
from rungwatch.tables.text import line_blocks

_START = re.compile(r"\d+\s+(0\s+)*[1-6]\s+\d+([ \t]+\S+){9}\s+25\s")
_JOINTS = len(KINECT_V2)
_NUMBERS_A_JOINT, _PLACE_AND_STATE = 12, (0, 1, 2, 11)
"""x, y, z; the places in the depth and colour images; a quaternion; the tracking state."""
_LINES_A_BODY = 2 + _JOINTS
_MAX_BODIES = 100
_ROWS_A_CHUNK = 2**15


@dataclass
class _Frames:
    """A row for each body, and one for each frame that has none."""

    next_frame: int
    frame: list[int] = field(default_factory=list)
    person: list[str] = field(default_factory=list)
    joint_lines: list[bytes] = field(default_factory=list)


def recognises(probe: Probe) -> bool:
    return _START.match(probe.head) is not None or probe.path.suffix.lower() == ".skeleton"


def read(probe: Probe, options: ReadOptions) -> Iterator[Rows]:
    rate, notes = kinect_rate(options)
    rest, total, found = b"", None, _Frames(0)
    try:
        for block, share in line_blocks(probe.name):
            if total is None:
                count, _, block = block.lstrip().partition("\n")
                total = int(count)
            rest += (block if block.endswith("\n") else block + "\n").encode()
            while True:
                found = _Frames(found.next_frame)
                rest = _take_frames(rest, found)
                if not found.frame:
                    break
                values = _values(found)
                time, people = np.array(found.frame) / rate, np.array(found.person)
                states = from_states(values[..., 3])
                yield Rows(
                    time, values[..., :3], KINECT_V2, states, people, unit="m", notes=notes, share_read=share
                )
        if rest.strip() or found.next_frame != total:
            raise ValueError("too few frames")
    except (IndexError, ValueError) as error:
        raise RungwatchError(
            f"{probe.name}: is cut off or is not an NTU skeleton file, at or before frame "
            f"{found.next_frame + 1}. Copy it again."
        ) from error


def _take_frames(text: bytes, found: _Frames) -> bytes:
    """Move whole frames from the start of `text` to `found`, and return the rest."""
    codes = np.frombuffer(text, np.uint8)
    starts = np.r_[0, np.flatnonzero(codes == ord("\n")) + 1]
    # A blank line counts as the end of the line before it.
    doubtful = np.flatnonzero(codes[starts[:-1]] <= ord(" "))
    starts = np.delete(starts, [at for at in doubtful if text[starts[at] : starts[at + 1]].isspace()])
    place, line = starts.data, 0
    while line + 1 < len(place) and len(found.frame) < _ROWS_A_CHUNK:
        bodies = int(text[place[line] : place[line + 1]])
        if not 0 <= bodies <= _MAX_BODIES:
            raise ValueError("not a number of bodies")
        if (end := line + 1 + bodies * _LINES_A_BODY) >= len(place):
            break
        for first in range(line + 1, end, _LINES_A_BODY):
            about = text[place[first] : place[first + 2]].split()
            if int(about[-1]) != _JOINTS:
                raise ValueError("not Kinect v2's joints")
            found.person.append(about[0][:40].decode())
            found.joint_lines.append(text[place[first + 2] : place[first + _LINES_A_BODY]])
        found.person += [NOBODY] * (not bodies)
        found.frame += [found.next_frame] * max(bodies, 1)
        found.next_frame, line = found.next_frame + 1, end
    return text[place[line] :]


def _values(found: _Frames) -> np.ndarray:
    """(rows, joints, 4): x, y, z and the state."""
    values = np.zeros((len(found.frame), _JOINTS, len(_PLACE_AND_STATE)), np.float32)
    if found.joint_lines:
        numbers = spaced_numbers(b"".join(found.joint_lines), _NUMBERS_A_JOINT, _PLACE_AND_STATE)
        values[np.array(found.person) != NOBODY] = matrix(numbers, numbers.columns).reshape(
            -1, *values.shape[1:]
        )
    return values
