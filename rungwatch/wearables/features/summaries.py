"""The default method's summaries of signals, (windows, signals, samples)."""

import numpy as np

from rungwatch.wearables.features.kernels import moments
from rungwatch.wearables.features.papers import quantiles

BANDS_HZ = (0.1, 0.5, 0.9, 1.3, 1.7, 2.3, 3.1, 4.3, 6.0, 8.5, 13.0, 20.0, np.inf)
"""Narrowest where steps and strokes fall."""
LAGS = (0.04, 0.08, 0.12, 0.16, 0.24, 0.32, 0.4, 0.52, 0.64, 0.8, 1.0, 1.2, 1.44)
_SHARES = (0.016, 0.1, 0.25, 0.5, 0.75, 0.9, 0.984)


def joined(*parts: np.ndarray) -> np.ndarray:
    return np.concatenate([part.reshape(len(part), -1) for part in parts], axis=1, dtype=np.float32)


def distribution(signals: np.ndarray, small: float) -> np.ndarray:
    """The level, spread and shape of each signal. Levels well above `small` are on a log scale."""
    rows = np.ascontiguousarray(signals, np.float32).reshape(-1, signals.shape[-1])
    mean, spread, skew, peakedness, step_skew = moments(rows)
    levels = quantiles(np.sort(rows), _SHARES)
    described = (
        *np.arcsinh(levels / small),
        *(levels[1:-1] - mean) / spread,
        *(np.arcsinh(mean / small), np.log(spread + 1e-3)),
        *(np.arcsinh(skew), np.log(peakedness + 0.1), np.arcsinh(step_skew)),
    )
    return np.stack(described, -1).reshape(len(signals), -1)


def standardised(signals: np.ndarray) -> np.ndarray:
    centred = signals - signals.mean(-1, keepdims=True)
    return centred / np.sqrt(np.vecdot(centred, centred)[..., None] / signals.shape[-1] + 1e-10)


def correlations(signals: np.ndarray) -> np.ndarray:
    """Of every pair."""
    scaled = standardised(signals)
    first, second = np.triu_indices(signals.shape[1], 1)
    return (scaled @ scaled.mT)[:, first, second] / signals.shape[-1]


class Spectra:
    """Fourier analysis for windows of one length. They are short, so a matrix product is the fastest way."""

    def __init__(self, count: int, rate: float) -> None:
        self.hertz = np.fft.rfftfreq(count, 1 / rate).astype(np.float32)
        taper = np.sqrt(np.hanning(count + 2)[1:-1])
        transform = np.fft.rfft((np.eye(count) - 1 / count) * taper) / count
        self._transform = transform.astype(np.complex64).view(np.float32)
        bands = (self.hertz[:, None] >= BANDS_HZ[:-1]) & (self.hertz[:, None] < BANDS_HZ[1:])
        self._bands = bands[:, bands.any(0)].astype(np.float32)
        lags = np.arange(1, count // 2 + 1)
        self._autocorrelation = np.cos(2 * np.pi * self.hertz[:, None] * lags / rate).astype(np.float32)
        self._lags = np.unique(np.clip(np.rint(np.array(LAGS) * rate), 1, len(lags))).astype(int) - 1
        self._first_beat = min(round(0.3 * rate), len(lags) - 1)

    def of(self, signals: np.ndarray) -> np.ndarray:
        """Complex amplitudes, with the mean removed."""
        return _times(signals, self._transform).view(np.complex64)

    def band_levels(self, power: np.ndarray) -> np.ndarray:
        return np.log(_times(power, self._bands) + 1e-7)

    def rhythm(self, power: np.ndarray) -> np.ndarray:
        """How fast and how regular each signal is, whatever its size."""
        shares = power / (power.sum(-1, keepdims=True) + 1e-12)
        echo = _times(shares, self._autocorrelation)
        pitch = np.log(self.hertz + 0.2)
        return joined(
            np.sqrt(_times(shares, self._bands)),
            -np.vecdot(shares, np.log(shares + 1e-9)),
            *(shares @ pitch, pitch[shares.argmax(-1)], shares.max(-1)),
            *(echo[..., self._first_beat :].max(-1), echo.min(-1), echo[..., self._lags]),
        )


def power_of(spectrum: np.ndarray) -> np.ndarray:
    return spectrum.real**2 + spectrum.imag**2


def _times(signals: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """One large product is much faster than one for each window."""
    return (signals.reshape(-1, signals.shape[-1]) @ matrix).reshape(*signals.shape[:-1], -1)
