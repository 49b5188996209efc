import signal
import subprocess
import sys
import threading
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

import rungwatch as api
from rungwatch.capture.zones import load_zones
from rungwatch.review.labelling.labels_file import LabelsFile


@pytest.fixture
def mark(page, seek):
    def between(start, end, key):
        for time, edge in ((start, "i"), (end, "o")):
            seek(time)
            page.keyboard.press(edge)
        page.keyboard.press(key)

    return between


def spans(rows):
    return [(row.label, *(time and round(time, 1) for time in (row.start, row.end))) for row in rows]


def test_a_recording_is_labelled_trained_on_and_its_report_reviewed(
    labeller, mark, saved, visit, downloaded, rungwatch, tmp_path
):
    take = api.simulate(1, ["reach_side"] * 3 + ["climb_down", "walk"])
    reaches = [span for span in take.actions if span.label == "reach_side"]
    api.write_recording(take.recording, tmp_path / "take.csv")
    page = labeller(tmp_path / "take.csv", classes=["Reach side"], subject="ana")
    for span in reaches:
        mark(span.start, span.end, "1")
    page.click("#all-reviewed")
    assert spans(saved()) == spans(reaches)
    assert {row.subject for row in saved()} == {"ana"}

    assert (
        rungwatch("train", "labels.csv", "-o", "m.rwm", "--method", "classic", cwd=tmp_path).returncode == 0
    )
    assert rungwatch("scan", "m.rwm", "take.csv", "--report", "r.html", cwd=tmp_path).returncode == 0
    visit(tmp_path / "r.html").get_by_role("button", name="Right").click()
    (verdicts,) = api.load_labelled(downloaded("Export verdicts"))
    assert [span.label for span in verdicts.actions] == ["reach_side"]


def test_labelling_a_part_leaves_the_rest_unreviewed(labeller, shift, session, mark, seek, saved):
    page = labeller(shift, classes=["reach"])
    end = round(session.recording.duration, 1)
    assert not (shift.parent / "labels.csv").exists()
    mark(10, 12, "1")
    assert spans(saved()) == [("?", 0, 10), ("reach", 10, 12), ("?", 12, end)]
    mark(20, 25, "n")
    mark(22, 23, "?")
    assert spans(saved())[2:] == [("?", 12, 20), ("?", 22, 23), ("?", 25, end)]
    seek(24)
    page.keyboard.press("u")
    assert spans(saved()) == [("reach", 10, 12), ("?", 22, 23), ("?", 25, end)]


def test_a_label_is_moved_renamed_deleted_and_brought_back(labeller, shift, mark, seek, saved):
    page = labeller(shift, classes=["a,b"])
    mark(10, 12, "1")
    first = saved()
    page.keyboard.press("j")
    seek(11)
    page.keyboard.press("i")
    page.keyboard.press("2")
    assert spans(saved())[:2] == [("?", 0, 11), ("b", 11, 12)]
    page.keyboard.press("j")
    page.keyboard.press("Delete")
    assert [row.label for row in saved()] == ["?"]
    for _ in range(3):
        page.keyboard.press("Control+z")
    assert saved() == first
    page.keyboard.press("Control+Shift+z")
    assert spans(saved())[1] == ("a", 11, 12)


def test_the_arrow_keys_step_by_frames_and_seconds(labeller, shift, saved):
    page = labeller(shift, classes=["a"])
    for key in [*["ArrowRight"] * 4, "ArrowLeft", "i", "Shift+ArrowRight", "1"]:
        page.keyboard.press(key)
    assert (saved()[1].start, saved()[1].end) == (0.1, 1.1)


def test_a_reviewed_recording_without_actions_is_still_listed(labeller, shift, saved):
    page = labeller(shift)
    page.click("#all-reviewed")
    page.fill("#subject", "Ben")
    page.keyboard.press("Enter")
    assert saved() == [api.Label(str(shift), None, subject="Ben")]


