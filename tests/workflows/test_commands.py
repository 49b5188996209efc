import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from rungwatch.capture.files import write_recording
from rungwatch.cli.printing.training import say_training
from rungwatch.detection.events import Event
from rungwatch.detection.model_file import load_model
from rungwatch.templates.outcome import Doubt, Expectation, Training
from rungwatch.workflows.wording import remarks_on


def test_train_takes_the_classic_switches_and_says_what_will_alert(rungwatch, site, tmp_path):
    model = tmp_path / "model.rwm"
    switches = "--method", "classic", "--components", 4, "--direction", "off", "--joints", "toes"
    done = rungwatch("train", site / "labels.csv", "-o", model, "--safe", "Climb Up, climb_down", *switches)
    assert "Will alert: reach_side." in done.stdout
    assert "Too few examples: climb_down (8)" in done.stdout
    assert "Classification error" in done.stdout
    assert "left_foot" in load_model(model).joints
    assert load_model(model).provenance.settings["components"] == 4


def test_train_lists_doubtful_examples_and_forgotten_ones(ladder_model, capsys):
    forgotten = [Event("b.csv", "1", "carry_up", n, n + 2, 0.9, True) for n in range(25)]
    doubt = Doubt("a\x1b.csv", 3, 5, "carry_up", "climb_up")
    expected = Expectation("carry_up", 12, None, 0.75)
    say_training(Training(ladder_model, (expected,), tuple(forgotten), (doubt,), ("A note.",)))
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    for wanted in (
        "carry_up yes 12 - 75.0%",
        "a?.csv 3.0 5.0 carry_up climb_up",
        "... and 5 more.",
        "A note.",
    ):
        assert wanted in lines
    assert "b.csv 0.0 2.0 carry_up 1 0.90" in lines


def test_scan_lists_a_bad_file_writes_the_rest_and_fails(rungwatch, ladder_model_file, site, tmp_path):
    (site / "broken.csv").write_text("time,head_x\n")
    events, coverage = site / "events.csv", site / "coverage.csv"
    for _ in range(2):  # The second time, its own outputs are in the folder.
        done = rungwatch("scan", ladder_model_file, site, "-o", events, "--coverage", coverage)
        assert done.returncode == 1
        assert "broken.csv" in done.stderr
        assert "INCOMPLETE: 1 recording " in done.stdout
        assert pl.read_csv(events)["recording"].n_unique() == 4
        assert pl.read_csv(coverage)["state"].to_list() == ["failed", *["in_view"] * 4]


def test_a_remark_on_many_files_is_made_once():
    files = [(f"{number}.csv", [f"{number}.csv: is dark."]) for number in range(9)] + [
        ("x.csv", ["is cut off."])
    ]
    assert remarks_on(files) == [
        "0.csv, 1.csv, 2.csv, 3.csv, 4.csv, ... (9 recordings): is dark.",
        "x.csv: is cut off.",
    ]


def test_an_empty_room_does_not_look_like_a_safe_shift(rungwatch, ladder_model_file, sessions, tmp_path):
    recording = sessions[0].recording
    write_recording(replace(recording, positions=recording.positions * np.nan), tmp_path / "night.csv")
    done = rungwatch("scan", ladder_model_file, tmp_path / "night.csv")
    assert done.stdout == "recording,person,label,start,end,score,unsafe\n"
    assert "0.0 s with somebody in view" in done.stderr
    assert "says nothing about safety" in done.stderr


def test_a_scan_loads_none_of_the_slow_libraries(ladder_model_file, site):
    command = [sys.executable, "-X", "importtime", "-m", "rungwatch", "scan", ladder_model_file, site]
    log = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "numba" in loaded
    assert not loaded & {"sklearn", "scipy.linalg", "scipy.stats", "tslearn", "matplotlib", "distributed"}


def test_evaluate_picks_a_sensitivity_at_which_scan_agrees(rungwatch, ladder_model_file, site, tmp_path):
    figures = tmp_path / "figures.json"
    done = rungwatch(
        "evaluate", site / "labels.csv", "--model", ladder_model_file, "--recall", 0.5, "-o", figures
    )
    result = json.loads(figures.read_text(encoding="utf-8"))
    assert f"--sensitivity {result['sensitivity']}" in done.stdout
    assert "false alarms per observed hour" in done.stdout
    assert result["unsafe"]["recall_interval"][0] < result["unsafe"]["recall"] >= 0.5
    scanned = rungwatch("scan", ladder_model_file, site, "--sensitivity", result["sensitivity"])
    assert len(scanned.stdout.splitlines()) - 1 == result["total"]["tp"] + result["total"]["fp"]


@pytest.mark.parametrize(
    "wrong",
    [
        ("--recall", 0.9, "--false-alarms", 1),
        ("--overlap", "some"),
        ("--no-names",),
        ("--model", "m", "--components", 2),
    ],
)
def test_evaluate_refuses_options_that_make_no_sense(rungwatch, wrong):
    assert rungwatch("evaluate", "labels.csv", *wrong).returncode == 2


def test_reports_can_leave_names_out(rungwatch, ladder_model_file, site, tmp_path):
    page = tmp_path / "page.html"
    for command in (
        ("scan", ladder_model_file, site),
        ("evaluate", site / "labels.csv", "--model", ladder_model_file),
    ):
        assert rungwatch(*command, "--report", page).returncode == 0
        assert "worker101" in page.read_text(encoding="utf-8")
        assert rungwatch(*command, "--report", page, "--no-names").returncode == 0
        assert "worker101" not in page.read_text(encoding="utf-8")


def test_the_demo_leaves_a_study_that_the_other_commands_reproduce(rungwatch, tmp_path):
    done = rungwatch("demo", "-o", "demo", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("unsafe actions (simulated):") == 2
    assert float(done.stdout.rpartition("\ntotal")[2].split()[6]) > 0.9
    assert "simulated" in (tmp_path / "demo/report.html").read_text(encoding="utf-8").lower()
    assert pl.read_csv(tmp_path / "demo/labels.csv")["subject"].n_unique() == len(
        load_model(tmp_path / "demo/model.rwm").provenance.subjects
    )
    scanned = rungwatch("scan", "demo/model.rwm", "demo/new", cwd=tmp_path).stdout
    assert scanned.replace("\\", "/") == (tmp_path / "demo/events.csv").read_text().replace("\\", "/")
