"""Unsafe events by date and time of day, set against the time in which anybody could be seen."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

import polars as pl

from rungwatch.workflows.scanning import Scan

HOUR, DAY = timedelta(hours=1), timedelta(days=1)
MOST_DAYS_FILLED = 62
"""Over a longer period, days without a recording are left out and not shown as gaps."""


@dataclass(frozen=True)
class Period:
    name: str
    unsafe: int
    in_view: float
    """Seconds. With none, nothing is known of the period."""

    @property
    def per_hour(self) -> float | None:
        return self.unsafe * 3600 / self.in_view if self.in_view else None


def trend_frame(scans: Sequence[Scan]) -> pl.DataFrame:
    """A row for each clock hour that the dated recordings touch, with its seconds and its unsafe events."""
    recorded: dict[datetime, float] = {}
    in_view: dict[datetime, float] = {}
    unsafe: Counter[datetime] = Counter()
    for scan in scans:
        if zero := scan.source.started:
            for totals, spans in ((recorded, [(scan.start, scan.end)]), (in_view, scan.observed)):
                for hour, seconds in (part for span in spans for part in _by_hour(zero, *span)):
                    totals[hour] = totals.get(hour, 0) + seconds
            unsafe.update(_hour(zero, event.start) for event in scan.events if event.unsafe)
    rows = [
        (hour, round(recorded.get(hour, 0), 3), round(in_view.get(hour, 0), 3), unsafe[hour])
        for hour in sorted({*recorded, *unsafe})
    ]
    columns = {"hour": pl.Datetime, "recorded_s": pl.Float64, "in_view_s": pl.Float64, "unsafe": pl.Int64}
    return pl.DataFrame(rows, columns, orient="row")


def by_day(trend: pl.DataFrame) -> list[Period]:
    totals = _totals(trend, pl.col("hour").dt.date())
    days = sorted(totals)
    if days and (length := (days[-1] - days[0]).days) < MOST_DAYS_FILLED:
        days = [days[0] + DAY * number for number in range(length + 1)]
    return [Period(day.isoformat(), *totals.get(day, (0, 0))) for day in days]


def by_hour_of_day(trend: pl.DataFrame) -> list[Period]:
    totals = _totals(trend, pl.col("hour").dt.hour())
    hours = range(min(totals), max(totals) + 1) if totals else ()
    return [Period(f"{hour:02}:00", *totals.get(hour, (0, 0))) for hour in hours]


def _totals(trend: pl.DataFrame, key: pl.Expr) -> dict:
    sums = trend.group_by(key).agg(pl.col("unsafe", "in_view_s").sum())
    return {period: (unsafe, in_view) for period, unsafe, in_view in sums.iter_rows()}


def _hour(zero: datetime, seconds: float) -> datetime:
    return (zero + timedelta(seconds=seconds)).replace(minute=0, second=0, microsecond=0, tzinfo=None)


def _by_hour(zero: datetime, start: float, end: float) -> Iterator[tuple[datetime, float]]:
    hour = _hour(zero, start)
    while (opens := (hour - zero.replace(tzinfo=None)).total_seconds()) < end:
        yield hour, min(end, opens + 3600) - max(start, opens)
        hour += HOUR
