"""The loops over samples that numpy would be slow at."""

import numpy as np
from numba import njit

TAPS, LEVELS = 9, 3
_VECTOR = 16
"""Loops run to a multiple of this, since a remainder would be done one sample at a time."""
_SUMS = {"reassoc", "contract"}  # Lets sums be vectorised, and assumes nothing about NaN or infinity.


@njit(cache=True, nogil=True)
def orientations(gyro: np.ndarray, rate: float) -> np.ndarray:
    """Integrate rad/s to the rotation from the sensor's axes to its first ones: (windows, 3, 3, samples)."""
    turns = np.empty((len(gyro), 3, 3, gyro.shape[2]), np.float32)
    for window in range(len(gyro)):
        _integrate(gyro[window], 0.25 / rate, turns[window])
    return turns


@njit(cache=True, nogil=True, error_model="numpy")
def _integrate(gyro: np.ndarray, quarter_period: float, turns: np.ndarray) -> None:
    w, x, y, z = 1.0, 0.0, 0.0, 0.0
    for t in range(gyro.shape[1]):
        if t:
            a = (gyro[0, t - 1] + gyro[0, t]) * quarter_period
            b = (gyro[1, t - 1] + gyro[1, t]) * quarter_period
            c = (gyro[2, t - 1] + gyro[2, t]) * quarter_period
            d = 1 - (a * a + b * b + c * c) / 3  # With the scaling below, tan's series to third order.
            scale = 1 / np.sqrt(a * a + b * b + c * c + d * d)
            a, b, c, d = a * scale, b * scale, c * scale, d * scale
            w, x, y, z = (
                w * d - x * a - y * b - z * c,
                w * a + x * d + y * c - z * b,
                w * b - x * c + y * d + z * a,
                w * c + x * b - y * a + z * d,
            )
        turns[0, 0, t], turns[0, 1, t] = 1 - 2 * (y * y + z * z), 2 * (x * y - w * z)
        turns[0, 2, t], turns[1, 0, t] = 2 * (x * z + w * y), 2 * (x * y + w * z)
        turns[1, 1, t], turns[1, 2, t] = 1 - 2 * (x * x + z * z), 2 * (y * z - w * x)
        turns[2, 0, t], turns[2, 1, t] = 2 * (x * z - w * y), 2 * (y * z + w * x)
        turns[2, 2, t] = 1 - 2 * (x * x + y * y)


@njit(cache=True, nogil=True, fastmath=_SUMS)
def moments(signals: np.ndarray) -> np.ndarray:
    """Of each row: mean, standard deviation, skewness, kurtosis, and its steps' skewness about zero."""
    rows, count = signals.shape
    result = np.empty((5, rows), np.float32)
    for row in range(rows):
        x = signals[row]
        mean = np.float32(0)
        for t in range(count):
            mean += x[t]
        mean /= np.float32(count)
        second = third = fourth = step_second = step_third = 0.0
        for t in range(count):
            off = np.float64(x[t] - mean)
            second += off * off
            third += off * off * off
            fourth += off * off * off * off
        for t in range(count - 1):
            step = np.float64(x[t + 1] - x[t])
            step_second += step * step
            step_third += step * step * step
        variance, step_variance = second / count + 1e-10, step_second / (count - 1) + 1e-10
        result[0, row] = mean
        result[1, row] = np.sqrt(variance)
        result[2, row] = third / count / (variance * np.sqrt(variance))
        result[3, row] = fourth / count / (variance * variance)
        result[4, row] = step_third / (count - 1) / (step_variance * np.sqrt(step_variance))
    return result


@njit(cache=True, nogil=True, fastmath=_SUMS)
def shares_above(
    signals: np.ndarray, taps: np.ndarray, sources: np.ndarray, gaps: np.ndarray, levels: np.ndarray
) -> np.ndarray:
    """The share of each window in which each filter's output is above each of its three levels.

    Filter `k` adds up two signals, `sources[k]`, weighted by `taps[k]`, (2, TAPS), `gaps[k]` samples apart.
    """
    windows, count, length = signals.shape
    shares = np.empty((windows, len(taps), LEVELS), np.float32)
    padded = np.zeros((count, length + _VECTOR), np.float32)
    for window in range(windows):
        padded[:, :length] = signals[window]
        for k in range(len(taps)):
            outputs, (first, second) = np.int32(length - (TAPS - 1) * gaps[k]), sources[k]
            gap = np.uintp(gaps[k])  # Unsigned, which spares a test for negative indices.
            above_a = above_b = above_c = np.float32(0)
            level_a, level_b, level_c = levels[k, 0], levels[k, 1], levels[k, 2]
            for t in range(np.uintp(-(-outputs // _VECTOR) * _VECTOR)):
                total = np.float32(0)
                for tap in range(TAPS):
                    at = t + np.uintp(tap) * gap
                    total += taps[k, 0, tap] * padded[first, at]
                    total += taps[k, 1, tap] * padded[second, at]
                is_inside = np.int32(t) < outputs
                above_a += np.float32(is_inside & (total > level_a))
                above_b += np.float32(is_inside & (total > level_b))
                above_c += np.float32(is_inside & (total > level_c))
            shares[window, k, 0], shares[window, k, 1] = above_a / outputs, above_b / outputs
            shares[window, k, 2] = above_c / outputs
    return shares
