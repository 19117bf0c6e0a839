"""The kinds of plot that charts are made of. Each fills one pair of axes."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, SupportsFloat

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.ticker import FuncFormatter, MaxNLocator

from gamebook.engine.odds.contract import Chance
from gamebook.model.expressions import Rational
from gamebook.model.wording import percent
from gamebook.render.charts.canvas import BLUE, ORANGE, short
from gamebook.render.maps.looks import CARD, HEAT, INK, PAPER, ROUTE

Heights = Mapping[Any, Chance | None]

_MOST_BARS, _MOST_TICKS, _MOST_FIGURES = 150, 16, 400
_ENORMOUS = 10**15
_PERCENT = FuncFormatter(lambda share, _: f"{100 * share:.3g}%")


def ranked(axes: Axes, rows: Sequence[tuple[str, Chance, str]]) -> None:
    """A labelled bar for each (name, chance, colour), the first at the top."""
    names, chances, colours = zip(*rows, strict=True)
    bars = axes.barh(range(len(rows)), list(map(float, chances)), 0.7, color=colours)
    axes.bar_label(bars, [percent(chance, "chart") for chance in chances], padding=4)
    axes.set_yticks(range(len(rows)), list(map(short, names)))
    axes.set(xticks=[], ylim=(max(len(rows), 4) - 0.5, -0.5))
    axes.spines["bottom"].set_visible(False)
    axes.margins(x=0.18)


def histogram(axes: Axes, heights: Heights, marked: Heights | None = None) -> None:
    """A bar at each value, with its `marked` part in a second colour. A height of None is infinite."""
    values = sorted(heights)
    places = _places(values)
    if _enormous(values):
        _name_ticks(axes, "x", [short(value, 8) for value in values], most=4)
    else:
        whole = all(value.denominator == 1 for value in values)
        ticks = 12 if all(abs(value) < 100 for value in values) else 5
        axes.xaxis.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 5, 10], integer=whole, min_n_ticks=1))
    gap = min((b - a for a, b in pairwise(places)), default=1)
    for part, colour in [(heights, BLUE), (marked, ORANGE)]:
        if not part:
            continue
        tops = [float(part.get(value) or 0) for value in values]
        if places[-1] - places[0] > _MOST_BARS * gap:
            axes.vlines(places, 0, tops, color=colour, linewidth=1.5)
        else:
            axes.bar(places, tops, 0.8 * gap, color=colour)
    if places and (spare := 6 * gap - (places[-1] - places[0])) > 2 * gap:  # a lone bar should not fill the panel
        left = max(places[0] - spare / 2, -0.6 * gap) if places[0] >= 0 else places[0] - spare / 2
        axes.set_xlim(left, left + 6 * gap)
    for value, place in zip(values, places, strict=True):
        if heights[value] is None:
            axes.text(place, 0, "∞", ha="center", va="bottom", size=14)
    axes.grid(True, axis="y")


def in_percent(axes: Axes) -> None:
    axes.yaxis.set_major_formatter(_PERCENT)
    axes.set_ylim(bottom=0)


def line(axes: Axes, name: str, chances: Mapping[Rational, Chance]) -> None:
    """The chance of winning against one value."""
    values = sorted(chances)
    places = _places(values)
    tops, few = [float(chances[value]) for value in values], len(values) <= _MOST_TICKS
    axes.plot(places, tops, color=ROUTE, marker="o" if few else "", linewidth=2, clip_on=False, zorder=3)
    axes.fill_between(places, tops, color=ROUTE, alpha=0.08, linewidth=0)
    every = math.ceil(len(values) / _MOST_TICKS)
    axes.set_xticks(places[::every], [short(value, 8) for value in values[::every]])
    for place, top in zip(places, tops, strict=True) if few else ():
        axes.annotate(percent(top, "chart"), (place, top), (0, 8), textcoords="offset points", ha="center")
    axes.set(xlabel=short(name), ylabel="chance of winning")
    axes.margins(x=0.06, y=0.12)
    axes.grid(True, axis="y")
    in_percent(axes)


def heat_map(
    axes: Axes, names: Sequence[str], chances: Mapping[tuple[Rational, Rational], SupportsFloat], top: float
) -> None:
    """The chance of winning against two values, the first up the side. `top` takes the darkest colour."""
    rows, columns = (sorted({key[axis] for key in chances}) for axis in (0, 1))
    grid = np.array([[float(chances.get((row, column), math.nan)) for column in columns] for row in rows])
    colours = LinearSegmentedColormap.from_list("heat", HEAT)
    edges = np.arange(len(columns) + 1) - 0.5, np.arange(len(rows) + 1) - 0.5
    figured = grid.size <= _MOST_FIGURES and len(columns) <= _MOST_TICKS
    mesh = axes.pcolormesh(*edges, grid, cmap=colours, vmin=0, vmax=top or 1, edgecolor=PAPER, linewidth=figured)
    for (y, x), chance in np.ndenumerate(grid) if figured else ():
        if not math.isnan(chance):
            ink = CARD if chance > 0.62 * top > 0 else INK
            axes.text(
                x, y, percent(chance, "chart"), ha="center", va="center", color=ink, size=8 if len(columns) < 9 else 6.3
            )
    _name_ticks(axes, "x", [short(value, 8) for value in columns])
    _name_ticks(axes, "y", [short(value, 8) for value in rows])
    axes.set(ylabel=short(names[0]), xlabel=short(names[1]))
    axes.spines["bottom"].set_visible(False)
    axes.tick_params(length=0)
    axes.figure.colorbar(mesh, ax=axes, format=_PERCENT, aspect=30, pad=0.02).outline.set_visible(False)


def _name_ticks(axes: Axes, axis: str, names: Sequence[str], most: int = _MOST_TICKS) -> None:
    every = math.ceil(len(names) / most)
    (axes.xaxis if axis == "x" else axes.yaxis).set_ticks(range(0, len(names), every), names[::every])


def _places(values: Sequence[Rational]) -> list[float]:
    return list(map(float, range(len(values)) if _enormous(values) else values))


def _enormous(values: Sequence[Rational]) -> bool:
    """Floats could not tell such values apart, so they are spaced evenly."""
    return any(not -_ENORMOUS <= value <= _ENORMOUS for value in values)
