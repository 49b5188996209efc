"""Skeletons and captions on a frame."""

import cv2
import numpy as np

from rungwatch.skeleton.body import BODY_JOINTS, bones

Colour = tuple[int, int, int]
"""Blue, green and red."""

_BONES = bones(("nose", *BODY_JOINTS[1:]))
_DARK, _WHITE = (24, 24, 24), (255, 255, 255)


def draw_skeleton(image: np.ndarray, joints: np.ndarray, colour: Colour) -> None:
    """`joints` is the 13 body joints in the image's pixels, NaN where unseen."""
    lines = [ends.round().astype(np.int32) for ends in joints[np.array(_BONES)] if np.isfinite(ends).all()]
    width = max(round(max(image.shape) / 500), 2)
    cv2.polylines(image, lines, False, _DARK, width + 1, cv2.LINE_AA)
    cv2.polylines(image, lines, False, colour, width, cv2.LINE_AA)


def captioned(image: np.ndarray, title: str, detail: str, colour: Colour) -> np.ndarray:
    """The image above a bar with two lines of text, so that they cover nobody."""
    width = image.shape[1]
    line = max(width // 36, 14)
    bar = np.full((round(2.7 * line), width, 3), _DARK, np.uint8)
    for row, (text, ink) in enumerate([(title, colour), (detail, _WHITE)], 1):
        size = line / 36
        natural = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, size, 1)[0][0]
        size *= min(1, (width - line) / max(natural, 1))
        corner = line // 2, round(1.1 * line * row)
        cv2.putText(bar, text, corner, cv2.FONT_HERSHEY_SIMPLEX, size, ink, 1, cv2.LINE_AA)
    return np.vstack([image, bar])
