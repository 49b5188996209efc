"""Network cameras against a real RTSP server on loopback, and a webcam against a fake of OpenCV's."""

import contextlib
import itertools
import json
import os
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import pytest
from live_support import REACH, free_port, log_of, replayed, tool, watching

from rungwatch import ReadOptions, RungwatchError, read_recording, simulate
from rungwatch.capture import video
from rungwatch.capture.sensors import camera, open_sensor
from rungwatch.capture.sensors.levelling import degrees_between
from rungwatch.capture.sensors.scene import Scene

av, cv2 = pytest.importorskip("av"), pytest.importorskip("cv2")
FPS = 15
WALL = cv2.resize(np.random.default_rng(0).integers(0, 255, (30, 40, 3), np.uint8), (320, 240))


@pytest.fixture
def url(tmp_path_factory):
    """Of a stream on a server that wants a password. Nothing is published to it yet."""
    port, folder = free_port(), tmp_path_factory.mktemp("rtsp")
    user = {"user": "admin", "pass": "hunter2", "permissions": [{"action": "publish"}, {"action": "read"}]}
    settings = dict.fromkeys(("rtmp", "hls", "webrtc", "srt"), False) | {
        "rtspAddress": f"127.0.0.1:{port}",
        "rtspTransports": ["tcp"],
        "authInternalUsers": [user],
        "paths": {"all_others": {}},
    }
    (folder / "mediamtx.yml").write_text(json.dumps(settings))
    with subprocess.Popen(
        [tool("rtsp/bin/mediamtx")], cwd=folder, stdout=subprocess.PIPE, text=True
    ) as server:
        assert any("[RTSP]" in line for line in server.stdout)
        yield f"rtsp://admin:hunter2@127.0.0.1:{port}/s3cret"
        server.kill()


@contextlib.contextmanager
def publishing(url, pictures):
    """Send H.264 in real time, as a camera does."""
    stop = threading.Event()

    def send():
        began = time.monotonic()
        for number, picture in enumerate(itertools.cycle(pictures)):
            if stop.wait(max(began + number / FPS - time.monotonic(), 0)):
                return
            frame = av.VideoFrame.from_ndarray(picture, "bgr24")
            frame.pts, frame.time_base = number, Fraction(1, FPS)
            container.mux(stream.encode(frame))

    with av.open(url, "w", "rtsp", {"rtsp_transport": "tcp"}) as container, ThreadPoolExecutor(1) as pool:
        stream = container.add_stream(
            "libx264", FPS, {"preset": "ultrafast", "tune": "zerolatency", "g": "5"}
        )
        stream.codec_context.height, stream.codec_context.width = pictures[0].shape[:2]
        container.start_encoding()
        sending = pool.submit(send)
        try:
            yield
        finally:
            stop.set()
        sending.result()


@pytest.fixture
def acted_poses(monkeypatch):
    """In place of the pose networks, which need weights: every picture shows the next pose of a reach."""
    session = simulate(101, REACH, "coco")
    motion = session.recording.between(session.actions[1].start - 2, np.inf)

    class Follower:
        count = 0

        def push(self, seconds, picture):
            rows = motion[np.array([min(self.count * 2, len(motion) - 1)])]
            rows.time[:], self.count = seconds, self.count + 1
            return rows

    monkeypatch.setattr(video, "open_follower", lambda options: Follower())
    monkeypatch.setattr(camera, "BACKLOG", 1000)


def test_a_stream_is_watched_lost_and_found_again(model, url, acted_poses, tmp_path, capfd):
    files = {
        "events": tmp_path / "events.csv",
        "record": tmp_path / "shift.csv",
        "pictures": tmp_path / "jpg",
    }
    with contextlib.ExitStack() as first:
        first.enter_context(publishing(url, [WALL]))
        with watching(model, url, **files) as told:
            told.wait_for("unsafe_action")
            first.close()
            lost = told.wait_for("not_watching")
            with publishing(url, [WALL]):
                told.wait_for("watching_again")

    assert url.partition("@")[2].removesuffix("/s3cret") in lost.message
    assert "no_frames" in [span["reason"] for span in log_of(files["events"], "unobserved")]
    (picture,) = files["pictures"].iterdir()
    assert np.abs(cv2.imread(str(picture)).astype(int) - WALL).mean() < 20
    shown = str(told) + "".join(capfd.readouterr()) + "".join(p.read_text() for p in tmp_path.glob("*.*"))
    assert "hunter2" not in shown
    assert "s3cret" not in shown


