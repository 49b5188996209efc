import shutil
from pathlib import Path

import format_writers as write
import polars as pl
import pytest

from rungwatch import Label, ReadOptions, RungwatchError, Span, load_labelled, read_labels, write_labels
from rungwatch.capture.labels import class_name
from rungwatch.capture.labels.table import other_columns

HEADER = "recording,start,end,label,subject,person\n"


@pytest.fixture
def study(body_3d, tmp_path):
    """A folder that holds shift.csv, which lasts 10 s."""
    write.table_frame(body_3d[:301]).write_csv(tmp_path / "shift.csv")
    return tmp_path


def load(folder, rows):
    (folder / "labels.csv").write_text(HEADER + rows, encoding="utf-8")
    return load_labelled(folder / "labels.csv")


def spans(labels):
    return [(row.label, row.start, row.end) for row in labels]


def test_every_tool_gives_the_same_labels(study):
    for path in write.labels_by_tool(study):
        (loaded,) = load_labelled(path, ReadOptions(label_fps=30))
        assert loaded.recording.source.name == str(study / "shift.csv"), path
        assert loaded.actions == (Span("reach_side", 1, 2.5, "1"), Span("carry_up", 4, 7, "1")), path


def test_a_tool_s_times_are_moved_to_a_clock_that_starts_late(study):
    pl.read_csv(study / "shift.csv").with_columns(pl.col("time") + 9000).write_csv(study / "shift.csv")
    (loaded,) = load_labelled(write.labels_by_tool(study)[0])
    assert spans(loaded.actions) == [("reach_side", 9001, 9002.5), ("carry_up", 9004, 9007)]


def test_label_studio_s_rate_is_asked_for(study):
    write.labels_by_tool(study)
    with pytest.raises(RungwatchError, match="--label-fps"):
        read_labels(study / "studio.json")


def test_a_boris_start_without_a_stop_is_refused(study):
    write.labels_by_tool(study)
    path = study / "tabular.csv"
    path.write_text(path.read_text().rsplit("\n", 2)[0])
    with pytest.raises(RungwatchError, match="'carry_up' at 4 s is not one of a START and STOP pair"):
        read_labels(path)


def test_boris_times_run_on_across_videos_and_points_are_unreviewed(study):
    shutil.copy(study / "shift.csv", study / "later.csv")
    (study / "boris.csv").write_text(
        "Observation id,Media file,Total length,Subject,Behavior,Behavior type,Start (s),Stop (s)\n"
        "a,shift.mp4,20.07,Ana,slip,POINT,5,5\na,later.mp4,20.07,Ana,reach,STATE,12.033,14.033\n"
    )
    first, second = load_labelled(study / "boris.csv")
    assert (first.actions, spans(first.unreviewed)) == ((), [("?", 3, 7)])
    assert spans(second.actions) == [("reach", pytest.approx(2, abs=0.01), pytest.approx(4, abs=0.01))]


def test_elan_references_subdivisions_and_tiers(study):
    tiers = write.elan_tier("Climb Up", ("a1", "", 1, 3), participant="Ana")
    tiers += write.elan_tier("hands", ("a2", "one hand", "a1"))
    tiers += write.elan_tier("phases", ("a3", "mount", 1, 2), ("a4", "rise", 2, 3))
    path = write.elan(study, tiers, times=(1000, None, 5000))
    assert spans(read_labels(path)) == [
        ("climb_up", 1, 5),
        ("one_hand", 1, 5),
        ("mount", 1, 3),
        ("rise", 3, 5),
    ]
    assert read_labels(path, ReadOptions(tiers=("climb up",))) == [
        Label(str(study / "shift.csv"), "climb_up", 1, 5, "Ana")
    ]
    with pytest.raises(RungwatchError, match="has no tier 'feet'"):
        read_labels(path, ReadOptions(tiers=("feet",)))


