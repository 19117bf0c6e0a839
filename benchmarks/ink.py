"""Times `check` on an ink story of one file, beside random plays of it in inkjs.

INKJS is a folder in which `npm install inkjs` was run. The figures in the manual are for inkle's TheIntercept.ink.
"""

import argparse
import json
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import gamebook
from benchmarks.harness import Figure, report, run_gamebook
from gamebook.analyses.check.context import CheckContext
from gamebook.api.compiling import compile_book
from gamebook.formats.ink.parsing import InkParser
from gamebook.formats.ink.parts import InkChoice, parts_within
from gamebook.model.book import all_parts
from gamebook.model.statements import Choice
from tests.runtimes.inkjs import inkjs

_SECONDS = 10
_TURNS = 1000


def ink(folder: Path, story: Path, plays: int) -> Iterator[Figure]:
    checked = run_gamebook("check", str(story), "--json", statuses=(0, 1))
    with inkjs(folder) as ask:
        ask("open", file=str(story))
        started = time.perf_counter()
        taken = {int(place[1:]) for place in ask("wander", plays=plays, turns=_TURNS, quiet=True)}
        seconds = time.perf_counter() - started
    baseline = f"{plays:,} random plays: {seconds:.1f} s"
    yield Figure("check", f"{checked.seconds:.1f} s", baseline, f"< {_SECONDS} s", checked.seconds < _SECONDS)
    caveats = len(json.loads(checked.output)["caveats"])
    yield Figure("caveats", str(caveats), "", "0", not caveats)
    live, dead = _choices(story)
    yield Figure("choices that a play can take", str(len(live)), f"{len(taken)} taken")
    yield Figure("choices proved dead", str(len(dead)), "none proved")
    yield Figure("called dead, but taken in inkjs", str(len(dead & taken)), "", "0", not dead & taken)


def _choices(story: Path) -> tuple[set[int], set[int]]:
    """The lines of the choices that `check` finds a play to, and of those it proves dead. Fallbacks are neither."""
    flows = InkParser(story.read_text(encoding="utf-8-sig"), "", lambda name, at: []).flows()
    parts = parts_within(part for flow in flows for part in flow.parts)
    written = {part.at.line for part in parts if isinstance(part, InkChoice) and not part.is_fallback}
    context = CheckContext(compile_book(gamebook.load(story)))
    verdicts = [(part.line, context.happens(part)) for _, part in all_parts(context.book) if isinstance(part, Choice)]
    return {line for line, own in verdicts if own}, written - {line for line, own in verdicts if own is not False}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.ink", description=__doc__)
    parser.add_argument("folder", metavar="INKJS", type=Path)
    parser.add_argument("story", metavar="STORY", type=Path)
    parser.add_argument("--plays", type=int, default=10_000)
    given = parser.parse_args()
    return 0 if report("ink", ink(given.folder, given.story.resolve(), given.plays)) else 1


if __name__ == "__main__":
    sys.exit(main())
