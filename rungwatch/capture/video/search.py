"""Deciding where the person detector should look, so that a still scene costs next to nothing.

The frame is covered by overlapping squares: large ones, and small ones in which distant people show.
A square is searched when it has changed since it was last searched, and every few seconds regardless.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from rungwatch.capture.video.boxes import cells

CHANGED_LEVELS, CHANGED_PIXELS = 9, 4
"""So many thumbnail pixels must differ by so many grey levels. Shrinking has averaged sensor noise away."""
REST = 0.19
"""The fewest seconds between two searches of one square."""
PATROL = 4.0
"""Seconds after which a square is searched though nothing has moved in it."""
SEARCHES_PER_SECOND = 10
"""The most that wind, rain or a shaking camera can cost."""
SAVED_UP = 1.0
"""Seconds' worth of unused searches that can be spent at once, when somebody enters a quiet scene."""
_OVERLAP = 0.2
_SMALLEST_SIDE = 300


@dataclass(frozen=True, eq=False)
class Look:
    """A square to search now."""

    box: np.ndarray
    changes: np.ndarray | None
    """Which pixels of the thumbnail have changed in it. None on patrol, when still people count too."""
    scale: float

    def is_news(self, box: np.ndarray) -> bool:
        """Whether something found here can differ from what was found, and turned down, last time."""
        return self.changes is None or bool(self.changes[cells(box, self.scale)].any())


class Search:
    def __init__(self, size: tuple[int, int], closest_view: float) -> None:
        self._width = size[0]
        self._squares = squares(size, closest_view)
        self._as_searched: list[np.ndarray] = []
        self._searched_at = np.zeros(len(self._squares))
        self._patrolled_at = np.zeros(len(self._squares))
        self._paid_until = -math.inf

    def plan(self, time: float, thumbnail: np.ndarray, known: list[np.ndarray]) -> list[Look]:
        """The squares to search in this frame. Movement in the `known` people's boxes is no reason to."""
        scale = thumbnail.shape[1] / self._width
        if not self._as_searched:
            self._as_searched = [thumbnail] * len(self._squares)
            self._searched_at[:] = self._patrolled_at[:] = time
            return [Look(square, None, scale) for square in self._squares]
        self._paid_until = max(self._paid_until, time - SAVED_UP)
        affordable = int((time - self._paid_until) * SEARCHES_PER_SECOND)
        if not affordable:
            return []
        wanted: list[tuple[float, int, np.ndarray | None]] = []
        for index, waited in enumerate((time - self._searched_at).tolist()):
            if time - self._patrolled_at[index] >= PATROL:
                wanted.append((math.inf, index, None))
            elif waited >= REST:
                changes = self._changes(index, thumbnail, known, scale)
                if (count := np.count_nonzero(changes)) >= CHANGED_PIXELS:
                    # Much movement comes sooner, but a swaying tree cannot starve a distant worker.
                    wanted.append((waited * math.log(count), index, changes))
        looks = []
        for _, index, seen in sorted(wanted, key=lambda want: -want[0])[:affordable]:
            self._as_searched[index], self._searched_at[index] = thumbnail, time
            self._paid_until += 1 / SEARCHES_PER_SECOND
            if seen is None:
                self._patrolled_at[index] = time
            looks.append(Look(self._squares[index], seen, scale))
        return looks

    def _changes(
        self, index: int, thumbnail: np.ndarray, known: list[np.ndarray], scale: float
    ) -> np.ndarray:
        square = cells(self._squares[index], scale)
        changes = np.zeros(thumbnail.shape, bool)
        changes[square] = cv2.absdiff(thumbnail[square], self._as_searched[index][square]) >= CHANGED_LEVELS
        for box in known:
            changes[cells(box, scale)] = False
        return changes


def squares(size: tuple[int, int], closest_view: float) -> np.ndarray:
    """(squares, 4) boxes that cover a frame at one or two scales."""
    sides = {min(size)}
    if min(size) * closest_view >= _SMALLEST_SIDE:
        sides.add(round(min(size) * closest_view))
    return np.array(
        [
            (left, top, left + side, top + side)
            for side in sorted(sides, reverse=True)
            for top in _starts(size[1], side)
            for left in _starts(size[0], side)
        ]
    )


def _starts(extent: int, side: int) -> np.ndarray:
    steps = math.ceil((extent - side) / (side * (1 - _OVERLAP)))
    return np.linspace(0, extent - side, steps + 1).round().astype(int)
