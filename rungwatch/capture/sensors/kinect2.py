"""Kinect v2, through pykinect2's declarations of Microsoft's COM interfaces.

It has run only against a stub DLL, never against a real sensor. pykinect2's own runtime class is not used:
it calls `time.clock` and `numpy.object`, hides every error, repeats frames and drops their time stamps.
The calls below are the ones that it makes, in its order, but with a time limit on the wait.
"""

import ctypes
import functools
import importlib.util
import re
import sys
import time
from collections.abc import Generator
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from rungwatch.capture.sensors.levelling import Leveller, tilt_of
from rungwatch.capture.sensors.sensor import PATIENCE, Reading, Sensor, one_frame
from rungwatch.errors import RungwatchError, import_extra
from rungwatch.skeleton.layouts import KINECT_V2
from rungwatch.skeleton.recording import Source

TICKS_PER_SECOND = 10_000_000
WAKING_SECONDS = 8.0
"""A sensor that has just been opened reads as unavailable until its service has started it."""

_JOINT = np.dtype([("type", "i4"), ("position", "f4", 3), ("state", "i4")])
_TRACKED = 2
_REPAIRS = (
    (r"^assert sizeof\(tagSTATSTG\).*", ""),  # Its size on 32-bit Windows.
    (r"^from comtypes import _check_version.*", ""),  # Fails with every current comtypes.
    (r"^INT_PTR = c_int$", "INT_PTR = c_ssize_t"),  # Handles are as wide as pointers.
)


@functools.cache
def load_library() -> Any:
    """Import pykinect2's declarations, mended in memory. Its files stay as they are."""
    if sys.platform != "win32":
        raise RungwatchError(
            "kinect2: Microsoft's Kinect v2 runtime exists only for Windows. "
            "Run this there, or use another source, such as a camera number."
        )
    import_extra("comtypes.hresult", "kinect")
    path = Path(import_extra("pykinect2", "kinect").__path__[0], "PyKinectV2.py")
    code = importlib.util.decode_source(path.read_bytes())
    for fault, repair in _REPAIRS:
        code = re.sub(fault, repair, code, flags=re.MULTILINE)
    library = ModuleType("PyKinectV2")
    try:
        exec(compile(code, path, "exec"), library.__dict__)
    except OSError as error:
        raise RungwatchError(
            "kinect2: Kinect20.dll cannot be loaded. Install Microsoft's Kinect for Windows Runtime 2.0."
        ) from error
    return library


class Kinect2(Sensor):
    kind = "device"

    def __init__(self, camera: str | None = None) -> None:
        super().__init__(Source("kinect2", layout="kinect2", camera=camera))
        self._library = load_library()
        self._leveller = Leveller()

    def readings(self) -> Generator[Reading, None, None]:
        library = self._library
        try:
            sensor = ctypes.POINTER(library.IKinectSensor)()
            library.DefaultKinectSensor._GetDefaultKinectSensorProto(ctypes.byref(sensor))
            sensor.Open()
            try:
                yield from self._follow(sensor)
            finally:
                sensor.Close()
        except (library.COMError, OSError) as error:
            raise RungwatchError(
                f"kinect2: the Kinect runtime failed ({error}). Unplug the sensor and plug it in again."
            ) from error

    def _follow(self, sensor: Any) -> Generator[Reading, None, None]:
        # Bodies only: a subscription to colour can halve the rate in dim light.
        bodies = sensor.BodyFrameSource
        slots, reader = bodies.BodyCount, bodies.OpenReader()
        arrived = reader.SubscribeFrameArrived()
        deadline, last_ticks = time.monotonic() + WAKING_SECONDS, None
        while time.monotonic() < deadline:
            if self._library._WaitForSingleObject(arrived, 250) != self._library._WAIT_OBJECT_0:
                continue
            reference = reader.GetFrameArrivedEventData(arrived).FrameReference
            try:
                frame = reference.AcquireFrame()
            except self._library.COMError:  # A newer frame has already replaced it.
                continue
            ticks, reading = frame.RelativeTime, self._read(frame, slots)
            del frame  # The runtime gives no new frame while one is held.
            if ticks != last_ticks:
                yield reading
                deadline, last_ticks = time.monotonic() + PATIENCE, ticks
        if sensor.IsAvailable:
            raise RungwatchError("kinect2: the sensor is connected but sends no frames. Plug it in again.")
        raise RungwatchError(
            "kinect2: no sensor is connected. Check its power adapter, and that it has a USB 3.0 port."
        )

    def _read(self, frame: Any, slots: int) -> Reading:
        library = self._library
        # comtypes releases a body when its pointer is dropped, so each is taken from the array just once.
        array = (ctypes.POINTER(library.IBody) * slots)()
        pointers = ctypes.cast(array, ctypes.POINTER(ctypes.POINTER(library.IBody)))
        frame.GetAndRefreshBodyData(slots, pointers)
        tracked = [body for body in pointers[:slots] if body and body.IsTracked]
        joints = np.zeros((len(tracked), len(KINECT_V2)), _JOINT)
        for body, row in zip(tracked, joints, strict=True):
            body.GetJoints(len(KINECT_V2), row.ctypes.data_as(ctypes.POINTER(library._Joint)))

        plane = frame.FloorClipPlane
        normal = np.array([plane.x, plane.y, plane.z])
        length = float(np.linalg.norm(normal))
        up = normal / length if length > 0.5 else None  # All zeros when no floor is in view.
        positions = self._leveller.level(joints["position"], up)
        positions[joints["state"] == 0] = np.nan
        people = [str(body.TrackingId) for body in tracked]
        seconds = frame.RelativeTime / TICKS_PER_SECOND
        rows = one_frame(seconds, people, positions, joints["state"] / _TRACKED, KINECT_V2, self.source)
        return Reading(rows) if up is None else Reading(rows, up, tilt_of(up), -plane.w / length)
