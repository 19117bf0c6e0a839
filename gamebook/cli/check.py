"""The command that proves a book sound: check."""

from __future__ import annotations

import sys

import click

import gamebook
from gamebook.cli.options import answer, takes_book
from gamebook.cli.process import NO


@click.command(short_help="Find what can go wrong in any play.")
@click.option("--strict", is_flag=True, help="Exit with 1 on a warning too, not only on an error.")
@click.option("--todos", is_flag=True, help="Print every todo, however many there are.")
@takes_book
def check(book: gamebook.Book, as_json: bool, strict: bool, todos: bool) -> None:
    """Consider every play of BOOK, and show each fault with the shortest play that meets it."""
    from gamebook.render.terminal.findings import findings_page

    result = gamebook.check(book, strict=strict)
    answer(result, as_json, lambda: findings_page(result, book, all_todos=todos))
    if not result.passed:
        sys.exit(NO)
