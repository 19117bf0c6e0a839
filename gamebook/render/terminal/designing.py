"""The pages of `simulate` and `sweep`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gamebook.model.book import Book
from gamebook.model.wording import counted, listed, percent
from gamebook.render.terminal.chances import exactly, mean_text
from gamebook.render.terminal.odds import with_detail
from gamebook.render.terminal.page import Page
from gamebook.render.terminal.trust import gaps, opening

if TYPE_CHECKING:
    from gamebook.analyses.simulate import Simulation
    from gamebook.analyses.sweep import Row, Sweep

_WIDEST_GRID = 12


def simulation_page(result: Simulation, book: Book) -> Page:
    low, high = map(percent, result.interval)
    won = f"{round(result.win * result.plays):,} of {counted(result.plays, 'play')}"
    outcome, page = f"{result.reader} reader won {won}: {percent(result.win)}", opening(book)
    if gaps(book):
        page.heading("These plays are of the hopeful reading", f"seed {result.seed}")
        page.text(f"If no todo matters and the reader decides each unknown, the {outcome}.")
        page.text(f"That reading's chance is between {low} and {high}, with 95% confidence.")
    else:
        page.heading(f"The {outcome}", f"seed {result.seed}")
        page.text(f"The true chance is between {low} and {high}, with 95% confidence.")
    return with_detail(page, result, book)


def sweep_page(sweep: Sweep, book: Book) -> Page:
    rows, names = sweep.rows, list(sweep.rows[0].set)
    page = opening(book).heading(f"The {rows[0].reader} reader's chance of winning, by {listed(names)}")
    columns = list(dict.fromkeys(row.set[names[-1]] for row in rows))
    lines = list(map(_cells, rows))
    if len(names) == 2 and len(columns) <= _WIDEST_GRID and not any(v for line in lines for _, v in line[1:]):
        across = [rows[first : first + len(columns)] for first in range(0, len(rows), len(columns))]
        grid = [[some[0].set[names[0]], *(percent(row.win) for row in some)] for some in across]
        return page.table([f">{names[0]} \\ {names[1]}", *(f">{value}" for value in columns)], grid, indent=2)
    used = [place for place in range(len(lines[0])) if any(line[place][1] for line in lines)]
    table = [[*row.set.values(), *(line[place][1] for place in used)] for row, line in zip(rows, lines, strict=True)]
    page.table([f">{heading}" for heading in [*names, *(lines[0][place][0] for place in used)]], table, indent=2)
    return page.text("--json, --csv and --chart have the tally of each value.") if rows[0].tally else page


def _cells(row: Row) -> list[tuple[str, str]]:
    """Each heading, and what stands under it. A column that is empty throughout is left out."""
    cells = [("wins", percent(row.win)), ("exactly", exactly(row.win))]
    low, high = map(percent, row.bounds or (row.win, row.win))
    cells.append(("bounds", f"{low} to {high}" if low != high else ""))
    if row.enough is not None:
        cells.append(("enough", "yes" if row.enough else "no"))
    if row.outcomes and row.length:
        cells += [(name, percent(c) if c else "") for name, c in row.outcomes.items() if name != "win"]
        cells += [("mean length", mean_text(row.length.mean)), ("exactly", exactly(row.length.mean))]
    for name, watch in (row.watch or {}).items():
        cells.append((f"mean {name}", "" if watch.mean is None else mean_text(watch.mean)))
    return cells
