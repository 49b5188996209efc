"""From frames to a recording's rows: poses at a bounded rate, each with its person's name."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import av
import numpy as np

from rungwatch.capture.tracking import Tracker
from rungwatch.capture.video.boxes import SEEN
from rungwatch.capture.video.finder import PoseFinder
from rungwatch.capture.video.frames import Lens, Picture, beat
from rungwatch.capture.video.networks import PoseStack
from rungwatch.skeleton.layouts import COCO_17
from rungwatch.skeleton.recording import Recording, Source

_NO_POSE = np.full((1, len(COCO_17), 3), (np.nan, np.nan, 0), np.float32)


class Rows(NamedTuple):
    """Poses that have no names yet. An empty frame has one row too, so that its time is counted."""

    time: np.ndarray
    poses: np.ndarray
    """(rows, 17, 3): x, y and confidence."""

    @classmethod
    def of(cls, frames: Sequence[tuple[float, np.ndarray]]) -> "Rows":
        """From each frame's time and poses."""
        poses = [poses if len(poses) else _NO_POSE for _, poses in frames]
        return cls(np.repeat([time for time, _ in frames], [len(p) for p in poses]), np.concatenate(poses))

    def named_by(self, tracker: Tracker, source: Source) -> Recording:
        positions, confidence = self.poses[..., :2], self.poses[..., 2]
        person = tracker.link(self.time, np.where(confidence[..., None] >= SEEN, positions, np.nan))
        return Recording(self.time, positions, COCO_17, person, confidence, source)


class Follower:
    """Follows the people in front of a live camera."""

    def __init__(self, stack: PoseStack, rate: float) -> None:
        self._stack, self._tracker, self._rate = stack, Tracker(), rate
        self._lens: Lens | None = None
        self._beat = -math.inf

    def push(self, time: float, image: np.ndarray) -> Recording:
        """The rows of a BGR image. There are none if it came too soon after the last one."""
        frame = av.VideoFrame.from_numpy_buffer(np.ascontiguousarray(image), "bgr24")
        if self._lens is None or self._lens.size != (frame.width, frame.height):
            self._lens, self._finder = Lens(frame), PoseFinder(self._stack)
        source = Source("camera", "video", "coco17", frame_size=self._lens.size)
        if beat(time, self._rate) <= self._beat:
            return Rows(np.empty(0), _NO_POSE[:0]).named_by(self._tracker, source)
        self._beat = beat(time, self._rate)
        poses = self._finder.see(time, Picture(frame, self._lens))
        return Rows.of([(time, poses)]).named_by(self._tracker, source)
