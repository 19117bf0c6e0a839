"""`draw`."""

from collections.abc import Mapping
from typing import Any, Literal, Unpack

from gamebook.api.compiling import compile_book
from gamebook.model.book import Book
from gamebook.model.settings import Settings
from gamebook.render.maps.drawing import SUFFIXES, Drawing, Layers, draw_layers, draw_states, view_of
from gamebook.support.errors import GamebookError, Problem
from gamebook.support.files import FilePath, check_output


def draw(
    book: Book,
    output: FilePath | None = None,
    *,
    route: bool = False,
    episodes: bool = False,
    between: tuple[str | int, str | int] | None = None,
    around: str | int | None = None,
    states: bool = False,
    items: bool = False,
    doomed: bool = False,
    heat: Literal["odds", "visits"] | None = None,
    colours: Mapping[Any, Any] | None = None,
    legend: Mapping[Any, str] | None = None,
    max_memory: int | str | None = None,
    **settings: Unpack[Settings],
) -> Drawing:
    """The coloured map of a book, written to `output` if that is given: .dot, .svg, .png or .pdf.

    `route` marks a shortest win, and `episodes` makes a poster. `between` keeps the sections on the paths from one
    section to another, and `around` those within two links of one. `states` draws the product graph instead.
    `items` adds an arrow from where each item is found to where it is needed. `doomed` greys out the sections where
    no win is left, and marks the points of no return. `heat` colours each section by the best reader's odds from it,
    or by the random reader's visits to it; `max_memory` is for that, as in `odds`.

    `colours` gives sections colours of your own, in any form that Matplotlib knows, and leaves the rest white.
    `legend` says what each colour means.

    >>> import gamebook
    >>> "Minotaur" in draw(gamebook.load("deathtrap-dungeon"), around=40).dot
    True
    """
    compiled = compile_book(book, **settings)
    if output is not None:
        check_output(output, book.files, SUFFIXES)
    if between is not None and around is not None:
        raise GamebookError(Problem("--between and --around are two different views", fix="give one of them"))
    if states and (route or episodes or items or doomed or heat or between is not None or around is not None):
        fix = "leave out --route, --episodes, --items, --doomed, --heat, --between and --around"
        raise GamebookError(Problem("--states draws the states of a play, not the map", fix=fix))
    if heat and doomed:
        raise GamebookError(Problem("--heat and --doomed both colour the sections", fix="give one of them"))
    if colours is not None and (states or heat or doomed):
        raise GamebookError(Problem("colours cannot be shown with states, heat or doomed", fix="give one of them"))
    if legend and colours is None:
        raise GamebookError(Problem("a legend explains colours, and there are none", fix="give colours too"))
    if states:
        return draw_states(compiled, output)
    layers = Layers(route, episodes, items, doomed, heat, colours, legend, max_memory)
    return draw_layers(compiled, output, view_of(compiled.book, compiled.graph, between, around), layers)
