"""Scan a folder that grows, past a damaged file, reading each file only once. The workers are simulated."""

from pathlib import Path

import rungwatch

SCRIPT = ["climb_up", "reach_side", "climb_down"] * 2
archive = Path("example/archive")


def add_shift(worker: int) -> None:
    rungwatch.write_recording(rungwatch.simulate(worker, SCRIPT).recording, archive / f"shift{worker}.csv")


def scan_archive() -> None:
    scans = rungwatch.scan(model, archive, keep_going=True, journal="example/archive.journal")
    rungwatch.write_events(scans.events, "example/events.csv")
    summary, reused = rungwatch.summarise(model, scans), sum(scan.recalled for scan in scans)
    print(f"{summary.unsafe.events} unsafe events in {summary.in_view:.0f} s with somebody in view")
    print(f"  {reused} of {summary.recordings} results came from the journal")
    for scan in scans.failed:
        print(f"  {scan.error}")


study = [rungwatch.simulate(worker, SCRIPT) for worker in range(1, 5)]
model = rungwatch.train(study, "classic", safe=["climb_up", "climb_down"]).model

add_shift(101)
add_shift(102)
scan_archive()

add_shift(103)
(archive / "shift104.csv").write_bytes(b"")
scan_archive()
