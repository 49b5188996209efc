"""What a format hands over: skeletons as the file had them, before units and identities are settled."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np

ANY_UNIT = "any"
MAX_NUMBERS_AT_ONCE = 400_000_000
"""About 45 hours of one Kinect skeleton."""


@dataclass(frozen=True, eq=False)
class Rows:
    time: np.ndarray
    """(rows,) seconds."""
    positions: np.ndarray
    """(rows, joints, 2 or 3). An unseen joint is NaN or all zeros."""
    joints: tuple[str, ...]
    confidence: np.ndarray | None = None
    person: np.ndarray | None = None
    """(rows,) text, or None if the file has no identities."""
    is_detections: bool = False
    """Even with one body a frame, nothing says that it is the same person as before."""
    unit: str | None = None
    """Of 3D positions, if the file states it. `ANY_UNIT` where the format allows an arbitrary one."""
    layout: str | None = None
    started: datetime | None = None
    frame_size: tuple[int, int] | None = None
    notes: tuple[str, ...] = ()
    share_read: float = 1.0
