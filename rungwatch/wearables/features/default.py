"""The default method's features for whatever channels a recording has."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rungwatch.wearables.channels import Channel, places_of, triple
from rungwatch.wearables.features import motion
from rungwatch.wearables.features.kernels import orientations
from rungwatch.wearables.features.summaries import Spectra, correlations, distribution, joined, power_of


class Layout(NamedTuple):
    """A row of features holds these three parts, in this order."""

    free: int
    """How many features do not depend on the angle at which sensors are worn."""
    worn: int
    postures: int
    """Three for each accelerometer."""


class DefaultFeatures:
    def __init__(self, channels: Sequence[Channel], rate: float, length: int) -> None:
        self._rate, self._length, self._spectra = rate, length, Spectra(length, rate)
        pairs = [(triple(channels, p, "acc"), triple(channels, p, "gyro")) for p in places_of(channels)]
        self._sensors = [(acc, gyro) for acc, gyro in pairs if acc]
        self._lone_gyros = [gyro for acc, gyro in pairs if gyro and not acc]
        taken = {row for acc, gyro in self._sensors for row in acc + gyro}
        self._others = [row for row in range(len(channels)) if row not in taken]
        parts = self._parts(np.ones((len(channels), length), np.float32), np.zeros(1, int))
        self.layout = Layout(*(sum(piece.shape[1] for piece in part) for part in parts))

    def __call__(self, values: np.ndarray, starts: np.ndarray) -> np.ndarray:
        """For the windows of `values`, (channels, samples), that begin at `starts`."""
        return joined(*(piece for part in self._parts(values, starts) for piece in part))

    def _parts(self, values: np.ndarray, starts: np.ndarray) -> tuple[list[np.ndarray], ...]:
        def cut(signals: np.ndarray) -> np.ndarray:
            return np.moveaxis(sliding_window_view(signals, self._length, axis=-1), -2, 0)[starts]

        free, worn, postures, activity = [], [], [], []
        for acc_rows, gyro_rows in self._sensors:
            acc, gyro, tracked = cut(values[acc_rows]), None, None
            if gyro_rows:
                gyro = cut(values[gyro_rows])
                tracked = motion.track(acc, cut(orientations(values[gyro_rows], self._rate)))
                free.append(motion.ground_features(gyro, tracked, self._spectra, self._rate))
            free.append(motion.body_features(acc, gyro, self._spectra))
            worn.append(motion.worn_features(acc, gyro, tracked))
            postures.append(motion.posture(acc))
            activity += [np.linalg.norm(values[rows], axis=0) for rows in (acc_rows, gyro_rows) if rows]
        if len(self._sensors) > 1:
            free.append(correlations(cut(np.array(activity))))  # Whether limbs move together or in turn.
        if self._others:
            speeds = [np.linalg.norm(values[rows], axis=0) for rows in self._lone_gyros]
            free.append(self._of_any_signal(cut(np.array([*values[self._others], *speeds]))))
        return free, worn, postures

    def _of_any_signal(self, signals: np.ndarray) -> np.ndarray:
        centred = signals - signals.mean(-1, keepdims=True)
        power = power_of(self._spectra.of(centred))
        trend = centred @ np.linspace(-1, 1, self._length, dtype=np.float32) / self._length
        return joined(
            distribution(signals, 0.3),
            np.arcsinh(trend / 1e-3),
            self._spectra.band_levels(power),
            self._spectra.rhythm(power),
        )
