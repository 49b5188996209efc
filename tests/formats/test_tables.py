"""Clocks, units, people and faults in tables of skeletons."""

from datetime import datetime, timedelta

import format_writers as write
import numpy as np
import polars as pl
import pytest
import xlsxwriter

from rungwatch import ReadOptions, RungwatchError, from_array, read_recording
from rungwatch.capture.files import read_chunks
from rungwatch.skeleton.body import BODY_JOINTS

FRAMES = np.arange(60)


@pytest.fixture
def read(tmp_path):
    def run(frame, **options):
        frame.write_csv(tmp_path / "table.csv")
        return read_recording(tmp_path / "table.csv", ReadOptions(**options))

    return run


def timed(body, name, stamps):
    return write.table_frame(body).drop("time").with_columns(pl.Series(name, stamps))


@pytest.mark.parametrize(
    ("name", "stamps", "first", "is_noted"),
    [
        ("time", 1.7e9 + FRAMES / 25, 1.7e9, False),
        ("Timestamp", 5000 + FRAMES * 40, 5, True),
        ("timestamp", 1_700_000_000_000 + FRAMES * 40, 1.7e9, True),
        ("RelativeTime", FRAMES * 400_000, 0, True),
        ("Time (ms)", FRAMES * 40, 0, False),
        ("timestamp_usec", FRAMES * 40_000, 0, False),
        ("time", [f"1:{2 + frame / 25:05.2f}" for frame in FRAMES], 62, False),
        ("time", [f"0 days 00:00:{frame / 25:09.6f}" for frame in FRAMES], 0, False),
        (
            "time",
            [f"23:59:{59 + f / 25:.2f}" if f < 25 else f"00:00:{f / 25 - 1:05.2f}" for f in FRAMES],
            86399,
            False,
        ),
    ],
)
def test_time_stamps_become_seconds(name, stamps, first, is_noted, body, read):
    recording = read(timed(body, name, stamps))
    np.testing.assert_allclose(recording.time - first, FRAMES / 25, atol=1e-4)
    assert bool(recording.source.notes) == is_noted


def test_dates_give_the_start(body, read):
    recording = read(
        timed(body, "DateTime", [f"2026-03-04 10:31:{2 + frame / 25:06.3f}" for frame in FRAMES])
    )
    assert recording.source.started == datetime(2026, 3, 4, 10, 31, 2)
    np.testing.assert_allclose(recording.time, FRAMES / 25, atol=1e-6)


@pytest.mark.parametrize("zero", [datetime(2026, 3, 4, 23, 59, 59), timedelta(0)])
def test_parquet_s_own_dates_and_durations(zero, body, tmp_path):
    stamps = [zero + timedelta(seconds=frame / 25) for frame in range(60)]
    timed(body, "time", stamps).write_parquet(tmp_path / "table.parquet")
    np.testing.assert_allclose(read_recording(tmp_path / "table.parquet").time, FRAMES / 25, atol=1e-6)


def test_worn_sensors_are_sent_to_their_own_command(read):
    columns = {f"wrist_{sensor}_{axis}": [1.0, 2.0] for sensor in ("acc", "gyro") for axis in "xyz"}
    with pytest.raises(RungwatchError, match="rungwatch wearables"):
        read(pl.DataFrame({"time": [0.0, 0.1]} | columns))


@pytest.mark.parametrize("name", ["frame", "time", "comment"])
def test_a_rate_that_cannot_be_known_is_asked_for(name, body, read):
    with pytest.raises(RungwatchError, match="--fps"):
        read(timed(body, name, FRAMES))
    assert read(timed(body, name, FRAMES), fps=20).time[-1] == 59 / 20


@pytest.mark.parametrize(
    ("stamps", "message"),
    [
        (FRAMES * 500, "--time-unit"),
        (46000 + FRAMES / 30 / 86400, "spreadsheet's days"),
        ([f"2026-03-04 10:31:{frame // 30:02}" for frame in FRAMES], "lost their fractions"),
        ([f"03/04/2026 10:31:{frame / 30:06.3f}" for frame in FRAMES], "either number could be the day"),
        (np.r_[FRAMES[:30], FRAMES[:30]] / 30, "time runs backwards"),
        ([None if frame == 7 else frame / 30 for frame in FRAMES], "row 8 has no time"),
    ],
)
def test_unusable_times_are_refused(stamps, message, body, read):
    with pytest.raises(RungwatchError, match=message):
        read(timed(body, "time", stamps))


@pytest.mark.parametrize(("factor", "note"), [(100, "read as cm"), (1000, "read as mm")])
def test_a_unit_is_told_from_the_size_of_the_body_and_noted(factor, note, body, read):
    recording = read(write.table_frame(body * factor))
    np.testing.assert_allclose(recording.seen(), body, atol=1e-4)
    assert note in recording.source.notes[0]


def test_an_unlikely_unit_is_asked_for(body, read):
    with pytest.raises(RungwatchError, match="--unit"):
        read(write.table_frame(body / 0.0254))
    np.testing.assert_allclose(read(write.table_frame(body / 0.0254), unit="in").seen(), body, atol=1e-4)


