"""Sampling every channel at the same instants. Nothing is made up across a gap."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rungwatch.detection.spans import Interval, uncovered
from rungwatch.errors import RungwatchError
from rungwatch.wearables.channels import Channel
from rungwatch.wearables.signals import Clock, Signal, Signals

LONGEST_BRIDGE = 0.3
"""Seconds between samples that are still joined by a line, however fast the sensor."""
PERIODS_BRIDGED = 2.5
SLOWEST_MOTION_RATE = 1.0
MAX_SAMPLES = 2**30
_FILTER_REACH = 4


@dataclass(frozen=True, eq=False)
class Stretch:
    """Time in which every channel was measured."""

    start: float
    rate: float
    values: np.ndarray
    """(channels, samples)"""

    @property
    def end(self) -> float:
        return self.start + self.values.shape[1] / self.rate

    def cut(self, bounds: np.ndarray) -> np.ndarray:
        """Windows of one length, from rows of first sample and end: (windows, channels, samples)."""
        windows = sliding_window_view(self.values, bounds[0, 1] - bounds[0, 0], axis=1)
        return np.ascontiguousarray(np.moveaxis(windows, 1, 0)[bounds[:, 0]])


def align(
    signals: Signals, channels: Sequence[Channel], rate: float, hold: float | None = None
) -> list[Stretch]:
    """Interpolate `channels` at `rate`, after removing what is too fast for that rate.

    With `hold`, each instant takes the latest reading, which stands for up to that many seconds.
    """
    chosen = [signals.channels[channel] for channel in channels]
    for channel, signal in zip(channels, chosen, strict=True):
        if channel.sensor in ("acc", "gyro") and signal.clock.period > 1.01 / SLOWEST_MOTION_RATE:
            raise RungwatchError(
                f"{signals.name}: {channel} has a sample every {signal.clock.period:.3g} s, too few to show "
                "movement. Time must be in seconds; if it is in milliseconds, call the column time_ms."
            )
    spans = _measured({signal.clock for signal in chosen}, hold)
    counts = [int((last - first) * rate + 1e-3) + 1 for first, last in spans]
    if sum(counts) * len(chosen) > MAX_SAMPLES:
        raise RungwatchError(f"{signals.name}: holds over {MAX_SAMPLES:,} samples at {rate:g} Hz. Split it.")
    stretches = []
    for (first, last), count in zip(spans, counts, strict=True):
        values = np.empty((len(chosen), count), np.float32)
        for row, signal in enumerate(chosen):
            values[row] = (_held if hold else _resampled)(signal, first, last, count, rate)
        stretches.append(Stretch(first, rate, values))
    return stretches


def _measured(clocks: set[Clock], hold: float | None) -> list[Interval]:
    gaps: list[Interval] = []
    for clock in clocks:
        longest = max(hold or LONGEST_BRIDGE, PERIODS_BRIDGED * clock.period)
        before = np.flatnonzero(np.diff(clock.times) > longest)
        gaps += zip(clock.times[before].tolist(), clock.times[before + 1].tolist(), strict=True)
    first, last = max(c.times[0] for c in clocks), min(c.times[-1] for c in clocks)
    return uncovered(float(first), float(last), gaps)


def _held(signal: Signal, first: float, last: float, count: int, rate: float) -> np.ndarray:
    instants = first + np.arange(count) / rate
    return signal.values[np.searchsorted(signal.clock.times, instants + 1e-6, "right") - 1]


def _resampled(signal: Signal, first: float, last: float, count: int, rate: float) -> np.ndarray:
    times = signal.clock.times
    rows = slice(np.searchsorted(times, first, "right") - 1, np.searchsorted(times, last) + 1)
    factor = int(np.clip(np.ceil(1 / (signal.clock.period * rate) - 0.1), 1, 64))
    if factor == 1:
        return np.interp(first + np.arange(count) / rate, times[rows], signal.values[rows])
    steps = np.arange(-_FILTER_REACH, count + _FILTER_REACH) / rate + first
    offsets = np.arange(-_FILTER_REACH * factor, (_FILTER_REACH + 1) * factor)
    taps = np.sinc(offsets / factor) * np.cos(np.pi / 2 * offsets / (_FILTER_REACH + 1) / factor) ** 2
    taps /= taps.sum()
    # A windowed-sinc low-pass, applied one phase of the finer grid at a time to keep memory low.
    values, result = signal.values[rows].astype(float), np.zeros(count)
    for phase in range(factor):
        fine = np.interp(steps + phase / (factor * rate), times[rows], values)
        result += np.correlate(fine, taps[phase::factor], "valid")
    return result
