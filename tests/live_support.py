"""Sensors, servers and processes that the tests of live monitoring set up for themselves."""

import contextlib
import io
import json
import os
import queue
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest

from rungwatch import Reading, Recording, Sensor, WatchOptions, monitor
from rungwatch.capture.sensors.json_lines import JsonLines
from rungwatch.capture.sensors.replay import Replay
from rungwatch.skeleton.body import BODY_JOINTS
from rungwatch.skeleton.recording import NOBODY, Source

TOOLS = Path(os.environ.get("RUNGWATCH_TEST_TOOLS", Path.home() / ".cache" / "rungwatch-test-tools"))
HOOK_PATH = "/hooks/s3cret?sig=s3cret%2Fa%2Bb&v=1"
REACH = ["climb_up", "reach_side", "climb_down"]


def tool(path):
    if not (TOOLS / path).exists():
        pytest.skip(f"{path} is not set up: run tests/live/install_tools.sh")
    return TOOLS / path


def until(condition, seconds=60):
    """Wait for a condition. The limit only keeps a failing test from hanging."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def log_of(events, *kinds):
    """The whole lines of the log beside an events table."""
    path = Path(events).with_suffix(".jsonl")
    entries = map(json.loads, path.read_bytes().split(b"\n")[:-1] if path.exists() else [])
    return [entry for entry in entries if not kinds or entry["type"] in kinds]


def frames_of(recording):
    starts = np.unique(recording.time, return_index=True)[1].tolist()
    return [recording[a:b] for a, b in zip(starts, [*starts[1:], None], strict=True)]


def hidden(recording, rows):
    """The recording with nobody in some of its rows."""
    positions = np.where(rows[:, None, None], np.nan, recording.positions)
    return replace(recording, positions=positions, person=np.where(rows, NOBODY, recording.person))


def json_lines(recording, **facts):
    lines = []
    for seconds, person, pose in zip(recording.time, recording.person, recording.seen(), strict=True):
        seen = zip(BODY_JOINTS, pose.tolist(), strict=True)
        joints = {name: point for name, point in seen if not np.isnan(point[0])}
        lines.append(json.dumps({"time": seconds, "person": person, "joints": joints, **facts}) + "\n")
    return "".join(lines)


def seen_from(tilt, positions):
    """Upright positions as a sensor that looks down by `tilt` degrees reports them, and its vertical."""
    c, s = np.cos(np.radians(tilt)), np.sin(np.radians(tilt))
    axes = np.array([[1, 0, 0], [0, c, s], [0, -s, c]])
    return positions @ axes.T, axes[:, 1]


class Puppet(Sensor):
    """A device that gives what the test puts in: readings, or errors to raise."""

    kind = "device"

    def __init__(self):
        super().__init__(Source("puppet"))
        self.items, self.connections = queue.SimpleQueue(), 0

    def play(self, recording, **facts):
        for rows in frames_of(replace(recording, source=self.source)):
            self.items.put(Reading(rows, **facts))

    def wait_until_read(self):
        until(self.items.empty)

    def readings(self):
        self.connections += 1
        own = self.connections
        while own == self.connections:
            with contextlib.suppress(queue.Empty):
                item = self.items.get(timeout=0.05)
                if isinstance(item, BaseException):
                    raise item
                if isinstance(item, threading.Event):
                    item.wait()
                else:
                    yield item


@contextlib.contextmanager
def in_background(run, watch):
    """Run a monitor or a study on a thread. Leaving the block stops it, and raises what it raised."""
    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(run)
        try:
            yield future
        finally:
            watch.stop.set()
        future.result()


class Told(list):
    """The alerts of a run, in order."""

    def kinds(self):
        return [alert.kind for alert in self]

    def wait_for(self, kind, count=1):
        until(lambda: self.kinds().count(kind) >= count)
        return [alert for alert in self if alert.kind == kind][count - 1]


@contextlib.contextmanager
def watching(model, sensor, watch=None, **settings):
    """Monitor in the background, and yield what it tells. `watch` holds fields of WatchOptions."""
    told = Told()
    watch = WatchOptions(**{"on_alert": told.append, "silence": 600} | (watch or {}))
    with in_background(lambda: monitor(model, sensor, watch, **settings), watch):
        yield told


def replayed(model, source, watch=None, **settings):
    """Monitor a recording or a source to its end, as fast as possible, and return what it told."""
    told = Told()
    sensor = Replay(source.source, [source], 0) if isinstance(source, Recording) else source
    watch = WatchOptions(**{"on_alert": told.append, "silence": 10} | (watch or {}))
    monitor(model, sensor, watch, speed=0, **settings)
    return told


def piped(text):
    return JsonLines(io.BytesIO(text if isinstance(text, bytes) else text.encode()))


@contextlib.contextmanager
def started(*arguments, **options):
    """The command as a process with pipes, killed when the block ends."""
    command = [sys.executable, "-m", "rungwatch", *map(str, arguments)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, encoding="utf-8", **pipes | options) as process:
        try:
            yield process
        finally:
            process.kill()


def read_until(process, text):
    assert any(text in line for line in process.stdout), process.stderr.read()


class Webhook(ThreadingHTTPServer):
    """A receiver on loopback that can refuse, or hang until `answering` is set."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Hook)
        self.messages, self.attempts, self.status, self.answering = [], 0, 200, threading.Event()
        self.answering.set()
        self.url = f"http://user:hunter2@127.0.0.1:{self.server_port}{HOOK_PATH}"
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def __exit__(self, *error):
        self.answering.set()
        self.shutdown()
        self.server_close()

    @property
    def lines(self):
        return [line for message in self.messages for line in message["message"].splitlines()]


class _Hook(BaseHTTPRequestHandler):
    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.attempts += 1
        self.server.answering.wait()
        status = self.server.status
        if status == 200:
            self.server.messages.append(message | {"path": self.path, "login": self.headers["Authorization"]})
        self.send_response(status)
        self.end_headers()

    def log_message(self, *arguments):
        pass
