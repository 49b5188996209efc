"""How far a pose can be believed. A pose network gives one for anything that it is shown."""

import numpy as np

from rungwatch.capture.video.boxes import box_around

SURE = 0.55
"""The quality at which a pose is believed with no other evidence. Posts and bushes reach 0.5."""
LIKELY = 0.42
"""The quality that is enough where the detector sees a person, or one has been moving."""
USABLE = 0.28
"""The quality below which a pose is not reported."""


def quality(pose: np.ndarray) -> float:
    """The mean confidence of the best eight of the twelve limb joints, so that hidden ones cost nothing."""
    return sum(sorted(pose[5:, 2].tolist())[-8:]) / 8


def reaches_edge(pose: np.ndarray, image: np.ndarray) -> bool:
    """Whether the body may go on beyond the image's sides or its bottom."""
    left, _, right, bottom = box_around(pose)
    return bool(left < 0 or right > image.shape[1] or bottom > image.shape[0])


def is_usable(pose: np.ndarray, image: np.ndarray) -> bool:
    """At the frame's edge more is asked, since the network fits a whole body into a head or a leg."""
    return quality(pose) >= (LIKELY if reaches_edge(pose, image) else USABLE)
