"""What the detector promises, with either method."""

import gc
import tracemalloc
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np
import pytest

from rungwatch.capture.simulator import Action, simulate, together
from rungwatch.detection.detector import MAX_PEOPLE_IN_VIEW, Detector, Update
from rungwatch.errors import RungwatchError
from rungwatch.skeleton.cleaning import MAX_GAP
from rungwatch.skeleton.recording import NOBODY, Recording, Source, concatenate

FINAL = 1.5


@pytest.fixture(scope="module", params=[("kinect", 1), ("coco", 3)], ids=["kinect", "keypoints at 10 fps"])
def rough(request):
    """Two workers, with a pause in a climb, dropped rows, gaps, spikes and a track that jumps."""
    camera, every = request.param
    first = [Action("climb_up", rungs=6, pause=3), "reach_side", "climb_down", "walk", "climb_up"]
    second = ["climb_up", "reach_side", "reach_side", "climb_down", "climb_up", "climb_down"]
    pair = together([simulate(1, first, camera), simulate(2, second, camera)]).recording
    rng, time = np.random.default_rng(0), pair.time
    moved = (rng.random(len(pair)) < 0.005) | ((time > 25) & (pair.person == "2"))
    pair = replace(pair, positions=pair.positions + 3 * np.nanstd(pair.positions) * moved[:, None, None])
    lost = (time % 7 < 0.3) | (abs(time - 18) < 0.5) | (rng.random(len(pair)) < 0.05)
    return pair[~lost & (np.rint(time * 30) % every == 0)]


def run(model, recording, size=None, sensitivity=0.5):
    detector, size = Detector(model, sensitivity), size or len(recording)
    updates = [detector.push(recording[at : at + size]) for at in range(0, len(recording), size)]
    updates.append(detector.finish())
    whole = Update(*([item for update in updates for item in vars(update)[name]] for name in vars(Update())))
    whole.closed.sort(key=lambda event: (event.person, event.end, event.label))
    whole.sightings.sort(key=lambda sighting: (sighting.person, sighting.start))
    return whole


@pytest.mark.parametrize("size", [1, 7, 333])
def test_any_chunk_size_gives_the_same_events(model, rough, size):
    whole, chunked = run(model, rough, sensitivity=1), run(model, rough, size, sensitivity=1)
    assert len(whole.closed) > 3
    assert (chunked.closed, chunked.sightings) == (whole.closed, whole.sightings)


def test_rows_long_after_an_events_end_never_change_it(model, rough):
    events = run(model, rough, sensitivity=1).closed
    for cut in [event.end + FINAL for event in events] + list(range(3, 40, 3)):
        past = rough.between(-np.inf, cut)
        again = rough.between(cut - 2, cut)
        rewound = replace(again, time=again.time + 2.001)
        for other in (past, concatenate([past, rewound])):
            settled = [e for e in run(model, other, sensitivity=1).closed if e.end + FINAL <= cut]
            assert settled == [e for e in events if e.end + FINAL <= cut]


def test_an_event_is_closed_soon_after_its_end(model, worker):
    detector, delays = Detector(model), []
    for row in range(len(worker)):
        delays += [worker.time[row] - event.end for event in detector.push(worker[row : row + 1]).closed]
    assert delays and max(delays) < FINAL + 0.1


def test_every_opened_event_is_settled_once(model, rough):
    found = run(model, rough, 5)
    assert found.opened
    assert sorted(map(repr, found.opened)) == sorted(repr(early) for early, _ in found.settled)
    assert all(final is None or final in found.closed for _, final in found.settled)


def test_people_are_followed_apart(model, rough):
    alone = [event for person in sorted(rough.people) for event in run(model, rough.of(person)).closed]
    assert run(model, rough).closed == alone


def test_a_higher_sensitivity_only_adds_events(model, rough):
    every = run(model, rough, sensitivity=1).closed
    assert all(0 <= event.score <= 1 and event.start < event.end for event in every)
    for sensitivity in (0, 0.3, 0.5, 0.7):
        expected = [event for event in every if event.score >= 1 - sensitivity]
        assert run(model, rough, sensitivity=sensitivity).closed == expected


def test_events_lie_within_time_that_was_observed(model, rough):
    found = run(model, rough, sensitivity=1)
    for e in found.closed:
        assert any(
            s.person == e.person and s.start - 1e-6 <= e.start and e.end <= s.end + 1e-6
            for s in found.sightings
        )


