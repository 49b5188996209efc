"""Deciding where the person detector should look, so that a still scene costs next to nothing.

It looks at the whole frame, and at overlapping squares of it in which distant people show. Each is searched
when it has changed since it was last searched, and every few seconds regardless.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from rungwatch.capture.video.boxes import cells, with_trail

CHANGED_LEVELS, CHANGED_PIXELS = 9, 4
"""So many thumbnail pixels must differ by so many grey levels. Shrinking has averaged sensor noise away."""
REST = 0.19
"""The fewest seconds between two searches of one square."""
PATROL = 10.0
"""Seconds in which every square is searched once, though nothing has moved in it."""
SQUARES_PER_SECOND = 2
SAVED_SECONDS = 4.0
_LIMB = np.ones((5, 2), np.uint8)
"""The whole frame shows only near people, whose limbs change more at once than leaves in the wind do."""
_OVERLAP = 0.2
_SMALLEST_SIDE = 450


class Allowance:
    """The most that wind, rain or a shaking camera can cost. A quiet scene saves up for a newcomer."""

    def __init__(self, per_second: float) -> None:
        self._per_second, self._spent_until = per_second, -math.inf

    def left(self, time: float) -> int:
        self._spent_until = max(self._spent_until, time - SAVED_SECONDS)
        return int((time - self._spent_until) * self._per_second)

    def spend(self) -> None:
        self._spent_until += 1 / self._per_second


@dataclass(frozen=True, eq=False)
class Look:
    """A part of the frame to search now."""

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
        self._views = views(size, closest_view)
        self._as_searched: dict[int, np.ndarray] = {}
        self._searched_at = np.zeros(len(self._views))
        self._patrolled_at, self._patrols = 0.0, 0
        self._allowance = Allowance(SQUARES_PER_SECOND)

    def plan(self, time: float, thumbnail: np.ndarray, known: list[np.ndarray]) -> list[Look]:
        """Where to search in this frame. Movement in the `known` people's boxes is no reason to."""
        scale = thumbnail.shape[1] / self._width
        chosen: dict[int, np.ndarray | None] = {}
        if not self._as_searched:
            chosen, self._patrolled_at = dict.fromkeys(range(len(self._views))), time
        elif time - self._searched_at[0] >= REST:
            chosen.update(self._changed(time, thumbnail, known, scale))
        if time - self._patrolled_at >= PATROL / len(self._views):
            self._patrolled_at, self._patrols = time, self._patrols + 1
            chosen.setdefault(self._patrols % len(self._views), None)
        for index in chosen:
            self._as_searched[index], self._searched_at[index] = thumbnail, time
        return [Look(self._views[index], changes, scale) for index, changes in chosen.items()]

    def _changed(
        self, time: float, thumbnail: np.ndarray, known: list[np.ndarray], scale: float
    ) -> dict[int, np.ndarray]:
        """The whole frame if it has changed, and as many changed squares as the allowance pays for."""
        changed, urgency, affordable = {}, {}, self._allowance.left(time)
        for index, view in enumerate(self._views if affordable else self._views[:1]):
            part, changes = cells(view, scale), np.zeros(thumbnail.shape, bool)
            changes[part] = cv2.absdiff(thumbnail[part], self._as_searched[index][part]) >= CHANGED_LEVELS
            for box in known:
                changes[cells(with_trail(box), scale)] = False
            solid = changes if index else cv2.erode(changes.view(np.uint8), _LIMB)
            if (count := np.count_nonzero(solid)) >= CHANGED_PIXELS:
                changed[index] = changes
                # Much movement comes sooner, but a swaying tree cannot starve a distant worker.
                urgency[index] = (time - self._searched_at[index]) * math.log(count)
        squares = sorted(changed.keys() - {0}, key=lambda index: -urgency[index])[:affordable]
        for _ in squares:
            self._allowance.spend()
        return {index: changed[index] for index in (0, *squares) if index in changed}


def views(size: tuple[int, int], closest_view: float) -> np.ndarray:
    """(views, 4) boxes: the whole frame, and then the squares that cover it."""
    side = min(max(round(min(size) * closest_view), _SMALLEST_SIDE), *size)
    corners = [(left, top) for top in _starts(size[1], side) for left in _starts(size[0], side)]
    return np.array([(0, 0, *size), *((left, top, left + side, top + side) for left, top in corners)])


def _starts(extent: int, side: int) -> np.ndarray:
    steps = math.ceil((extent - side) / (side * (1 - _OVERLAP)))
    return np.linspace(0, extent - side, steps + 1).round().astype(int)
