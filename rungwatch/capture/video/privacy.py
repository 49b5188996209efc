"""Blurring exported footage so that it shows no face.

The networks miss some people, so blurring only the heads that they found would show the others. Instead the
whole picture is blurred, and the surroundings of each well-seen body are made sharp again, but for heads.
"""

import math

import cv2
import numpy as np

from rungwatch.capture.video.boxes import box_around, cells, centre, head_box, length
from rungwatch.capture.video.networks import shrink
from rungwatch.capture.video.quality import LIKELY, quality

SURROUNDINGS = 0.2
"""How far the sharp part reaches beyond a body, in body lengths."""
SCENE_CELLS, HEAD_CELLS = 36, 3
"""The detail that is left: so many cells across the picture's shorter side, and across a head."""


def hide_faces(image: np.ndarray, poses: np.ndarray) -> np.ndarray:
    """`poses` is (poses, 17, 3) in the image's pixels: everybody, in the frames just before and after it."""
    shown = _smeared(image, SCENE_CELLS)
    for pose in poses:
        if quality(pose) >= LIKELY and np.isfinite(pose[5:7]).all():
            box = box_around(pose)
            near = cells(box + SURROUNDINGS * length(box) * np.array([-1, -1, 1, 1]))
            shown[near] = image[near]
    for head in map(head_box, poses):
        if np.isfinite(head).all() and (part := image[cells(head)]).size:
            inside = np.zeros(part.shape[:2], np.uint8)
            middle = centre(head) - head[:2].clip(0)
            cv2.circle(inside, middle.astype(int).tolist(), math.ceil(length(head) / 2), 1, cv2.FILLED)
            np.copyto(shown[cells(head)], _smeared(part, HEAD_CELLS), where=inside[..., None] > 0)
    return shown


def _smeared(image: np.ndarray, across: int) -> np.ndarray:
    size = np.array(image.shape[1::-1])
    width, height = np.ceil(size * across / size.min()).astype(int).tolist()
    return cv2.resize(shrink(image, (width, height)), size.tolist(), interpolation=cv2.INTER_CUBIC)
