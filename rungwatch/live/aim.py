"""Noticing that a sensor has been knocked or covered while its frames still flow."""

import numpy as np

from rungwatch.capture.sensors.levelling import degrees_between
from rungwatch.live.alerts import Alert

MOVED_DEGREES = 3.0
STEADY_SECONDS = 2.0
"""How long an aim must hold before it is believed: sensors shake, and people hide the floor."""
LOST_SECONDS = 10.0


class AimWatch:
    def __init__(self) -> None:
        self._settled: np.ndarray | None = None
        self._candidate: np.ndarray | None = None
        self._candidate_since = 0.0
        self._known_at: float | None = None
        self._is_lost = False

    def update(self, time: float, aim: np.ndarray | None, is_camera: bool) -> Alert | None:
        if aim is None:
            self._known_at = time if self._known_at is None else self._known_at
            if self._is_lost or time - self._known_at < LOST_SECONDS:
                return None
            self._is_lost = True
            if self._settled is None and not is_camera:
                return Alert("warning", "The sensor sees no floor, so a change of tilt will go unnoticed.")
            return Alert(
                "view_lost",
                "The sensor has lost sight of its floor or scene. "
                "It may be covered, turned away or in the dark: check it.",
            )
        self._known_at = time
        if self._is_lost:
            self._is_lost = False
            return Alert("view_back", "The sensor sees its scene again.")
        if self._candidate is None or degrees_between(aim, self._candidate) > MOVED_DEGREES:
            self._candidate, self._candidate_since = aim, time
        if time - self._candidate_since < STEADY_SECONDS:
            return None
        self._candidate = self._candidate + 0.1 * (aim - self._candidate)
        self._candidate /= np.linalg.norm(self._candidate)
        if self._settled is None:
            self._settled = self._candidate
        if (moved := degrees_between(self._candidate, self._settled)) <= MOVED_DEGREES:
            return None
        self._settled = self._candidate = aim
        return Alert(
            "sensor_moved",
            f"The sensor has tilted or turned by about {moved:.0f} degrees. "
            "Check that the whole ladder is still in view.",
        )
