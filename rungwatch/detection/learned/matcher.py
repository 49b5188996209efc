"""From one person's frames to matches: features, embedding, one-pass DTW."""

import numpy as np

from rungwatch.detection.learned.network import (
    FIRST_PHASE,
    LOOK_AHEAD,
    ORDINARY,
    PAUSED,
    PHASES,
    Network,
    NetworkStream,
)
from rungwatch.detection.learned.one_pass import Bank, OnePass, Path
from rungwatch.detection.learned.pauses import PauseBridge
from rungwatch.detection.model import Match, Matched
from rungwatch.skeleton.cleaning import FRAME_RATE, Frames
from rungwatch.skeleton.features import FeatureStream

ANY_PHASE, ANY_PHASE_IN_A_CLIMB = 0.3, 0.7
"""How far the wrong phase of the right class counts. A climb repeats itself, so its order matters little."""
LEAST_CHANCE = 0.01
ORDINARY_COST = 0.9
"""Added to the cost of calling a frame ordinary, so that weak matches reach the thresholds to be judged."""
ENTRY_COST = 3.0
ROWS_A_FRAME = 1.6
"""Template rows for each frame of a class's short examples. So a match may be 0.8 as long as those."""
FULL_LENGTH, LENGTH_POWER = 1.5, 0.7
"""A fragment is weaker evidence than a whole action, up to this many times a short example's length."""
BLOCK = 4096


def bank_of(lengths: np.ndarray) -> Bank:
    """Each class's template is its phases in order, stretched to its number of rows."""
    axes = np.eye(len(lengths) * PHASES, dtype=np.float32)
    return Bank(
        [axes[i * PHASES + np.arange(rows) * PHASES // rows] for i, rows in enumerate(lengths)], ENTRY_COST
    )


class LearnedMatcher:
    def __init__(self, network: Network, bank: Bank, rows: np.ndarray, climbs: np.ndarray, dims: int) -> None:
        self._features, self._network = FeatureStream(), NetworkStream(network, dims)
        self._search, self._pauses = OnePass(bank), PauseBridge(climbs)
        self._any_phase = np.where(climbs, ANY_PHASE_IN_A_CLIMB, ANY_PHASE).astype(np.float32)[:, None]
        self._short = (rows / ROWS_A_FRAME).astype(np.float32)
        self._origin, self._frames = 0.0, 0
        self._last = np.empty(0)

    def push(self, frames: Frames) -> Matched:
        if self._frames == 0:
            self._origin = float(frames.time[0])
        self._last = frames.joints[-1:].copy()
        blocks = [frames[first : first + BLOCK] for first in range(0, len(frames), BLOCK)]
        return _joined([self._match(block.joints, block.known_at) for block in blocks])

    def finish(self, known_at: float) -> Matched:
        # The last pose is held for as long as the network looks ahead.
        matched = self._match(self._last.repeat(LOOK_AHEAD, axis=0), np.full(LOOK_AHEAD, known_at))
        last = [self._timed(path) for path in self._pauses.joined(self._search.finish())]
        return Matched(matched.closed + last, matched.time, matched.distance)

    def pending(self) -> list[Match]:
        return [self._timed(path) for path in self._pauses.joined(self._search.pending())]

    def _match(self, joints: np.ndarray, known_at: np.ndarray) -> Matched:
        early = max(LOOK_AHEAD - self._frames, 0)
        chances = self._network.push(self._features.push(joints))[early:]
        self._frames += len(joints)
        elapsed = (np.arange(-len(chances), 0) + (self._frames - LOOK_AHEAD)) / FRAME_RATE
        known = known_at[early:] - self._origin

        phases = chances[:, FIRST_PHASE:].reshape(len(chances), len(self._any_phase), PHASES)
        classes = phases.sum(axis=2, keepdims=True)
        embedded = _cost(phases + self._any_phase * (classes - phases)).reshape(
            -1, len(self._any_phase) * PHASES
        )
        ordinary = _cost(chances[:, ORDINARY] + chances[:, PAUSED]) + np.float32(ORDINARY_COST)
        decoded = self._search.push(embedded, ordinary, elapsed, known)
        paths = self._pauses.push(decoded, chances[:, PAUSED], classes[..., 0], known * FRAME_RATE)
        distance = decoded.distance / _weight(decoded.length.astype(np.float32) / self._short)
        return Matched([self._timed(path) for path in paths], self._origin + elapsed, distance)

    def _timed(self, path: Path) -> Match:
        start, end = (self._origin + frame / FRAME_RATE for frame in (path.first, path.last))
        weight = _weight((path.last - path.first + 1) / self._short[path.template])
        return Match(path.template, start, end, max(path.distance, 0.0) / float(weight))


def _weight(length: np.ndarray) -> np.ndarray:
    return np.minimum(length, FULL_LENGTH) ** LENGTH_POWER


def _cost(chance: np.ndarray) -> np.ndarray:
    return -np.log(chance * np.float32(1 - LEAST_CHANCE) + np.float32(LEAST_CHANCE))


def _joined(parts: list[Matched]) -> Matched:
    if len(parts) == 1:
        return parts[0]
    closed = [match for part in parts for match in part.closed]
    return Matched(
        closed,
        np.concatenate([part.time for part in parts]),
        np.concatenate([part.distance for part in parts]),
    )
