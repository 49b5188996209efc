"""Carrying a pose into the next frame by optical flow, which costs a tenth of the pose network."""

from typing import Any

import cv2
import numpy as np

from rungwatch.capture.video.boxes import SEEN, box_around, length
from rungwatch.capture.video.networks import shrink

BODY_PIXELS = 64
"""The length to which a body is scaled."""
ROUND_TRIP = 1.0
"""Pixels, at that scale, by which a joint may miss its start when it is followed there and back."""
CARRY, CARRY_STILL, STILL = 0.15, 0.45, 1.0
"""Seconds for which flow stands in for the network, and for which it does while no limb moves by `STILL`."""
_MARGIN = 0.2
_FLOW: dict[str, Any] = {"winSize": (9, 9), "maxLevel": 2}


class Anchor:
    """A pose from the network, and the pixels that it was seen in."""

    def __init__(self, time: float, image: np.ndarray, pose: np.ndarray) -> None:
        self._time, self._pose = time, pose
        box = box_around(pose)
        padded = box + _MARGIN * length(box) * np.array([-1, -1, 1, 1])
        self._corner = padded[:2].clip(0, np.subtract(image.shape[1::-1], 1)).astype(int)
        self._end = padded[2:].clip(self._corner + 1, image.shape[1::-1]).astype(int)
        self._size = ((self._end - self._corner) * BODY_PIXELS / length(box)).astype(int).clip(1)
        self._patch = self._cut(image)

    def carry(self, time: float, image: np.ndarray) -> np.ndarray | None:
        """The pose in a later image. None if it is time to ask the network again."""
        if (age := time - self._time) > CARRY_STILL:
            return None
        scale = self._size / (self._end - self._corner)
        patch, start = self._cut(image), ((self._pose[:, :2] - self._corner) * scale).astype(np.float32)
        there, found, _ = cv2.calcOpticalFlowPyrLK(self._patch, patch, start, start.copy(), **_FLOW)
        back, returned, _ = cv2.calcOpticalFlowPyrLK(patch, self._patch, there, there.copy(), **_FLOW)
        there, back = there.reshape(-1, 2), back.reshape(-1, 2)
        kept = np.logical_and(found, returned).ravel() & (np.linalg.norm(back - start, axis=1) < ROUND_TRIP)
        if not kept[5:][self._pose[5:, 2] >= SEEN].all():
            return None
        moved = np.where(kept[:, None], there - start, (there - start)[kept].mean(axis=0))
        if age > CARRY and np.abs(moved[5:]).max() > STILL:
            return None
        return np.column_stack([self._pose[:, :2] + moved / scale, self._pose[:, 2]])

    def _cut(self, image: np.ndarray) -> np.ndarray:
        part = image[self._corner[1] : self._end[1], self._corner[0] : self._end[0]]
        return shrink(cv2.cvtColor(part, cv2.COLOR_BGR2GRAY), tuple(self._size.tolist()))
