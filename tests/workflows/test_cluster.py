import json
import os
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

DIE_ONCE = """
import os, pathlib
from rungwatch.capture.files import read_chunks
from rungwatch.workflows import inputs

def read_or_die(path, *rest):
    if path.endswith("copy9.csv") and not os.path.exists("died"):
        pathlib.Path("died").touch()
        os.kill(os.getpid(), 9)
    return read_chunks(path, *rest)

inputs.read_chunks = read_or_die
"""


@pytest.fixture
def dask(tmp_path, request):
    """A real scheduler and two worker processes on loopback. The first worker to open copy9.csv is killed."""
    contact, home = tmp_path / "scheduler.json", tmp_path / "elsewhere"
    home.mkdir()
    (home / "die_once.py").write_text(DIE_ONCE)
    settings = os.environ | {"DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES": getattr(request, "param", "3")}
    with ExitStack() as stack:

        def start(*arguments):
            local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            command = [sys.executable, "-m", "dask", *arguments, *local, "--scheduler-file", str(contact)]
            process = stack.enter_context(
                subprocess.Popen(command, cwd=home, env=settings, stderr=subprocess.DEVNULL)
            )
            stack.callback(process.kill)
            return process

        scheduler = start("scheduler", "--port", "0")
        workers = [
            start("worker", "--no-nanny", "--nthreads", "1", "--preload", "die_once.py") for _ in range(2)
        ]
        while scheduler.poll() is None and not (contact.exists() and contact.read_text().endswith("}")):
            time.sleep(0.1)
        address = json.loads(contact.read_text())["address"]
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, scheduler, workers


@pytest.fixture
def archive(site, monkeypatch):
    for number in range(16):
        shutil.copy(site / f"worker10{1 + number % 4}.csv", site / f"copy{number}.csv")
    monkeypatch.chdir(site.parent)
    return site.name


def test_no_event_is_lost_or_doubled_when_a_worker_is_killed(
    rungwatch, ladder_model_file, archive, site, dask
):
    address, _, workers = dask
    (site / "empty.csv").write_bytes(b"")
    spread = rungwatch("scan", ladder_model_file, archive, "--scheduler", address, timeout=300)
    assert sum(worker.poll() is None for worker in workers) == 1
    assert spread.stdout == rungwatch("scan", ladder_model_file, archive).stdout, spread.stderr
    assert "copy9.csv" in spread.stdout
    assert spread.returncode == 1
    assert "empty.csv: is empty" in spread.stderr


@pytest.mark.parametrize("dask", ["0"], indirect=True)
def test_a_file_that_kills_workers_is_listed_and_a_dead_scheduler_is_reported(
    ladder_model, archive, site, dask
):
    address, scheduler, _ = dask
    (found,) = scan(ladder_model, site / "copy9.csv", scheduler=address, keep_going=True)
    assert "every worker that tried it died" in found.error
    with pytest.raises(RungwatchError, match="the cluster failed"):
        scan(ladder_model, archive, scheduler=address, progress=lambda *_: scheduler.kill())


def test_an_address_with_no_scheduler_is_reported(ladder_model, site, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 1)
    with socket.socket() as closed, pytest.raises(RungwatchError, match="no Dask scheduler answers"):
        closed.bind(("127.0.0.1", 0))
        scan(ladder_model, site, scheduler=f"tcp://127.0.0.1:{closed.getsockname()[1]}")
