"""The command that solves a book: odds."""

from __future__ import annotations

import sys
from typing import Any

import click

import gamebook
from gamebook.cli.options import FILE, answer, memory_option, takes_book, tell_written
from gamebook.cli.process import NO


@click.command(short_help="The exact chance of winning, and the best strategy.")
@click.option("--reader", type=click.Choice(["best", "random"]), default="best", help="Who plays; best by default.")
@click.option("--exact", is_flag=True, help="Work in fractions.")
@click.option("--at-least", metavar="P", help="Exit with 1 if the chance is under P: 0.5, 1/2 or 50%.")
@click.option("--within", metavar="GAP", help="Stop once the bounds on the chance are this close: 0.01 or 1%.")
@click.option("--detail", is_flag=True, help="Also where readers die, how long they read, and how to play.")
@click.option("--watch", multiple=True, metavar="NAME", help="Also what this counter holds at the stop.")
@click.option("--tally", multiple=True, metavar="NAME", help="Also how often this counter is set to each value.")
@click.option("--all-heroes", is_flag=True, help="Average the detail over all rolled heroes, however long it takes.")
@click.option("--matrix", type=FILE, help="Write the random reader's transition and fundamental matrices: .csv.")
@click.option("--chart", type=FILE, help="Also draw the detail: .png, .svg or .pdf.")
@memory_option
@takes_book
def odds(book: gamebook.Book, as_json: bool, matrix: str | None, chart: str | None, **options: Any) -> None:
    """Work out the chance of winning BOOK, for a reader who makes every decision as well as can be, or at random."""
    from gamebook.render.terminal.odds import odds_page
    from gamebook.render.terminal.progress import heroes_bar

    with heroes_bar() as progress:
        result = gamebook.odds(book, matrix=matrix, chart=chart, progress=progress, **options)
    if matrix is not None:
        from gamebook.render.matrices import matrix_paths

        transitions, fundamental = matrix_paths(matrix, book)
        click.echo(f"Wrote {transitions} and {fundamental}, for the random reader", err=True)
    tell_written(chart)
    answer(result, as_json, lambda: odds_page(result, book))
    if result.enough is False:
        sys.exit(NO)
