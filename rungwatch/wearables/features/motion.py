"""What one accelerometer, and the gyroscope worn with it, say about movement.

Two people never wear a sensor at the same angle. `body_features` therefore measures along axes that the
movement itself gives (up, and the axis of the main swing), and does not change when the sensor is turned.
`worn_features` uses the sensor's own axes, which tell posture.

Vectors are (windows, 3, samples), in g and rad/s.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rungwatch.wearables.features.summaries import (
    Spectra,
    correlations,
    distribution,
    joined,
    power_of,
    standardised,
)

_COHERENCE_BANDS_HZ = (0.1, 1.3, 3.1, np.inf)
_TURNING = 0.3
"""A limb that swings at 1 rad/s feels about this many g."""
_FLIPS = np.array([False, True, True, False, True, True])
"""Which of the six body-axis signals change sign with the swing axis, whose sign is arbitrary."""


class Tracked(NamedTuple):
    """Movement as seen from the ground, once the gyroscope has been used to undo the sensor's turning."""

    up: np.ndarray
    """Which way is up at each instant, in the sensor's axes."""
    linear: np.ndarray
    """Acceleration less gravity, in the sensor's axes."""
    level: np.ndarray
    """Horizontal acceleration, in fixed axes."""


def track(acc: np.ndarray, turns: np.ndarray) -> Tracked:
    """`turns` is (windows, 3, 3, samples). Gravity is found anew in each window, so drift cannot build up."""
    fixed = np.einsum("wijt,wjt->wit", turns, acc)
    gravity = fixed.mean(-1)
    vertical = _unit(gravity)
    up = np.einsum("wijt,wi->wjt", turns, vertical)
    level = fixed - vertical[..., None] * _along(fixed, vertical)[:, None]
    return Tracked(up, acc - up * np.linalg.norm(gravity, axis=1)[:, None, None], level)


def posture(acc: np.ndarray) -> np.ndarray:
    """Which way is up in the sensor's axes, over the whole window: (windows, 3)."""
    return _unit(acc.mean(-1))


def body_features(acc: np.ndarray, gyro: np.ndarray | None, spectra: Spectra) -> np.ndarray:
    up, moving = posture(acc), _centred(acc)
    vectors = [moving] if gyro is None else [moving, gyro]
    vertical = [_along(vector, up) for vector in vectors]
    level = [vector - up[..., None] * part[:, None] for vector, part in zip(vectors, vertical, strict=True)]
    swing = np.linalg.eigh(level[-1] @ level[-1].mT)[1][..., -1]
    axes = np.stack([up, swing, np.cross(up, swing)], 1)
    along_axes = np.concatenate([axes @ vector for vector in vectors], 1)
    sizes = [_size(acc) - 1, *map(_size, vectors[1:])]
    jerks = [_size(np.diff(vector, prepend=vector[..., :1])) for vector in vectors]

    spectrum = spectra.of(np.concatenate([along_axes, np.stack(sizes, 1)], 1))
    count = along_axes.shape[1]
    each = power_of(spectrum)
    power = np.concatenate([each[:, 0:count:3], each[:, 1:count:3] + each[:, 2:count:3], each[:, count:]], 1)
    extents = [np.linalg.eigvalsh(vector @ vector.mT / acc.shape[-1]).clip(0) for vector in vectors]
    return joined(
        distribution(np.stack([*sizes, *vertical, *map(_size, level), *jerks], 1), 0.02),
        spectra.band_levels(power),
        spectra.rhythm(power),
        *_coherence(spectrum[:, :count], spectra.hertz),
        np.log(np.stack(extents, 1) + 1e-6),
        np.arcsinh((np.linalg.norm(acc.mean(-1), axis=1) - 1) / 0.02),
    )


def upright(acc: np.ndarray, gyro: np.ndarray | None, tracked: Tracked | None) -> np.ndarray:
    """Total, upward and level acceleration; with a gyroscope, total and upright turning on a like scale."""
    if gyro is None or tracked is None:
        up, moving = posture(acc), _centred(acc)
        lift = _along(moving, up)
        return np.stack([_size(acc) - 1, lift, _size(moving - up[..., None] * lift[:, None])], 1)
    lift, yaw = (np.einsum("wit,wit->wt", vector, tracked.up) for vector in (tracked.linear, gyro))
    return np.stack([_size(acc) - 1, lift, _size(tracked.level), _TURNING * _size(gyro), _TURNING * yaw], 1)


