"""Simulated sensors, for trying the commands and for timing them. They say nothing of accuracy on people."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from rungwatch.wearables.channels import AXES


class _Movement(NamedTuple):
    pitch: float
    swing: float
    """In radians, like `pitch`."""
    hertz: float
    bounce: float
    """In g."""


_MOVEMENTS = {
    "walking": _Movement(0.0, 0.35, 0.9, 0.25),
    "climbing": _Movement(0.9, 0.45, 0.5, 0.15),
    "painting": _Movement(1.4, 0.5, 0.7, 0.03),
    "hands_up": _Movement(2.6, 0.1, 1.8, 0.02),
    "kneeling": _Movement(0.7, 0.15, 0.35, 0.01),
    "resting": _Movement(0.3, 0.01, 0.2, 0.0),
}
ACTIVITIES = tuple(_MOVEMENTS)


def simulate_shift(
    bouts: Sequence[tuple[str, float]], worker: int = 0, places: Sequence[str] = ("wrist",), rate: float = 50
) -> pl.DataFrame:
    """A wearable table, in g and rad/s, of (activity, seconds) in turn.

    Each `worker` has their own pace, and wears each sensor at their own angle.
    """
    random = np.random.default_rng(worker)
    counts = [round(seconds * rate) for _, seconds in bouts]
    moves = np.array([_MOVEMENTS[name] for name, _ in bouts]) * random.uniform(0.88, 1.12, 4)
    pitch, swing, hertz, bounce = np.repeat(moves, counts, axis=0).T
    phase = 2 * np.pi * np.cumsum(hertz) / rate
    columns = {"time": np.arange(len(phase)) / rate}
    for number, place in enumerate(places):
        angle = (pitch + swing * np.sin(phase + number)) / (number + 1)
        turning = swing * np.cos(phase + number) * 2 * np.pi * hertz / (number + 1)
        felt, still = 1 + bounce * np.sin(2 * phase), np.zeros(len(phase))
        worn = np.linalg.qr(np.eye(3) + random.normal(0, 0.15, (3, 3)))[0]
        worn *= np.sign(np.diag(worn))
        readings = {
            "acc": (felt * np.cos(angle), -felt * np.sin(angle), still),
            "gyro": (still, still, turning),
        }
        for sensor, vector in readings.items():
            for axis, values in zip(AXES, worn @ np.array(vector), strict=True):
                columns[f"{place}_{sensor}_{axis}"] = (values + random.normal(0, 0.02, len(phase))).round(3)
    return pl.DataFrame(columns)
