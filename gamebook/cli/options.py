"""What every command shares: its BOOK, the options that change the book, and `--json`."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

from gamebook.cli import completion
from gamebook.cli.console import spelled_out
from gamebook.support.errors import GamebookError, Problem

if TYPE_CHECKING:
    from gamebook.analyses.common.result import Result
    from gamebook.model.book import Book
    from gamebook.render.terminal.page import Page

Command = Callable[..., None]
FILE = click.Path(dir_okay=False, readable=False)


def assignments(ctx: click.Context, option: click.Parameter, texts: tuple[str, ...]) -> dict[str, str]:
    """NAME=VALUE, as many times as it is given."""
    values: dict[str, str] = {}
    for text in texts:
        name, _, value = (part.strip() for part in text.rpartition("="))
        if not name or not value:
            raise click.BadParameter(f"write it as {option.metavar}, not {text}")
        if values.setdefault(name, value) != value:
            raise click.BadParameter(f"{name} is given twice")
    return values


json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document, and nothing else.")
memory_option = click.option(
    "--max-memory", metavar="SIZE", help="The most memory to solve with, such as 500M; 2G by default."
)
_BOOK_OPTIONS = (
    click.argument("book", shell_complete=completion.books),
    json_option,
    click.option(
        "--set", multiple=True, metavar="NAME=VALUE", callback=assignments, help="Fix a param or a starting value."
    ),
    click.option("--start", metavar="ID", help="Start at this section."),
    click.option("--win", multiple=True, metavar="ID", help="Count this section as a win."),
    click.option("--have", multiple=True, metavar="FLAG", help="The hero holds this from the start."),
    click.option("--lack", multiple=True, metavar="FLAG", help="The hero never gains this."),
    click.option("--guess", is_flag=True, help="Guess things, gold and conditions from the prose."),
    click.option("--with", "overlays", multiple=True, type=FILE, help="An overlay to lay over the book."),
    click.option(
        "--format",
        metavar="FORMAT",
        shell_complete=completion.formats_read,
        help="The file's format, where its name and content don't tell.",
    ),
    click.option("--link-phrase", multiple=True, metavar="WORDS", help='Another way that a manuscript says "turn to".'),
    click.option("--story", metavar="NAME", help="The story to read from a Twine archive."),
    click.option("--encoding", metavar="NAME", help="The file's encoding, such as cp1252, where the guess is wrong."),
)


def takes_book(command: Command) -> Command:
    """Gives a command the loaded book, with its overlays and settings applied. It goes below its own options."""

    @wraps(command)
    def run(name: str, load: Callable[[], Book], **options: Any) -> None:
        command(load(), **options)

    return takes_loader(run)


def takes_loader(command: Command) -> Command:
    """Like `takes_book`, for a command that may read it again: gives BOOK as it was typed, and what loads it.

    The loader's keyword arguments replace the settings that were typed.
    """

    @wraps(command)
    def run(book: str, **options: Any) -> None:
        from gamebook.api.compiling import compile_book
        from gamebook.formats.loading import load, read_stream, with_overlays
        from gamebook.support.files import STDIN

        settings = {name: options.pop(name) for name in ("set", "start", "win", "have", "lack", "guess")}
        reading = {name: options.pop(name) for name in ("format", "story", "encoding")}
        reading["link_phrases"] = options.pop("link_phrase")
        overlays = options.pop("overlays")

        def loader(**changed: Any) -> Book:
            if book == "-":
                if sys.stdin is None:
                    raise GamebookError(Problem("cannot read it: it is closed", STDIN))
                loaded = with_overlays(read_stream(sys.stdin.buffer, STDIN, **reading), overlays)
            else:
                loaded = load(book, overlays=overlays, **reading)
            loaded = compile_book(loaded, **settings | changed).book
            asked = click.get_current_context().command.name
            for note in (*loaded.notes, *(() if asked == "endings" else _want_of_a_win(loaded))):
                click.echo(str(Problem(note, loaded.file)), err=True)
            if asked != "check":  # there they are findings
                for stale in loaded.stale:
                    click.echo(
                        str(Problem(f"note: {stale.message} [stale-overlay]", stale.origin, stale.line)), err=True
                    )
            return loaded

        command(book, loader, **options)

    decorated: Command = run
    for option in reversed(_BOOK_OPTIONS):
        decorated = option(decorated)
    return decorated


def _want_of_a_win(book: Book) -> list[str]:
    """Most imports cannot tell which ending wins, and a bare "never wins" would mislead. Dice procedures need none."""
    from gamebook.model.book import all_parts
    from gamebook.model.readings import doubts
    from gamebook.model.statements import Ending
    from gamebook.model.wording import listed

    has_win = any(isinstance(part, Ending) and part.outcome == "win" for _, part in all_parts(book))
    if has_win or not (book.notes or doubts(book)):
        return []
    ends = [id for id, section in book.sections.items() if section.ending and section.ending.outcome == "end"]
    return ["no section is marked as a win; name one with --win ID" + f" (it ends at {listed(ends)})" * bool(ends)]


def print_json(data: object) -> None:
    import json

    click.echo(json.dumps(data, indent=2, allow_nan=False))


def answer(result: Result, as_json: bool, page: Callable[[], Page]) -> None:
    if as_json:
        print_json(result.to_dict())
    else:
        page().with_caveats(result.caveats).show()


def tell_written(*paths: str | None) -> None:
    """None stands for a file that was not asked for."""
    for path in paths:
        if path is not None:
            click.echo(f"Wrote {spelled_out(path)}", err=True)


def tell_kept(path: str | None, copy: str | None) -> None:
    if copy is not None:
        click.echo(spelled_out(f"Kept the old {path} as {copy}"), err=True)


def deliver(result: Result, as_json: bool, text: str, output: str | None) -> None:
    """For a command that makes a file: its `text` is printed, unless it has been written to `output`."""
    if as_json:
        print_json(result.to_dict())
        return
    notes = [caveat.why for caveat in result.caveats]
    if output is None:
        shown = spelled_out(text)
        click.echo(shown.encode(), nl=False)
        notes += ["control characters are printed as their codes; -o FILE keeps them"] * (shown != text)
    tell_written(output)
    for note in notes:
        click.echo(f"note: {spelled_out(note)}", err=True)
