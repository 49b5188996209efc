"""Choosing a pose stack and loading its weights."""

import io
import zipfile
from functools import lru_cache

from rungwatch.capture.options import ReadOptions
from rungwatch.capture.video.accurate import AccurateStack
from rungwatch.capture.video.light import LightStack
from rungwatch.capture.video.networks import PoseStack
from rungwatch.capture.video.weights import load_weights


def open_stack(options: ReadOptions) -> PoseStack:
    return _loaded(options.pose, *load_weights(options.pose, options.models))


@lru_cache(maxsize=1)  # An archive may hold a file for every minute.
def _loaded(name: str, detector: bytes, pose: bytes) -> PoseStack:
    if name == "light":
        return LightStack(detector, pose)
    with zipfile.ZipFile(io.BytesIO(pose)) as archive:
        network = next(name for name in archive.namelist() if name.endswith("/end2end.onnx"))
        return AccurateStack(detector, archive.read(network))