def test_y_down_is_turned_and_not_mirrored(body, read):
    np.testing.assert_allclose(read(write.table_frame(body * [-1, -1, 1])).seen(), body, atol=1e-4)


def test_someone_lying_down_is_not_stood_up(body, read):
    lying = body[..., [1, 0, 2]] * [1, -1, 1]
    np.testing.assert_allclose(read(write.table_frame(lying)).seen(), lying, atol=1e-4)
    np.testing.assert_allclose(read(write.table_frame(lying), up="x").seen(), body, atol=1e-4)


@pytest.mark.parametrize("flip", [[1, 1, 1], [1, -1, -1]], ids=["y up", "MediaPipe's world"])
def test_hip_centred_positions_are_refused(flip, body, read):
    centred = (body - body[:, 7:9].mean(axis=1, keepdims=True)) * flip
    with pytest.raises(RungwatchError, match="centred on the hips, so they cannot show a climb"):
        read(write.table_frame(centred))


def test_lifted_poses_that_were_set_on_the_floor_are_refused(body):
    names = ["pelvis", *BODY_JOINTS]
    poses = write.arranged(body, names)
    poses -= poses[:, :1]
    poses[..., 1] -= poses[..., 1].min(axis=1, keepdims=True)
    with pytest.raises(RungwatchError, match="cannot show a climb"):
        from_array(poses, names, fps=30)


def test_shares_of_the_image_need_its_size(body_2d, tmp_path):
    with pytest.raises(RungwatchError, match="--frame-size"):
        read_recording(write.mediapipe(body_2d[:9], tmp_path), ReadOptions(fps=30))


@pytest.mark.parametrize(
    ("dropped", "message"),
    [("^left_knee_.*$", "no joint 'left_knee'"), ("left_knee_z", "no column left_knee_z")],
)
def test_a_missing_joint_is_named(dropped, message, body, read):
    with pytest.raises(RungwatchError, match=message):
        read(write.table_frame(body).drop(dropped))


def test_rows_of_zeros_are_time_with_nobody(body, read):
    body[10:20] = 0
    recording = read(write.table_frame(body))
    assert len(recording) == 60
    assert np.isnan(recording.positions[10:20]).all()
    assert len(recording.of("1")) == 50


def test_tracking_states_in_words(body, read):
    states = ["Tracked", "Inferred", "NotTracked"] * 20
    seen = read(write.table_frame(body).with_columns(pl.Series("head_state", states))).seen()
    assert np.isnan(seen[:, 0, 0]).tolist() == [False, False, True] * 20


def test_a_file_cut_off_in_its_last_row_keeps_the_rest_and_says_so(body, tmp_path):
    path = write.table(body, tmp_path)
    path.write_bytes(path.read_bytes()[:-100])
    recording = read_recording(path)
    assert len(recording) == 59
    assert "cut off" in recording.source.notes[0]


def test_a_row_that_lacks_a_cell_is_refused(body, tmp_path):
    lines = write.table_frame(body).write_csv().splitlines()
    lines[9] = lines[9].partition(",")[2]
    (tmp_path / "table.csv").write_text("\n".join(lines))
    with pytest.raises(RungwatchError, match="row 10 has 39 cells"):
        read_recording(tmp_path / "table.csv")


def test_nameless_joints_of_an_ambiguous_count_need_a_layout(body, tmp_path):
    path = tmp_path / "bare.txt"
    np.savetxt(path, write.arranged(body, write.KINECT_2).reshape(60, -1))
    with pytest.raises(RungwatchError, match="--layout kinect2 or body25"):
        read_recording(path, ReadOptions(fps=30))
    np.testing.assert_allclose(
        read_recording(path, ReadOptions(fps=30, layout="kinect2")).seen(), body, atol=1e-4
    )


def test_long_form_in_any_order_and_spelling(body, tmp_path):
    frame = pl.read_csv(write.long_form(body, tmp_path)).sample(fraction=1, shuffle=True, seed=0)
    joint = pl.col("joint")
    frame = frame.with_columns(
        joint=pl.when(pl.col("time") > 1).then(joint.str.to_uppercase()).otherwise(joint)
    )
    frame.write_parquet(tmp_path / "long.parquet")
    np.testing.assert_allclose(read_recording(tmp_path / "long.parquet").seen(), body, atol=1e-4)


