import re
from fractions import Fraction

import av
import numpy as np
import pytest
from video_support import SIZE, film, scene, walker

from rungwatch.capture.files import read_recording
from rungwatch.capture.options import ReadOptions
from rungwatch.capture.video import describe_video
from rungwatch.capture.video.footage import VideoFile
from rungwatch.errors import RungwatchError
from rungwatch.workflows.archive import scan


def times_of(path, *arguments, fps=None):
    return np.array([time for time, _ in VideoFile(path, fps).frames(*arguments)])


def first_image(path):
    video = VideoFile(path)
    return video.lens.colour(next(video.frames())[1])


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".mov", ".ts"])
def test_a_variable_rate_keeps_its_own_time_stamps(tmp_path, suffix):
    times = np.cumsum([0, *np.random.default_rng(0).choice([0.033, 0.067, 0.25], 30)])
    video = VideoFile(film(tmp_path / f"a{suffix}", walker, times=times))
    assert [time for time, _ in video.frames()] == pytest.approx(times, abs=0.002)
    assert video.problem() is None


@pytest.mark.parametrize(
    ("name", "codec"),
    [("a.avi", "mpeg4"), ("a.avi", "libx264"), ("a.webm", "libvpx"), ("a.wmv", "wmv2"), ("a.flv", "libx264")],
)
def test_other_containers_are_read_whole_and_not_taken_for_damaged(tmp_path, name, codec):
    video = VideoFile(film(tmp_path / name, walker, 2, codec=codec))
    assert [time for time, _ in video.frames()] == pytest.approx(np.arange(30) / 15, abs=0.14)
    assert video.problem() is None


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".ts", ".avi", ".flv"])
def test_sound_that_outlasts_the_picture_is_not_taken_for_a_cut(tmp_path, suffix):
    def add_sound(stream):
        sound = stream.container.add_stream("aac", 44100, layout="mono")
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 3 * 44100), np.float32), "fltp", "mono")
        silence.sample_rate, silence.pts = 44100, 0
        stream.container.mux([*sound.encode(silence), *sound.encode()])

    video = VideoFile(film(tmp_path / f"a{suffix}", walker, 1, prepare=add_sound))
    assert len(list(video.frames())) == 15
    assert video.problem() is None


def test_a_bare_stream_says_what_rate_was_assumed_and_takes_another(tmp_path):
    path = film(tmp_path / "a.h264", walker, 2)
    assert "15 frames a second were assumed" in describe_video(path, ReadOptions()).source.notes[0]
    assert np.diff(times_of(path, fps=10)) == pytest.approx([0.1] * 29, abs=0.002)


def test_a_clock_that_restarts_loses_no_frames(tmp_path):
    piece = film(tmp_path / "piece.ts", walker, 3, bf="0").read_bytes()
    (tmp_path / "joined.ts").write_bytes(piece * 2)
    assert len(times := times_of(tmp_path / "joined.ts")) == 90
    assert times[-1] == pytest.approx(6, abs=0.2)


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_rotated_video_is_shown_upright(tmp_path, turns):
    stored = np.ascontiguousarray(np.rot90(walker(0), -turns))
    path = film(
        tmp_path / "a.mp4", lambda _: stored, 0.2, prepare=lambda s: s.set_display_rotation(90 * turns)
    )
    assert VideoFile(path).lens.size == SIZE
    assert np.abs(first_image(path).astype(int) - walker(0)).mean() < 5


def test_narrow_stored_pixels_are_made_square(tmp_path):
    def squeeze(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(2)

    path = film(tmp_path / "a.mp4", lambda _: walker(0)[:, ::2].copy(), 0.2, prepare=squeeze)
    assert first_image(path).shape[1::-1] == SIZE


@pytest.mark.parametrize("b_frames", ["0", "3"])
def test_thinning_keeps_one_true_frame_in_each_beat(tmp_path, b_frames):
    video = VideoFile(film(tmp_path / "a.mp4", walker, 3, fps=30, bf=b_frames))
    every = {time: frame.to_ndarray() for time, frame in video.frames()}
    thinned = list(video.frames(0, 15))
    assert [round(time * 30) // 2 for time, _ in thinned] == list(range(45))
    assert all(np.array_equal(frame.to_ndarray(), every[time]) for time, frame in thinned)


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".ts", ".avi", ".h264"])
def test_starting_part_way_gives_the_same_frames(tmp_path, suffix):
    video = VideoFile(film(tmp_path / f"a{suffix}", walker, 5, fps=30))
    whole = [(time, frame.to_ndarray().tobytes()) for time, frame in video.frames(0, 15)]
    assert [(time, frame.to_ndarray().tobytes()) for time, frame in video.frames(whole[50][0], 15)] == whole[
        50:
    ]


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".ts", ".avi"])
def test_a_cut_off_video_yields_its_start_and_fails_a_scan(tmp_path, stack, ladder_model, suffix):
    path = film(tmp_path / f"a{suffix}", walker, 6)
    with av.open(path) as container:
        cut = next(p.pos + p.size // 2 for n, p in enumerate(container.demux()) if n >= 45 and p.is_keyframe)
    path.write_bytes(path.read_bytes()[:cut])
    recording = read_recording(path)
    assert 2.5 < recording.of("1").time[-1] < 3.5
    assert re.search(r"cut off: it stops at (2\.9|3\.\d) s", recording.source.notes[-1])
    (scanned,) = scan(ladder_model, path, keep_going=True)
    assert "cut off" in scanned.error
    assert scanned.in_view > 2


def test_damage_in_the_middle_is_read_past_and_located(tmp_path, stack):
    path = film(tmp_path / "a.ts", walker, 6)
    content = path.read_bytes()
    middle = len(content) // 2 // 188 * 188
    path.write_bytes(content[:middle] + content[middle + 188 * 20 :])
    recording = read_recording(path)
    assert recording.time[-1] > 5.8
    assert "damaged" in recording.source.notes[-1]


def test_a_video_with_nobody_in_it_says_so_and_is_unobserved(tmp_path, stack, ladder_model):
    (scanned,) = scan(ladder_model, film(tmp_path / "a.mp4", lambda _: scene(), 3))
    assert scanned.unobserved == [(scanned.start, scanned.end)]
    assert "no person was found" in scanned.problems[0]


@pytest.mark.parametrize("content", [b"", b"time,head_x\n0,1\n", bytes(range(256)) * 50])
def test_what_is_not_a_video_is_named(tmp_path, stack, content):
    (tmp_path / "broken.mp4").write_bytes(content)
    with pytest.raises(RungwatchError, match=r"broken\.mp4"):
        read_recording(tmp_path / "broken.mp4")


def test_tags_in_another_encoding_do_not_stop_a_video(tmp_path):
    path = film(tmp_path / "a.avi", walker, 1, tags={"title": "Tor Sxd"})
    path.write_bytes(path.read_bytes().replace(b"Tor Sxd", "Tor Süd".encode("latin-1")))
    assert len(times_of(path)) == 15
