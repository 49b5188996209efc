"""From video to skeletons. This module is light: the `video` extra is loaded when a video is opened."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from rungwatch.capture.options import ReadOptions
from rungwatch.errors import RungwatchError, import_extra
from rungwatch.progress import Progress, silent
from rungwatch.skeleton.recording import Recording

if TYPE_CHECKING:
    from rungwatch.capture.video.follower import Follower
    from rungwatch.capture.video.footage import Footage

_COMMON_SUFFIXES = (".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".gif", ".wmv", ".asf", ".flv", ".3gp")
_RECORDERS_SUFFIXES = (".ts", ".mts", ".m2ts", ".mpg", ".mpeg", ".mxf", ".ogv", ".dav")
_BARE_SUFFIXES = (".h264", ".264", ".h265", ".265", ".hevc", ".mjpeg")
VIDEO_SUFFIXES = (*_COMMON_SUFFIXES, *_RECORDERS_SUFFIXES, *_BARE_SUFFIXES)
CUT_OFF = "the video is cut off"
"""How the note on a video that stops early begins."""


def is_video(path: str | Path) -> bool:
    return Path(path).suffix.lower() in VIDEO_SUFFIXES


def describe_video(path: str | Path, options: ReadOptions) -> "Footage":
    """A video's camera, start, size and length. No pose is estimated."""
    return import_extra(f"{__name__}.footage", "video").describe(path, options)


def read_video(path: str | Path, options: ReadOptions, progress: Progress = silent) -> Iterator[Recording]:
    """Yield everybody's COCO-17 keypoints a minute at a time, from the cache where they are in it.

    A damaged or cut-off file yields all that can be read, and its last piece's notes say where it stopped.
    """
    return import_extra(f"{__name__}.reading", "video").read_poses(path, options, progress)


def fail_if_cut_off(chunks: Iterable[Recording]) -> Iterator[Recording]:
    """The same pieces, and then RungwatchError if they are of a video that stopped early."""
    for chunk in chunks:
        source = chunk.source
        cut_off = next((note for note in source.notes if note.startswith(CUT_OFF)), None)
        if cut_off:
            yield replace(chunk, source=replace(source, notes=tuple(n for n in source.notes if n != cut_off)))
            raise RungwatchError(f"{source.name}: {cut_off}")
        yield chunk


def open_follower(options: ReadOptions) -> "Follower":
    """Load the pose networks for a live camera, whose images are pushed in one by one."""
    networks = import_extra(f"{__name__}.stacks", "video").open_stack(options)
    return import_extra(f"{__name__}.follower", "video").Follower(networks, options.pose_rate)
