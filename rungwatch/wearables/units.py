"""Telling the units of accelerometers and gyroscopes from their readings, since tables do not name them."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import median_low

import numpy as np

from rungwatch.wearables.alignment import Stretch
from rungwatch.wearables.channels import Channel, places_of, triple

GRAVITIES = (1.0, 9.81, 64.0, 1000.0)
"""One g in g, m/s², an E4's counts and mg."""
DEGREE = 180 / np.pi
FASTEST_RADIANS = 25.0
_MISTAKES = (2.0, 4.0, *GRAVITIES[1:], 1000 / 9.81)
"""Ratios between two recordings' gravities that come from a unit or a range setting."""
_BLOCKS = 600

Units = Mapping[str, float]
"""For each sensor, such as `wrist_acc`, its reading for 1 g or for 1 rad/s."""


def usual_units(recordings: Sequence[Sequence[Stretch]], channels: Sequence[Channel]) -> dict[str, float]:
    """The units that most of the recordings use."""
    units = {}
    for acc, gyro in _motion_sensors(channels):
        seconds = [block for stretches in recordings if len(block := _seconds(stretches, acc + gyro))]
        gravities = [gravity for block in seconds if (gravity := _gravity(block))]
        if 2 * len(gravities) > len(seconds):
            gravity = median_low(gravities)
            units[channels[acc[0]].group] = _nearest(gravity, GRAVITIES, 1.2) or 2.0 ** round(
                np.log2(gravity)
            )
        if gyro and seconds:
            turns = [turn for block in seconds if (turn := _radian(block))]
            fastest = np.quantile(np.abs(np.concatenate(seconds)[:, 3:]), 0.999)
            radian = median_low(turns) if turns else DEGREE if fastest > FASTEST_RADIANS else 1.0
            units[channels[gyro[0]].group] = _nearest(radian, (1.0, DEGREE), 4) or radian
    return units


def convert(stretches: Sequence[Stretch], channels: Sequence[Channel], units: Units) -> list[str]:
    """Rescale one recording to g and rad/s, in place. Returns notes on sensors that use other units."""
    notes = []
    for acc, gyro in _motion_sensors(channels):
        seconds = _seconds(stretches, acc + gyro)
        for rows, measure, mistakes, slack in (
            (acc, _gravity, _MISTAKES, 1.15),
            (gyro, _radian, (DEGREE,), 3),
        ):
            if not rows or not len(seconds) or (name := channels[rows[0]].group) not in units:
                continue
            ratio = (measure(seconds) or units[name]) / units[name]
            factor = _nearest(ratio, (*mistakes, *(1 / mistake for mistake in mistakes)), slack)
            if factor:
                notes.append(f"{name} reads {factor:.3g} times what it does in training, and was rescaled.")
            for stretch in stretches:
                stretch.values[rows] /= units[name] * (factor or 1.0)
    return notes


def _motion_sensors(channels: Sequence[Channel]) -> Iterator[tuple[list[int], list[int]]]:
    for place in places_of(channels):
        if acc := triple(channels, place, "acc"):
            yield acc, triple(channels, place, "gyro")


def _seconds(stretches: Sequence[Stretch], rows: list[int]) -> np.ndarray:
    """Blocks of a second from all over the recording: (blocks, rows, samples)."""
    length = max(round(stretches[0].rate), 4) if stretches else 0
    starts = [(s, at) for s in stretches for at in range(0, s.values.shape[1] - length + 1, length)]
    spread = starts[:: len(starts) // _BLOCKS + 1]
    return np.array([s.values[rows, at : at + length] for s, at in spread], float)


def _gravity(blocks: np.ndarray) -> float | None:
    """What stays of acceleration over a second, if it is steady. It is not once gravity is subtracted."""
    low, middle, high = np.quantile(np.linalg.norm(blocks[:, :3].mean(2), axis=1), (0.25, 0.5, 0.75))
    return float(middle) if high - low < 0.15 * middle else None


def _radian(blocks: np.ndarray) -> float | None:
    """The gyroscope's reading for 1 rad/s, if gravity is seen to turn as the gyroscope says it does."""
    acc, gyro = blocks[:, :3], blocks[:, 3:]
    third = acc.shape[2] // 3
    seen = acc[..., -third:].mean(2) - acc[..., :third].mean(2)
    turned = np.cumsum(np.cross(acc, gyro, axis=1), axis=2) / acc.shape[2]
    expected = turned[..., -third:].mean(2) - turned[..., :third].mean(2)
    agreement, size = (seen * expected).sum(), (expected**2).sum()
    is_clear = len(blocks) >= 10 and agreement > 0.7 * np.sqrt((seen**2).sum() * size)
    return float(size / agreement) if is_clear else None


def _nearest(value: float, choices: Sequence[float], slack: float) -> float | None:
    nearest = min(choices, key=lambda choice: abs(np.log(value / choice)))
    return nearest if abs(np.log(value / nearest)) < np.log(slack) else None
