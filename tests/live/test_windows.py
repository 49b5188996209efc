"""The real pykinect2 on Windows Python under Wine, against a stub DLL. No real sensor is involved."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from live_support import REACH, TOOLS, log_of, seen_from, tool

from rungwatch import Label, read_events, read_recording, scan, write_labels, write_recording
from rungwatch.capture.simulator import simulate
from rungwatch.skeleton.body import BODY_JOINTS
from rungwatch.skeleton.layouts import KINECT_V2

HERE = Path(__file__).parent / "windows"
JOINT = np.dtype([("type", "i4"), ("position", "f4", 3), ("state", "i4")])
BODY = np.dtype([("id", "u8"), ("joints", JOINT, 25)])
FRAME = np.dtype([("ticks", "i8"), ("floor", "f4", 4), ("fault", "i4"), ("bodies", BODY, 6)])
COM_ERROR, EXPIRED = 1, 2
ID = 72057594037928001
"""Too large for a float to tell from its neighbours, as real tracking ids are."""


@pytest.fixture(scope="module")
def wine_environment():
    return os.environ | {
        "WINEPREFIX": str(tool("wine")),
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "mscoree,mshtml=;winemenubuilder.exe,winedbg.exe,wbemprox=;ucrtbase=n,b",
        "WINEPATH": f"Z:{tool('python/Library/bin')}",
        "PYTHONPATH": f"Z:{HERE.parents[2]}",
        "PYTHONPYCACHEPREFIX": f"Z:{TOOLS / 'bytecode'}",
        "PYTHONDONTWRITEBYTECODE": "",
        "NUMBA_CACHE_DIR": f"Z:{TOOLS / 'numba'}",
        "KINECT_STUB_FRAMES": "frames.bin",
    }


@pytest.fixture(scope="module")
def stub(wine_environment, tmp_path_factory):
    library = tmp_path_factory.mktemp("stub") / "Kinect20.dll"
    subprocess.run(["x86_64-w64-mingw32-gcc", "-shared", "-o", library, HERE / "kinect20.c"], check=True)
    return library


@pytest.fixture
def windows(wine_environment, stub, tmp_path):
    """Run Windows Python in `tmp_path`. With `frames`, the Kinect runtime is installed and plays them."""
    installed = tool("wine/drive_c/windows/system32") / stub.name

    def run(*arguments, frames=None):
        installed.unlink(missing_ok=True)
        if frames is not None:
            frames.tofile(tmp_path / "frames.bin")
            installed.symlink_to(stub)
        command = ["wine", tool("python/python.exe"), *map(str, arguments)]
        done = subprocess.run(
            command, cwd=tmp_path, env=wine_environment, input="", capture_output=True, encoding="cp1252"
        )
        assert "Traceback" not in done.stderr, done.stderr
        return done

    yield run
    installed.unlink(missing_ok=True)


def empty_frames(count):
    frames = np.zeros(count, FRAME)
    frames["ticks"] = 9_000_000_000 + np.arange(count) * 333_333
    return frames


def read(windows, frames):
    return json.loads(windows(HERE / "read_kinect.py", frames=frames).stdout)


def test_the_library_as_shipped_does_not_even_import(windows):
    code = "try: import pykinect2.PyKinectV2\nexcept AssertionError as error: print(error)"
    assert windows("-c", code, frames=empty_frames(0)).stdout.strip() == "80"


def test_six_bodies_arrive_upright_with_their_ids_states_and_times(windows):
    frames = empty_frames(12)
    upright = np.random.default_rng(0).uniform(-1, 3, (12, 6, 25, 3))
    frames["bodies"]["joints"]["position"], frames["floor"][:, :3] = seen_from(20, upright)
    frames["floor"][:, 3] = 1.4
    frames["bodies"]["id"] = ID + np.arange(6)
    frames["bodies"]["joints"]["state"] = [0, 1, *[2] * 23]
    frames["bodies"]["id"][3] = [0, 0, 0, 0, ID, 0]
    frames["bodies"]["id"][4] = 0
    frames["floor"][5] = 0
    frames["fault"][8] = EXPIRED
    frames["ticks"][10] = frames["ticks"][9]

    result = read(windows, frames)

    got = result["frames"]
    assert [frame["time"] for frame in got] == pytest.approx(np.delete(frames["ticks"], [8, 10]) / 1e7)
    assert got[0]["people"] == [str(ID + slot) for slot in range(6)]
    assert (got[3]["people"], got[4]["people"]) == ([str(ID)], [""])
    assert got[0]["confidence"][0][:3] == [0, 0.5, 1]
    assert np.isnan(got[0]["positions"][0][0]).all()
    assert (got[0]["tilt"], got[0]["floor"]) == pytest.approx((20, -1.4), abs=1e-3)
    assert got[5]["tilt"] is None
    for index in (0, 5):
        np.testing.assert_allclose(np.array(got[index]["positions"])[:, 1:], upright[index, :, 1:], atol=1e-5)
    assert "no sensor is connected" in result["error"]
    assert result["leaked"] == 0


def test_a_missing_sensor_and_a_missing_runtime_are_named(windows):
    assert "no sensor is connected" in read(windows, empty_frames(0))["error"]
    done = windows("-m", "rungwatch", "record", "--source", "kinect2", "-o", "out.csv")
    assert done.returncode == 1
    assert "Kinect for Windows Runtime" in done.stderr


def test_monitor_alerts_and_comes_back_from_a_com_error(windows, model_file, tmp_path):
    motion = simulate(101, REACH).recording
    frames = empty_frames(len(motion))
    joints, columns = frames["bodies"]["joints"][:, 2], [KINECT_V2.index(name) for name in BODY_JOINTS]
    joints["position"][:, columns] = np.nan_to_num(motion.seen())
    joints["state"][:, columns] = 2 * ~np.isnan(motion.seen()[..., 0])
    frames["bodies"]["id"][:, 2] = ID
    frames["fault"][10] = COM_ERROR
    arguments = ["-o", "events.csv", "--record", "shift.csv", "--duration", motion.duration + 4, "--port", 0]

    done = windows("-m", "rungwatch", "monitor", model_file, "--source=kinect2", *arguments, frames=frames)

    assert done.returncode == 0, done.stderr
    assert done.stdout.count("Unsafe action: reach_side") == 1
    kinds = [entry["type"] for entry in log_of(tmp_path / "events.csv", "not_watching", "watching_again")]
    assert kinds[:2] == ["not_watching", "watching_again"]
    assert read_recording(tmp_path / "shift.csv").people == [str(ID)]


def test_a_model_trained_on_windows_scans_there_as_it_does_here(windows, tmp_path):
    labels = []
    for worker in (1, 2, 3):
        session, path = simulate(worker, REACH), tmp_path / f"Zoë {worker}.csv"
        write_recording(session.recording, path)
        labels += [Label(str(path), a.label, a.start, a.end, a.subject) for a in session.actions]
    write_labels(labels, tmp_path / "labels.csv")

    for command in (
        ["train", "labels.csv", "-o", "model.rwm", "--safe", "climb_up,climb_down"],
        ["scan", "model.rwm", "Zoë 1.csv", "-o", "events.csv"],
    ):
        done = windows("-m", "rungwatch", *command)
        assert done.returncode == 0, done.stderr

    there, here = (
        read_events(tmp_path / "events.csv"),
        scan(tmp_path / "model.rwm", tmp_path / "Zoë 1.csv").events,
    )
    assert [event.label for event in there] == [event.label for event in here]
    assert "reach_side" in [event.label for event in there]
    assert [event.start for event in there] == pytest.approx([event.start for event in here], abs=0.1)
