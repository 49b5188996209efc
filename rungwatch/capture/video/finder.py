"""Everybody's pose in each frame. Newcomers are searched for; others are followed from their last pose."""

import math
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np

from rungwatch.capture.video.boxes import (
    box_around,
    centre,
    length,
    quality,
    reaches_edge,
    same_body,
    share_inside,
)
from rungwatch.capture.video.flow import Anchor
from rungwatch.capture.video.frames import Picture
from rungwatch.capture.video.motion import Motion
from rungwatch.capture.video.networks import PoseStack
from rungwatch.capture.video.person import Person
from rungwatch.capture.video.search import Look, Search
from rungwatch.threads import usable_cores

SURE = 0.55
"""The quality at which a pose is believed with no other evidence. Posts and bushes reach 0.5."""
LIKELY = 0.42
"""The quality that is enough where the detector sees a person, or one has been moving."""
USABLE = 0.28
"""The quality below which a pose is not reported."""
STRAY = 0.3
"""Body lengths by which a doubtful pose may differ from the expected one."""
SMALLEST = 0.05
"""The shortest person, as a share of the frame's height. Below it the networks take anything for one."""
PATIENCE = 1.5
"""Seconds for which somebody is still looked for after the last sure sign of them."""
STILLNESS = 3.0
"""Seconds without movement after which a pose that is only likely may be a post's."""
SECOND_OPINION = 0.3
"""Seconds between asking the detector about somebody who is lost, or whose pose is doubtful."""
CARRY = 0.15
"""Seconds for which optical flow may stand in for the pose network."""

_WORKERS = ThreadPoolExecutor(usable_cores(), "pose")


class _Sight(NamedTuple):
    pose: np.ndarray
    sure: bool


