"""The command that writes a book in another format: convert."""

from __future__ import annotations

import os
from shlex import quote

import click

import gamebook
from gamebook.cli import completion
from gamebook.cli.options import FILE, deliver, takes_book, tell_kept
from gamebook.support.errors import Problem


@click.command(short_help="Write the book in another format.")
@click.option("-o", "--output", type=FILE, metavar="FILE", help="Write here, not to standard output.")
@click.option(
    "--to",
    metavar="FORMAT",
    shell_complete=completion.formats_written,
    help="The format to write, where the name of FILE doesn't tell.",
)
@takes_book
def convert(book: gamebook.Book, as_json: bool, output: str | None, to: str | None) -> None:
    """Write BOOK in another format.

    \b
    book (.book)         tidy, with its prose; to refine an import, see annotate
    json (.json)         the whole book, for other programs
    graphml (.graphml)   the map, for Gephi or yEd
    dot (.dot, .gv)      the map, for Graphviz
    mermaid (.mmd)       the map, for a wiki or a README
    prism (.prism, .nm)  a Markov decision process, for PRISM or Storm
    """
    from gamebook.model.readings import doubts

    conversion = gamebook.convert(book, output, to)
    tell_kept(output, conversion.kept)
    deliver(conversion, as_json, conversion.text, output)
    if not as_json and book.notes and doubts(book) and os.path.exists(book.file):
        advice = f"to settle what is open and keep the original as your book, run: gamebook annotate {quote(book.file)}"
        click.echo(str(Problem(advice, book.file)), err=True)
