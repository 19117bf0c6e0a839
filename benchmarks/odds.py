"""The speed of `odds`: beside Storm, for one hero of a long book, and for every hero. These need the `bench` extra."""

import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import find_spec
from math import isclose
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

from benchmarks.harness import BOOKS, REPEATS, ROOT, Figure, Run, run_gamebook, run_python
from benchmarks.release import RELEASE, release
from benchmarks.solve import ENGINES, HERO, TIME_LIMIT

_HERO_OPTIONS = [f"--set={stat}={value}" for stat, value in HERO.items()]
_WARM_UP, _DUNGEON = BOOKS / "warm-up.book", BOOKS / "dungeon-80.book"
_TIMES_AS_FAST, _TIMES_AS_SMALL = 300, 10
_AGREEMENT = 1e-5  # Storm stops when a round changes no value by 1e-6, which leaves it a little further off
_SECONDS, _MEGABYTES = 3, 500
_HERO_TIMES, _HEROES_TIMES, _HEROES_MEGABYTES, _SAME = 5, 7, 1000, 1e-9
_IN_THE_LIBRARY = f"""
import gamebook, json, sys, time
gamebook.odds(gamebook.load(sys.argv[1]), set={HERO})
book, began = gamebook.load("deathtrap-dungeon"), time.process_time()
print(json.dumps([gamebook.odds(book, set={HERO}).win, time.process_time() - began]))
"""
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


def hero() -> Iterator[Figure]:
    """In CPU seconds."""
    if not find_spec("psutil"):
        yield _missing("psutil")
        return
    with release() as old:
        runs = [run_with_workers("-c", _IN_THE_LIBRARY, str(_WARM_UP), tree=tree) for tree in [ROOT, old] * REPEATS]
    (win, seconds), (old_win, old_seconds) = (
        sorted((json.loads(run.output) for run in runs[side::2]), key=lambda found: found[1])[REPEATS // 2]
        for side in (0, 1)
    )
    yield beside("deathtrap-dungeon, one hero", seconds, old_seconds, _HERO_TIMES)
    yield Figure(
        "its chance", f"{win:.12f}", f"{old_win:.12f}", f"within {_SAME}", isclose(win, old_win, rel_tol=_SAME)
    )


def heroes() -> Iterator[Figure]:
    if not find_spec("psutil"):
        yield _missing("psutil")
        return
    runs = []
    with release() as old:
        for tree in (ROOT, old):
            run_with_workers("-m", "gamebook", "odds", str(_WARM_UP), *_HERO_OPTIONS, tree=tree)
            runs.append(run_with_workers("-m", "gamebook", "odds", "deathtrap-dungeon", "--json", tree=tree))
    now, before = runs
    wins = [[hero["win"] for hero in json.loads(run.output)["heroes"]] for run in runs]
    yield beside(f"deathtrap-dungeon, {len(wins[0])} heroes", now.seconds, before.seconds, _HEROES_TIMES)
    sizes = [f"{run.megabytes:.0f} MB" for run in runs]
    yield Figure("peak memory", sizes[0], sizes[1], f"< {_HEROES_MEGABYTES} MB", now.megabytes < _HEROES_MEGABYTES)
    same = sum(isclose(*pair, rel_tol=_SAME) for pair in zip(*wins, strict=True))
    yield Figure("their chances", f"{same} agree", "", f"all, within {_SAME}", same == len(wins[0]))


def beside(name: str, seconds: float, old_seconds: float, times: int) -> Figure:
    measured = f"{seconds:.2f} s: {old_seconds / seconds:.1f} times as fast"
    return Figure(name, measured, f"{RELEASE}: {old_seconds:.2f} s", f"{times} times", old_seconds >= times * seconds)


def run_with_workers(*arguments: str, tree: Path = ROOT) -> Run:
    """Like `run_python`, in a checkout. The memory is the highest sampled sum over the process and its descendants."""
    import psutil

    started, peak, env = time.perf_counter(), 0, {**os.environ, "PYTHONPATH": str(tree)}
    with TemporaryFile("w+", encoding="utf-8") as output:
        with psutil.Popen([sys.executable, *arguments], stdout=output, cwd=tree, env=env) as child:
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
