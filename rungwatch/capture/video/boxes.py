"""Geometry of boxes (left, top, right, bottom) and of the COCO-17 poses (x, y, confidence) in them."""

import numpy as np

SEEN = 0.2
"""The confidence from which a joint helps to place a box."""
_SHOULDERS, _HIPS, _ANKLES = [5, 6], [11, 12], [15, 16]
_LEGS_IN_TRUNKS = 1.5
_HEAD_ROOM = 0.06


def centre(box: np.ndarray) -> np.ndarray:
    return (box[:2] + box[2:4]) / 2


def length(box: np.ndarray) -> float:
    return float(max(box[2] - box[0], box[3] - box[1]))


def cells(box: np.ndarray, scale: float = 1.0) -> tuple[slice, slice]:
    """The rows and columns that a box covers in an image at that scale."""
    left, top, right, bottom = (max(int(edge * scale), 0) for edge in box[:4].tolist())
    return slice(top, bottom + 1), slice(left, right + 1)


def with_trail(box: np.ndarray) -> np.ndarray:
    """The box, and where somebody in it was a moment ago."""
    return box + length(box) * np.array([-0.3, -0.1, 0.3, 0.1])


def share_inside(box: np.ndarray, other: np.ndarray) -> float:
    """How much of `box` lies in `other`."""
    common = np.minimum(box[2:4], other[2:4]) - np.maximum(box[:2], other[:2])
    return float(common.clip(0).prod() / max((box[2:4] - box[:2]).prod(), 1))


def box_around(pose: np.ndarray) -> np.ndarray:
    """Where the whole body is. It leaves room for hidden legs, or they would never be looked for again."""
    shoulders, hips = pose[_SHOULDERS, :2].mean(axis=0), pose[_HIPS, :2].mean(axis=0)
    points = [*pose[pose[:, 2] >= SEEN, :2], shoulders + (shoulders - hips) * 0.4, hips]
    if pose[_ANKLES, 2].max() < 2 * SEEN:
        points.append(hips + (hips - shoulders) * _LEGS_IN_TRUNKS)
    low, high = np.fmin.reduce(points), np.fmax.reduce(points)
    room = _HEAD_ROOM * max(high - low) + 1
    return np.concatenate([low - room, high + room])


def head_box(pose: np.ndarray) -> np.ndarray:
    """A square that holds the head and a hard hat with room to spare. NaN if it is out of the frame."""
    left, right = pose[_SHOULDERS, :2]
    neck, hips = (left + right) / 2, pose[_HIPS, :2].mean(axis=0)
    face = pose[:5][np.isfinite(pose[:5, 0]), :2]
    middle = np.median(face, axis=0) if len(face) else neck + 0.4 * (neck - hips)
    # Whichever way the person faces or bends, one of these is not foreshortened.
    sizes = [0.42 * (neck - hips), 0.55 * (left - right), 0.85 * (middle - neck), *(1.3 * (face - middle))]
    radius = np.fmax.reduce(np.linalg.norm(sizes, axis=1))
    return np.concatenate([middle - radius, middle + radius])


def same_body(pose: np.ndarray, other: np.ndarray) -> bool:
    """Whether two poses lie on one person. Either may have left and right the wrong way round."""
    middles, others = (p[5:, :2].reshape(6, 2, 2).mean(axis=1) for p in (pose, other))
    apart = np.linalg.norm(middles - others, axis=1)
    return bool(np.median(apart) < 0.1 * length(box_around(other)))
