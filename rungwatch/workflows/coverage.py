"""A table of what a scan could and could not see, to set beside its events."""

from collections.abc import Sequence

import polars as pl

from rungwatch.workflows.scanning import Scan

_COLUMNS = {
    "recording": pl.String,
    "state": pl.String,
    "start": pl.Float64,
    "end": pl.Float64,
    "remark": pl.String,
}


def coverage_frame(scans: Sequence[Scan]) -> pl.DataFrame:
    """A row for each stretch that is `in_view` or `unobserved`, each `remark`, and each `failed` file."""
    rows: list[tuple] = []
    for scan in scans:
        stretches = [(span, "in_view") for span in scan.observed] + [
            (s, "unobserved") for s in scan.unobserved
        ]
        rows += [(scan.name, state, round(a, 3), round(b, 3), None) for (a, b), state in sorted(stretches)]
        rows += [
            (scan.name, "failed" if problem == scan.error else "remark", None, None, problem)
            for problem in scan.problems
        ]
    return pl.DataFrame(rows, _COLUMNS, orient="row")
