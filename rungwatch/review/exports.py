"""The tables that a report offers for download."""

from collections.abc import Sequence

import polars as pl

from rungwatch.tables import csv_text
from rungwatch.workflows.coverage import coverage_frame
from rungwatch.workflows.event_files import events_frame
from rungwatch.workflows.scanning import Scan
from rungwatch.workflows.summary import Summary


def export_tables(summary: Summary, scans: Sequence[Scan], trend: pl.DataFrame) -> dict[str, str]:
    """CSV text by name."""
    frames = {
        "summary": _summary_frame(summary),
        "events": events_frame(event for scan in scans for event in scan.events),
        "coverage": coverage_frame(scans),
    }
    if trend.height:
        frames["trend"] = trend.with_columns(pl.col("hour").dt.to_string("%Y-%m-%d %H:%M"))
    return {name: csv_text(frame) for name, frame in frames.items()}


def _summary_frame(summary: Summary) -> pl.DataFrame:
    times = summary.recorded, summary.in_view, summary.unobserved
    rows = [
        (count.label, count.unsafe, count.events, count.per_hour, count.share, *times)
        for count in (*summary.classes, summary.unsafe)
    ]
    figures = ("per_hour_in_view", "share_of_actions", "recorded_s", "in_view_s", "unobserved_s")
    columns = {"label": pl.String, "unsafe": pl.Boolean, "events": pl.Int64}
    frame = pl.DataFrame(rows, columns | dict.fromkeys(figures, pl.Float64), orient="row")
    return frame.with_columns(pl.col(figures).round(4))
