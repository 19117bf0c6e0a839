"""Times Lone Wolf books 1 to 5 with their mechanics, beside the same command on the book alone.

FOLDER holds, at any depth, Project Aon's 01fftd.xml and so on, and mechanics-1.xml and so on with objects.xml.
"""

import argparse
import json
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks.harness import Figure, Run, report, run_python

_BOOKS = {1: "01fftd.xml", 2: "02fotw.xml", 3: "03tcok.xml", 4: "04tcod.xml", 5: "05sots.xml"}
_HERO = ("--set", "combat_skill=15", "--set", "endurance=25")
_DISCIPLINES = ("Animal Kinship", "Healing", "Hunting", "Mindblast", "Sixth Sense")
_CHOSEN = tuple(word for name in _DISCIPLINES for word in ("--have", name))
_REFUSED = 2  # the exit status of a question that is too big


@dataclass(frozen=True)
class Case:
    """A command, and the most that it may take."""

    arguments: tuple[str, ...]
    seconds: int
    megabytes: int | None = None


_CASES = {
    "analyze": Case(("analyze",), seconds=5),
    "check": Case(("check",), seconds=15),
    "odds-chosen": Case(("odds", *_HERO, *_CHOSEN), seconds=10, megabytes=1000),
    "odds-free": Case(("odds", "--detail", *_HERO), seconds=60, megabytes=2000),
}


def lone_wolf(files: dict[int, tuple[Path, Path]], names: list[str]) -> Iterator[Figure]:
    text, mechanics = files[min(files)]
    _run(_CASES["odds-chosen"], str(text), "--with", str(mechanics))  # the first run compiles the solver
    for number, (text, mechanics) in files.items():
        for name in names:
            case = _CASES[name]
            run, baseline = _run(case, str(text), "--with", str(mechanics)), _run(case, str(text))
            met = run.status != _REFUSED and run.seconds < case.seconds
            measured, target = _worded(run), f"< {case.seconds} s"
            if case.megabytes:
                met, target = met and run.megabytes < case.megabytes, f"{target}, {case.megabytes:,} MB"
            if run.status != _REFUSED and any(own["key"] == "bounds" for own in json.loads(run.output)["caveats"]):
                met, measured = False, f"{measured}, only bounds"
            if name == "analyze" and run.status != _REFUSED:
                study = json.loads(run.output)
                gave_up = any(own["key"] == "route" and "gave up" in own["why"] for own in study["caveats"])
                is_proved = bool(study["route"]) and not gave_up
                met, target = met and is_proved, f"{target}, proved"
                measured += ", proved" if is_proved else ", not proved"
            yield Figure(f"book {number}: {name}", measured, f"no mechanics: {_worded(baseline)}", target, met)


def _run(case: Case, *book: str) -> Run:
    return run_python("-m", "gamebook", *case.arguments, *book, "--json", statuses=(0, 1, _REFUSED))


def _worded(run: Run) -> str:
    return "refused after " * (run.status == _REFUSED) + f"{run.seconds:.1f} s, {run.megabytes:,.0f} MB"


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.lone_wolf", description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--books", nargs="+", type=int, choices=_BOOKS, default=list(_BOOKS))
    parser.add_argument("--cases", nargs="+", choices=_CASES, default=list(_CASES))
    options = parser.parse_args()

    def found(name: str) -> Path:
        paths: list[Path] = sorted(options.folder.resolve().rglob(name))
        return paths[0] if paths else parser.error(f"{options.folder} holds no {name}")

    files = {number: (found(_BOOKS[number]), found(f"mechanics-{number}.xml")) for number in options.books}
    return 0 if report("Lone Wolf", lone_wolf(files, options.cases)) else 1


if __name__ == "__main__":
    sys.exit(main())
