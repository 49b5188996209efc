import re
from dataclasses import replace
from datetime import datetime

import numpy as np
import polars as pl
import pytest
from playwright.sync_api import expect

import rungwatch as api
from rungwatch.review import report_data


def is_unreviewed(truth, time, person="1"):
    return any(span.start < time < span.end and span.person in (None, person) for span in truth.unreviewed)


def middle(event):
    return (event.start + event.end) / 2


@pytest.fixture
def report(ladder_model, visit, tmp_path):
    """Scan, write the report and open it."""

    def open_report(inputs, model=ladder_model, **options):
        scans = api.scan(model, inputs, traces=True, keep_going=True)
        api.write_scan_report(tmp_path / "report.html", model, scans, **options)
        visit(tmp_path / "report.html")
        return scans

    return open_report


@pytest.fixture
def mislabelled(session, shift):
    """Labels that lack the reach, and claim a second backward descent during the first walk."""
    kept = [span for span in session.actions if span.label != "reach_side"]
    rows = [api.Label(str(shift), s.label, s.start, s.end, "Ana Lopez") for s in kept]
    api.write_labels(
        [api.Label(str(shift), "backward_down", 1, 3, "Ana Lopez"), *rows], shift.parent / "labels.csv"
    )
    return shift.parent / "labels.csv"


def test_the_answer_comes_first_and_can_be_exported(report, page, session, downloaded):
    rows = session.recording
    hidden = np.where((rows.time < 5)[:, None, None], np.nan, rows.positions)
    dated = replace(rows.source, started=datetime(2026, 5, 4, 7, 59, 50))
    (scan,) = report(replace(rows, positions=hidden, source=dated))
    unsafe = sum(event.unsafe for event in scan.events)
    assert unsafe
    tiles = page.locator(".tile b").all_inner_texts()
    assert tiles[:3] == [
        str(unsafe),
        f"{unsafe * 3600 / scan.in_view:.1f}",
        f"{unsafe / len(scan.events):.0%}",
    ]
    assert tiles[5] == "5.0 s"
    total = pl.read_csv(downloaded("summary")).row(-1, named=True)
    assert (total["events"], total["unobserved_s"]) == (unsafe, pytest.approx(5, abs=0.1))
    assert len(api.read_events(downloaded(re.compile("^events$")))) == len(scan.events)
    assert pl.read_csv(downloaded("coverage"))["state"].to_list() == ["unobserved", "in_view"]
    trend = pl.read_csv(downloaded("trend"))
    assert trend["hour"].to_list() == ["2026-05-04 07:00", "2026-05-04 08:00"]
    assert (trend["recorded_s"][0], trend["unsafe"].sum()) == (10, unsafe)
    expect(page.locator("#trend .column")).to_have_count(2)


def test_the_share_is_undefined_without_a_safe_class(report, page, ladder_model, shift):
    report(
        shift, replace(ladder_model, templates=tuple(replace(t, unsafe=True) for t in ladder_model.templates))
    )
    expect(page.locator(".tile b").nth(2)).to_have_text("undefined")
    expect(page.locator(".definitions")).to_contain_text("has no safe class")


def test_an_empty_or_broken_recording_does_not_look_safe(report, page, session, tmp_path):
    empty = replace(session.recording, positions=session.recording.positions * np.nan)
    api.write_recording(empty, tmp_path / "empty.csv")
    (tmp_path / "broken.csv").write_text("time,head_x\n0,1\n")
    report([tmp_path / "empty.csv", tmp_path / "broken.csv"])
    expect(page.locator("h1")).to_have_text("Nobody was observed, so nothing is known")
    expect(page.locator(".notice.alarm")).to_contain_text("could not be read")
    expect(page.locator("#overview")).to_contain_text("nobody observed")


@pytest.mark.parametrize("camera", ["kinect", "coco"])
def test_choosing_an_event_plays_it_beside_its_template(report, page, seek, camera):
    (scan,) = report(api.simulate(101, ["reach_side", "climb_down"], camera).recording)
    event = scan.events[-1]
    page.locator("#timeline .item").last.click()
    expect(page.locator("#player figcaption").last).to_contain_text(f"Template: {event.label}")
    expect(page.locator("#limbs div")).to_have_count(5)
    expect(page.locator("#player output")).not_to_have_text(page.inner_text("#player output"))

    def pictures(time):
        seek(time)
        return page.locator("#player canvas").evaluate_all("all => all.map(canvas => canvas.toDataURL())")

    early, late = pictures(event.start + 0.2), pictures(event.end - 0.2)
    assert early[0] != late[0] and early[1] != late[1]
    page.locator("#player canvas").last.drag_to(page.locator("#limbs"))
    turned = pictures(event.end - 0.2)
    assert (turned[0] != late[0], turned[1] != late[1]) == (camera == "kinect", True)


