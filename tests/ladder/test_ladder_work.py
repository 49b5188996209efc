"""What ladder work asks of the default method, on simulated workers whom no model has seen.

Training differs in its last digits between processors, so the bounds leave room for an unlucky model.
`benchmarks/ladder.py` gives the figures themselves.
"""

from dataclasses import replace

import numpy as np
import pytest

from rungwatch import Action, Camera, evaluate, simulate, train
from rungwatch.skeleton.body import BODY_JOINTS, OTHER_SIDE
from rungwatch.skeleton.recording import Recording
from rungwatch.workflows.scanning import scan_recording

WORKERS = range(101, 109)


def events(model, session):
    return scan_recording(model, session.recording).events


def exact(model, actions, camera="kinect"):
    """The share of workers whose events are just their labelled actions, in order."""
    sessions = [simulate(worker, actions, camera) for worker in WORKERS]
    return np.mean([[e.label for e in events(model, s)] == [a.label for a in s.actions] for s in sessions])


def f1(model, camera, change=lambda recording: recording):
    sessions = [simulate(worker, camera=camera) for worker in WORKERS]
    return evaluate([replace(s, recording=change(s.recording)) for s in sessions], model).total.f1


@pytest.fixture(scope="module")
def narrow_model():
    """Shown only 3-rung climbs, and only brief reaches to the left."""
    visit = [Action("climb_up", rungs=3), Action("reach_side", side="left"), "work", "climb_down"]
    script = [*visit, "walk", "reach_ground", *visit, "gesture", *visit]
    return train([simulate(worker, script) for worker in range(1, 9)]).model


@pytest.mark.parametrize("pause", [0, 2, 5])
def test_a_long_climb_is_one_event(narrow_model, pause):
    script = [Action("climb_up", rungs=12, pause=pause), Action("rest", seconds=8), "climb_down"]
    assert exact(narrow_model, script) >= 0.75


def test_a_short_climb_does_not_take_in_the_standing_after_it(narrow_model):
    script = [Action("climb_up", rungs=2), Action("rest", seconds=8)]
    sessions = [simulate(worker, script) for worker in WORKERS]
    late = [event.end - s.actions[0].end for s in sessions for event in events(narrow_model, s)]
    assert len(late) >= 7
    assert np.median(late) < 1


def test_the_next_action_ends_the_wait_at_the_top(narrow_model):
    script = [Action("climb_up", rungs=8), Action("rest", seconds=1), Action("reach_side", seconds=6)]
    found = [events(narrow_model, simulate(worker, script)) for worker in WORKERS]
    assert np.median([climb.end - reach.start for climb, reach in (e for e in found if len(e) == 2)]) < 2


def test_a_held_reach_is_one_event(narrow_model):
    assert exact(narrow_model, ["climb_up", Action("reach_side", seconds=20)]) >= 0.75


def test_two_reaches_with_a_short_rest_are_two(narrow_model):
    reach = Action("reach_side", side="left")
    assert exact(narrow_model, ["climb_up", reach, Action("rest", seconds=1), reach]) >= 0.75


def test_a_reach_shown_to_the_left_is_found_to_the_right(narrow_model):
    assert exact(narrow_model, ["climb_up", Action("reach_side", side="right")]) >= 0.75


def test_classes_that_differ_only_by_side_stay_apart():
    sides = ["left", "right", "right", "left", "left", "right"]

    def session(worker):
        script = ["climb_up", *(Action("reach_side", side=side) for side in sides), "work"]
        made = simulate(worker, script, Camera("coco", azimuth=worker % 5 * 10 - 20))
        reaches = [replace(s, label=f"reach_{side}") for s, side in zip(made.actions[1:], sides, strict=True)]
        return replace(made, actions=tuple(reaches))

    training = train([session(worker) for worker in range(1, 5)])
    assert any("differ only by side" in note for note in training.notes)
    assert evaluate([session(worker) for worker in WORKERS], training.model).total.f1 >= 0.9


def test_new_workers_are_judged_right_and_up_is_never_taken_for_down(ladder_model):
    result = evaluate([simulate(worker) for worker in range(101, 121)], ladder_model)
    assert min(result.unsafe.precision, result.unsafe.recall) >= 0.93
    ways = {(a.split("_")[1], b.split("_")[1]) for a, b in result.confusions if a and b}
    assert not ways & {("up", "down"), ("down", "up")}


@pytest.mark.parametrize("camera", [Camera(azimuth=0), Camera(azimuth=180), Camera("coco", azimuth=0)])
def test_facing_away_from_the_ladder_is_told_from_facing_it(ladder_model, camera):
    assert exact(ladder_model, ["backward_up", "backward_down", "walk"], camera) >= 0.75


def test_a_reach_or_a_load_on_the_ground_is_no_ladder_event(ladder_model):
    assert exact(ladder_model, ["reach_ground", "carry_ground"]) >= 0.75


@pytest.mark.parametrize("kind", ["kinect", "coco"])
def test_walking_away_from_a_high_camera_is_no_climb(ladder_model, kind):
    assert exact(ladder_model, ["walk_away", "walk_closer"], Camera(kind, azimuth=0, elevation=35)) >= 0.85


@pytest.mark.parametrize(
    ("camera", "least"),
    [
        (Camera(azimuth=90), 0.9),
        (Camera(elevation=25), 0.9),
        (Camera(roll=10), 0.9),
        (Camera(fps=10), 0.9),
        (Camera(fps=60), 0.9),
        (Camera(hidden=("right_leg",)), 0.85),
        (Camera(hidden=("left_arm",)), 0.78),
        (Camera("coco"), 0.87),
    ],
)
def test_another_view_costs_little(ladder_model, camera, least):
    assert f1(ladder_model, camera) >= least


def body_only(recording):
    return Recording(recording.time, recording.seen(BODY_JOINTS).copy(), BODY_JOINTS)


def test_swapped_sides_cost_little(ladder_model):
    def swapped(recording):
        body = body_only(recording)
        return replace(body, positions=body.positions[:, OTHER_SIDE])

    assert f1(ladder_model, "kinect", swapped) >= 0.9


def test_a_mostly_hidden_climber_is_unobserved_and_no_alarm(ladder_model):
    camera = Camera(hidden=("left_arm", "right_arm", "left_leg", "right_leg"))
    scan = scan_recording(ladder_model, simulate(101, ["carry_up", "reach_side"], camera).recording)
    assert not scan.events
    assert scan.in_view == 0
    assert scan.unobserved == [(scan.start, scan.end)]


def test_spikes_and_changes_of_track_are_no_actions(ladder_model):
    body = body_only(simulate(101, [Action("rest", seconds=60)]).recording)
    rng = np.random.default_rng(0)
    for row in range(100, len(body), 200):
        body.positions[row, rng.integers(13)] += rng.normal(0, 1, 3)
        body.positions[row + 50, :, 1] += 1.5
        body.positions[row + 100 :] += rng.choice([-1, 1]) * np.array([0.5, 1.0, 0.5], np.float32)
        if row + 300 > len(body):
            break
    assert not scan_recording(ladder_model, body).events