def test_marks_survive_a_tab_that_is_closed_before_any_answer(labeller, shift, monkeypatch):
    closed, apply = threading.Event(), LabelsFile.apply
    monkeypatch.setattr(LabelsFile, "apply", lambda *arguments: closed.wait(60) and apply(*arguments))
    page = labeller(shift, classes=["a"])
    tab = page.context.new_page()
    tab.goto(page.url)
    tab.wait_for_selector("body[data-ready]")
    for key in ["i", "Shift+ArrowRight", "1"] * 2:
        tab.keyboard.press(key)
    expect(tab.locator("#saved")).to_have_text("Saving…")
    tab.close()
    closed.set()
    labels = LabelsFile(shift.parent / "labels.csv", api.ReadOptions())
    for _ in range(300):
        if len(labels.read()) == 3:
            break
        page.wait_for_timeout(100)
    assert spans(labels.read())[:2] == [("a", 0, 1), ("a", 1, 2)]


def test_a_failed_save_is_announced_and_made_good(labeller, shift, mark, saved, downloaded):
    page = labeller(shift, classes=["a"])
    page.expected_errors.append("400")
    (obstacle := shift.parent / "labels.csv").write_text("somebody,else's\ntable,here\n")
    mark(5, 6, "1")
    mark(8, 9, "1")
    expect(page.locator("#unsaved")).to_contain_text("is not a table of recording")
    assert len(api.load_labelled(downloaded("Download these labels"))[0].actions) == 2
    obstacle.unlink()
    assert [row.label for row in saved()] == ["?", "a", "?", "a", "?"]
    expect(page.locator("#unsaved")).to_be_hidden()


def test_detections_are_accepted_adjusted_rejected_and_renamed(labeller, shift, ladder_model, seek, saved):
    events = api.scan(ladder_model, shift).events
    page = labeller(shift, ladder_model)
    page.keyboard.press("j")
    page.keyboard.press("a")
    seek(events[1].end + 0.5)
    for key in ("o", "a", "x", "1"):
        page.keyboard.press(key)
    expect(page.locator("#estimate")).to_contain_text(f"{len(events) - 4} of {len(events)} detections left")
    saved()
    (truth,) = api.load_labelled(shift.parent / "labels.csv")
    assert [span.label for span in truth.actions] == [
        events[0].label,
        events[1].label,
        ladder_model.labels[0],
    ]
    assert truth.actions[1].end == pytest.approx(events[1].end + 0.5, abs=0.01)
    is_open = [any(s.start < (e.start + e.end) / 2 < s.end for s in truth.unreviewed) for e in events]
    assert is_open == [False] * 4 + [True] * (len(events) - 4)

    page.reload()
    expect(page.locator("#list b.side").nth(2)).to_have_text("✗ wrong")


def test_a_random_sample_of_unflagged_time_counts_misses(labeller, shift, ladder_model, saved):
    page = labeller(shift, ladder_model)
    page.select_option("#show", "samples")
    for key in ("j", "1", "x", "x"):
        page.keyboard.press(key)
    expect(page.locator("#estimate")).to_contain_text("1 missed action in")
    (missed,) = [row for row in saved() if row.label != "?"]
    events = api.scan(ladder_model, shift).events
    assert all(e.end <= missed.start + 0.001 or missed.end <= e.start + 0.001 for e in events)


def test_labelling_one_person_says_nothing_of_the_other(labeller, pair, mark, saved, tmp_path):
    api.write_recording(pair.recording, tmp_path / "pair.csv")
    page = labeller(tmp_path / "pair.csv", classes=["a"])
    page.keyboard.press("p")
    mark(10, 12, "1")
    assert {(row.label, row.person) for row in saved() if row.start == 10} == {("a", "2"), ("?", "1")}


