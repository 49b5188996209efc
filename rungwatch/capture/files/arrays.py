"""Recordings from NumPy arrays."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from rungwatch.capture.files.confidence import AnyScale
from rungwatch.capture.files.joint_names import standard_names
from rungwatch.capture.files.rows import Rows
from rungwatch.capture.files.settling import settle
from rungwatch.capture.options import ReadOptions
from rungwatch.errors import RungwatchError
from rungwatch.skeleton.layouts import IMAGE_LAYOUTS, LAYOUTS, choose_layout
from rungwatch.skeleton.recording import Recording, Source, concatenate


def from_array(
    poses: ArrayLike,
    joints: str | Sequence[str],
    *,
    fps: float | None = None,
    time: ArrayLike | None = None,
    confidence: ArrayLike | None = None,
    unit: str | None = None,
    up: str | None = None,
    frame_size: tuple[int, int] | None = None,
    name: str = "array",
) -> Recording:
    """A recording from `poses` shaped (frames, joints, 2 or 3) or (frames, people, joints, 2 or 3).

    `joints` is a layout's name or the joints' names. Give `fps`, or each frame's `time` in seconds.
    People may change places in the array: the tracker tells them apart. Unseen joints are NaN or zeros.
    In an image layout, a third number that stays between 0 and about 1 beside pixels is the confidence.
    """
    layout = joints if isinstance(joints, str) else None
    options = ReadOptions(layout=layout, fps=fps, unit=unit, up=up, frame_size=frame_size)
    array = np.array(poses, np.float64)
    if array.ndim not in (3, 4) or array.shape[-1] not in (2, 3):
        raise RungwatchError(
            f"{name}: expected poses shaped (frames, [people,] joints, 2 or 3), not {array.shape}."
        )
    if (fps is None) == (time is None):
        raise RungwatchError(f"{name}: give either fps or time.")
    stamps = np.arange(len(array)) / fps if fps else np.asarray(time, np.float64)
    scores = None if confidence is None else np.asarray(confidence, np.float64)
    if stamps.shape != array.shape[:1] or (scores is not None and scores.shape != array.shape[:-1]):
        raise RungwatchError(f"{name}: expected one time a frame and one confidence a joint.")
    names = LAYOUTS[choose_layout(name, array.shape[-2], layout)] if layout else standard_names(joints)
    if layout in IMAGE_LAYOUTS and scores is None and _ends_in_confidence(array):
        array, scores = array[..., :2], array[..., 2]
    people = array.shape[1] if array.ndim == 4 else 1
    positions = array.reshape(-1, *array.shape[-2:])
    scores = None if scores is None else AnyScale()(scores.reshape(positions.shape[:2]))
    rows = Rows(stamps.repeat(people), positions, names, scores, is_detections=people > 1, layout=layout)
    return concatenate(list(settle([rows], Source(name, "array"), options)))


def _ends_in_confidence(array: np.ndarray) -> bool:
    known = np.nan_to_num(array)
    return (
        array.shape[-1] == 3 and known[..., :2].max(initial=0) > 20 and np.abs(known[..., 2] - 1).max() <= 1
    )
