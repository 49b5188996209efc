import shutil
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl
import pytest

from rungwatch import RungwatchError, wearables
from rungwatch.wearables.alignment import align
from rungwatch.wearables.channels import Channel, parse_channel
from rungwatch.wearables.readers import find_recordings, read_signals, vtt
from rungwatch.wearables.signals import Signals
from rungwatch.wearables.simulation import simulate_shift

E4 = {
    "ACC": (32, np.tile([0, 32, 64], 32 * 30)),
    "HR": (1, np.arange(60.0, 80)),
    "EDA": (4, np.full(120, 0.5)),
}
ZEPHYR = "Time,HR,BR,SkinTemp,Posture,Activity\n" + "".join(
    f"04/03/2026 10:00:{second:02}.000,{0 if second == 3 else 70 + second},15.5,-3276.8,5,0.1\n"
    for second in range(30)
)
X, HR = Channel("wrist", "acc", "x"), Channel("wrist", "hr")


def written(path, text):
    path.write_text(text)
    return path


@pytest.mark.parametrize(
    "name", ["left_arm_acc_x", "Left Arm AccX", "left_arm_Ax_g", "LeftArm.Accel.X (m/s²)"]
)
def test_spellings_of_a_channel(name):
    assert parse_channel(name) == Channel("left_arm", "acc", "x")


