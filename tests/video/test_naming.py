from datetime import UTC, datetime

import pytest
from video_support import film, walker

from rungwatch.capture.naming import identify
from rungwatch.capture.options import ReadOptions
from rungwatch.capture.video import describe_video
from rungwatch.errors import RungwatchError

START = datetime(2026, 3, 4, 14, 5)


@pytest.mark.parametrize(
    ("name", "camera", "started"),
    [
        ("gate_2026-03-04_14-05-00.mp4", "gate", START),
        ("North Gate 2026-03-04 at 14.05.00.MOV", "North Gate", START),
        ("NVR_ch1_main_20260304140500_20260304150500.dav", "NVR_ch1_main", START),
        ("20260304T140500_gate 2.mkv", "gate 2", START),
        ("20260304140500_20260304150500.mp4", None, START),
        ("20260304T140500Z.csv.gz", None, START),
        ("gate_04-03-2026_14-05-00.mp4", None, None),
        ("gate 2026-03-04 02.05.00 PM.mp4", None, None),
        ("gate_20261340_140500.mp4", None, None),
    ],
)
def test_only_names_that_are_beyond_doubt_are_read_unasked(name, camera, started):
    assert identify(name, ReadOptions()) == (camera, started)


@pytest.mark.parametrize(
    ("path", "pattern"),
    [
        ("gate_04.03.2026_1405.mp4", "{camera}_%d.%m.%Y_%H%M"),
        ("site/gate/20260304_140500.mp4", "{camera}/*"),
        ("2026-03-04/14/gate/05.00.mp4", r"%Y-%m-%d\%H\{camera}\%M.%S.mp4"),
        ("gate (04 Mar 26 2.05 pm) part1.avi", "{camera} (%d %b %y %I.%M %p)*"),
    ],
)
def test_patterns(path, pattern):
    assert identify(path, ReadOptions(name_pattern=pattern)) == ("gate", START)


@pytest.mark.parametrize(
    ("pattern", "said"),
    [("%Y%Y", "cannot be used"), ("%Q", "cannot be used"), ("{camera}_%Y", "does not fit")],
)
def test_a_wrong_pattern_is_explained(pattern, said):
    with pytest.raises(RungwatchError, match=said):
        identify("gate.mp4", ReadOptions(name_pattern=pattern))


def test_options_come_before_the_name_and_the_name_before_the_container(tmp_path):
    def source(name, **options):
        tags = {"creation_time": "2025-01-02T03:04:05Z", "camera": "roof"}
        found = describe_video(film(tmp_path / name, walker, 0.2, tags=tags), ReadOptions(**options)).source
        return found.camera, found.started

    local = datetime(2025, 1, 2, 3, 4, 5, tzinfo=UTC).astimezone().replace(tzinfo=None)
    assert source("a.mkv") == ("roof", local)
    assert source("gate_20260304_140500.mkv") == ("gate", START)
    assert source("gate_20260304_140500.mkv", camera="yard", start=local) == ("yard", local)


def test_a_clock_that_was_never_set_gives_no_date():
    assert identify("a.mp4", ReadOptions(), {"creation_time": "1970-01-01T00:00:09Z"}) == (None, None)
