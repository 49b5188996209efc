"""The learned embedding: small convolutional networks that say which phase of which class a frame shows."""

from dataclasses import dataclass

import numba
import numpy as np

TAPS = ((-1, 0, 1), (-3, 0, 3), (-6, 0, 6), (-16, -8, 0))
"""For each layer, the frames that it reads, counted from the one that it describes."""
LOOK_AHEAD = sum(taps[-1] for taps in TAPS)
_RING = 32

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
    """Runs the networks frame by frame, so that no result depends on the size of a chunk."""

    def __init__(self, network: Network, dims: int) -> None:
        self._network, self._view, self._frame = network, dims - 2, 0
        members, layers, _, width = network.layers.shape
        self._history = np.zeros((members, layers, _RING, width), np.float32)

    def push(self, features: np.ndarray) -> np.ndarray:
        """Each state's probability, for the frames `LOOK_AHEAD` before these."""
        network = self._network
        chances = np.zeros((len(features), network.outputs.shape[2]), np.float32)
        _run(
            features,
            self._frame,
            self._view,
            network.inputs,
            network.layers,
            network.outputs,
            self._history,
            chances,
        )
        self._frame += len(features)
        return chances


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _run(
    features: np.ndarray,
    first_frame: int,
    view: int,
    inputs: np.ndarray,
    layers: np.ndarray,
    outputs: np.ndarray,
    history: np.ndarray,
    chances: np.ndarray,
) -> None:
    members, depth, _, width = layers.shape
    hidden, change = np.empty(width, np.float32), np.empty(width, np.float32)
    window, logits = np.empty(3 * width, np.float32), np.empty(chances.shape[1], np.float32)
    for member in range(members):
        for t in range(len(features)):
            frame = first_frame + t
            affine(features[t], inputs[member, view], hidden)
            for i in range(width):
                hidden[i] = max(hidden[i], np.float32(0))
            for layer in range(depth):
                ring, taps = history[member, layer], TAPS[layer]
                # Before a stretch begins, its first frame is taken to have lasted for ever.
                for slot in range(_RING if frame == 0 else 1):
                    for i in range(width):
                        ring[(frame + slot) % _RING, i] = hidden[i]
                for k in range(3):
                    source, target = ring[(frame + taps[k] - taps[2]) % _RING], window[k * width :]
                    for i in range(width):
                        target[i] = source[i]
                affine(window, layers[member, layer], change)
                described = ring[(frame - taps[2]) % _RING]
                for i in range(width):
                    hidden[i] = described[i] + max(change[i], np.float32(0))
            affine(hidden, outputs[member], logits)
            largest, total = logits[0], np.float32(0)
            for logit in logits:
                largest = max(largest, logit)
            for i in range(len(logits)):
                logits[i] = np.exp(logits[i] - largest)
                total += logits[i]
            for i in range(len(logits)):
                chances[t, i] += logits[i] / (total * np.float32(members))


@numba.njit(cache=True, nogil=True, fastmath={"contract"})
def affine(x: np.ndarray, weights: np.ndarray, out: np.ndarray) -> None:
    """out = x @ weights[:-1] + weights[-1]. Unlike BLAS, it always adds in the same order."""
    n, width = len(x), len(out)
    for j in range(width):
        out[j] = weights[n, j]
    for k in range(0, n - 7, 8):
        a, b, c, d, e, f, g, h = x[k], x[k + 1], x[k + 2], x[k + 3], x[k + 4], x[k + 5], x[k + 6], x[k + 7]
        w = weights[k : k + 8]
        for j in range(width):
            first = out[j] + a * w[0, j] + b * w[1, j] + c * w[2, j] + d * w[3, j]
            out[j] = first + (e * w[4, j] + f * w[5, j] + g * w[6, j] + h * w[7, j])
    for k in range(n - n % 8, n):
        a, row = x[k], weights[k]
        for j in range(width):
            out[j] += a * row[j]
