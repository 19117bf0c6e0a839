"""Bars for long work, which are erased when it is done. Each gives the callback that moves it."""

import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TypeVar

from rich import progress as bars
from rich.console import Console, Group, RenderableType
from rich.live import Live

from gamebook.analyses.common.result import Stage
from gamebook.analyses.common.rolled import Progress
from gamebook.render.terminal.odds import bounds_line, hero_line
from gamebook.render.terminal.page import styled
from gamebook.support import compiling

_COMPILING = "Compiling the solver. This happens once, and takes up to half a minute."
News = TypeVar("News")
Callback = AbstractContextManager[Callable[[News], None] | None]


def share_bar(label: str) -> Callback[float]:
    """For `simulate` and `sweep`, which tell the share that is done."""
    bar = bars.Progress(bars.TextColumn(label), bars.BarColumn(), bars.TaskProgressColumn(), bars.TimeElapsedColumn())
    task = bar.add_task("", total=1)
    return _shown(bar, lambda share: bar.update(task, completed=share))


def stages_bar() -> Callback[Stage]:
    """For `report`."""
    bar = bars.Progress(bars.BarColumn(), bars.MofNCompleteColumn(), bars.TimeElapsedColumn(), "{task.description}")
    task = bar.add_task("", total=None)

    def update(stage: Stage) -> None:
        bar.update(task, completed=stage.done, total=stage.total, description=f"Working out {stage.waiting}")

    return _shown(bar, update)


def heroes_bar() -> Callback[Progress]:
    """For `odds`. The heroes whose odds are known stand above the bar. Bounds take their place as they close."""
    bar = bars.Progress("All heroes", bars.BarColumn(), bars.MofNCompleteColumn(), bars.TimeElapsedColumn())
    task, view = bar.add_task(""), Group()

    def update(progress: Progress) -> None:
        if progress.bounds:
            view.renderables[:] = [styled(bounds_line(*progress.bounds))]
            return
        bar.update(task, completed=progress.done, total=progress.total)
        view.renderables[:] = [*[styled(hero_line(name, hero)) for name, hero in progress.known.items()], bar]

    return _shown(view, update)


@contextmanager
def _shown(view: RenderableType, update: Callable[[News], None]) -> Iterator[Callable[[News], None] | None]:
    """Keep the view on standard error, and give `update`; or give None if that is no terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    live = Live(view, console=Console(stderr=True, highlight=False), transient=True, redirect_stdout=False)
    with live, compiling.listening(lambda: live.update(Group(_COMPILING, view))):
        yield update
