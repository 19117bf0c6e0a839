"""The time that `report` takes as a whole process, and the size of its page."""

import json
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import BOOKS, Figure, run_gamebook

_SECONDS, _MEGABYTES = 20, 2
_BOOK = "deathtrap-dungeon"
_TYPICAL = ("--set", "skill=10", "--set", "stamina=19", "--set", "luck=10")


def report() -> Iterator[Figure]:
    with TemporaryDirectory() as folder:
        page = Path(folder) / "report.html"
        run = run_gamebook("report", _BOOK, "-o", str(page), "--json")
        odds = run_gamebook("odds", _BOOK, "--detail", *_TYPICAL, repeats=1)
        met = run.seconds < _SECONDS and not json.loads(run.output)["missing"]
        baseline = f"odds --detail, one hero: {odds.seconds:.1f} s"
        yield Figure(f"build {_BOOK}", f"{run.seconds:.1f} s", baseline, f"< {_SECONDS} s, every part", met)
        yield Figure("its page", f"{_size(page):.2f} MB", "", f"< {_MEGABYTES} MB", _size(page) < _MEGABYTES)
        for name in ("open-world-400", "dungeon-4000"):
            run = run_gamebook("report", str(BOOKS / f"{name}.book"), "-o", str(page), "--json", repeats=1)
            missing = ", ".join(json.loads(run.output)["missing"]) or "nothing"
            yield Figure(f"build {name}", f"{run.seconds:.1f} s, {_size(page):.2f} MB; missing: {missing}")


def _size(page: Path) -> float:
    return page.stat().st_size / 1e6
