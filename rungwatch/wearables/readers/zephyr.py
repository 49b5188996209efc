"""Zephyr BioHarness summaries: one row a second, dated day first on the device's local clock."""

from collections.abc import Collection
from dataclasses import replace
from datetime import datetime

import numpy as np
import polars as pl

from rungwatch.tables import Table
from rungwatch.wearables.channels import Channel
from rungwatch.wearables.readers.table import SensorTable
from rungwatch.wearables.signals import Signal, Signals, on_clock

_COLUMNS = {
    "hr": (Channel("chest", "hr"), 25, 240),
    "br": (Channel("chest", "br"), 1, 120),
    "skin_temp": (Channel("chest", "temp"), 10, 60),
    "posture": (Channel("chest", "posture"), -180, 180),
    "activity": (Channel("chest", "effort"), 0, 16),
}
"""Each column's channel and plausible range. The device writes a number outside it for 'not measured'."""


def is_zephyr(table: Table) -> bool:
    return {"hr", "br", "posture", "activity"} <= set(table.keys)


class ZephyrSummary(SensorTable):
    def __init__(self, table: Table) -> None:
        columns = {channel: name for key, (channel, _, _) in _COLUMNS.items() if (name := table.find(key))}
        super().__init__(table, columns)

    def read(self, wanted: Collection[Channel]) -> Signals:
        signals = super().read(wanted)
        measured: dict[Channel, Signal] = {}
        for channel, low, high in _COLUMNS.values():
            if signal := signals.channels.get(channel):
                values = np.where((signal.values >= low) & (signal.values <= high), signal.values, np.nan)
                measured |= on_clock(signal.clock.times, {channel: values}, signals.name)
        return replace(signals, channels=measured)

    def seconds(self, stamps: pl.Series, zero: datetime | None) -> tuple[np.ndarray, datetime | None]:
        return super().seconds(stamps.str.replace(r"^(\d\d)/(0\d|1[012])/(\d{4})", "$3-$2-$1"), zero)
