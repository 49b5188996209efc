"""What is moving in the picture.

Behind a ladder the detector misses most people, while the pose network still sees them once it is shown
where to look. So moving patches that nobody accounts for are offered to the pose network directly.
"""

import math
from dataclasses import dataclass
from itertools import cycle

import cv2
import numpy as np

from rungwatch.capture.video.boxes import cells, centre, with_trail
from rungwatch.capture.video.search import CHANGED_LEVELS, CHANGED_PIXELS, REST, Allowance

MEMORY = 0.5
"""Seconds over which something that has stopped becomes part of the scene."""
GUESSES_PER_SECOND = 2.5
STIRRING = 0.03
"""The share of a box that moves when somebody in it does."""
_JOIN = np.ones((7, 5), np.uint8)
"""Joins the pieces that rails and rungs cut a person into."""
_GROWTHS = (1.0, 1.8, 1.0)
"""Every third patch is taken for a part of a person, as an arm may move alone."""


@dataclass(frozen=True, eq=False)
class Movement:
    """Which pixels of one frame's thumbnail move."""

    mask: np.ndarray
    scale: float

    def stirs(self, box: np.ndarray) -> bool:
        part = self.mask[cells(box, self.scale)]
        return bool(np.count_nonzero(part) > STIRRING * part.size)


class Motion:
    def __init__(self, time: float, thumbnail: np.ndarray, width: int) -> None:
        """`width` is the full frame's. Boxes are in its pixels."""
        self._scale = thumbnail.shape[1] / width
        self._scene = thumbnail.astype(np.float32)
        self._offered_at = np.full(thumbnail.shape, time - 1)
        self._time = self._guessed_at = time
        self._growths, self._allowance = cycle(_GROWTHS), Allowance(GUESSES_PER_SECOND)

    def update(self, time: float, thumbnail: np.ndarray) -> Movement:
        change = cv2.absdiff(thumbnail, cv2.convertScaleAbs(self._scene))
        cv2.accumulateWeighted(thumbnail, self._scene, 1 - math.exp((self._time - time) / MEMORY))
        self._time = time
        return Movement(cv2.threshold(change, CHANGED_LEVELS, 1, cv2.THRESH_BINARY)[1], self._scale)

    def guess(self, movement: Movement, known: list[np.ndarray], shortest: float) -> np.ndarray | None:
        """The box of a moving patch outside the `known` boxes, if one is due. Patches take turns."""
        is_due = self._time - self._guessed_at >= REST and self._allowance.left(self._time)
        if not is_due or cv2.countNonZero(movement.mask) < CHANGED_PIXELS:
            return None
        self._guessed_at = self._time
        patches = _patches(movement, known, shortest)
        if not patches:
            return None
        box, _ = max(patches, key=lambda patch: self._waited(patch[0]) * math.sqrt(patch[1]))
        self._offered_at[cells(box, self._scale)] = self._time
        self._allowance.spend()
        reach = np.maximum((box[2:] - box[:2]) / 2 * next(self._growths), [0, shortest / 2])
        return np.concatenate([centre(box) - reach, centre(box) + reach])

    def _waited(self, box: np.ndarray) -> float:
        column, row = (centre(box) * self._scale).astype(int)
        return self._time - self._offered_at[row, column]


def _patches(movement: Movement, known: list[np.ndarray], shortest: float) -> list[tuple[np.ndarray, int]]:
    """The box and the area of each moving patch that could be a newcomer."""
    unexplained = movement.mask.copy()
    for box in known:
        unexplained[cells(with_trail(box), movement.scale)] = 0
    joined = cv2.morphologyEx(unexplained, cv2.MORPH_CLOSE, _JOIN)
    left, top, width, height, area = cv2.connectedComponentsWithStats(joined)[2][1:].T
    side = np.maximum(width, height)
    # Thin lines are edges that a shaking camera shifts.
    solid = (side >= 0.6 * shortest * movement.scale) & (area >= 0.08 * side**2) & (width < 2.5 * height)
    boxes = np.column_stack([left, top, left + width, top + height]) / movement.scale
    return list(zip(boxes[solid], area[solid].tolist(), strict=True))
