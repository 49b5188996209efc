"""People in files that do not say who is who."""

import format_writers as write
import numpy as np
import pytest

from rungwatch import ReadOptions, from_array, read_recording
from rungwatch.capture.tracking import Tracker
from rungwatch.skeleton.body import BODY_JOINTS


def crossing(body, fps, seed):
    """(frames, 2, joints, dims): one figure twice, at walking pace, passing through itself after 3 s."""
    random = np.random.default_rng(seed)
    size, time = np.ptp(body[0, :, 1]), np.arange(-3 * fps, 3 * fps) / fps
    poses = np.tile(body[0], (len(time), 2, 1, 1))
    poses[..., 0] += size * (4 + time[:, None, None] * random.uniform(0.4, 0.9, (2, 1)) * [[1], [-1]])
    return poses + random.normal(0, 0.01 * size, poses.shape)


def shuffled(poses, seed):
    swapped = np.random.default_rng(seed).random(len(poses)) < 0.5
    return np.where(swapped[:, None, None, None], poses[:, ::-1], poses)


def assert_each_keeps_their_way(recording):
    assert len(recording.people) == 2
    for person in recording.people:
        x = np.nanmean(recording.of(person).seen()[..., 0], axis=1)
        quarter = len(x) // 4
        assert (x[quarter] - x[0]) * (x[-1] - x[-quarter]) > 0


@pytest.mark.parametrize("fps", [10, 30])
@pytest.mark.parametrize("hidden", [0, 0.6])
@pytest.mark.parametrize("fixture", ["body_2d", "body_3d"])
def test_two_people_who_cross_keep_their_own_tracks(fps, hidden, fixture, request):
    for seed in range(10):
        poses = crossing(request.getfixturevalue(fixture), fps, seed)
        poses[np.abs(np.arange(len(poses)) / fps - 3) < hidden / 2, 1] = np.nan
        assert_each_keeps_their_way(from_array(shuffled(poses, seed), BODY_JOINTS, fps=fps))


def test_openpose_s_changing_order_of_people(body_2d, tmp_path):
    folder = write.openpose(shuffled(crossing(body_2d, 15, 0), 0), tmp_path)
    assert_each_keeps_their_way(read_recording(folder, ReadOptions(fps=15)))


def test_a_table_with_two_bodies_a_frame_and_no_person_column(body_3d, tmp_path):
    poses = shuffled(crossing(body_3d, 30, 0), 0)
    frame = write.table_frame(poses.reshape(-1, 13, 3)).with_columns(
        time=np.arange(len(poses)).repeat(2) / 30
    )
    frame.write_csv(tmp_path / "two.csv")
    assert_each_keeps_their_way(read_recording(tmp_path / "two.csv"))


def test_repeated_rows_are_not_a_second_person(body):
    assert from_array(body.repeat(2, axis=0), BODY_JOINTS, time=np.arange(60).repeat(2) / 30).people == ["1"]


def test_empty_frames_count_as_time_with_nobody(body_2d, tmp_path):
    body = body_2d[:30].copy()
    body[:5] = body[20:] = np.nan
    recording = read_recording(write.openpose(body, tmp_path), ReadOptions(fps=30))
    assert (len(recording), len(recording.of("1"))) == (30, 15)


def test_someone_who_was_long_away_is_a_new_person(body):
    tracker = Tracker()
    assert [tracker.update(time, body[:1]) for time in (0, 0.1, 1.5, 9)] == [["1"], ["1"], ["1"], ["2"]]


def test_frame_by_frame_equals_all_at_once(body_2d):
    poses, tracker = shuffled(crossing(body_2d, 15, 1), 1), Tracker()
    one_by_one = [name for at, people in enumerate(poses) for name in tracker.update(at / 15, people)]
    assert (
        Tracker().link(np.arange(len(poses)).repeat(2) / 15, poses.reshape(-1, 13, 2)).tolist() == one_by_one
    )
