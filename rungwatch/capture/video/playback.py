"""Footage for people to watch: H.264 that a browser plays on the recording's own clock."""

import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import av
import numpy as np

from rungwatch.capture.options import ReadOptions
from rungwatch.capture.video.cache import content_digest
from rungwatch.capture.video.footage import VideoFile
from rungwatch.capture.video.privacy import hide_faces
from rungwatch.capture.video.reading import read_poses
from rungwatch.capture.video.weights import cache_folder
from rungwatch.errors import RungwatchError
from rungwatch.progress import Progress, silent
from rungwatch.skeleton.recording import NOBODY, Recording, concatenate
from rungwatch.storage import atomic_write

FRAME_RATE = 30
"""The most frames a second that are written."""
NEARBY = 0.15
"""Seconds before and after a frame from which poses count for blurring it."""
COPY_SIDE, COPIES_KEPT = 1280, 3
_TICK = Fraction(1, 90_000)

Shot = tuple[float, np.ndarray]
"""A time, and the BGR image that is shown from then on."""


def browser_plays(path: str | Path) -> bool:
    """Whether every browser plays the file as it is, with the same clock as the recording."""
    video = VideoFile(path)
    plain = video.codec == "h264" and video.pixel_format in ("yuv420p", "yuvj420p")
    return plain and video.format == "mov" and abs(video.origin) < 1 / FRAME_RATE


def playable(path: str | Path, options: ReadOptions, progress: Progress = silent) -> Path:
    """The file itself if browsers play it, or else a copy. Copies are not blurred, so few are kept."""
    if browser_plays(path):
        return Path(path)
    video, folder = VideoFile(path, options.fps), cache_folder() / "copies"
    copy = folder / f"{content_digest(Path(path))[:32]}-{video.fps:g}.mp4"

    def reported() -> Iterator[Shot]:
        for time, image in shots(video, 0, np.inf, COPY_SIDE):
            progress(f"Making {Path(path).name} playable", min(time / (video.duration or np.inf), 1.0))
            yield time, image

    if not copy.exists():
        with suppress(OSError):
            folder.mkdir(0o700, parents=True, exist_ok=True)
            for old in sorted(folder.iterdir(), key=lambda file: -file.stat().st_mtime)[COPIES_KEPT - 1 :]:
                old.unlink()
        with atomic_write(copy) as scratch, scratch.open("wb") as file:
            write_h264(file, reported())
    return copy


def excerpts(
    path: str | Path,
    spans: Sequence[tuple[float, float]],
    options: ReadOptions,
    blur: bool = True,
    longest_side: int = 640,
) -> Iterator[bytes]:
    """An MP4 for each span, whose time 0 is the span's start."""
    video = VideoFile(path, options.fps)
    people = people_during(path, spans, options) if blur and spans else None
    for start, end in spans:
        file = io.BytesIO()
        write_h264(file, ((t - start, image) for t, image in shots(video, start, end, longest_side, people)))
        yield file.getvalue()


def people_during(path: str | Path, spans: Sequence[tuple[float, float]], options: ReadOptions) -> Recording:
    """Everybody's rows around the spans, whether or not they are in the ladder zone."""
    starts, ends = (np.array(spans) + np.array([-NEARBY, NEARBY])).T
    pieces = []
    with closing(read_poses(path, options, silent)) as chunks:
        for chunk in chunks:
            wanted = ((chunk.time[:, None] >= starts) & (chunk.time[:, None] <= ends)).any(axis=1)
            pieces.append(chunk[wanted & (chunk.person != NOBODY)])
            if chunk.time[-1] > ends.max():
                break
    return concatenate(pieces)


def shots(
    video: VideoFile, start: float, end: float, longest_side: int, blurred: Recording | None = None
) -> Iterator[Shot]:
    """The frames from `start` to `end`, and at least one. With everybody's rows, faces are hidden."""
    scale, image = min(1, longest_side / max(video.lens.size)), None
    for time, frame in video.frames(start, FRAME_RATE):
        if time > end and image is not None:
            return
        image = video.lens.colour(frame, scale)
        if blurred is not None:
            rows = blurred.between(time - NEARBY, time + NEARBY)
            image = hide_faces(image, np.dstack([rows.positions * scale, np.asarray(rows.confidence)]))
        yield time, image
    if image is None:
        raise RungwatchError(
            f"{video.name}: has no frame after {start:.1f} s. Has it changed? Scan it again."
        )


def write_h264(file: BinaryIO, shown: Iterable[Shot]) -> None:
    """Write an MP4 that keeps each image's time. The first is shown from time 0."""
    shown = iter(shown)
    _, first = next(shown)
    height, width = (side // 2 * 2 for side in first.shape[:2])  # The codec stores colour for 2 x 2 pixels.
    with av.open(file, "w", "mp4") as container:
        settings = {"preset": "veryfast", "crf": "24", "bf": "0"}
        stream = container.add_stream("libx264", FRAME_RATE, settings, time_base=_TICK)
        codec = stream.codec_context
        codec.width, codec.height, codec.pix_fmt, codec.gop_size = width, height, "yuv420p", FRAME_RATE
        for time, image in chain([(0.0, first)], shown):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(image[:height, :width]), "bgr24")
            frame.pts, frame.time_base = round(time / _TICK), _TICK
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
