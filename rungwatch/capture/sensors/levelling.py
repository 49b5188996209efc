"""Turning a tilted depth sensor's joints upright."""

import numpy as np

RELEVEL_DEGREES = 1.5
"""Smaller changes are the noise of the estimate, which must not shake the skeletons."""


def degrees_between(a: np.ndarray, b: np.ndarray) -> float:
    """The angle between two unit vectors."""
    return float(np.degrees(np.arccos(min(max(float(a @ b), -1.0), 1.0))))


def tilt_of(up: np.ndarray) -> float:
    """Degrees by which a sensor looks down, given the vertical in its frame, where z is ahead."""
    return degrees_between(up, np.array([0.0, 0.0, 1.0])) - 90


class Leveller:
    """Rotates positions about the sensor so that y is straight up."""

    def __init__(self) -> None:
        self._up, self._rotation = np.array([0.0, 1.0, 0.0]), np.eye(3)

    def level(self, positions: np.ndarray, up: np.ndarray | None) -> np.ndarray:
        """Without `up`, the last known tilt holds."""
        if up is not None and degrees_between(up, self._up) > RELEVEL_DEGREES:
            across = np.cross(up, [0.0, 0.0, 1.0])
            if length := np.linalg.norm(across):
                across /= length
                self._up, self._rotation = up, np.stack([across, up, np.cross(across, up)])
        return positions @ self._rotation.T
