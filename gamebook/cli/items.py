"""The `items` command."""

from __future__ import annotations

import click

import gamebook
from gamebook.cli.options import answer, takes_book


@click.command(short_help="What you must collect, and when it is too late.")
@takes_book
def items(book: gamebook.Book, as_json: bool) -> None:
    """List the items of BOOK: the shopping list, the points of no return, each item's role, and the doors."""
    from gamebook.render.terminal.ledger import ledger_page

    ledger = gamebook.items(book)
    answer(ledger, as_json, lambda: ledger_page(ledger, book))
