import json
from datetime import datetime

import pympi
import pytest

from rungwatch import Event, RungwatchError, read_events, read_labels, write_events
from rungwatch.capture.labels.reading import may_hold_labels

EVENTS = [
    Event(
        "shift.csv", "1", "=cmd|'/c calc'!a1", 1.5, 3.25, 0.75, True, "gate", datetime(2026, 3, 4, 7, 30, 1)
    ),
    Event("shift.csv", "2", 'reach,"side"<é>', 2.0, 4.0, 0.5, False),
]


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".csv.gz", ".parquet", ".json"])
@pytest.mark.parametrize("events", [EVENTS, []])
def test_events_read_back(suffix, events, tmp_path):
    write_events(events, tmp_path / f"events{suffix}")
    assert read_events(tmp_path / f"events{suffix}") == events


def test_a_label_stays_text_in_a_spreadsheet(capsys):
    write_events(EVENTS[:1], None)
    assert capsys.readouterr().out.splitlines() == [
        "recording,person,label,start,end,score,unsafe,camera,when",
        "shift.csv,1,'=cmd|'/c calc'!a1,1.5,3.25,0.75,true,gate,2026-03-04 07:30:01.000",
    ]


def test_with_no_events_the_table_holds_its_header(tmp_path):
    write_events([], tmp_path / "events.csv")
    assert (tmp_path / "events.csv").read_text() == "recording,person,label,start,end,score,unsafe\n"


def test_another_program_reads_the_elan_file(tmp_path):
    write_events(EVENTS, tmp_path / "events.eaf")
    document = pympi.Eaf(str(tmp_path / "events.eaf"), suppress_version_warning=True)
    found = [
        mark for tier in document.get_tier_names() for mark in document.get_annotation_data_for_tier(tier)
    ]
    assert found == [(1500, 3250, EVENTS[0].label), (2000, 4000, EVENTS[1].label)]


def test_elan_files_come_back_as_labels_on_any_clock(tmp_path):
    events = [
        Event(str(tmp_path / name), "2", "reach_side", 1.7e9, 1.7e9 + 2.5, 0.6, True)
        for name in ("a.csv", "b.csv")
    ]
    write_events(events, tmp_path / "events.eaf")
    labels = read_labels(sorted(tmp_path.glob("events.*.eaf")))
    assert [(row.recording, row.person, row.label, row.start, row.end) for row in labels] == [
        (event.recording, "2", "reach_side", event.start, event.end) for event in events
    ]


def test_a_newer_or_foreign_file_is_refused(tmp_path):
    (tmp_path / "new.json").write_text(json.dumps({"format_version": 99, "events": []}))
    with pytest.raises(RungwatchError, match="newer Rungwatch"):
        read_events(tmp_path / "new.json")
    (tmp_path / "other.csv").write_text("label,score\na,1\n")
    with pytest.raises(RungwatchError, match="is not an events file"):
        read_events(tmp_path / "other.csv")


def test_events_may_be_written_over_but_not_somebody_s_annotations(tmp_path):
    for suffix in (".csv", ".parquet", ".json", ".eaf"):
        write_events(EVENTS, tmp_path / f"events{suffix}")
        assert not may_hold_labels(tmp_path / f"events{suffix}")
    pympi.Eaf().to_file(str(tmp_path / "own.eaf"))
    assert may_hold_labels(tmp_path / "own.eaf")
