"""Keeps a climb open while the climber pauses on the way, so that it stays one event.

Nothing tells a pause from the top of a climb until it is over. An event may not change once its end is more
than `FINAL_AFTER` in the past, so a climb that stops on the ladder takes in the standing that follows.
"""

from dataclasses import dataclass, replace

import numpy as np

from rungwatch.detection.learned.one_pass import Decoded, Path
from rungwatch.detection.model import FINAL_AFTER
from rungwatch.skeleton.cleaning import FRAME_RATE

LONGEST_PAUSE = round(5.8 * FRAME_RATE)
"""A stop of 5 s, and the slow moments on each side of it."""
WAITS_FROM, WAITS_FULLY_FROM = 2.5 * FRAME_RATE, 3.5 * FRAME_RATE
"""Frames climbed. An ascent ends in standing, which would swamp a short one if it waited as long."""
PAUSE_CHANCE, CLIMB_CHANCE = 0.25, 0.3
UNBROKEN = 8
"""Frames. Nobody takes up a load or turns round this quickly, so matches this close are one climb."""
_REMEMBERED = 32


@dataclass(frozen=True)
class _Climb:
    """Matches that go the same way, one after another. It has the class that most of its frames matched."""

    first: int
    last: int
    matched_to: int
    frames: np.ndarray
    """For each class."""
    cost: float

    @property
    def path(self) -> Path:
        return Path(int(self.frames.argmax()), self.first, self.last, self.cost / int(self.frames.sum()))


class PauseBridge:
    def __init__(self, climbs: np.ndarray) -> None:
        """`climbs` is 1 for each class that goes up, -1 for each that goes down, and 0 for the others."""
        self._climbs = climbs
        self._paused, self._moving = np.zeros(0, bool), np.zeros((0, 2), bool)
        self._frames = self._last_moved = self._checked = 0
        self._held: _Climb | None = None

    def push(
        self, decoded: Decoded, paused: np.ndarray, classes: np.ndarray, seen_to: np.ndarray
    ) -> list[Path]:
        """Return the paths that are final.

        `paused` and `classes` are each frame's chances. `seen_to` is how many frames into the stream the
        rows that it depends on reach.
        """
        if not self._climbs.any():
            return [path for _, path in decoded.closed]
        leading = np.r_[self._climbs, 0][decoded.leader]
        moving = [
            (classes[:, self._climbs == way].max(axis=1, initial=0) > CLIMB_CHANCE) | (leading == way)
            for way in (-1, 1)
        ]
        is_idle = (paused > PAUSE_CHANCE) & (decoded.leader < 0)  # Another action ends a pause.
        self._paused = np.concatenate([self._paused[-_REMEMBERED:], is_idle])
        self._moving = np.concatenate([self._moving[-_REMEMBERED:], np.stack(moving, axis=1)])
        first, self._frames = self._frames, self._frames + len(paused)
        final: list[Path] = []
        row = 0
        for closed_at, path in decoded.closed:
            final += self._wait(first, range(row, closed_at), seen_to)
            if self._climbs[path.template]:
                ended, self._held = self._followed(self._held, path)
                self._last_moved = self._checked = path.last
                final += ended
            else:
                final.append(path)
            row = closed_at
        return final + self._wait(first, range(row, len(paused)), seen_to)

    def joined(self, pending: list[Path]) -> list[Path]:
        """The paths under way, with the climb that is held open."""
        paths, held = [], self._held
        for path in pending:
            if self._climbs[path.template]:
                ended, held = self._followed(held, path)
                paths += ended
            else:
                paths.append(path)
        return [*paths, held.path] if held else paths

    def _followed(self, held: _Climb | None, path: Path) -> tuple[list[Path], _Climb]:
        """The climb that `path` brings to an end, if any, and the one that is then under way."""
        frames = np.zeros(len(self._climbs), int)
        frames[path.template] = length = path.last - path.first + 1
        climb = _Climb(path.first, path.last, path.last, frames, path.distance * length)
        if held is None:
            return [], climb
        before = held.path
        is_same_way = self._climbs[before.template] == self._climbs[path.template]
        if before.template == path.template or (is_same_way and path.first - held.matched_to <= UNBROKEN):
            return [], _Climb(held.first, path.last, path.last, held.frames + frames, held.cost + climb.cost)
        return [before], climb

    def _wait(self, first: int, rows: range, seen_to: np.ndarray) -> list[Path]:
        """Extend the held climb over these rows, and let it go when its end falls too far behind."""
        if self._held is None:
            return []
        path, last = self._held.path, self._held.last
        goes_up = int(self._climbs[path.template] > 0)
        patience = np.interp(self._held.frames.sum(), (WAITS_FROM, WAITS_FULLY_FROM), (1 - goes_up, 1))
        for row in rows:
            for frame in range(self._checked + 1, first + row):
                recent = frame - self._frames
                if self._moving[recent, goes_up]:
                    self._last_moved = last = frame
                elif self._paused[recent] and frame - self._last_moved <= patience * LONGEST_PAUSE:
                    last = frame
                self._checked = frame
            if last + FINAL_AFTER * FRAME_RATE < seen_to[row]:
                self._held = None
                return [path._replace(last=last)]
        self._held = replace(self._held, last=last)
        return []
