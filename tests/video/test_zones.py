from dataclasses import replace

import numpy as np
import pytest
from matplotlib.path import Path as Polygon
from video_support import STANDING

from rungwatch.capture.zones import LINGER, Zone, find_zone, load_zones, save_zone, within_zone
from rungwatch.errors import RungwatchError
from rungwatch.skeleton.layouts import COCO_17
from rungwatch.skeleton.recording import Recording, Source, concatenate

SQUARE = Zone(((100, 0), (200, 0), (200, 200), (100, 200)), frame_size=(400, 200))


def passing(folder):
    """One person walks through the square from 2 s to 4 s. Another stands outside it."""
    time = np.arange(80).repeat(2) / 10
    x = np.where(np.arange(160) % 2, 350, 50 * time)
    positions = STANDING * [1, 90] + np.column_stack([x, 0 * x])[:, None]
    source = Source(str(folder / "a.csv"), camera="gate", frame_size=(400, 200))
    return Recording(time, positions, COCO_17, np.array(["walker", "bystander"] * 80), source=source)


def test_inside_agrees_with_matplotlib_for_a_concave_zone():
    corners = [(0, 0), (10, 0), (10, 10), (5, 3), (0, 10)]
    points = np.random.default_rng(0).uniform(-1, 11, (500, 2))
    recording = Recording(np.arange(500), points[:, None].repeat(17, axis=1), COCO_17)
    np.testing.assert_array_equal(Zone(corners).holds(recording), Polygon(corners).contains_points(points))


def test_a_floor_zone_ignores_height_and_refuses_an_image(tmp_path):
    zone = Zone(((-1, 2), (1, 2), (1, 3), (-1, 3)), "floor")
    places = np.array([(0, 0, 2.5), (0, 4, 2.5), (0, 2.5, 1)])[:, None].repeat(17, axis=1)
    assert zone.holds(Recording(np.arange(3), places, COCO_17)).tolist() == [True, True, False]
    with pytest.raises(RungwatchError, match="another kind of camera"):
        zone.holds(passing(tmp_path))


@pytest.mark.parametrize("rows", [2, 14, 160])
def test_only_people_in_the_zone_remain_however_the_stream_is_cut(tmp_path, rows):
    save_zone(tmp_path / "zones.json", "gate", SQUARE)
    recording = passing(tmp_path)
    watched = concatenate(list(within_zone(recording[at : at + rows] for at in range(0, 160, rows))))
    assert watched.people == ["walker"]
    assert watched.of("walker").time[[0, -1]] == pytest.approx([2, 3.9 + LINGER], abs=0.11)
    np.testing.assert_array_equal(watched.time, recording.time)


def test_a_zone_fits_the_same_view_at_another_resolution(tmp_path):
    small = passing(tmp_path)
    large = replace(small, positions=small.positions * 3, source=Source(frame_size=(1200, 600)))
    np.testing.assert_array_equal(SQUARE.holds(large), SQUARE.holds(small))


def test_saving_keeps_the_other_cameras(tmp_path):
    path = tmp_path / "zones.json"
    for camera in ("gate", "Tor Süd", "yard"):
        save_zone(path, camera, SQUARE)
    save_zone(path, "yard", None)
    assert load_zones(path) == {"gate": SQUARE, "Tor Süd": SQUARE}


def test_a_named_file_must_hold_the_camera_and_one_beside_the_recording_need_not(tmp_path):
    save_zone(tmp_path / "zones.json", "yard", SQUARE)
    assert find_zone(passing(tmp_path).source) is None
    with pytest.raises(RungwatchError, match=r"no zone for camera 'gate' \(it has: yard\)"):
        find_zone(passing(tmp_path).source, tmp_path / "zones.json")


@pytest.mark.parametrize("text", ["", "[]", '{"format_version": 1, "zones": {"a": {"corners": [[0, 1]]}}}'])
def test_a_damaged_file_is_named_and_left_as_it_is(tmp_path, text):
    (tmp_path / "zones.json").write_text(text)
    with pytest.raises(RungwatchError, match=r"zones\.json"):
        save_zone(tmp_path / "zones.json", "gate", SQUARE)
    assert (tmp_path / "zones.json").read_text() == text


@pytest.mark.parametrize("corners", [[(0, 0), (1, 1), (2, 2)], [(0, 0), (1, np.nan), (2, 0)], "abc"])
def test_a_zone_that_could_hold_nobody_is_refused(corners):
    with pytest.raises(RungwatchError):
        Zone(corners)
