"""The speed of `analyze` and `route`."""

import json
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.harness import BOOKS, REPEATS, Figure, run_gamebook, run_python
from benchmarks.odds import run_with_workers
from benchmarks.release import RELEASE, release
from benchmarks.samples import extremes

_DEATHTRAP = "deathtrap-dungeon"


def start_up() -> Iterator[Figure]:
    bare, usage, study = run_python("-c", "pass"), run_gamebook("--help"), run_gamebook("analyze", _DEATHTRAP)
    yield Figure(
        "--help", f"{usage.seconds:.3f} s", f"bare Python {bare.seconds:.3f} s", "< 0.15 s", usage.seconds < 0.15
    )
    yield Figure(f"analyze {_DEATHTRAP}", f"{study.seconds:.2f} s", "", "< 2 s", study.seconds < 2)
    yield Figure("its peak memory", f"{study.megabytes:.0f} MB", "", "< 200 MB", study.megabytes < 200)


def route() -> Iterator[Figure]:
    for book in (_DEATHTRAP, str(BOOKS / "dungeon-400.book")):
        ours, plain = _call("route", book), _call("plain_route", book, repeats=1)
        ratio = plain["seconds"] / ours["seconds"]
        outcome = "stopped at its cap" if plain["capped"] else f"{plain['length']} sections"
        yield Figure(
            f"route {Path(book).stem}",
            f"{ours['seconds']:.2f} s, {_told(ours)}: {'over ' if plain['capped'] else ''}{ratio:.0f}x",
            f"{plain['seconds']:.1f} s, {plain['states']:,} states, {plain['megabytes']:,.0f} MB, {outcome}",
            ">= 100x",
            ratio >= 100 and ours["shortest"],
        )


def open_world() -> Iterator[Figure]:
    run = run_gamebook("route", str(BOOKS / "open-world-400.book"), "--json")
    answer = json.loads(run.output)
    met = run.seconds < 2 and answer["shortest"] and answer["length"] == 132
    yield Figure("route open-world-400", f"{run.seconds:.2f} s, {_told(answer)}", "", "132 proved, < 2 s", met)


def scaling() -> Iterator[Figure]:
    """The long dungeon deals more damage than its hero can heal, so it is also run with meals enough to win."""
    short, long = BOOKS / "dungeon-400.book", BOOKS / "dungeon-4000.book"
    with TemporaryDirectory() as folder:
        empty, fed = Path(folder, "empty.book"), Path(folder, "fed.book")
        empty.write_text("section 1\n  win\n", "utf-8")
        fed.write_text(long.read_text("utf-8").replace("provisions = 10\n", "provisions = 100\n"), "utf-8")
        idle, *runs = (run_gamebook("analyze", str(book), "--json") for book in (empty, short, long, fed))
    small, big, winnable = ({**json.loads(run.output), "seconds": run.seconds - idle.seconds} for run in runs)
    yield _growth("analyze dungeon-4000", big, small)
    yield _growth("the same with 100 meals", winnable, small, has_target=False)
    yield _growth("gamebook.analyze(dungeon-4000)", _call("analyze", str(long)), _call("analyze", str(short)))


def chain() -> Iterator[Figure]:
    with TemporaryDirectory() as folder, release() as old:
        book = Path(folder, "chain.book")
        book.write_text(extremes.chain(50_000), "utf-8")
        now, before = (
            run_gamebook("analyze", str(book)),
            run_with_workers("-m", "gamebook", "analyze", str(book), tree=old),
        )
    baseline = f"{RELEASE}: {before.seconds:.1f} s"
    yield Figure("analyze, 50,000 sections", f"{now.seconds:.1f} s", baseline, "< 8 s", now.seconds < 8)


def _growth(name: str, big: dict[str, Any], small: dict[str, Any], has_target: bool = True) -> Figure:
    ratio = big["seconds"] / small["seconds"]
    measured = f"{big['seconds']:.1f} s, {_told(big)}: {ratio:.1f}x"
    baseline = f"dungeon-400: {small['seconds']:.2f} s, {_told(small)}"
    return Figure(name, measured, baseline, "<= 12x", ratio <= 12) if has_target else Figure(name, measured, baseline)


def _call(name: str, book: str, repeats: int = REPEATS) -> dict[str, Any]:
    """The result of the run whose call took the median time."""
    runs = [run_python("-m", "benchmarks.call", name, book) for _ in range(repeats)]
    results = [{**json.loads(run.output), "megabytes": run.megabytes} for run in runs]
    return sorted(results, key=lambda result: result["seconds"])[repeats // 2]


def _told(result: dict[str, Any]) -> str:
    found = f"{len(result['route'])} sections" if result["route"] else "no win"
    return f"{found}, {'not proved' if result['caveats'] else 'proved'}"
