"""Everybody's pose in each frame. The detector finds newcomers; others are followed from their last pose."""

import math
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from rungwatch.capture.video.boxes import box_around, centre, length, quality, same_body, share_inside
from rungwatch.capture.video.flow import Anchor
from rungwatch.capture.video.frames import Picture
from rungwatch.capture.video.networks import PoseStack
from rungwatch.capture.video.search import Look, Search

SURE = 0.55
"""The quality at which a pose is believed with no other evidence. Posts and bushes reach 0.5."""
LIKELY = 0.42
"""The quality that is enough where the detector sees a person, and something has moved."""
USABLE = 0.28
"""The quality below which a pose is not reported."""
SMALLEST = 0.05
"""The shortest person, as a share of the frame's height. Below it the networks take anything for one."""
PATIENCE = 1.5
"""Seconds for which somebody is still looked for after the last sure sign of them."""
SECOND_OPINION = 0.3
"""Seconds between asking the detector about somebody who is lost, or whose pose is doubtful."""
CARRY = 0.15
"""Seconds for which optical flow may stand in for the pose network."""
_NEIGHBOURHOOD = 2.0


@dataclass(eq=False)
class _Person:
    box: np.ndarray
    velocity: np.ndarray
    """Pixels a second."""
    seen_at: float
    sure_at: float
    asked_at: float
    anchor: Anchor | None = None

    def expected_box(self, time: float) -> np.ndarray:
        return self.box + np.tile(self.velocity * (time - self.seen_at), 2)

    def move_to(self, time: float, pose: np.ndarray) -> None:
        box = box_around(pose)
        self.velocity = (
            self.velocity + (centre(box) - centre(self.box)) / max(time - self.seen_at, 0.05)
        ) / 2
        # A box shrinks slowly: one poor pose must not cut off the limbs that it missed.
        size = np.maximum(box[2:] - box[:2], 0.9 * (self.box[2:] - self.box[:2]))
        self.box, self.seen_at = np.concatenate([centre(box) - size / 2, centre(box) + size / 2]), time


class PoseFinder:
    def __init__(self, stack: PoseStack) -> None:
        self._stack = stack
        self._people: list[_Person] = []
        self._search: Search | None = None
        self._time = -math.inf
        self._workers = ThreadPoolExecutor(os.cpu_count(), "pose")

    def state(self) -> list[list[Any]]:
        """Who is being followed, as JSON."""
        return [[p.box.tolist(), p.velocity.tolist(), p.seen_at, p.sure_at, p.asked_at] for p in self._people]

    def restart(self, state: list[list[Any]]) -> None:
        """Go on from a `state`, forgetting all else. The next frame is searched in full."""
        self._people = [_Person(np.array(box), np.array(velocity), *times) for box, velocity, *times in state]
        self._search, self._time = None, -math.inf

    def see(self, time: float, picture: Picture) -> np.ndarray:
        """(people, 17, 3): x, y and confidence. A joint outside the frame is NaN."""
        self._search = self._search or Search(picture.size, self._stack.closest_view)
        in_sight = [p.box for p in self._people if p.seen_at == self._time]
        looks = self._search.plan(time, picture.thumbnail, in_sight)
        self._people = [p for p in self._people if time - p.sure_at <= PATIENCE]
        self._time = time
        if not looks and not self._people:
            return np.empty((0, 17, 3), np.float32)
        followed = self._workers.map(partial(self._follow, time, picture.colour), self._people)
        found = self._workers.map(partial(self._look, picture.colour), looks)
        poses = self._settle(time, list(followed))
        for box, needed in sorted(chain(*found), key=lambda candidate: -candidate[0][4]):
            self._welcome(time, picture.colour, box, needed, poses)
        seen = np.array(poses, np.float32).reshape(-1, 17, 3)
        seen[((seen[..., :2] < 0) | (seen[..., :2] > picture.size)).any(axis=2)] = np.nan, np.nan, 0
        return seen

    def _follow(self, time: float, image: np.ndarray, person: _Person) -> tuple[np.ndarray, bool]:
        """The person's pose, and whether it is surely a person's."""
        anchor = person.anchor
        if anchor and time - anchor.time <= CARRY and (carried := anchor.carry(image)) is not None:
            return carried, True
        expected, may_ask = person.expected_box(time), time - person.asked_at >= SECOND_OPINION
        if time - person.seen_at > SECOND_OPINION and not may_ask:
            return np.zeros((17, 3)), False
        pose = self._stack.estimate(image, expected)
        person.anchor = Anchor(time, image, pose) if quality(pose) >= SURE else None
        if person.anchor or (quality(pose) >= USABLE and not may_ask):
            return pose, person.anchor is not None
        person.asked_at = time
        reach = _NEIGHBOURHOOD * length(expected) / 2
        for box in self._find(image, np.concatenate([centre(expected) - reach, centre(expected) + reach])):
            if share_inside(box, expected) > 0.4 and length(box) > 0.4 * length(expected):
                pose = max(pose, self._stack.estimate(image, box), key=quality)
                return pose, True
        return pose, False

    def _settle(self, time: float, followed: list[tuple[np.ndarray, bool]]) -> list[np.ndarray]:
        """Move each person to their pose. If two have landed on one body, it is the nearer one's."""

        def strayed(index: int) -> tuple[float, float]:
            person, (pose, _) = self._people[index], followed[index]
            return -person.seen_at, math.dist(centre(person.expected_box(time)), centre(box_around(pose)))

        poses: list[np.ndarray] = []
        for index in sorted(range(len(followed)), key=strayed):
            person, (pose, sure) = self._people[index], followed[index]
            if quality(pose) >= USABLE and not any(same_body(pose, other) for other in poses):
                person.move_to(time, pose)
                person.sure_at = time if sure else person.sure_at
                poses.append(pose)
            else:
                person.anchor = None
        return poses

    def _welcome(
        self, time: float, image: np.ndarray, box: np.ndarray, needed: float, poses: list[np.ndarray]
    ) -> None:
        """Start to follow a detected person, unless they are known, or the pose network sees nobody."""
        if any(share_inside(box, p.box) > 0.7 for p in self._people if p.seen_at == time):
            return
        pose = self._stack.estimate(image, box)
        if quality(pose) >= USABLE:  # The detector's box may hold only a part of them.
            pose = max(pose, self._stack.estimate(image, box_around(pose)), key=quality)
        if quality(pose) < needed or any(same_body(pose, other) for other in poses):
            return
        box = box_around(pose)
        self._people = [
            p for p in self._people if p.seen_at == time or share_inside(box, p.expected_box(time)) < 0.5
        ]
        self._people.append(_Person(box, np.zeros(2), time, time, time))
        poses.append(pose)

    def _look(self, image: np.ndarray, look: Look) -> list[tuple[np.ndarray, float]]:
        """Possible newcomers, each with the quality that their pose must have."""
        needed, shortest = SURE if look.changes is None else LIKELY, SMALLEST * min(image.shape[:2])
        return [(b, needed) for b in self._find(image, look.box) if look.is_news(b) and length(b) >= shortest]

    def _find(self, image: np.ndarray, region: np.ndarray) -> np.ndarray:
        """The detector's boxes in a part of the image, in the whole image's pixels."""
        left, top, right, bottom = region.clip(0).astype(int)
        part = image[top:bottom, left:right]
        if min(part.shape[:2]) < 8:
            return np.empty((0, 5))
        return self._stack.find(part) + np.array([left, top, left, top, 0])
