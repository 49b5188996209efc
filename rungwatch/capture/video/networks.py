"""What the two pose stacks share: their interface, the ONNX runtime, and cutting boxes out of images."""

import os
from typing import Any, Protocol

import cv2
import numpy as np

from rungwatch.errors import import_extra

_GPU_PROVIDERS = ("CUDAExecutionProvider", "DmlExecutionProvider", "MIGraphXExecutionProvider")
_SAME_PERSON_OVERLAP = 0.45


class PoseStack(Protocol):
    """A person detector and a pose network. Images are BGR, and boxes are left, top, right, bottom.

    Both methods may be called from several threads at once.
    """

    closest_view: float
    """The share of a frame's height that the detector can take in and still find a person 100 px in 1080."""

    def find(self, image: np.ndarray) -> np.ndarray:
        """(people, 5): each box and its score, the surest first."""

    def estimate(self, image: np.ndarray, box: np.ndarray) -> np.ndarray:
        """(17, 3): the COCO keypoints of the person in the box, as x, y and confidence."""


def open_onnx(model: bytes, threads: int) -> Any:
    """An inference session, on a GPU where the installed onnxruntime offers one. 0 threads means all."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Read once, at import.
    runtime = import_extra("onnxruntime", "video")
    runtime.disable_telemetry_events()
    settings = runtime.SessionOptions()
    settings.intra_op_num_threads, settings.log_severity_level = threads, 3
    settings.add_session_config_entry("session.intra_op.allow_spinning", "0")  # Decoding needs the cores.
    gpus = [name for name in _GPU_PROVIDERS if name in runtime.get_available_providers()]
    return runtime.InferenceSession(model, settings, providers=[*gpus, "CPUExecutionProvider"])


def shrink(image: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Resize without aliasing. Halving first is ten times faster than one area resize."""
    while image.shape[1] >= 2 * size[0] and image.shape[0] >= 2 * size[1]:
        even = image[: image.shape[0] // 2 * 2, : image.shape[1] // 2 * 2]
        image = cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return cv2.resize(image, size, interpolation=cv2.INTER_LINEAR)


def best_boxes(centres: np.ndarray, sizes: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """(people, 5) boxes and scores, without those that repeat a surer one."""
    corners = centres - sizes / 2
    kept = cv2.dnn.NMSBoxes(np.hstack([corners, sizes]).tolist(), scores.tolist(), 0, _SAME_PERSON_OVERLAP)
    return np.column_stack([corners, corners + sizes, scores])[np.array(kept, int)]
