"""`info` and `convert`, and the folders that every command takes."""

from pathlib import Path

import format_writers as write
import numpy as np
import pytest

from rungwatch import read_recording
from rungwatch.capture.files import find_recordings


def test_info_tells_the_layout_rate_people_gaps_and_missing_joints(rungwatch, body_3d, tmp_path):
    body = body_3d[:300].copy()
    body[100:160], body[200:, 5] = np.nan, np.nan
    shown = rungwatch("info", write.kinect1_named(body, tmp_path), check=True).stdout
    for fact in (
        "kinect1, 20 joints, 3D",
        "30.0 a second",
        "'1' in 240 frames",
        "3.3 s to 5.3 s",
        "left_wrist 42%",
    ):
        assert fact in shown
    assert "Note: Time stamps were read as ms" in shown
    assert "Problem" not in shown


def test_info_on_a_folder_names_each_recording_s_problem(rungwatch, body, tmp_path):
    write.table(body * 2.5, tmp_path)
    write.kinect1_bare(body, tmp_path)
    write.bvh(body, tmp_path).write_text("HIERARCHY\n")
    shown = rungwatch("info", tmp_path, check=True).stdout
    assert "table.csv: The scale is implausible" in shown
    assert "kinect1.txt: Other commands will need the rate" in shown
    assert "kinect.bvh: is not a usable BVH file" in shown


def test_info_checks_labels_against_their_recordings(rungwatch, body, tmp_path):
    write.table(body, tmp_path)
    (tmp_path / "labels.csv").write_text("recording,start,end,label\ntable.csv,40,41,Reach Side\n")
    shown = rungwatch("info", tmp_path / "labels.csv", check=True).stdout
    for fact in ("reach_side (1)", "lies outside the recording", "only one example"):
        assert fact in shown


def test_info_describes_a_model_and_writes_its_page(rungwatch, ladder_model_file, tmp_path):
    shown = rungwatch("info", ladder_model_file, "--report", tmp_path / "model.html", check=True).stdout
    assert "learned method" in shown
    assert ["reach_side", "yes"] in [line.split()[:2] for line in shown.splitlines()]
    assert "reach_side" in (tmp_path / "model.html").read_text(encoding="utf-8")


def test_info_asks_for_an_image_size_and_tells_the_rest(rungwatch, body_2d, tmp_path):
    shown = rungwatch("info", write.mediapipe(body_2d[:30], tmp_path), check=True).stdout
    for fact in ("mediapipe, 33 joints, 2D", "30 frames", "--fps", "--frame-size"):
        assert fact in shown


def test_convert_asks_for_the_rate_and_then_writes_the_table(rungwatch, body, tmp_path):
    source, output = write.spaced_names(body, tmp_path), tmp_path / "out" / "clip.csv"
    refused = rungwatch("convert", source, "-o", output)
    assert (refused.returncode, output.exists()) == (1, False)
    assert "--fps" in refused.stderr

    assert "read as cm" in rungwatch("convert", source, "-o", output, "--fps", 30, check=True).stderr
    assert output.read_text().startswith("time,person,head_x,head_y,head_z,left_shoulder_x,")
    np.testing.assert_allclose(read_recording(output).seen(), body, atol=1e-4)


def test_convert_spoils_neither_an_earlier_output_nor_its_input(rungwatch, body_3d, tmp_path):
    source, output = write.table(np.tile(body_3d, (30, 1, 1)), tmp_path), tmp_path / "kept.csv"
    with source.open("a") as file:
        file.write("0" + ",1" * 39 + "\n")
    output.write_text("earlier")
    assert "time runs backwards" in rungwatch("convert", source, "-o", output).stderr
    assert rungwatch("convert", source, "-o", source).returncode == 1
    assert (output.read_text(), sorted(tmp_path.iterdir())) == ("earlier", [output, source])


def test_a_wrong_option_is_wrong_usage(rungwatch):
    done = rungwatch("info", "clip.csv", "--layout", "kinect9")
    assert done.returncode == 2
    assert "kinect2" in done.stderr


def test_a_folder_s_recordings_are_found_in_natural_order_without_its_labels(body, body_2d, tmp_path):
    write.labels_by_tool(tmp_path)
    write.openpose(body_2d[:3], tmp_path)
    write.uiprmd(body, tmp_path)
    write.coco(body_2d[:3], tmp_path).rename(tmp_path / "person_keypoints.json")
    for name in ("part10.csv", "part2.csv", "._part2.csv"):
        write.table(body, tmp_path).rename(tmp_path / name)
    (tmp_path / "README.txt").write_text("Recorded on Monday.")
    found = [Path(path).name for path in find_recordings(tmp_path)]
    assert found == ["m01_positions.txt", "part2.csv", "part10.csv", "person_keypoints.json", "openpose25"]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_labels_are_neither_written_over_nor_listed_as_a_recording(encoding, rungwatch, body, tmp_path):
    labels, content = tmp_path / "labels.csv", "file,start,end,class\na.csv,1,2,échelle\n".encode(encoding)
    labels.write_bytes(content)
    recording = write.table(body, tmp_path)
    done = rungwatch("convert", recording, "-o", labels)
    assert (done.returncode, labels.read_bytes()) == (1, content)
    assert "holds labels" in done.stderr
    assert find_recordings(tmp_path) == [str(recording)]


def test_a_model_in_the_place_of_labels_is_named(rungwatch, ladder_model_file):
    assert "is a model, where a recording or labels belong" in rungwatch("evaluate", ladder_model_file).stderr
