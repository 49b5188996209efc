import numpy as np
import pytest

from rungwatch.capture.simulator import Action, Camera, simulate
from rungwatch.skeleton.cleaning import FRAME_RATE, stretches
from rungwatch.skeleton.features import FeatureStream
from rungwatch.templates.views import project, rotation


@pytest.fixture(scope="module")
def solid(worker):
    return stretches(worker)[0].joints


@pytest.fixture(params=[3, 2], ids=["3D", "2D"])
def joints(request, solid):
    return solid if request.param == 3 else project(solid, 20, 10)


def described(joints):
    return FeatureStream().push(joints)


def assert_alike(first, second):
    # Rounding may tip a yes-or-no decision, such as whether the feet are on the floor, for a frame or two.
    assert (abs(first - second).max(axis=1) < 0.01).mean() > 0.98


@pytest.mark.parametrize("scale", [0.5, 1000])
def test_size_does_not_matter(joints, scale):
    assert_alike(described(joints * scale), described(joints))


def test_place_does_not_matter(joints):
    shift = np.nanstd(joints) * np.array([9, -4, 6])[: joints.shape[2]]
    assert_alike(described(joints + shift), described(joints))


@pytest.mark.parametrize("yaw", [60, 180])
def test_heading_does_not_matter_in_3d(solid, yaw):
    assert_alike(described(solid @ rotation(yaw, 0)), described(solid))


def test_each_frame_depends_on_earlier_ones_alone(joints):
    stream = FeatureStream()
    one_by_one = np.concatenate([stream.push(frame[None]) for frame in joints])
    np.testing.assert_array_equal(one_by_one, described(joints))


def test_going_up_differs_from_going_down():
    pose = simulate(1, ["rest"], Camera(clean=True)).recording.seen()[0]
    rise = np.multiply.outer(np.arange(30) / FRAME_RATE, [0, 0.4, 0])[:, None]
    assert abs(described(pose + rise) - described(pose - rise))[-1].max() > 0.3


@pytest.mark.parametrize("hidden", [("left_arm", "right_arm"), ("left_leg",), ("left_ankle", "right_ankle")])
@pytest.mark.parametrize("kind", ["kinect", "coco"])
def test_limbs_that_are_never_seen_leave_sane_numbers(kind, hidden):
    recording = simulate(2, [Action("climb_up", rungs=3)], Camera(kind, hidden=hidden)).recording
    features = np.concatenate([described(frames.joints) for frames in stretches(recording)])
    assert abs(features).max() < 10
