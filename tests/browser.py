"""Headless Chromium for the tests of pages."""

import shutil
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="module")
def browser():
    """Stopped after each module, because Playwright keeps an event loop running in the main thread."""
    executable = shutil.which("chromium") or shutil.which("chromium-browser")
    if not executable:
        pytest.skip("chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable)


@pytest.fixture
def page(browser):
    """A laptop-sized page. A console error, an uncaught error or a request off this computer fails the test.

    A test that provokes an error on purpose appends part of its text to `page.expected_errors`.
    """
    errors = []

    def check_request(request):
        address = urlsplit(request.url)
        if address.scheme in ("http", "https") and address.hostname not in ("127.0.0.1", "localhost"):
            errors.append(f"asked the network for {request.url}")

    context = browser.new_context(viewport={"width": 1366, "height": 850})
    context.on("console", lambda message: message.type == "error" and errors.append(message.text))
    context.on("weberror", lambda failure: errors.append(failure.error.stack or failure.error.message))
    context.on("request", check_request)
    page = context.new_page()
    page.expected_errors = []
    yield page
    context.close()
    assert not [error for error in errors if not any(part in error for part in page.expected_errors)]
