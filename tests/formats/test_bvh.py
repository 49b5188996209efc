import format_writers as write
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from rungwatch import ReadOptions, RungwatchError, read_recording
from rungwatch.skeleton.layouts import KINECT_22

AS_STORED = ReadOptions(unit="m", up="y")


def rig_file(path, orders, seed, dummies=False, travels=True):
    """Write the Kinect rig, and return its positions as worked out one joint of one frame at a time."""
    random = np.random.default_rng(seed)
    offsets, root = random.uniform(-1, 1, (22, 3)).round(4), random.uniform(5, 6, (4, 3)).round(4)
    angles = [random.uniform(-180, 180, (4, len(order))).round(3) for order in orders]

    write.kinect_rig(path, offsets, orders, np.hstack([root] * travels + angles), dummies, travels)
    positions = np.empty((4, 22, 3))
    for frame in range(4):
        turns = {}
        for at, parent in enumerate(write.RIG_PARENTS):
            above = turns.get(parent, Rotation.identity())
            positions[frame, at] = positions[frame, parent] + above.apply(offsets[at]) if at else root[frame]
            for axis, angle in zip(orders[at], angles[at][frame], strict=True):
                above = above * Rotation.from_euler(axis, angle, degrees=True)
            turns[at] = above
    return positions


ORDER = st.tuples(st.permutations("XYZ"), st.integers(0, 3)).map(lambda drawn: drawn[0][: drawn[1]])


@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(orders=st.lists(ORDER, min_size=22, max_size=22), seed=st.integers(0, 99), dummies=st.booleans())
def test_any_rotation_order_and_channel_count(orders, seed, dummies, tmp_path_factory):
    path = tmp_path_factory.mktemp("bvh") / "rig.bvh"
    expected = rig_file(path, orders, seed, dummies)
    recording = read_recording(path, AS_STORED)
    assert (recording.joints, recording.source.layout) == (KINECT_22, "kinect22")
    np.testing.assert_allclose(recording.positions, expected, atol=1e-4)


def test_hips_that_cannot_move_are_refused(tmp_path):
    rig_file(tmp_path / "rig.bvh", ["ZXY"] * 22, 0, travels=False)
    with pytest.raises(RungwatchError, match="cannot show a climb"):
        read_recording(tmp_path / "rig.bvh")


def test_an_added_rest_pose_is_left_out_and_the_clock_is_kept(body, tmp_path):
    body[0, 3:7] += [0, 0.6, 0]
    recording = read_recording(write.bvh(body, tmp_path))
    np.testing.assert_allclose(recording.seen(), body[1:], atol=1e-3)
    assert recording.time[0] == pytest.approx(1 / 30)


def test_an_arbitrary_unit_is_scaled_to_an_adult_and_noted(body, tmp_path):
    recording = read_recording(write.bvh(body / 5.6, tmp_path))
    np.testing.assert_allclose(recording.seen(), body, rtol=0.15, atol=1e-3)
    assert "scaled to 1.72 m" in recording.source.notes[0]


def test_a_cut_off_file_keeps_its_frames_and_says_so(body, tmp_path):
    path = write.bvh(body, tmp_path)
    path.write_text(path.read_text()[:-9000])
    recording = read_recording(path)
    np.testing.assert_allclose(recording.seen(), body[: len(recording)], atol=1e-3)
    assert f"holds {len(recording)} of its 60 frames" in recording.source.notes[0]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("MOTION", "", "no MOTION section"),
        ("CHANNELS 6", "CHANNELS 7", "does not list as many channels"),
        ("}\n", "", "hierarchy is incomplete"),
        ("Frame Time: 0.0333", "Frame Time: 0", "--fps"),
        ("LShin", "Other", "no joint 'left_knee'"),
    ],
)
def test_faults_are_named(old, new, message, body, tmp_path):
    path = write.bvh(body, tmp_path)
    path.write_text(path.read_text().replace(old, new, 1))
    with pytest.raises(RungwatchError, match=message):
        read_recording(path)
