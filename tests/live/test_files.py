"""What is on the disk after a kill, a restart and a full disk."""

import time
from dataclasses import replace

import numpy as np
import pytest
from live_support import Told, json_lines, log_of, piped, read_until, replayed, started, until, watching

from rungwatch import RungwatchError, WatchOptions, monitor, read_events, read_recording, record
from rungwatch.live import appending


@pytest.mark.parametrize("name", ["shift.csv", "shift.csv.gz"])
def test_after_a_kill_all_opens_and_a_restart_adds_to_it(model, model_file, session, name, tmp_path):
    events, shift = tmp_path / "events.csv", tmp_path / name
    sent = session.recording.between(0, session.actions[1].end + 0.5)
    with started("monitor", model_file, "--source=-", "-o", events, "--record", shift, "--port=0") as run:
        print(json_lines(sent), file=run.stdin, flush=True)
        read_until(run, "reach_side")
        assert [entry["label"] for entry in log_of(events, "opened", "closed") if entry["alert"]] == [
            "reach_side"
        ]
        until(lambda: shift.stat().st_size and len(read_recording(shift)) == len(sent))
        run.kill()

    np.testing.assert_allclose(read_recording(shift).seen(), sent.seen(), atol=1e-4)
    assert read_events(events)[0].end < session.actions[1].end
    assert not log_of(events, "finished")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}

    replayed(model, piped(json_lines(session.recording)), events=events, record=shift)

    assert all(path.read_bytes().startswith(content) for path, content in before.items())
    assert shift.read_bytes() == before[shift]
    assert read_events(events)[-1].recording == str(tmp_path / name.replace("shift", "shift-2"))
    assert "not_running" in [span["reason"] for span in log_of(events, "unobserved")]


def test_frames_are_written_while_the_disk_is_slow_to_sync(model, puppet, reach, monkeypatch, tmp_path):
    shift, syncs = tmp_path / "shift.csv", []
    monkeypatch.setattr(appending.os, "fsync", lambda _: syncs.append(1) or until(lambda: None in syncs))
    puppet.play(reach[:10])
    with watching(model, puppet, record=shift):
        until(lambda: syncs)
        puppet.play(reach[10:20])
        until(lambda: len(read_recording(shift)) == 20)
        syncs.append(None)


def test_a_line_that_a_power_cut_left_open_spoils_no_later_one(model, reach, tmp_path):
    (tmp_path / "events.jsonl").write_text('{"type": "opened", "at": "20')
    replayed(model, reach, events=tmp_path / "events.csv")
    assert (tmp_path / "events.jsonl").read_text().splitlines()[1].startswith('{"type": "started"')


def test_a_table_with_fewer_columns_is_added_to_in_its_own(model, reach, tmp_path):
    events = tmp_path / "events.csv"
    events.write_text(
        "\ufeffrecording,person,label,start,end,score,unsafe\r\nold,1,slip,1,2,0.9,true", "utf-8"
    )
    replayed(model, reach, events=events)
    assert [event.label for event in read_events(events) if event.unsafe] == ["slip", "reach_side"]


def test_another_table_is_never_added_to(model, reach, tmp_path):
    (tmp_path / "labels.csv").write_text("recording,start,end,label\n")
    with pytest.raises(RungwatchError, match="It is unchanged"):
        replayed(model, reach, events=tmp_path / "labels.csv")
    assert (tmp_path / "labels.csv").read_text() == "recording,start,end,label\n"


def test_skeletons_that_have_the_name_of_the_log_are_never_added_to(model, reach, tmp_path):
    skeletons = tmp_path / "shift.jsonl"
    skeletons.write_text(json_lines(reach))
    with pytest.raises(RungwatchError, match=r"shift\.jsonl.*It is unchanged"):
        replayed(model, piped(skeletons.read_bytes()), events=tmp_path / "shift.csv")
    assert skeletons.read_text() == json_lines(reach)


def test_a_row_that_cannot_be_made_is_an_alarm_and_the_recording_goes_on(model, puppet, reach, tmp_path):
    puppet.source, told = replace(puppet.source, camera="entr\udce9e"), Told()  # Typed in Latin-1.
    puppet.play(reach)
    watch = WatchOptions(on_alert=told.append, silence=600, duration=reach.duration - 1e-3)
    with pytest.raises(RungwatchError, match=r"events\.csv: is incomplete"):
        monitor(model, puppet, watch, events=tmp_path / "events.csv", record=tmp_path / "shift.csv")
    assert "cannot_write" in told.kinds()
    assert len(read_recording(tmp_path / "shift.csv")) == len(reach)


@pytest.mark.parametrize("is_freed", [True, False])
def test_a_full_disk_is_reported_and_alerts_go_on(model_file, reach, is_freed, tmp_path):
    resource = pytest.importorskip("resource", reason="the disk is filled by limiting the size of files")
    events, shift, unlimited = tmp_path / "events.csv", tmp_path / "shift.csv", resource.RLIM_INFINITY
    with started("monitor", model_file, "--source=-", "-o", events, "--record", shift, "--port=0") as run:
        until(lambda: log_of(events, "started"))
        resource.prlimit(run.pid, resource.RLIMIT_FSIZE, (500, unlimited))
        print(json_lines(reach[:30]), file=run.stdin, flush=True)
        read_until(run, "shift.csv cannot be written")
        print(json_lines(reach[30:]), file=run.stdin, flush=True)
        read_until(run, "reach_side")
        assert run.poll() is None
        if is_freed:
            resource.prlimit(run.pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
            read_until(run, "shift.csv is being written again")
        errors = run.communicate()[1]

    assert run.returncode == (0 if is_freed else 1)
    assert events.with_suffix(".jsonl").read_text().endswith("}\n")
    if is_freed:
        assert len(read_recording(shift)) == len(reach)
        assert "reach_side" in [event.label for event in read_events(events)]
        assert {"cannot_write", "writing_again", "opened"} <= {entry["type"] for entry in log_of(events)}
    else:
        assert "is incomplete" in errors


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
def test_record_saves_every_frame_and_overwrites_nothing(reach, name, tmp_path):
    (tmp_path / name).write_text("earlier")
    saved = record(piped(json_lines(reach)), tmp_path / name)
    assert sorted(path.name for path in tmp_path.iterdir()) == [name.replace("out", "out-2"), name]
    assert (tmp_path / name).read_text() == "earlier"
    np.testing.assert_allclose(read_recording(saved).seen(), reach.seen(), atol=1e-4)


def test_a_source_whose_joints_change_ends_the_recording_whole(puppet, reach, tmp_path):
    puppet.play(reach[:10])
    puppet.items.put(RungwatchError("puppet: unplugged."))
    puppet.play(replace(reach[10:20], positions=reach.positions[10:20, :, :2]))
    with pytest.raises(RungwatchError, match="joints have changed"):
        record(puppet, tmp_path / "out.csv")
    assert len(read_recording(tmp_path / "out.csv")) == 10


def test_the_record_command_plays_the_demo_at_its_own_pace(rungwatch, tmp_path):
    began = time.monotonic()
    done = rungwatch(
        "record", "--source", "demo", "-o", "demo.csv", "--duration", 2, "--port", 0, cwd=tmp_path
    )
    assert time.monotonic() - began > 2
    assert done.stdout == "Recording: demo.csv\n"
    assert read_recording(tmp_path / "demo.csv").duration == pytest.approx(2, abs=0.15)
