"""Starts the Chromium that is installed, for the benchmarks and tests of the report's page."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, sync_playwright

_NAMES = ("chromium", "chromium-browser", "google-chrome")
_QUIET = ["--no-first-run", "--disable-gpu", "--disable-quic", "--disable-sync"]
_QUIET += ["--disable-background-networking", "--disable-component-update"]
NO_CHROMIUM = "there is no chromium on PATH; install it, or set CHROMIUM to the path of Chromium or Chrome"


def find_chromium() -> str | None:
    names = [os.environ["CHROMIUM"]] if os.environ.get("CHROMIUM") else _NAMES
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium() -> Iterator[Browser]:
    if not (program := find_chromium()):
        raise SystemExit(NO_CHROMIUM)
    with sync_playwright() as driver, driver.chromium.launch(executable_path=program, args=_QUIET) as browser:
        yield browser
