"""A source that stops, in each way that it can."""

import threading
import time
from dataclasses import replace
from types import SimpleNamespace

import pytest
from live_support import json_lines, log_of, piped, read_until, replayed, started, until, watching

from rungwatch import Reading, RungwatchError, read_recording
from rungwatch.capture.sensors.json_lines import JsonLines
from rungwatch.live import feed, station


def alarms(told):
    return [kind for kind in told.kinds() if kind != "warning"]


def test_silence_is_an_alarm_and_is_logged_as_unobserved(model, puppet, reach, tmp_path):
    events = tmp_path / "events.csv"
    puppet.play(reach[:10])
    with watching(model, puppet, {"silence": 1.5}, events=events) as told:
        assert "no frames are coming" in told.wait_for("not_watching").message
        puppet.play(replace(reach[10:], time=reach.time[10:] + 1.5))
        told.wait_for("unsafe_action")

    assert alarms(told)[:2] == ["not_watching", "watching_again"]
    spans = [span for span in log_of(events, "unobserved") if span["reason"] == "no_frames"]
    assert max(span["end"] - span["start"] for span in spans) >= 1.5


@pytest.mark.parametrize(
    "death", [RungwatchError("puppet: unplugged."), OSError("rtsp://u:hunter2@cam"), SystemExit(1)]
)
def test_a_dead_reader_is_replaced_and_its_clock_may_restart(model, puppet, reach, death, tmp_path):
    puppet.play(replace(reach[:10], time=reach.time[:10] + 5000))
    puppet.items.put(death)
    puppet.play(reach)
    with watching(model, puppet, record=tmp_path / "shift.csv") as told:
        told.wait_for("unsafe_action")

    assert alarms(told)[:3] == ["not_watching", "watching_again", "unsafe_action"]
    assert puppet.connections == 2
    assert "hunter2" not in str(told)
    assert read_recording(tmp_path / "shift.csv").duration < 1000


def test_a_reader_that_hangs_in_its_driver_is_left_behind(model, puppet, reach, monkeypatch):
    monkeypatch.setattr(feed, "STUCK_AFTER", 1)
    never = threading.Event()
    puppet.play(reach[:10])
    puppet.items.put(never)
    puppet.play(reach)
    with watching(model, puppet) as told:
        assert "driver does not answer" in told.wait_for("not_watching").message
        told.wait_for("watching_again")
    never.set()


def test_a_frame_that_is_only_repeated_counts_as_silence(model, puppet, reach):
    def frozen():
        while True:
            yield Reading(reach[:1])
            time.sleep(0.01)

    puppet.readings = frozen
    with watching(model, puppet, {"silence": 0.5}) as told:
        told.wait_for("not_watching")
    assert "watching_again" not in told.kinds()


def test_a_pipe_whose_clock_stands_still_counts_as_silence(model, reach):
    line = json_lines(reach[:1]).encode()
    frozen = SimpleNamespace(readline=lambda _: time.sleep(0.01) or line)
    with watching(model, JsonLines(frozen), {"silence": 0.5}) as told:
        until(lambda: "not_watching" in told.kinds(), 20)


def test_an_absent_device_is_an_error_unless_it_is_waited_for(model, puppet, reach, tmp_path):
    puppet.items.put(RungwatchError("puppet: unplugged."))
    with pytest.raises(RungwatchError, match="unplugged"):
        replayed(model, puppet, record=tmp_path / "shift.csv")
    assert not list(tmp_path.iterdir())

    for _ in range(3):
        puppet.items.put(RungwatchError("puppet: unplugged."))
    puppet.play(reach)
    with watching(model, puppet, {"wait": True}) as told:
        told.wait_for("unsafe_action")
    assert alarms(told)[:2] == ["not_watching", "watching_again"]


def test_a_long_outage_is_told_again_and_logged_to_its_end(model, puppet, reach, monkeypatch, tmp_path):
    monkeypatch.setattr(station, "REMIND_AFTER", 0.3)
    puppet.play(reach[:10])
    with watching(model, puppet, {"silence": 0.5}, events=tmp_path / "events.csv") as told:
        told.wait_for("not_watching", 2)
    span, finished = log_of(tmp_path / "events.csv", "unobserved", "finished")[-2:]
    assert span["reason"] == "no_frames"
    assert span["end"] - span["start"] > 0.8
    assert span["end"] <= finished["time"]


def test_a_computer_that_slept_says_so(model, puppet, reach, monkeypatch, tmp_path):
    puppet.play(reach[:10])
    with watching(model, puppet, events=tmp_path / "events.csv", record=tmp_path / "s.csv") as told:
        until(lambda: (tmp_path / "s.csv").exists() and (tmp_path / "s.csv").read_text().count("\n") == 11)
        wall_clock = time.time
        monkeypatch.setattr(time, "time", lambda: wall_clock() + 3600)
        puppet.play(reach[10:20])
        assert "slept" in told.wait_for("not_watching").message
    spans = log_of(tmp_path / "events.csv", "unobserved")
    assert max(span["end"] - span["start"] for span in spans) > 3590


def test_frames_too_far_apart_to_show_an_action_are_an_alarm(model, reach):
    in_milliseconds = replace(reach, time=reach.time * 1000)
    assert "times are in seconds" in replayed(model, piped(json_lines(in_milliseconds)))[0].message


def test_times_in_whole_seconds_are_an_alarm(model, reach, monkeypatch):
    monkeypatch.setattr(feed, "MAX_BATCH_READINGS", 1)  # As when they come at their own pace.
    told = replayed(model, piped(json_lines(replace(reach, time=reach.time // 1))))
    assert "too seldom" in told[0].message


def test_a_stalled_pipe_alerts_on_the_terminal_and_sigterm_ends_it_well(model_file, reach, tmp_path):
    arguments = "--source", "-", "--silence", 0.5, "--no-dashboard"
    with started("monitor", model_file, *arguments, cwd=tmp_path) as process:
        assert "ALERT  Not watching. stdin: no frames" in process.stdout.readline()
        print(json_lines(reach), file=process.stdin, flush=True)
        read_until(process, "Watching again")
        read_until(process, "reach_side")
        process.terminate()
        assert process.wait() == 0
        assert "Rungwatch has stopped" in process.stdout.read()
    assert log_of(tmp_path / "monitor-events.csv", "finished")
