import io
from dataclasses import replace

import av
import cv2
import numpy as np
import pytest
from video_support import SIZE, film, scene, walker

from rungwatch.capture.options import ReadOptions
from rungwatch.capture.video.playback import COPIES_KEPT, browser_plays, excerpts, playable
from rungwatch.capture.zones import Zone, save_zone
from rungwatch.detection.events import Event
from rungwatch.workflows.archive import scan
from rungwatch.workflows.clips import write_clips


def watch(file):
    with av.open(file) as container:
        assert container.streams.video[0].codec_context.name == "h264"
        return [(frame.time, frame.to_ndarray(format="bgr24")) for frame in container.decode(video=0)]


def detail(image, left, top, width, height):
    """The fine contrast in a box."""
    grey = image[..., 1].astype(np.float32)
    return np.abs(grey - cv2.blur(grey, (3, 3)))[top : top + height, left : left + width].mean()


def with_events(scanned, *spans, label="reach"):
    events = [Event(scanned.name, "1", label, start, end, 0.9, True) for start, end in spans]
    return replace(scanned, events=tuple(events))


def test_a_clip_shows_its_event_with_a_margin_a_skeleton_and_a_caption(tmp_path, stack, ladder_model):
    (scanned,) = scan(ladder_model, film(tmp_path / "site.mp4", walker, 6))
    (clip,) = write_clips(tmp_path / "clips", [with_events(scanned, (2.5, 3.5))], blur=False)
    assert clip.name == "site_00002.5s_reach.mp4"
    frames = watch(clip)
    assert [frames[0][0], frames[-1][0]] == pytest.approx([0, 4], abs=0.07)
    time, image = frames[30]
    changed = np.abs(image[: SIZE[1]].astype(int) - walker(1 + time)).max(axis=2) > 60
    assert changed.sum() > 200
    assert np.median(np.nonzero(changed)[1]) == pytest.approx(20 + 40 * (1 + time) + 15, abs=4)
    assert image[SIZE[1] :].max() > 180


def test_heads_and_people_who_were_missed_are_blurred_and_bodies_are_not(tmp_path, stack):
    picture = scene((60, 10, 160))
    picture[30:60, 250:280] = np.random.default_rng(0).integers(
        256, size=(30, 30, 1)
    )  # A face that no network sees.
    path = film(tmp_path / "a.mp4", lambda _: picture, 2)
    head, legs, missed = (76, 12, 20, 20), (66, 110, 40, 40), (252, 32, 26, 26)
    for blur in (True, False):
        (mp4,) = excerpts(path, [(0.5, 1.5)], ReadOptions(), blur)
        for _, image in watch(io.BytesIO(mp4)):
            shares = [detail(image, *box) / detail(picture, *box) for box in (head, missed, legs)]
            assert [share > 0.4 for share in shares] == [not blur, not blur, True]


def test_the_head_of_somebody_outside_the_zone_is_blurred_by_default(tmp_path, stack, ladder_model):
    picture = scene((60, 10, 160), (120, 10, 160))
    save_zone(tmp_path / "zones.json", "a", Zone(((0, 0), (110, 0), (110, 180), (0, 180))))
    (scanned,) = scan(ladder_model, film(tmp_path / "a.mp4", lambda _: picture, 2))
    assert len(scanned.sightings) == 1
    (clip,) = write_clips(tmp_path / "clips", [with_events(scanned, (0.5, 1))])
    head = (136, 12, 20, 20)
    assert all(detail(image, *head) < 0.4 * detail(picture, *head) for _, image in watch(clip))


def test_a_clip_runs_on_into_the_cameras_next_file(tmp_path, stack, ladder_model):
    film(tmp_path / "site/gate_20260304_140000.mp4", walker, 3)
    film(tmp_path / "site/gate_20260304_140003.mp4", lambda time: walker(time + 3), 3)
    first, second = scan(ladder_model, tmp_path / "site")
    (clip,) = write_clips(tmp_path / "clips", [with_events(first, (2.5, 4)), with_events(second)], blur=False)
    time, image = watch(clip)[-1]
    assert time == pytest.approx(4.5, abs=0.1)
    changed = np.abs(image[: SIZE[1]].astype(int) - walker(round((1 + time) * 15) / 15)).max(axis=2) > 60
    assert 200 < changed.sum() < 1500  # The skeleton, and nothing else.


def test_any_label_gives_a_file_of_its_own_inside_the_folder(tmp_path, stack, ladder_model):
    (scanned,) = scan(ladder_model, film(tmp_path / "a.mp4", walker, 1))
    scans = [with_events(scanned, (0, 0.5), label=label) for label in ("../up: 1?", "../UP: 1?", "侧" * 300)]
    written = write_clips(tmp_path / "clips", scans)
    assert sorted(written) == sorted((tmp_path / "clips").iterdir())
    assert len({path.name.casefold() for path in written}) == 3
    assert not set("".join(path.name for path in written)) & set(':?"*<>|')


def test_an_excerpt_of_odd_size_starts_where_it_was_asked_to(tmp_path, stack):
    path = film(tmp_path / "a.mkv", lambda t: walker(t)[:179, :319].copy(), 4, codec="ffv1")
    (mp4,) = excerpts(path, [(2, 3)], ReadOptions(), blur=False)
    for time, image in watch(io.BytesIO(mp4))[::5]:
        assert np.abs(image.astype(int) - walker(round((2 + time) * 15) / 15)[:178, :318]).mean() < 6


def test_only_what_browsers_cannot_play_is_copied_and_few_copies_are_kept(tmp_path, cache):
    plain = film(tmp_path / "a.mp4", walker, 1)
    assert playable(plain, ReadOptions()) == plain
    for number in range(1, COPIES_KEPT + 2):
        path = film(tmp_path / f"{number}.avi", walker, number / 3, codec="mpeg4")
        assert not browser_plays(path)
        assert browser_plays(copy := playable(path, ReadOptions()))
        assert len(watch(copy)) == 5 * number
    assert len(list(cache.rglob("*.mp4"))) == COPIES_KEPT
