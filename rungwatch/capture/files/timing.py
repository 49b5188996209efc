"""From a file's time stamps or frame numbers to seconds."""

import re
from datetime import datetime

import numpy as np
import polars as pl

from rungwatch.capture.options import SECONDS, ReadOptions
from rungwatch.errors import RungwatchError
from rungwatch.tables import Table
from rungwatch.tables.clock import is_plain_number, seconds

_UNIT_SPELLINGS = {
    "s": "s|secs?|seconds?",
    "ms": "ms|msecs?|millis|milliseconds?",
    "us": "us|\u03bcs|usecs?|micros|microseconds?",
    "100ns": "100ns|ticks",
    "ns": "ns|nsecs?|nanos|nanoseconds?",
}
_UNIT = "|".join(f"(?P<_{unit}>{spellings})" for unit, spellings in _UNIT_SPELLINGS.items())
_TIME = re.compile(
    rf"(relative|device|frame|unix|video)?(timestamp|datetime|(elapsed)?time|elapsed|ts?)?(in)?(?:{_UNIT})?"
)
_FRAME = re.compile(r"frames?(number|num|no|nr|id|idx|index|count)?")
_USUAL_RATES = (5, 130)
"""Frames a second. The range is narrow enough that 30 a second fits only one unit."""
_HIGHEST_RATE = 1500
_LARGEST_FRAME_STEP = 6
_DAY = 86400


class RateUnknown(RungwatchError):
    """The file counts frames, and nobody has said how fast they came."""


def frame_rate(where: str, options: ReadOptions) -> float:
    if options.fps is None:
        raise RateUnknown(f"{where}: counts frames and does not give their rate. Pass it, as in --fps 30.")
    return options.fps


def kinect_rate(options: ReadOptions) -> tuple[float, tuple[str, ...]]:
    """The rate of a data set that a Kinect recorded without time stamps, and the note that says so."""
    if options.fps:
        return options.fps, ()
    return 30, ("The file has no times, so the Kinect's 30 frames a second were used. --fps overrides this.",)


class Clock:
    """Gives the times of a table's consecutive batches. The unit is settled on the first."""

    def __init__(
        self, table: Table, options: ReadOptions, column: str | None = None, unit: str | None = None
    ) -> None:
        """`column` and `unit` are for formats that fix them. Otherwise the header tells."""
        self._table, self._options = table, options
        self._column, self._unit, self._counts_frames = column, unit, False
        self._rows = 0
        self._latest: float | None = None
        self._per_second: float | None = None
        self.started: datetime | None = None
        self.notes: list[str] = []
        if table.has_header:
            self._find_column()
        is_text = self._column is not None and not all(map(is_plain_number, table.sample(self._column)))
        columns = [self._column] if self._column else []
        self.numbers, self.text = ([], columns) if is_text else (columns, [])
        """The columns that each batch must have."""

    def times(self, batch: pl.DataFrame) -> np.ndarray:
        path, first = self._table.path, self._rows
        self._rows += batch.height
        if self._column is None:
            if self._options.fps is None and self._table.has_header:
                raise RateUnknown(
                    f"{path}: has no column named time or frame. Rename the one that holds the times, or "
                    "pass the rate, as in --fps 30."
                )
            return np.arange(first, self._rows) / frame_rate(path, self._options)
        if self.text:
            stamps, self.started = seconds(batch[self._column], path, self.started)
        else:
            stamps = batch[self._column].to_numpy()
        if not np.isfinite(stamps).all():
            row = first + np.argmin(np.isfinite(stamps)) + 1
            raise RungwatchError(f"{path}: data row {row} has no time. Fill it in or remove the row.")
        if self._per_second is None:
            self._per_second = 1.0 if self.text else self._stamps_per_second(stamps)
            self._check_rate(stamps / self._per_second)
        return self._past_midnight(stamps) if self.text and not self.started else stamps / self._per_second

    def _check_rate(self, times: np.ndarray) -> None:
        moments, about = np.unique(times), f"{self._table.path}: the times in '{self._column}'"
        if len(moments) > 5 and np.quantile(np.diff(moments), 0.9) < 1 / _HIGHEST_RATE:
            raise RungwatchError(
                f"{about} give over {_HIGHEST_RATE} frames a second. Check their unit: minutes and a "
                "spreadsheet's days must be converted to seconds."
            )
        if self.text and len(times) > 4 * len(moments) and not np.ptp(moments % 1) > 1e-6:
            raise RungwatchError(
                f"{about} have lost their fractions of a second. Export them in full, or remove the column "
                "and pass --fps."
            )

    def _past_midnight(self, times: np.ndarray) -> np.ndarray:
        """A time of day without a date starts again at midnight."""
        steps = np.diff(times, prepend=times[0] if self._latest is None else self._latest)
        days = np.where(steps < -0.9 * _DAY, np.round(-steps / _DAY), 0)
        times = times + _DAY * days.cumsum()
        self._latest = times[-1]
        return times

    def _find_column(self) -> None:
        table = self._table
        squashed = {key: key.replace("_", "") for key in table.keys if key}
        times = {
            key: match for key, name in squashed.items() if (match := _TIME.fullmatch(name)) and name != "in"
        }
        if times:
            key = "time" if "time" in times else next(iter(times))
            self._column = table.find(key)
            self._unit = (times[key].lastgroup or "")[1:] or self._unit
        else:
            self._column = table.find(*(key for key, name in squashed.items() if _FRAME.fullmatch(name)))
            self._counts_frames = True

    def _stamps_per_second(self, stamps: np.ndarray) -> float:
        path, options = self._table.path, self._options
        if self._counts_frames:
            return frame_rate(path, options)
        if unit := self._unit or options.time_unit:
            return round(1 / SECONDS[unit])
        steps = np.sort(np.diff(np.unique(stamps)))
        step = float(steps[len(steps) // 2]) if len(steps) else 0.0
        if 1 <= step <= _LARGEST_FRAME_STEP and (stamps % 1 == 0).all():
            if options.fps is None and self._table.has_header:
                raise RateUnknown(
                    f"{path}: '{self._column}' rises in whole steps of {step:g}, which could be frames, or "
                    "times that lost their decimals. For frames pass the rate, as in --fps 30; else pass "
                    "--time-unit."
                )
            return frame_rate(path, options)
        if step <= 1:
            return 1.0
        fitting = [
            name for name, size in SECONDS.items() if _USUAL_RATES[0] <= 1 / (step * size) <= _USUAL_RATES[1]
        ]
        if len(fitting) != 1:
            raise RungwatchError(
                f"{path}: the time stamps rise by {step:g} a frame, which does not show their unit. "
                f"Pass --time-unit {' or '.join(fitting or SECONDS)}."
            )
        rate = 1 / (step * SECONDS[fitting[0]])
        self.notes.append(f"Time stamps were read as {fitting[0]}, which gives {rate:.0f} frames a second.")
        return round(1 / SECONDS[fitting[0]])
