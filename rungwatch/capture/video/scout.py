"""Finding newcomers: with the detector where the picture has changed, and in patches that move."""

from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rungwatch.capture.video.boxes import box_around, length, share_inside
from rungwatch.capture.video.frames import Picture
from rungwatch.capture.video.motion import Motion, Movement
from rungwatch.capture.video.networks import PoseStack
from rungwatch.capture.video.quality import LIKELY, SURE, USABLE, quality, reaches_edge
from rungwatch.capture.video.search import Look, Search
from rungwatch.threads import usable_cores

SMALLEST = 0.05
"""The shortest person, as a share of the frame's height. Below it the networks take anything for one."""

_SEARCHERS = ThreadPoolExecutor(usable_cores(), "search")


class Sight(NamedTuple):
    pose: np.ndarray
    sure: bool
    """Whether it is beyond doubt a person's."""


@dataclass(frozen=True)
class Survey:
    """A frame in which newcomers are being searched for."""

    time: float
    picture: Picture
    movement: Movement
    searches: list[Future[list[Sight]]]

    def found(self) -> list[Sight]:
        """Wait for the searches. The best pose comes first."""
        sights = [sight for search in self.searches for sight in search.result()]
        return sorted(sights, key=lambda sight: -quality(sight.pose))


class Scout:
    def __init__(self, stack: PoseStack, time: float, first: Picture) -> None:
        self._stack = stack
        self._search = Search(first.size, stack.closest_view)
        self._motion = Motion(time, first.thumbnail, first.size[0])
        self._shortest = SMALLEST * min(first.size)

    def survey(self, time: float, picture: Picture, known: list[np.ndarray]) -> Survey:
        """Start to search a frame for people other than those in the `known` boxes."""
        movement = self._motion.update(time, picture.thumbnail)
        looks = self._search.plan(time, picture.thumbnail, known)
        searches = [_SEARCHERS.submit(self._look, picture, look, known) for look in looks]
        if (patch := self._motion.guess(movement, known, self._shortest)) is not None:
            searches.append(_SEARCHERS.submit(self._try, picture, patch, movement))
        return Survey(time, picture, movement, searches)

    def _look(self, picture: Picture, look: Look, known: list[np.ndarray]) -> list[Sight]:
        """Those whom the detector finds, and in whom the pose network sees a person too."""
        image, sights = picture.colour(), []
        for box in detect(self._stack, image, look.box):
            if look.is_news(box) and all(share_inside(box, other) <= 0.7 for other in known):
                pose = self._close_in(image, box)
                lenient = look.changes is not None and not reaches_edge(pose, image)
                if quality(pose) >= (LIKELY if lenient else SURE):
                    sights.append(Sight(pose, quality(pose) >= SURE))
        return sights

    def _try(self, picture: Picture, patch: np.ndarray, movement: Movement) -> list[Sight]:
        """The person in a moving patch, if it is one."""
        pose = self._close_in(picture.colour(), patch)
        if quality(pose) < (SURE if reaches_edge(pose, picture.colour()) else LIKELY):
            return []
        box = box_around(pose)
        return [Sight(pose, False)] if length(box) >= self._shortest and movement.stirs(box) else []

    def _close_in(self, image: np.ndarray, box: np.ndarray) -> np.ndarray:
        """The pose in a box that may hold only a part of the person, or much else."""
        pose = self._stack.estimate(image, box)
        around = box_around(pose)
        is_snug = quality(pose) >= SURE and min(share_inside(around, box), share_inside(box, around)) > 0.6
        if is_snug or quality(pose) < USABLE:
            return pose
        return max(pose, self._stack.estimate(image, around), key=quality)


def detect(stack: PoseStack, image: np.ndarray, region: np.ndarray) -> list[np.ndarray]:
    """The detector's boxes in a part of the image, in the whole image's pixels."""
    left, top, right, bottom = region.clip(0).astype(int)
    part = image[top:bottom, left:right]
    if min(part.shape[:2]) < 8:
        return []
    boxes = stack.find(part) + np.array([left, top, left, top, 0])
    return [box for box in boxes if length(box) >= SMALLEST * min(image.shape[:2])]
