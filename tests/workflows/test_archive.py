import _thread
import os
import signal
import threading
import time
import tracemalloc
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from rungwatch.capture.files import write_recording
from rungwatch.capture.zones import Zone, save_zone
from rungwatch.errors import RungwatchError
from rungwatch.progress import silent
from rungwatch.threads import made_ahead
from rungwatch.workflows import inputs, jobs
from rungwatch.workflows.archive import scan
from rungwatch.workflows.cores import run_on_cores
from rungwatch.workflows.processes import worker_processes
from rungwatch.workflows.scanning import scan_recording, scan_stream
from rungwatch.workflows.summary import summarise


@pytest.fixture
def opened(monkeypatch):
    """The names of the files that have been read."""
    names, read_chunks = [], inputs.read_chunks

    def spy(path, *rest):
        names.append(path.rpartition("worker")[2])
        return read_chunks(path, *rest)

    monkeypatch.setattr(inputs, "read_chunks", spy)
    return names


def facts(scans):
    return [(s.source, s.start, s.end, s.events, s.sightings, s.error, s.dims) for s in scans]


def test_a_folder_gives_the_same_scans_on_any_number_of_cores(ladder_model, site):
    shares = []
    alone = scan(ladder_model, site, jobs=1)
    assert [s.name for s in alone] == [str(site / f"worker{n}.csv") for n in range(101, 105)]
    assert all(s.events for s in alone)
    assert facts(scan(ladder_model, site, jobs=3, progress=lambda _, done: shares.append(done))) == facts(
        alone
    )
    assert shares == sorted(shares)
    assert shares[-1] == pytest.approx(1)


def test_worker_processes_give_the_same_scans(ladder_model, site, monkeypatch):
    (site / "worker102.csv").write_bytes(b"")
    alone = scan(ladder_model, site, jobs=1, keep_going=True)
    monkeypatch.setattr(jobs, "BYTES_WORTH_PROCESSES", 0)
    assert facts(scan(ladder_model, site, jobs=3, keep_going=True)) == facts(alone)


def test_a_task_goes_to_a_worker_while_this_process_is_busy_and_comes_back_if_the_worker_dies():
    home = os.getpid()

    def deadly_abroad(_):
        return "done here" if os.getpid() == home else os._exit(1)

    with worker_processes(1, "Working") as run:
        assert run(lambda _: run(lambda _: os.getpid(), silent), silent) != home
        assert run(lambda _: run(deadly_abroad, silent), silent) == "done here"


def test_a_bad_file_raises_unless_the_scan_is_to_keep_going(ladder_model, site):
    (site / "worker102.csv").write_bytes(b"")
    with pytest.raises(RungwatchError, match="worker102"):
        scan(ladder_model, site)
    scans = scan(ladder_model, site, keep_going=True)
    assert [bool(s.error) for s in scans] == [False, True, False, False]
    assert scans[3].events


def test_an_unforeseen_error_in_one_file_spares_the_others(ladder_model, site, monkeypatch):
    read_chunks = inputs.read_chunks
    monkeypatch.setattr(
        inputs, "read_chunks", lambda p, *rest: 1 / 0 if "101" in p[-8:] else read_chunks(p, *rest)
    )
    scans = scan(ladder_model, site, keep_going=True)
    assert [s.name for s in scans.failed] == [str(site / "worker101.csv")]
    assert "ZeroDivisionError" in scans[0].error


def test_a_stream_that_breaks_off_keeps_what_was_found(ladder_model, sessions):
    def chunks():
        yield sessions[0].recording
        raise RungwatchError("cut off")

    found = scan_stream(ladder_model, "x", chunks)
    assert found.events == scan_recording(ladder_model, sessions[0].recording).events
    assert found.problems == ["cut off"]


def test_time_with_nobody_in_view_is_unobserved(ladder_model, sessions):
    recording = sessions[0].recording
    assert scan_recording(ladder_model, recording).unobserved == []
    gap = scan_recording(ladder_model, recording[(recording.time < 5) | (recording.time > 9)])
    assert gap.unobserved == [pytest.approx((5, 9), abs=0.15)]
    empty = scan_recording(ladder_model, replace(recording, positions=recording.positions * np.nan))
    assert (empty.in_view, empty.unobserved) == (0, [(empty.start, empty.end)])
    assert "nobody could be seen" in empty.problems[0]


def test_only_people_in_the_zone_raise_events_and_a_new_zone_is_scanned_again(ladder_model, site, tmp_path):
    assert scan(ladder_model, site, journal=tmp_path / "journal")[0].events
    save_zone(site / "zones.json", "worker101", Zone(((50, 50), (51, 50), (51, 51)), "floor"))
    scans = scan(ladder_model, site, journal=tmp_path / "journal")
    assert (scans[0].events, scans[0].in_view) == ((), 0)
    assert scans[1].events


