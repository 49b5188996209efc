"""Bad input, full disks, interrupts and odd paths: one clear message, and nothing lost."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import polars as pl
import pytest
from typer.testing import CliRunner

from rungwatch.cli.app import app
from rungwatch.errors import RungwatchError
from rungwatch.workflows.archive import scan

linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's signals, limits and file names")

STOP_AT_THE_THIRD_FILE = """
import signal, sys
from rungwatch.cli.app import main
from rungwatch.workflows import inputs

how, read_chunks = getattr(signal, sys.argv.pop(1)), inputs.read_chunks
signal.signal(signal.SIGINT, signal.default_int_handler)

def read_or_stop(path, *rest):
    if path.endswith("103.csv"):
        signal.raise_signal(how)
    return read_chunks(path, *rest)

inputs.read_chunks = read_or_stop
main()
"""


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def refusal(folder, *arguments):
    """Run a command that must fail and leave the folder as it was. Gives what the user is told."""
    before = contents(folder)
    done = CliRunner().invoke(app, list(map(str, arguments)))
    assert done.exit_code == 1
    assert isinstance(done.exception, RungwatchError | SystemExit), done.exception
    assert contents(folder) == before
    return done.output + str(done.exception)


def rewrite(path, change):
    change(pl.read_csv(path)).write_csv(path)


BAD_RECORDINGS = {
    "left_knee": lambda path: rewrite(path, lambda table: table.drop("^left_knee_.*$")),
    "empty": lambda path: path.write_bytes(b""),
    "no frames": lambda path: rewrite(path, lambda table: table.head(0)),
    "backwards": lambda path: rewrite(path, lambda table: pl.concat([table, table])),
    "cannot be read": lambda path: path.unlink(),
}


@pytest.mark.parametrize("cause", BAD_RECORDINGS)
@pytest.mark.parametrize("command", ["train", "scan", "evaluate"])
def test_a_bad_recording_is_named_with_its_cause(ladder_model_file, site, command, cause):
    BAD_RECORDINGS[cause](site / "worker102.csv")
    (site / "earlier.json").write_text("earlier")
    inputs = {
        "train": [site / "labels.csv"],
        "scan": [ladder_model_file, site / "worker102.csv"],
        "evaluate": [site / "labels.csv", "--model", ladder_model_file],
    }
    told = refusal(site, command, *inputs[command], "-o", site / "earlier.json")
    assert "worker102.csv" in told
    assert cause in told or (cause == "cannot be read" and command != "scan")


@pytest.mark.parametrize(
    ("row", "cause"),
    [("worker101.csv,900,905,reach_side,worker101", "900"), ("worker101.csv,0,2,wave,worker101", "wave")],
)
def test_a_label_outside_its_recording_or_alone_in_its_class_spares_the_model(site, row, cause):
    (site / "labels.csv").write_text(
        (site / "labels.csv").read_text(encoding="utf-8") + row, encoding="utf-8"
    )
    (site / "model.rwm").write_text("earlier")
    assert cause in refusal(site, "train", site / "labels.csv", "-o", site / "model.rwm")


def test_a_damaged_or_newer_model_spares_the_events(ladder_model_file, site):
    (site / "events.csv").write_text("earlier")
    (site / "damaged.rwm").write_bytes(ladder_model_file.read_bytes()[:-200])
    with zipfile.ZipFile(ladder_model_file) as model, zipfile.ZipFile(site / "newer.rwm", "w") as newer:
        newer.writestr(
            "header.json", json.dumps(json.loads(model.read("header.json")) | {"format_version": 99})
        )
    assert "is damaged" in refusal(site, "scan", site / "damaged.rwm", site, "-o", site / "events.csv")
    assert "Upgrade" in refusal(site, "scan", site / "newer.rwm", site, "-o", site / "events.csv")


def test_a_cut_off_recording_is_scanned_as_far_as_it_goes_and_that_is_said(ladder_model, site):
    path = site / "worker101.csv"
    (whole,) = scan(ladder_model, path)
    lines = path.read_bytes().splitlines(keepends=True)
    path.write_bytes(b"".join(lines[: len(lines) // 2])[:-100])
    (half,) = scan(ladder_model, path)
    assert half.events[0] == whole.events[0]
    assert "cut off" in half.problems[0]


def test_no_output_may_replace_a_recording_or_labels(ladder_model_file, site):
    model, labels, recording = ladder_model_file, site / "labels.csv", site / "worker101.csv"
    assert "also an input" in refusal(site, "train", labels, "-o", labels)
    assert "holds a recording" in refusal(site, "train", labels, "-o", recording)
    assert "also an input" in refusal(site, "scan", model, site, "-o", recording)
    assert "holds a recording" in refusal(site, "scan", model, "-o", recording, site / "worker102.csv")
    assert "holds labels" in refusal(site, "scan", model, site, "-o", labels)
    assert "holds labels" in refusal(site, "scan", model, site, "--report", labels)
    assert "already holds labels.csv" in refusal(site, "demo", "-o", site)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("own.csv", b"recording,start,end,class\nworker101.csv,1,2,reach\n"),
        ("own.csv", "recording,start,end,label,subject\nworker101.csv,1,2,reach,Zoé\n".encode("cp1252")),
        ("own.eaf", b'<?xml version="1.0"?><ANNOTATION_DOCUMENT AUTHOR=""></ANNOTATION_DOCUMENT>'),
    ],
)
def test_labels_in_any_form_are_not_replaced(ladder_model_file, site, name, content):
    (site / name).write_bytes(content)
    recording = site / "worker101.csv"
    assert "holds labels" in refusal(site, "scan", ladder_model_file, recording, "-o", site / name)


def test_a_model_given_after_the_recording_is_pointed_out(ladder_model_file, site):
    assert "model comes first" in refusal(site, "scan", site / "worker101.csv", ladder_model_file)


def test_a_place_that_cannot_take_an_output_is_refused_before_the_work(ladder_model_file, site):
    command = "scan", ladder_model_file, site
    assert "is a folder" in refusal(site, *command, "-o", site)
    assert "cannot be written" in refusal(site, *command, "-o", site / "labels.csv" / "events.csv")
    assert "must end in" in refusal(site, *command, "-o", site / "events.doc")
    assert "count its clips" in refusal(site, *command, "--clips", site / "clips")


@linux
@pytest.mark.parametrize("how", ["SIGKILL", "SIGINT"])
def test_a_stopped_scan_resumes_and_writes_the_same_file(rungwatch, ladder_model_file, site, tmp_path, how):
    output = tmp_path / "events.csv"
    output.write_text("earlier")
    arguments = ["scan", ladder_model_file, site, "--jobs", "1", "-o", output]
    stopped = subprocess.run(
        [sys.executable, "-c", STOP_AT_THE_THIRD_FILE, how, *arguments], capture_output=True
    )
    assert b"Traceback" not in stopped.stderr
    assert (b"same command to resume" in stopped.stderr) == (how == "SIGINT")
    assert output.read_text() == "earlier"
    assert "results of 2 unchanged recordings" in rungwatch(*arguments).stderr
    assert sorted(tmp_path.iterdir()) == [site, output]
    assert rungwatch(*arguments[:3]).stdout == output.read_text(encoding="utf-8")


@linux
def test_a_full_disk_spares_every_earlier_output_and_the_scan_resumes(
    rungwatch, ladder_model_file, site, monkeypatch
):
    import resource

    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")  # Python would keep a cut-off .pyc file.
    labels, events, model, figures = (site / name for name in ("labels.csv", "e.csv", "m.rwm", "f.json"))
    for output, *command in (
        (model, "train", labels, "--method", "classic"),
        (figures, "evaluate", labels, "--model", ladder_model_file),
        (events, "scan", ladder_model_file, site),
    ):
        assert rungwatch(*command, "-o", output).returncode == 0
        before = contents(site)
        done = rungwatch(
            *command, "-o", output, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))
        )
        assert done.returncode == 1
        assert "cannot be written" in done.stderr
        assert contents(site).items() >= before.items()
    assert rungwatch(*command, "-o", events).returncode == 0
    assert contents(site) == before


@linux
def test_standard_output_on_a_full_disk_gets_a_message(ladder_model_file, site):
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "rungwatch", "scan", ladder_model_file, site]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE)
    assert done.returncode
    assert b"No space left" in done.stderr
    assert b"Traceback" not in done.stderr


def test_any_letters_in_a_path_survive_a_windows_pipe(rungwatch, ladder_model_file, site):
    path = shutil.copy(site / "worker101.csv", site / "工地 [1], 'é'.csv")
    done = rungwatch("scan", ladder_model_file, path, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert set(pl.read_csv(done.stdout.encode())["recording"]) == {str(path)}


@linux
def test_a_name_that_is_not_utf8_is_listed_and_the_rest_are_written(rungwatch, ladder_model_file, site):
    (site / "worker101.csv").rename(site / os.fsdecode(b"caf\xe9.csv"))
    done = rungwatch("scan", ladder_model_file, site)
    assert done.returncode == 1
    assert "Rename it" in done.stderr
    assert pl.read_csv(done.stdout.encode())["recording"].n_unique() == 3