def test_a_folder_of_clips(body, tmp_path):
    for place in ("Reach Side/ana", "reach_side/Ben", "carry up", "background"):
        (tmp_path / place).mkdir(parents=True)
        write.bvh(body, tmp_path / place)
    found = {
        (one.subject, one.is_clip, *(span.label for span in one.actions)) for one in load_labelled(tmp_path)
    }
    assert found == {
        ("ana", True, "reach_side"),
        ("Ben", True, "reach_side"),
        (None, True, "carry_up"),
        (None, False),
    }


@pytest.mark.parametrize(
    "typed", ["Reach Side", "reach side ", "REACH_SIDE", "reach-side", "reach\u00a0 side\u200b"]
)
def test_spellings_of_one_class(typed):
    assert class_name(typed) == "reach_side"


def test_spellings_of_one_subject_and_one_recording(study):
    (loaded,) = load(study, "shift.csv,1,2,a,José\n.\\SHIFT.csv,3,4,a,JOSE\u0301\n")
    assert (loaded.subjects, len(loaded.actions)) == ({"José"}, 2)


def test_overlaps_unreviewed_time_and_a_slight_overrun_are_kept(study):
    (loaded,) = load(study, "shift.csv,1,4,a\nshift.csv,2,5,a\nshift.csv,9,10.5,b\nshift.csv,6,3600,?\n")
    assert spans(loaded.actions) == [("a", 1, 4), ("a", 2, 5), ("b", 9, 10)]
    assert spans(loaded.unreviewed) == [("?", 6, 10)]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("shift.csv,20,25,a", "lies outside the recording, which runs from 0 s to 10 s"),
        ("shift.csv,5,2,a", "needs a start and a later end"),
        ("shift.csv,5,,a", "needs a start and a later end"),
        ("shift.csv,2,5,", "has times but no label"),
        ("shift.csv,soon,5,a", "'soon' in column 'start' is not a clear time"),
        (",2,5,a", "names no recording"),
        ("absent.csv,2,5,a", "absent.csv, which does not exist"),
        ("shift.csv,2,5,a,,ana", "names the person 'ana', who is not in view"),
        ("shift.csv,2,5,5,5,a,ana", "has 7 cells"),
        ("", "holds no labels"),
    ],
)
def test_a_bad_row_is_named(rows, message, study):
    with pytest.raises(RungwatchError, match=message):
        load(study, rows)


def test_times_in_another_unit_are_not_taken_for_whole_clips(study):
    (study / "labels.csv").write_text("recording,start_frame,end_frame,label\nshift.csv,30,60,a\n")
    with pytest.raises(RungwatchError, match="needs the columns 'start' and 'end'"):
        read_labels(study / "labels.csv")


def test_among_several_people_an_action_must_name_its_own(study):
    one = pl.read_csv(study / "shift.csv")
    pl.concat(one.with_columns(person=pl.lit(name)) for name in "12").write_csv(study / "shift.csv")
    with pytest.raises(RungwatchError, match="several people in view"):
        load(study, "shift.csv,1,2,a")
    assert load(study, "shift.csv,1,2,a,ana,2.0")[0].actions == (Span("a", 1, 2, "2", "ana"),)


def test_written_labels_read_back_with_the_user_s_own_columns(study):
    labels = [Label(str(study / "shift.csv"), "=sum(a1)", 1, 2.5, "@ana"), Label(str(study / "b.csv"), None)]
    path = study / "marks" / "labels.csv"
    write_labels(labels, path, [{"notes": "wet, cold"}, {}])
    assert "../shift.csv,1.0,2.5,'=sum(a1),'@ana" in path.read_text()
    read = read_labels(path)
    assert [Path(row.recording).resolve() for row in read] == [study / "shift.csv", study / "b.csv"]
    assert (spans(read), read[0].subject) == (spans(labels), "@ana")
    assert other_columns(path) == [{"notes": "wet, cold"}, {"notes": None}]


