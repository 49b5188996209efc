from dataclasses import replace

import numpy as np
import pytest

from rungwatch.errors import RungwatchError
from rungwatch.skeleton.body import BODY_JOINTS, bones
from rungwatch.skeleton.recording import MIN_CONFIDENCE, NOBODY, Recording, Source, concatenate


def recording(time=(0, 1, 2, 3), joints=BODY_JOINTS, **fields):
    positions = np.random.default_rng(0).random((len(time), len(joints), 3))
    return Recording(time, positions, joints, source=Source("shift.csv"), **fields)


@pytest.mark.parametrize("start", [0, 1_700_000_000])
def test_time_that_runs_backwards_is_refused_with_its_place(start):
    with pytest.raises(RungwatchError, match=f"shift.csv: .* from {start + 2.25} s to {start + 1.5} s"):
        recording(start + np.array([0, 2.25, 1.5]))


@pytest.mark.parametrize("missing", [np.nan, np.inf])
def test_a_row_without_a_time_is_named(missing):
    with pytest.raises(RungwatchError, match="row 2 has no time"):
        recording([0, missing, 2])


@pytest.mark.parametrize(
    "change",
    [
        {"positions": np.zeros((4, 13, 4))},
        {"positions": np.zeros((3, 13, 3))},
        {"joints": BODY_JOINTS[1:]},
        {"person": ["a", "b"]},
        {"confidence": np.ones((4, 12))},
    ],
)
def test_parts_that_do_not_fit_are_refused(change):
    with pytest.raises(RungwatchError, match="expected"):
        replace(recording(), **change)


def test_people_are_listed_as_they_appear_without_the_empty_frames():
    crowd = recording([0, 1, 1, 2, 3], person=["zoe", "ana", "zoe", NOBODY, "ana"])
    assert [(name, list(rows)) for name, rows in crowd.rows_by_person()] == [("zoe", [0, 2]), ("ana", [1, 4])]
    assert list(crowd.of("ana").time) == [1, 3]
    assert list(crowd.between(1, 2).time) == [1, 1, 2]


def test_an_empty_recording_has_nobody_in_it():
    assert (recording([]).people, recording([]).duration) == ([], 0)


def test_joints_are_found_by_name_and_a_nose_serves_as_the_head():
    other = recording(joints=("neck", *BODY_JOINTS[:0:-1], "nose"))
    np.testing.assert_array_equal(other.seen(), other.positions[:, :0:-1])


def test_the_ears_serve_as_the_head_while_the_nose_is_hidden():
    turning = recording(joints=("nose", *BODY_JOINTS[1:], "left_ear", "right_ear"))
    nose, left, right = (turning.positions[:, column] for column in (0, -2, -1))
    nose[1:], left[2:], right[3:] = np.nan, np.nan, np.nan
    np.testing.assert_allclose(turning.seen()[:, 0], [nose[0], (left[1] + right[1]) / 2, right[2], nose[3]])


@pytest.mark.parametrize(("spine", "top"), [(("spine", "neck"), "neck"), (("chest", "neck"), "chest")])
def test_shoulders_are_drawn_from_the_top_of_the_spine(spine, top):
    joints = (*BODY_JOINTS, "pelvis", *spine)
    drawn_from = {joints[child]: joints[parent] for parent, child in bones(joints)}
    assert (drawn_from["left_shoulder"], drawn_from["left_elbow"]) == (top, "left_shoulder")


def test_a_missing_joint_is_named():
    with pytest.raises(RungwatchError, match="no joint 'right_ankle'"):
        recording(joints=BODY_JOINTS[:-1]).seen()


def test_unsure_and_incomplete_joints_are_unseen_but_kept():
    unsure = recording(confidence=np.ones((4, 13)))
    unsure.confidence[0, 3], unsure.positions[1, 4, 2], unsure.positions[2, 5, 1] = (
        MIN_CONFIDENCE / 2,
        np.nan,
        np.inf,
    )
    assert np.argwhere(np.isnan(unsure.seen()).all(axis=2)).tolist() == [[0, 3], [1, 4], [2, 5]]
    assert np.isnan(unsure.positions).sum() == 1


def test_a_fingerprint_follows_the_motion_and_not_the_name_or_clock():
    first = recording()
    assert first.fingerprint() == recording([5, 6, 7, 8]).named("copy.csv").fingerprint()
    assert first.fingerprint() != replace(first, positions=first.positions + 0.01).fingerprint()


def test_pieces_join_even_if_only_some_have_confidence():
    whole = recording(person=["a", "b", "longer", "a"], confidence=np.full((4, 13), 0.5))
    joined = concatenate([whole[:2], replace(whole[2:], confidence=None)])
    np.testing.assert_array_equal(joined.seen(), whole.seen())
    assert joined.people == whole.people
    assert list(joined.confidence[:, 0]) == [0.5, 0.5, 1, 1]
