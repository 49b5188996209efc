"""Everybody's pose in each frame. Once found, a person is followed from their last pose."""

import math
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any

import numpy as np

from rungwatch.capture.video.boxes import centre, length, same_body, share_inside
from rungwatch.capture.video.flow import Anchor
from rungwatch.capture.video.frames import Picture
from rungwatch.capture.video.networks import PoseStack
from rungwatch.capture.video.person import Person
from rungwatch.capture.video.quality import LIKELY, SURE, is_usable, quality
from rungwatch.capture.video.scout import Scout, Sight, Survey, detect
from rungwatch.threads import usable_cores

STRAY = 0.3
"""Body lengths by which a doubtful pose may differ from the expected one."""
PATIENCE = 1.5
"""Seconds for which somebody is still looked for after the last sure sign of them."""
STILLNESS = 3.0
"""Seconds without movement after which a pose that is only likely may be a post's."""
SECOND_OPINION = 0.3
"""Seconds between asking the detector about somebody who is lost, or whose pose is doubtful."""

_FOLLOWERS = ThreadPoolExecutor(usable_cores(), "pose")


class PoseFinder:
    """Poses are (people, 17, 3): x, y and confidence. A joint outside the frame is NaN."""

    def __init__(self, stack: PoseStack, state: Iterable[list[Any]] = ()) -> None:
        """Go on from another finder's `state`. The first frame is searched in full."""
        self._stack, self._people = stack, [Person.from_json(person) for person in state]
        self._scout: Scout | None = None
        self._time = -math.inf

    def state(self) -> list[list[Any]]:
        """Who is being followed, as JSON."""
        return [person.to_json() for person in self._people]

    def see(self, time: float, picture: Picture) -> np.ndarray:
        return self._poses(self._survey(time, picture))

    def see_all(self, pictures: Iterable[tuple[float, Picture]]) -> Iterator[tuple[float, np.ndarray]]:
        """Faster than `see`: the next frame is searched while people are followed through this one."""

        def surveys() -> Iterator[Survey | None]:
            yield from (self._survey(time, picture) for time, picture in pictures)
            yield None

        return ((survey.time, self._poses(survey)) for survey, _ in pairwise(surveys()) if survey)

    def _survey(self, time: float, picture: Picture) -> Survey:
        self._scout = self._scout or Scout(self._stack, time, picture)
        in_sight = [person.expected_box(time) for person in self._people if not person.misses]
        survey = self._scout.survey(time, picture, in_sight)
        if in_sight:
            _FOLLOWERS.submit(picture.colour)
        return survey

    def _poses(self, survey: Survey) -> np.ndarray:
        # At a low frame rate, everybody is looked for in the next frame at least.
        since = min(survey.time - PATIENCE, self._time)
        self._people, self._time = [p for p in self._people if p.sure_at >= since], survey.time
        others = [_FOLLOWERS.submit(self._follow, survey, person) for person in self._people[1:]]
        sights = [self._follow(survey, person) for person in self._people[:1]]
        poses = self._settle(sights + [task.result() for task in others])
        for sight in survey.found():
            self._welcome(sight, poses)
        seen = np.array([pose for p, pose in poses.items() if p.proven], np.float32).reshape(-1, 17, 3)
        seen[((seen[..., :2] < 0) | (seen[..., :2] > survey.picture.size)).any(axis=2)] = np.nan, np.nan, 0
        return seen

    def _follow(self, survey: Survey, person: Person) -> Sight | None:
        time, image, expected = survey.time, survey.picture.colour(), person.expected_box(survey.time)
        if survey.movement.stirs(expected):
            person.moved_at = time
        if person.anchor and (carried := person.anchor.carry(time, image)) is not None:
            return Sight(carried, True)
        person.anchor, may_ask = None, time - person.asked_at >= SECOND_OPINION
        if person.misses > 1 and not may_ask:
            return None
        pose = self._stack.estimate(image, expected)
        if quality(pose) >= SURE:
            person.anchor = Anchor(time, image, pose)
            return Sight(pose, True)
        fits = is_usable(pose, image) and person.stray(time, pose) <= STRAY
        if fits and quality(pose) >= LIKELY and time - person.moved_at <= STILLNESS and person.proven:
            return Sight(pose, True)
        if may_ask or not person.proven:
            person.asked_at = time
            if (box := self._detected_near(image, expected)) is not None:
                pose = max(pose, self._stack.estimate(image, box), key=quality)
                fits = quality(pose) >= LIKELY or person.stray(time, pose) <= STRAY
                return Sight(pose, True) if fits and is_usable(pose, image) else None
        return Sight(pose, False) if fits else None

    def _detected_near(self, image: np.ndarray, expected: np.ndarray) -> np.ndarray | None:
        middle, reach = centre(expected), length(expected)
        boxes = detect(self._stack, image, np.concatenate([middle - reach, middle + reach]))
        return next((b for b in boxes if share_inside(b, expected) > 0.4 and length(b) > 0.4 * reach), None)

    def _settle(self, sights: list[Sight | None]) -> dict[Person, np.ndarray]:
        """Move each person to their pose. If two have landed on one body, it is the nearer one's."""
        time, poses = self._time, dict[Person, np.ndarray]()
        for person in self._people:
            person.misses += 1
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
        return {person: pose for person, pose in poses.items() if person.proven}

    def _welcome(self, sight: Sight, poses: dict[Person, np.ndarray]) -> None:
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
