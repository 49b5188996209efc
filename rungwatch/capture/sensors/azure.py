"""Azure Kinect, through pykinect-azure. It has run only against a fake device, never a real sensor."""

import contextlib
import functools
import io
from collections.abc import Generator
from typing import Any

import numpy as np

from rungwatch.capture.sensors.levelling import Leveller, tilt_of
from rungwatch.capture.sensors.sensor import PATIENCE, Reading, Sensor, one_frame
from rungwatch.errors import RungwatchError, import_extra
from rungwatch.skeleton.layouts import AZURE_32
from rungwatch.skeleton.recording import Source

_JOINT = np.dtype([("position", "f4", 3), ("orientation", "f4", 4), ("confidence", "i4")])
_Y_UP = np.array([-1.0, -1.0, 1.0])
"""Half a turn about z. Negating y alone would mirror the body."""
_MEDIUM_CONFIDENCE = 2
"""The highest level that the tracker reports."""
_WAIT_RESULT_TIMEOUT = 2
_WAIT_MS = int(PATIENCE * 1000)
_FIRST_WAIT_MS = 25_000
"""The tracker's network may be slow the first time."""


class _TimedOut(RungwatchError):
    pass


def _verify(result: int, step: str) -> None:
    if result == _WAIT_RESULT_TIMEOUT:
        raise _TimedOut("azure: the sensor sends no frames. Check its power and its USB 3 cable.")
    if result and step.startswith("Body tracker initialization"):
        raise RungwatchError(f"azure: {step} Check the graphics card against the Body Tracking SDK's needs.")
    if result:
        raise RungwatchError(
            f"azure: {step} Check the sensor's power and USB 3 cable, and close other programs that use it."
        )


@functools.cache
def load_library() -> Any:
    """Import pykinect-azure and have it raise errors where it would end the program."""
    library = import_extra("pykinect_azure", "azure")
    library.k4a._k4a.VERIFY = library.k4abt._k4abt.VERIFY = _verify
    said = io.StringIO()
    try:
        with contextlib.redirect_stdout(said):
            library.initialize_libraries(track_body=True)
    except (SystemExit, OSError) as error:
        raise RungwatchError(
            f"azure: Microsoft's libraries cannot be loaded ({said.getvalue().strip() or error}). "
            "Install the Azure Kinect Sensor SDK 1.4 and the Body Tracking SDK 1.1 in their default folders."
        ) from error
    return library


class AzureKinect(Sensor):
    kind = "device"

    def __init__(self, camera: str | None = None) -> None:
        super().__init__(Source("azure", layout="azure", camera=camera))
        self._library = load_library()
        self._leveller = Leveller()

    def readings(self) -> Generator[Reading, None, None]:
        library = self._library
        configuration = library.Configuration()
        configuration.color_resolution = library.K4A_COLOR_RESOLUTION_OFF
        configuration.depth_mode = library.K4A_DEPTH_MODE_NFOV_UNBINNED  # Reaches further than wide modes.
        with contextlib.closing(library.Device()) as device:
            device.start(configuration)
            tracker = library.start_body_tracker()
            try:
                while True:
                    yield self._read(self._track(device, tracker), self._up(device))
            finally:
                if tracker.frame:
                    tracker.frame.reset()
                tracker.shutdown()
                tracker.destroy()

    def _track(self, device: Any, tracker: Any) -> Any:
        # Device.update keeps the capture in a class attribute, and frees it twice after a time-out.
        capture = device.get_capture(_WAIT_MS)
        try:
            tracker.enqueue_capture(capture, _WAIT_MS)
        finally:
            self._library.k4a._k4a.k4a_capture_release(capture)
        is_first = tracker.frame is None
        try:
            frame = tracker.pop_result(_FIRST_WAIT_MS if is_first else _WAIT_MS)
        except RungwatchError:
            if not is_first:
                tracker.frame._handle = None  # pop_result has already freed it.
            raise
        if is_first:
            frame.release()  # Frame takes a second reference and never gives it back.
        return frame

    def _up(self, device: Any) -> np.ndarray | None:
        """The vertical, from the accelerometer samples that came since the last frame."""
        total = np.zeros(3)
        with contextlib.suppress(_TimedOut):
            while True:
                total += device.get_imu_sample(0).acc_sample.v[:]
        extrinsics = device.calibration.handle().extrinsics[self._library.K4A_CALIBRATION_TYPE_ACCEL]
        to_depth = np.reshape(extrinsics[self._library.K4A_CALIBRATION_TYPE_DEPTH].rotation[:], (3, 3))
        up = _Y_UP * (to_depth @ total)
        return up / np.linalg.norm(up) if up.any() else None

    def _read(self, frame: Any, up: np.ndarray | None) -> Reading:
        slots = range(frame.get_num_bodies())
        skeletons = b"".join(bytes(frame.get_body_skeleton(slot)) for slot in slots)
        joints = np.frombuffer(skeletons, _JOINT).reshape(len(slots), len(AZURE_32))
        positions = self._leveller.level(joints["position"] * _Y_UP / 1000, up)
        positions[joints["confidence"] == 0] = np.nan
        confidence = np.minimum(joints["confidence"] / _MEDIUM_CONFIDENCE, 1)
        people = [str(frame.get_body_id(slot)) for slot in slots]
        seconds = frame.get_device_timestamp_usec() / 1e6
        rows = one_frame(seconds, people, positions, confidence, AZURE_32, self.source)
        return Reading(rows) if up is None else Reading(rows, up, tilt_of(up))
