"""3D motion as another camera would see it."""

import numpy as np

from rungwatch.skeleton.body import HIPS

FOCAL_LENGTH = 1000.0


def rotation(yaw: float, pitch: float, roll: float = 0.0) -> np.ndarray:
    """The matrix that row vectors are multiplied by. Angles are degrees; a positive pitch looks down."""
    (cy, cp, cr), (sy, sp, sr) = (
        np.cos(np.radians([yaw, pitch, roll])),
        np.sin(np.radians([yaw, pitch, roll])),
    )
    about_y = np.array([[cy, 0, sy], [0, 1, 0], [-sy, 0, cy]])
    about_x = np.array([[1, 0, 0], [0, cp, sp], [0, -sp, cp]])
    about_z = np.array([[cr, -sr, 0], [sr, cr, 0], [0, 0, 1]])
    return (about_z @ about_x @ about_y).T.astype(np.float32)


def project(joints: np.ndarray, yaw: float, pitch: float, distance: float = 5.0) -> np.ndarray:
    """(frames, joints, 3) metres to (frames, joints, 2) pixels, y down.

    The camera is turned by `yaw` and raised by `pitch` about the middle of the person's path, and stands
    `distance` metres from that middle, or further if the path would come too close to it.
    """
    middle = np.nanmean(joints[:, HIPS], axis=(0, 1))
    seen = (joints - middle) @ rotation(yaw, pitch)
    depth = seen[..., 2:] + max(distance, 1.5 - float(np.nanmin(seen[..., 2])))
    return -FOCAL_LENGTH * seen[..., :2] / depth
