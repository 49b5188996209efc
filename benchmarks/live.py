"""Monitoring: the cost of six people at 30 fps, alert delay, and memory over a day. All simulated."""

import argparse
import itertools
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Generator, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil

from rungwatch import (
    Dashboard,
    Detector,
    Model,
    Reading,
    Recording,
    Sensor,
    WatchOptions,
    load_model,
    monitor,
)
from rungwatch.capture.sensors.replay import Replay
from rungwatch.capture.simulator import SAFE, simulate, study, together
from rungwatch.live.dashboard import showing
from rungwatch.live.height import HeightWatch
from rungwatch.live.monitor import Monitor
from rungwatch.live.station import Station
from rungwatch.skeleton.recording import Source
from rungwatch.templates.training import train_model

FPS, PEOPLE, WARM_UP = 30, 6, 3
VIEWER = "import sys, urllib.request\nfor line in urllib.request.urlopen(sys.argv[1] + 'updates'): pass"


class PacedSensor(Sensor):
    """Gives frames in real time, and notes when each one left."""

    kind = "device"

    def __init__(self, frames: list[Recording]) -> None:
        super().__init__(Source("simulated"))
        self.frames, self.sent = frames, list[float]()

    def readings(self) -> Generator[Reading, None, None]:
        began = time.perf_counter()
        for number, rows in enumerate(itertools.cycle(self.frames)):
            time.sleep(max(began + number / FPS - time.perf_counter(), 0))
            self.sent.append(time.perf_counter())
            yield Reading(rows, aim=np.array([0.0, 1.0, 0.0]), tilt=0.0)


