"""The commands for designers of dice procedures: simulate and sweep."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any

import click

import gamebook
from gamebook.cli.odds import odds
from gamebook.cli.options import FILE, answer, assignments, memory_option, takes_book, tell_kept, tell_written
from gamebook.cli.process import NO


def _as_in_odds(*names: str) -> Callable[[click.Command], click.Command]:
    def borrow(command: click.Command) -> click.Command:
        place = [param.name for param in command.params].index("max_memory")
        command.params[place:place] = [param for param in odds.params if param.name in names]
        return command

    return borrow


@_as_in_odds("reader", "watch", "tally", "chart")
@click.command(short_help="Estimate the odds by playing many times.")
@click.option("--plays", type=int, default=10_000, metavar="N", help="How many plays; 10,000 by default.")
@click.option("--seed", type=int, default=0, metavar="S", help="The same seed gives the same answer.")
@click.option("--max-length", type=int, metavar="N", help="Cut a play after N sections, or N rounds of one fight.")
@memory_option
@takes_book
def simulate(book: gamebook.Book, as_json: bool, chart: str | None, **options: Any) -> None:
    """Play BOOK many times. With --reader random, it can be of any size; the best reader must solve it first."""
    from gamebook.render.terminal.designing import simulation_page
    from gamebook.render.terminal.progress import share_bar

    label = "Playing" if options["reader"] == "random" else "Solving and playing (--reader random need not solve)"
    with share_bar(label) as progress:
        result = gamebook.simulate(book, chart=chart, progress=progress, **options)
    tell_written(chart)
    answer(result, as_json, lambda: simulation_page(result, book))


@_as_in_odds("reader", "exact", "at_least", "detail", "watch", "tally", "all_heroes")
@click.command(short_help="The odds for every setting of some numbers.")
@click.option(
    "--vary",
    multiple=True,
    metavar="NAME=VALUES",
    callback=assignments,
    help="A param or a starting value, and what to try: 4,6,8 or 7..11. Repeatable.",
)
@click.option("--chart", type=FILE, help="Also draw a line, a heat map, or --tally's bar charts: .png, .svg or .pdf.")
@click.option("--csv", "table", type=FILE, help="Also write the table for a spreadsheet.")
@memory_option
@takes_book
def sweep(
    book: gamebook.Book, as_json: bool, vary: dict[str, str], chart: str | None, table: str | None, **options: Any
) -> None:
    """Work out the odds of BOOK for every combination of the values that --vary gives."""
    from gamebook.analyses.sweep import read_axes
    from gamebook.render.terminal.designing import sweep_page
    from gamebook.render.terminal.progress import share_bar

    read_axes(book, vary, click.get_current_context().params["set"])  # the book no longer tells what was set
    with share_bar("Solving") as progress:
        result = gamebook.sweep(book, vary, chart=chart, csv=table, progress=progress, **options)
    tell_kept(table, result.kept)
    tell_written(table, chart)
    answer(result, as_json, lambda: sweep_page(result, book))
    if any(row.enough is False for row in result.rows):
        sys.exit(NO)
