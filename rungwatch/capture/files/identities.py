"""Saying who each row is, where a file does not."""

from typing import TYPE_CHECKING

import numpy as np

from rungwatch.capture.files.space import height
from rungwatch.skeleton.recording import NOBODY, ONLY_PERSON, Recording

if TYPE_CHECKING:
    from rungwatch.capture.tracking import Tracker

_SAME_BODY = 0.08
"""Rows of one moment that lie closer than this, in body heights, are a repeat and not two people."""


class Identities:
    """Takes a file for one person's until it shows two at once, and from then on follows each."""

    def __init__(self) -> None:
        self._tracker: Tracker | None = None
        self._latest: Recording | None = None

    def assign(self, chunk: Recording, is_detections: bool) -> Recording:
        is_body = ~np.isnan(chunk.positions[:, :, 0]).all(axis=1)
        twins = np.flatnonzero((chunk.time[1:] == chunk.time[:-1]) & is_body[1:] & is_body[:-1]) + 1
        repeats = twins[_are_alike(chunk[twins - 1].seen(), chunk[twins].seen())] if len(twins) else twins
        if self._tracker is None and (is_detections or len(repeats) < len(twins)):
            from rungwatch.capture.tracking import Tracker

            self._tracker = Tracker()
            if self._latest:
                self._tracker.link(self._latest.time, self._latest.seen())
        if self._tracker is None:
            self._latest = chunk[np.flatnonzero(is_body)[-1:]] or self._latest
            return _with_people(chunk, np.where(is_body, ONLY_PERSON, NOBODY))
        chunk = chunk[np.delete(np.arange(len(chunk)), repeats)]
        return _with_people(chunk, self._tracker.link(chunk.time, chunk.seen()))


def _are_alike(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    apart = np.linalg.norm(first.astype(np.float64) - second, axis=2)
    shared = np.isfinite(apart).sum(axis=1)
    return np.nansum(apart, axis=1) < _SAME_BODY * height(first) * shared


def _with_people(chunk: Recording, person: np.ndarray) -> Recording:
    return Recording(chunk.time, chunk.positions, chunk.joints, person, chunk.confidence, chunk.source)
