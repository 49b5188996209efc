import numpy as np
import pytest

from rungwatch.capture.simulator import Camera, simulate


def _motion(kind):
    """A worker who climbs and reaches, with every joint seen, so that every format can carry all of it."""
    body = simulate(101, ["reach_side", "climb_down"], Camera(kind, clean=True)).recording.seen()
    noise = np.random.default_rng(0).normal(0, 0.003 if kind == "kinect" else 0.7, body.shape)
    return body + noise


@pytest.fixture(scope="session")
def body_3d():
    return _motion("kinect")


@pytest.fixture(scope="session")
def body_2d():
    return _motion("coco")


@pytest.fixture
def body(body_3d):
    """Two seconds, for tests that need no events."""
    return body_3d[:60].copy()
