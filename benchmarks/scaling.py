"""Start-up, and how whole commands grow with length, files, cores and examples. The input is simulated.

python -m benchmarks.scaling [PART ...]
"""

import argparse
import os
import shutil
import tempfile
from pathlib import Path

from benchmarks._processes import RUNGWATCH, Cost, best_run, can_choose_cores, on_cores, run
from benchmarks._site import HAS_PEER, PEER, Site, open_site


def start(site: Site) -> None:
    print(f"--help: {best_run(*RUNGWATCH, '--help').seconds:.2f} s")
    print(f"scan of a 10 s clip: {_scan(site, site.recording(10)).seconds:.2f} s")


def peer(site: Site) -> None:
    if not HAS_PEER:
        print('MiniRocket is not installed. In the Rungwatch folder, run: pip install ".[benchmarks]"')
        return
    tables = [site.recording(8 * 60, worker) for worker in range(201, 211)]
    theirs = best_run(*PEER, "scan", site.model("peer"), *tables, "-o", site.folder / "events.csv")
    _compare("80 minutes in 10 files, 12 classes: MiniRocket against scan", theirs, _scan(site, *tables))


def length(site: Site) -> None:
    long, short = (_scan(site, site.recording(hours * 3600)) for hours in (10, 1))
    _compare("scan: 10 hours against 1", long, short)
    most, least = long.megabytes, short.megabytes
    print(f"  peak memory: {most:.0f} / {least:.0f} MB = {most / least:.2f}x")


def files(site: Site) -> None:
    with tempfile.TemporaryDirectory() as archive:
        for number in range(100):
            shutil.copy(site.recording(8 * 60, 201 + number % 10), Path(archive, f"{number}.csv"))
        scan = "scan", site.model("learned"), archive, "-o", site.folder / "events.csv"
        _one_core_against_two("scan of 100 files of 8 minutes", *scan)


def folds(site: Site) -> None:
    site.model("learned")  # Compiles.
    _one_core_against_two("cross-validation in 2 folds", "evaluate", site.study(4), "--folds", 2)


def examples(site: Site) -> None:
    for method in ("learned", "classic"):
        site.model(method)  # Compiles.
        many, few = (
            run(
                *RUNGWATCH,
                "train",
                site.study(workers),
                "-o",
                site.folder / "trained.rwm",
                "--method",
                method,
            )
            for workers in (40, 4)
        )
        _compare(f"train, {method}: 840 examples against 84", many, few)


def demo(site: Site) -> None:
    with tempfile.TemporaryDirectory() as folder:
        cold = os.environ | {"NUMBA_CACHE_DIR": str(Path(folder, "kernels"))}
        cost = run(*RUNGWATCH, "demo", "-o", Path(folder, "demo"), env=cold)
    print(f"demo, with no kernel compiled yet: {cost.seconds:.1f} s")


def _scan(site: Site, *tables: Path) -> Cost:
    return best_run(*RUNGWATCH, "scan", site.model("learned"), *tables, "-o", site.folder / "events.csv")


def _one_core_against_two(title: str, *arguments: object) -> None:
    if not can_choose_cores():
        print(f"{title}: left out, because this machine cannot be held to one core and to two")
        return
    costs = []
    for cores in (1, 2):
        with on_cores(cores):
            costs.append(best_run(*RUNGWATCH, *arguments))
    _compare(f"{title}: one core against two", *costs)


def _compare(title: str, slow: Cost, fast: Cost) -> None:
    print(
        f"{title}: {slow.seconds:.2f} / {fast.seconds:.2f} s = {slow.seconds / fast.seconds:.2f}x", flush=True
    )


def main() -> None:
    parts = {part.__name__: part for part in (start, peer, length, files, folds, examples, demo)}
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of: {', '.join(parts)}")
    names = parser.parse_args().parts or list(parts)
    if unknown := set(names) - set(parts):
        parser.error(f"there is no part '{min(unknown)}'")
    with open_site() as site:
        for name in names:
            parts[name](site)


if __name__ == "__main__":
    main()
