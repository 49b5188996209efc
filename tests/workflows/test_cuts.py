from dataclasses import replace
from datetime import datetime, timedelta
from itertools import pairwise

import numpy as np
import pytest

from rungwatch.capture.files import write_recording
from rungwatch.capture.options import ReadOptions
from rungwatch.capture.simulator import together
from rungwatch.workflows.archive import scan

MORNING = datetime(2026, 3, 4, 8)


def cut_up(recording, cuts, folder, name="gate_{:%Y-%m-%d_%H-%M-%S}.csv", restart=True, late=0):
    """Write the pieces as a recorder would: each on a clock of its own, named to the second."""
    paths = []
    for number, (start, end) in enumerate(pairwise([0, *cuts, np.inf])):
        piece = recording[(recording.time >= start) & (recording.time < end)]
        paths.append(folder / name.format(MORNING + timedelta(seconds=start + late * number)))
        write_recording(replace(piece, time=piece.time - piece.time[0] * restart), paths[-1])
    return paths


def middles(session):
    return [(action.start + action.end) / 2 for action in session.actions]


def assert_same_actions(found, whole):
    assert [event.label for event in found] == [event.label for event in whole]
    lengths = [[event.end - event.start for event in events] for events in (found, whole)]
    assert lengths[0] == pytest.approx(lengths[1], abs=0.35)


@pytest.fixture(scope="module")
def whole(ladder_model, sessions):
    events = scan(ladder_model, sessions[0].recording).events
    assert len(events) >= 5
    return events


def test_an_action_across_a_cut_is_found_once_in_the_file_where_it_starts(
    ladder_model, sessions, whole, tmp_path
):
    paths = cut_up(sessions[0].recording, middles(sessions[0]), tmp_path)
    scans = scan(ladder_model, paths[::-1], journal=tmp_path / "journal")
    found = sorted(scans.events, key=lambda event: event.when)
    assert_same_actions(found, whole)
    assert [(e.when - MORNING).total_seconds() for e in found] == pytest.approx(
        [e.start for e in whole], abs=1.2
    )
    assert {(event.camera, event.person) for event in found} == {("gate", "1")}
    assert all(s.start <= e.start <= s.end and e.recording == s.name for s in scans for e in s.events)
    assert scan(ladder_model, paths[::-1], journal=tmp_path / "journal").events == scans.events


def test_an_action_may_span_many_short_files(ladder_model, sessions, whole, tmp_path):
    cut_up(sessions[0].recording, range(2, int(sessions[0].recording.duration), 2), tmp_path)
    assert_same_actions(scan(ladder_model, tmp_path).events, whole)


@pytest.mark.parametrize("restart", [True, False])
def test_one_start_dates_the_first_file_and_the_rest_follow(ladder_model, sessions, whole, tmp_path, restart):
    paths = cut_up(sessions[0].recording, middles(sessions[0]), tmp_path, "part{:%M%S}.csv", restart)
    found = scan(ladder_model, paths, options=ReadOptions(start=MORNING)).events
    assert_same_actions(found, whole)
    assert [(e.when - MORNING).total_seconds() for e in found] == pytest.approx(
        [e.start for e in whole], abs=0.5
    )


def test_a_named_cameras_files_join_by_their_clocks(ladder_model, sessions, whole, tmp_path):
    paths = cut_up(sessions[0].recording, middles(sessions[0]), tmp_path, "part{:%M%S}.csv", restart=False)
    found = scan(ladder_model, paths, options=ReadOptions(camera="gate")).events
    assert_same_actions(found, whole)
    assert [event.start for event in found] == pytest.approx([event.start for event in whole], abs=0.15)


@pytest.mark.parametrize("apart", [{"late": 10}, {"name": "camera{0:%M%S}_{0:%Y-%m-%d_%H-%M-%S}.csv"}])
def test_files_with_a_gap_or_from_other_cameras_stay_apart(ladder_model, sessions, tmp_path, apart):
    paths = cut_up(sessions[0].recording, middles(sessions[0]), tmp_path, **apart)
    assert scan(ladder_model, paths).events == [e for path in paths for e in scan(ladder_model, path).events]


def test_people_are_followed_across_a_cut_that_swaps_their_names(ladder_model, sessions, tmp_path):
    both, cut = together(sessions[:2]).recording, middles(sessions[0])[0]
    swapped = np.where(both.time < cut, both.person, np.where(both.person == "1", "2", "1"))
    found = scan(ladder_model, cut_up(replace(both, person=swapped), [cut], tmp_path)).events
    whole = scan(ladder_model, both).events
    assert_same_actions(found, whole)
    assert [a.person == b.person for a, b in zip(found, whole, strict=True)] == [e.start < cut for e in whole]


def test_files_after_one_of_unknown_length_get_no_date_in_place_of_a_wrong_one(
    ladder_model, sessions, tmp_path
):
    paths = [tmp_path / f"part{number}.csv" for number in range(3)]
    for path, session in zip(paths, sessions, strict=False):
        write_recording(session.recording, path)
    paths[1].write_bytes(b"")
    first, _, last = scan(ladder_model, paths, options=ReadOptions(start=MORNING), keep_going=True)
    assert first.events[0].when == MORNING + timedelta(seconds=first.events[0].start)
    assert {event.when for event in last.events} == {None}
    assert "has no date" in last.problems[0]


def test_cameras_of_one_name_in_two_folders_are_two_streams(ladder_model, sessions, tmp_path):
    folders = [tmp_path / "north", tmp_path / "south"]
    for folder, session in zip(folders, sessions, strict=False):
        cut_up(session.recording, middles(sessions[0]), folder)
    assert scan(ladder_model, folders).events == [e for f in folders for e in scan(ladder_model, f).events]
