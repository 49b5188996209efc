"""How high each person is, so that losing sight of a climber raises an alert. It detects no falls."""

import math
from collections import deque
from dataclasses import dataclass, field

import numpy as np

from rungwatch.detection.events import Event
from rungwatch.live.alerts import Alert, short_name
from rungwatch.live.options import AT_HEIGHT
from rungwatch.skeleton.body import HIPS, SHOULDERS, WRISTS
from rungwatch.skeleton.cleaning import MIN_SEEN_JOINTS
from rungwatch.skeleton.recording import NOBODY, Recording

LOST_AFTER = 2.0
SAMPLE_SECONDS = 0.19
MIN_TRACK_SECONDS = 1.0
"""Sensors briefly take a ladder or a hanging coat for a person."""
REMEMBERED_SECONDS = 600.0
HIP_HEIGHT, TRUNK_LENGTH = 0.9, 0.5
"""Metres, for a typical adult. The trunk gives 2D joints their scale."""
STEP, WALKED_OFF, SAME_PLACE = 0.25, 1.2, 1.0
"""Metres: a move whose direction can be told; a level walk that ends a climb; where a lost track resumes."""

_Point = list[float]


@dataclass
class Climber:
    first_seen: float
    last_seen: float
    hips: _Point
    scale: float
    """Metres in one unit of position."""
    anchor: _Point
    """Where the last step ended."""
    foothold: _Point
    """Where the last step up or down ended."""
    height: float = 0.0
    is_reported: bool = False
    doubtful: deque[tuple[float, float]] = field(default_factory=lambda: deque(maxlen=20))
    """The times and sizes of rises that may have been a walk away from the camera."""

    def metres_to(self, point: _Point) -> float:
        return math.dist(self.hips, point) * self.scale

    def step(self, hands_up: bool) -> None:
        """With no floor to measure from, add up the steep moves."""
        moved = self.metres_to(self.anchor)
        if moved < STEP:
            return
        is_flat = len(self.hips) == 2
        rise = (self.hips[1] - self.anchor[1]) * (-self.scale if is_flat else 1)
        # In a picture, walking away also leads upwards, but with the hands down.
        is_steep = abs(rise) > moved * math.sqrt(0.5)
        if is_steep and is_flat and rise > 0 and not hands_up:
            self.doubtful.append((self.last_seen, rise))
        elif is_steep:
            self.height, self.foothold = max(self.height + rise, 0), self.hips
        elif self.metres_to(self.foothold) > WALKED_OFF:
            self.height = 0
        self.anchor = self.hips


class HeightWatch:
    def __init__(self, at_height: float = AT_HEIGHT) -> None:
        self.climbers: dict[str, Climber] = {}
        self._at_height = at_height

    @property
    def anybody_up(self) -> bool:
        return any(self._is_up(climber) and not climber.is_reported for climber in self.climbers.values())

    @property
    def highest(self) -> float:
        """Metres. Somebody who was lost at height no longer counts."""
        return max((c.height for c in list(self.climbers.values()) if not c.is_reported), default=0.0)

    def saw_action(self, event: Event) -> None:
        """A rise during a detected action was a climb, wherever the hands were."""
        climber = self.climbers.get(event.person)
        while climber and climber.doubtful and climber.doubtful[-1][0] >= event.start:
            climber.height, climber.foothold = climber.height + climber.doubtful.pop()[1], climber.anchor

    def update(self, rows: Recording, floor: float | None) -> list[Alert]:
        alerts, poses = [], None
        for row, (person, time) in enumerate(zip(rows.person.tolist(), rows.time.tolist(), strict=True)):
            known = self.climbers.get(person)
            if person == NOBODY or (known and time - known.last_seen < SAMPLE_SECONDS):
                continue
            poses = rows.seen() if poses is None else poses
            climber = self._follow(person, time, poses[row], floor)
            if climber and climber.is_reported:
                climber.is_reported = False
                alerts.append(Alert("seen_again", f"Person {short_name(person)} is in view again."))
        return alerts + self._look_for_missing(float(rows.time[-1]))

    def _follow(self, person: str, time: float, joints: np.ndarray, floor: float | None) -> Climber | None:
        pose = [None if math.isnan(point[0]) else point for point in joints.tolist()]
        hips, shoulders, wrists = (_middle(pose, pair) for pair in (HIPS, SHOULDERS, WRISTS))
        if not hips or not shoulders or hips == shoulders or len(pose) - pose.count(None) < MIN_SEEN_JOINTS:
            return None
        scale = TRUNK_LENGTH / math.dist(hips, shoulders) if len(hips) == 2 else 1.0
        climber = self.climbers.get(person) or self._resumed(time, hips)
        climber = self.climbers[person] = climber or Climber(time, time, hips, scale, hips, hips)
        climber.last_seen, climber.hips = time, hips
        climber.scale = 1 / (0.8 / climber.scale + 0.2 / scale)
        if floor is None:
            waist = (hips[1] + shoulders[1]) / 2
            climber.step(not wrists or any(point and point[1] < waist for point in (pose[i] for i in WRISTS)))
        else:
            climber.height = max(hips[1] - floor - HIP_HEIGHT, 0)
            climber.anchor = climber.foothold = hips
        return climber

    def _resumed(self, time: float, hips: _Point) -> Climber | None:
        """Sensors give a new name to somebody whom they find again."""
        for person, climber in self.climbers.items():
            if time - climber.last_seen > SAMPLE_SECONDS and climber.metres_to(hips) < SAME_PLACE:
                return self.climbers.pop(person)
        return None

    def _look_for_missing(self, now: float) -> list[Alert]:
        alerts = []
        for person, climber in list(self.climbers.items()):
            missing = now - climber.last_seen
            if missing > (REMEMBERED_SECONDS if climber.is_reported else LOST_AFTER):
                if climber.is_reported or not self._is_up(climber):
                    del self.climbers[person]
                    continue
                climber.is_reported = True
                name, height = short_name(person), climber.height
                message = f"Person {name} was lost from view about {height:.1f} m up. Go and look."
                alerts.append(Alert("lost_at_height", message))
        return alerts

    def _is_up(self, climber: Climber) -> bool:
        is_real = climber.last_seen - climber.first_seen >= MIN_TRACK_SECONDS
        return is_real and climber.height >= self._at_height


def _middle(pose: list[_Point | None], pair: tuple[int, int]) -> _Point | None:
    left, right = pose[pair[0]], pose[pair[1]]
    return [(a + b) / 2 for a, b in zip(left, right, strict=True)] if left and right else left or right