class TimedMonitor(Monitor):
    """Notes the time and the process's CPU time at which each frame has been dealt with."""

    done: list[tuple[float, float]]

    def take(self, reading: Reading) -> None:
        super().take(reading)
        self.done += [(time.perf_counter(), time.process_time())] * (len(reading.rows) // PEOPLE)


def real_time(model: Model, folder: Path, seconds: float, is_full: bool) -> str:
    crowd = together([simulate(worker) for worker in range(101, 101 + PEOPLE)]).recording
    frames = [crowd[row : row + PEOPLE] for row in range(0, int(seconds + 10) * FPS * PEOPLE, PEOPLE)]
    sensor, viewers = PacedSensor(frames), []

    def view(url: str) -> None:
        if is_full:
            viewers.append(subprocess.Popen([sys.executable, "-c", VIEWER, url]))

    files = folder / "events.csv", folder / "shift.csv" if is_full else None
    with Station(sensor, WatchOptions(duration=seconds + WARM_UP), *files) as station:
        timed = TimedMonitor(station, Detector(model), HeightWatch())
        timed.done = []
        with showing(Dashboard(port=0, on_open=view), station, timed.panel):
            timed.run()
    for viewer in viewers:
        viewer.wait()
    wall, cpu = np.array(timed.done).T[:, WARM_UP * FPS :]
    median, late = np.percentile(wall - sensor.sent[WARM_UP * FPS :][: len(wall)], [50, 99]) * 1000
    return f"{(cpu[-1] - cpu[0]) / (wall[-1] - wall[0]):11.1%}  {median:9.2f} ms  {late:12.2f} ms"


def promptness(model: Model, folder: Path) -> str:
    """How many alerts each unsafe action of some new workers got, and when the first came."""
    counts, delays, false_alarms = [], [], 0
    for worker in range(101, 111):
        session, events = simulate(worker), folder / f"{worker}.csv"
        monitor(model, Replay(session.recording.source, [session.recording], speed=0), events=events)
        log = map(json.loads, events.with_suffix(".jsonl").read_text().splitlines())
        alerts = [entry for entry in log if entry.get("alert") and "label" in entry]
        for action in (action for action in session.actions if action.label not in SAFE):
            own = [a for a in alerts if action.start <= (a["start"] + a["end"]) / 2 <= action.end]
            alerts = [alert for alert in alerts if alert not in own]
            counts.append(len(own))
            delays += [alert["time"] - action.end for alert in own[:1]]
        false_alarms += len(alerts)
    return (
        f"{len(counts)} unsafe actions: {counts.count(1)} had one alert, {counts.count(0)} none; "
        f"{false_alarms} false alarms.\n{np.mean(np.less(delays, 0)):.0%} of the alerts came before "
        f"the action's end, and the latest {max(delays):.2f} s after it."
    )


def coming_and_going(hours: float, step: float) -> Iterator[Recording]:
    """Visits by one to six people, each under a new name and cut off anywhere, even at height."""
    random = np.random.default_rng(0)
    crowd = together([simulate(worker) for worker in range(101, 101 + PEOPLE)]).recording
    clock = 0.0
    for visit in itertools.count():
        first = random.uniform(0, 90)
        rows = crowd.between(first, first + random.uniform(20, 90))
        rows = rows[np.isin(rows.person, random.choice(crowd.people, random.integers(1, PEOPLE + 1)))]
        rows = replace(rows, time=rows.time - first + clock, person=np.char.add(f"{visit}-", rows.person))
        seconds = rows.time[-1] + np.arange(1, FPS * random.uniform(5, 120)) / FPS
        empty = Recording(
            seconds, np.full((len(seconds), *rows.positions.shape[1:]), np.nan), rows.joints, ""
        )
        for part in (rows, replace(empty, confidence=empty.positions[..., 0])):
            cuts = np.flatnonzero(np.diff(np.floor(part.time / step + 1e-6))) + 1
            for a, b in itertools.pairwise([0, *cuts, len(part)]):
                yield part[np.arange(a, b)]
        clock = seconds[-1] + 1 / FPS
        if clock > hours * 3600:
            return


class Day(Sensor):
    """Gives frames as fast as they are taken, and notes the process's memory 24 times on the way."""

    kind, is_live = "replay", False

    def __init__(self, hours: float, step: float) -> None:
        super().__init__(Source("simulated"))
        self.hours, self.step, self.megabytes, self.blocks = hours, step, list[float](), list[int]()

    def readings(self) -> Generator[Reading, None, None]:
        for rows in coming_and_going(self.hours, self.step):
            if rows.time[-1] >= self.hours * 3600 * (len(self.megabytes) + 1) / 24:
                self.megabytes.append(psutil.Process().memory_info().rss / 2**20)
                self.blocks.append(sys.getallocatedblocks())
            yield Reading(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", help="a model file (default: train the demo's)")
    parser.add_argument("--seconds", type=float, default=60, help="of each real-time run; 0 skips them")
    parser.add_argument("--hours", type=float, default=24, help="of the accelerated run; 0 skips it")
    parser.add_argument("--step", type=float, default=1, help="seconds of frames that it delivers at once")
    given = parser.parse_args()
    model = load_model(given.model) if given.model else train_model(study()[0], safe=SAFE).model
    with tempfile.TemporaryDirectory() as folder:
        if given.seconds:
            print(f"{'':34}of one core  median frame  99th percentile")
            for name, is_full in (("events and alerts", False), ("with a recording and an open page", True)):
                print(f"{name:34}{real_time(model, Path(folder), given.seconds, is_full)}", flush=True)
        print(f"\n{promptness(model, Path(folder))}", flush=True)
        if given.hours:
            day, page = Day(given.hours, given.step), Dashboard(port=0, on_open=len)
            shift = monitor(model, day, events=Path(folder, "day.csv"), dashboard=page)
            print(
                f"\n{given.hours:g} hours, {sum(shift.counts.values())} events. MiB resident along the way:"
            )
            print(*(f"{size:.0f}" for size in day.megabytes))
            print("Thousands of Python's memory blocks, where freed pages could hide no leak:")
            print(*(count // 1000 for count in day.blocks))


if __name__ == "__main__":
    main()
