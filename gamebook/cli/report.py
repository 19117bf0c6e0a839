"""The command that writes one page to explore a book in: report."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

import gamebook
from gamebook.cli.options import FILE, memory_option, print_json, takes_loader
from gamebook.support.errors import GamebookError


@click.command(short_help="Write one page to explore the book in, which works offline.")
@click.option("-o", "--output", type=FILE, help="The file to write: .html.")
@click.option("--all-heroes", is_flag=True, help="Add the odds of every hero that the dice can roll.")
@click.option("--live", is_flag=True, help="Serve the page to this machine, and rebuild it whenever BOOK is saved.")
@memory_option
@takes_loader
def report(
    name: str, load: Callable[[], gamebook.Book], as_json: bool, output: str | None, live: bool, **options: Any
) -> None:
    """Write the map of BOOK and all that can be found out about it, as one file for a web browser."""
    from gamebook.render.terminal.progress import stages_bar

    if live and as_json:
        raise click.UsageError("--live runs until it is stopped, so it has no --json")
    if live and name == "-":
        raise click.UsageError("--live needs a file or a folder to watch, not standard input")
    if live:
        _follow(name, load, output, options)
    elif output is None:
        raise click.UsageError("name the page to write with -o FILE.html, or serve it with --live")
    else:
        book = load()
        with stages_bar() as progress:
            result = gamebook.report(book, output, progress=progress, **options)
        if as_json:
            print_json(result.to_dict())
        _tell(output, len(result.missing))


def _follow(name: str, load: Callable[[], gamebook.Book], output: str | None, options: dict[str, Any]) -> None:
    from gamebook.analyses.common.memory import memory_bytes
    from gamebook.api.compiling import compile_book
    from gamebook.api.report import SUFFIXES
    from gamebook.formats.loading import locate
    from gamebook.render.terminal.progress import stages_bar
    from gamebook.reporting.data import gather
    from gamebook.reporting.live.notice import notice_page
    from gamebook.reporting.live.saves import saves
    from gamebook.reporting.live.server import serving
    from gamebook.reporting.page.page import report_page
    from gamebook.support.files import check_output, objects_beside, overlay_beside, write_output

    # No save can mend these, so they end the command.
    source, overlays = locate(name), click.get_current_context().params["overlays"]
    memory_bytes(options["max_memory"])
    if output is not None:
        check_output(output, (str(source), *overlays), SUFFIXES)
    with serving(notice_page(name)) as server:
        click.echo(f"Open {server.url} and it will follow {name} as you save. Ctrl-C stops.")
        laid = [Path(overlay) for overlay in overlays]
        objects = [objects_beside(path) for path in laid if path.suffix.lower() == ".xml"]
        included: list[Path] = []
        for _ in saves(source, overlay_beside(source), *laid, *objects, included=included):
            server.is_building = True
            try:
                book = load()
                included += [path for path in map(Path, book.includes) if path not in included]
                with stages_bar() as progress:
                    data = gather(compile_book(book), progress=progress, **options)
                server.show(report_page(data, live=True))
                if output is not None:
                    write_output(output, report_page(data), book.files, SUFFIXES)
                _tell(output, len(data.missing))
            except GamebookError as error:
                server.show(notice_page(name, error.problems))
                click.echo(str(error), err=True)


def _tell(output: str | None, missing: int) -> None:
    from gamebook.model.wording import counted

    gaps = f"; {counted(missing, 'part')} could not be worked out, and the page says why"
    click.echo(("Built the page" if output is None else f"Wrote {output}") + gaps * bool(missing), err=True)
