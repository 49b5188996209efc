"""The light pose stack: FastestDet finds people and MoveNet Lightning finds their joints."""

import queue
from typing import Any

import cv2
import numpy as np

from rungwatch.capture.video.networks import best_boxes, open_onnx, shrink
from rungwatch.errors import import_extra

DETECTOR_SIDE, POSE_SIDE = 352, 192
MIN_SCORE = 0.5
MARGIN = 1.25
"""The side of the square that MoveNet sees, in lengths of the person's box."""


class LightStack:
    closest_view = 0.57

    def __init__(self, detector: bytes, pose: bytes, threads: int = 1) -> None:
        """The networks are so small that running several at once is faster than `threads` for each."""
        self._detector = open_onnx(detector, threads)
        self._pose, self._threads = pose, threads
        self._idle: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def find(self, image: np.ndarray) -> np.ndarray:
        pixels = cv2.dnn.blobFromImage(shrink(image, (DETECTOR_SIDE, DETECTOR_SIDE)), 1 / 255)
        # Each cell holds: is there an object, its offset (2), its size (2), and 80 classes, people first.
        grid = self._detector.run(None, {self._detector.get_inputs()[0].name: pixels})[0][0]
        scores = grid[0] ** 0.6 * grid[5] ** 0.4
        rows, columns = np.nonzero(scores > MIN_SCORE)
        cells, size = grid[:, rows, columns].T, np.array(image.shape[1::-1])
        centres = (np.column_stack([columns, rows]) + np.tanh(cells[:, 1:3])) / grid.shape[1]
        return best_boxes(centres * size, size / (1 + np.exp(-cells[:, 3:5])), scores[rows, columns])

    def estimate(self, image: np.ndarray, box: np.ndarray) -> np.ndarray:
        side = max(round(MARGIN * max(box[2:4] - box[:2])), 2)
        left, top = np.round((box[:2] + box[2:4] - side) / 2).astype(int)
        y, x, confidence = self._run(_square(image, left, top, side)).T
        return np.column_stack([left + x * side, top + y * side, confidence])

    def _run(self, crop: np.ndarray) -> np.ndarray:
        """An interpreter serves one thread at a time, so there are as many as are ever busy at once."""
        try:
            network = self._idle.get_nowait()
        except queue.Empty:
            litert = import_extra("ai_edge_litert.interpreter", "video")
            network = litert.Interpreter(model_content=self._pose, num_threads=self._threads)
            network.allocate_tensors()
        network.set_tensor(network.get_input_details()[0]["index"], crop[None])
        network.invoke()
        keypoints = network.get_tensor(network.get_output_details()[0]["index"])[0, 0]
        self._idle.put(network)
        return keypoints


def _square(image: np.ndarray, left: int, top: int, side: int) -> np.ndarray:
    """A square of the image as MoveNet takes it: RGB, and black beyond the image's edges."""
    crop = np.zeros((POSE_SIDE, POSE_SIDE, 3), np.uint8)
    inside = image[max(top, 0) : max(top + side, 0), max(left, 0) : max(left + side, 0)]
    start = np.maximum([-left, -top], 0)
    (x1, y1), (x2, y2) = np.round(np.array([start, start + inside.shape[1::-1]]) * POSE_SIDE / side).astype(
        int
    )
    if x2 > x1 and y2 > y1:
        crop[y1:y2, x1:x2] = cv2.cvtColor(shrink(inside, (x2 - x1, y2 - y1)), cv2.COLOR_BGR2RGB)
    return crop
