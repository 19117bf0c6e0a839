"""The speed of `odds`: beside Storm, for one hero of a long book, and for every hero. These need the `bench` extra."""

import json
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

from benchmarks.harness import BOOKS, REPEATS, ROOT, Figure, Run, run_gamebook, run_python
from benchmarks.solve import ENGINES, HERO, TIME_LIMIT

_HERO_OPTIONS = [f"--set={stat}={value}" for stat, value in HERO.items()]
_WARM_UP, _DUNGEON = BOOKS / "warm-up.book", BOOKS / "dungeon-80.book"
_TIMES_AS_FAST, _TIMES_AS_SMALL = 100, 10
_AGREEMENT = 1e-5  # Storm stops when a round changes no value by 1e-6, which leaves it a little further off
_SECONDS, _MEGABYTES = 3, 500
_HEROES, _HEROES_SECONDS, _HEROES_MEGABYTES = 396, 120, 2000
_SAMPLE_SECONDS = 0.05


@dataclass(frozen=True)
class Solution:
    """`seconds` leaves start-up out; `megabytes` is the peak of the whole process."""

    megabytes: float
    seconds: float
    win: float
    states: int = 0


def storm() -> Iterator[Figure]:
    if not find_spec("stormpy"):
        yield _missing("stormpy")
        return
    solutions = {}
    for engine, outcome in storm_engines():
        if isinstance(outcome, Solution):
            solutions[engine] = outcome
            outcome = f"{outcome.seconds:.1f} s, {outcome.megabytes:.0f} MB, {outcome.states:,} states"
        yield Figure(f"Storm's {engine} engine", outcome)
    if not solutions:
        yield Figure("dungeon-80", "nothing to compare with", met=False)
        return
    fastest = min(solutions, key=lambda engine: solutions[engine].seconds)
    runs = sorted((_solve("gamebook", _WARM_UP, _DUNGEON) for _ in range(REPEATS)), key=lambda run: run.seconds)
    ours, theirs, megabytes = runs[len(runs) // 2], solutions[fastest], max(run.megabytes for run in runs)
    yield Figure(
        "dungeon-80, time",
        f"{ours.seconds:.3f} s: {theirs.seconds / ours.seconds:.0f} times as fast",
        f"{fastest}: {theirs.seconds:.1f} s",
        f"{_TIMES_AS_FAST} times",
        theirs.seconds >= _TIMES_AS_FAST * ours.seconds,
    )
    yield Figure(
        "dungeon-80, peak memory",
        f"{megabytes:.0f} MB: 1/{theirs.megabytes / megabytes:.1f}",
        f"{fastest}: {theirs.megabytes:.0f} MB",
        f"1/{_TIMES_AS_SMALL}",
        theirs.megabytes >= _TIMES_AS_SMALL * megabytes,
    )
    agree = abs(ours.win - theirs.win) <= _AGREEMENT
    yield Figure("dungeon-80, win", f"{ours.win:.12f}", f"{fastest}: {theirs.win:.12f}", f"within {_AGREEMENT}", agree)


def storm_engines() -> Iterator[tuple[str, Solution | str]]:
    """Each engine's solution of dungeon-80, or why it has none."""
    with TemporaryDirectory() as folder:
        models = {book: Path(folder, f"{book.stem}.prism") for book in (_WARM_UP, _DUNGEON)}
        for book, model in models.items():
            run_gamebook("convert", str(book), "-o", str(model), *_HERO_OPTIONS, repeats=1)
        for engine in ENGINES:
            try:
                yield engine, _solve(engine, *models.values())
            except subprocess.CalledProcessError as error:
                is_late = error.returncode == -signal.SIGALRM
                yield engine, f"no answer in {TIME_LIMIT} s" if is_late else f"failed with status {error.returncode}"


def odds() -> Iterator[Figure]:
    _warm_up()
    for book in (str(BOOKS / "dungeon-400.book"), "deathtrap-dungeon"):
        run, study = run_gamebook("odds", book, *_HERO_OPTIONS, "--json"), run_gamebook("analyze", book, repeats=1)
        met = run.seconds < _SECONDS and run.megabytes < _MEGABYTES
        baseline = f"analyze: {study.seconds:.2f} s, {study.megabytes:.0f} MB"
        yield Figure(f"odds {Path(book).stem}", _told(run), baseline, f"< {_SECONDS} s, < {_MEGABYTES} MB", met)


def heroes() -> Iterator[Figure]:
    if not find_spec("psutil"):
        yield _missing("psutil")
        return
    _warm_up()
    one = run_gamebook("odds", "deathtrap-dungeon", *_HERO_OPTIONS, "--json", repeats=1)
    run = run_with_workers("-m", "gamebook", "odds", "deathtrap-dungeon", "--json")
    solved = len(json.loads(run.output)["heroes"])
    met = solved == _HEROES and run.seconds < _HEROES_SECONDS and run.megabytes < _HEROES_MEGABYTES
    target = f"{_HEROES} heroes, < {_HEROES_SECONDS} s, < {_HEROES_MEGABYTES} MB"
    yield Figure(f"odds deathtrap-dungeon, {solved} heroes", _told(run), f"one hero: {one.seconds:.2f} s", target, met)


def run_with_workers(*arguments: str) -> Run:
    """Like `run_python`, but the memory is the highest sampled sum over the process and all its descendants."""
    import psutil

    started, peak = time.perf_counter(), 0
    with TemporaryFile("w+", encoding="utf-8") as output:
        with psutil.Popen([sys.executable, *arguments], stdout=output, cwd=ROOT) as child:
            while child.poll() is None:
                with suppress(psutil.NoSuchProcess):
                    family = [child, *child.children(recursive=True)]
                    peak = max(peak, sum(process.memory_info().rss for process in family))
                time.sleep(_SAMPLE_SECONDS)
        seconds = time.perf_counter() - started
        if child.returncode:
            raise subprocess.CalledProcessError(child.returncode, arguments)
        output.seek(0)
        return Run(seconds, peak / 1e6, output.read())


def _solve(solver: str, tiny: Path, big: Path) -> Solution:
    run = run_python("-m", "benchmarks.solve", solver, str(tiny), str(big))
    return Solution(run.megabytes, **json.loads(run.output.splitlines()[-1]))  # Storm prints its warnings first


def _warm_up() -> None:
    """Code is compiled once, on the first run after installing."""
    run_gamebook("odds", str(_WARM_UP), *_HERO_OPTIONS, "--json", repeats=1)


def _told(run: Run) -> str:
    return f"{run.seconds:.2f} s, {run.megabytes:.0f} MB, win {json.loads(run.output)['win']:.9f}"


def _missing(package: str) -> Figure:
    return Figure(package, 'not installed: pip install ".[bench]"', met=False)