def test_each_recording_keeps_its_own_labels_and_a_broken_one_says_why(labeller, shift, mark, saved):
    (other := shift.with_name("shift2.csv")).write_bytes(shift.read_bytes())
    shift.with_name("shift3.csv").write_text("time,head_x\n")
    page = labeller(shift.parent, classes=["a"])
    page.expected_errors.append("400")
    mark(1, 2, "1")
    page.select_option("#recording", "2")
    expect(page.locator("#notes")).to_contain_text("shift3.csv: ")
    page.select_option("#recording", "1")
    page.wait_for_selector("body[data-ready]")
    mark(3, 4, "1")
    assert [(Path(r.recording), r.start) for r in saved() if r.label == "a"] == [(shift, 1), (other, 3)]


def test_names_and_new_classes_are_text(labeller, session, mark, saved, tmp_path):
    api.write_recording(session.recording, path := tmp_path / "a&amp;b 'ü'.csv")
    page = labeller(path)
    mark(1, 2, "o")
    page.fill("#new-class", "=<img src=x> Lean")
    page.keyboard.press("Enter")
    expect(page.locator("#list b").first).to_have_text("=<img_src=x>_lean")
    assert saved()[1].label == "=<img_src=x>_lean"
    assert "'=<img" in (tmp_path / "labels.csv").read_text("utf-8")
    expect(page.locator("#recording")).to_contain_text(path.name)
    assert not page.locator("img").count()


def test_a_zone_drawn_on_the_floor_holds_the_person_whom_it_was_drawn_around(labeller, pair, tmp_path):
    api.write_recording(pair.recording, tmp_path / "pair.csv")
    page = labeller(tmp_path / "pair.csv")
    page.click("#zone")
    canvas = page.locator("#player canvas")
    size = canvas.bounding_box()
    # The second person stands towards the sensor's left, which is the left of the view.
    for x, y in ((0.02, 0.1), (0.48, 0.1), (0.48, 0.9), (0.02, 0.9)):
        canvas.click(position={"x": x * size["width"], "y": y * size["height"]})
    page.click("#zone-save")
    expect(page.locator("#zone")).to_have_text("Edit ladder zone")
    inside = load_zones(tmp_path / "zones.json")["pair"].holds(pair.recording)
    assert (
        np.mean(inside[pair.recording.person == "2"])
        > 0.8
        > 0.2
        > np.mean(inside[pair.recording.person == "1"])
    )

    for button in ("#zone", "#zone-clear", "#zone-save"):
        page.click(button)
    expect(page.locator("#zone")).to_have_text("Draw ladder zone")
    assert load_zones(tmp_path / "zones.json") == {}


def test_the_labeller_fits_a_phone(labeller, page, shift, ladder_model):
    page.set_viewport_size({"width": 360, "height": 740})
    labeller(shift, ladder_model)
    assert page.evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl+C cannot be sent to one process")
def test_the_command_saves_beside_the_recording_and_sums_up(visit, shift, mark, saved):
    command = [sys.executable, "-m", "rungwatch", "label", shift, "--classes", "a", "--no-browser"]

    def allow_interrupt():
        signal.signal(signal.SIGINT, signal.default_int_handler)

    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, preexec_fn=allow_interrupt) as running:
        try:
            page = visit(running.stdout.readline().split()[-1])
            mark(1, 2, "1")
            saved()
            page.goto("about:blank")
        finally:
            running.send_signal(signal.SIGINT)
        said = running.stdout.read()
    assert running.returncode == 0
    assert "1 example" in said
    assert "not marked as reviewed" in said


def test_unix_time_is_shown_as_the_time_of_day_and_saved_in_full(labeller, session, mark, saved, tmp_path):
    recording = session.recording
    api.write_recording(replace(recording, time=recording.time + 1.7e9), tmp_path / "unix.csv")
    page = labeller(tmp_path / "unix.csv", classes=["reach"])
    mark(1.7e9 + 10, 1.7e9 + 12, "1")
    assert spans(saved())[1] == ("reach", 1.7e9 + 10, 1.7e9 + 12)
    assert "22:13:30.0" in page.inner_text("#list")
