"""Timing whole commands as a user would start them."""

import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import psutil

RUNGWATCH = (sys.executable, "-m", "rungwatch")
SECONDS_OF_REPEATS = 4
MOST_REPEATS = 5


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    megabytes: float
    """The most resident memory, sampled every 20 ms."""


def run(*command: object, env: Mapping[str, str] | None = None) -> Cost:
    with tempfile.TemporaryFile() as output:
        began, peak = time.perf_counter(), 0
        process = psutil.Popen(list(map(str, command)), stdout=output, stderr=output, env=env)
        ended = threading.Event()

        def watch() -> None:
            nonlocal peak
            with suppress(psutil.Error):
                while not ended.wait(0.02):
                    peak = max(peak, process.memory_info().rss)

        threading.Thread(target=watch).start()
        process.communicate()
        seconds = time.perf_counter() - began
        ended.set()
        if process.returncode:
            output.seek(0)
            raise subprocess.SubprocessError(f"{command}\n{output.read().decode(errors='replace')}")
    return Cost(seconds, peak / 1e6)


def best_run(*command: object) -> Cost:
    """The fastest of as many runs as fit in a few seconds."""
    costs = [run(*command)]
    while len(costs) < MOST_REPEATS and sum(cost.seconds for cost in costs) < SECONDS_OF_REPEATS:
        costs.append(run(*command))
    return min(costs)


@contextmanager
def on_cores(count: int) -> Iterator[None]:
    """Commands that start in this block can use only so many cores. macOS has no such setting."""
    me = psutil.Process()
    cores = me.cpu_affinity()
    me.cpu_affinity(cores[:count])
    try:
        yield
    finally:
        me.cpu_affinity(cores)


def can_choose_cores() -> bool:
    return hasattr(psutil.Process, "cpu_affinity") and len(psutil.Process().cpu_affinity()) > 1
