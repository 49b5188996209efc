"""From video to skeletons. This module is light: the `video` extra is loaded when a video is opened."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from rungwatch.capture.options import ReadOptions
from rungwatch.errors import import_extra
from rungwatch.progress import Progress, silent
from rungwatch.skeleton.recording import Recording

if TYPE_CHECKING:
    from rungwatch.capture.video.follower import Follower
    from rungwatch.capture.video.footage import Footage

VIDEO_SUFFIXES = (
    *(
        ".mp4",
        ".m4v",
        ".mov",
        ".mkv",
        ".webm",
        ".avi",
        ".gif",
        ".wmv",
        ".asf",
        ".flv",
        ".3gp",
        ".ogv",
        ".mxf",
    ),
    *(".ts", ".mts", ".m2ts", ".mpg", ".mpeg", ".dav", ".h264", ".264", ".h265", ".265", ".hevc", ".mjpeg"),
)


def is_video(path: str | Path) -> bool:
    return Path(path).suffix.lower() in VIDEO_SUFFIXES


def describe_video(path: str | Path, options: ReadOptions) -> "Footage":
    """A video's camera, start, size and length. No pose is estimated."""
    return import_extra(f"{__name__}.footage", "video").describe(path, options)


def read_video(path: str | Path, options: ReadOptions, progress: Progress = silent) -> Iterator[Recording]:
    """Yield everybody's COCO-17 keypoints a minute at a time, from the cache where they are in it.

    A damaged or cut-off file yields all that can be read, and then raises RungwatchError.
    """
    return import_extra(f"{__name__}.reading", "video").read_poses(path, options, progress)


def open_follower(options: ReadOptions) -> "Follower":
    """Load the pose networks for a live camera, whose images are pushed in one by one."""
    networks = import_extra(f"{__name__}.stacks", "video").open_stack(options)
    return import_extra(f"{__name__}.follower", "video").Follower(networks, options.pose_rate)
