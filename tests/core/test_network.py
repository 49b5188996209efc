"""The network as it is trained, in batches, against the network as it scans, frame by frame."""

import numpy as np
import pytest

from rungwatch.detection.learned.network import LOOK_AHEAD, TAPS, Network, NetworkStream
from rungwatch.skeleton.features import FEATURES
from rungwatch.templates.learned import learner as learning

STATES, FRAMES = 10, 200
INSIDE = slice(sum(-taps[0] for taps in TAPS), FRAMES - LOOK_AHEAD)
"""The frames that see neither end. The two pad the ends differently."""


@pytest.fixture
def learner(monkeypatch):
    monkeypatch.setattr(learning, "DROPOUT", 0)
    made = learning.Learner(STATES, 0)
    for matrix in weights_of(made):
        matrix[..., -1, :] = np.random.default_rng(0).normal(0, 0.2, matrix.shape[-1])
    return made


@pytest.fixture
def features():
    return np.random.default_rng(1).normal(size=(FRAMES, FEATURES)).astype(np.float32)


def weights_of(learner):
    return learner.inputs, learner.layers, learner.outputs


def network_of(*learners):
    return Network(*map(np.stack, zip(*map(weights_of, learners), strict=True)))


def streamed(learner, features, dims):
    """The chances of the frames `INSIDE`."""
    return NetworkStream(network_of(learner), dims).push(features)[LOOK_AHEAD:][INSIDE]


def gradient(learner, features, dims, inside):
    targets = np.zeros((FRAMES, STATES), np.float32)
    targets[INSIDE] = inside
    return learner.gradient(features, FRAMES if dims == 2 else 0, targets).copy()


@pytest.mark.parametrize("dims", [2, 3])
def test_training_has_nothing_to_learn_from_what_scanning_says(learner, features, dims):
    chances = streamed(learner, features, dims)
    assert abs(gradient(learner, features, dims, chances)).max() < 1e-5
    assert abs(gradient(learner, features, dims, np.roll(chances, 1, axis=0))).max() > 1e-3


@pytest.mark.parametrize("dims", [2, 3])
def test_the_gradient_is_the_slope_of_the_scanning_networks_loss(learner, features, dims):
    rng = np.random.default_rng(2)
    targets = rng.random(streamed(learner, features, dims).shape) ** 8
    sizes = np.cumsum([matrix.size for matrix in weights_of(learner)])[:-1]
    inputs, layers, outputs = (
        part.reshape(matrix.shape)
        for part, matrix in zip(
            np.split(gradient(learner, features, dims, targets), sizes), weights_of(learner), strict=True
        )
    )
    assert not inputs[3 - dims].any()
    matrices = [
        (learner.inputs[dims - 2], inputs[dims - 2]),
        *zip(learner.layers, layers, strict=True),
        (learner.outputs, outputs),
    ]
    for matrix, slopes in matrices:
        for rows in (slice(-1), slice(-1, None)):
            way = slopes[rows] / np.linalg.norm(slopes[rows]) + rng.normal(0, 0.005, slopes[rows].shape)
            original, losses = matrix.copy(), []
            for step in (0.003, -0.003):
                matrix[rows] += step * way
                losses.append(
                    -(targets * np.log(streamed(learner, features, dims).astype(float))).sum() / FRAMES
                )
                matrix[:] = original
            assert (losses[0] - losses[1]) / 0.006 == pytest.approx((slopes[rows] * way).sum(), rel=0.03)


def test_steps_teach_the_scanning_network(features):
    learner, states = learning.Learner(STATES, 0), features[:, :STATES].argmax(axis=1)
    for step in range(80):
        learner.step(features, 0, np.eye(STATES, dtype=np.float32)[states], step / 80)
    assert (streamed(learner, features, 3).argmax(axis=1) == states[INSIDE]).mean() > 0.9


def test_chunks_change_no_bit(learner, features):
    network = network_of(learner, learning.Learner(STATES, 1))
    stream = NetworkStream(network, 3)
    pieces = [stream.push(piece) for piece in np.split(features, [1, 2, 2, 35, 100])]
    np.testing.assert_array_equal(np.concatenate(pieces), NetworkStream(network, 3).push(features))
    np.testing.assert_allclose(np.concatenate(pieces).sum(axis=1), 1, rtol=1e-5)
