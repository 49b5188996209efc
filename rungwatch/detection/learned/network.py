"""The learned embedding: small convolutional networks that say which phase of which class a frame shows."""

from dataclasses import dataclass

import numba
import numpy as np

TAPS = ((-1, 0, 1), (-3, 0, 3), (-6, 0, 6), (-16, -8, 0))
"""For each layer, the frames that it reads, counted from the one that it describes."""
LOOK_AHEAD = sum(taps[-1] for taps in TAPS)
_PAST = max(taps[-1] - taps[0] for taps in TAPS)
_BLOCK = 512
"""Frames that go through a layer together, while its weights are in the cache."""

ORDINARY, PAUSED, FIRST_PHASE = 0, 1, 2
PHASES = 4
"""The outputs are ordinary activity, a pause in mid-climb, and then each class's phases in order."""


@dataclass(frozen=True, eq=False)
class Network:
    """Several networks of one shape. The last row of each weight matrix is its bias."""

    inputs: np.ndarray
    """(members, 2, features + 1, width): for 2D and for 3D input."""
    layers: np.ndarray
    """(members, layers, 3 * width + 1, width)"""
    outputs: np.ndarray
    """(members, width + 1, states)"""

    def member(self, index: int) -> "Network":
        only = slice(index, index + 1)
        return Network(self.inputs[only], self.layers[only], self.outputs[only])


class NetworkStream:
    """Runs the networks so that no result depends on the size of a chunk."""

    def __init__(self, network: Network, dims: int) -> None:
        self._network, self._view, self._is_new = network, dims - 2, True
        members, layers, _, width = network.layers.shape
        self._history = np.zeros((members, layers, width, _PAST), np.float32)

    def push(self, features: np.ndarray) -> np.ndarray:
        """Each state's probability, for the frames `LOOK_AHEAD` before these."""
        network = self._network
        chances = np.zeros((len(features), network.outputs.shape[2]), np.float32)
        for first in range(0, len(features), _BLOCK):
            block = slice(first, first + _BLOCK)
            weights = network.inputs, network.layers, network.outputs
            logits = _run(features[block].T.copy(), self._is_new, self._view, *weights, self._history)
            odds = np.exp(logits - logits.max(axis=1, keepdims=True))
            chances[block] = (odds / np.cumsum(odds, axis=1)[:, -1:]).mean(axis=0).T
            self._is_new = False
        return chances


@numba.njit(cache=True, nogil=True)
def _run(
    features: np.ndarray,
    is_new: bool,
    view: int,
    inputs: np.ndarray,
    layers: np.ndarray,
    outputs: np.ndarray,
    history: np.ndarray,
) -> np.ndarray:
    """(members, states, frames) logits. Time runs along the rows of every array, where SIMD wants it."""
    members, depth, _, width = layers.shape
    count = features.shape[1]
    logits = np.empty((members, outputs.shape[2], count), np.float32)
    hidden, change = np.empty((width, count), np.float32), np.empty((width, count), np.float32)
    timeline = np.empty((width, _PAST + count), np.float32)
    for member in range(members):
        _fill(hidden, inputs[member, view, -1])
        _add_product(features, 0, inputs[member, view], hidden)
        for row in hidden:
            for t in range(count):
                row[t] = max(row[t], np.float32(0))
        for layer in range(depth):
            weights, taps = layers[member, layer], TAPS[layer]
            for i in range(width):
                past, line, now = history[member, layer, i], timeline[i], hidden[i]
                # Before a stretch begins, its first frame is taken to have lasted for ever.
                for t in range(_PAST):
                    line[t] = now[0] if is_new else past[t]
                for t in range(count):
                    line[_PAST + t] = now[t]
                for t in range(_PAST):
                    past[t] = line[count + t]
            _fill(change, weights[-1])
            for k in range(3):
                _add_product(timeline, _PAST + taps[k] - taps[2], weights[k * width :], change)
            for i in range(width):
                described, added, result = timeline[i, _PAST - taps[2] :], change[i], hidden[i]
                for t in range(count):
                    result[t] = described[t] + max(added[t], np.float32(0))
        _fill(logits[member], outputs[member, -1])
        _add_product(hidden, 0, outputs[member], logits[member])
    return logits


@numba.njit(cache=True, nogil=True)
def _fill(out: np.ndarray, bias: np.ndarray) -> None:
    for j in range(len(out)):
        for t in range(out.shape[1]):
            out[j, t] = bias[j]


@numba.njit(cache=True, nogil=True, fastmath={"contract"})
def _add_product(x: np.ndarray, shift: int, w: np.ndarray, out: np.ndarray) -> None:
    """out += w.T @ x[:, shift:]. Unlike BLAS, it adds in one order wherever a frame lies."""
    if out.shape[1] == 1:  # A live frame: SIMD runs along the outputs instead, adding in the same order.
        column = out.reshape(-1)
        for k in range(len(x)):
            value, weights = x[k, shift], w[k]
            for j in range(len(column)):
                column[j] += value * weights[j]
        return
    whole_x, whole_out = len(x) - len(x) % 4, len(out) - len(out) % 4
    for j in range(0, whole_out, 4):
        o0, o1, o2, o3 = out[j], out[j + 1], out[j + 2], out[j + 3]
        for k in range(0, whole_x, 4):
            a, b, c, d = x[k, shift:], x[k + 1, shift:], x[k + 2, shift:], x[k + 3, shift:]
            a0, a1, a2, a3 = w[k, j], w[k, j + 1], w[k, j + 2], w[k, j + 3]
            b0, b1, b2, b3 = w[k + 1, j], w[k + 1, j + 1], w[k + 1, j + 2], w[k + 1, j + 3]
            c0, c1, c2, c3 = w[k + 2, j], w[k + 2, j + 1], w[k + 2, j + 2], w[k + 2, j + 3]
            d0, d1, d2, d3 = w[k + 3, j], w[k + 3, j + 1], w[k + 3, j + 2], w[k + 3, j + 3]
            for t in range(len(o0)):
                p, q, r, s = a[t], b[t], c[t], d[t]
                o0[t] = o0[t] + p * a0 + q * b0 + r * c0 + s * d0
                o1[t] = o1[t] + p * a1 + q * b1 + r * c1 + s * d1
                o2[t] = o2[t] + p * a2 + q * b2 + r * c2 + s * d2
                o3[t] = o3[t] + p * a3 + q * b3 + r * c3 + s * d3
    for j in range(len(out)):
        for k in range(whole_x if j < whole_out else 0, len(x)):
            row, source, weight = out[j], x[k, shift:], w[k, j]
            for t in range(len(row)):
                row[t] += source[t] * weight
