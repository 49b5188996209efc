"""A recording from worn sensors: channels that each keep their own rate, start and gaps."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Protocol

import numpy as np

from rungwatch.errors import RungwatchError
from rungwatch.wearables.channels import AXES, Channel, parse_channel, places_of

LARGEST_READING = 1e12
LONGEST_ZEROS = 2.0
LONGEST_DISORDER = 2.0
"""Seconds by which a row may come late, as radio packets do."""


@dataclass(frozen=True, eq=False)
class Clock:
    """Rising times in seconds. Channels that were sampled together share one."""

    times: np.ndarray

    @cached_property
    def period(self) -> float:
        """The usual time between samples, which neither gaps nor rounded or bunched time stamps distort."""
        steps = np.diff(self.times[:100_000])
        if not len(steps):
            return 1.0
        usual = np.quantile(steps, 0.9, method="lower")
        return float(steps[steps < 1.6 * usual].mean())


@dataclass(frozen=True, eq=False)
class Signal:
    clock: Clock
    values: np.ndarray


@dataclass(frozen=True, eq=False)
class Signals:
    """One worker's recording."""

    name: str
    channels: Mapping[Channel, Signal]
    zero: datetime | None = None
    """The date and time at which the clock read 0, where the files say."""
    notes: tuple[str, ...] = field(default=())

    @classmethod
    def from_arrays(cls, name: str, time: np.ndarray, columns: Mapping[str, np.ndarray]) -> "Signals":
        """`time` is in seconds, and `columns` are named like a table's. NaN is a missing sample."""
        if any(np.shape(values) != np.shape(time) for values in columns.values()) or np.ndim(time) != 1:
            raise RungwatchError(f"{name}: every column needs one value for each time.")
        channels = {parse_channel(key): np.asarray(values, np.float32) for key, values in columns.items()}
        return cls(name, on_clock(np.asarray(time, float), channels, name))

    @property
    def start(self) -> float:
        return min((float(s.clock.times[0]) for s in self.channels.values()), default=0.0)

    @property
    def end(self) -> float:
        """The last sample lasts as long as the others."""
        ends = (float(s.clock.times[-1]) + s.clock.period for s in self.channels.values())
        return max(ends, default=0.0)


class Source(Protocol):
    """A file or folder whose channels are known and whose samples are not yet read."""

    @property
    def channels(self) -> Sequence[Channel]: ...

    def read(self, wanted: Collection[Channel]) -> Signals: ...


def on_clock(time: np.ndarray, columns: Mapping[Channel, np.ndarray], name: str) -> dict[Channel, Signal]:
    """Put rows in order and leave out empty cells. A channel with no readings is left out too."""
    rows, time = _in_order(time, name)
    shared, signals = Clock(time), {}
    axes = {place: [Channel(place, "acc", axis) for axis in AXES] for place in places_of(columns)}
    dropouts = {
        place: _dropouts(time, [columns[axis][rows] for axis in own])
        for place, own in axes.items()
        if all(axis in columns for axis in own)
    }
    for channel, column in columns.items():
        values = column[rows]
        is_read = np.abs(values) < LARGEST_READING
        if channel.sensor == "acc" and channel.place in dropouts:
            is_read &= ~dropouts[channel.place]
        if not is_read.any():
            continue
        signal = Signal(shared, values) if is_read.all() else Signal(Clock(time[is_read]), values[is_read])
        signals[channel] = signal
    return signals


def _dropouts(time: np.ndarray, axes: Sequence[np.ndarray]) -> np.ndarray:
    """Loggers write zeros for a sensor that has dropped out. A worn accelerometer never stays at 0, 0, 0."""
    is_zero = np.all([values == 0 for values in axes], axis=0)
    firsts, afters = np.flatnonzero(np.diff(is_zero, prepend=False, append=False)).reshape(-1, 2).T
    is_long = time[afters - 1] - time[firsts] > LONGEST_ZEROS
    is_zero[is_zero] = np.repeat(is_long, afters - firsts)
    return is_zero


def _in_order(time: np.ndarray, name: str) -> tuple[np.ndarray | slice, np.ndarray]:
    """The rows to take, and their strictly rising times."""
    if np.isfinite(time).all() and (time[1:] > time[:-1]).all():
        return slice(None), time
    rows = np.flatnonzero(np.isfinite(time))
    steps = np.diff(time[rows])
    if (steps <= 0).all():
        rows, steps = (rows[::-1], -steps[::-1]) if steps.any() else (rows[:1], steps[:0])
    if (steps < -LONGEST_DISORDER).any():
        before, after = time[rows[np.argmin(steps) :][:2]]
        raise RungwatchError(
            f"{name}: time runs back from {before:g} s to {after:g} s. "
            "Give each session and each worker a file of their own, with its rows in order of time."
        )
    rows = rows[np.argsort(time[rows], kind="stable")]
    stamps, first, counts = np.unique(time[rows], return_index=True, return_counts=True)
    if len(stamps) < 2:
        return rows[first], stamps
    # Rows that share a time stamp, from a coarse clock or one packet, are spread up to the next stamp.
    ticks = np.diff(stamps)
    ticks = np.minimum(np.append(ticks, np.inf), np.median(ticks))
    rank = np.arange(len(rows)) - np.repeat(first, counts)
    return rows, time[rows] + rank * np.repeat(ticks / counts, counts)
