"""Bars for long work, which leave the terminal when it is done."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich import progress as bars
from rich.console import Console, Group
from rich.live import Live

from gamebook.analyses.common.result import Stage
from gamebook.analyses.common.rolled import Progress
from gamebook.render.terminal.odds import hero_line
from gamebook.render.terminal.page import styled


@contextmanager
def heroes_bar() -> Iterator[Callable[[Progress], None] | None]:
    """Gives the callback for `odds`, or None if standard error is no terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    console = Console(stderr=True, highlight=False)
    columns = bars.TextColumn("All heroes"), bars.BarColumn(), bars.MofNCompleteColumn(), bars.TimeElapsedColumn()
    bar = bars.Progress(*columns, console=console)
    task = bar.add_task("")
    with Live(console=console, transient=True, redirect_stdout=False) as live:

        def show(progress: Progress) -> None:
            bar.update(task, completed=progress.done, total=progress.total)
            live.update(Group(*[styled(hero_line(name, hero)) for name, hero in progress.known.items()], bar))

        yield show


@contextmanager
def stages_bar() -> Iterator[Callable[[Stage], None] | None]:
    """Gives the callback for `report`, or None if standard error is no terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    columns = bars.BarColumn(), bars.MofNCompleteColumn(), bars.TimeElapsedColumn(), "{task.description}"
    console = Console(stderr=True, highlight=False)
    with bars.Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=None)

        def show(stage: Stage) -> None:
            bar.update(task, completed=stage.done, total=stage.total, description=f"Working out {stage.waiting}")

        yield show
