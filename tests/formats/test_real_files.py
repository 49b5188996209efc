"""Files as other tools really wrote them."""

import numpy as np
import pytest

from rungwatch import ReadOptions, load_labelled, read_labels, read_recording
from rungwatch.capture.files.summary import summarise
from rungwatch.skeleton.body import ANKLES, HIPS, KNEES

OPTIONS = ReadOptions(fps=60, frame_size=(640, 480))


@pytest.mark.parametrize(
    ("name", "layout", "faces"),
    [
        ("bvh/02_01_daz.bvh", None, 1),
        ("bvh/35_01.bvh", None, 1),
        ("kinect_22/m01_s01_e01_positions.txt", "uiprmd", 1),
        ("kinect_22/m01_s01_e01_angles.txt", "uiprmd", 1),
        ("kinect_v1/msrc12_P1_1_10_p06_head.csv", "kinect1", -1),
        ("kinect_v1/utkinect_joints_s01_e02.txt", "kinect1", -1),
        ("kinect_v2/Ges01_wavehand.csv", "kinect2", -1),
        ("kinect_v2/joints.csv", "kinect2", -1),
    ],
)
def test_a_3d_skeleton_is_upright_life_sized_and_not_mirrored(name, layout, faces, shared):
    recording = read_recording(shared / "samples" / name, OPTIONS)
    summary, body = summarise([recording]), recording.seen()
    assert (recording.source.layout, recording.people, summary.problems) == (layout, ["1"], [])
    assert 1.5 < summary.height < 1.9

    forward = np.cross(body[:, HIPS[0]] - body[:, HIPS[1]], [0, 1, 0])
    assert np.sign(np.nanmean(forward[:, 2])) == faces
    if "left_foot" in recording.joints:
        ahead = recording.seen(["left_foot", "right_foot"]) - body[:, ANKLES]
    else:
        ahead = body[:, KNEES] - (body[:, HIPS] + body[:, ANKLES]) / 2
    assert np.nanmean(ahead * forward[:, None]) > 0


@pytest.mark.parametrize(
    ("name", "layout", "frames"),
    [
        ("alphapose/alphapose-results.json", "halpe26", 809),
        ("openpose_body25", "body25", 60),
        ("openpose_coco18", "coco18", 1),
    ],
)
def test_keypoints_are_upright_and_in_pixels(name, layout, frames, shared):
    summary = summarise([read_recording(shared / "samples" / name, OPTIONS)])
    assert (summary.source.layout, summary.dims, summary.problems) == (layout, 2, [])
    assert max(summary.people.values()) == summary.frames == frames
    assert 300 < summary.height < 700


def test_mediapipe_s_planks_fill_the_image(shared):
    recording = read_recording(shared / "samples/mediapipe/test_head.csv", OPTIONS)
    assert (recording.source.layout, recording.dims) == ("mediapipe", 2)
    assert 300 < summarise([recording]).height < 640


@pytest.mark.parametrize(
    ("name", "count", "first"),
    [
        ("audacity/canary.txt", 61, ("sil", 0, 0.77)),
        ("audacity/spinetail_extended.txt", 18, ("sp", 0.101, 0.368)),
        ("boris/aggregated_legacy.tsv", 18, ("s", 1.8, 8.125)),
        ("boris/tabular_legacy.csv", 4, ("s", 3.3, 7.75)),
        ("boris/tabular_legacy.tsv", 4, ("s", 3.3, 7.75)),
        ("labelstudio/timeline_webhook.json", 2, ("car", 0, 0.4)),
    ],
)
def test_a_tool_s_labels(name, count, first, shared):
    labels = read_labels(shared / "samples/labels" / name)
    assert len(labels) == count
    assert (labels[0].label, round(labels[0].start, 3), round(labels[0].end, 3)) == first
    assert "legacy" not in labels[0].recording


@pytest.mark.parametrize("name", ["readelan_example.eaf", "speach_test.eaf"])
def test_every_elan_annotation_has_a_time(name, shared):
    path = shared / "samples/labels/elan" / name
    labels = read_labels(path)
    assert len(labels) == path.read_text(encoding="utf-8").count("<ANNOTATION>")
    assert all(0 <= label.start < label.end for label in labels)


def test_a_real_study_loads_untouched(shared):
    loaded = load_labelled(shared / "data/utkinect/labels.csv")
    assert (len(loaded), sum(len(one.actions) for one in loaded)) == (20, 199)
    assert not any(one.recording.source.notes for one in loaded)
