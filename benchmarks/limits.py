"""Every command on books that are large in one way. Each must answer, unless the book is past a limit."""

import resource
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.harness import Figure, run_python
from benchmarks.samples import extremes

_UNBOUNDED = "a counter doubled in a loop"
BOOKS: dict[str, Callable[[], str]] = {
    "a chain of 50,000 sections": lambda: extremes.chain(50_000),
    "a 60-section clique": lambda: extremes.clique(60),
    "60 sections with 3^20 cliques": lambda: extremes.clique(60, group=3),
    "500 flags": lambda: extremes.flags(500),
    _UNBOUNDED: lambda: extremes.multiplied(2),
    "brackets 100 deep": lambda: extremes.brackets(100),
    "100 dice, added one by one": lambda: extremes.single_dice(100),
    "a table of 1,000 rolls": lambda: extremes.table(1_000),
    "a section of 4,000 statements": lambda: extremes.statements(4_000),
    "a section of 4,000 choices": lambda: extremes.choices(4_000),
    "lines of 200,000 characters": lambda: extremes.long_line(40_000),
}
COMMANDS = [
    *("analyze", "route", "items", "check", "odds", "simulate --reader random --plays 100 --seed 1", "draw"),
    *(f"convert --to {format}" for format in ("book", "json", "graphml", "dot", "mermaid", "prism")),
]


def limits() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        book = Path(folder) / "extreme.book"
        for name, text in BOOKS.items():
            book.write_text(text(), encoding="utf-8")
            runs = {command: _cost(command, book) for command in COMMANDS}
            slowest, peak = max(runs, key=runs.__getitem__), max(megabytes for _, megabytes, _ in runs.values())
            refusals = sum(is_refused for *_, is_refused in runs.values())
            measured = f"{slowest}: {runs[slowest][0]:.1f} s; {peak:.0f} MB; {refusals} refuse"
            verdict = ("", None) if name == _UNBOUNDED else ("none refuses", not refusals)
            yield Figure(name, measured, "", *verdict)


def _cost(command: str, book: Path) -> tuple[float, float, bool]:
    """CPU seconds, peak megabytes, and whether it was refused. A crash exits with 1 and no answer, and raises here."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    run = run_python("-m", "gamebook", *command.split(), str(book), statuses=(0, 1, 2))
    if run.status == 1 and not run.output:
        raise RuntimeError(f"gamebook {command} crashed")
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, run.megabytes, run.status == 2
