"""Simulated sensors see one motion, with the faults of the real ones."""

import numpy as np
import pytest

from rungwatch.capture.simulator import Action, Camera, simulate, study, together
from rungwatch.errors import RungwatchError
from rungwatch.skeleton.body import HEAD, HIPS, OTHER_SIDE
from rungwatch.skeleton.cleaning import stretches
from rungwatch.skeleton.layouts import COCO_17, KINECT_22

TRIP = ["climb_up", "reach_side", "climb_down"]


def reaching(**camera):
    session = simulate(1, TRIP, Camera(**camera))
    return session.recording.between(session.actions[1].start, session.actions[1].end)


def test_the_seed_decides_everything():
    first, again, other = (simulate(1, TRIP, seed=seed) for seed in (0, 0, 1))
    np.testing.assert_array_equal(first.recording.positions, again.recording.positions)
    assert first.actions == again.actions != other.actions


def test_every_camera_sees_the_same_motion():
    slow = simulate(1, TRIP, Camera(azimuth=0, fps=10, clean=True))
    fast = simulate(1, TRIP, Camera(azimuth=70, elevation=30, fps=60, clean=True))
    assert slow.actions == fast.actions == simulate(1, TRIP, "coco").actions
    views = (slow.recording.positions, fast.recording.positions[::6])
    from_start = [np.linalg.norm(view - view[0, 0], axis=2) for view in views]
    np.testing.assert_allclose(*from_start, atol=1e-4)


@pytest.mark.parametrize(("azimuth", "order"), [(0, OTHER_SIDE), (180, range(13))])
def test_a_kinect_swaps_left_and_right_only_from_behind(azimuth, order):
    seen, truth = reaching(azimuth=azimuth), reaching(azimuth=azimuth, clean=True)
    error = np.linalg.norm(seen.seen() - truth.seen()[:, list(order)], axis=2)
    assert seen.joints == KINECT_22
    assert 0.003 < np.nanmedian(error) < 0.03


def test_guessed_joints_have_low_confidence_and_larger_errors():
    seen, truth = (simulate(1, camera=Camera(azimuth=0, clean=clean)).recording for clean in (False, True))
    error = np.linalg.norm(seen.positions[:, :, None] - truth.positions[:, None], axis=3).min(axis=2)
    assert np.median(error[seen.confidence == 0.5]) > 2 * np.median(error[seen.confidence == 1])
    assert 0 < np.mean(seen.confidence == 0) < 0.05
    assert np.array_equal(np.isnan(seen.positions[..., 0]), seen.confidence == 0)


def test_a_face_shows_only_from_the_front():
    nose = COCO_17.index("nose")
    behind, ahead = (simulate(1, TRIP, Camera("coco", azimuth=azimuth, elevation=0)) for azimuth in (0, 180))
    climb = behind.actions[0]
    assert (behind.recording.between(climb.start, climb.end).confidence[:, nose] == 0).all()
    assert (ahead.recording.between(climb.start, climb.end).confidence[:, nose] > 0).all()


def test_pixels_are_upright_unmirrored_and_inside_the_frame():
    recording = simulate(1, [Action("climb_up", rungs=12)], Camera("coco", azimuth=0, clean=True)).recording
    body = recording.seen()
    assert ((body > 0) & (body < recording.source.frame_size)).all()
    assert (body[:, HEAD, 1] < body[:, HIPS[0], 1]).all()
    assert body[-1, HIPS[0], 0] < body[-1, HIPS[1], 0]


def test_walking_away_from_a_high_camera_rises_and_shrinks_in_the_image():
    body = simulate(1, ["walk_away"], Camera("coco", azimuth=0, elevation=35, clean=True)).recording.seen()
    assert body[-1, :, 1].max() < body[0, :, 1].max() - 100
    assert np.ptp(body[-1, :, 1]) < np.ptp(body[0, :, 1])


@pytest.mark.parametrize("kind", ["kinect", "coco"])
def test_a_hidden_limb_is_never_seen(kind):
    recording = reaching(kind=kind, hidden=("left_arm", "right_knee"), clean=True)
    unseen = {name for i, name in enumerate(recording.joints) if np.isnan(recording.positions[:, i]).all()}
    assert unseen == {"left_elbow", "left_wrist", "right_knee"}


@pytest.mark.parametrize("kind", ["kinect", "coco"])
def test_workers_share_a_recording_side_by_side(kind):
    alone = [simulate(1, TRIP, kind), simulate(2, ["carry_up"], kind)]
    both = together(alone)
    assert both.recording.people == ["1", "2"]
    assert [(s.label, s.subject) for s in both.actions if s.person == "2"] == [("carry_up", "worker02")]
    shift = both.recording.of("2").positions - alone[1].recording.positions
    assert np.nanmin(shift[..., 0]) > 3 and np.nanmax(np.abs(shift[..., 1:])) == 0


@pytest.mark.parametrize("kind", ["kinect", "coco"])
def test_the_study_tests_on_other_workers_who_are_never_lost_from_view(kind):
    training, test = study(kind)
    assert [session.subject for session in training] == [f"worker{number:02}" for number in range(1, 17)]
    assert [session.subject for session in test] == [f"worker{number}" for number in range(101, 111)]
    assert all(len(stretches(session.recording)) == 1 for session in training + test)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"kind": "lidar"}, "kinect or coco"),
        ({"fps": 0}, "frames a second"),
        ({"distance": 1}, "at least 3 m"),
        ({"hidden": ("tail",)}, "left_arm"),
    ],
)
def test_an_impossible_camera_is_explained(arguments, message):
    with pytest.raises(RungwatchError, match=message):
        Camera(**arguments)