@pytest.mark.parametrize(
    "text",
    [
        "time,wrist_acc_x\n0,1.5\n0.5,2.5\n1,3.5\n",
        "Export of 4 March\n\nTime;Wrist Acc X\n0;1,5\n\n0,5;2,5\n1;3,5\n",
        "time_ms,wrist_acc_x,label,subject\n0,1.5,1,7\n500,2.5,1,7\n1000,3.5,2,7\n",
        "time,wrist_acc_x\n1,3.5\n0.5,2.5\n0,1.5\n",
        "time,wrist_acc_x\n0,1.5\n1,3.5\n0.5,2.5\n",
        "datetime,wrist_acc_x\n2026-03-04 10:00:00,1.5\n2026-03-04 10:00:00.5,2.5\n2026-03-04 10:00:01,3.5\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text):
    channels = read_signals(written(tmp_path / "a.csv", text)).channels
    assert list(channels) == [X]
    assert channels[X].clock.times.tolist() == [0, 0.5, 1]
    assert channels[X].values.tolist() == [1.5, 2.5, 3.5]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,wrist_acc_x\n0,1\n", "no column 'time'"),
        ("time,label\n0,walk\n", "no sensor columns"),
        ("time,wrist_acc_x,Wrist Accel X\n0,1,1\n", "both hold wrist_acc_x"),
        ("time,wrist_acc_x\n0,1\n9,1\n1,1\n", "runs back from 9 s to 1 s"),
        ("time,wrist_acc_x\n", "no rows"),
        ("time,left_shoulder_x,left_knee_x\n0,1,1\n", "holds a skeleton"),
        ("time,wrist_acc_x,hr\n0,1 g,60\n1,2 g,60\n", "'1 g' is not a number"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(tmp_path, text, cause):
    with pytest.raises(RungwatchError, match=f"a.csv.*{cause}"):
        read_signals(written(tmp_path / "a.csv", text))


@pytest.mark.parametrize("is_zipped", [False, True])
@pytest.mark.parametrize(
    "spell", [str, lambda unix: f"{datetime.fromtimestamp(unix, UTC):%Y-%m-%d %H:%M:%S}"]
)
def test_e4_sessions(tmp_path, write_e4, spell, is_zipped):
    path = write_e4(tmp_path / "session", E4, spell)
    signals = read_signals(shutil.make_archive(path, "zip", path) if is_zipped else path)
    assert signals.zero == datetime.fromtimestamp(1_700_000_000, UTC)
    assert [signals.channels[X._replace(axis=axis)].values[0] for axis in "xyz"] == [0, 0.5, 1]
    assert signals.channels[HR].clock.times[:2].tolist() == [10, 11]
    (stretch,) = align(signals, [X, HR], 4)
    assert stretch.start == 10
    assert stretch.values[1, :3].tolist() == [60, 60.25, 60.5]


@pytest.mark.parametrize(
    "text",
    [
        "Heart rate\n\n1700000000\n\n1.0\n60.5\n61\n",
        "1700000000,\n1.0,\n60.5,\n61,\n",
        "1700000000,00\r\n1,00\r\n60,5\r\n61\r\n",
    ],
)
def test_an_e4_file_that_a_spreadsheet_saved(tmp_path, text):
    (tmp_path / "hr.csv").write_bytes(text.encode())
    assert read_signals(tmp_path).channels[HR].values.tolist() == [60.5, 61]


def test_damaged_e4_sessions_are_refused(tmp_path, write_e4):
    with pytest.raises(RungwatchError, match="cannot be unpacked"):
        read_signals(written(tmp_path / "a.zip", "not a zip"))
    folder = write_e4(tmp_path / "session", E4)
    written(folder / "HR.csv", "71\n72\n73\n")
    with pytest.raises(RungwatchError, match=r"HR\.csv: begins with '71' and '72'"):
        read_signals(folder)


def test_a_zephyr_is_dated_day_first_and_its_stand_in_numbers_are_missing(tmp_path):
    signals = read_signals(written(tmp_path / "a_Summary.csv", ZEPHYR))
    assert signals.zero == datetime(2026, 3, 4, 10)
    assert Channel("chest", "temp") not in signals.channels
    assert signals.channels[Channel("chest", "hr")].values[:4].tolist() == [70, 71, 72, 74]


def test_a_zephyr_and_an_e4_are_lined_up_by_the_time_zone(tmp_path, write_e4):
    folder = write_e4(tmp_path / "worn", E4, start=datetime(2026, 3, 4, 7, 59, 55, tzinfo=UTC).timestamp())
    written(folder / "a_Summary.csv", ZEPHYR)
    with pytest.raises(RungwatchError, match="--timezone"):
        read_signals(folder)
    channels = read_signals(folder, ZoneInfo("Europe/Helsinki")).channels
    assert (channels[X].clock.times[0], channels[Channel("chest", "br")].clock.times[0]) == (0, 5)


def test_a_folder_stands_for_its_recordings(tmp_path, write_e4):
    for name in ("a.csv", "b.csv"):
        written(tmp_path / name, "time,wrist_acc_x\n0,1\n")
    written(tmp_path / "labels.csv", "recording,start,end,label\na.csv,,,walk\n")
    write_e4(tmp_path / "session", E4)
    assert find_recordings([tmp_path]) == [str(tmp_path / name) for name in ("a.csv", "b.csv", "session")]


@pytest.mark.parametrize("hole", ["rows", "empty cells", "zeros"])
def test_gaps_stay_gaps(hole):
    table = simulate_shift([("walking", 30)])
    is_lost = pl.col("time").is_between(10, 20, "none")
    fill = (
        pl.when(is_lost).then(0.0 if hole == "zeros" else None).otherwise(pl.col("^wrist_acc.*$")).name.keep()
    )
    table = table.filter(~is_lost) if hole == "rows" else table.with_columns(fill)
    signals = Signals.from_arrays(
        "a", table["time"].to_numpy(), {c.name: c.to_numpy() for c in table.drop("time")}
    )
    stretches = align(signals, list(signals.channels), 25)
    assert [(s.start, round(s.end, 1)) for s in stretches] == [(0, 10), (20, 30)]


def test_a_moment_of_zeros_is_no_gap():
    reading = np.repeat([1.0, 0, 1], 25)
    signals = Signals.from_arrays("a", np.arange(75) / 25, {f"wrist_acc_{axis}": reading for axis in "xyz"})
    assert len(signals.channels[X].values) == 75


def test_lowering_the_rate_keeps_movement_and_removes_vibration():
    time = np.arange(0, 10, 1 / 103)
    signals = Signals.from_arrays(
        "a", time, {"wrist_acc_x": np.sin(4 * np.pi * time) + np.sin(2 * np.pi * 24 * time)}
    )
    (stretch,) = align(signals, [X], 25)
    expected = np.sin(4 * np.pi * np.arange(stretch.values.shape[1]) / 25)
    assert np.abs(stretch.values[0] - expected)[5:-5].max() < 0.05


@pytest.fixture(scope="module")
def coniot_folder(tmp_path_factory):
    """Simulated motion in VTT-ConIoT's files: two subjects, two kinds of painting, hands up and walking."""
    folder = tmp_path_factory.mktemp("coniot")
    for inner in ("IMU", "Keypoint"):
        (folder / inner).mkdir()
    for user in (1, 10):
        for number, name in ((1, "painting"), (2, "climbing"), (9, "hands_up"), (14, "walking")):
            table = simulate_shift([(name, 9)], user, ("hand", "back"), 100)
            columns = {"datetime": [f"0 days 00:00:{time:09.6f}" for time in table["time"]]}
            for place in ("hand", "back"):
                columns |= {
                    f"{place}_{extra}": np.arange(900) for extra in ("index", "ts", "mbar", "tot_g", "Mx_uT")
                }
                columns |= {f"{place}_A{axis}_g": 2 * table[f"{place}_acc_{axis}"] for axis in "xyz"}
                columns |= {f"{place}_G{axis}_dps": 57.3 * table[f"{place}_gyro_{axis}"] for axis in "xyz"}
            pl.DataFrame(columns).write_csv(folder / f"IMU/activity_{number}_user_{user}_combined.csv")
            pose = {"frame_number": np.arange(225), "timestamp": 40.0 * np.arange(225)}
            for joint in range(17):
                sway = number * joint * np.sin(np.arange(225) / 4 + user)
                pose |= {
                    f"x{joint}": 50 * user + sway,
                    f"y{joint}": 20.0 * joint + 0 * sway,
                    f"prob{joint}": 0 * sway + 2,
                }
            pl.DataFrame(pose).write_csv(
                folder / f"Keypoint/Subject_{user:02}_Task_{number}.m2ts_keyPoints.csv"
            )
    return folder


def test_coniot_names_give_labels_and_subjects(coniot_folder):
    labels = vtt.folder_labels(coniot_folder)
    assert [row.label for row in labels] == [
        "roll_painting",
        "spraying_paint",
        "hands_up_high",
        "walk_straight",
    ] * 2
    assert {row.subject for row in labels} == {"user_01", "user_10"}
    assert {c.sensor for c in read_signals(labels[0].recording).channels} == {
        "acc",
        "gyro",
        "mag",
        "baro",
        "pose",
    }


@pytest.mark.parametrize(
    ("target", "sensors", "classes"),
    [
        ("task", (), ["hands_up", "painting", "walking"]),
        ("recommended", (), ["not_recommended", "recommended"]),
        ("activity", ["pose"], ["hands_up_high", "roll_painting", "spraying_paint", "walk_straight"]),
    ],
)
def test_coniot_targets(coniot_folder, target, sensors, classes):
    settings = wearables.Settings("coniot", "extra_trees", target=target, sensors=sensors)
    result = wearables.evaluate(coniot_folder, settings).result
    assert result.classes == classes
    assert result.accuracy > 0.9


def test_a_coniot_folder_is_classified_by_trial_and_worker(coniot_folder):
    model = wearables.train(coniot_folder, wearables.Settings("coniot")).model
    assert (model.recipe.rate, len(model.recipe.feature_names())) == (100, 2 * 7 * 7)
    sheets = wearables.timesheets(wearables.predict(model, coniot_folder))
    assert {sheet.worker: round(sheet.not_recommended) for sheet in sheets} == {"user_01": 9, "user_10": 9}


def test_real_e4_files_with_both_spellings_of_time(shared):
    for path in (shared / "samples/empatica_e4", shared / "data/e4/S03_stress.zip"):
        channels = read_signals(path).channels
        assert channels[HR].clock.times[0] == 10
        gravity = np.linalg.norm([channels[X._replace(axis=axis)].values for axis in "xyz"], axis=0)
        assert np.median(gravity) == pytest.approx(1, abs=0.05)
