import json
from dataclasses import replace
from datetime import date, datetime
from zoneinfo import ZoneInfo

import polars as pl
import pytest

from rungwatch import RungwatchError, read_events, wearables
from rungwatch.wearables.simulation import simulate_shift

BOUTS = [("walking", 20), ("hands_up", 30), ("painting", 40)]
ACC, GYRO = pl.col("^wrist_acc.*$"), pl.col("^wrist_gyro.*$")


@pytest.fixture
def shift(tmp_path):
    """Write a new worker's 90 s, changed by `change`."""

    def write(change=lambda table: table, name="shift.csv", rate=50):
        change(simulate_shift(BOUTS, worker=7, rate=rate)).write_csv(tmp_path / name)
        return tmp_path / name

    return write


def with_gap(table):
    return table.filter(~pl.col("time").is_between(60, 70, "none"))


def test_windows_merge_into_spans_that_leave_gaps_unobserved(wrist_model, shift):
    (prediction,) = wearables.predict(wrist_model, shift(with_gap))
    assert [(span.label, span.unsafe) for span in prediction.spans] == [
        ("walking", False),
        ("hands_up", True),
        ("painting", False),
        ("painting", False),
    ]
    assert [span.end for span in prediction.spans] == pytest.approx([20, 50, 60, 90], abs=1.5)
    assert prediction.windows.filter(pl.col("end") > 60.1, pl.col("start") < 70).is_empty()
    (sheet,) = wearables.timesheets([prediction])
    assert (sheet.observed, sheet.unobserved) == pytest.approx((80, 10), abs=0.1)
    assert sheet.not_recommended == pytest.approx(30, abs=2)


@pytest.mark.parametrize(
    ("change", "rate"),
    [
        (lambda table: table.with_columns(ACC * 9.81, GYRO * 57.3), 50),
        (
            lambda table: table.select(reversed(table.columns)).with_columns(pl.col("time") * 1000 + 1.7e12),
            50,
        ),
        (lambda table: table, 104),
    ],
)
def test_other_units_clocks_and_rates_give_the_same_labels(wrist_model, shift, change, rate):
    plain, changed = wearables.predict(wrist_model, [shift(), shift(change, "changed.csv", rate)])
    assert (plain.windows["label"] == changed.windows["label"]).mean() > 0.95


def test_a_sensor_that_is_slower_than_in_training_is_reported(wrist_model, shift):
    assert "--rate 10" in wearables.predict(wrist_model, shift(rate=10))[0].notes[0]


def test_a_window_is_judged_by_its_own_samples(wrist_model, shift):
    whole, part = wearables.predict(
        wrist_model, [shift(rate=25), shift(lambda t: t[1100:1500], "part.csv", 25)]
    )
    assert part.windows["score"].to_list() == pytest.approx(
        whole.windows["score"][44:56].to_list(), abs=0.002
    )


def test_smoothing_hides_a_brief_activity(wrist_model, tmp_path):
    simulate_shift([("walking", 20), ("hands_up", 5), ("walking", 20)], 7).write_csv(tmp_path / "a.csv")
    counts = [len(wearables.predict(wrist_model, tmp_path / "a.csv", smooth=s)[0].spans) for s in (0, 10)]
    assert counts[0] >= 3
    assert counts[1] == 1


def test_recordings_that_cannot_be_classified(wrist_model, shift):
    (prediction,) = wearables.predict(wrist_model, shift(lambda table: table[:100]))
    assert prediction.windows.is_empty()
    assert prediction.unobserved == pytest.approx(2)
    assert "nothing was classified" in prediction.notes[0]
    with pytest.raises(RungwatchError, match="no readings for wrist_gyro_x"):
        wearables.predict(wrist_model, shift(lambda table: table.drop(GYRO)))
    with pytest.raises(RungwatchError, match="time_ms"):
        wearables.predict(wrist_model, shift(lambda table: table.with_columns(pl.col("time") * 1000)))


@pytest.mark.parametrize(
    ("start", "hours"),
    [
        (datetime(2026, 3, 4, 23, 59, 30), [(date(2026, 3, 4), 23), (date(2026, 3, 5), 0)]),
        (datetime(2026, 3, 29, 2, 59, 30), [(date(2026, 3, 29), 2), (date(2026, 3, 29), 4)]),
    ],
)
def test_hours_follow_the_local_clock(wrist_model, shift, start, hours):
    predictions = wearables.predict(wrist_model, shift(), start=start, zone=ZoneInfo("Europe/Helsinki"))
    cells = wearables.timesheets(predictions)[0].hours()
    assert list(cells) == hours
    assert [sum(cell.values()) for cell in cells.values()] == pytest.approx([30, 60], abs=0.1)


