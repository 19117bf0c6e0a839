"""The command that writes a book in another format: convert."""

from __future__ import annotations

import click

import gamebook
from gamebook.cli import completion
from gamebook.cli.options import FILE, deliver, takes_book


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
    book (.book)         tidy, with its prose: the way to refine an import
    json (.json)         the whole book, for other programs
    graphml (.graphml)   the map, for Gephi or yEd
    dot (.dot, .gv)      the map, for Graphviz
    mermaid (.mmd)       the map, for a wiki or a README
    prism (.prism, .nm)  a Markov decision process, for PRISM or Storm
    """
    conversion = gamebook.convert(book, output, to)
    deliver(conversion, as_json, conversion.text, output)
