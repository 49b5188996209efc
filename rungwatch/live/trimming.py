"""Finding who moved in a take, and from when to when."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rungwatch.skeleton.cleaning import FRAME_RATE, MAX_GAP, Frames, stretches
from rungwatch.skeleton.recording import Recording

SMOOTHING = 5
"""Frames. Tracking jitter averages out over this many; a limb's move does not."""
MIN_SPEED = 0.06
"""Body lengths a second, for the faster limbs, below which nobody is doing anything."""
SHARE_OF_PEAK = 0.25
MIN_MOVE = 3
"""Frames. A shorter burst is a tracking glitch."""
STILL = 1.0
"""Seconds of rest that show an action to be over."""


@dataclass(frozen=True)
class Motion:
    person: str
    start: float
    end: float
    is_whole: bool
    """False if the person came into view or was lost from it while moving."""


def trim_to_motion(take: Recording) -> Motion | None:
    """The person who moved most, and their first and last motion. A pause between them is kept."""
    best, most = None, 0.0
    for person in take.people:
        for frames in stretches(take.of(person)):
            if len(frames) <= 4 * SMOOTHING:
                continue
            speed = _speed(frames)
            rest, peak = np.percentile(speed, [5, 95])
            moving = speed > max(MIN_SPEED, min(rest + SHARE_OF_PEAK * (peak - rest), 0.4 * peak))
            starts = np.flatnonzero(sliding_window_view(moving, MIN_MOVE).all(axis=1))
            if len(starts) and (amount := float(speed[moving].sum())) > most:
                start, end = frames.time[[starts[0], starts[-1] + MIN_MOVE - 1]].tolist()
                came_late = frames.time[0] - take.time[0] > MAX_GAP and start - frames.time[0] < STILL
                left_early = take.time[-1] - frames.time[-1] > MAX_GAP and frames.time[-1] - end < STILL
                best, most = Motion(person, start, end, not came_late and not left_early), amount
    return best


def _speed(frames: Frames) -> np.ndarray:
    padded = np.pad(frames.joints, ((SMOOTHING, SMOOTHING - 1), (0, 0), (0, 0)), "edge")
    smooth = np.median(sliding_window_view(padded, SMOOTHING, axis=0), axis=-1)
    moved = np.nan_to_num(np.linalg.norm(smooth[SMOOTHING:] - smooth[:-SMOOTHING], axis=2))
    size = np.median((np.nanmax(frames.joints, axis=1) - np.nanmin(frames.joints, axis=1)).max(axis=1))
    return np.percentile(moved, 70, axis=1) / size * FRAME_RATE / SMOOTHING
