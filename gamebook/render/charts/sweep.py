"""The chart of a sweep: a line, a heat map, or a grid of them or of bar charts."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from gamebook.model.book import Book
from gamebook.model.expressions import Rational
from gamebook.model.settings import as_number
from gamebook.model.wording import listed
from gamebook.render.charts import plots
from gamebook.render.charts.canvas import BLUE, ORANGE, chart, short
from gamebook.render.charts.odds import mean_text
from gamebook.render.maps.looks import PENCIL
from gamebook.support.errors import LimitError, Problem
from gamebook.support.files import FilePath

if TYPE_CHECKING:
    from gamebook.analyses.sweep import Row, Sweep

_MOST_PANELS = 100
_WIDEST_GRID = 8


def check_panels(sizes: Sequence[int], tallies: int) -> None:
    """Refuses a chart that could not be read. `sizes` say how many values each varied name has."""
    panels = math.prod(sizes) * tallies if tallies else math.prod(sizes[2:])
    if panels > _MOST_PANELS:
        message = f"the chart would have {panels:,} panels, and the limit is {_MOST_PANELS}"
        raise LimitError(Problem(message, fix="vary fewer values, or ask for --csv instead"))


def sweep_chart(sweep: Sweep, path: FilePath, book: Book) -> None:
    rows, names = sweep.rows, list(sweep.rows[0].set)
    sizes = [len({row.set[name] for row in rows}) for name in names]
    check_panels(sizes, len(rows[0].tally or ()))
    by = f"by {listed(names)}" + (" · see the answer's caveats" if sweep.caveats else "")
    subtitle = f"The {rows[0].reader} reader's chance of winning, {by}"
    if rows[0].tally:
        _bar_charts(rows, path, book, by, sizes[-1] if len(names) > 1 else 0)
    elif len(names) == 1:
        with chart(path, book, subtitle, 8, 4) as figure:
            plots.line(figure.add_subplot(), names[0], {as_number(row.set[names[0]]): row.win for row in rows})
    else:
        _heat_maps(rows, path, book, subtitle, sizes)


def _heat_maps(rows: Sequence[Row], path: FilePath, book: Book, subtitle: str, sizes: Sequence[int]) -> None:
    """One of the first two names for each setting of the others."""
    names = list(rows[0].set)
    grids: dict[str, dict[tuple[Rational, Rational], float]] = defaultdict(dict)
    for row in rows:
        first, second = (as_number(row.set[name]) for name in names[:2])
        grids[_setting(row, names[2:])][first, second] = float(row.win)
    across = math.ceil(math.sqrt(len(grids) / 1.5))
    width, height = 1.8 + 0.55 * min(sizes[1], 16), 1.2 + 0.45 * min(sizes[0], 20)
    with chart(path, book, subtitle, width * across, height * math.ceil(len(grids) / across)) as figure:
        for axes, (title, grid) in zip(_grid(figure, len(grids), across), grids.items(), strict=True):
            plots.heat_map(axes, names[:2], grid, max(float(row.win) for row in rows))
            axes.set_title(short(title, 50))


def _bar_charts(rows: Sequence[Row], path: FilePath, book: Book, by: str, across: int) -> None:
    tallied = list(rows[0].tally or ())
    panels = [(name, row) for name in tallied for row in rows]
    if not 1 < across <= _WIDEST_GRID:
        across = math.ceil(math.sqrt(len(panels)))
    subtitle = f"How often {listed(tallied)} {'is' if len(tallied) == 1 else 'are'} set to each value in a play, {by}"
    with chart(path, book, subtitle, 2.9 * across, 2.05 * math.ceil(len(panels) / across) + 0.4) as figure:
        alike: dict[str, list[Axes]] = defaultdict(list)
        for place, (axes, (name, row)) in enumerate(zip(_grid(figure, len(panels), across), panels, strict=True)):
            assert row.tally and row.last and row.length
            plots.histogram(axes, row.tally[name], row.last[name])
            axes.set_title(short(_setting(row, list(row.set)), 32), pad=16)
            times = [float("inf") if n is None else float(n) for n in row.tally[name].values()]
            mean = f"mean length {mean_text(row.length.mean)} · set {mean_text(sum(times))} times"
            axes.annotate(mean, (0, 1), (0, 4), xycoords="axes fraction", textcoords="offset points", color=PENCIL)
            axes.set_xlabel(short(name) if len(tallied) > 1 or place >= len(panels) - across else "")
            axes.set_ylabel("" if place % across else "times in a play")
            alike[name].append(axes)
        for some in alike.values():
            _same_limits(some)
        keys = [Patch(color=BLUE, label="the play goes on"), Patch(color=ORANGE, label="the play ends with it")]
        figure.legend(handles=keys, loc="upper right", bbox_to_anchor=(0.99, 1 - 0.15 / figure.get_figheight()))


def _same_limits(panels: Sequence[Axes]) -> None:
    across, up = ([end for axes in panels for end in limits(axes)] for limits in (Axes.get_xlim, Axes.get_ylim))
    for axes in panels:
        axes.set(xlim=(min(across), max(across)), ylim=(0, 1.02 * max(up)))


def _grid(figure: Figure, panels: int, across: int) -> list[Axes]:
    cells = figure.add_gridspec(math.ceil(panels / across), across)
    return [figure.add_subplot(cells[place]) for place in range(panels)]


def _setting(row: Row, names: Sequence[str]) -> str:
    return ", ".join(f"{name} {row.set[name]}" for name in names)
