"""The steps from a recording to rows of features. A model keeps them, so that it reads as it was taught."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from itertools import pairwise

import numpy as np

from rungwatch.errors import RungwatchError
from rungwatch.wearables import units
from rungwatch.wearables.alignment import Stretch, align
from rungwatch.wearables.channels import Channel, groups_of, places_of, triple
from rungwatch.wearables.features import papers
from rungwatch.wearables.features.default import DefaultFeatures
from rungwatch.wearables.settings import PRESETS, Settings
from rungwatch.wearables.signals import Signals

LONGEST_FILL = 30.0
"""Seconds for which `physio` lets the last reading stand in for missing ones."""
SLOW_WINDOW = 60.0
"""The default method's, for signals such as heart rate, which say little in a few seconds."""
FEWEST_SAMPLES, MOST_SAMPLES = 4, 4096
_BLOCK_SAMPLES = 2**15
"""Windows are described a block at a time, small enough for the processor's cache."""


@dataclass(frozen=True, eq=False)
class Aligned:
    """A recording whose channels share one clock."""

    name: str
    start: float
    end: float
    zero: datetime | None
    stretches: Sequence[Stretch]
    notes: list[str]


@dataclass(frozen=True)
class Recipe:
    preset: str
    channels: tuple[Channel, ...]
    rate: float
    window: float
    step: float
    by_span: bool = False
    """Examples are whole labelled spans, and new recordings are cut into pieces about `window` long."""
    units: Mapping[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.preset not in PRESETS or not self.channels or not self.step >= 1 / self.rate - 1e-9 > 0:
            raise RungwatchError(f"A step of {self.step:g} s is less than one sample at {self.rate:g} Hz.")
        if not self.by_span and not FEWEST_SAMPLES <= self.length <= MOST_SAMPLES:
            raise RungwatchError(
                f"A window of {self.window:g} s holds {self.length} samples at {self.rate:g} Hz, and must "
                f"hold from {FEWEST_SAMPLES} to {MOST_SAMPLES}. Change --window or --rate."
            )

    @classmethod
    def chosen(cls, settings: Settings, channels: Sequence[Channel], example: Signals) -> "Recipe":
        preset = PRESETS[settings.preset]
        fastest = max(1 / signal.clock.period for signal in example.channels.values())
        rate = settings.rate or min(preset.rate, float(f"{fastest:.3g}"))
        is_slow = settings.preset == "default" and all(
            c.sensor in PRESETS["physio"].sensors for c in channels
        )
        is_slow |= settings.preset == "default" and rate < 2
        window = settings.window or (SLOW_WINDOW if is_slow else preset.window or SLOW_WINDOW)
        step = settings.step or max(window * preset.step_share if preset.step_share else 1.0, 1 / rate)
        return cls(
            settings.preset, tuple(channels), rate, window, step, not (settings.window or preset.window)
        )

    @property
    def length(self) -> int:
        return round(self.window * self.rate)

    @property
    def scales_by_worker(self) -> bool:
        return self.preset == "physio"

    def align(self, signals: Signals) -> Aligned:
        if missing := [channel for channel in self.channels if channel not in signals.channels]:
            raise RungwatchError(
                f"{signals.name}: has no readings for {', '.join(map(str, missing[:6]))}"
                f"{', ...' if missing[6:] else ''}. It needs {', '.join(groups_of(self.channels))}. "
                "Check the columns' names, or train on what they share with --places and --sensors."
            )
        stretches = align(
            signals, self.channels, self.rate, LONGEST_FILL if self.preset == "physio" else None
        )
        if self.preset == "coniot":
            stretches = [replace(s, values=papers.low_pass(s.values, self.rate)) for s in stretches]
        notes = [f"{signals.name}: {note}" for note in signals.notes]
        periods = [signals.channels[c].clock.period for c in self.channels if c.sensor in ("acc", "gyro")]
        if periods and (slowest := 1 / max(periods)) < 0.7 * self.rate:
            notes.append(
                f"{signals.name}: has {slowest:.3g} samples a second where {self.rate:g} are expected, so "
                f"quick movement is missing and labels suffer. Train with --rate {slowest:.3g}."
            )
        return Aligned(signals.name, signals.start, signals.end, signals.zero, stretches, notes)

    def normalise(self, recordings: Sequence[Aligned]) -> None:
        """Put one worker's recordings in the units that the classifier knows, in place."""
        for aligned in recordings:
            notes = units.convert(aligned.stretches, self.channels, self.units)
            aligned.notes.extend(f"{aligned.name}: {note}" for note in notes)
        blocks = [stretch.values for aligned in recordings for stretch in aligned.stretches]
        if self.scales_by_worker and blocks:
            low = np.min([values.min(1, keepdims=True) for values in blocks], axis=0)
            extent = np.max([values.max(1, keepdims=True) for values in blocks], axis=0) - low
            for values in blocks:
                values[:] = (values - low) / np.where(extent > 0, extent, 1)

    def windows(self, stretch: Stretch) -> np.ndarray:
        """Each window's first sample, and the sample after its last: (windows, 2)."""
        samples = stretch.values.shape[1]
        if self.by_span:
            edges = np.linspace(0, samples, max(round(samples / self.length), 1) + 1).astype(int)
            return np.array(list(pairwise(edges)) if samples >= FEWEST_SAMPLES else [], int).reshape(-1, 2)
        count = int((samples - self.length) / (self.step * self.rate) + 1 + 1e-6)
        firsts = np.rint(np.arange(max(count, 0)) * self.step * self.rate).astype(int)
        return firsts[:, None] + (0, self.length)

    def blocks(self, count: int) -> list[slice]:
        size = 1 if self.by_span else _BLOCK_SAMPLES // self.length
        return [slice(first, first + size) for first in range(0, count, size)]

    def describe(self, windows: np.ndarray) -> np.ndarray:
        """The features of one block of windows, (windows, channels, samples)."""
        if self.preset == "default":
            features = self._default(windows)
        elif self.preset == "coniot":
            totals = [
                np.linalg.norm(windows[:, rows], axis=1, keepdims=True) for rows in self._accelerometers
            ]
            features = papers.coniot(np.concatenate([windows, *totals], 1))
        else:
            features = papers.handy(windows, self.rate) if self.preset == "handy" else papers.physio(windows)
        return np.nan_to_num(features, copy=False, posinf=0, neginf=0)

    def feature_names(self) -> list[tuple[Channel, str]]:
        """The signal and the statistic behind each of a paper's features."""
        totals = [self.channels[rows[0]]._replace(axis="total") for rows in self._accelerometers]
        signals = [*self.channels, *(totals if self.preset == "coniot" else ())]
        return [(signal, name) for signal in signals for name in papers.STATISTICS[self.preset]]

    @cached_property
    def _default(self) -> DefaultFeatures:
        return DefaultFeatures(self.channels, self.rate, self.length)

    @cached_property
    def _accelerometers(self) -> list[list[int]]:
        return [rows for place in places_of(self.channels) if (rows := triple(self.channels, place, "acc"))]
