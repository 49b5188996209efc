from dataclasses import replace

import pytest
from live_support import REACH, Puppet, Webhook

from rungwatch import save_model, simulate
from rungwatch.live import delivery, feed


@pytest.fixture(scope="session")
def session():
    """A simulated worker climbs up, reaches out and climbs down."""
    return simulate(101, REACH)


@pytest.fixture(scope="session")
def reach(session):
    return session.recording


@pytest.fixture(scope="session")
def model(ladder_model):
    """Only the reach raises alerts, so that these tests do not hang on telling one climb from another."""
    templates = tuple(replace(each, unsafe=each.label == "reach_side") for each in ladder_model.templates)
    return replace(ladder_model, templates=templates)


@pytest.fixture(scope="session")
def model_file(model, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "model.rwm"
    save_model(model, path)
    return path


@pytest.fixture
def puppet():
    sensor = Puppet()
    yield sensor
    sensor.connections += 1  # Ends its reader.


@pytest.fixture
def webhook():
    with Webhook() as server:
        yield server


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(feed, "RETRY_AFTER", 0.05)
    monkeypatch.setattr(delivery, "FIRST_RETRY", 0.05)
    monkeypatch.setattr(delivery, "LAST_RETRY", 0.2)
