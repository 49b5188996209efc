import json
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack

import distributed
import pytest

from rungwatch.errors import RungwatchError
from rungwatch.workflows import cluster
from rungwatch.workflows.archive import scan


@pytest.fixture
def dask(tmp_path):
    """A real scheduler and two worker processes on loopback. Gives the address and the workers."""
    contact, home = tmp_path / "scheduler.json", tmp_path / "elsewhere"
    home.mkdir()
    with ExitStack() as stack:

        def start(*arguments):
            local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            command = [sys.executable, "-m", "dask", *arguments, *local, "--scheduler-file", str(contact)]
            process = stack.enter_context(subprocess.Popen(command, cwd=home, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        scheduler = start("scheduler", "--port", "0")
        workers = [start("worker", "--no-nanny", "--nthreads", "1") for _ in range(2)]
        while scheduler.poll() is None and not (contact.exists() and contact.read_text().endswith("}")):
            time.sleep(0.1)
        address = json.loads(contact.read_text())["address"]
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, scheduler, workers


@pytest.fixture
def archive(site, monkeypatch):
    for number in range(60):
        shutil.copy(site / f"worker10{1 + number % 4}.csv", site / f"copy{number}.csv")
    monkeypatch.chdir(site.parent)
    return site.name


def test_no_event_is_lost_or_doubled_when_a_worker_is_killed(ladder_model, archive, site, dask):
    address, _, workers = dask
    (site / "empty.csv").write_bytes(b"")
    killed_at = []

    def kill_a_worker(stage, done):
        if done > 0.1 and not killed_at:
            workers[0].kill()
            killed_at.append(done)

    scans = scan(ladder_model, archive, scheduler=address, keep_going=True, progress=kill_a_worker)
    assert killed_at[0] < 1
    here = scan(ladder_model, archive, keep_going=True)
    assert len(scans.events) > 64
    assert scans.events == here.events
    assert [s.name for s in scans.failed] == [s.name for s in here.failed] != []


def test_a_scheduler_that_dies_is_reported(ladder_model, archive, dask, monkeypatch):
    address, scheduler, _ = dask
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 3)
    with pytest.raises(RungwatchError, match="the cluster failed"):
        scan(ladder_model, archive, scheduler=address, progress=lambda *_: scheduler.kill())


def test_an_address_with_no_scheduler_is_reported(ladder_model, site, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 1)
    with socket.socket() as closed, pytest.raises(RungwatchError, match="no Dask scheduler answers"):
        closed.bind(("127.0.0.1", 0))
        scan(ladder_model, site, scheduler=f"tcp://127.0.0.1:{closed.getsockname()[1]}")
