import numpy as np
import pytest
from video_support import SIZE, film, joints_of, scene, walker

from rungwatch.capture.files import read_recording
from rungwatch.capture.options import ReadOptions
from rungwatch.capture.video import open_follower
from rungwatch.capture.video.search import views
from rungwatch.skeleton.recording import concatenate


def follow(picture_at, seconds, fps=15):
    follower = open_follower(ReadOptions())
    return concatenate([follower.push(time, picture_at(time)) for time in np.arange(seconds * fps) / fps])


def test_keypoints_sit_on_the_person_in_every_frame(tmp_path, stack):
    recording = read_recording(film(tmp_path / "a.mp4", walker, 4, fps=30))
    assert set(recording.person) == {"1"}
    assert len(recording) == 60
    assert recording.source.frame_size == SIZE
    truth = [joints_of(20 + 40 * time, 40, 90) for time in recording.time]
    assert np.abs(recording.positions - truth).mean() < 1
    assert np.abs(recording.positions - truth).max() < 9
    assert len(stack.poses) < 45  # Optical flow gives the rest.


def test_a_person_is_followed_after_the_detector_loses_them(stack):
    def picture_at(time):
        stack.detects = time < 0.5
        return walker(min(time, 2))

    assert set(follow(picture_at, 6).person) == {"1"}


def test_somebody_whom_the_detector_never_sees_is_found_by_their_movement(stack):
    stack.detects = False
    recording = follow(lambda time: walker(time) if time > 1 else scene(), 3)
    assert recording.people == ["1"]
    assert recording.of("1").time[0] < 1.5


def test_names_survive_a_crossing(stack):
    recording = follow(lambda time: scene((30 + 60 * time, 30, 90), (250 - 60 * time, 50, 90)), 3.6)
    assert len(recording.people) == 2
    for person in recording.people:
        first, last = recording.of(person).positions[[0, -1], 0]
        assert abs(last[0] - first[0]) > 190
        assert abs(last[1] - first[1]) < 3


def test_a_name_survives_a_short_occlusion_in_which_nothing_is_invented(stack):
    recording = follow(lambda time: scene() if 2 < time < 3 else walker(time), 5)
    assert recording.people == ["1"]
    assert not recording.between(2.2, 2.95).people
    assert recording.between(3.3, 3.5).people


@pytest.mark.parametrize("corner", [(5, 5), (940, 500), (1870, 970)])
def test_a_still_person_100_px_tall_is_found_anywhere_in_1080p(stack, corner):
    assert follow(lambda _: scene((*corner, 100), size=(1920, 1080)), 1, fps=2).person.tolist() == ["1", "1"]


def test_an_empty_noisy_scene_costs_a_few_searches_and_no_poses(stack):
    random, still = np.random.default_rng(0), scene(size=(960, 540))
    frames = [(still + random.normal(0, 6, still.shape)).astype(np.uint8) for _ in range(4)]
    recording = follow(lambda time: frames[round(time * 15) % 4], 10)
    assert len(recording) == 150
    assert not recording.people
    assert not stack.poses
    assert len(stack.searches) <= 2 * len(views((960, 540), stack.closest_view))


def test_a_scene_that_never_rests_has_a_bounded_cost(stack):
    still = scene()
    assert not follow(lambda time: np.roll(still, round(time * 150), axis=1), 10).people
    assert len(stack.searches) + len(stack.poses) < 150


def test_a_time_lapse_is_followed(tmp_path, stack):
    recording = read_recording(film(tmp_path / "a.mp4", lambda t: walker(t / 10), times=np.arange(0, 20, 2)))
    assert recording.person.tolist() == ["1"] * 10


@pytest.mark.parametrize("size", [(1920, 1080), (1080, 1920), (3840, 2160), (640, 640), (32, 18)])
def test_the_squares_cover_the_frame(size):
    covered = np.zeros(size, bool)
    for left, top, right, bottom in views(size, 0.57)[1:]:
        covered[left:right, top:bottom] = True
    assert covered.all()