def test_an_interrupted_scan_resumes_with_the_same_result(ladder_model, site, tmp_path, opened):
    def interrupt(stage, done):
        if stage == "Scanned 2 of 4 files":
            raise KeyboardInterrupt

    whole, journal = scan(ladder_model, site, traces=True), tmp_path / "journal"
    with pytest.raises(KeyboardInterrupt):
        scan(ladder_model, site, traces=True, jobs=1, journal=journal, progress=interrupt)
    opened.clear()
    resumed = scan(ladder_model, site, traces=True, journal=journal)
    assert sorted(opened) == ["103.csv", "104.csv"]
    assert facts(resumed) == facts(whole)
    np.testing.assert_array_equal(resumed[0].traces[0].distance, whole[0].traces[0].distance)
    assert sum(map(len, resumed[0].chunks())) == sum(map(len, whole[0].chunks())) > 0


def test_whatever_has_changed_is_scanned_again(ladder_model, site, sessions, tmp_path, opened):
    def reread(model=ladder_model, **settings):
        opened.clear()
        scan(model, site, jobs=1, journal=tmp_path / "journal", **settings)
        return opened

    assert len(reread()) == 4
    assert reread() == []
    write_recording(sessions[0].recording, site / "worker102.csv")
    assert reread() == ["102.csv"]
    (tmp_path / "journal").write_bytes((tmp_path / "journal").read_bytes()[:-9])
    assert reread() == ["102.csv"]
    assert reread() == []
    assert len(reread(sensitivity=0.6)) == 4
    stricter = tuple(
        replace(t, thresholds={d: v / 2 for d, v in t.thresholds.items()}) for t in ladder_model.templates
    )
    assert len(reread(replace(ladder_model, templates=stricter))) == 4


def test_a_file_that_is_no_journal_is_left_alone(ladder_model, site):
    before = (site / "labels.csv").read_bytes()
    with pytest.raises(RungwatchError, match="not a scan's journal"):
        scan(ladder_model, site, journal=site / "labels.csv")
    assert (site / "labels.csv").read_bytes() == before


def test_memory_does_not_grow_with_the_length_of_a_stream(ladder_model, sessions):
    recording = sessions[0].recording

    def peak(repeats):
        chunks = (
            replace(recording, time=recording.time + n * (recording.duration + 0.03)) for n in range(repeats)
        )
        tracemalloc.start()
        assert len(scan_stream(ladder_model, "long", lambda: chunks).events) > repeats
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(1)
    assert peak(40) < 1.2 * peak(4)


def test_tasks_run_side_by_side_and_stop_when_one_fails():
    both_running = threading.Barrier(2, timeout=30)

    def endless(progress):
        both_running.wait()
        while True:
            progress("working", 0)

    def failing(progress):
        both_running.wait()
        raise RungwatchError("failed")

    with pytest.raises(RungwatchError, match="failed"):
        run_on_cores([endless, failing], print, lambda *_: time.sleep(0.001), 2)


def test_ctrl_c_stops_long_tasks_though_it_wakes_no_wait_as_on_windows():
    finished = []

    def long(interrupts, report):
        for step in range(1000):
            time.sleep(0.01)
            report("Working", 0)
            if interrupts and step == 10:
                _thread.interrupt_main()
        finished.append(True)

    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
    try:
        with pytest.raises(KeyboardInterrupt):
            run_on_cores([partial(long, False), partial(long, True)], print, silent, 2)
    finally:
        signal.signal(signal.SIGINT, before)
    assert not finished


def test_items_made_ahead_arrive_in_order_and_so_does_an_error():
    def items():
        yield from range(3)
        raise RungwatchError("cut off")

    taken = []
    with pytest.raises(RungwatchError, match="cut off"):
        for item in made_ahead(items(), 2):
            taken.append(item)
    assert taken == [0, 1, 2]


def test_a_lone_file_that_is_read_ahead_gives_the_same_scan(ladder_model, site):
    path = site / "worker101.csv"
    assert facts(scan(ladder_model, path, jobs=2)) == facts(scan(ladder_model, path, jobs=1))


def test_unsafe_actions_have_no_share_unless_a_class_is_safe(ladder_model, site):
    scans = scan(ladder_model, site)
    unsafe = summarise(ladder_model, scans).unsafe
    assert unsafe.share == sum(event.unsafe for event in scans.events) / len(scans.events)
    assert unsafe.per_hour == pytest.approx(unsafe.events * 3600 / sum(s.recorded for s in scans))
    strict = replace(ladder_model, templates=tuple(replace(t, unsafe=True) for t in ladder_model.templates))
    assert summarise(strict, scans).unsafe.share is None
