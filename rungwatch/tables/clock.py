"""Times as people and programs write them."""

from datetime import UTC, datetime, timedelta, timezone

import numpy as np
import polars as pl

from rungwatch.errors import RungwatchError
from rungwatch.tables import cells

_CLOCK = (
    r"(?i)^(?:(?<days>\d+) days?,? |(?<date>.*?\d)(?:T|,? +))??"
    r"(?:(?<hours>\d+):)?(?<minutes>\d+):(?<seconds>[0-5]?\d(?:[.,]\d*)?)"
    r" ?(?<half>[ap]m)? ?(?<zone>Z|UTC|[-+]\d\d(?::?\d\d)?)?$"
)
_EPOCH = datetime(1970, 1, 1)
_DAY = 86400
_EXCEL_DAY_ZERO = datetime(1899, 12, 31)
"""Excel keeps a typed 1:12.5 as a time on this day."""


def seconds(
    column: pl.Series, where: str, zero: datetime | None = None
) -> tuple[np.ndarray, datetime | None]:
    """Read a text column of numbers, `mm:ss.s`, `h:mm:ss.s`, `0 days 00:00:01` or dates with times.

    Returns seconds, NaN where a cell is empty. Dates are counted from `zero`, or else from the first of
    them, and that moment is returned too. `where` begins any error message.
    """
    numbers = column.cast(pl.Float64, strict=False)
    if numbers.null_count() == column.null_count():
        return numbers.to_numpy(), zero
    plain = column.str.replace(r"(?i)(\d) ?(s|secs?|seconds?)$", "$1")
    numbers = cells.as_numbers(plain, cells.decimal_mark(plain.drop_nulls().head(200)))
    parts = column.str.extract_groups(_CLOCK).struct.unnest()
    # Beside a date, 10:31 is a time of day without its seconds, which is too coarse.
    wrong = column.is_not_null() & numbers.is_null()
    wrong &= parts["seconds"].is_null() | (parts["date"].is_not_null() & parts["hours"].is_null())
    if wrong.any():
        raise RungwatchError(
            f"{where}: '{column.filter(wrong)[0][:40]}' in column '{column.name}' is not a clear time. "
            "Write seconds (72.5), mm:ss.s (1:12.5) or a date and time (2024-05-31 10:31:02.5)."
        )
    of_day = _time_of_day(parts)
    dates = {text: _date(text, where) for text in parts["date"].drop_nulls().unique()}
    if all(date == _EXCEL_DAY_ZERO for date in dates.values()):
        return numbers.fill_null(of_day).to_numpy(), zero
    if parts["date"].null_count() != column.null_count():
        raise RungwatchError(f"{where}: column '{column.name}' mixes dates with bare times. Use one kind.")
    midnights = {text: (date - _EPOCH).total_seconds() for text, date in dates.items()}
    offsets = {text: _zone_offset(text) for text in parts["zone"].drop_nulls().unique()}
    midnight = parts["date"].replace_strict(midnights, return_dtype=pl.Float64)
    offset = parts["zone"].replace_strict(offsets, default=0.0, return_dtype=pl.Float64)
    if zero is None:
        first = parts["date"].is_not_null().arg_true()[0]
        zone = timezone(timedelta(seconds=offset[first])) if offsets else None
        zero = (dates[parts["date"][first]] + timedelta(seconds=of_day[first] % _DAY)).replace(tzinfo=zone)
    origin = zero.replace(tzinfo=zero.tzinfo or UTC).timestamp()
    return (midnight - origin - offset + of_day).round(6).to_numpy(), zero


def _time_of_day(parts: pl.DataFrame) -> pl.Series:
    days, hours, minutes, whole_seconds = (
        pl.col(name).str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
        for name in ("days", "hours", "minutes", "seconds")
    )
    half = pl.col("half").str.to_lowercase()
    hours = pl.when(half.is_null()).then(hours).otherwise(hours % 12 + 12 * (half == "pm"))
    total = days.fill_null(0) * _DAY + hours.fill_null(0) * 3600 + minutes * 60 + whole_seconds
    return parts.select(total).to_series()


def _date(text: str, where: str) -> datetime:
    from dateutil import parser

    try:
        orders = (False,) if text[:4].isdigit() else (False, True)
        readings = {parser.parse(text, default=_EPOCH, dayfirst=order, ignoretz=True) for order in orders}
    except (ValueError, OverflowError) as error:
        raise RungwatchError(f"{where}: '{text[:40]}' is not a date. Write it like 2024-05-31.") from error
    if len(readings) > 1:
        raise RungwatchError(
            f"{where}: in '{text}' either number could be the day. Write it like 2024-05-31."
        )
    return readings.pop()


def _zone_offset(text: str) -> float:
    digits = text[1:].replace(":", "")
    if not digits.isdigit():
        return 0.0
    return (-1.0 if text[0] == "-" else 1.0) * ((int(digits[:2]) * 3600 + int(digits[2:] or 0) * 60) % _DAY)


def is_plain_number(cell: str) -> bool:
    """Whether a cell can be read as a number, with no need for `seconds`."""
    return cells.is_value(cell) and ":" not in cell