@pytest.fixture(scope="module")
def long_body(body_3d):
    """Enough for several blocks of text."""
    return np.tile(body_3d, (16000 // len(body_3d) + 1, 1, 1))[:16000]


def test_a_long_table_comes_in_pieces(long_body, tmp_path):
    chunks = list(read_chunks(write.table(long_body, tmp_path)))
    assert len(chunks) > 1
    np.testing.assert_allclose(np.concatenate([chunk.seen() for chunk in chunks]), long_body, atol=1e-4)


def test_long_form_in_order_of_time_comes_in_pieces(long_body, tmp_path, monkeypatch):
    monkeypatch.setattr("rungwatch.capture.files.formats.long.ROWS_AHEAD", 1000)
    chunks = list(read_chunks(write.long_form(long_body, tmp_path)))
    assert len(chunks) > 2
    np.testing.assert_allclose(np.concatenate([chunk.seen() for chunk in chunks]), long_body, atol=1e-4)


@pytest.mark.parametrize("is_named", [True, False])
def test_long_form_with_two_people(is_named, body, tmp_path):
    one = pl.read_csv(write.long_form(body, tmp_path)).with_columns(person=1)
    both = pl.concat([one, one.with_columns(pl.col("x") + 3, person=2)])
    (both if is_named else both.drop("person")).write_csv(tmp_path / "two.csv")
    recording = read_recording(tmp_path / "two.csv")
    np.testing.assert_allclose(recording.of("2").seen(), body + np.array([3, 0, 0]), atol=1e-4)


@pytest.mark.parametrize("frames", [60, 16000])
def test_people_may_be_listed_one_after_another(frames, long_body, read):
    bodies = {"ana": long_body[:frames], "ben": long_body[:frames] + np.array([3, 0, 0])}
    recording = read(
        pl.concat(write.table_frame(b).with_columns(person=pl.lit(name)) for name, b in bodies.items())
    )
    for name, body in bodies.items():
        np.testing.assert_allclose(recording.of(name).seen(), body, atol=1e-4)


@pytest.fixture(params=["csv", "xlsx"])
def read_rows(request, tmp_path):
    def run(rows):
        path = tmp_path / f"table.{request.param}"
        if request.param == "csv":
            path.write_text("".join(",".join(map(str, row)) + "\n" for row in rows), encoding="utf-8")
        else:
            with xlsxwriter.Workbook(path) as workbook:
                sheet = workbook.add_worksheet()
                for number, row in enumerate(rows):
                    sheet.write_row(number, 0, row)
        return read_recording(path)

    return run


def test_a_row_of_units_under_the_header_is_obeyed(body, read_rows):
    # At this size and rate, neither unit could be guessed.
    frame = timed(body * 300, "time", FRAMES * 500)
    units = ["[ms]" if name == "time" else "mm" for name in frame.columns]
    recording = read_rows([frame.columns, units, *frame.rows()])
    np.testing.assert_allclose(recording.seen(), body * 0.3, atol=1e-4)
    np.testing.assert_allclose(recording.time, FRAMES / 2)


def test_a_unit_that_is_not_known_is_not_ignored(body, read_rows):
    frame = write.table_frame(body)
    with pytest.raises(RungwatchError, match="'ft' is not a number"):
        read_rows([frame.columns, ["s" if name == "time" else "ft" for name in frame.columns], *frame.rows()])


@pytest.mark.parametrize("title", [None, "Total", ""])
def test_a_row_of_totals_is_no_frame(title, body, read_rows):
    frame = write.table_frame(body)
    first, *sums = (round(total, 2) for total in frame.sum().row(0))
    recording = read_rows([frame.columns, *frame.rows(), [first if title is None else title, *sums]])
    np.testing.assert_allclose(recording.seen(), body, atol=1e-4)
    assert recording.source.notes == ("A row of totals was left out.",)


def test_totals_that_no_spreadsheet_has_worked_out_yet(body, tmp_path):
    write.table_frame(body).write_excel(tmp_path / "table.xlsx", column_totals=True)
    assert len(read_recording(tmp_path / "table.xlsx")) == len(body)


@pytest.mark.parametrize("person", [{}, {"person": 1}])
def test_times_that_lost_their_digits_are_refused(person, body, read):
    with pytest.raises(RungwatchError, match="lost digits"):
        read(timed(body, "time", ["1.7E+09"] * 60).with_columns(**person))
    with pytest.raises(RungwatchError, match="lost digits"):
        read(timed(body, "time", 1_700_000_000 + FRAMES // 30).with_columns(**person), fps=30)
    assert len(read(timed(body, "time", (FRAMES / 30).round(1)).with_columns(**person))) == 60


def test_two_people_under_one_name_are_refused(body, read):
    both = pl.concat([write.table_frame(body), write.table_frame(body + 1)]).sort("time", maintain_order=True)
    with pytest.raises(RungwatchError, match="'ana' is in two places at once"):
        read(both.with_columns(person=pl.lit("ana")))
    assert read(both).people == ["1", "2"]


@pytest.mark.parametrize(("first", "late"), [(0, 0), (12, 12), (8981, 0), (1.7e9, 0)])
def test_a_date_marks_the_first_frame_of_a_clock_that_was_already_running(first, late, body, tmp_path):
    path = tmp_path / "gate_20240531_103000.csv"
    timed(body, "time", first + FRAMES / 25).write_csv(path)
    for start in (None, datetime(2025, 1, 2, 7)):
        zero = read_recording(path, ReadOptions(start=start)).source.started
        began = start or datetime(2024, 5, 31, 10, 30)
        assert zero + timedelta(seconds=first) == began + timedelta(seconds=late)
