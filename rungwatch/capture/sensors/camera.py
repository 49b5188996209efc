"""A webcam or a network camera, through the video pipeline. The webcam has never met real hardware."""

import contextlib
import math
import re
import threading
import time
from collections import deque
from collections.abc import Callable, Generator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from rungwatch.capture.options import ReadOptions
from rungwatch.capture.sensors.scene import Scene
from rungwatch.capture.sensors.sensor import PATIENCE, Reading, Sensor
from rungwatch.errors import RungwatchError, import_extra
from rungwatch.skeleton.recording import Source

BACKLOG = 6
"""Pictures that may wait for the pose model. Older ones are dropped, so that alerts stay prompt."""
MAX_LAG = 5.0
"""Seconds by which a stream may fall behind. A new connection then starts from the present."""
CLOCK_DRIFT = 0.002

_Pictures = Generator[tuple[float, Callable[[], np.ndarray]], None, None]
"""Each picture's time, and a call that gives its BGR pixels."""


def without_secrets(url: str) -> str:
    """The scheme and host. Cameras take passwords and keys in the user, the path and the query alike."""
    scheme, _, rest = url.partition("://")
    if "@" in rest and re.search(r"[/?#]", rest.rpartition("@")[0]):
        return f"{scheme}://..."  # Which side of the @ is the host cannot be told.
    return f"{scheme}://{re.split(r'[/?#;&]', rest.rpartition('@')[2])[0]}"


class Camera(Sensor):
    kind = "device"

    def __init__(self, address: str, options: ReadOptions) -> None:
        """`address` is a webcam's number or a stream's URL."""
        from rungwatch.capture.video import open_follower

        is_webcam = address.isdecimal()
        name = f"camera {address}" if is_webcam else without_secrets(address)
        super().__init__(Source(name, layout="coco17", camera=options.camera))
        self._pictures = partial(_webcam if is_webcam else _stream, address, name)
        self._follower = open_follower(options)
        self._scene, self._rate = Scene(), options.pose_rate
        self._clock = 0.0

    def readings(self) -> Generator[Reading, None, None]:
        from rungwatch.capture.video.frames import beat

        before = None
        with contextlib.closing(_newest(self._pictures())) as pictures:
            for stamp, pixels in pictures:
                # The follower needs one rising clock, but a camera's restarts with each connection.
                step = PATIENCE if before is None or stamp < before else stamp - before
                before, last_beat, self._clock = stamp, beat(self._clock, self._rate), self._clock + step
                if beat(self._clock, self._rate) > last_beat:  # The others are not even converted.
                    yield self._read(pixels())

    def _read(self, picture: np.ndarray) -> Reading:
        source = replace(self.source, frame_size=(picture.shape[1], picture.shape[0]))
        rows = replace(self._follower.push(self._clock, picture), source=source)
        return Reading(rows, self._scene.aim(self._clock, picture), picture=picture)


def _newest(pictures: _Pictures) -> _Pictures:
    """Decode on another thread, so that a slow pose model skips pictures instead of falling behind."""
    waiting: deque[tuple[float, Callable[[], np.ndarray]] | Exception] = deque(maxlen=BACKLOG)
    arrived, unwanted = threading.Event(), threading.Event()

    def decode() -> None:
        try:
            with contextlib.closing(pictures):
                for picture in pictures:
                    waiting.append(picture)
                    arrived.set()
                    if unwanted.is_set():
                        return
        except Exception as error:
            waiting.append(error)
            arrived.set()

    decoder = threading.Thread(target=decode, name="camera", daemon=True)
    decoder.start()
    try:
        while arrived.wait():
            arrived.clear()
            while waiting:
                if isinstance(item := waiting.popleft(), Exception):
                    raise item
                yield item
    finally:
        unwanted.set()
        decoder.join(PATIENCE)


def _webcam(number: str, name: str) -> _Pictures:
    cv2 = import_extra("cv2", "video")
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    capture = cv2.VideoCapture(min(int(number), 99))  # From 100 up, OpenCV reads the number as a back end.
    try:
        while (picture := capture.read()[1]) is not None:
            yield time.perf_counter(), partial(np.asarray, picture)
    finally:
        capture.release()
    raise RungwatchError(
        f"{name}: gives no pictures. Plug it in, close other programs that use it, or try another number."
    )


def _stream(url: str, name: str) -> _Pictures:
    av = import_extra("av", "video")
    options = {"rtsp_transport": "tcp", "analyzeduration": "1000000"}
    try:
        with av.open(url, options=options, timeout=PATIENCE) as container:
            if not container.streams.video:
                raise RungwatchError(f"{name}: sends no video. Use the URL of the camera's video stream.")
            yield from _on_time(_decoded(container, av.InvalidDataError), name)
        cause = "the stream ended"
    except av.ExitError:
        cause = f"no answer in {PATIENCE:g} s"
    except av.FFmpegError as error:
        cause = error.strerror  # The whole message would quote the URL.
    raise RungwatchError(f"{name}: {cause}. Check the camera's power, the network, the URL and the password.")


def _decoded(container: Any, damaged: type[Exception]) -> _Pictures:
    from rungwatch.capture.video.frames import Lens

    stream, lens = container.streams.video[0], None
    # Motion JPEG carries no times, and FFmpeg would invent 25 frames a second.
    is_timed = container.format.name not in ("mpjpeg", "mjpeg", "jpeg_pipe")
    for packet in container.demux(stream):
        with contextlib.suppress(damaged):  # The next key frame mends the picture.
            for frame in packet.decode():
                lens = lens or Lens(frame, float(stream.sample_aspect_ratio or 1))
                if frame.time is not None:
                    yield frame.time if is_timed else time.perf_counter(), partial(lens.colour, frame)


def _on_time(pictures: _Pictures, name: str) -> _Pictures:
    """Old pictures would look like watching, while every alert came later and later."""
    least, before = math.inf, -math.inf
    for stamp, pixels in pictures:
        lag = time.perf_counter() - stamp * (1 + CLOCK_DRIFT)
        least, before = lag if stamp < before else min(least, lag), stamp
        if lag - least > MAX_LAG:
            raise RungwatchError(
                f"{name}: its pictures are more than {MAX_LAG:g} s late. Use the camera's smaller stream, "
                "a faster network or a faster computer."
            )
        yield stamp, pixels
