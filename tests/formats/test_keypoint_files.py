"""What is particular to NTU's files and to each JSON format."""

import json

import format_writers as write
import numpy as np
import pytest

from rungwatch import ReadOptions, RungwatchError, read_recording
from rungwatch.capture.json_files import read_json

OPTIONS = ReadOptions(fps=30)


def rewrite(path, change):
    path.write_text(json.dumps(change(json.loads(path.read_text())), indent="\t"))
    return path


def test_ntu_with_nobody_two_bodies_and_stray_space(body, tmp_path):
    path = write.ntu(body[:2], tmp_path)
    lines = path.read_text().splitlines()
    first, second = lines[2:29], ["72057594037931102" + lines[30][17:], *lines[31:]]
    path.write_text(" \n".join(["3", "0", "", "2", *first, *second, "1", *first[:9], "", *first[9:]]))
    recording = read_recording(path)
    assert recording.person.tolist() == ["", "72057594037931101", "72057594037931102", "72057594037931101"]
    np.testing.assert_allclose(recording.time, np.array([0, 1, 1, 2]) / 30)
    np.testing.assert_allclose(recording.seen()[1:], body[[0, 1, 0]], atol=1e-4)
    assert "30 frames a second" in recording.source.notes[0]


def test_ntu_frames_that_straddle_blocks(body_3d, tmp_path):
    body = np.tile(body_3d, (3000 // len(body_3d) + 1, 1, 1))
    np.testing.assert_allclose(read_recording(write.ntu(body, tmp_path)).seen(), body, atol=1e-4)


def test_a_cut_off_ntu_file_is_refused(body, tmp_path):
    path = write.ntu(body, tmp_path)
    path.write_text(path.read_text()[:-3000])
    with pytest.raises(RungwatchError, match="cut off"):
        read_recording(path)


def test_azure_keeps_its_identities_and_empty_frames(body, tmp_path):
    def emptied(content):
        content["frames"][0]["bodies"] = []
        return content

    recording = read_recording(rewrite(write.azure(body[:3], tmp_path), emptied))
    assert (recording.person.tolist(), recording.source.layout) == (["", "7", "7"], "azure")


def test_mmpose_s_demo_scripts_name_their_joints_and_count_from_one(body_2d, tmp_path):
    def as_demo(frames):
        names = {"keypoint_id2name": dict(enumerate(["nose", *write.COCO[1:]]))}
        return {
            "meta_info": names,
            "instance_info": [one | {"frame_id": one["frame_id"] + 1} for one in frames],
        }

    recording = read_recording(rewrite(write.mmpose(body_2d[:9], tmp_path), as_demo), OPTIONS)
    np.testing.assert_allclose(recording.seen(), body_2d[:9], atol=1e-3)
    assert recording.time[0] == 0


def test_alphapose_s_own_tracks_are_kept(body_2d, tmp_path):
    path = rewrite(write.alphapose(body_2d[:9], tmp_path), lambda found: [one | {"idx": 4} for one in found])
    assert read_recording(path, OPTIONS).people == ["4"]


def test_faint_guesses_in_coco_results_are_nobody(body_2d, tmp_path):
    path = write.coco(body_2d[:9], tmp_path)
    rewrite(path, lambda found: found + [one | {"score": 0.05, "keypoints": [5, 9, 1] * 17} for one in found])
    assert len(read_recording(path, OPTIONS)) == 9


def test_python_s_nan_is_an_unseen_joint(body_2d, tmp_path):
    body = body_2d[:9].copy()
    body[4, 5] = np.nan
    np.testing.assert_allclose(read_recording(write.mmpose(body, tmp_path), OPTIONS).seen(), body, atol=1e-3)


def test_frames_of_two_videos_in_one_folder_are_refused(body_2d, tmp_path):
    folder = write.openpose(body_2d[:3], tmp_path)
    min(folder.iterdir()).rename(folder / "yard_000000000000_keypoints.json")
    with pytest.raises(RungwatchError, match="Give each video a folder of its own"):
        read_recording(folder, OPTIONS)


def test_indentation_does_not_count_towards_the_size_limit(tmp_path):
    content = ["a  b"] * 300_000
    (tmp_path / "list.json").write_text(json.dumps(content, indent=12))
    assert read_json(tmp_path / "list.json", list, "a list", limit=2**22) == content
    with pytest.raises(RungwatchError, match="over 1 MiB"):
        read_json(tmp_path / "list.json", list, "a list", limit=2**20)
