"""The dashboard in a real browser."""

import contextlib
import urllib.error
import urllib.request
from dataclasses import replace
from urllib.parse import urlsplit

import numpy as np
import pytest
from live_support import free_port, log_of, until, watching
from playwright.sync_api import expect

from rungwatch import Dashboard, RungwatchError

expect.set_options(timeout=60_000)
COUNT_TONES = """
  window.tones = 0;
  const start = OscillatorNode.prototype.start;
  OscillatorNode.prototype.start = function (when) { window.tones++; start.call(this, when); };
"""
INK = """canvas => {
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  return data.filter((value, i) => i % 4 === 2 && value < 80 && data[i + 1] === 255).length;
}"""


@pytest.fixture
def served(model, puppet, tmp_path):
    @contextlib.contextmanager
    def serve(watch=None, **where):
        urls, events = [], tmp_path / "events.csv"
        dashboard = Dashboard(**{"port": 0} | where, on_open=urls.append)
        with watching(model, puppet, watch, events=events, dashboard=dashboard):
            yield until(lambda: urls)[0]

    return serve


@pytest.fixture
def page(page):
    page.expected_errors.append("net::ERR_")  # The page keeps trying a monitor that has stopped.
    page.add_init_script(COUNT_TONES)
    return page


def test_an_action_is_drawn_measured_sounded_and_replayed(page, served, puppet, session):
    action = session.actions[1]
    with served() as url:
        page.goto(url)
        expect(page.locator("#state")).to_have_text("Connecting")
        page.click("#sound")
        until(lambda: page.evaluate("tones") == 3)

        puppet.play(session.recording.between(0, action.start - 0.5), tilt=12.0)
        expect(page.locator("#state")).to_have_text("Watching")
        expect(page.locator("#events")).to_contain_text("_up")
        expect(page.locator("#health")).to_contain_text("12° down")
        expect(page.locator("#health")).to_contain_text("m up")
        expect(page.locator("#alarm")).to_be_hidden()
        assert page.locator("#live canvas").evaluate(INK) > 500
        assert page.get_by_role("meter").count() == 7

        puppet.play(session.recording.between(action.start - 0.49, action.end + 0.5))
        expect(page.locator("#alarm")).to_contain_text("reach_side")
        expect(page.locator(".gauge.past.unsafe")).to_have_attribute("aria-label", "reach_side")
        assert page.evaluate("tones") >= 6
        assert page.title().startswith("ALERT")

        page.locator("#events tr", has_text="reach_side").get_by_role("button").click()
        expect(page.locator("#replaying")).to_contain_text("reach_side, person 1")
        slider = page.locator("#replay input[type=range]")
        until(lambda: float(slider.input_value()) > action.start)
        assert page.locator("#replay canvas").evaluate(INK) > 500


def test_an_alarm_waits_for_a_page_and_is_acknowledged_for_all(page, served, puppet, reach, tmp_path):
    puppet.play(reach)
    with served() as url:
        until(lambda: any(entry.get("alert") for entry in log_of(tmp_path / "events.csv")))
        pages = page, page.context.new_page()
        for each in pages:
            each.goto(url)
            expect(each.locator("#alarm")).to_contain_text("reach_side")
        page.click("#acknowledge")
        for each in pages:
            expect(each.locator("#alarm")).to_be_hidden()
    assert len(log_of(tmp_path / "events.csv", "acknowledged")) == 1


def test_the_source_is_lost_and_returns(page, served, puppet, reach):
    puppet.play(reach[:30])
    with served() as url:
        page.goto(url)
        expect(page.locator("#state")).to_have_text("Watching")

        puppet.items.put(RungwatchError("puppet: unplugged."))
        expect(page.locator("#status")).to_contain_text("Not watchingpuppet: unplugged.")
        expect(page.locator("#alarm")).to_contain_text("Not watching")
        expect(page.locator("#live canvas")).to_be_hidden()

        puppet.play(reach[:30])
        expect(page.locator("#state")).to_have_text("Watching")
        expect(page.locator("#live canvas")).to_be_visible()
        expect(page.locator("#alerts")).to_contain_text("Watching again")


def test_the_page_raises_its_own_alarm_and_finds_a_restarted_monitor(page, served, puppet, reach):
    port = free_port()
    puppet.play(reach[:30])
    with served(port=port) as url:
        page.goto(url)
        expect(page.locator("#state")).to_have_text("Watching")
    expect(page.locator("#state")).to_have_text("Not watching")
    expect(page.locator("#alarm")).to_contain_text("Not watching. Rungwatch")

    with served(port=port):
        expect(page.locator("#state")).to_have_text("Connecting")
        puppet.play(reach)
        expect(page.locator("#alarm")).to_contain_text("reach_side")


def test_a_connection_that_only_goes_quiet_is_an_alarm(page, served, puppet, reach):
    """A cut cable closes no socket."""
    page.add_init_script(
        """const Real = EventSource;
        window.EventSource = class extends Real {
          constructor(url) { super(url); window.updates = this; }
        };"""
    )
    puppet.play(reach[:30])
    with served() as url:
        page.goto(url)
        expect(page.locator("#state")).to_have_text("Watching")
        page.evaluate("updates.close()")
        expect(page.locator("#alarm")).to_contain_text("does not answer")


def test_a_phone_shows_users_text_as_text_and_a_failing_receiver(page, served, puppet, reach, webhook):
    webhook.status, name = 500, "<img src=x onerror=alert(1)>"
    page.set_viewport_size({"width": 360, "height": 740})
    puppet.play(replace(reach, person=np.array(name)))
    with served({"alerts": [webhook.url]}) as url:
        page.goto(url)
        expect(page.locator("#alarm")).to_contain_text(name)
        expect(page.locator("#faults")).to_contain_text("receiver 1 (JSON) failed")
        expect(page.locator("#health")).to_contain_text("failing, 1 waiting")
        assert page.locator("img").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        assert "s3cret" not in page.content()


def test_any_address_but_loopback_needs_its_token(page, served, puppet, reach):
    with served() as url:
        assert (urlsplit(url).hostname, urlsplit(url).query) == ("127.0.0.1", "")
    with served(host="0.0.0.0") as url:
        own = f"http://127.0.0.1:{urlsplit(url).port}/"
        for path in ("", "updates", "replay/1", "?token=guess"):
            with pytest.raises(urllib.error.HTTPError, match="403"):
                urllib.request.urlopen(own + path)
        page.goto(f"{own}?{urlsplit(url).query}")
        puppet.play(reach[:30])
        expect(page.locator("#state")).to_have_text("Watching")
    with pytest.raises(RungwatchError, match="at least 12 characters"):
        Dashboard(token="short")
