import pytest

from rungwatch.capture.simulator import simulate
from rungwatch.templates.training import train_model


@pytest.fixture(scope="session")
def classic_model():
    actions = ["climb_up", "reach_side", "climb_down", "walk"] * 2
    return train_model([simulate(worker, actions) for worker in (1, 2, 3)], "classic").model


@pytest.fixture(params=["ladder_model", "classic_model"], ids=["learned", "classic"])
def model(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def worker():
    """A Kinect recording with noise and hidden joints, on which both models find events."""
    return simulate(1, ["climb_up", "reach_side", "climb_down", "walk", "climb_up", "climb_down"]).recording
