"""Classifying 8 hours of three simulated 100 Hz sensors, from CSV to labels, beside aeon's MiniRocket."""

import argparse
import os
import sys
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from benchmarks._processes import RUNGWATCH, run
from rungwatch import Label, write_labels
from rungwatch.cli.console import say_table
from rungwatch.wearables.simulation import ACTIVITIES, simulate_shift

PLACES, RATE, BOUT = ("hand", "back", "hip"), 100, 30
PEER = Path(__file__).with_name("_wearable_minirocket.py")


def write_study(folder: Path) -> Path:
    labels = []
    for worker in range(4):
        path = folder / f"worker{worker}.csv"
        simulate_shift([(name, BOUT) for name in ACTIVITIES], worker, PLACES, RATE).write_csv(path)
        labels += [Label(str(path), name, BOUT * i, BOUT * (i + 1)) for i, name in enumerate(ACTIVITIES)]
    write_labels(labels, folder / "labels.csv")
    return folder / "labels.csv"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hours", type=float, default=8)
    parser.add_argument("--peer-python", help="a Python that has aeon and pandas, if this one lacks them")
    options = parser.parse_args()
    programs = {"rungwatch": (*RUNGWATCH, "wearables")}
    if options.peer_python or find_spec("aeon"):
        programs["aeon MiniRocket"] = (options.peer_python or sys.executable, PEER)
    else:
        print("aeon is not installed, so there is no peer.")
    done = np.random.default_rng(0).choice(ACTIVITIES, round(options.hours * 3600 / BOUT))
    with TemporaryDirectory() as name:
        folder = Path(name)
        labels, shift, windows = write_study(folder), folder / "shift.csv", folder / "windows.csv"
        simulate_shift([(activity, BOUT) for activity in done], 9, PLACES, RATE).write_csv(shift)
        print(f"{options.hours:g} hours, {shift.stat().st_size / 1e6:.0f} MB of CSV\n")
        rows, ours = [], None
        for title, program in programs.items():
            # Training also fills both programs' caches of compiled kernels.
            run(*program, "train", labels, "-o", folder / "model")
            run(*program, "predict", folder / "model", folder / "worker0.csv", "-o", windows)
            before = sum(os.times()[2:4])  # Of child processes. Windows reports none.
            cost = run(*program, "predict", folder / "model", shift, "-o", windows)
            cpu = sum(os.times()[2:4]) - before
            found, ours = pl.read_csv(windows), ours or cost.seconds
            truth = done[((found["start"] + found["end"]) / 2 // BOUT).cast(int)]
            right = (found["label"].to_numpy() == truth).mean()
            figures = (
                f"{cost.seconds:.1f}",
                f"{cpu:.1f}",
                f"{cost.megabytes:.0f}",
                f"{cost.seconds / ours:.1f}x",
            )
            rows.append([title, len(found), f"{right:.3f}", *figures])
    say_table(["program", "windows", "right", "seconds", "CPU s", "MB", "against ours"], rows)


if __name__ == "__main__":
    main()
