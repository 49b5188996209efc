"""The loops over samples that numpy would be slow at."""

import numpy as np
from numba import njit

_SUMS = {"reassoc", "contract"}  # Lets sums be vectorised, and assumes nothing about NaN or infinity.


@njit(cache=True, nogil=True)
def orientations(gyro: np.ndarray, rate: float) -> np.ndarray:
    """Integrate rad/s, (3, samples), to the rotation from the sensor's axes to fixed ones: (3, 3, samples)."""
    turns = np.empty((3, 3, gyro.shape[1]), np.float32)
    w, x, y, z = 1.0, 0.0, 0.0, 0.0
    for t in range(gyro.shape[1]):
        if t:
            a = (gyro[0, t - 1] + gyro[0, t]) / (4 * rate)
            b = (gyro[1, t - 1] + gyro[1, t]) / (4 * rate)
            c = (gyro[2, t - 1] + gyro[2, t]) / (4 * rate)
            d = 1 - (a * a + b * b + c * c) / 3  # With the scaling below, tan's series to third order.
            w, x, y, z = (
                w * d - x * a - y * b - z * c,
                w * a + x * d + y * c - z * b,
                w * b - x * c + y * d + z * a,
                w * c + x * b - y * a + z * d,
            )
            size = (w * w + x * x + y * y + z * z) ** 0.5
            w, x, y, z = w / size, x / size, y / size, z / size
        turns[0, 0, t], turns[0, 1, t] = 1 - 2 * (y * y + z * z), 2 * (x * y - w * z)
        turns[0, 2, t], turns[1, 0, t] = 2 * (x * z + w * y), 2 * (x * y + w * z)
        turns[1, 1, t], turns[1, 2, t] = 1 - 2 * (x * x + z * z), 2 * (y * z - w * x)
        turns[2, 0, t], turns[2, 1, t] = 2 * (x * z - w * y), 2 * (y * z + w * x)
        turns[2, 2, t] = 1 - 2 * (x * x + y * y)
    return turns


@njit(cache=True, nogil=True, fastmath=_SUMS)
def moments(signals: np.ndarray) -> np.ndarray:
    """Of each row: mean, standard deviation, skewness, kurtosis, and the skewness of its steps."""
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
