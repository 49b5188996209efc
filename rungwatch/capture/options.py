"""What the user can say about files that the files cannot say themselves."""

import math
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from rungwatch.errors import RungwatchError
from rungwatch.skeleton.layouts import LAYOUTS

FORMATS = ("video", "bvh", "ntu", "table", "long", "uiprmd", "kinect", "openpose", "azure", "mmpose", "coco")
"""In the order in which they are tried. Each but `video` is a module of `capture.files.formats`."""
METRES = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254}
SECONDS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "100ns": 1e-7, "ns": 1e-9}
UP_AXES = ("y", "-y", "z", "-z", "x", "-x")


@dataclass(frozen=True)
class ReadOptions:
    """A setting is ignored for a file that states the fact itself, so one set serves a mixed folder."""

    format: str | None = None
    layout: str | None = None
    fps: float | None = None
    time_unit: str | None = None
    unit: str | None = None
    up: str | None = None
    frame_size: tuple[int, int] | None = None
    """Width and height in pixels, for keypoints that run from 0 to 1."""
    camera: str | None = None
    start: datetime | None = None
    """The date and time of day at which the recording began."""
    name_pattern: str | None = None
    """How file names give the camera and the start, such as `{camera}_%Y%m%d_%H%M%S`."""
    recording: str | None = None
    """The recording that an annotation tool's file is about."""
    label_fps: float | None = None
    """The rate at which Label Studio counted frames, if it is not `fps`."""
    tiers: tuple[str, ...] = ()
    """The ELAN tiers to read. All, if empty."""
    models: Path | None = None
    """A folder of pose weights."""
    pose: str = "light"
    pose_rate: float = 15
    """The most video frames a second in which poses are estimated."""
    cache: bool = True
    """Whether poses estimated from a video are kept for next time."""

    def __post_init__(self) -> None:
        choices = {"format": FORMATS, "layout": LAYOUTS, "time_unit": SECONDS, "unit": METRES, "up": UP_AXES}
        for name, known in choices.items():
            if (value := getattr(self, name)) is not None and value not in known:
                raise RungwatchError(f"Unknown {name} '{value}'. Choose from: {', '.join(known)}.")
        for name in ("fps", "label_fps", "pose_rate"):
            if (rate := getattr(self, name)) is not None and not (math.isfinite(rate) and rate >= 0.001):
                raise RungwatchError(f"{name} must be a number of frames a second above 0, not {rate:g}.")


DEFAULT_OPTIONS = ReadOptions()
