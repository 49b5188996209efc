"""What a recording holds and what is wrong with it, worked out piece by piece."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from rungwatch.capture.files.space import ADULT_HEIGHTS, height, uprightness
from rungwatch.skeleton.body import BODY_JOINTS, HIPS, SHOULDERS
from rungwatch.skeleton.cleaning import MAX_GAP, MIN_SEEN_JOINTS
from rungwatch.skeleton.recording import Recording, Source

OFTEN_MISSING = 0.1
LOWEST_RATE = 8
SMALLEST_PIXELS = 60


@dataclass(frozen=True)
class Summary:
    source: Source
    dims: int
    joints: int
    start: float
    end: float
    frames: int
    rate: float | None
    """The usual frames a second. None for a single frame."""
    people: dict[str, int]
    """The number of frames in which each track can be used."""
    gaps: list[tuple[float, float]]
    """Spans too long to bridge in which nobody can be used."""
    missing: dict[str, float]
    """For each joint that is often missing, the share of bodies that lack it."""
    height: float | None
    """In metres or pixels."""
    is_upright: bool

    @property
    def problems(self) -> list[str]:
        """What would spoil detection."""
        found = []
        if not self.people:
            found.append(
                f"Nobody can be used: that takes {MIN_SEEN_JOINTS} of the 13 joints, "
                "with a hip and a shoulder."
            )
        if self.rate is not None and self.rate < LOWEST_RATE:
            found.append(
                f"The rate is too low to follow a movement well; {LOWEST_RATE} frames a second is the least."
            )
        if self.height and self.dims == 3 and not ADULT_HEIGHTS[0] <= self.height <= ADULT_HEIGHTS[1]:
            found.append(
                f"The scale is implausible: people are {self.height:.2f} m tall. Check --unit and --layout."
            )
        if self.height and self.dims == 2 and self.height < SMALLEST_PIXELS:
            found.append("People are too small in the image for reliable joints. Move the camera closer.")
        if not self.is_upright:
            check = "--up and --layout" if self.dims == 3 else "that y points down the image"
            found.append(f"People are seldom upright. Check {check}.")
        return found


def summarise(chunks: Iterable[Recording]) -> Summary:
    """Describe the consecutive pieces of one recording, of which there is at least one."""
    people, gaps, steps, heights = Counter[str](), [], [], []
    missing, bodies, upright, trunks, frames = np.zeros(len(BODY_JOINTS)), 0, 0, 0, 0
    start = last_frame = last_usable = np.nan
    for chunk in filter(len, chunks):
        if not frames:
            start = last_usable = chunk.time[0]
        body = chunk.seen()
        seen = ~np.isnan(body[:, :, 0])
        is_usable = (
            (seen.sum(axis=1) >= MIN_SEEN_JOINTS) & seen[:, HIPS].any(axis=1) & seen[:, SHOULDERS].any(axis=1)
        )
        for person, rows in chunk.rows_by_person():
            people[person] += len(np.unique(chunk.time[rows[is_usable[rows]]]))
        moments = np.r_[last_usable, chunk.time[is_usable]]
        gaps += [
            (float(moments[at]), float(moments[at + 1])) for at in np.flatnonzero(np.diff(moments) > MAX_GAP)
        ]
        step = np.diff(chunk.time, prepend=last_frame)
        steps.append(step[step > 0])
        frames += int(np.count_nonzero(step != 0))
        last_frame, last_usable = chunk.time[-1], moments[-1]
        missing, bodies = missing + (~seen[seen.any(axis=1)]).sum(axis=0), bodies + seen.any(axis=1).sum()
        heights.append(height(body))
        up = uprightness(body)[:, 1] * (1 if chunk.dims == 3 else -1)
        upright, trunks = upright + int(np.count_nonzero(up > 0.5)), trunks + len(up)
    if last_frame - last_usable > MAX_GAP:
        gaps.append((float(last_usable), float(last_frame)))
    shares = dict(zip(BODY_JOINTS, (missing / max(bodies, 1)).tolist(), strict=True))
    return Summary(
        chunk.source,
        chunk.dims,
        len(chunk.joints),
        float(start),
        float(last_frame),
        frames,
        _rate(np.concatenate(steps)),
        dict(+people),
        gaps,
        {joint: share for joint, share in shares.items() if share >= OFTEN_MISSING},
        float(np.nanmedian(heights)) if np.isfinite(heights).any() else None,
        upright >= trunks / 4,
    )


def _rate(steps: np.ndarray) -> float | None:
    """From the mean of the ordinary steps: rounded time stamps would bias a median."""
    return float(1 / steps[steps <= 2.5 * np.median(steps)].mean()) if len(steps) else None
