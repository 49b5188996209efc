"""The accurate stack against rtmlib, on generated networks with the real ones' inputs and outputs."""

import io
import os
import zipfile

import cv2
import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

from rungwatch.capture.options import ReadOptions
from rungwatch.capture.video import accurate, stacks
from rungwatch.capture.video.networks import open_onnx

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
rtmlib = pytest.importorskip("rtmlib", reason="rtmlib is absent: pip install --no-deps rtmlib")

BOXES = np.array([[100, 50, 220, 400], [300.5, 200.2, 560, 300], [-40, 300, 90, 520], [10, 10, 34, 70]])


def network(height, width, outputs):
    """Pools the image to 48 numbers. Each output is a random mix of them, times `gain`, plus `bias`."""
    random, window = np.random.default_rng(0), [height // 4, width // 4]
    nodes = [
        helper.make_node("AveragePool", ["image"], ["pooled"], kernel_shape=window, strides=window),
        helper.make_node("Flatten", ["pooled"], ["flat"]),
    ]
    constants = {}
    for name, (bias, gain) in outputs.items():
        constants[f"{name}.map"] = (random.normal(size=(48, bias.size)) * gain).astype("f4")
        constants[f"{name}.bias"] = bias.ravel().astype("f4")
        constants[f"{name}.shape"] = np.array([1, *bias.shape], np.int64)
        nodes.append(helper.make_node("Gemm", ["flat", f"{name}.map", f"{name}.bias"], [f"{name}.flat"]))
        nodes.append(helper.make_node("Reshape", [f"{name}.flat", f"{name}.shape"], [name]))
    graph = helper.make_graph(
        nodes,
        "generated",
        [helper.make_tensor_value_info("image", onnx.TensorProto.FLOAT, [1, 3, height, width])],
        [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None) for name in outputs],
        [numpy_helper.from_array(array, name) for name, array in constants.items()],
    )
    return helper.make_model(
        graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8
    ).SerializeToString()


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder, cells = tmp_path_factory.mktemp("networks"), np.zeros((8400, 7))
    cells[[1000, 1001, 2500, 7000, 8150], 2:6] = 2, 2.5, 0.9, 0.9  # The first two overlap.
    cells[4000, 2:7] = 2, 2, 0.9, 0, 0.9  # Not a person.
    (folder / "yolox.onnx").write_bytes(network(640, 640, {"output": (cells, 2e-5)}))
    joints = {"simcc_x": (np.zeros((17, 384)), 0.03), "simcc_y": (np.zeros((17, 512)), 0.03)}
    (folder / "rtmpose.onnx").write_bytes(network(256, 192, joints))
    return folder


@pytest.fixture
def stack(files, monkeypatch):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.write(files / "rtmpose.onnx", "20230831/rtmpose_onnx/rtmpose-m/end2end.onnx")
    monkeypatch.setattr(
        stacks, "load_weights", lambda *_: [(files / "yolox.onnx").read_bytes(), packed.getvalue()]
    )
    return stacks.open_stack(ReadOptions(pose="accurate"))


@pytest.fixture(scope="module")
def image():
    return cv2.resize(np.random.default_rng(0).integers(0, 256, (20, 30, 3), np.uint8), (720, 480))


@pytest.mark.parametrize("box", BOXES)
def test_crops_and_keypoints_equal_rtmlibs(files, stack, image, box):
    theirs = rtmlib.RTMPose(str(files / "rtmpose.onnx"))
    their_crop = theirs.preprocess(image, box)[0] * theirs.std + theirs.mean
    difference = np.abs(accurate.cut_out(image, box)[0] - their_crop)
    assert difference.mean() < 0.01
    assert difference.max() < 1.5
    (keypoints,), (scores,) = theirs(image, [box])
    pose = stack.estimate(image, box)
    np.testing.assert_allclose(pose[:, :2], keypoints, atol=0.01)
    np.testing.assert_allclose(pose[:, 2], scores.clip(0, 1), atol=1e-3)


def test_boxes_equal_rtmlibs(files, stack, image):
    theirs = rtmlib.YOLOX(str(files / "yolox.onnx"), det_mode="multiclass", score_thr=accurate.MIN_SCORE)
    boxes, classes = theirs(image)
    assert len(boxes[classes == 0]) == 4
    np.testing.assert_allclose(stack.find(image)[:, :4], boxes[classes == 0], atol=0.01)


def test_a_gpu_is_asked_for_first_when_the_runtime_offers_one(monkeypatch):
    runtime = pytest.importorskip("onnxruntime")
    offered = ["AzureExecutionProvider", "CPUExecutionProvider", "CUDAExecutionProvider"]
    monkeypatch.setattr(runtime, "get_available_providers", lambda: offered)
    monkeypatch.setattr(runtime, "InferenceSession", lambda *_, providers: providers)
    assert open_onnx(b"", 1) == ["CUDAExecutionProvider", "CPUExecutionProvider"]