def test_the_three_commands(rungwatch, crew, shift, tmp_path):
    options = "--places", "wrist", "--not-recommended", "hands up"
    trained = rungwatch("wearables", "train", crew, "-o", "m.rwm", *options, cwd=tmp_path)
    assert "3 recordings of 3 subjects" in trained.stdout
    shift(with_gap)
    (tmp_path / "who.csv").write_text("Recording;Subject\nshift.csv;=eli\n")
    outputs = (
        "-o",
        "w.csv",
        "--spans",
        "s.csv",
        "--summary",
        "t.csv",
        "--report",
        "r.html",
        "--workers",
        "who.csv",
    )
    predicted = rungwatch("wearables", "predict", "m.rwm", "shift.csv", *outputs, cwd=tmp_path)
    assert "all not recommended" in predicted.stdout
    assert (
        (tmp_path / "w.csv")
        .read_text()
        .startswith("recording,start,end,label,score\nshift.csv,0.0,5.0,walking,")
    )
    assert {event.person for event in read_events(tmp_path / "s.csv")} == {"=eli"}
    assert (tmp_path / "t.csv").read_text().endswith("'=eli,,10.0,\n")
    options = (
        "--preset",
        "coniot",
        "--classifier",
        "LDA",
        "--target",
        "task",
        "--task",
        "Arm Work=painting,hands_up",
    )
    evaluated = rungwatch("wearables", "evaluate", crew, *options, "--shuffled", "-o", tmp_path / "e.json")
    figures = json.loads((tmp_path / "e.json").read_text())
    assert list(figures["classes"]) == ["arm_work", "resting", "walking"]
    honest, leaky = figures["accuracy"], figures["shuffled"]["accuracy"]
    assert f"Accuracy {honest:.3f} (one subject left out at a time); {leaky:.3f} shuffled" in evaluated.stdout


def test_a_recording_is_never_written_over(rungwatch, crew):
    refused = rungwatch("wearables", "train", crew, "-o", crew.with_name("ana.csv"))
    assert (refused.returncode, "is also an input" in refused.stderr) == (1, True)


def test_a_folder_gives_a_recording_that_begins_with_its_worker_but_no_listing(wrist_model, shift, tmp_path):
    named = shift(lambda table: table.select(pl.lit("ana").alias("worker"), pl.all()), "ana.csv")
    plain = shift()
    (tmp_path / "time.csv").write_text("worker,label,seconds,not_recommended\nana,walking,20,false\n")
    assert [one.recording for one in wearables.predict(wrist_model, tmp_path)] == [str(named), str(plain)]


def test_predict_replaces_its_own_tables_but_no_recording_or_labels(rungwatch, wrist_model, shift, tmp_path):
    wearables.save_model(wrist_model, tmp_path / "m.rwm")
    shift(), shift(name="ana.csv")
    (tmp_path / "labels.csv").write_text("recording,start,end,label\nana.csv,0,20,walking\n")
    predict = "wearables", "predict", "m.rwm", "shift.csv"
    for name in ("ana.csv", "labels.csv"):
        before = (tmp_path / name).read_bytes()
        assert "would be lost" in rungwatch(*predict, "-o", name, cwd=tmp_path).stderr
        assert (tmp_path / name).read_bytes() == before
    outputs = "-o", "windows.csv", "--spans", "spans.csv", "--summary", "time.csv", "--report", "r.html"
    assert [rungwatch(*predict, *outputs, cwd=tmp_path).returncode for _ in range(2)] == [0, 0]


def test_the_activity_page(page, wrist_model, shift, tmp_path):
    hostile = "</script><img src=x onerror=alert(1)>"
    files = shift(with_gap, "2026-03-04_08-59-30.csv"), shift(name="2026-03-05_11-00-00.csv"), shift()
    predictions = wearables.predict(
        wrist_model, files, workers=dict(zip(files, ["ana", "ana", hostile], strict=True))
    )
    wearables.write_activity_page(tmp_path / "a.html", wrist_model, predictions)
    page.goto((tmp_path / "a.html").as_uri())
    assert page.locator("#workers tbody th").all_inner_texts() == ["ana", hostile]
    page.select_option("#worker", "ana")
    assert page.locator(".hours thead th").all_inner_texts() == ["Day", "08:00", "09:00", "10:00", "11:00"]
    assert page.locator(".hours td.unobserved").count() == 5
    assert page.locator("#timeline .item").count() == 4
    assert page.locator("#timeline .item.unsafe").get_attribute("title").startswith("hands_up, 08:59:")
    page.select_option("#recording", index=1)
    assert page.locator("#timeline .item").count() == 3
    wearables.write_activity_page(
        tmp_path / "a.html", wrist_model, [replace(predictions[0], worker="Zoë")], names=False
    )
    assert not any(
        name in (tmp_path / "a.html").read_text("utf-8") for name in ("Zoë", "Zo\\u", files[0].name)
    )


def test_the_evaluation_page(page, crew, tmp_path):
    evaluation = wearables.evaluate(crew, wearables.Settings("coniot", "lda"))
    wearables.write_evaluation_page(tmp_path / "e.html", evaluation)
    page.goto((tmp_path / "e.html").as_uri())
    assert page.locator(".confusions td.right").all_inner_texts() == list(
        map(str, evaluation.result.confusions.diagonal())
    )
    assert page.locator(".rocs polyline").count() == 4
