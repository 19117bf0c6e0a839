"""`draw`: chooses what to show of a book, and writes the picture."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal, Unpack

import networkx as nx

from gamebook.analyses.common.caveats import todo_caveats
from gamebook.analyses.common.mentions import mentions
from gamebook.analyses.common.result import Caveat, Result
from gamebook.analyses.common.shape import winning_sections
from gamebook.graph import to_networkx
from gamebook.model.book import Book, fault, find_section
from gamebook.model.settings import Settings, configured
from gamebook.model.wording import counted
from gamebook.render.maps.colouring import with_colours
from gamebook.render.maps.dot import to_dot
from gamebook.render.maps.layout import render
from gamebook.render.maps.overlays import with_doom, with_heat, with_items
from gamebook.render.maps.picture import Picture
from gamebook.render.maps.poster import poster_parts
from gamebook.render.maps.sections import MapPart, map_panels
from gamebook.render.maps.states import state_panel
from gamebook.render.maps.threads import threaded
from gamebook.support.errors import GamebookError, LimitError, Problem
from gamebook.support.files import FilePath, check_output, write_output

SUFFIXES = (".dot", ".svg", ".png", ".pdf")
_STATES = 2000
_NEIGHBOURHOOD = 2


@dataclass(frozen=True)
class Drawing(Result):
    """A picture as DOT, before layout.

    >>> import gamebook
    >>> gamebook.draw(gamebook.load("treasure-trail")).dot.startswith("digraph")
    True
    """

    dot: str
    caveats: list[Caveat]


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
    book = configured(book, **settings)
    if output is not None:
        check_output(output, book.file, SUFFIXES)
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
    graph = to_networkx(book)
    if states:
        return _written(book, _states_picture(book, graph), output, todo_caveats(book, "states"))
    view = _view(book, graph, between, around)
    path, caveats = _winning_route(book) if route else ([], [])
    picture = _map_picture(book, graph, view, path, episodes)
    if colours is not None:
        picture = with_colours(picture, book, colours, legend or {})
    if doomed:
        picture, doubts = _with_doom(book, graph, picture)
        caveats += doubts
    if heat:
        from gamebook.analyses.heat import measure_heat

        measured = measure_heat(book, heat, max_memory)
        picture, caveats = with_heat(picture, measured, book.sections), [*caveats, *measured.caveats]
    return _written(book, with_items(picture, mentions(book)) if items else picture, output, caveats)


def draw_map(book: Book, output: FilePath, route: Sequence[str] | None) -> Drawing:
    """The whole map, marked with a route that is already found."""
    check_output(output, book.file, SUFFIXES)
    graph = to_networkx(book)
    return _written(book, _map_picture(book, graph, _view(book, graph), route or []), output, [])


@dataclass(frozen=True)
class _View:
    sections: set[str]
    words: str
    focus: tuple[str, ...] = ()


def _view(
    book: Book, graph: nx.DiGraph, between: tuple[str | int, str | int] | None = None, around: str | int | None = None
) -> _View:
    if around is not None:
        centre = find_section(book, around)
        near = set(nx.single_source_shortest_path_length(graph.to_undirected(as_view=True), centre, _NEIGHBOURHOOD))
        return _View(near, f"{counted(len(near), 'section')} around {centre}", (centre,))
    if between is not None:
        first, last = (find_section(book, section) for section in between)
        # A path is over on reaching the last section, and never comes back to the first.
        cut = [] if first == last else [*graph.out_edges(last), *graph.in_edges(first)]
        paths = nx.restricted_view(graph, [], cut)
        kept = {first, *nx.descendants(paths, first)} & {last, *nx.ancestors(paths, last)}
        if not kept:
            fix = f"did you mean --between {last} {first}?" if nx.has_path(graph, last, first) else ""
            raise fault(book, None, f"no path leads from {first} to {last}", fix)
        return _View(kept, f"{counted(len(kept), 'section')} between {first} and {last}", (first, last))
    return _View(set(graph), counted(len(graph), "section"))


def _winning_route(book: Book) -> tuple[list[str], list[Caveat]]:
    from gamebook.analyses.route import route  # the engine is slow to load, and a plain map needs none of it

    try:
        found = route(book)
    except LimitError as error:
        return [], [Caveat("route", f"no route is marked: {error.problems[0].message}")]
    if found.route is None:
        return [], [*found.caveats, Caveat("route", "no route is marked: no winning play was found")]
    return found.route, list(found.caveats)


def _with_doom(book: Book, graph: nx.DiGraph, picture: Picture) -> tuple[Picture, list[Caveat]]:
    from gamebook.analyses.items.no_return import outlook
    from gamebook.analyses.route.obstacles import NO_WINNING_SECTION
    from gamebook.engine.search.refinement import RefinementSearch
    from gamebook.rules.lowering import lower

    if not winning_sections(graph):
        return picture, [Caveat("doomed", f"nothing is greyed out: {NO_WINNING_SECTION}")]
    found = outlook(RefinementSearch(lower(book)), graph)
    return with_doom(picture, found.doomed, found.points), found.caveats


def _map_picture(book: Book, graph: nx.DiGraph, view: _View, route: Sequence[str], episodes: bool = False) -> Picture:
    parts = poster_parts(graph, view.sections) if episodes else [MapPart([s for s in graph if s in view.sections])]
    subtitle = [book.author, view.words, f"a win in {counted(len(route), 'section')}" if route else ""]
    return Picture(book.title, " · ".join(filter(None, subtitle)), *map_panels(graph, parts, route, view.focus))


def _states_picture(book: Book, graph: nx.DiGraph) -> Picture:
    from gamebook.engine.markov.product import product_graph

    states = product_graph(book, limit=_STATES)
    panel, arrows = state_panel(book, graph, states)
    return Picture(book.title, f"{counted(len(states), 'state')} · the chances of a random reader", [panel], arrows)


def _image(picture: Picture, dot: str, suffix: str) -> tuple[bytes, list[Caveat]]:
    poster = len(picture.panels) > 1
    if not picture.threads:
        return render(dot, suffix, poster)
    return render(to_dot(picture, threads=False), suffix, poster, partial(threaded, picture.threads))


def _written(book: Book, picture: Picture, output: FilePath | None, caveats: list[Caveat]) -> Drawing:
    dot = to_dot(picture)
    if output is not None:
        suffix = Path(output).suffix.lower()[1:]
        content, losses = (dot.encode(), []) if suffix == "dot" else _image(picture, dot, suffix)
        write_output(output, content, book.file)
        caveats = [*caveats, *losses]
    return Drawing(dot, caveats)
