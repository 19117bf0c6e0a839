"""The command that reads a book with you: play."""

from __future__ import annotations

import secrets
from typing import TYPE_CHECKING

import click

from gamebook.cli.options import memory_option, print_json, takes_book

if TYPE_CHECKING:
    from gamebook.model.book import Book


@click.command(short_help="Read a book, with the sheet and dice kept for you.")
@click.option("--seed", type=click.IntRange(min=0), metavar="S", help="Throw the dice of an earlier play.")
@click.option("--hints", is_flag=True, help="Show the best reader's chance of winning beside each option.")
@memory_option
@takes_book
def play(book: Book, as_json: bool, seed: int | None, hints: bool, max_memory: str | None) -> None:
    """Play BOOK. Type a section's number to turn to it, or ? for help. Answers can be piped in, one a line."""
    from gamebook.analyses.play.session import Session
    from gamebook.api.compiling import compile_book
    from gamebook.cli.dialogue import converse

    session = Session(compile_book(book), secrets.randbelow(1_000_000) if seed is None else seed, hints, max_memory)
    converse(session, as_json)
    if as_json:
        print_json(session.result().to_dict())
