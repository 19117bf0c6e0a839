"""What every benchmark shares: timing a child process, and the table of figures."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

from rich.console import Console
from rich.table import Table

ROOT = Path(__file__).parent.parent
BOOKS = ROOT / "benchmarks" / "books"
REPEATS = 3


@dataclass(frozen=True)
class Figure:
    """One row of the table. `met` is None where there is no target."""

    name: str
    measured: str
    baseline: str = ""
    target: str = ""
    met: bool | None = None


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    output: str
    status: int = 0


def run_python(*arguments: str, statuses: Collection[int] = (0,)) -> Run:
    """The wall time, peak memory and output of one whole Python process. Raises on any other exit status."""
    started = time.perf_counter()
    with subprocess.Popen([sys.executable, *arguments], stdout=subprocess.PIPE, cwd=ROOT, encoding="utf-8") as child:
        assert child.stdout
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
    seconds = time.perf_counter() - started
    if child.returncode not in statuses:
        raise subprocess.CalledProcessError(child.returncode, child.args, output)
    return Run(seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6, output, child.returncode)


def run_gamebook(*arguments: str, repeats: int = REPEATS, statuses: Collection[int] = (0,)) -> Run:
    """The median time and the highest peak of some runs of the command."""
    runs = [run_python("-m", "gamebook", *arguments, statuses=statuses) for _ in range(repeats)]
    return Run(statistics.median(run.seconds for run in runs), max(run.megabytes for run in runs), runs[0].output)


def report(title: str, figures: Iterable[Figure]) -> bool:
    """Prints the table. Returns whether every target is met."""
    table, verdicts = Table("figure", "measured", "baseline", "target", "", title=title), []
    for figure in figures:
        verdict = {True: "met", False: "MISSED", None: ""}[figure.met]
        table.add_row(figure.name, figure.measured, figure.baseline, figure.target, verdict)
        verdicts.append(figure.met)
    Console(markup=False).print(table)
    return False not in verdicts
