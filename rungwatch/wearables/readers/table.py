"""Tables with a time column and a column for each channel."""

from collections.abc import Collection, Mapping
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import polars as pl

from rungwatch.errors import RungwatchError
from rungwatch.tables import Table, cells, clock, read_table
from rungwatch.wearables.channels import SENSORS, Channel, parse_channel
from rungwatch.wearables.signals import Signals, on_clock

MAX_CHANNELS = 400
_UNITS = {"": 1.0, "_s": 1.0, "_sec": 1.0, "_seconds": 1.0, "_ms": 1e-3, "_us": 1e-6, "_ns": 1e-9}
_TIME_WORDS = ("time", "timestamp", "time_stamp", "datetime", "date_time", "seconds", "t")
_TIME_COLUMNS = {word + unit: seconds for word in _TIME_WORDS for unit, seconds in _UNITS.items()}
_NOT_MEASURED = {
    *("label", "labels", "activity", "class", "task", "subject", "person", "user", "participant", "worker"),
    *("id", "index", "row", "sample", "frame", "trial", "session", "unnamed", "date", "time", "timestamp"),
    *("ts", "tot", "battery", "counter", "age", "gender"),
}
"""Words in the names of columns that would give the answer away, or that repeat other columns."""
_UNIX_SECONDS = (9e8, 4e9)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def open_table(path: Path) -> Table:
    return read_table(path, has_time)


def has_time(keys: list[str]) -> bool:
    return any(key in _TIME_COLUMNS for key in keys)


class SensorTable:
    def __init__(self, table: Table, columns: Mapping[Channel, str] | None = None) -> None:
        """`columns` names each channel's column. By default the header does."""
        self.table = table
        time = table.find(*_TIME_COLUMNS)
        if time is None:
            raise RungwatchError(
                f"{table.path}: has no column 'time'. A wearable table has a header such as "
                "time,wrist_acc_x,wrist_acc_y,wrist_acc_z, with time in seconds."
            )
        self.time = time
        self.columns = _named_channels(table) if columns is None else columns
        self.channels = list(self.columns)

    def read(self, wanted: Collection[Channel]) -> Signals:
        names = {channel: name for channel, name in self.columns.items() if channel in wanted}
        is_plain = all(map(clock.is_plain_number, self.table.sample(self.time)))
        numbers, text = ([self.time], []) if is_plain else ([], [self.time])
        times, zero = [np.empty(0)], None
        pieces: dict[Channel, list[np.ndarray]] = {channel: [np.empty(0, np.float32)] for channel in names}
        for batch in self.table.batches(numbers + list(names.values()), text):
            stamps = batch[self.time]
            seconds, zero = (stamps.to_numpy(), None) if is_plain else self.seconds(stamps, zero)
            times.append(seconds.copy())
            for channel, name in names.items():
                pieces[channel].append(batch[name].cast(pl.Float32).to_numpy())
        time = np.concatenate(times)
        if not np.isfinite(time).any():
            raise RungwatchError(
                f"{self.table.path}: has no rows with a time. Check that it was saved in full."
            )
        if is_plain:
            time, zero = self._in_seconds(time)
        # One channel at a time, so that the samples are never held twice.
        columns = {channel: np.concatenate(pieces.pop(channel)) for channel in names}
        return Signals(self.table.path, on_clock(time, columns, self.table.path), zero, (*self.table.notes,))

    def seconds(self, stamps: pl.Series, zero: datetime | None) -> tuple[np.ndarray, datetime | None]:
        return clock.seconds(stamps, self.table.path, zero)

    def _in_seconds(self, time: np.ndarray) -> tuple[np.ndarray, datetime | None]:
        first = time[np.isfinite(time).argmax()]
        for unit in (1.0, 1e-3, 1e-6, 1e-9):
            if _UNIX_SECONDS[0] < first * unit < _UNIX_SECONDS[1] and self._step(time) * unit < 60:
                return time * unit, _EPOCH
        return time * _TIME_COLUMNS[self.table.keys[self.table.names.index(self.time)]], None

    @staticmethod
    def _step(time: np.ndarray) -> float:
        return float(np.nanmedian(np.abs(np.diff(time[:1000])))) if len(time) > 1 else 0.0


def _named_channels(table: Table) -> dict[Channel, str]:
    if {"left_shoulder_x", "left_knee_x"} <= set(table.keys):
        raise RungwatchError(
            f"{table.path}: holds a skeleton. Leave the word 'wearables' out of the command."
        )
    columns: dict[Channel, str] = {}
    for name, key in zip(table.names, table.keys, strict=True):
        if not key or key in _TIME_COLUMNS or _NOT_MEASURED.intersection(key.split("_")):
            continue
        channel, sample = parse_channel(name), table.sample(name)
        if channel.sensor not in SENSORS and 2 * sum(map(cells.is_value, sample)) < len(sample):
            continue
        if channel in columns or table.keys.count(key) > 1:
            raise RungwatchError(
                f"{table.path}: column '{name}' and an earlier one both hold {channel}. Rename or remove one."
            )
        columns[channel] = name
    if not columns:
        raise RungwatchError(f"{table.path}: has no sensor columns. Name them like wrist_acc_x.")
    if len(columns) > MAX_CHANNELS:
        raise RungwatchError(f"{table.path}: has {len(columns)} channels, and the limit is {MAX_CHANNELS}.")
    return columns
