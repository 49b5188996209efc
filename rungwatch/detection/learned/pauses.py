"""Keeps a climb open while the climber pauses on the way, so that it stays one event.

Nothing tells a pause from the top of a climb until it is over. An event may not change once its end is more
than `FINAL_AFTER` in the past, so a climb that stops on the ladder takes in the standing that follows.
"""

import numpy as np

from rungwatch.detection.learned.one_pass import Decoded, Path
from rungwatch.detection.model import FINAL_AFTER
from rungwatch.skeleton.cleaning import FRAME_RATE

LONGEST_PAUSE = round(4.8 * FRAME_RATE)
"""Frames taken in. A climb that goes on up to half a second later than this is still noticed in time."""
PAUSE_CHANCE, CLIMB_CHANCE = 0.2, 0.3
_REMEMBERED = 32


class PauseBridge:
    def __init__(self, climbs: np.ndarray) -> None:
        self._climbs = climbs
        self._paused, self._moving = np.zeros(0, bool), np.zeros((0, len(climbs)), bool)
        self._frames = 0
        self._held: Path | None = None
        self._matched_frames = self._last_moved = self._checked = 0

    def push(
        self, decoded: Decoded, paused: np.ndarray, classes: np.ndarray, seen_to: np.ndarray
    ) -> list[Path]:
        """Return the paths that are final.

        `paused` and `classes` are each frame's chances. `seen_to` is how many frames into the stream the
        rows that it depends on reach.
        """
        if not self._climbs.any():
            return [path for _, path in decoded.closed]
        moving = (classes > CLIMB_CHANCE) | (decoded.leader[:, None] == np.arange(len(self._climbs)))
        self._paused = np.concatenate([self._paused[-_REMEMBERED:], paused > PAUSE_CHANCE])
        self._moving = np.concatenate([self._moving[-_REMEMBERED:], moving])
        first, self._frames = self._frames, self._frames + len(paused)
        final: list[Path] = []
        row = 0
        for closed_at, path in decoded.closed:
            final += self._wait(first, range(row, closed_at), seen_to)
            final += self._take(path)
            row = closed_at
        return final + self._wait(first, range(row, len(paused)), seen_to)

    def joined(self, pending: list[Path]) -> list[Path]:
        """The paths under way, beginning with the climb that is held open."""
        if self._held is None:
            return pending
        if pending and pending[0].template == self._held.template:
            return [self._joined(self._held, pending[0]), *pending[1:]]
        return [self._held, *pending]

    def _take(self, path: Path) -> list[Path]:
        held, length = self._held, path.last - path.first + 1
        if not self._climbs[path.template]:
            return [path]
        goes_on = held is not None and held.template == path.template
        self._held = self._joined(held, path) if held and goes_on else path
        self._matched_frames = length + self._matched_frames * goes_on
        self._last_moved = self._checked = path.last
        return [held] if held and not goes_on else []

    def _joined(self, held: Path, path: Path) -> Path:
        length = path.last - path.first + 1
        distance = (held.distance * self._matched_frames + path.distance * length) / (
            self._matched_frames + length
        )
        return Path(path.template, held.first, path.last, distance)

    def _wait(self, first: int, rows: range, seen_to: np.ndarray) -> list[Path]:
        """Extend the held climb over these rows, and let it go when its end falls too far behind."""
        held = self._held
        if held is None:
            return []
        for row in rows:
            for frame in range(self._checked + 1, first + row):
                recent = frame - self._frames
                if self._moving[recent, held.template]:
                    self._last_moved, held = frame, held._replace(last=frame)
                elif self._paused[recent] and frame - self._last_moved <= LONGEST_PAUSE:
                    held = held._replace(last=frame)
                self._checked = frame
            if held.last + FINAL_AFTER * FRAME_RATE < seen_to[row]:
                self._held = None
                return [held]
        self._held = held
        return []