def ground_features(standing: np.ndarray, tracked: Tracked, spectra: Spectra, rate: float) -> np.ndarray:
    """Rising, turning and tilting, which a swinging limb hides from the accelerometer. Takes `upright`."""
    lift, level, spin, yaw = standing[:, 1], standing[:, 2], standing[:, 3], standing[:, 4] / _TURNING
    tilt = _centred(tracked.up)
    climb, heading = (_centred(np.cumsum(signal, -1)) / rate for signal in (lift, yaw))
    signals = np.stack([lift, level, _size(tilt), 5 * climb, yaw, heading], 1)
    each = power_of(spectra.of(np.concatenate([lift[:, None], yaw[:, None], tracked.level, tilt], 1)))
    power = np.stack([each[:, 0], each[:, 1], each[:, 2:5].sum(1), each[:, 5:].sum(1)], 1)
    together = np.concatenate([signals[:, :4], np.stack([spin, _size(tracked.linear)], 1)], 1)
    return joined(distribution(signals, 0.02), spectra.band_levels(power), correlations(together))


def worn_features(acc: np.ndarray, gyro: np.ndarray | None, tracked: Tracked | None) -> np.ndarray:
    raw = acc if gyro is None else np.concatenate([acc, gyro], 1)
    scaled = standardised(raw)
    first, second = np.triu_indices(raw.shape[1], 1)
    # Which of two signals leads the other, as in the sense of a circular stroke.
    leading = (scaled[..., 1:] + scaled[..., :-1]) @ np.diff(scaled).mT / raw.shape[-1]
    closeness = np.exp(4 * (posture(acc) @ _DIRECTIONS.T - 1))
    stillness = 1 / (1 + (acc.std(-1).sum(1, keepdims=True) / 0.08) ** 2)
    parts = [distribution(raw, 0.3), correlations(raw), leading[:, first, second], closeness * stillness]
    if tracked:
        parts.append(distribution(np.concatenate([_centred(tracked.up), tracked.linear], 1), 0.05))
    return joined(*parts)


def _coherence(spectrum: np.ndarray, hertz: np.ndarray) -> list[np.ndarray]:
    """How closely, and in what phase, the body-axis signals move together in slow, middle and fast bands."""
    first, second = np.triu_indices(spectrum.shape[1], 1)
    keeps_sign = _FLIPS[first] == _FLIPS[second]
    edges, parts = np.searchsorted(hertz, _COHERENCE_BANDS_HZ), []
    for low, high in pairwise(edges):
        band = spectrum[..., low:high]
        cross = band @ band.conj().mT
        power = np.diagonal(cross, axis1=1, axis2=2).real + 1e-9
        pairs = cross[:, first, second] / np.sqrt(power[:, first] * power[:, second])
        parts += [pairs[:, keeps_sign].real, pairs[:, keeps_sign].imag, np.abs(pairs[:, ~keeps_sign])]
        parts.append(np.log(power[:, 1::3] / power[:, 2::3]))
    return parts


def _spread_over_sphere(count: int) -> np.ndarray:
    height = (2 * np.arange(count) + 1) / count - 1
    angle, radius = np.pi * (3 - np.sqrt(5)) * np.arange(count), np.sqrt(1 - height**2)
    return np.stack([radius * np.cos(angle), radius * np.sin(angle), height], 1).astype(np.float32)


_DIRECTIONS = _spread_over_sphere(40)


def _centred(signals: np.ndarray) -> np.ndarray:
    return signals - signals.mean(-1, keepdims=True)


def _size(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("wit,wit->wt", vectors, vectors))


def _along(vectors: np.ndarray, direction: np.ndarray) -> np.ndarray:
    return np.einsum("wit,wi->wt", vectors, direction)


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-12)
