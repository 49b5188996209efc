"""Decoded frames as images: upright, with square pixels, and converted only when they are looked at."""

import math
import threading

import av
import numpy as np
from av.video.reformatter import VideoReformatter

THUMBNAIL_SIDE = 320
"""The longer side of the small grey image in which movement is looked for."""


def beat(time: float, rate: float) -> int:
    """Time is cut into `rate` beats a second, and the first frame of each is used.

    Beats start a little early, so that rounded or jittering stamps do not fall on either side by chance.
    """
    return math.floor(time * rate + 0.2)


class Lens:
    """Turns one stream's frames into images of one size. Each method serves one thread at a time."""

    def __init__(self, first: av.VideoFrame, pixel_aspect: float = 1.0) -> None:
        self._turns = round(first.rotation / 90) % 4
        self._stored = (round(first.width * max(pixel_aspect, 1)), round(first.height / min(pixel_aspect, 1)))
        self._converters = {"bgr24": VideoReformatter(), "gray": VideoReformatter()}
        self.in_use = threading.Lock()

    @property
    def size(self) -> tuple[int, int]:
        """Width and height, as a player shows them."""
        return self._stored[::-1] if self._turns % 2 else self._stored

    def colour(self, frame: av.VideoFrame, scale: float = 1.0) -> np.ndarray:
        return self._convert(frame, "bgr24", scale)

    def thumbnail(self, frame: av.VideoFrame) -> np.ndarray:
        return self._convert(frame, "gray", min(1, THUMBNAIL_SIDE / max(self._stored)))

    def _convert(self, frame: av.VideoFrame, pixels: str, scale: float) -> np.ndarray:
        width, height = (max(1, round(side * scale)) for side in self._stored)
        made = self._converters[pixels].reformat(
            frame, width, height, pixels, interpolation="AREA", threads=1
        )
        return np.ascontiguousarray(np.rot90(made.to_ndarray(), self._turns))


class Picture:
    """One frame. An empty scene is judged from its thumbnail alone."""

    def __init__(self, frame: av.VideoFrame, lens: Lens) -> None:
        self._frame, self._lens = frame, lens
        self.size, self.thumbnail = lens.size, lens.thumbnail(frame)
        self._colour: np.ndarray | None = None

    def colour(self) -> np.ndarray:
        """(height, width, 3) BGR. Any thread may ask."""
        if self._colour is None:
            with self._lens.in_use:
                if self._colour is None:
                    self._colour = self._lens.colour(self._frame)
        return self._colour
