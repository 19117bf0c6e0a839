"""The chart of `odds` and `simulate`: a panel for each thing that the result holds."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING

from matplotlib.axes import Axes

from gamebook.analyses.common.rolled import HeroOdds, stats_text
from gamebook.model.book import Book
from gamebook.model.expressions import Rational
from gamebook.model.settings import as_number
from gamebook.model.wording import counted, percent
from gamebook.render.charts import plots
from gamebook.render.charts.canvas import chart, short
from gamebook.render.maps.looks import FILLS, SMOKE
from gamebook.support.files import FilePath

if TYPE_CHECKING:
    from gamebook.analyses.odds import Odds

_Panel = tuple[str, Callable[[Axes], object]]
_DEADLIEST = 10
_WIDTH, _HEIGHT = 5.6, 3.1


def odds_chart(result: Odds, path: FilePath, book: Book) -> None:
    panels = list(_panels(result))
    if result.detail_for == "typical" and result.typical:
        panels = [(f"{title}\nfor {stats_text(result.typical.stats)}", plot) for title, plot in panels]
    if result.heroes and result.win:
        panels += _hero_panels(result.heroes)
    across = min(len(panels), 2)
    down = math.ceil(len(panels) / across)
    subtitle = f"The {result.reader} reader wins {percent(result.win, 'chart')} of the time"
    subtitle += ", over all heroes" if result.heroes else ""
    if plays := getattr(result, "plays", None):
        subtitle += f" · estimated from {counted(plays, 'play')}"
    elif result.caveats:
        subtitle += " · see the answer's caveats"
    with chart(path, book, subtitle, _WIDTH * across, _HEIGHT * down) as figure:
        # Each panel is a figure of its own, so that one's long labels do not squeeze those above and below it.
        for (title, plot), part in zip(panels, figure.subfigures(down, across, squeeze=False).flat, strict=False):
            part.suptitle(title, x=0.02, ha="left", weight="bold", size=10.5)
            plot(part.add_subplot())


def _panels(result: Odds) -> Iterator[_Panel]:
    outcomes = result.outcomes or {"win": result.win, "no win": 1 - result.win}
    rows = [(name, chance, FILLS.get(name, SMOKE)) for name, chance in outcomes.items() if chance or name == "win"]
    yield "How plays end", partial(plots.ranked, rows=rows)
    if result.length and result.length.distribution:
        title = f"Length: {mean_text(result.length.mean)} sections on average"
        yield title, partial(_chances, result.length.distribution, "sections read")
    if result.deaths:
        rows = [(f"{d.section} {d.cause}".strip(), d.chance, FILLS["death"]) for d in result.deaths[:_DEADLIEST]]
        aside = f" (the worst {len(rows)} of {len(result.deaths)})" if len(rows) < len(result.deaths) else ""
        yield f"Where readers die{aside}", partial(plots.ranked, rows=rows)
    for name, watch in (result.watch or {}).items():
        if watch.distribution:
            title = f"{short(name)} at the stop: {mean_text(watch.mean)} on average"
            yield title, partial(_chances, watch.distribution, name)
    for name, times in (result.tally or {}).items():
        yield f"What {short(name)} is set to", partial(_tally, times, name)


def mean_text(mean: float | Fraction | None) -> str:
    return "∞" if mean is None or mean == math.inf else f"{float(mean):,.2f}" if -1e9 < mean < 1e9 else "huge"


def _chances(chances: plots.Heights, name: str, axes: Axes) -> None:
    plots.histogram(axes, chances)
    plots.in_percent(axes)
    axes.set(xlabel=short(name), ylabel="share of plays")


def _tally(times: plots.Heights, name: str, axes: Axes) -> None:
    plots.histogram(axes, times)
    axes.set(xlabel=short(name), ylabel="times in a play")


def _hero_panels(heroes: Sequence[HeroOdds]) -> Iterator[_Panel]:
    names = [name for name in heroes[0].stats if len({hero.stats[name] for hero in heroes}) > 1]

    def means(*shown: str) -> dict[tuple[Rational, ...], float]:
        """Over the stats that are not shown."""
        alike = defaultdict(list)
        for hero in heroes:
            alike[tuple(as_number(hero.stats[name]) for name in shown)].append(hero)
        return {
            key: float(sum(hero.chance * hero.win for hero in some) / sum(hero.chance for hero in some))
            for key, some in alike.items()
        }

    if len(names) > 1:
        grid = {(row, column): win for (row, column), win in means(*names[:2]).items()}
        title = f"The chance of winning, by {names[0]} and {names[1]}"
        yield title, partial(plots.heat_map, names=names[:2], chances=grid, top=max(grid.values()))
    for name in names[2:] if len(names) > 1 else names:
        chances = {value: win for (value,), win in means(name).items()}
        yield f"The chance of winning, by {name}", partial(plots.line, name=name, chances=chances)
