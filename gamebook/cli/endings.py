"""The `endings` command."""

from __future__ import annotations

import click

import gamebook
from gamebook.cli.options import answer, takes_book


@click.command(short_help="Every ending, and how to get there.")
@takes_book
def endings(book: gamebook.Book, as_json: bool) -> None:
    """List the endings of BOOK: whether a play gets to each, a shortest route, and the items that it needs."""
    from gamebook.render.terminal.endings import endings_page

    found = gamebook.endings(book)
    answer(found, as_json, lambda: endings_page(found, book))
