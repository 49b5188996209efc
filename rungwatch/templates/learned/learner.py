"""Gradient descent for one network. `detection.learned.network` runs the same sums frame by frame."""

import numpy as np

from rungwatch.detection.learned.network import TAPS
from rungwatch.skeleton.features import FEATURES

WIDTH = 64
LEARNING_RATE = 6e-3
WEIGHT_DECAY = 0.1
DROPOUT = 0.1
WARM_UP = 0.05
MUON_RATE = 5
"""How much further than `LEARNING_RATE` an orthogonalised update moves."""


class Learner:
    """Lowers the cross-entropy of a residual network: Muon for its hidden matrices, AdamW for the rest."""

    def __init__(self, states: int, seed: int) -> None:
        self._rng = np.random.default_rng(seed)
        self._shapes = (2, FEATURES + 1, WIDTH), (len(TAPS), 3 * WIDTH + 1, WIDTH), (WIDTH + 1, states)
        size = sum(int(np.prod(shape)) for shape in self._shapes)
        self._weights, self._gradient, self._mean, self._square = np.zeros((4, size), np.float32)
        self.inputs, self.layers, self.outputs = self._split(self._weights)
        for matrix, gain in ((self.inputs, 1.0), (self.layers, 0.6), (self.outputs, 0.3)):
            rows = matrix[..., :-1, :]
            rows[...] = self._rng.normal(0, gain / np.sqrt(rows.shape[-2]), rows.shape)
        self._kept = ((self._rng.random(2**20) >= DROPOUT) / (1 - DROPOUT)).astype(np.float32)
        self._steps = 0

    def step(self, features: np.ndarray, flat: int, targets: np.ndarray, progress: float) -> None:
        """Learn from consecutive frames, of which the first `flat` are 2D. `progress` runs from 0 to 1."""
        self.gradient(features, flat, targets)
        self._steps += 1
        rate = LEARNING_RATE * min(progress / WARM_UP + 0.02, (1 - progress) / (1 - WARM_UP) + 0.005)
        self._mean += 0.1 * (self._gradient - self._mean)
        self._square += 0.01 * (self._gradient**2 - self._square)
        unbias = (1 - 0.99**self._steps) ** 0.5 / (1 - 0.9**self._steps)
        self._weights *= 1 - rate * WEIGHT_DECAY
        update = unbias * self._mean / (np.sqrt(self._square) + 1e-8)
        momentum = self._split(0.9 * self._mean + 0.1 * self._gradient)
        for matrices, ahead in zip(self._split(update)[:2], momentum[:2], strict=True):
            matrices[:, :-1] = MUON_RATE * _orthogonal(ahead[:, :-1])
        self._weights -= rate * update

    def gradient(self, features: np.ndarray, flat: int, targets: np.ndarray) -> np.ndarray:
        """Of the mean loss. A row of `targets` adds up to that frame's weight."""
        d_inputs, d_layers, d_outputs = self._split(self._gradient)
        frames, views = len(features), (slice(flat), slice(flat, None))
        hidden = np.concatenate([_affine(features[rows], self.inputs[i]) for i, rows in enumerate(views)])
        gates, windows = [self._gate(hidden)], []
        hidden *= gates[0]
        for weights, taps in zip(self.layers, TAPS, strict=True):
            window = np.zeros((frames, 3, WIDTH), np.float32)
            for k, tap in enumerate(taps):
                window[_within(-tap), k] = hidden[_within(tap)]
            windows.append(window.reshape(frames, -1))
            change = _affine(windows[-1], weights)
            gates.append(self._gate(change))
            change *= gates[-1]
            hidden += change

        error = _affine(hidden, self.outputs)
        error -= error.max(axis=1, keepdims=True)
        # Far smaller chances would be subnormal numbers, which processors multiply slowly.
        np.exp(np.maximum(error, -30, out=error), out=error)
        ones = np.ones((error.shape[1], 1), np.float32)
        error *= (targets @ ones) / (error @ ones)
        error -= targets
        error /= frames

        _accumulate(hidden, error, d_outputs)
        back = error @ self.outputs[:-1].T
        for layer in reversed(range(len(TAPS))):
            d_change = back * gates[layer + 1]
            _accumulate(windows[layer], d_change, d_layers[layer])
            for k, tap in enumerate(TAPS[layer]):
                back[_within(tap)] += (
                    d_change[_within(-tap)] @ self.layers[layer, k * WIDTH : (k + 1) * WIDTH].T
                )
        back *= gates[0]
        for i, rows in enumerate(views):
            _accumulate(features[rows], back[rows], d_inputs[i])
        return self._gradient

    def _gate(self, values: np.ndarray) -> np.ndarray:
        """Rectification and dropout as one factor."""
        offset = self._rng.integers(len(self._kept) - values.size)
        return self._kept[offset : offset + values.size].reshape(values.shape) * (values > 0)

    def _split(self, flat: np.ndarray) -> list[np.ndarray]:
        parts = np.split(flat, np.cumsum([np.prod(shape) for shape in self._shapes])[:-1])
        return [part.reshape(shape) for part, shape in zip(parts, self._shapes, strict=True)]


def _affine(x: np.ndarray, weights: np.ndarray) -> np.ndarray:
    out = x @ weights[:-1]
    out += weights[-1]
    return out


def _accumulate(x: np.ndarray, error: np.ndarray, gradient: np.ndarray) -> None:
    np.matmul(x.T, error, out=gradient[:-1])
    gradient[-1] = np.ones(len(error), np.float32) @ error


def _within(shift: int) -> slice:
    """The rows that still exist when a sequence is read `shift` frames ahead."""
    return slice(shift, None) if shift >= 0 else slice(shift)


def _orthogonal(matrices: np.ndarray) -> np.ndarray:
    """Bring every singular value near 1, by the Newton-Schulz iteration of the Muon optimiser."""
    x = matrices / (np.linalg.norm(matrices, axis=(1, 2), keepdims=True) + 1e-12)
    for _ in range(4):
        gram = x.transpose(0, 2, 1) @ x
        x = 3.4445 * x + x @ (2.0315 * gram @ gram - 4.775 * gram)
    return x
