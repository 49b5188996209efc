"""Generated footage in which people are red blocks, and a pose stack that understands it."""

from fractions import Fraction

import av
import cv2
import numpy as np

SIZE = (320, 180)
_FACE = [(0.5, 0.08), (0.55, 0.06), (0.45, 0.06), (0.62, 0.07), (0.38, 0.07)]
_LEFT_LIMBS = [(0.8, 0.2), (0.9, 0.36), (0.9, 0.5), (0.7, 0.52), (0.7, 0.74), (0.7, 0.95)]
STANDING = np.array([*_FACE, *((side, y) for x, y in _LEFT_LIMBS for side in (x, 1 - x))])
"""COCO-17 joints as shares of a block's width and height."""


def scene(*people, size=SIZE):
    """A grey scene with a patterned red block for each (left, top, height)."""
    random = np.random.default_rng(0)
    grey = cv2.resize(random.integers(70, 180, (size[1] // 3, size[0] // 3), np.uint8), size)
    image = np.dstack([grey] * 3)
    for left, top, height in np.round(people).astype(int):
        pattern = cv2.resize(
            np.random.default_rng(1).integers(0, 90, (60, 20), np.uint8), (height // 3, height)
        )
        part = image[top : top + height, left : left + height // 3]
        part[:] = pattern[: part.shape[0], : part.shape[1], None] + np.array([0, 0, 150], np.uint8)
    return image


def joints_of(left, top, height):
    return STANDING * [height // 3, height] + [left, top]


def film(
    path, picture_at, seconds=None, *, times=None, fps=15, codec="libx264", tags=(), prepare=None, **options
):
    """Write `picture_at(time)` at a steady rate or at the given times. `prepare` may adjust the stream."""
    times = np.arange(round(seconds * fps)) / fps if times is None else times
    tick = Fraction(1, fps if path.suffix in (".avi", ".h264") else 90_000)
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(path, "w", options={"movflags": "faststart"} if path.suffix == ".mp4" else {}) as container:
        container.metadata.update(tags)
        settings = {"preset": "veryfast", "crf": "16", "g": str(fps)} if codec == "libx264" else {}
        stream = container.add_stream(codec, fps, settings | options, time_base=tick)
        stream.codec_context.height, stream.codec_context.width = picture_at(0).shape[:2]
        if prepare:
            prepare(stream)
        for time in times:
            frame = av.VideoFrame.from_ndarray(picture_at(time), "bgr24")
            frame.pts, frame.time_base = round(time / tick), tick
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def walker(time):
    return scene((20 + 40 * time, 40, 90))


class BlockStack:
    """Like the real networks, it misses what is small in its view, and gives a pose for any box."""

    closest_view = 0.57

    def __init__(self):
        self.searches, self.poses, self.detects = [], [], True

    def find(self, image):
        self.searches.append(image.shape)
        boxes = [(*box, 0.9) for box in _blocks(image) if box[3] - box[1] > 0.15 * image.shape[0]]
        return np.reshape(boxes if self.detects else [], (-1, 5))

    def estimate(self, image, box):
        self.poses.append(box)
        middle, reach = (box[:2] + box[2:4]) / 2, 0.6 * max(box[2:4] - box[:2])
        near = [b for b in _blocks(image) if np.abs((b[:2] + b[2:]) / 2 - middle).max() < reach]
        block = min(near, key=lambda b: np.abs((b[:2] + b[2:]) / 2 - middle).sum(), default=box[:4])
        return np.column_stack([block[:2] + STANDING * (block[2:] - block[:2]), [0.8 if near else 0.05] * 17])


def _blocks(image):
    red = cv2.subtract(image[..., 2], image[..., 1]) > 75
    stats = cv2.connectedComponentsWithStats(red.view(np.uint8))[2][1:]
    return [
        np.array([x, y, x + width, y + height], float) for x, y, width, height, area in stats if area > 50
    ]
