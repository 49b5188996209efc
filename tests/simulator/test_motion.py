"""Simulated workers obey a body's limits and do what their labels say."""

from dataclasses import astuple

import numpy as np
import pytest

from rungwatch.capture.simulator import ORDINARY, SAFE, UNSAFE, Action, Camera, simulate
from rungwatch.capture.simulator.climbing import BALL_OF_FOOT, HAND, Climber
from rungwatch.capture.simulator.curves import Curve
from rungwatch.capture.simulator.figure import pose
from rungwatch.capture.simulator.performer import Performer
from rungwatch.capture.simulator.sessions import TEST_WORKERS, TRAINING_WORKERS
from rungwatch.capture.simulator.workers import draw_worker
from rungwatch.errors import RungwatchError
from rungwatch.skeleton.body import ANKLES, HIPS, SIDES, WRISTS, bones

TRUTH = Camera(azimuth=0, elevation=0, roll=0, clean=True)
"""From here, x is the climber's left, y is up and z points into the ladder."""


@pytest.fixture(scope="module", params=range(20, 28))
def session(request):
    return simulate(request.param, camera=TRUTH)


def during(session, span):
    return session.recording.between(span.start, span.end).seen()


def labels(session):
    return [span.label for span in session.actions]


def test_bones_keep_their_length(session):
    recording = session.recording
    for parent, child in bones(recording.joints):
        lengths = np.linalg.norm(recording.positions[:, child] - recording.positions[:, parent], axis=1)
        assert np.ptp(lengths) < 1e-3, recording.joints[child]


def test_nothing_teleports(session):
    steps = np.diff(session.recording.positions, axis=0)
    assert np.linalg.norm(steps, axis=2).max() * 30 < 8
    assert np.linalg.norm(np.diff(steps, axis=0), axis=2).max() < 0.15
    assert np.linalg.norm(steps[:, 0], axis=1).max() * 30 < 3.5


def test_feet_stay_above_the_floor_and_do_not_skate(session):
    ankles = session.recording.seen()[:, ANKLES]
    assert ankles[..., 1].min() > ankles[0, 0, 1] - 0.01
    slower_foot = np.linalg.norm(np.diff(ankles[..., ::2], axis=0), axis=2).min(axis=1) * 30
    assert np.mean(slower_foot < 0.05) > 0.95


def test_a_session_has_every_class_twice_and_labels_do_not_overlap(session):
    assert all(labels(session).count(name) >= 2 for name in UNSAFE + SAFE)
    times = [time for span in session.actions for time in (span.start, span.end)]
    assert times == sorted(times)
    assert times[0] > 0 and times[-1] < session.recording.duration


def test_each_label_says_what_the_body_does(session):
    for span in session.actions:
        body = during(session, span)
        rise = (body[-1, ANKLES, 1] - body[0, ANKLES, 1]).mean()
        faces_ladder = (body[:, HIPS[0], 0] > body[:, HIPS[1], 0]).all()
        assert faces_ladder != span.label.startswith("backward")
        if span.label == "reach_side":
            assert abs(rise) < 0.05
            assert np.ptp(body[:, WRISTS, 0], axis=0).max() > 0.4
        else:
            assert rise > 0.35 if span.label.endswith("up") else rise < -0.35


def test_height_is_gained_only_inside_labels(session):
    time, feet = session.recording.time, session.recording.seen()[:, ANKLES, 1].mean(axis=1)
    edges = np.searchsorted(
        time, [0, *(t for span in session.actions for t in (span.start, span.end)), time[-1]]
    )
    assert np.abs(feet[edges[1::2]] - feet[edges[::2]]).max() < 0.1


@pytest.mark.parametrize("number", range(12))
def test_hands_and_feet_rest_on_the_ladder(number):
    rng = np.random.default_rng(number)
    body = Performer(draw_worker(number), rng)
    climber = Climber(body, backward=False)
    climber.settle(1)
    body.wait(1)
    climber.climb(2, 0)
    time = np.arange(*climber.climb(6, 0), 1 / 30)
    joints, ladder = pose(body, time, rng), climber.ladder

    def resting(name, clearance, above=0.0):
        """In each frame: whether the joint is on the ladder's plane, and whether it is at a rung."""
        _, y, z = (joints[name] - (0, above, -clearance)).T
        on_plane = np.abs(z - y / np.tan(np.radians(ladder.angle))) < 0.02
        return on_plane, on_plane & (np.abs(y - ladder.rise * np.round(y / ladder.rise)) < 0.02)

    feet = [resting(f"{side}_ankle", BALL_OF_FOOT, body.worker.ankle_height)[1] for side in SIDES]
    hands = [resting(f"{side}_wrist", HAND)[0 if climber.style.on_rails else 1] for side in SIDES]
    assert (feet[0] | feet[1]).all()
    assert np.mean(hands[0] | hands[1]) > 0.85