def test_each_person_has_a_lane_and_distances_that_dip_where_events_are(report, page, pair, ladder_model):
    (scan,) = report(pair.recording)
    expect(page.locator("#timeline .lane .name")).to_have_text(["Person 1", "Person 2"])
    page.select_option("#person", "2")
    event = max((e for e in scan.events if e.person == "2"), key=lambda e: e.score)
    row = page.locator("#timeline .curve").nth(ladder_model.labels.index(event.label))
    own = [e for e in scan.events if (e.person, e.label) == ("2", event.label)]
    expect(page.locator("#timeline .found")).to_have_count(sum(e.person == "2" for e in scan.events))
    points = np.array(re.findall(r"(\d+) ([\d.]+)", row.locator(".distance").get_attribute("d")), float)
    threshold = float(re.search(r" ([\d.]+)H", row.locator(".threshold").get_attribute("d"))[1])
    column, lowest = points[points[:, 1].argmax()]
    assert lowest > threshold
    assert any(e.start <= column / 1000 * scan.recorded <= e.end + 1 for e in own)


def test_verdicts_outlive_the_tab_and_export_without_vouching_for_the_rest(
    report, page, shift, seek, downloaded
):
    events = report(shift).events
    page.select_option("#show", "found")
    page.locator("#verdict").scroll_into_view_if_needed()
    page.get_by_role("button", name="Wrong").click()
    expect(page.locator("#player figcaption").last).to_contain_text(events[1].label)
    seek(events[1].start - 0.5)
    page.keyboard.press("i")
    page.keyboard.press("a")
    page.get_by_label("What it really is").select_option("backward_up")
    page.reload()
    expect(page.locator("#progress")).to_contain_text(f"3 of {len(events)} events judged, 1 of them right")

    (truth,) = api.load_labelled(downloaded("Export verdicts"))
    assert [span.label for span in truth.actions] == [events[1].label, "backward_up"]
    assert truth.actions[0].start == pytest.approx(events[1].start - 0.5, abs=0.01)
    assert [is_unreviewed(truth, middle(event)) for event in events] == [False] * 3 + [True] * (
        len(events) - 3
    )
    assert is_unreviewed(truth, 0.5)


def test_a_verdict_on_one_person_leaves_the_other_unreviewed(report, page, pair, downloaded, tmp_path):
    api.write_recording(pair.recording, tmp_path / "pair.csv")
    event = next(event for event in report(tmp_path / "pair.csv").events if event.unsafe)
    page.get_by_role("button", name="Wrong").click()
    (truth,) = api.load_labelled(downloaded("Export verdicts"))
    assert [person for person in "12" if not is_unreviewed(truth, middle(event), person)] == [event.person]


def test_a_random_sample_of_unflagged_time_is_offered(report, page, shift, downloaded):
    events = report(shift).events
    page.select_option("#show", "sample")
    page.get_by_role("button", name="Nothing happened").click()
    expect(page.locator("#estimate")).to_contain_text("could still hold up to")
    page.get_by_label("What it really is").select_option("reach_side")
    expect(page.locator("#estimate")).to_contain_text("1 missed action")
    (truth,) = api.load_labelled(downloaded("Export verdicts"))
    assert [span.label for span in truth.actions] == ["reach_side"]
    assert not is_unreviewed(truth, 0.5)
    assert all(is_unreviewed(truth, middle(event)) for event in events)


def test_misses_and_false_alarms_are_one_click_away_and_correct_the_labels(
    visit, mislabelled, ladder_model, session, downloaded, tmp_path
):
    evaluation = api.evaluate(mislabelled, ladder_model, traces=True)
    api.write_evaluation_report(tmp_path / "report.html", evaluation)
    page = visit(tmp_path / "report.html")
    expect(page.locator("#timeline .true-range")).to_have_count(len(session.actions))
    expect(page.locator(".precision-recall")).to_have_count(len(evaluation.labels) + 1)
    assert sum(map(int, page.locator(".confusions .right").all_inner_texts())) == evaluation.total.tp
    for kind, label, verdict in (("miss", "backward_down", "Wrong"), ("false alarm", "reach_side", "Right")):
        page.click(f'#accuracy a[data-show="{kind}"][data-label="{label}"]')
        expect(page.locator("#chosen")).to_have_text(re.compile(f"{label}.*{kind}"))
        expect(page.locator("#player figcaption").last).to_contain_text(label)
        page.get_by_role("button", name=verdict).click()
    (truth,) = api.load_labelled(downloaded("Export verdicts"))
    assert [span.label for span in truth.actions] == [span.label for span in session.actions]
    assert (truth.unreviewed, truth.subjects) == ((), {"Ana Lopez"})