class PoseFinder:
    def __init__(self, stack: PoseStack) -> None:
        self._stack = stack
        self.restart([])

    def state(self) -> list[list[Any]]:
        """Who is being followed, as JSON."""
        return [person.to_json() for person in self._people]

    def restart(self, state: list[list[Any]]) -> None:
        """Go on from a `state`, forgetting all else. The next frame is searched in full."""
        self._people = [Person.from_json(person) for person in state]
        self._time = -math.inf

    def see(self, time: float, picture: Picture) -> np.ndarray:
        """(people, 17, 3): x, y and confidence. A joint outside the frame is NaN."""
        if self._time == -math.inf:
            self._search = Search(picture.size, self._stack.closest_view)
            self._motion = Motion(time, picture.thumbnail, picture.size[0])
        self._motion.update(time, picture.thumbnail)
        in_sight = [p.expected_box(time) for p in self._people if p.seen_at == self._time]
        self._people = [
            p for p in self._people if time - p.sure_at <= PATIENCE or p.seen_at == p.sure_at == self._time
        ]
        self._time = time
        looks = self._search.plan(time, picture.thumbnail, in_sight)
        guess = self._motion.guess(in_sight, SMALLEST * min(picture.size))
        if not looks and guess is None and not self._people:
            return np.empty((0, 17, 3), np.float32)

        image = picture.colour
        followed = [_WORKERS.submit(self._follow, image, person) for person in self._people]
        found = [_WORKERS.submit(self._look, image, look, in_sight) for look in looks]
        found += [] if guess is None else [_WORKERS.submit(self._try, image, guess)]
        poses = self._settle([task.result() for task in followed])
        for sight in sorted((s for task in found for s in task.result()), key=lambda s: -quality(s.pose)):
            self._welcome(sight, poses)
        seen = np.array([pose for p, pose in poses.items() if p.proven], np.float32).reshape(-1, 17, 3)
        seen[((seen[..., :2] < 0) | (seen[..., :2] > picture.size)).any(axis=2)] = np.nan, np.nan, 0
        return seen

    def _follow(self, image: np.ndarray, person: Person) -> _Sight | None:
        time, anchor, expected = self._time, person.anchor, person.expected_box(self._time)
        if self._motion.stirs(expected):
            person.moved_at = time
        if anchor and time - anchor.time <= CARRY and (carried := anchor.carry(image)) is not None:
            return _Sight(carried, True)
        person.anchor, may_ask = None, time - person.asked_at >= SECOND_OPINION
        if time - person.seen_at > SECOND_OPINION and not may_ask:
            return None
        pose = self._stack.estimate(image, expected)
        if quality(pose) >= SURE:
            person.anchor = Anchor(time, image, pose)
            return _Sight(pose, True)
        fits = _is_usable(pose, image) and person.stray(time, pose) <= STRAY
        if fits and quality(pose) >= LIKELY and time - person.moved_at <= STILLNESS and person.proven:
            return _Sight(pose, True)
        if may_ask or not person.proven:
            person.asked_at = time
            if (box := self._detected_near(image, expected)) is not None:
                pose = max(pose, self._stack.estimate(image, box), key=quality)
                return _Sight(pose, True) if _is_usable(pose, image) else None
        return _Sight(pose, False) if fits else None

    def _settle(self, sights: list[_Sight | None]) -> dict[Person, np.ndarray]:
        """Move each person to their pose. If two have landed on one body, it is the nearer one's."""
        time, poses = self._time, dict[Person, np.ndarray]()
        seen = [(p, sight) for p, sight in zip(self._people, sights, strict=True) if sight]
        seen.sort(key=lambda pair: (not pair[0].proven, -pair[0].seen_at, pair[0].stray(time, pair[1].pose)))
        for person, (pose, sure) in seen:
            if any(same_body(pose, other) for other in poses.values()):
                person.anchor = None
                continue
            person.move_to(time, pose)
            poses[person] = pose
            if sure:
                person.sure_at, person.proven = time, True
        self._people = [person for person in self._people if person.proven]
        return poses

    def _welcome(self, sight: _Sight, poses: dict[Person, np.ndarray]) -> None:
        """Start to follow somebody who was found, unless they are being followed."""
        if any(same_body(sight.pose, other) for other in poses.values()):
            return
        newcomer = Person.new(self._time, *sight)
        for lost in [person for person in self._people if person not in poses]:
            if share_inside(newcomer.box, lost.expected_box(self._time)) >= 0.5:
                self._people.remove(lost)
                newcomer.proven = True
        self._people.append(newcomer)
        poses[newcomer] = sight.pose

    def _look(self, image: np.ndarray, look: Look, known: list[np.ndarray]) -> list[_Sight]:
        """Those whom the detector finds in a square, and in whom the pose network sees a person too."""
        sights = []
        for box in self._find(image, look.box):
            if look.is_news(box) and all(share_inside(box, other) <= 0.7 for other in known):
                pose = self._close_in(image, box)
                lenient = look.changes is not None and not reaches_edge(pose, image)
                if quality(pose) >= (LIKELY if lenient else SURE):
                    sights.append(_Sight(pose, quality(pose) >= SURE))
        return sights

    def _try(self, image: np.ndarray, patch: np.ndarray) -> list[_Sight]:
        """The person in a moving patch, if it is one."""
        pose = self._close_in(image, patch)
        if quality(pose) < (SURE if reaches_edge(pose, image) else LIKELY):
            return []
        box = box_around(pose)
        is_new = length(box) >= SMALLEST * min(image.shape[:2]) and self._motion.stirs(box)
        return [_Sight(pose, False)] if is_new else []

    def _close_in(self, image: np.ndarray, box: np.ndarray) -> np.ndarray:
        """The pose in a box that may hold only a part of the person, or much else."""
        pose = self._stack.estimate(image, box)
        if quality(pose) < USABLE:
            return pose
        return max(pose, self._stack.estimate(image, box_around(pose)), key=quality)

    def _detected_near(self, image: np.ndarray, expected: np.ndarray) -> np.ndarray | None:
        middle, reach = centre(expected), length(expected)
        boxes = self._find(image, np.concatenate([middle - reach, middle + reach]))
        return next((b for b in boxes if share_inside(b, expected) > 0.4 and length(b) > 0.4 * reach), None)

    def _find(self, image: np.ndarray, region: np.ndarray) -> list[np.ndarray]:
        """The detector's boxes in a part of the image, in the whole image's pixels."""
        left, top, right, bottom = region.clip(0).astype(int)
        part = image[top:bottom, left:right]
        if min(part.shape[:2]) < 8:
            return []
        boxes = self._stack.find(part) + np.array([left, top, left, top, 0])
        return [box for box in boxes if length(box) >= SMALLEST * min(image.shape[:2])]


def _is_usable(pose: np.ndarray, image: np.ndarray) -> bool:
    """At the frame's edge more is asked, since the network fits a whole body into a head or a leg."""
    return quality(pose) >= (LIKELY if reaches_edge(pose, image) else USABLE)
