import pytest
from live_support import REACH, Puppet, Webhook

from rungwatch import simulate
from rungwatch.live import delivery, feed


@pytest.fixture(scope="session")
def session():
    """A simulated worker climbs up, reaches out and climbs down."""
    return simulate(101, REACH)


@pytest.fixture(scope="session")
def reach(session):
    return session.recording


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
