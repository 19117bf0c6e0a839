"""Scores the guesses from the prose of Lone Wolf books against the mechanics of Kai Chronicles, by section.

FOLDER holds, at any depth, Project Aon's 01fftd.xml and so on, and mechanics-1.xml and so on.
A section gains if its rules pick up or offer a thing, gold or a meal.
It has a condition if they close a choice by a test for one of those.
"""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

from lxml import etree

import gamebook
from benchmarks.harness import Figure, report
from gamebook.formats.guesses import guesses
from gamebook.rules.registry import stat_names

_PRECISION, _RECALL = 0.90, 0.85
_COUNTED = "@class='money' or @class='meal' or @class='arrow'"
_GAINS = f".//object | .//pick[not(starts-with(@count, '-'))][@objectId or {_COUNTED}]"
_TEST = (
    "test[@hasObject or @canUseBow or @hasWeaponType"
    " or contains(@expression, '[MONEY]') or contains(@expression, '[MEALS]')]"
)
_CONDITIONS = f".//{_TEST}[.//choiceState] | .//test[.//{_TEST}][.//choiceState]"
Places = set[tuple[int, str]]


def compared(number: int, text: Path, mechanics: Path) -> dict[str, tuple[Places, Places]]:
    """For gains and for conditions, the sections that are guessed to have one, and those that do."""
    book = gamebook.load(text)
    found, scores = [guess for guess in guesses(book) if guess.section], set(stat_names(book))
    rules = {own.get("id").removeprefix("sect"): own for own in etree.parse(mechanics).iterfind("sections/section")}

    def true(path: str) -> Places:
        return {(number, key) for key, own in rules.items() if key in book.sections and own.xpath(path)}

    return {
        "gains": ({(number, str(own.section)) for own in found if set(own.gains) - scores}, true(_GAINS)),
        "conditions": ({(number, str(own.section)) for own in found if own.asks}, true(_CONDITIONS)),
    }


def figures(books: list[dict[str, tuple[Places, Places]]], lists_misses: bool) -> Iterator[Figure]:
    for kind in ("gains", "conditions"):
        guessed, true = (set().union(*(book[kind][side] for book in books)) for side in (0, 1))
        if lists_misses:
            print(f"{kind}: wrong {sorted(guessed - true)}\n{kind}: missed {sorted(true - guessed)}")
        right = len(guessed & true)
        for name, whole, target in (("precision", len(guessed), _PRECISION), ("recall", len(true), _RECALL)):
            share = right / max(whole, 1)
            yield Figure(f"{kind}: {name}", f"{share:.1%}", f"{right} of {whole}", f"≥ {target:.0%}", share >= target)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.guesses", description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--books", nargs="+", type=int, default=[1, 2, 3, 4, 5])
    parser.add_argument("--misses", action="store_true", help="list the sections that are wrong or missed")
    options = parser.parse_args()

    def found(name: str) -> Path:
        paths: list[Path] = sorted(options.folder.resolve().rglob(name))
        return paths[0] if paths else parser.error(f"{options.folder} holds no {name}")

    books = [compared(n, found(f"{n:02}[a-z]*.xml"), found(f"mechanics-{n}.xml")) for n in options.books]
    return 0 if report("Guesses", figures(books, options.misses)) else 1


if __name__ == "__main__":
    sys.exit(main())
