"""The commands that study a book's map: analyze, route, draw and books."""

from __future__ import annotations

import sys
from typing import Any

import click

import gamebook
from gamebook.cli.options import FILE, answer, deliver, json_option, memory_option, print_json, takes_book
from gamebook.cli.process import NO, UNANSWERED
from gamebook.support.datafiles import bundled_books


@click.command(short_help="The whole study of a book, on one screen.")
@click.option("--map", "picture", type=FILE, help="Also draw the map, route marked: .svg, .png, .pdf or .dot.")
@takes_book
def analyze(book: gamebook.Book, as_json: bool, picture: str | None) -> None:
    """Study BOOK: its bottlenecks, episodes, deaths and loops, and the true shortest win."""
    from gamebook.render.terminal.study import study_page

    study = gamebook.analyze(book, map=picture)
    has_only_ends = study.kinds["end"] and not study.kinds["win"] and not as_json
    endings = gamebook.endings(book) if has_only_ends else None
    answer(study, as_json, lambda: study_page(study, book, picture, endings))


@click.command(short_help="A walkthrough of the shortest win.")
@click.option("--to", metavar="ID", help="Reach this section instead of a win.")
@click.option("--via", multiple=True, metavar="ID", help="Pass this section; several, in any order.")
@click.option("--avoid", multiple=True, metavar="ID", help="Never enter this section.")
@click.option("--ignore-items", is_flag=True, help="The naive route: a shortest path, conditions ignored.")
@click.option("--minimize", metavar="X", help="Least X: fights, or an expression over the counters at the stop.")
@click.option("--maximize", metavar="X", help="Most X.")
@click.option("--safest", is_flag=True, help="The best reader's likeliest win, with the chance of winning.")
@click.option("--sure", is_flag=True, help="Only by ways that meet no todo, and hang on no unknown.")
@memory_option
@takes_book
def route(book: gamebook.Book, as_json: bool, **wishes: Any) -> None:
    """Walk through a shortest win of BOOK: where to turn, what to pick up, and what the dice must do."""
    from gamebook.render.terminal.walkthrough import route_page

    found = gamebook.route(book, **wishes)
    answer(found, as_json, lambda: route_page(found, book, wishes))
    if found.route is None:
        sys.exit(NO if found.shortest else UNANSWERED)


@click.command(short_help="Draw the coloured map.")
@click.option("-o", "--output", type=FILE, help="A .svg, .png, .pdf or .dot file. Without it, DOT is printed.")
@click.option("--route", is_flag=True, help="Mark a shortest win.")
@click.option("--episodes", is_flag=True, help="A poster, with the episodes side by side.")
@click.option("--between", nargs=2, metavar="A B", help="Only the paths from one section to another.")
@click.option("--around", metavar="ID", help="Only what is within two links of a section.")
@click.option("--items", is_flag=True, help="An arrow from where each item is found to where it is needed.")
@click.option("--doomed", is_flag=True, help="Grey out where no win is left, and mark the points of no return.")
@click.option(
    "--heat", type=click.Choice(["odds", "visits"]), help="Colour by the best reader's odds, or a random one's visits."
)
@click.option("--states", is_flag=True, help="The states of play, with chances on the arrows.")
@memory_option
@takes_book
def draw(book: gamebook.Book, as_json: bool, output: str | None, **view: Any) -> None:
    """Draw the map of BOOK."""
    drawing = gamebook.draw(book, output, **view)
    deliver(drawing, as_json, drawing.dot, output)


@click.command(short_help="List the bundled books.")
@json_option
def books(as_json: bool) -> None:
    """List the books that come with gamebook. Any of their names can stand for BOOK."""
    from gamebook.render.terminal.page import Page

    shelf = {name: gamebook.load(path) for name, path in bundled_books().items()}
    rows = [{"name": name, "title": book.title, "sections": len(book.sections)} for name, book in shelf.items()]
    if as_json:
        print_json({"books": rows, "caveats": []})
    else:
        Page().table(["name", "title", ">sections"], [list(row.values()) for row in rows]).show()
