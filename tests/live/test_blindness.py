"""Frames that flow while the sensor does not see what it should."""

from dataclasses import replace

import numpy as np
import pytest
from live_support import REACH, frames_of, hidden, json_lines, piped, replayed, seen_from, watching

from rungwatch import Action, Camera, Reading, simulate, write_recording
from rungwatch.live.aim import AimWatch
from rungwatch.live.climb_check import ClimbCheck
from rungwatch.live.height import HeightWatch

LEVEL = Camera("kinect", azimuth=20, elevation=0, roll=0)
TO_THE_TOP = [Action("climb_up", rungs=6), Action("rest", seconds=6), "climb_down", Action("rest", seconds=2)]


def height_alerts(told):
    return [kind for kind in told.kinds() if kind in ("lost_at_height", "seen_again")]


@pytest.mark.parametrize("camera", [LEVEL, Camera("kinect", elevation=25), Camera("coco", elevation=10)])
@pytest.mark.parametrize("climb", ["climb_up", "backward_up"])
def test_a_person_who_is_lost_at_height_is_an_alarm_until_seen_again(model, camera, climb):
    session = simulate(101, [Action(climb, rungs=6), Action("rest", seconds=8)], camera)
    motion, top = session.recording, session.actions[0].end
    motion = hidden(motion, (motion.time > top + 2) & (motion.time < top + 6))
    renamed = replace(
        motion, person=np.where((motion.time > top + 4) & (motion.person != ""), "2", motion.person)
    )
    assert height_alerts(replayed(model, renamed)) == ["lost_at_height", "seen_again"]


@pytest.mark.parametrize("camera", [LEVEL, Camera("kinect", elevation=25), Camera("coco", elevation=20)])
def test_a_person_who_comes_down_and_walks_off_is_not(model, camera):
    motion = simulate(101, [*REACH, "walk_away", Action("rest", seconds=4)], camera).recording
    assert not height_alerts(replayed(model, hidden(motion, motion.time > motion.time[-1] - 3)))


def test_a_floor_plane_tells_the_height_of_somebody_first_seen_on_the_ladder():
    session = simulate(101, TO_THE_TOP, LEVEL)
    floor = float(np.nanmin(session.recording[:10].seen()[..., 1]))
    top = session.recording.between(session.actions[0].end, session.actions[1].start)
    heights, gone = HeightWatch(), hidden(top, top.time > top.time[0] + 2)
    (alert,) = [alert for rows in frames_of(gone) for alert in heights.update(rows, floor)]
    assert float(alert.message.split("about ")[1].split()[0]) == pytest.approx(1.6, abs=0.3)


def test_frames_that_stop_with_somebody_at_height_say_so(model, puppet):
    puppet.play(simulate(101, TO_THE_TOP[:2], LEVEL).recording)
    with watching(model, puppet, {"silence": 1.5}) as told:
        assert "Go and look" in told.wait_for("lost_at_height").message


def test_a_knock_is_one_alarm_and_a_wobble_is_none(model, reach):
    parts = [(0, 4, 10), (4, 4.5, 18), (4.5, 8, 10.8), (8, 20, 17)]
    lines = "".join(json_lines(reach.between(start, end - 0.01), tilt=tilt) for start, end, tilt in parts)
    (alert,) = [alert for alert in replayed(model, piped(lines)) if alert.kind == "sensor_moved"]
    assert "7 degrees" in alert.message


def kinds_of(aims, is_camera=False):
    watch = AimWatch()
    return [
        alert.kind for frame, aim in enumerate(aims) if (alert := watch.update(frame / 10, aim, is_camera))
    ]


def test_a_slow_droop_is_noticed():
    assert kinds_of([seen_from(tilt, np.zeros(3))[1] for tilt in np.linspace(0, 5, 3000)]) == ["sensor_moved"]


def test_a_covered_sensor_is_an_alarm_even_from_the_start():
    up = np.array([0.0, 1, 0])
    assert kinds_of([up] * 50 + [None] * 50 + [up] * 50) == []
    assert kinds_of([up] * 50 + [None] * 200 + [up] * 50) == ["view_lost", "view_back"]
    assert kinds_of([None] * 200, is_camera=True) == ["view_lost"]
    assert kinds_of([None] * 200) == ["warning"]


def problem_of(recording):
    check = ClimbCheck()
    for rows in frames_of(recording):
        if not check.is_over:
            check.take(Reading(rows))
    return check.problem()


@pytest.mark.parametrize("camera", [LEVEL, "coco"])
def test_a_test_climb_says_what_is_out_of_view(camera):
    session = simulate(101, TO_THE_TOP, camera)
    motion, top = session.recording, session.actions[0].end
    assert problem_of(motion) is None
    assert "lost from view" in problem_of(hidden(motion, (motion.time > top) & (motion.time < top + 3)))
    assert "No climb" in problem_of(motion.between(0, session.actions[0].start))
    assert "not coming down" in problem_of(motion.between(0, top + 1))


def test_a_head_above_the_edge_of_the_view_fails_the_test_climb(rungwatch, tmp_path):
    motion = simulate(101, TO_THE_TOP, LEVEL).recording
    heights = motion.positions[..., 1]
    cut_off = replace(
        motion, confidence=np.where(heights > np.nanmax(heights) - 0.35, 0.5, motion.confidence)
    )
    write_recording(motion, tmp_path / "whole.csv")
    write_recording(cut_off, tmp_path / "cut.csv")

    whole, cut = (
        rungwatch("doctor", "--source", tmp_path / name, "--test-climb", "--speed", 0)
        for name in ("whole.csv", "cut.csv")
    )

    assert (whole.returncode, cut.returncode) == (0, 1)
    assert "The test climb passed" in whole.stdout
    assert "head showed only" in cut.stderr
