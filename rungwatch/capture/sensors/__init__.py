"""Live sources of skeletons: Kinects, cameras, standard input and replays."""

import os
import re
import sys
from pathlib import Path

from rungwatch.capture.files import read_chunks
from rungwatch.capture.options import DEFAULT_OPTIONS, ReadOptions
from rungwatch.capture.sensors.azure import AzureKinect
from rungwatch.capture.sensors.camera import Camera
from rungwatch.capture.sensors.json_lines import JsonLines
from rungwatch.capture.sensors.kinect2 import Kinect2
from rungwatch.capture.sensors.replay import Replay, demo_chunks
from rungwatch.capture.sensors.sensor import Reading, Sensor
from rungwatch.errors import RungwatchError
from rungwatch.skeleton.recording import Source

__all__ = ["Reading", "Sensor", "open_sensor"]


def open_sensor(
    source: str | int | Path, options: ReadOptions = DEFAULT_OPTIONS, speed: float = 1.0, demo_dims: int = 3
) -> Sensor:
    """`source` is kinect2, azure, a camera number, a stream URL, - for JSON lines, demo, or a recording."""
    name = str(source)
    match name.lower():
        case "kinect2":
            return Kinect2(options.camera)
        case "azure":
            return AzureKinect(options.camera)
        case "-":
            # Not sys.stdin: Python aborts at exit if a thread is still waiting on that.
            return JsonLines(os.fdopen(sys.stdin.fileno(), "rb", closefd=False), options.camera)
        case "demo":
            demo = Source("demo (simulated)", camera=options.camera)
            return Replay(demo, demo_chunks(demo, demo_dims), speed)
    if name.isdecimal() or re.match(r"\w\w+://", name):
        return Camera(name, options)
    if not os.path.exists(name):  # noqa: PTH110 (Path.exists raises on what cannot be a path.)
        shown = "The source" if re.search(r"[@?]|\w\w:", name) else name  # A mistyped URL holds a password.
        raise RungwatchError(
            f"{shown}: there is no such source or file. Use kinect2, azure, a camera number, "
            "a stream URL such as rtsp://..., - for JSON lines, demo, or the path of a recording."
        )
    return Replay(Source(name), read_chunks(name, options), speed)
