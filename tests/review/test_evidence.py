from dataclasses import replace
from datetime import datetime
from itertools import pairwise

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import rungwatch as api
from rungwatch.detection.detector import Sighting
from rungwatch.review.limbs import as_seen, compare
from rungwatch.review.moments import Moment, sample, unflagged
from rungwatch.review.motion import pack
from rungwatch.review.replays import CONTEXT, RUN_UP, excerpts
from rungwatch.review.trends import by_day, by_hour_of_day, trend_frame
from rungwatch.skeleton.body import BODY_JOINTS, OTHER_SIDE
from rungwatch.skeleton.recording import Source
from rungwatch.workflows.scanning import Scan


@pytest.fixture(scope="module")
def reach():
    take = api.simulate(1, ["reach_side"], api.Camera(clean=True))
    return take.recording.between(take.actions[1].start, take.actions[1].end).seen()


@pytest.mark.parametrize("mirrored", [False, True])
def test_a_turned_tilted_larger_copy_agrees_in_every_limb(reach, mirrored):
    copy = reach[:, OTHER_SIDE] * [-1, 1, 1] if mirrored else reach
    seen = 1.2 * copy @ Rotation.from_euler("yx", [115, 15], degrees=True).as_matrix() + 3
    likeness = compare(seen, reach)
    assert likeness.mirrored == mirrored
    assert max(likeness.degrees.values()) < 0.5
    assert np.allclose(1.2 * as_seen(reach, likeness, 3) + 3, seen, atol=0.01)


def test_a_camera_view_of_the_template_agrees_with_it(reach):
    seen = -300 * (reach @ Rotation.from_euler("yx", [50, -20], degrees=True).as_matrix().T)[..., :2]
    assert max(compare(seen, reach).degrees.values()) < 1


def test_the_limb_that_differs_agrees_least_and_an_unseen_one_is_left_out(reach):
    seen = reach.copy()
    seen[:, BODY_JOINTS.index("left_ankle")] = seen[:, BODY_JOINTS.index("left_knee")] + [0.4, 0.1, 0]
    seen[:, BODY_JOINTS.index("right_elbow")] = np.nan
    degrees = compare(seen, reach).degrees
    assert max(degrees, key=degrees.get) == "left leg"
    assert "right arm" not in degrees


def test_a_person_lying_down_is_not_stood_up_to_fit(reach):
    assert (
        compare(reach @ Rotation.from_euler("x", 80, degrees=True).as_matrix(), reach).degrees["trunk"] > 40
    )


@pytest.mark.parametrize("rows", [7, 300, 10**6])
def test_excerpts_do_not_depend_on_the_chunks(session, rows):
    whole = session.recording
    moments = [Moment("event", *span) for span in ((20, 30), (0, 2), (21, 22), (whole.duration - 1, 999))]
    cut = dict(excerpts((whole[at : at + rows] for at in range(0, len(whole), rows)), moments))
    for moment in moments:
        assert np.array_equal(
            cut[moment].time, whole.between(moment.start - RUN_UP, moment.end + CONTEXT).time
        )


def test_the_sample_is_spread_over_observed_time_without_events():
    event = api.Event("a", "1", "reach", 100, 500, 1, True)
    scan = Scan(Source("a"), 0, 4000, (event,), (Sighting("1", 0, 2000),))
    (drawn,) = sample([unflagged(scan)])
    assert len(drawn) == 20
    assert all(m.end <= 100 or 500 <= m.start < m.end <= 2000 for m in drawn)
    assert all(a.end <= b.start for a, b in pairwise(drawn))
    assert drawn[-1].start - drawn[0].start > 1000


def test_a_trend_splits_time_at_the_hour_and_knows_nothing_of_unobserved_days():
    events = tuple(
        api.Event("a", "1", "x", start, start + 5, 1, start > 20) for start in (10, 30, 1900, 2000)
    )
    night = Scan(
        Source("a", started=datetime(2026, 5, 4, 23, 30)), 0, 3600, events, (Sighting("1", 0, 2700),)
    )
    later = replace(night, source=Source("b", started=datetime(2026, 5, 7, 23)), events=(), sightings=())
    trend = trend_frame([night, later, replace(night, source=Source("undated"))])
    assert [day.per_hour for day in by_day(trend)] == [2, 8, None, None]
    assert [(hour.name, hour.unsafe) for hour in by_hour_of_day(trend) if hour.in_view] == [
        ("00:00", 2),
        ("23:00", 1),
    ]


def test_the_browser_unpacks_what_was_packed(visit, ladder_model, tmp_path):
    table = np.random.default_rng(0).normal(0, 300, (50, 3))
    table[3:9, 1] = np.nan
    api.write_model_report(tmp_path / "page.html", ladder_model)
    unpack = "async (packed) => [...await (await import('review/packing.js')).unpack(packed)]"
    unpacked = visit(tmp_path / "page.html").evaluate(unpack, pack(table, 0.005))
    assert np.allclose(np.reshape(unpacked, table.shape), table, rtol=0, atol=0.003, equal_nan=True)
