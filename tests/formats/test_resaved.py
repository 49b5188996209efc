"""Tables as people and spreadsheets save them give the result of the clean file, or a clear message."""

import csv
import gzip
import io
import re
from datetime import time

import format_writers as write
import numpy as np
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from rungwatch import Label, RungwatchError, read_labels, read_recording
from rungwatch.tables import read_table

LABELS = [
    ["recording", "start", "end", "label", "subject"],
    ["shift1.csv", "12.4", "15.925", "reach_side", "josé"],
    ["clip07.bvh", "", "", "carry_up", "ben"],
    ["tidying.csv", "", "", "", "josé"],
    ["shift1.csv", "600", "3600", "?", "josé"],
]
HABITS = st.fixed_dictionaries(
    {
        "marks": st.sampled_from([",.", ";.", ";,", "\t.", "\t,", "|.", ",,"]),
        "encoding": st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le"]),
        "line_end": st.sampled_from(["\n", "\r\n", "\r"]),
        "case": st.sampled_from([str, str.upper, str.title]),
        "quoting": st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        "title": st.sampled_from([[], ["Site 4, east gate; Monday"], ["Ladder study", "", "Exported 2026"]]),
        "empty_row": st.sampled_from([None, "blank", "separators"]),
        "spaces": st.booleans(),
        "trailing_separator": st.booleans(),
        "final_line_end": st.booleans(),
        "row_numbers": st.booleans(),
        "reversed_columns": st.booleans(),
        "gzip": st.booleans(),
    }
)


def resaved(rows, path, habits):
    separator, mark = habits["marks"]
    header, *data = rows
    rows = [list(map(habits["case"], header))]
    rows += [[re.sub(r"(?<=\d)\.(?=\d)", mark, cell) for cell in row] for row in data]
    if habits["reversed_columns"]:
        rows = [row[::-1] for row in rows]
    if habits["row_numbers"]:
        rows = [[str(number - 1) if number else "", *row] for number, row in enumerate(rows)]
    if habits["spaces"]:
        rows = [[f" {cell} " for cell in row] for row in rows]
    if habits["trailing_separator"]:
        rows = [[*row, ""] for row in rows]
    if habits["empty_row"]:
        for at in (len(rows), 3, 1):
            rows.insert(at, [] if habits["empty_row"] == "blank" else [""] * len(rows[0]))
    text = io.StringIO()
    writer = csv.writer(
        text, delimiter=separator, lineterminator=habits["line_end"], quoting=habits["quoting"]
    )
    writer.writerows([[line] if line else [] for line in habits["title"]] + rows)
    content = text.getvalue().removesuffix("" if habits["final_line_end"] else habits["line_end"])
    content = content.encode(habits["encoding"])
    path.write_bytes(gzip.compress(content) if habits["gzip"] else content)
    return path


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("resaved")


@settings(max_examples=120, derandomize=True, deadline=None, database=None)
@given(habits=HABITS)
def test_a_resaved_recording_table_is_the_same_recording(habits, body_3d, folder):
    body = body_3d[:12].copy()
    body[4, 12] = body[11, 12] = np.nan
    rows = list(csv.reader(write.table_frame(body).write_csv().splitlines()))
    recording = read_recording(resaved(rows, folder / "table.csv", habits))
    np.testing.assert_allclose(recording.seen(), body, atol=1e-4)
    np.testing.assert_allclose(recording.time, np.arange(12) / 30, atol=1e-5)


@settings(max_examples=120, derandomize=True, deadline=None, database=None)
@given(habits=HABITS)
def test_a_resaved_labels_table_gives_the_same_labels(habits, folder):
    assert read_labels(resaved(LABELS, folder / "labels.csv", habits)) == [
        Label(str(folder / "shift1.csv"), "reach_side", 12.4, 15.925, "josé"),
        Label(str(folder / "clip07.bvh"), "carry_up", subject="ben"),
        Label(str(folder / "tidying.csv"), None, subject="josé"),
        Label(str(folder / "shift1.csv"), "?", 600, 3600, "josé"),
    ]


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "sep=;\n" + text.replace(",", ";"),
        lambda text: "# " + text,
        lambda text: "# " + text.replace(",", " "),
        lambda text: text.replace(",", "   "),
        lambda text: "# made by the logger\n" + text + "# the end\n",
        lambda text: text.replace("\n1.0,", "\n" + text.partition("\n")[0] + "\n1.0,"),
        lambda text: re.sub(r"(?<=,)-", "\u2212", text),
    ],
    ids=["sep line", "savetxt", "savetxt with spaces", "aligned", "comments", "header again", "minus sign"],
)
def test_other_programs_habits(change, body, tmp_path):
    (tmp_path / "table.txt").write_text(change(write.table_frame(body).write_csv()), encoding="utf-8")
    np.testing.assert_allclose(read_recording(tmp_path / "table.txt").seen(), body, atol=1e-4)


def test_a_workbook_with_a_cover_sheet_a_title_and_times_of_day(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "labels.xlsx") as workbook:
        workbook.add_worksheet("Read me").write_row(0, 0, ["Marked on", "Monday"])
        sheet, minutes = workbook.add_worksheet(), workbook.add_format({"num_format": "mm:ss.0"})
        sheet.write(0, 0, "Ladder study")
        sheet.write_row(2, 1, ["Recording", "Start", "End", "Label", "Person"])
        sheet.write_row(3, 1, ["a.csv", 1.5, "0:03.5", "Reach Side", 2])
        sheet.write_row(5, 1, ["a.csv", None, None, "reach side "])
        sheet.write_datetime(5, 2, time(0, 1, 12, 500000), minutes)
        sheet.write_datetime(5, 3, time(0, 1, 15), minutes)
    found = [(row.label, row.start, row.end, row.person) for row in read_labels(tmp_path / "labels.xlsx")]
    assert found == [("reach_side", 1.5, 3.5, "2"), ("reach_side", 72.5, 75, None)]


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1 234,5", "2,25"], [1234.5, 2.25]),
        (["1.234,5", "2,25"], [1234.5, 2.25]),
        (["1,234.5", "2.25"], [1234.5, 2.25]),
        (["1,234", "2,25"], [1.234, 2.25]),
        (["NA", "1e-3"], [None, 0.001]),
    ],
)
def test_numbers_as_they_are_spelled(cells, numbers, tmp_path):
    (tmp_path / "t.csv").write_text("name;value\n" + "".join(f"a;{cell}\n" for cell in cells))
    assert read_table(tmp_path / "t.csv").read(["value"], ["name"])["value"].to_list() == numbers


def test_a_number_that_could_be_either_is_not_guessed(tmp_path):
    (tmp_path / "t.csv").write_text("name;value\na;0.5\nb;2.25\nc;1,234\n")
    with pytest.raises(
        RungwatchError, match=r"row 4, column 'value', '1,234' could be a fraction or thousands"
    ):
        read_table(tmp_path / "t.csv").read(["value"])


def test_a_windows_code_page_is_refused_with_the_fix(tmp_path):
    (tmp_path / "labels.csv").write_bytes("\n".join(map(",".join, LABELS)).encode("cp1252"))
    with pytest.raises(RungwatchError, match="CSV UTF-8"):
        read_labels(tmp_path / "labels.csv")
