"""The features of the three papers."""

import numpy as np

CONIOT = ("mean", "median", "variance", "lower_quartile", "upper_quartile", "min", "max")
HANDY_TIME = (
    *("mean", "median", "min", "min_index", "max", "max_index", "range", "rms", "iqr", "mad"),
    *("skewness", "kurtosis", "entropy", "energy", "power", "harmonic_mean"),
)
HANDY_FREQUENCY = tuple(
    f"fft_{name}" for name in ("mean", "max", "min", "normalised", "energy", "phase", "band_power")
)
PHYSIO = ("mean", "mode", "median", "max", "min", "variance")
STATISTICS = {"coniot": CONIOT, "handy": HANDY_TIME + HANDY_FREQUENCY, "physio": PHYSIO}

CUTOFF_HZ = 25.0
ENTROPY_BINS = 10
MOVEMENT_BAND_HZ = (0.5, 6.0)
_TINY = 1e-20


def low_pass(values: np.ndarray, rate: float) -> np.ndarray:
    """A fourth-order Butterworth filter at 25 Hz, run both ways. Slower signals hold nothing to remove."""
    if rate <= 2 * CUTOFF_HZ:
        return values
    from scipy import signal

    sections = signal.butter(4, CUTOFF_HZ, fs=rate, output="sos")
    padding = min(15, values.shape[1] - 1)
    return np.array([signal.sosfiltfilt(sections, row, padlen=padding).astype(np.float32) for row in values])


def coniot(windows: np.ndarray) -> np.ndarray:
    low, lower, median, upper, high = quantiles(np.sort(windows), (0, 0.25, 0.5, 0.75, 1))
    mean, variance = windows.mean(-1, dtype=float), windows.var(-1, dtype=float)
    return _by_signal(mean, median, variance, lower, upper, low, high)


def handy(windows: np.ndarray, rate: float) -> np.ndarray:
    x, count = windows.astype(float), windows.shape[-1]
    low, lower, median, upper, high = quantiles(np.sort(x), (0, 0.25, 0.5, 0.75, 1))
    mean, energy = x.mean(-1), (x * x).sum(-1)
    centred = x - mean[..., None]
    squares = centred * centred
    variance = np.maximum(squares.mean(-1), _TINY)
    in_time = (
        *(mean, median, low, x.argmin(-1), high, x.argmax(-1), high - low, np.sqrt(energy / count)),
        upper - lower,
        np.abs(centred).mean(-1),
        (squares * centred).mean(-1) / variance**1.5,
        (squares * squares).mean(-1) / variance**2 - 3,
        _entropy(x, low, high),
        energy,
        energy / count,
        count / (1 / np.maximum(np.abs(x), _TINY)).sum(-1),
    )
    spectrum, hertz = np.fft.rfft(x)[..., 1:], np.fft.rfftfreq(count, 1 / rate)[1:]
    size = np.abs(spectrum)
    power = size * size
    in_band = (hertz >= MOVEMENT_BAND_HZ[0]) & (hertz <= MOVEMENT_BAND_HZ[1])
    in_frequency = (
        *(size.mean(-1), size.max(-1), size.min(-1)),
        size.max(-1) / np.maximum(size.sum(-1), _TINY),
        power.sum(-1) / count,
        np.angle(np.take_along_axis(spectrum, size.argmax(-1)[..., None], -1)[..., 0]),
        2 * power[..., in_band].sum(-1) / count**2,
    )
    return _by_signal(*in_time, *in_frequency)


def physio(windows: np.ndarray) -> np.ndarray:
    ordered = np.sort(windows.astype(float))
    low, median, high = quantiles(ordered, (0, 0.5, 1))
    return _by_signal(ordered.mean(-1), _mode(ordered), median, high, low, ordered.var(-1))


def quantiles(ordered: np.ndarray, shares: tuple[float, ...]) -> np.ndarray:
    """`np.quantile` for values that are sorted already, which is several times as fast."""
    at = np.array(shares) * (ordered.shape[-1] - 1)
    below, above = ordered[..., np.floor(at).astype(int)], ordered[..., np.ceil(at).astype(int)]
    return np.moveaxis(below + (above - below) * (at % 1).astype(ordered.dtype), -1, 0)


def _mode(ordered: np.ndarray) -> np.ndarray:
    """The commonest value; the least, if several are as common."""
    position = np.arange(ordered.shape[-1])
    begins_run = np.diff(ordered, prepend=-np.inf) > 0
    run_so_far = position - np.maximum.accumulate(position * begins_run, axis=-1)
    return np.take_along_axis(ordered, run_so_far.argmax(-1)[..., None], -1)[..., 0]


def _entropy(x: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Of a histogram from the least to the greatest value, in bits."""
    scaled = (x - low[..., None]) / np.maximum(high - low, _TINY)[..., None]
    bins = np.minimum(scaled * ENTROPY_BINS, ENTROPY_BINS - 1).astype(np.int8)
    shares = np.stack([(bins == number).mean(-1) for number in range(ENTROPY_BINS)], -1)
    return -(shares * np.log2(np.maximum(shares, _TINY))).sum(-1)


def _by_signal(*statistics: np.ndarray) -> np.ndarray:
    return np.stack(statistics, -1).reshape(len(statistics[0]), -1).astype(np.float32)
