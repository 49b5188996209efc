"""The light stack's real weights on the sample clips."""

import av
import cv2
import numpy as np
import polars as pl
import pytest
from video_support import film

from rungwatch.capture.files import read_recording
from rungwatch.capture.options import ReadOptions
from rungwatch.capture.video.footage import VideoFile

WALKS = {
    "walk_in": [(6.2, 7.8), (23.0, 24.6), (50.7, 52.2), (74.8, 76.6), (92.8, 94.3), (123.9, 125.6)],
    "walk_out": [(18.0, 19.5), (43.1, 44.5), (68.1, 69.5), (84.8, 86.4), (117.9, 119.5), (134.1, 135.7)],
}
"""The six-people clip, model-labelled from the path of each person's shoulders."""


@pytest.fixture(scope="module")
def clips(shared, weights):
    return shared / "samples/video"


def test_the_worker_is_one_track_with_the_trunk_on_the_vest(clips, weights):
    path = clips / "intel_worker-zone.gif"
    recording, video = read_recording(path, ReadOptions(models=weights)), VideoFile(path)
    assert recording.people == ["1"]
    on_vest = []
    for time, frame in video.frames(1, 15):
        x, y = recording.between(time, time).positions[0, [5, 6, 11, 12]].mean(axis=0).astype(int)
        blue, _, red = video.lens.colour(frame)[y - 6 : y + 6, x - 6 : x + 6].mean(axis=(0, 1))
        on_vest.append(red > blue + 40)
    assert np.mean(on_vest) > 0.95


def test_a_worker_100_px_tall_behind_rungs_is_followed_in_1080p(clips, weights, tmp_path):
    with av.open(clips / "intel_worker-zone.gif") as container:
        frames = [cv2.resize(f.to_ndarray(format="bgr24"), (288, 162)) for f in container.decode(video=0)]

    def picture_at(time):
        picture = np.full((1080, 1920, 3), 110, np.uint8)
        picture[700:862, 1300:1588] = frames[round(time * 15)]
        picture[np.arange(1080) % 17 < 3] = 180
        return picture

    recording = read_recording(film(tmp_path / "a.mp4", picture_at, 4), ReadOptions(models=weights))
    assert recording.people == ["1"]
    assert len(recording.of("1").between(2, 4)) >= 27


def test_three_peoples_walks_teach_those_of_the_other_three(clips, weights, tmp_path, rungwatch):
    video = clips / "intel_one-by-one.mp4"
    assert len(read_recording(video, ReadOptions(models=weights)).people) == 6
    rows = [(str(video), *span, label) for label, spans in WALKS.items() for span in spans[:3]]
    labels = [*rows, (str(video), 72.0, 140.0, "?")]
    pl.DataFrame(labels, ["recording", "start", "end", "label"], orient="row").write_csv(tmp_path / "l.csv")
    rungwatch("train", tmp_path / "l.csv", "-o", tmp_path / "m.rwm", "--models", weights, check=True)
    outputs = "-o", tmp_path / "e.csv", "--clips", tmp_path / "clips"
    rungwatch("scan", tmp_path / "m.rwm", video, *outputs, "--models", weights, check=True)
    events = pl.read_csv(tmp_path / "e.csv")
    assert len(list((tmp_path / "clips").iterdir())) == len(events)
    for label, spans in WALKS.items():
        found = events.filter(pl.col("start") > 72, label=label).select("start", "end").to_numpy()
        assert found == pytest.approx(np.array(spans[3:]), abs=0.7)
