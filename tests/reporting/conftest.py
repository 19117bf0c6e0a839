"""Opens pages in headless Chromium. A test fails on any console error or request."""

import os

import pytest

from benchmarks.browser import NO_CHROMIUM, chromium, find_chromium
from tests.reporting.pages import html


@pytest.fixture(scope="module")
def browser():
    if not find_chromium():
        (pytest.fail if os.environ.get("REQUIRE_CHROMIUM") else pytest.skip)(NO_CHROMIUM)
    with chromium() as started:
        yield started


@pytest.fixture
def show(browser, tmp_path):
    file, faults, pages = tmp_path / "book.html", [], []

    def opened(markup=None, address="", served=None, **device):
        file.write_text(markup or html(), encoding="utf-8")
        url = served or file.as_uri()
        page = browser.new_page(**{"viewport": {"width": 1440, "height": 900}, "reduced_motion": "reduce"} | device)
        pages.append(page)
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("dialog", lambda dialog: faults.append(dialog.message))
        page.on("request", lambda request: request.url.partition("#")[0] == url or faults.append(request.url))
        page.goto(url + address)
        page.wait_for_selector("body.ready")
        return page

    yield opened
    for page in pages:
        page.close()
    assert faults == []
