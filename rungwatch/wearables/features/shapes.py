"""The shape of a movement's waveform, which its spectrum and its distribution both miss."""

import numpy as np

from rungwatch.wearables.features.kernels import LEVELS, TAPS, shares_above
from rungwatch.wearables.features.summaries import joined, standardised

FILTERS = 320
_LOWEST_G, _HIGHEST_G = 0.003, 0.4
_GAPS = (0.04, 0.08, 0.12, 0.2)
"""Seconds between a filter's taps."""
_DELAYS = (0.04, 0.08, 0.12, 0.2, 0.28, 0.4)


class Shapes:
    """How often random filters respond, as in ROCKET, and how closely signals follow one another."""

    def __init__(self, signals: int, length: int, rate: float) -> None:
        # Stored models need the same filters for ever, which only the legacy generator promises.
        random = np.random.RandomState(0)
        taps = random.standard_normal((FILTERS, 2, TAPS))
        taps -= taps.mean(-1, keepdims=True)
        taps[::2, 1] = 0
        self._taps = (taps / np.linalg.norm(taps, axis=(1, 2), keepdims=True)).astype(np.float32)
        self._sources = np.array([np.resize(random.permutation(signals), 2) for _ in taps])
        sizes = np.exp(random.uniform(np.log(_LOWEST_G), np.log(_HIGHEST_G), (FILTERS, LEVELS)))
        self._levels = (sizes * random.choice([-1, 1], sizes.shape)).astype(np.float32)
        gaps = np.rint(np.array(_GAPS) * rate).clip(1).clip(max=length // TAPS).astype(int)
        self._gaps = np.resize(np.repeat(gaps, 2), FILTERS)
        self._delays = np.unique(np.rint(np.array(_DELAYS) * rate).clip(1, length // 2).astype(int))

    def responses(self, signals: np.ndarray) -> np.ndarray:
        signals = np.ascontiguousarray(signals, np.float32)
        return joined(shares_above(signals, self._taps, self._sources, self._gaps, self._levels))

    def following(self, signals: np.ndarray) -> np.ndarray:
        """The correlation of each signal with each other one, a little later."""
        scaled, others = standardised(signals), ~np.eye(signals.shape[1], dtype=bool)
        products = ((scaled[..., delay:] @ scaled[..., :-delay].mT)[:, others] for delay in self._delays)
        return joined(*products) / signals.shape[-1]
