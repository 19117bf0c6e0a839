"""How soon the report's page can be used, and how smoothly it pans, in headless Chromium with no GPU."""

from __future__ import annotations

import statistics
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from benchmarks.harness import BOOKS, REPEATS, Figure, run_gamebook

if TYPE_CHECKING:
    from playwright.sync_api import Browser, Page

_USABLE_SECONDS, _FRAMES_A_SECOND = 1, 30
# The page marks the frame that first paints the map; its handlers are all in place by then.
_USABLE = "performance.getEntriesByName('usable')[0].startTime / 1000"
# A turn of a trackpad in every frame, down and then back up.
_PAN = """async () => {
  const [frames, map, began] = [120, document.querySelector('.sheet'), performance.now()];
  for (let n = 0; n < frames; n++) {
    map.dispatchEvent(new WheelEvent('wheel', { deltaX: 0.1, deltaY: n < frames / 2 ? 40 : -40 }));
    await new Promise(requestAnimationFrame);
  }
  return frames / (performance.now() - began) * 1000;
}"""


def page() -> Iterator[Figure]:
    with TemporaryDirectory() as folder:
        small, large = Path(folder) / "small.html", Path(folder) / "large.html"
        run_gamebook("report", "deathtrap-dungeon", "-o", str(small), repeats=1)
        run_gamebook("report", str(BOOKS / "dungeon-4000.book"), "-o", str(large), repeats=1)
        yield from figures(small, large)


def figures(small: Path, large: Path) -> Iterator[Figure]:
    from benchmarks.browser import chromium  # the other benchmarks need no Playwright

    with chromium() as browser:
        seconds = _usable(browser, small)
        met = seconds < _USABLE_SECONDS
        yield Figure("deathtrap-dungeon is usable in", f"{seconds:.2f} s", "", f"< {_USABLE_SECONDS} s", met)
        yield Figure("dungeon-4000 is usable in", f"{_usable(browser, large):.2f} s")
        for zoom, keys in (("at reading size", ""), ("zoomed out", "----"), ("with all in view", "0")):
            rate, beside = _pan(browser, large, keys), f"deathtrap-dungeon: {_pan(browser, small, keys):.0f}"
            target, met = f">= {_FRAMES_A_SECOND}", rate >= _FRAMES_A_SECOND
            yield Figure(f"dungeon-4000 pans {zoom}", f"{rate:.0f} frames/s", beside, target, met)


def _opened(browser: Browser, file: Path) -> Page:
    tab = browser.new_page(viewport={"width": 1440, "height": 900}, reduced_motion="reduce")
    tab.goto(file.as_uri())
    tab.wait_for_selector("body.ready")
    return tab


def _usable(browser: Browser, file: Path) -> float:
    def once() -> float:
        with _opened(browser, file) as tab:
            return float(tab.evaluate(_USABLE))

    return statistics.median(once() for _ in range(REPEATS))


def _pan(browser: Browser, file: Path, keys: str) -> float:
    with _opened(browser, file) as tab:
        tab.click(".spoil")
        for key in keys:
            tab.keyboard.press(key)
        return statistics.median(float(tab.evaluate(_PAN)) for _ in range(REPEATS))