@pytest.mark.parametrize("how", ["no rows", "nobody", "unsure", "legs and hips hidden"])
def test_time_when_nobody_can_be_judged_is_not_observed(model, worker, how):
    gap = (worker.time > 10) & (worker.time < 14)
    lower = np.array([name.endswith(("hip", "knee", "ankle")) for name in worker.joints])
    changed = {
        "no rows": worker[~gap],
        "nobody": replace(worker, person=np.where(gap, NOBODY, worker.person)),
        "unsure": replace(worker, confidence=worker.confidence * ~gap[:, None]),
        "legs and hips hidden": replace(worker, confidence=worker.confidence * ~np.outer(gap, lower)),
    }[how]
    seen = [(sighting.start, sighting.end) for sighting in run(model, changed, 50).sightings]
    np.testing.assert_allclose(seen, [(0, 10), (14, worker.time[-1])], atol=0.15)


def test_somebody_who_leaves_is_let_go_while_the_stream_goes_on(model, worker):
    detector = Detector(model)
    detector.push(worker.between(0, 5))
    assert [sighting.person for sighting in detector.in_view] == ["1"]
    update = detector.push(replace(worker.between(5.01, 5.1 + MAX_GAP), person=NOBODY))
    assert len(update.sightings) == 1 and not detector.in_view


@pytest.mark.parametrize(("scale", "shift", "clock"), [(1.3, 0, 0), (1, [2, -1, 3], 0), (1, 0, 1.7e9)])
def test_size_place_and_clock_do_not_change_the_events(model, worker, scale, shift, clock):
    moved = replace(worker, time=worker.time + clock, positions=worker.positions * scale + shift)
    events, others = run(model, worker).closed, run(model, moved).closed
    assert [e.label for e in events] == [e.label for e in others] != []
    bounds = [(e.start - clock, e.end - clock) for e in others]
    np.testing.assert_allclose(bounds, [(e.start, e.end) for e in events], atol=0.15)


@pytest.mark.parametrize("joint", ["left_wrist", "left_hip"])
@pytest.mark.parametrize("row", [0, 10])
def test_one_absurd_number_does_not_blind_it(model, worker, row, joint):
    positions = worker.positions.copy()
    positions[row, worker.joints.index(joint)] = 1e12
    found = run(model, replace(worker, positions=positions, confidence=None)).closed
    assert [e.label for e in found] == [e.label for e in run(model, replace(worker, confidence=None)).closed]


def test_events_carry_their_source(model, worker):
    noon = datetime(2026, 5, 4, 12)
    event = run(model, replace(worker, source=Source("a.csv", camera="east", started=noon))).closed[0]
    assert (event.recording, event.camera, event.when) == (
        "a.csv",
        "east",
        noon + timedelta(seconds=event.start),
    )


def test_a_finished_detector_starts_afresh(model, worker):
    detector = Detector(model)
    first, second = ([*detector.push(worker).closed, *detector.finish().closed] for _ in range(2))
    assert first == second != []


def test_a_bad_chunk_is_refused_and_spoils_nothing(model, worker):
    detector, flat = Detector(model), replace(worker, positions=worker.positions[..., :2])
    events = detector.push(worker[:300]).closed
    with pytest.raises(RungwatchError, match="time runs backwards"):
        detector.push(worker[100:200])
    with pytest.raises(RungwatchError, match="from 3D to 2D"):
        detector.push(flat[300:400])
    with pytest.raises(RungwatchError, match="has no joint"):
        detector.push(replace(worker[400:500], joints=[name.upper() for name in worker.joints]))
    events += detector.push(worker[300:]).closed + detector.finish().closed
    assert set(events) == set(run(model, worker).closed)


def test_a_crowd_past_the_limit_is_refused(classic_model, worker):
    crowd = worker[np.zeros(MAX_PEOPLE_IN_VIEW + 1, int)]
    with pytest.raises(RungwatchError, match="people in view"):
        Detector(classic_model).push(replace(crowd, person=np.arange(len(crowd))))


@pytest.mark.parametrize("sensitivity", [-0.1, 1.1, np.nan])
def test_a_sensitivity_out_of_range_is_refused(classic_model, sensitivity):
    with pytest.raises(RungwatchError, match="from 0 to 1"):
        Detector(classic_model, sensitivity)


@pytest.mark.parametrize("people", ["one", "ever new"])
def test_memory_does_not_grow_with_the_stream(model, worker, people):
    detector, held = Detector(model), []
    there_and_back = np.concatenate([worker.positions, worker.positions[::-1]])
    Detector(model).push(worker)
    tracemalloc.start()
    for lap in range(40):
        time = (lap * len(there_and_back) + np.arange(len(there_and_back))) / 30
        detector.push(Recording(time, there_and_back, worker.joints, "1" if people == "one" else str(lap)))
        if lap in (4, 39):
            gc.collect()
            held.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert held[1] - held[0] < 20_000
