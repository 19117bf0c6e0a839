"""Replays our routes in the story formats themselves: python -m tests.runtimes.twine STORIES FORMATS.

STORIES is a folder of .html and .twee files. FORMATS is `public/story-formats` of klembot/twinejs.
Each route that assumes nothing must enter the same passages on the same turns. In random stories a player also clicks
at random, and must never get to a passage sooner than we say is possible.
"""

import shutil
import sys
import tempfile
from collections import Counter
from itertools import pairwise
from pathlib import Path

import click
from playwright.sync_api import sync_playwright

import gamebook
from gamebook.model import statements as s
from tests.naive.stories import random_story
from tests.runtimes.building import playable
from tests.runtimes.printing import HARLOWE, SUGARCUBE

_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
# Harlowe has no unset variables, and a runtime's dice cannot be told how to fall.
_FEATURES = frozenset({"visits", "back", "deferred", "menu", "include", "computed"})
_TRIES = 6


class Replayer:
    def __init__(self, page, formats, folder):
        self.page, self.formats, self.file = page, formats, folder / "story.html"
        self.counts = Counter()

    def story(self, path, group, is_random=False):
        book = gamebook.load(path)
        text, format = playable(path.read_text(encoding="utf-8"), self.formats)
        self.file.write_text(text, encoding="utf-8")
        group = f"{group} {format}"
        self.counts[group, "stories"] += 1
        goals = list(book.sections) if is_random else self._endings(book)
        routes = {goal: gamebook.route(book, to=goal, sure=True) for goal in goals}
        for goal, route in routes.items():
            if route.route and not (is_random and any(goal in (other.route or ())[:-1] for other in routes.values())):
                self._note(group, "routes", f"{path.name} to {goal}", self._replayed(route), _has_dice(route))
        for turns, name in self._run("player.wander(12)") if is_random else ():
            least = routes[name].length or (gamebook.route(book, to=name).length or float("inf"))
            fault = "" if least <= turns else f"entered on turn {turns}, but we say {least}"
            self._note(group, "random clicks", f"{path.name} at {name}", fault)

    def _endings(self, book):
        return [name for name, section in book.sections.items() if any(_ends(section))]

    def _replayed(self, route):
        """Where dice or two links of one label leave it to chance, one of several tries must agree."""
        steps = [(step.section, [*step.does, _label(step, after)]) for step, after in pairwise(route.steps)]
        steps.append((route.route[-1], []))
        for seed in range(_TRIES if _has_dice(route) else 2):
            if not (fault := self._run("steps => player.replay(steps)", steps, seed)):
                break
        return fault

    def _run(self, code, given=None, seed=0):
        self.page.goto(f"{self.file.as_uri()}?{seed}")
        return self.page.evaluate(code, given)

    def _note(self, group, kind, what, fault, has_dice=False):
        verdict = "agree" if not fault else f"need luck that {_TRIES} tries lacked" if has_dice else "DISAGREE"
        self.counts[group, f"{kind} that {verdict}"] += 1
        if fault:
            print(f"{what}: {fault[:300]}", flush=True)


def _has_dice(route):
    return any(step.dice for step in [route.setup, *route.steps])


def _ends(section):
    yield section.ending
    yield from (isinstance(own, s.Ending) for own in s.nested(section.statements))


def _label(step, after):
    return after.section if step.choice == f"Turn to {after.section}" else step.choice or f"Go to {after.section}"


@click.command(help=__doc__)
@click.argument("stories", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("formats", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--random", "count", default=30, show_default=True, help="How many random stories, in each format.")
@click.option("--seed", default=0, show_default=True, help="That of the first random story.")
@click.option("--keep", type=click.Path(file_okay=False, path_type=Path), help="A folder for the random stories.")
def main(stories, formats, count, seed, keep):
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as scratch:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=_QUIET)
        page = browser.new_context(offline=True, service_workers="block").new_page()
        page.route(lambda url: not url.startswith("file:"), lambda route: route.abort())
        page.add_init_script(path=Path(__file__).with_name("player.js"))
        replayer, folder = Replayer(page, formats, Path(scratch)), keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        for path in sorted(path for path in stories.iterdir() if path.suffix in (".html", ".twee", ".tw")):
            replayer.story(path, "real")
        for number in range(seed, seed + count):
            for printer, features in ((SUGARCUBE, _FEATURES | {"unset"}), (HARLOWE, _FEATURES)):
                path = folder / f"{printer.format}-{number}.twee"
                path.write_text(printer.twee(random_story(number, features)), encoding="utf-8")
                replayer.story(path, "random", is_random=True)
    for (group, what), number in sorted(replayer.counts.items()):
        print(f"{group}: {number} {what}")
    sys.exit(any("DISAGREE" in what for _, what in replayer.counts))


if __name__ == "__main__":
    main()
