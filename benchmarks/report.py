"""The time that `report` takes as a whole process, and the size of its page. It needs the `bench` extra."""

import json
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import BOOKS, ROOT, Figure, Run, run_gamebook
from benchmarks.odds import beside, run_with_workers
from benchmarks.release import release

_TIMES, _PEAK_MEGABYTES, _MEGABYTES = 3, 600, 2
_BOOK = "deathtrap-dungeon"


def report() -> Iterator[Figure]:
    with TemporaryDirectory() as folder:
        page = Path(folder) / "report.html"
        with release() as old:
            before, now = (_built(page, tree) for tree in (old, ROOT))
        yield beside(f"build {_BOOK}", now.seconds, before.seconds, _TIMES)
        sizes = [f"{run.megabytes:.0f} MB" for run in (now, before)]
        yield Figure("peak memory", sizes[0], sizes[1], f"< {_PEAK_MEGABYTES} MB", now.megabytes < _PEAK_MEGABYTES)
        left_out = json.loads(now.output)["missing"]
        yield Figure("parts left out", ", ".join(left_out) or "none", "", "none", not left_out)
        yield Figure("its page", f"{_size(page):.2f} MB", "", f"< {_MEGABYTES} MB", _size(page) < _MEGABYTES)
        for name in ("open-world-400", "dungeon-4000"):
            run = run_gamebook("report", str(BOOKS / f"{name}.book"), "-o", str(page), "--json", repeats=1)
            missing = ", ".join(json.loads(run.output)["missing"]) or "nothing"
            yield Figure(f"build {name}", f"{run.seconds:.1f} s, {_size(page):.2f} MB; missing: {missing}")


def _built(page: Path, tree: Path) -> Run:
    """The second run, since the first may compile the solver."""
    arguments = "-m", "gamebook", "report", _BOOK, "-o", str(page), "--json"
    run_with_workers(*arguments, tree=tree)
    return run_with_workers(*arguments, tree=tree)


def _size(page: Path) -> float:
    return page.stat().st_size / 1e6
