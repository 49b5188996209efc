"""Somebody who is being followed: where to look for them next, and which poses can be theirs."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from rungwatch.capture.video.boxes import box_around, centre, length
from rungwatch.capture.video.flow import Anchor

COASTING = 0.6
"""Seconds for which somebody who is lost is taken to keep their speed."""


@dataclass(eq=False)
class Person:
    box: np.ndarray
    velocity: np.ndarray
    """Pixels a second."""
    seen_at: float
    sure_at: float
    asked_at: float
    """When the detector was last asked about them."""
    moved_at: float
    proven: bool
    """Until then they may be a chance likeness in one frame, and are not reported."""
    misses: int = 0
    """Frames since they were last seen."""
    anchor: Anchor | None = None

    @classmethod
    def new(cls, time: float, pose: np.ndarray, proven: bool) -> "Person":
        return cls(box_around(pose), np.zeros(2), time, time, time, time, proven)

    @classmethod
    def from_json(cls, state: list[Any]) -> "Person":
        return cls(np.array(state[0]), np.array(state[1]), *state[2:])

    def to_json(self) -> list[Any]:
        times = [self.seen_at, self.sure_at, self.asked_at, self.moved_at]
        return [self.box.tolist(), self.velocity.tolist(), *times, self.proven, self.misses]

    def expected_box(self, time: float) -> np.ndarray:
        return self.box + np.tile(self.velocity * min(time - self.seen_at, COASTING), 2)

    def stray(self, time: float, pose: np.ndarray) -> float:
        """How far a pose is from the expected place and size, in body lengths."""
        box, expected = box_around(pose), self.expected_box(time)
        resized = abs(length(box) - length(expected))
        return (math.dist(centre(box), centre(expected)) + resized / 2) / length(expected)

    def move_to(self, time: float, pose: np.ndarray) -> None:
        box = box_around(pose)
        speed = (centre(box) - centre(self.box)) / max(time - self.seen_at, 0.05)
        self.velocity, self.misses = (self.velocity + speed) / 2, 0
        # A box shrinks slowly: one poor pose must not cut off the limbs that it missed.
        size = np.maximum(box[2:] - box[:2], 0.9 * (self.box[2:] - self.box[:2]))
        self.box, self.seen_at = np.concatenate([centre(box) - size / 2, centre(box) + size / 2]), time
