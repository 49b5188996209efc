"""Skeletons from any program, as one JSON object a line on standard input."""

import json
import time
from collections.abc import Generator
from dataclasses import replace
from typing import Any, BinaryIO

import numpy as np

from rungwatch.capture.sensors.sensor import Reading, Sensor, one_frame
from rungwatch.errors import RungwatchError
from rungwatch.skeleton.body import BODY_JOINTS
from rungwatch.skeleton.recording import NOBODY, ONLY_PERSON, Recording, Source
from rungwatch.tables import column_key

MAX_LINE_BYTES = 2**20
MAX_JOINTS = 200
MAX_NAME = 100
MAX_SECONDS = 1e10
"""Unix time in seconds is below this, and in milliseconds above it."""
EXAMPLE = '{"time": 0.03, "person": "1", "joints": {"head": [0.1, 1.6, 3.0], ...}}'
_NOT_JOINTS = {"time", "person", "id", "joints", "confidence", "tilt", "floor"}

_Pose = dict[str, tuple[list[Any], Any]]
"""Each joint's coordinates and confidence."""


class JsonLines(Sensor):
    """The first person fixes the set of joints and whether they are 2D or 3D."""

    kind = "pipe"

    def __init__(self, stream: BinaryIO, camera: str | None = None) -> None:
        super().__init__(Source("stdin", camera=camera))
        self._stream = stream
        self._joints: tuple[str, ...] = ()
        self._dims = 3

    def readings(self) -> Generator[Reading, None, None]:
        """A bad line is skipped with a warning, unless no person has been read yet."""
        began, warning, has_read_person = time.monotonic(), None, False
        for number, line in enumerate(iter(lambda: self._stream.readline(MAX_LINE_BYTES + 1), b""), 1):
            if len(line) > MAX_LINE_BYTES:
                raise RungwatchError(f"stdin: line {number} is longer than 1 MiB. End each frame's line.")
            if not line.strip():
                continue
            try:
                frame = _keyed(json.loads(line))
                tilt, floor = (_number(frame, key) for key in ("tilt", "floor"))
                rows = self._rows(frame, time.monotonic() - began)
            except (ValueError, TypeError, OverflowError, RecursionError) as error:
                cause = f"is not JSON ({error.msg})" if isinstance(error, json.JSONDecodeError) else error
                problem = f"stdin: line {number} cannot be used: {cause}."
                if not has_read_person:
                    raise RungwatchError(f"{problem} Send one object a line, like {EXAMPLE}") from error
                warning = f"{problem} It was skipped."
                continue
            aim = None if tilt is None else np.array([0, np.cos(np.radians(tilt)), -np.sin(np.radians(tilt))])
            yield Reading(rows, aim, tilt, floor if rows.dims == 3 else None, warning=warning)
            warning, has_read_person = None, bool(self._joints)
        self.source = replace(self.source, notes=(warning,) if warning else ())

    def _rows(self, line: dict[str, Any], arrived: float) -> Recording:
        seconds = _number(line, "time") if "time" in line else arrived
        if seconds is None or abs(seconds) >= MAX_SECONDS:
            raise ValueError(f"its time must be in seconds, but is {json.dumps(line['time'])[:40]}")
        listed = [_keyed(person) for person in line["people"]] if "people" in line else [line]
        poses = {}
        for place, person in enumerate(listed):
            if pose := _pose(person):
                name = person.get("person", person.get("id"))
                name = str(place + int(ONLY_PERSON) if name in (None, NOBODY) else name)
                if len(name) > MAX_NAME or not name.isprintable():
                    raise ValueError(f"a person's name must be up to {MAX_NAME} printable characters")
                poses[name] = pose
            elif person.keys() - _NOT_JOINTS and None not in person.values():
                raise ValueError("it names no joints")
        if poses and not self._joints:
            self._adopt(next(iter(poses.values())))
        positions = np.full((len(poses), len(self._joints), self._dims), np.nan, np.float32)
        confidence = np.ones(positions.shape[:2], np.float32)
        for row, pose in enumerate(poses.values()):
            for column, joint in enumerate(self._joints):
                if found := pose.get(joint) or (joint == "head" and pose.get("nose")):
                    if len(found[0]) != self._dims:
                        raise ValueError(f"{joint} has {len(found[0])} coordinates, not {self._dims}")
                    positions[row, column], confidence[row, column] = found
        if self._dims == 3 and (np.abs(positions) > 100).any():
            raise ValueError("three coordinates must be metres; for pixels, send x and y alone")
        return one_frame(seconds, list(poses), positions, confidence, self._joints, self.source)

    def _adopt(self, pose: _Pose) -> None:
        if not pose.keys() & set(BODY_JOINTS) or len(pose) > MAX_JOINTS:
            raise ValueError(f"expected up to {MAX_JOINTS} joints, among them {', '.join(BODY_JOINTS)}")
        self._dims = len(next(iter(pose.values()))[0])
        if self._dims not in (2, 3):
            raise ValueError("a joint must have two or three coordinates")
        self._joints = (*BODY_JOINTS, *(joint for joint in pose if joint not in BODY_JOINTS))


def _keyed(item: Any) -> dict[str, Any]:
    if not isinstance(item, dict):
        raise TypeError(f"expected an object but found {json.dumps(item)[:40]}")
    return {column_key(key): value for key, value in item.items()}


def _number(line: dict[str, Any], key: str) -> float | None:
    try:
        value = float(line[key])
    except (KeyError, TypeError, ValueError):
        return None
    return value if np.isfinite(value) else None


def _pose(person: dict[str, Any]) -> _Pose:
    """Read either a `joints` object or the columns of a recording table."""
    if "joints" in person:
        confidence = _keyed(person.get("confidence") or {})
        joints = _keyed(person["joints"] or {}).items()
        return {joint: (point, confidence.get(joint, 1)) for joint, point in joints if point is not None}
    names = [key[:-2] for key, value in person.items() if key.endswith("_x") and value is not None]
    return {
        name: (
            [person[key] for axis in "xyz" if (key := f"{name}_{axis}") in person],
            person.get(f"{name}_conf", 1),
        )
        for name in names
    }
