import shutil

import numpy as np
import pytest
from video_support import film, walker

from rungwatch.capture.files import read_chunks, read_recording
from rungwatch.capture.options import ReadOptions
from rungwatch.capture.video import reading


@pytest.fixture
def video(tmp_path, stack, monkeypatch):
    monkeypatch.setattr(reading, "PART_SECONDS", 2)
    return film(tmp_path / "a.mp4", walker, 6, fps=30)


def assert_same(recording, other):
    for field in ("time", "positions", "confidence", "person"):
        np.testing.assert_array_equal(getattr(recording, field), getattr(other, field))


def test_the_same_content_under_another_name_needs_no_network(video, stack):
    first = read_recording(video)
    stack.find = stack.estimate = None
    again = read_recording(shutil.copy(video, video.with_name("gate_20260304_140000.mp4")))
    assert_same(again, first)
    assert again.source.camera == "gate"
    assert again.people == ["1"]


def test_other_content_or_settings_are_estimated_afresh(video):
    assert len(read_recording(video)) == 90
    assert len(read_recording(video, ReadOptions(pose_rate=7.5))) == 45
    assert len(read_recording(film(video, walker, 1))) == 15


def test_an_interrupted_file_resumes_and_ends_as_if_it_had_not_been(video, stack):
    whole, cost = read_recording(video, ReadOptions(cache=False)), len(stack.poses)

    def interrupt(stage, done):
        if done > 0.8:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        list(read_chunks(video, progress=interrupt))
    stack.poses.clear()
    assert_same(read_recording(video), whole)
    assert 0 < len(stack.poses) < cost / 2


def test_a_damaged_cache_is_mended(video, cache):
    first = read_recording(video)
    next(cache.rglob("00001.zip")).write_bytes(b"damaged")
    assert_same(read_recording(video), first)


def test_no_cache_leaves_nothing_behind(video, cache):
    read_recording(video, ReadOptions(cache=False))
    assert not list(cache.iterdir())


def test_a_cache_that_cannot_be_written_costs_only_a_note(video, monkeypatch):
    monkeypatch.setenv("RUNGWATCH_CACHE", str(video))
    recording = read_recording(video)
    assert len(recording) == 90
    assert "RUNGWATCH_CACHE" in recording.source.notes[0]