def test_a_long_climb_with_a_pause_is_one_label():
    session = simulate(1, [Action("climb_up", rungs=12, pause=5)], TRUTH)
    (span,) = session.actions
    height = during(session, span)[:, ANKLES, 1].mean(axis=1)
    assert 12 * 0.22 < height[-1] - height[0] < 12 * 0.32
    assert 4.8 < np.sum(np.abs(height - (height[0] + height[-1]) / 2) < 0.03) / 30 < 6.5


@pytest.mark.parametrize(("side", "sign"), [("left", 1), ("right", -1)])
def test_a_reach_goes_to_its_side_for_as_long_as_asked(side, sign):
    session = simulate(2, [Action("reach_side", side=side, seconds=20)], TRUTH)
    wrist = during(session, session.actions[-1])[:, WRISTS[SIDES.index(side)], 0]
    assert 20 < np.sum(sign * wrist > 0.6) / 30 < 22


def test_a_rest_replaces_the_usual_break():
    _, first, second = simulate(3, ["reach_side", Action("rest", seconds=0.3), "reach_side"]).actions
    assert 0.3 < second.start - first.end < 0.6


@pytest.mark.parametrize(
    ("actions", "expected"),
    [
        ([], []),
        (["backward_down"], ["climb_up", "backward_down"]),
        (["carry_up", "walk"], ["carry_up", "climb_down"]),
        (
            [Action("climb_up", rungs=2), Action("carry_down", rungs=5)],
            ["climb_up", "climb_up", "carry_down"],
        ),
        (ORDINARY, []),
    ],
)
def test_what_an_action_needs_first_is_done_and_labelled(actions, expected):
    assert labels(simulate(4, actions)) == expected


ELBOW_SNAPS = pytest.mark.xfail(
    strict=True, reason="a hand that leaves a load passes 7 cm from its shoulder, and the elbow snaps round"
)


@pytest.mark.parametrize("seed", [*range(6), pytest.param(6, marks=ELBOW_SNAPS), *range(7, 12)])
def test_actions_in_any_order_join_smoothly(seed):
    names = np.random.default_rng(seed).choice([*UNSAFE, *SAFE] * 5 + [*ORDINARY], 25)
    actions = [action for name in names for action in (str(name), Action("rest", seconds=0))]
    positions = simulate(seed, actions, TRUTH).recording.positions
    assert np.linalg.norm(np.diff(positions, 2, axis=0), axis=2).max() < 0.2


def test_no_two_workers_of_the_study_share_a_parameter():
    parameters = np.array([astuple(draw_worker(number)) for number in (*TRAINING_WORKERS, *TEST_WORKERS)])
    assert all(len(set(column)) == len(parameters) for column in parameters.T)


def test_a_curve_is_the_sum_of_its_movements():
    rng, time = np.random.default_rng(0), np.linspace(0, 5, 200)
    curve, expected = Curve(1, 2), np.tile([1.0, 2.0], (200, 1))
    for _ in range(20):
        change, start, seconds = rng.normal(size=2), rng.uniform(-1, 6), rng.uniform(0.001, 2)
        share = np.clip((time - start) / seconds, 0, 1)[:, None]
        curve.move(curve.goal + change, start, seconds)
        curve.pulse(change, start, seconds)
        expected += change * (10 * share**3 - 15 * share**4 + 6 * share**5 + 16 * share**2 * (1 - share) ** 2)
    np.testing.assert_allclose(curve.at(time), expected, atol=1e-9)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"name": "fly"}, "Choose from: backward_up"),
        ({"name": "reach_side", "side": "up"}, "left or right"),
        ({"name": "climb_up", "rungs": 0}, "from 1 to"),
        ({"name": "climb_up", "rungs": 1, "pause": 2}, "at least 2 rungs"),
        ({"name": "rest", "seconds": float("nan")}, "from 0 to"),
    ],
)
def test_an_impossible_action_is_explained(arguments, message):
    with pytest.raises(RungwatchError, match=message):
        Action(**arguments)
