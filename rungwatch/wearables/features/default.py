"""The default method's features for whatever channels a recording has."""

from collections.abc import Iterator, Sequence

import numpy as np

from rungwatch.wearables.channels import Channel, places_of, triple
from rungwatch.wearables.features import motion
from rungwatch.wearables.features.kernels import orientations
from rungwatch.wearables.features.shapes import Shapes
from rungwatch.wearables.features.summaries import Spectra, correlations, distribution, joined, power_of


class DefaultFeatures:
    def __init__(self, channels: Sequence[Channel], rate: float, length: int) -> None:
        self._rate, self._length, self._spectra = rate, length, Spectra(length, rate)
        pairs = [(triple(channels, p, "acc"), triple(channels, p, "gyro")) for p in places_of(channels)]
        self._sensors = [(acc, gyro) for acc, gyro in pairs if acc]
        self._lone_gyros = [gyro for acc, gyro in pairs if gyro and not acc]
        taken = {row for acc, gyro in self._sensors for row in acc + gyro}
        self._others = [row for row in range(len(channels)) if row not in taken]
        self._shapes = {signals: Shapes(signals, length, rate) for signals in (3, 5)}

    def __call__(self, windows: np.ndarray) -> np.ndarray:
        return joined(*self._parts(windows))

    def _parts(self, windows: np.ndarray) -> Iterator[np.ndarray]:
        uprights = []
        for acc_rows, gyro_rows in self._sensors:
            acc, gyro, tracked = windows[:, acc_rows], None, None
            if gyro_rows:
                gyro = windows[:, gyro_rows]
                tracked = motion.track(acc, orientations(gyro, self._rate))
            uprights.append(upright := motion.upright(acc, gyro, tracked))
            if tracked:
                yield motion.ground_features(upright, tracked, self._spectra, self._rate)
            yield motion.body_features(acc, gyro, self._spectra)
            yield motion.worn_features(acc, gyro, tracked)
            yield motion.posture(acc)
            yield self._shapes[upright.shape[1]].responses(upright)
            yield self._shapes[upright.shape[1]].following(upright[:, 1:])
        if len(uprights) > 1:
            yield from self._of_whole_body(uprights)
        if self._others:
            speeds = [np.linalg.norm(windows[:, rows], axis=1, keepdims=True) for rows in self._lone_gyros]
            yield self._of_any_signal(np.concatenate([windows[:, self._others], *speeds], 1))

    def _of_whole_body(self, uprights: Sequence[np.ndarray]) -> Iterator[np.ndarray]:
        """Whether limbs move together or in turn, and their average, which follows the centre of mass."""
        count = min(upright.shape[1] for upright in uprights)
        together = np.stack([upright[:, :count] for upright in uprights], 1)
        average = together.mean(1)
        yield from (correlations(together[:, :, signal]) for signal in range(count))
        yield self._shapes[count].following(together[:, :, 1])
        yield self._shapes[count].responses(average)
        yield self._of_any_signal(15 * average)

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