def test_an_event_that_runs_past_its_file_exports_a_label_that_loads(visit, ladder_model, shift, downloaded):
    (scan,) = api.scan(ladder_model, shift)
    event = api.Event(scan.name, "1", "carry_up", scan.end - 2, scan.end + 5, 0.9, True)
    api.write_scan_report(
        path := shift.parent / "report.html", ladder_model, [replace(scan, events=(event,))]
    )
    visit(path).get_by_role("button", name="Right").click()
    (truth,) = api.load_labelled(downloaded("Export verdicts"))
    assert truth.actions[0].end == pytest.approx(scan.end, abs=0.01)


def test_a_cross_validation_of_clips_has_a_report(visit, tmp_path):
    clips = []
    for worker in range(1, 5):
        take = api.simulate(worker, ["reach_side", "climb_down"])
        for span in take.actions[1:]:
            rows = take.recording.between(span.start, span.end).named(f"{span.label}{worker}")
            clips.append(api.LabelledRecording(rows, (span,), subject=take.subject, is_clip=True))
    evaluation = api.evaluate(clips, method="classic", folds=2, traces=True)
    api.write_evaluation_report(tmp_path / "report.html", evaluation)
    page = visit(tmp_path / "report.html")
    expect(page.locator("#accuracy")).to_contain_text("Cross-validated in 2 folds")
    expect(page.locator("#accuracy tfoot tr").last).to_contain_text("undefined")


def test_without_names_no_name_is_anywhere_in_the_file(visit, ladder_model, session, tmp_path):
    source = replace(session.recording.source, name="site/zofia.csv", camera="northgate")
    rows = replace(
        session.recording, person=np.array("kowalska"), source=replace(source, notes=("zofia.csv is odd",))
    )
    actions = tuple(replace(span, person="kowalska", subject="worker01") for span in session.actions)
    evaluation = api.evaluate(
        [api.LabelledRecording(rows, actions, subject="worker01")], ladder_model, traces=True
    )
    assert "worker01" in evaluation.caveats[0]
    broken = replace(evaluation.scans[0], error="site/zofia.csv: the row 'kowalska' is bad")
    api.write_evaluation_report(tmp_path / "a.html", evaluation, names=False)
    api.write_scan_report(tmp_path / "b.html", ladder_model, [broken], names=False)
    for path in (tmp_path / "a.html", tmp_path / "b.html"):
        assert not re.search("zofia|northgate|kowalska|worker01", path.read_text("utf-8"))
        page = visit(path)
        expect(page.locator("#timeline-name")).to_have_text("Recording 1")
        expect(page.locator("#limbs div")).to_have_count(5)


def test_names_and_labels_are_text(report, page, ladder_model, session, downloaded):
    markup = '=</script><img src=x onerror="alert(1)">'
    model = replace(
        ladder_model, templates=tuple(replace(t, label=markup + t.label) for t in ladder_model.templates)
    )
    report(replace(session.recording.named(markup), person=np.array(markup)), model)
    expect(page.locator("#chosen")).to_contain_text(markup)
    expect(page.locator("#timeline-name")).to_have_text(markup)
    assert not page.locator("img").count()
    page.get_by_role("button", name="Right").click()
    for button in ("Export verdicts", "summary"):
        cells = [
            cell for row in pl.read_csv(downloaded(button), infer_schema=False).rows() for cell in row if cell
        ]
        assert any(markup in cell for cell in cells)
        assert not any(cell.startswith("=") for cell in cells)


def test_a_full_report_keeps_the_unsafe_replays_and_says_so_of_the_rest(
    report, page, shift, data_of, monkeypatch, tmp_path
):
    events = report(shift).events
    moments = data_of(tmp_path / "report.html")["recordings"][0]["moments"]
    unsafe = {event.label for event in events if event.unsafe}
    first = [m for m in moments if m["kind"] == "sample" or m["label"] in unsafe]
    monkeypatch.setattr(
        report_data, "MOST_SECONDS_REPLAYED", sum(m["end"] - m["start"] + 3.01 for m in first)
    )
    report(shift)
    assert [m for m in data_of(tmp_path / "report.html")["recordings"][0]["moments"] if m["replay"]] == first
    page.locator("#timeline .item.safe").first.click()
    expect(page.locator("#no-replay")).to_be_visible()


def test_the_report_fits_a_phone_and_prints(visit, page, mislabelled, ladder_model, tmp_path):
    api.write_evaluation_report(
        tmp_path / "report.html", api.evaluate(mislabelled, ladder_model, traces=True)
    )
    page.set_viewport_size({"width": 360, "height": 740})
    visit(tmp_path / "report.html")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.emulate_media(media="print")
    expect(page.locator("button:visible, select:visible")).to_have_count(0)
    expect(page.locator("#timeline")).to_be_visible()
