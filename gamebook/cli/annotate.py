"""The command that settles an import with you: annotate."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from gamebook.cli.options import print_json, takes_loader
from gamebook.support.errors import GamebookError, Problem

if TYPE_CHECKING:
    from gamebook.model.book import Book


@click.command(short_help="Settle what an import left open, a question at a time.")
@click.option("--draft", is_flag=True, help="Ask nothing: write every guess to NAME.overlay, for an editor.")
@takes_loader
def annotate(name: str, load: Callable[..., Book], as_json: bool, draft: bool) -> None:
    """Go through what is open in BOOK, until its shortest win is settled.

    Each sentence comes with a guess: Enter accepts it, or type the line. Every answer is added to NAME.overlay at once,
    so you can stop at any time, and go on later.
    """
    from gamebook.api.compiling import compile_book
    from gamebook.cli.interview import Interview
    from gamebook.formats.overlays.adding import overlay_text
    from gamebook.support.files import overlay_beside

    if name == "-" or not os.path.exists(name):
        if name != "-":
            load()  # it may have been misspelt
        raise GamebookError(Problem("annotate needs a file of your own, to write NAME.overlay beside it", name))
    overlay = overlay_beside(Path(name))
    overlay_text(overlay)
    typed = click.get_current_context().params
    settings = {own: typed[own] for own in ("set", "start", "win", "have", "lack")}
    book = load(guess=False, set=None, have=None, lack=None)
    if later := [own for own in book.overlays if not own.lower().endswith(".xml") and not _is_file(own, overlay)]:
        fix = f"move its lines to {overlay}, or leave it out"
        raise GamebookError(Problem(f"answers go into {overlay}, which is read before this", later[0], fix=fix))
    if draft:
        _draft(book, overlay, as_json)
    else:
        Interview(book, overlay, lambda own: compile_book(own, **settings)).hold(as_json)


def _is_file(name: str, path: Path) -> bool:
    return path.exists() and path.samefile(name)


def _draft(book: Book, overlay: Path, as_json: bool) -> None:
    from gamebook.formats.guesses import guesses, with_guesses
    from gamebook.formats.overlays.adding import add_to_overlay
    from gamebook.model.wording import counted

    if found := [guess for guess in guesses(book) if guess.lines]:
        with_guesses(book, found)  # nothing is written that would not load
        add_to_overlay(overlay, "".join(guess.marked() for guess in found))
    if as_json:
        print_json({"overlay": str(overlay), "guesses": len(found)})
    elif found:
        added = counted(len(found), "guess", "guesses")
        click.echo(f"Added {added} to {overlay}. Delete each one's todo once you have checked it.")
    else:
        click.echo("There are no guesses to add.")
