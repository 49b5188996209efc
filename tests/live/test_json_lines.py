import json
from dataclasses import replace
from datetime import datetime

import numpy as np
import pytest
from live_support import json_lines, piped, replayed

from rungwatch import RungwatchError, recording_frame
from rungwatch.capture.sensors import open_sensor
from rungwatch.skeleton.recording import concatenate


def read(text):
    return concatenate([reading.rows for reading in piped(text).readings()])


def test_joints_objects_people_lists_and_table_rows_read_alike(reach):
    motion = reach[:5]
    lines = [json.loads(line) for line in json_lines(motion).splitlines()]
    listed = [{"Time": line["time"], "people": [{"id": 1, "joints": line["joints"]}]} for line in lines]
    for form in (lines, listed, recording_frame(motion).to_dicts()):
        rows = read("\ufeff" + "\r\n\r\n".join(map(json.dumps, form)))
        np.testing.assert_allclose(rows.seen(), motion.seen())
        assert rows.time == pytest.approx(motion.time, abs=1e-5)
        assert rows.people == ["1"]


def test_a_line_may_show_nobody(reach):
    readings = piped('{"time": 0}\n' + json_lines(reach[1:2]) + '{"time": 1, "people": []}').readings()
    assert [reading.rows.people for reading in readings] == [[], ["1"], []]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("time,person,head_x", "is not JSON"),
        ("[1, 2]", "expected an object"),
        ('{"time": 1717000000000}', "must be in seconds"),
        ('{"time": "n/a"}', "must be in seconds"),
        ('{"time": 0, "keypoints": [1, 2]}', "names no joints"),
        ('{"joints": {"head": [1]}}', "coordinates"),
        ('{"joints": {"head": [100, 1600, 3000]}}', "must be metres"),
        ('{"person": "\\ud800", "joints": {"head": [0, 1, 2]}}', "printable"),
        pytest.param("[" * 100_000, "cannot be used", id="nested"),
    ],
)
def test_a_bad_line_is_refused_at_the_start_and_skipped_later(model, reach, line, cause):
    with pytest.raises(RungwatchError, match=f"line 1 .*{cause}"):
        read(line)
    told = replayed(model, piped(f"{json_lines(reach[:5])}{line}\n{json_lines(reach[5:10])}"))
    assert told.kinds() == ["warning", "stopped"]
    assert "line 6" in told[0].message


def test_a_sender_that_gives_nothing_is_an_error(model):
    with pytest.raises(RungwatchError, match="gave no frames"):
        replayed(model, piped(""))


def test_a_line_without_end_is_refused():
    with pytest.raises(RungwatchError, match="longer than 1 MiB"):
        read("x" * 2**21)


def test_unix_times_give_the_time_of_day(model, reach):
    morning = datetime(2024, 5, 31, 7, 30)
    told = replayed(model, piped(json_lines(replace(reach, time=reach.time + morning.timestamp()))))
    assert 5 < (told[0].event.when - morning).total_seconds() < reach.duration


def test_a_sender_that_restarts_its_clock_is_followed(model, reach):
    told = replayed(model, piped(json_lines(reach) * 2))
    assert told.kinds() == ["unsafe_action", "warning", "unsafe_action", "stopped"]


@pytest.mark.parametrize("source", ["kinect", "rtsp:/admin:hunter2@camera"])
def test_an_unknown_source_lists_the_known_ones(source):
    with pytest.raises(RungwatchError, match="Use kinect2, azure") as refusal:
        open_sensor(source)
    assert "hunter2" not in str(refusal.value)
