"""The accurate pose stack: YOLOX-s finds people and RTMPose-m finds their joints.

It has never been run on its real weights. Tests compare it with rtmlib on small generated networks.
"""

import cv2
import numpy as np

from rungwatch.capture.video.networks import best_boxes, open_onnx

DETECTOR_SIDE, STRIDES, PADDING_GREY = 640, (8, 16, 32), 114
MIN_SCORE = 0.3
POSE_SIZE = (192, 256)
MARGIN = 1.25
MEAN, DEVIATION = np.array([123.675, 116.28, 103.53], "f4"), np.array([58.395, 57.12, 57.375], "f4")
BINS_PER_PIXEL = 2


class AccurateStack:
    closest_view = 1.0

    def __init__(self, detector: bytes, pose: bytes) -> None:
        self._detector, self._pose = open_onnx(detector, threads=0), open_onnx(pose, threads=0)
        self._cells = np.array(
            [
                (column, row, stride)
                for stride in STRIDES
                for row, column in np.ndindex(DETECTOR_SIDE // stride, DETECTOR_SIDE // stride)
            ]
        )

    def find(self, image: np.ndarray) -> np.ndarray:
        scale = DETECTOR_SIDE / max(image.shape[:2])
        height, width = (max(int(side * scale), 1) for side in image.shape[:2])
        padded = np.full((DETECTOR_SIDE, DETECTOR_SIDE, 3), PADDING_GREY, np.uint8)
        padded[:height, :width] = cv2.resize(image, (width, height))
        pixels = cv2.dnn.blobFromImage(padded)  # The file is Megvii's own export, which takes BGR.
        # Each cell holds: an offset (2), a log size (2), is there an object, and 80 classes, people first.
        output = self._detector.run(None, {self._detector.get_inputs()[0].name: pixels})[0][0]
        scores = output[:, 4] * output[:, 5]
        sure = scores > MIN_SCORE
        cells, stride = self._cells[sure, :2], self._cells[sure, 2:] / scale
        return best_boxes(
            (output[sure, :2] + cells) * stride, np.exp(output[sure, 2:4]) * stride, scores[sure]
        )

    def estimate(self, image: np.ndarray, box: np.ndarray) -> np.ndarray:
        crop, corner, scale = cut_out(image, box)
        pixels = cv2.dnn.blobFromImage((crop - MEAN) / DEVIATION)
        # For each joint, the network scores every half-pixel column and every half-pixel row.
        across, down = (o[0] for o in self._pose.run(None, {self._pose.get_inputs()[0].name: pixels}))
        peaks = np.column_stack([across.argmax(axis=1), down.argmax(axis=1)]) / BINS_PER_PIXEL
        confidence = (across.max(axis=1) + down.max(axis=1)) / 2
        return np.column_stack([corner + peaks * scale, confidence.clip(0, 1)])


def cut_out(image: np.ndarray, box: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """RTMPose's view of a box, where its top left corner lies, and the image pixels that one of its spans.

    The channels stay in BGR order, as in rtmlib.
    """
    scale = MARGIN * max((box[2:4] - box[:2]) / POSE_SIZE)
    corner = (box[:2] + box[2:4] - scale * np.array(POSE_SIZE)) / 2
    return cv2.warpAffine(image, np.column_stack([np.eye(2), -corner]) / scale, POSE_SIZE), corner, scale