def test_a_wrong_password_is_named_but_not_shown(model, url, acted_poses, capfd):
    with publishing(url, [WALL]), pytest.raises(RungwatchError, match="401 Unauthorized") as refusal:
        replayed(model, url.replace("hunter2", "hunter3"))
    assert "hunter3" not in str(refusal.value) + "".join(capfd.readouterr())


def test_a_real_person_is_recorded_from_a_stream_and_no_pixels_are_kept(rungwatch, shared, url, tmp_path):
    if not os.environ.get("RUNGWATCH_MODELS"):
        pytest.skip("pose weights are absent: set RUNGWATCH_MODELS")
    with av.open(shared / "samples/video/intel_one-by-one.mp4") as clip:
        pictures = [
            frame.to_ndarray(format="bgr24") for frame in itertools.islice(clip.decode(video=0), 70, 100)
        ]
    with publishing(url, pictures):
        done = rungwatch(
            "record", "--source", url, "-o", "out.csv", "--duration", 3, "--port", 0, cwd=tmp_path
        )

    assert done.returncode == 0, done.stderr
    assert "hunter2" not in done.stdout + done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["out.csv"]
    recording = read_recording(tmp_path / "out.csv")
    assert recording.dims == 2
    assert recording.people


def test_a_stream_that_falls_behind_is_given_up(monkeypatch):
    clock = itertools.count(step=0.1)
    monkeypatch.setattr(time, "perf_counter", lambda: next(clock))
    assert len(list(camera._on_time(((n * 0.09999, None) for n in range(100_000)), "cam"))) == 100_000
    with pytest.raises(RungwatchError, match="more than 5 s late"):
        list(camera._on_time(((n * 0.08, None) for n in range(1000)), "cam"))


@pytest.mark.parametrize(
    ("address", "shown"),
    [
        ("rtsp://admin:pw@cam:554/live?key=pw", "rtsp://cam:554"),
        ("rtsp://cam/user=admin&password=pw", "rtsp://cam"),
        ("rtsp://admin:p@w@cam/live", "rtsp://cam"),
        ("rtsp://admin:p/w#@cam/live", "rtsp://..."),
    ],
)
def test_only_the_host_of_a_url_is_shown(address, shown):
    assert camera.without_secrets(address) == shown


def test_a_webcam_is_read_until_it_is_unplugged(acted_poses, monkeypatch):
    released = []

    class Webcam:
        def __init__(self, number):
            self.number, self.pictures = number, [WALL] * 5

        def read(self):
            time.sleep(0.08)
            return (True, self.pictures.pop()) if self.pictures else (False, None)

        def release(self):
            released.append(self.number)

    monkeypatch.setattr(cv2, "VideoCapture", Webcam)
    readings = open_sensor(2, ReadOptions()).readings()
    assert [next(readings).rows.source.frame_size for _ in range(5)] == [(320, 240)] * 5
    with pytest.raises(RungwatchError, match="camera 2: gives no pictures"):
        next(readings)
    assert released == [2]


def test_a_camera_knows_when_it_is_turned_or_covered():
    scene, passer_by = Scene(), WALL.copy()
    passer_by[40:220, 120:190] = 30
    pictures = WALL, passer_by, WALL // 2, np.roll(WALL, 24, axis=0), WALL * 0 + 9
    first, *aims, covered = (scene.aim(seconds, picture) for seconds, picture in enumerate(pictures))
    assert [degrees_between(first, aim) for aim in aims] == pytest.approx([0, 0, 6], abs=0.7)
    assert covered is None