@pytest.mark.parametrize("names", ["Anfang,Ende", "t0,t1", "In,Out"])
def test_times_under_unknown_names_do_not_turn_a_recording_into_a_clip(names, study):
    (study / "labels.csv").write_text(f"recording,{names},label\nshift.csv,1,0:02.5,reach_side\n")
    with pytest.raises(RungwatchError, match="needs the columns 'start' and 'end'"):
        load_labelled(study / "labels.csv")


def test_a_table_typed_in_a_hurry(study):
    (study / "labels.csv").write_text(
        "File,Start,Finish,Label,Subject ID\n,(s),(mm:ss),,\n"
        "shift,1,2,reach_side,ana\nshift,3,4,ReachSide,ana\nshift,5,6,reach side,ana\n"
        "shift,7,8,Reach side.,ana\nTotal,16,20,,\n"
    )
    (loaded,) = load_labelled(study / "labels.csv")
    assert loaded.actions == tuple(Span("reach_side", at, at + 1, "1", "ana") for at in (1, 3, 5, 7))


def test_classes_that_differ_in_more_than_spelling_stay_apart(study):
    names = ["rung_1_11", "rung_11_1", "reach+", "reach"]
    (loaded,) = load(study, "".join(f"shift.csv,1,2,{name}\n" for name in names))
    assert [span.label for span in loaded.actions] == names


def test_forgotten_times_do_not_turn_a_long_recording_into_a_clip(study):
    rows = "shift.csv,1,2,reach_side\nshift.csv,,,carry_up\n"
    assert load(study, rows)[0].is_clip
    pl.read_csv(study / "shift.csv").with_columns(pl.col("time") * 4).write_csv(study / "shift.csv")
    with pytest.raises(RungwatchError, match=r"a 'carry_up' in .* has no times"):
        load(study, rows)


def test_unreviewed_time_of_an_unknown_person_is_everybody_s(study):
    (loaded,) = load(study, "shift.csv,1,2,?,,ana\nshift.csv,3,4,?,,1\n")
    assert loaded.unreviewed == (Span("?", 1, 2), Span("?", 3, 4, "1"))
    assert "No track is named 'ana'" in loaded.recording.source.notes[0]


@pytest.mark.parametrize("label", ["?", "reach_side"])
def test_times_from_the_start_of_a_recording_with_a_unix_clock(label, study):
    pl.read_csv(study / "shift.csv").with_columns(pl.col("time") + 1.7e9).write_csv(study / "shift.csv")
    with pytest.raises(RungwatchError, match="add 1700000000"):
        load(study, f"shift.csv,1,2,{label}\n")


def test_minutes_that_a_spreadsheet_took_for_hours(study):
    with pytest.raises(RungwatchError, match="takes 1:12 for hours and minutes"):
        load(study, "shift.csv,00:02:00,00:05:00,reach_side\n")


def test_a_scan_s_events_are_not_taken_for_the_truth(study):
    (study / "events.csv").write_text(
        "recording,person,label,start,end,score,unsafe\nshift.csv,1,reach_side,1,2,0.8,true\n"
    )
    with pytest.raises(RungwatchError, match="holds a scan's events"):
        load_labelled(study / "events.csv")


@pytest.mark.parametrize(("subject", "start"), [("ana", b"recording"), ("José", b"\xef\xbb\xbfrecording")])
def test_labels_with_accents_are_marked_as_utf_8_for_excel(subject, start, tmp_path):
    labels = [Label(str(tmp_path / "a.csv"), "reach_side", 1, 2, subject)]
    write_labels(labels, tmp_path / "labels.csv")
    assert (tmp_path / "labels.csv").read_bytes().startswith(start)
    assert read_labels(tmp_path / "labels.csv") == labels


def test_a_misplaced_decimal_point_is_pointed_out(study):
    (loaded,) = load(study, "shift.csv,1,2,reach\nshift.csv,3,4,reach\nshift.csv,0.85,9.5,reach\n")
    (note,) = loaded.recording.source.notes
    assert "to 9.5 s is far longer than the usual 1.0 s" in note
