"""A test climb: is a person seen whole from the ground to the top rung and back?"""

from dataclasses import replace

import numpy as np

from rungwatch.capture.sensors import Reading
from rungwatch.live.height import SAMPLE_SECONDS, HeightWatch
from rungwatch.skeleton.body import ANKLES, HEAD, HIPS, KNEES, SHOULDERS
from rungwatch.skeleton.cleaning import MAX_GAP
from rungwatch.skeleton.recording import Recording

MIN_CLIMB, ON_THE_GROUND, NEAR_THE_TOP = 0.5, 0.3, 0.3
"""Metres."""
MIN_SHARE_SEEN = 0.8
INFERRED = 0.5
"""The confidence of a joint that a Kinect guesses, as it does for one beyond the edge of its view."""
EDGE = 0.02
"""The share of a picture's side in which a pose model piles up the joints that lie outside it."""


class ClimbCheck:
    def __init__(self) -> None:
        self.top = 0.0
        self.is_over = False
        self._heights = HeightWatch(MIN_CLIMB)
        self._lost_at: float | None = None
        self._sights: list[tuple[float, bool, bool]] = []
        """The climber's height in each frame, and whether the head and the legs showed."""

    def take(self, reading: Reading) -> None:
        rows = reading.rows
        if not rows.joints:
            return
        self._heights.update(rows, reading.floor)
        if not self._heights.climbers:
            return
        person, climber = max(self._heights.climbers.items(), key=lambda item: item[1].height)
        if climber.height >= MIN_CLIMB and rows.time[-1] - climber.last_seen > MAX_GAP + SAMPLE_SECONDS:
            self._lost_at = climber.height
        self.top = max(self.top, climber.height)
        self.is_over = self._lost_at is not None or (self.top >= MIN_CLIMB and climber.height < ON_THE_GROUND)
        for shows in _joints_in_view(rows.of(person)):
            self._sights.append((climber.height, shows[HEAD], shows[[*KNEES, *ANKLES]].any()))

    def problem(self) -> str | None:
        """Why the test failed, and what to do about it."""
        move = "Move the sensor back or tilt it up, and climb again."
        if self._lost_at is not None:
            return f"The climber was lost from view about {self._lost_at:.1f} m up. {move}"
        if self.top < MIN_CLIMB:
            return "No climb was seen. Start on the ground, in full view, and climb to the top rung."
        if not self.is_over:
            return f"The climber was seen up to {self.top:.1f} m, but not coming down. Climb again."
        at_top = [shown for height, *shown in self._sights if height > self.top - NEAR_THE_TOP]
        for part, share in zip(("head", "legs"), np.mean(at_top, axis=0), strict=True):
            if share < MIN_SHARE_SEEN:
                return f"At the top, the climber's {part} showed only {share:.0%} of the time. {move}"
        return None


def _joints_in_view(rows: Recording) -> np.ndarray:
    if rows.dims == 3 and rows.confidence is not None:
        rows = replace(rows, confidence=rows.confidence > INFERRED)
    joints = rows.seen()
    shows = ~np.isnan(joints[..., 0])
    if rows.dims == 2 and rows.source.frame_size:
        shows &= (np.abs(joints / rows.source.frame_size - 0.5) < 0.5 - EDGE).all(axis=2)
        # From behind, a pose model sees no face. The head is in view if there is room for it.
        shoulders, hips = (np.fmax(joints[:, a, 1], joints[:, b, 1]) for a, b in (SHOULDERS, HIPS))
        shows[:, HEAD] = shoulders > (hips - shoulders) / 2
    return shows
