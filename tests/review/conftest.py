import json
import re
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

import rungwatch as api
from rungwatch.capture.simulator import together

SCRIPT = ["walk", "climb_up", "reach_side", "climb_down", "rest", "carry_up", "backward_down", "walk_away"]
expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def session():
    return api.simulate(101, SCRIPT)


@pytest.fixture(scope="session")
def pair(session):
    """Two people in view at once."""
    return together([session, api.simulate(102, SCRIPT[::-1])])


@pytest.fixture
def shift(session, tmp_path):
    api.write_recording(session.recording, path := tmp_path / "shift.csv")
    return path


@pytest.fixture
def visit(page):
    """Open a page, given as a file or an address, and wait until it can be used."""

    def open_page(place):
        page.goto(place if isinstance(place, str) else place.as_uri())
        page.wait_for_selector("body[data-ready]")
        return page

    return open_page


@pytest.fixture
def labeller(page, visit, tmp_path):
    """Start a labeller that saves to labels.csv, and open it."""
    with ExitStack() as servers:

        def start(inputs, model=None, **options):
            return visit(
                servers.enter_context(api.serve_labeller(inputs, tmp_path / "labels.csv", model, **options))
            )

        yield start
        page.goto("about:blank")


@pytest.fixture
def seek(page):
    def to(time):
        move = "(slider, time) => { slider.value = time; slider.dispatchEvent(new Event('input')) }"
        if page.locator('#player path[d^="M6.5"]').count():  # The pause icon shows while it plays.
            page.keyboard.press("Space")
        page.locator("#player .scrubber input").evaluate(move, time)

    return to


@pytest.fixture
def saved(page, tmp_path):
    """The labeller's rows, once the page says that they are in the file."""

    def read():
        expect(page.locator("#saved")).to_contain_text("Saved to")
        return api.read_labels(tmp_path / "labels.csv")

    return read


@pytest.fixture
def downloaded(page, tmp_path):
    def click(button):
        with page.expect_download() as download:
            page.get_by_role("button", name=button).click()
        download.value.save_as(path := tmp_path / download.value.suggested_filename)
        return path

    return click


@pytest.fixture(scope="session")
def data_of():
    return lambda path: json.loads(re.search(r'id="page-data">(.*?)</script>', path.read_text("utf-8"))[1])
