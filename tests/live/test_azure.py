"""The real pykinect-azure objects over a fake of Microsoft's two DLLs. No real sensor is involved."""

import contextlib
import ctypes
import gc
import itertools
from collections import Counter

import numpy as np
import pytest
from live_support import seen_from

from rungwatch.capture.sensors import azure
from rungwatch.errors import RungwatchError
from rungwatch.skeleton.layouts import AZURE_32

library = pytest.importorskip("pykinect_azure", reason="run tests/live/install_tools.sh")
OK, FAILED, TIMEOUT = 0, 1, 2
ACCELEROMETER_TO_DEPTH = np.array([[0, -1, 0], [0, 0, 1], [-1, 0, 0]])
UPRIGHT = np.random.default_rng(0).uniform(-1, 3, (2, 32, 3))


class FakeSdk:
    """Counts references as the SDK does. Functions that it does not define succeed."""

    def __init__(self):
        self.references, self.results, self.tilt = Counter(), {}, 15
        self.frames = self.samples = 0
        self._numbers = itertools.count(1)

    def __getattr__(self, name):
        action = type(self).__dict__.get(f"on_{name}", lambda *arguments: OK)
        return lambda *arguments: self.results.get(name) or action(self, *arguments) or OK

    def hand_out(self, handle):
        handle.contents = handle._type_(next(self._numbers))
        self.references[handle.contents._rsvd] = 1

    def release(self, handle):
        self.references[handle.contents._rsvd] -= 1

    on_k4a_device_close = on_k4a_capture_release = on_k4abt_frame_release = on_k4abt_tracker_destroy = release

    def on_k4a_device_open(self, index, handle):
        self.hand_out(handle)

    def on_k4abt_tracker_create(self, calibration, configuration, handle):
        self.hand_out(handle)

    def on_k4a_device_get_calibration(self, device, depth_mode, colour, calibration):
        assert colour == library.K4A_COLOR_RESOLUTION_OFF
        calibration.extrinsics[3][0].rotation[:] = ACCELEROMETER_TO_DEPTH.ravel().tolist()

    def on_k4a_device_get_capture(self, device, handle, timeout):
        assert timeout > 0, "it would wait for ever"
        self.hand_out(handle)
        self.frames, self.samples = self.frames + 1, 3

    def on_k4abt_tracker_pop_result(self, tracker, handle, timeout):
        assert timeout > 0, "it would wait for ever"
        self.hand_out(handle)

    def on_k4abt_frame_reference(self, handle):
        self.references[handle.contents._rsvd] += 1

    def on_k4a_device_get_imu_sample(self, device, sample, timeout):
        self.samples -= 1
        up = seen_from(self.tilt, UPRIGHT)[1] * [-1, -1, 1]
        sample.acc_sample.v[:] = (ACCELEROMETER_TO_DEPTH.T @ up * 9.8).tolist()
        return TIMEOUT if self.samples < 0 else OK

    def people(self):
        return [[0, 1], [1, 0], []][(self.frames - 1) % 3]

    def on_k4abt_frame_get_num_bodies(self, frame):
        return len(self.people())

    def on_k4abt_frame_get_body_id(self, frame, slot):
        return 7 + self.people()[slot]

    def on_k4abt_frame_get_device_timestamp_usec(self, frame):
        return self.frames * 33_333

    def on_k4abt_frame_get_body_skeleton(self, frame, slot, skeleton):
        millimetres = seen_from(self.tilt, UPRIGHT[self.people()[slot]])[0] * [-1000, -1000, 1000]
        for number, (joint, position) in enumerate(zip(skeleton.joints, millimetres, strict=True)):
            joint.position.v[:], joint.confidence_level = position.tolist(), min(number, 2)


@pytest.fixture
def sdk(monkeypatch):
    fake = FakeSdk()
    monkeypatch.setattr(ctypes, "CDLL", lambda path: fake)
    monkeypatch.setattr(ctypes.cdll, "LoadLibrary", lambda path: fake)
    azure.load_library.cache_clear()
    yield fake
    azure.load_library.cache_clear()
    gc.collect()
    assert set(fake.references.values()) <= {0}, "something was leaked or freed twice"


def test_bodies_arrive_in_upright_metres_under_their_own_ids(sdk):
    with contextlib.closing(azure.AzureKinect().readings()) as readings:
        first, swapped, empty = itertools.islice(readings, 3)

    assert first.rows.joints == AZURE_32
    assert [r.rows.person.tolist() for r in (first, swapped, empty)] == [["7", "8"], ["8", "7"], [""]]
    assert [r.rows.time[0] for r in (first, swapped, empty)] == pytest.approx([0.033333, 0.066666, 0.099999])
    np.testing.assert_allclose(first.rows.positions[:, 1:], UPRIGHT[:, 1:], atol=1e-5)
    np.testing.assert_allclose(swapped.rows.positions[::-1, 1:], UPRIGHT[:, 1:], atol=1e-5)
    assert first.rows.confidence[0, :3].tolist() == [0, 0.5, 1]
    assert np.isnan(first.rows.positions[:, 0]).all()
    assert first.tilt == pytest.approx(15, abs=0.01)


@pytest.mark.parametrize("result", [FAILED, TIMEOUT])
@pytest.mark.parametrize("good_frames", [0, 2])
@pytest.mark.parametrize(
    "call", ["k4a_device_get_capture", "k4abt_tracker_enqueue_capture", "k4abt_tracker_pop_result"]
)
def test_a_failure_is_an_error_not_an_exit_and_the_sensor_reopens(sdk, call, good_frames, result):
    sensor = azure.AzureKinect()
    readings = sensor.readings()
    for _ in range(good_frames):
        next(readings)
    sdk.results[call] = result
    with pytest.raises(RungwatchError, match="USB 3"):
        next(readings)

    sdk.results.clear()
    with contextlib.closing(sensor.readings()) as again:
        assert next(again).tilt == pytest.approx(15, abs=0.01)


def test_a_missing_device_is_named(sdk):
    sdk.results["k4a_device_open"] = FAILED
    with pytest.raises(RungwatchError, match="Open K4A Device failed"):
        next(azure.AzureKinect().readings())


def test_a_missing_sdk_is_named(monkeypatch, capsys):
    def absent(path):
        raise OSError("no such file")

    monkeypatch.setattr(ctypes, "CDLL", absent)
    with pytest.raises(RungwatchError, match="Install the Azure Kinect Sensor SDK"):
        azure.AzureKinect()
    assert not capsys.readouterr().out
