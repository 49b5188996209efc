"""Test footage made from the sample clips: looped, shrunk, covered, or set in a long empty scene."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import takewhile
from pathlib import Path

import av
import cv2
import numpy as np

from rungwatch.capture.video.footage import VideoFile

WORKER, SIX_PEOPLE, SPORTS = "intel_worker-zone.gif", "intel_one-by-one.mp4", "sports2d_demo.mp4"
FULL_HD = (1920, 1080)
NOISE = 6
"""The standard deviation of the sensor noise, in grey levels."""


@dataclass(frozen=True)
class Visit:
    """A few seconds of a clip in which somebody is in view."""

    clip: str
    start: float
    end: float
    height: float
    """How tall the people are, in the clip's pixels."""


VISITS = (
    Visit(WORKER, 0, 4.7, 165),
    Visit(SPORTS, 0, 5, 380),
    *(Visit(SIX_PEOPLE, start, start + 4, 380) for start in (5.5, 22.5, 50, 74, 92, 123.5)),
)


def images(path: Path, start: float = 0, end: float = np.inf) -> Iterator[tuple[float, np.ndarray]]:
    video = VideoFile(path)
    for time, frame in takewhile(lambda timed: timed[0] < end, video.frames(start)):
        yield time, video.lens.colour(frame)


def encode(path: Path, frames: Iterable[np.ndarray], fps: int, as_camera: bool = True) -> Path:
    """H.264 as a site camera writes it (4 Mbit/s, no B-frames), or else with x264's default settings."""
    camera = {"preset": "veryfast", "bf": "0", "b": "4M", "g": str(2 * fps)}
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", fps, camera if as_camera else {"crf": "23"})
        for index, image in enumerate(frames):
            if not index:
                stream.codec_context.height, stream.codec_context.width = image.shape[:2]
            container.mux(stream.encode(av.VideoFrame.from_ndarray(image, "bgr24")))
        container.mux(stream.encode())
    return path


def splice(path: Path, pieces: list[Path]) -> list[float]:
    """Join files from `encode` without encoding them again. Returns when each starts, and the end."""
    starts = [Fraction(0)]
    with av.open(path, "w") as joined, av.open(pieces[0]) as first:
        stream = joined.add_stream_from_template(first.streams.video[0])
        for piece in pieces:
            with av.open(piece) as container:
                own = container.streams.video[0]
                for packet in filter(lambda packet: packet.size, container.demux(own)):
                    shift = round(starts[-1] / own.time_base)
                    packet.pts, packet.dts, packet.stream = packet.pts + shift, packet.dts + shift, stream
                    joined.mux(packet)
                starts.append(starts[-1] + own.duration * own.time_base)
    return [float(start) for start in starts]


def backdrop(samples: Path) -> np.ndarray:
    """The Sports2D clip's trees and buildings at 1080p. The median over time holds no people."""
    frames = [image for time, image in images(samples / SPORTS, 2) if round(time * 30) % 20 == 0]
    return cv2.resize(np.median(frames, axis=0).astype(np.uint8), FULL_HD)


@dataclass(frozen=True)
class Bars:
    """Rails and rungs across the whole picture, so that they are in front of everybody."""

    name: str
    width: float
    """As a share of a person's height."""
    after: float = 0.0
    """Seconds into a visit at which they appear."""

    def cover(self, image: np.ndarray, height: float) -> None:
        image[np.arange(image.shape[0]) % (0.17 * height) < self.width * height] = (175, 180, 180)
        image[:, np.arange(image.shape[1]) % (0.26 * height) < self.width * height] = (150, 155, 158)


NO_BARS, THIRD, HALF = Bars("none", 0), Bars("a third", 0.037), Bars("half", 0.06)
HALF_LATER = Bars("half, once seen", 0.06, after=2.2)


def staged(
    samples: Path,
    visit: Visit,
    scene: np.ndarray,
    scale: float,
    corner: np.ndarray,
    fps: int,
    bars: Bars = NO_BARS,
) -> Iterator[np.ndarray]:
    """The visit at a steady rate, covered, scaled and pasted into the scene."""
    shown = 0
    for time, image in images(samples / visit.clip, visit.start, visit.end):
        if time - visit.start >= bars.after:
            bars.cover(image, visit.height)
        small = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        frame = scene.copy()
        frame[corner[1] : corner[1] + small.shape[0], corner[0] : corner[0] + small.shape[1]] = small
        while visit.start + shown / fps <= time + 1e-3:
            shown += 1
            yield frame


def noisy(frames: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    random = np.random.default_rng(0)
    # Each frame takes another part of one large sheet, which is far faster than fresh numbers.
    grain = random.normal(0, NOISE, (FULL_HD[1] + 200, FULL_HD[0] + 200, 3)).astype(np.int8)
    for frame in frames:
        top, left = random.integers(200, size=2)
        yield cv2.add(frame, grain[top : top + FULL_HD[1], left : left + FULL_HD[0]], dtype=cv2.CV_8U)
