"""What a monitor finds, and when it says so."""

from dataclasses import replace

import numpy as np
import pytest
from live_support import REACH, frames_of, hidden, log_of, piped, replayed, watching

from rungwatch import (
    Action,
    Camera,
    Event,
    Reading,
    RungwatchError,
    read_events,
    scan,
    simulate,
    write_recording,
)
from rungwatch.capture.sensors.replay import Replay
from rungwatch.capture.simulator import SAFE, together
from rungwatch.capture.zones import Zone, save_zone
from rungwatch.live.alerts import OncePerAction
from rungwatch.templates.training import train_model
from rungwatch.workflows.event_files import events_frame


class FrameByFrame(Replay):
    def readings(self):
        return (Reading(rows) for chunk in self._chunks for rows in frames_of(chunk))


def table(events):
    return events_frame(events).sort("start", "person", "label").to_dicts()


@pytest.fixture(scope="module")
def crowd(tmp_path_factory):
    """Two people, one of whom is hidden for a while, and a gap with no frames at all."""
    both = together(
        [simulate(101, [*REACH, "carry_up"]), simulate(102, ["backward_up", "backward_down"])]
    ).recording
    both = hidden(both, (both.person == "2") & (both.time > 3) & (both.time < 4.5))
    path = tmp_path_factory.mktemp("crowd") / "crowd.csv"
    write_recording(both[(both.time < 17) | (both.time > 21)], path)
    return path


def test_the_command_writes_the_table_of_a_scan(rungwatch, model_file, crowd, tmp_path):
    events = tmp_path / "events.csv"
    done = rungwatch("monitor", model_file, "--source", crowd, "--speed", 0, "-o", events, "--port", 0)

    found = scan(model_file, crowd).events
    assert done.returncode == 0
    assert {event.person for event in found} == {"1", "2"}
    assert table(read_events(events)) == table(found)
    assert done.stdout.count("ALERT  Unsafe action") == sum(event.unsafe for event in found) > 0
    settled = sorted(entry["id"] for entry in log_of(events, "closed", "withdrawn"))
    assert settled == list(range(1, len(settled) + 1))
    assert {entry["id"] for entry in log_of(events, "opened")} <= set(settled)


def test_a_classic_model_replays_as_it_scans(crowd, tmp_path):
    model = train_model([simulate(worker, REACH) for worker in (1, 2, 3)], "classic", safe=SAFE).model
    replayed(model, crowd, events=tmp_path / "events.csv", sensitivity=0.9)
    assert (
        table(read_events(tmp_path / "events.csv")) == table(scan(model, crowd, sensitivity=0.9).events) != []
    )


def test_a_zone_beside_a_recording_holds_for_its_replay(model, crowd, tmp_path):
    (tmp_path / "crowd.csv").write_bytes(crowd.read_bytes())
    save_zone(tmp_path / "zones.json", "crowd", Zone(((-2, 0), (2, 0), (2, 9), (-2, 9)), "floor"))
    told = replayed(model, tmp_path / "crowd.csv")
    assert {alert.event.person for alert in told if alert.event} == {"1"}


@pytest.mark.parametrize("camera", ["kinect", Camera("kinect", fps=10)])
def test_each_unsafe_action_is_told_once_and_in_time(model, camera, tmp_path):
    actions = ["climb_up", Action("reach_side", seconds=0.3), Action("rest", seconds=2), "reach_side"]
    motion, events = (
        simulate(102, [*actions, Action("rest", seconds=3)], camera).recording,
        tmp_path / "e.csv",
    )

    told = replayed(model, FrameByFrame(motion.source, [motion], 0), events=events)

    alerts = [entry for entry in log_of(events) if entry.get("alert")]
    unsafe = [event for event in read_events(events) if event.unsafe]
    assert "reach_side" in [event.label for event in unsafe]
    assert [alert.event.label for alert in told] == [event.label for event in unsafe]
    assert all(alert["time"] <= event.end + 1.5 for alert, event in zip(alerts, unsafe, strict=True))


def test_a_long_action_is_told_while_it_lasts(model, tmp_path):
    session = simulate(101, [Action("reach_side", seconds=20)])
    replayed(model, session.recording, events=tmp_path / "events.csv")
    (alert,) = [entry for entry in log_of(tmp_path / "events.csv") if entry.get("alert")]
    assert (alert["type"], alert["label"]) == ("opened", "reach_side")
    assert alert["time"] < session.actions[-1].start + 5


def test_an_action_that_is_split_or_renamed_is_still_one_alert():
    once, early = OncePerAction(), Event("r", "1", "carry_up", 10, 12, 0.6, True)
    assert once.is_news(early)
    assert once.is_news(replace(early, person="2"))
    once.withdraw(early, now=20)
    assert not once.is_news(replace(early, label="backward_up", end=19))
    assert not once.is_news(replace(early, start=17, end=22))
    assert not once.is_news(replace(early, start=22.1, end=25))
    assert once.is_news(replace(early, label="reach_side", start=23, end=25))
    assert once.is_news(replace(early, start=27, end=30))
    assert not once.is_news(replace(early, label="climb_up", start=40, end=43, unsafe=False))


def test_unseen_time_is_logged_with_its_reason(model, reach, tmp_path):
    motion = hidden(reach, (reach.time > 1) & (reach.time < 3))
    motion = replace(motion, time=motion.time + np.where(motion.time > 4, 60, 0))
    replayed(model, motion, events=tmp_path / "events.csv")
    spans = log_of(tmp_path / "events.csv", "unobserved")
    assert [spans[0]["reason"], spans[-1]["reason"]] == ["nobody_in_view", "no_frames"]
    assert (spans[0]["start"], spans[0]["end"], spans[-1]["end"]) == pytest.approx((1, 3, 64), abs=0.1)
    assert sum(span["end"] - span["start"] for span in spans) == pytest.approx(62, abs=0.2)


def test_a_live_event_names_its_recording_and_its_time_of_day(model, puppet, reach, tmp_path):
    puppet.play(reach)
    with watching(model, puppet, events=tmp_path / "events.csv", record=tmp_path / "shift.csv") as told:
        puppet.wait_until_read()
        alert = told.wait_for("unsafe_action")

    live = next(event for event in read_events(tmp_path / "events.csv") if event.unsafe)
    again = next(event for event in scan(model, live.recording).events if event.unsafe)
    assert (live.start, live.end) == pytest.approx((again.start, again.end), abs=0.1)
    assert f"from {alert.event.when:%H:%M:%S}" in alert.message
    assert told.kinds()[-1] == "stopped"


def test_a_missing_zone_is_an_error_before_anybody_walks_in(model, tmp_path):
    (tmp_path / "zones.json").write_text('{"format_version": 1, "zones": {}}')
    with pytest.raises(RungwatchError, match="no zone for camera 'stdin'"):
        replayed(model, piped('{"time": 0}\n{"time": 0.1}\n'), zones=tmp_path / "zones.json")
