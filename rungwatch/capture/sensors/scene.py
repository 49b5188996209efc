"""Where a camera points, judged from its pictures, as it has no floor plane or accelerometer."""

import numpy as np

from rungwatch.errors import import_extra

SIDE = 96
SECONDS_BETWEEN_LOOKS = 0.5
FIELD_OF_VIEW = np.radians(60)
"""Assumed, so the angles are rough."""
MIN_CONTRAST = 4.0
"""Grey levels. A covered lens or a dark room shows less."""
MIN_LIKENESS = 0.12
"""The height of the phase correlation's peak, below which two pictures show different places."""


class Scene:
    """Compares each picture with an earlier one of the same place."""

    def __init__(self) -> None:
        self._cv2 = import_extra("cv2", "video")
        self._window = self._cv2.createHanningWindow((SIDE, SIDE), self._cv2.CV_32F)
        self._reference: np.ndarray | None = None
        self._aim: np.ndarray | None = None
        self._looked_at = -np.inf

    def aim(self, time: float, picture: np.ndarray) -> np.ndarray | None:
        """The direction in which the first picture's centre now lies, or None if it cannot be found."""
        if time - self._looked_at >= SECONDS_BETWEEN_LOOKS:
            small = self._cv2.resize(picture, (SIDE, SIDE), interpolation=self._cv2.INTER_AREA)
            self._looked_at, self._aim = time, self._find(small.mean(axis=2, dtype=np.float32))
        return self._aim

    def _find(self, grey: np.ndarray) -> np.ndarray | None:
        if grey.std() < MIN_CONTRAST:
            return None
        grey = (grey - grey.mean()) * self._window
        if self._reference is None:
            self._reference = grey
        shift, likeness = self._cv2.phaseCorrelate(self._reference, grey)
        if likeness < MIN_LIKENESS:
            return None
        if np.hypot(*shift) < 0.5:
            self._reference = 0.98 * self._reference + 0.02 * grey  # Follows daylight and moved things.
        direction = np.append(np.array(shift) / SIDE * FIELD_OF_VIEW, 1.0)
        return direction / np.linalg.norm(direction)
