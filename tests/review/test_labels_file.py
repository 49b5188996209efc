import pytest

from rungwatch import Label, ReadOptions, RungwatchError, read_labels
from rungwatch.review.labelling.labels_file import Edit, LabelsFile
from rungwatch.review.labelling.plan import plan

TYPED = """Recording;Start;End;Label;Subject;Notes
other.csv;9;10;Climb Up;Ana;second
shift.csv;0:01,5;2,5;Reach Side;Ana;wet rung
other.csv;1;2;climb up;ana;first
"""


def test_an_edit_keeps_other_recordings_and_the_users_own_columns(tmp_path):
    (path := tmp_path / "labels.csv").write_text(TYPED)
    file, name = LabelsFile(path, ReadOptions()), str(tmp_path / "shift.csv")
    (old,) = file.rows_of(name)
    file.apply([Edit([old], [Label(name, "carry_up", 2, 3, "Ana"), Label(name, "?", 0, 2)])])
    assert path.read_text().splitlines() == [
        "recording,start,end,label,subject,Notes",
        "other.csv,9.0,10.0,climb_up,Ana,second",
        "shift.csv,0.0,2.0,?,,",
        "shift.csv,2.0,3.0,carry_up,Ana,wet rung",
        "other.csv,1.0,2.0,climb_up,Ana,first",
    ]


def test_a_change_made_meanwhile_by_another_program_is_kept(tmp_path):
    file, name = LabelsFile(path := tmp_path / "labels.csv", ReadOptions()), str(tmp_path / "shift.csv")
    file.apply([Edit([], [Label(name, "a", 1, 2)])])
    path.write_text(path.read_text() + "shift.csv,3,4,b,\n")
    file.apply([Edit([], [Label(name, "c", 5, 6), Label(name, "a", 1, 2)])])
    assert [row.label for row in read_labels(path)] == ["a", "b", "c"]


@pytest.mark.parametrize(
    "text",
    [
        "time,head_x\n0,1\n",
        "recording,start,end,label\nshift.csv,5,4,a\n",
        "recording,person,label,start,end,score,unsafe\nshift.csv,1,a,1,2,0.9,true\n",
    ],
    ids=["a recording", "a bad row", "a scan's events"],
)
def test_a_file_that_is_no_labels_table_is_refused_and_left_alone(rungwatch, shift, text):
    (path := shift.parent / "mine.csv").write_text(text)
    done = rungwatch("label", shift, "-o", path, "--no-browser", timeout=300)
    assert done.returncode == 1
    assert "mine.csv" in done.stderr
    assert path.read_text() == text


def test_the_labels_go_beside_a_file_inside_a_folder_or_into_the_table_that_is_named(shift):
    labels, options = shift.parent / "labels.csv", ReadOptions()
    assert (
        plan([str(shift)], None, options)
        == plan([str(shift.parent)], None, options)
        == ([str(shift)], labels)
    )
    (table := shift.parent / "mine.csv").write_text("recording,start,end,label\nshift.csv,1,2,a\n")
    assert plan([str(table)], None, options) == ([str(shift)], table)
    with pytest.raises(RungwatchError, match="edited in place"):
        plan([str(table)], labels, options)
