"""Each command and its Python call on a 10 s clip, an hour and ten hours of simulated Kinect table.

python -m benchmarks.commands [--lengths 10s 1h 10h] [--no-peers]
"""

import argparse
import sys
import timeit
from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import rungwatch
from benchmarks._processes import RUNGWATCH, best_run
from benchmarks._site import HAS_PEER, PEER, Site, labels_of, open_site
from rungwatch.capture.files import read_chunks
from rungwatch.review.report import write_scan_report

LENGTHS = {"10s": 10, "1h": 3600, "10h": 36000}
PANDAS = (sys.executable, "-c")
DESCRIBE = "import sys, pandas; print(pandas.read_csv(sys.argv[1]).describe())"
REWRITE = "import sys, pandas; pandas.read_csv(sys.argv[1]).to_csv(sys.argv[2], index=False)"
ROW = "{:17} {:>6} {:>9} {:>8} {:>8}  {:10} {:>7} {:>7}"


@dataclass(frozen=True)
class Feature:
    name: str
    arguments: tuple[object, ...]
    call: Callable[[], object] | None
    peer_name: str = ""
    peer: tuple[object, ...] = ()
    """Its command."""


def features(site: Site, table: Path) -> list[Feature]:
    learned, classic, labels = site.model("learned"), site.model("classic"), labels_of(table)
    events, page, copy = (site.folder / name for name in ("events.csv", "report.html", "copy.csv"))
    rocket = (*PEER, "scan", site.model("peer"), table, "-o", events) if HAS_PEER else ()
    has_pandas = find_spec("pandas") is not None

    def report() -> None:
        model = rungwatch.load_model(learned)
        write_scan_report(page, model, rungwatch.scan(model, table, traces=True))

    return [
        Feature(
            "scan",
            ("scan", learned, table, "-o", events),
            lambda: rungwatch.scan(learned, table),
            "MiniRocket",
            rocket,
        ),
        Feature(
            "scan, classic",
            ("scan", classic, table, "-o", events),
            lambda: rungwatch.scan(classic, table),
            "MiniRocket",
            rocket,
        ),
        Feature("scan --report", ("scan", learned, table, "-o", events, "--report", page), report),
        Feature(
            "evaluate --model",
            ("evaluate", labels, "--model", learned),
            lambda: rungwatch.evaluate(labels, learned).curve,
            "MiniRocket",
            rocket,
        ),
        Feature("info", ("info", table), None, "pandas", (*PANDAS, DESCRIBE, table) if has_pandas else ()),
        Feature(
            "convert",
            ("convert", table, "-o", copy),
            lambda: rungwatch.write_recording(read_chunks(table), copy),
            "pandas",
            (*PANDAS, REWRITE, table, copy) if has_pandas else (),
        ),
    ]


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--lengths", nargs="+", choices=LENGTHS, default=list(LENGTHS))
    parser.add_argument(
        "--no-peers", action="store_true", help="Leave out the peers, which take most of the time."
    )
    given = parser.parse_args()
    if not HAS_PEER:
        print('The peers are not installed. In the Rungwatch folder, run: pip install ".[benchmarks]"')
    print(ROW.format("", "length", "command s", "peak MB", "call s", "peer", "peer s", "faster"))
    with open_site() as site:
        for feature in features(site, site.recording(10)):
            if feature.call:
                feature.call()  # A program imports and loads the kernels once, however many calls it makes.
        for length in given.lengths:
            peer_seconds: dict[tuple, float] = {}
            for feature in features(site, site.recording(LENGTHS[length])):
                cost = best_run(*RUNGWATCH, *feature.arguments)
                call = f"{timeit.timeit(feature.call, number=1):.3f}" if feature.call else "-"
                beside = ["-"] * 3
                if feature.peer and not given.no_peers:
                    if feature.peer not in peer_seconds:
                        peer_seconds[feature.peer] = best_run(*feature.peer).seconds
                    seconds = peer_seconds[feature.peer]
                    beside = [feature.peer_name, f"{seconds:.2f}", f"{seconds / cost.seconds:.1f}x"]
                figures = f"{cost.seconds:.2f}", f"{cost.megabytes:.0f}", call
                print(ROW.format(feature.name, length, *figures, *beside), flush=True)


if __name__ == "__main__":
    main()
