"""The same motion gives the same joints and the same events in every format."""

from functools import partial

import format_writers as write
import numpy as np
import pytest

import rungwatch
from rungwatch import ReadOptions, from_array, read_recording, write_recording
from rungwatch.skeleton.body import BODY_JOINTS
from rungwatch.skeleton.layouts import LAYOUTS

OPTIONS = ReadOptions(fps=write.FPS, frame_size=write.FRAME_SIZE)
CASES = [
    pytest.param(writer, fixture, id=f"{writer.__name__}-{fixture[-2:]}")
    for writers, fixture in ((write.SPATIAL, "body_3d"), (write.FLAT, "body_2d"))
    for writer in writers
]


@pytest.mark.parametrize(("writer", "fixture"), CASES)
def test_a_format_gives_the_joints_and_events_of_the_motion(writer, fixture, request, tmp_path, ladder_model):
    body = request.getfixturevalue(fixture)
    path = writer(body, tmp_path)

    recording = read_recording(path, OPTIONS)
    np.testing.assert_allclose(recording.seen(), body, atol=1e-3)
    np.testing.assert_allclose(recording.time, np.arange(len(body)) / write.FPS, atol=1e-5)
    assert len(recording.people) == 1

    expected = rungwatch.scan(ladder_model, from_array(body, BODY_JOINTS, fps=write.FPS)).events
    found = rungwatch.scan(ladder_model, path, options=OPTIONS).events
    assert expected
    assert [event.label for event in found] == [event.label for event in expected]
    bounds = [[(event.start, event.end) for event in events] for events in (found, expected)]
    np.testing.assert_allclose(*bounds, atol=1 / write.FPS)


@pytest.mark.parametrize("rig", write.RIGS)
def test_each_rig_names_the_same_joints(rig, body, tmp_path):
    np.testing.assert_allclose(read_recording(write.bvh(body, tmp_path, rig)).seen(), body, atol=1e-3)


@pytest.mark.parametrize("suffix", [".csv", ".csv.gz", ".parquet"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_recording_table_keeps_every_joint(layout, suffix, body, tmp_path):
    names = ["head" if name == "nose" else name for name in LAYOUTS[layout]]
    poses = write.arranged(body, names) + np.arange(len(names))[:, None] / 1000
    poses[5, 3] = np.nan
    confidence = np.random.default_rng(0).uniform(0, 1, poses.shape[:2])
    written = rungwatch.Recording(np.arange(60) / 30 + 7, poses, LAYOUTS[layout], "=ana", confidence)
    write_recording([written[:20], written[20:]], tmp_path / f"kept{suffix}")

    read = read_recording(tmp_path / f"kept{suffix}")
    assert (read.joints, read.people, read.source.layout) == (written.joints, ["=ana"], layout)
    np.testing.assert_array_equal(read.positions, written.positions)
    np.testing.assert_array_equal(read.seen(read.joints), written.seen(read.joints))
    np.testing.assert_allclose(read.time, written.time, atol=1e-6)


@pytest.mark.parametrize("writer", [write.coco, write.mmpose])
@pytest.mark.parametrize("score", [0.5, 1, 2, 1.7, 7.5, 14, 85])
def test_no_scale_of_confidence_blanks_good_joints(writer, score, body_2d, tmp_path):
    recording = read_recording(writer(body_2d[:20], tmp_path, score), OPTIONS)
    assert np.isfinite(recording.seen()).all()


@pytest.mark.parametrize("writer", [partial(write.coco, score=0), partial(write.coco, score=0.07)])
def test_coco_results_with_faint_or_unused_scores_keep_their_joints(writer, body_2d, tmp_path):
    assert np.isfinite(read_recording(writer(body_2d[:20], tmp_path), OPTIONS).seen()).all()


@pytest.mark.parametrize(("good", "bad"), [(0.9, 0.05), (90, 5), (2, 0), (12, -3), (0.15, 0.01)])
def test_a_poor_joint_is_blanked_on_any_scale(good, bad, body_2d):
    scores = np.full((20, 13), good, float)
    scores[:, 5] = bad
    seen = from_array(body_2d[:20], BODY_JOINTS, fps=30, confidence=scores).seen()
    assert np.flatnonzero(np.isnan(seen).any(axis=(0, 2))).tolist() == [5]


def test_an_array_may_end_in_confidence(body_2d):
    recording = from_array(write.with_score(write.arranged(body_2d, write.COCO), 0.9), "coco17", fps=25)
    np.testing.assert_allclose(recording.seen(), body_2d, atol=1e-3)
    assert recording.time[25] == 1
