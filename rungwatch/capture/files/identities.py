"""Saying who each row is, where a file does not."""

from typing import TYPE_CHECKING

import numpy as np

from rungwatch.capture.files.space import height
from rungwatch.errors import RungwatchError
from rungwatch.skeleton.cleaning import MAX_GAP
from rungwatch.skeleton.recording import NOBODY, ONLY_PERSON, Recording

if TYPE_CHECKING:
    from rungwatch.capture.tracking import Tracker

_SAME_BODY = 0.08
"""Rows of one moment that lie closer than this, in body heights, are a repeat and not two people."""
_PAIRS_COMPARED = 200
_MOST_REPEATS = 13
"""Rows to a time stamp. Motion capture at 120 frames a second, rounded to tenths of a second, has 12."""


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


def check_one_row_a_moment(chunk: Recording, is_named: bool) -> None:
    """Refuse tracks whose rows share time stamps so often that they cannot be followed."""
    if not (chunk.time[1:] == chunk.time[:-1]).any():
        return
    order = np.argsort(chunk.person, kind="stable")
    order = order[(chunk.person[order] != NOBODY) & ~np.isnan(chunk.positions[:, :, 0]).all(axis=1)[order]]
    time, person = chunk.time[order], chunk.person[order]
    twins = np.flatnonzero((time[1:] == time[:-1]) & (person[1:] == person[:-1]))
    if len(twins) < max(_MOST_REPEATS, len(order) / 10):
        return
    some = twins[:: len(twins) // _PAIRS_COMPARED + 1]
    some = some[np.argsort(time[some], kind="stable")]
    if _are_alike(chunk[order[some]].seen(), chunk[order[some + 1]].seen()).mean() < 0.5:
        if is_named:
            raise RungwatchError(
                f"{chunk.source.name}: the person '{person[twins[0]]}' is in two places at once. Give each "
                "body its own name, or remove that column and they will be followed."
            )
        return
    repeats, steps = len(order) / (len(order) - len(twins)), np.diff(np.unique(time))
    if repeats > _MOST_REPEATS or (repeats > 4 and len(steps) and np.median(steps) > MAX_GAP):
        raise RungwatchError(
            f"{chunk.source.name}: about {repeats:.0f} rows share each time stamp, so the times have lost "
            "digits, as long numbers do in a spreadsheet. Export them in full, or remove the column and pass "
            "--fps."
        )


def _are_alike(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    apart = np.linalg.norm(first.astype(np.float64) - second, axis=2)
    shared = np.isfinite(apart).sum(axis=1)
    return np.nansum(apart, axis=1) < _SAME_BODY * height(first) * shared


def _with_people(chunk: Recording, person: np.ndarray) -> Recording:
    return Recording(chunk.time, chunk.positions, chunk.joints, person, chunk.confidence, chunk.source)
