"""Chooses what to show of a book, and writes the picture."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import networkx as nx

from gamebook.analyses.common.caveats import todo_caveats
from gamebook.analyses.common.memory import memory_bytes
from gamebook.analyses.common.mentions import mentions
from gamebook.analyses.common.result import Caveat, Result
from gamebook.analyses.common.shape import winning_sections
from gamebook.engine.compiled import CompiledBook
from gamebook.model.book import Book, fault, find_section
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
from gamebook.support.errors import LimitError
from gamebook.support.files import FilePath, write_output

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


@dataclass(frozen=True)
class View:
    """The sections to show, the `words` that say which they are, and those to stand out."""

    sections: set[str]
    words: str
    focus: tuple[str, ...] = ()


@dataclass(frozen=True)
class Layers:
    """What is drawn over the map. The fields are the options of `gamebook.draw`."""

    route: bool = False
    episodes: bool = False
    items: bool = False
    doomed: bool = False
    heat: str | None = None
    colours: Mapping[Any, Any] | None = None
    legend: Mapping[Any, str] | None = None
    max_memory: int | str | None = None


def draw_layers(compiled: CompiledBook, output: FilePath | None, view: View, layers: Layers) -> Drawing:
    book = compiled.book
    path, caveats = _winning_route(compiled) if layers.route else ([], [])
    picture = _map_picture(book, compiled.graph, view, path, layers.episodes)
    if layers.colours is not None:
        picture = with_colours(picture, book, layers.colours, layers.legend or {})
    if layers.doomed:
        picture, doubts = _with_doom(compiled, picture)
        caveats += doubts
    if layers.heat:
        from gamebook.analyses.heat import measure_heat

        measured = measure_heat(compiled, layers.heat, memory_bytes(layers.max_memory))
        picture, caveats = with_heat(picture, measured, book.sections), [*caveats, *measured.caveats]
    return _written(book, with_items(picture, mentions(book)) if layers.items else picture, output, caveats)


def draw_map(compiled: CompiledBook, output: FilePath | None = None, route: Sequence[str] | None = None) -> Drawing:
    """The whole map, marked with a route that is already found."""
    book, graph = compiled.book, compiled.graph
    return _written(book, _map_picture(book, graph, view_of(book, graph), route or []), output, [])


def view_of(
    book: Book, graph: nx.DiGraph, between: tuple[str | int, str | int] | None = None, around: str | int | None = None
) -> View:
    if around is not None:
        centre = find_section(book, around)
        near = set(nx.single_source_shortest_path_length(graph.to_undirected(as_view=True), centre, _NEIGHBOURHOOD))
        return View(near, f"{counted(len(near), 'section')} around {centre}", (centre,))
    if between is not None:
        first, last = (find_section(book, section) for section in between)
        # A path is over on reaching the last section, and never comes back to the first.
        cut = [] if first == last else [*graph.out_edges(last), *graph.in_edges(first)]
        paths = nx.restricted_view(graph, [], cut)
        kept = {first, *nx.descendants(paths, first)} & {last, *nx.ancestors(paths, last)}
        if not kept:
            fix = f"did you mean --between {last} {first}?" if nx.has_path(graph, last, first) else ""
            raise fault(book, None, f"no path leads from {first} to {last}", fix)
        return View(kept, f"{counted(len(kept), 'section')} between {first} and {last}", (first, last))
    return View(set(graph), counted(len(graph), "section"))


def _winning_route(compiled: CompiledBook) -> tuple[list[str], list[Caveat]]:
    from gamebook.analyses.route import route  # the engine is slow to load, and a plain map needs none of it

    try:
        found = route(compiled)
    except LimitError as error:
        return [], [Caveat("route", f"no route is marked: {error.problems[0].message}")]
    if found.route is None:
        return [], [*found.caveats, Caveat("route", "no route is marked: no winning play was found")]
    return found.route, list(found.caveats)


def _with_doom(compiled: CompiledBook, picture: Picture) -> tuple[Picture, list[Caveat]]:
    from gamebook.analyses.items.no_return import outlook
    from gamebook.analyses.route.obstacles import NO_WINNING_SECTION

    if not winning_sections(compiled.graph):
        return picture, [Caveat("doomed", f"nothing is greyed out: {NO_WINNING_SECTION}")]
    found = outlook(compiled.search, compiled.graph)
    return with_doom(picture, found.doomed, found.points), found.caveats


def _map_picture(book: Book, graph: nx.DiGraph, view: View, route: Sequence[str], episodes: bool = False) -> Picture:
    parts = poster_parts(graph, view.sections) if episodes else [MapPart([s for s in graph if s in view.sections])]
    subtitle = [book.author, view.words, f"a win in {counted(len(route), 'section')}" if route else ""]
    return Picture(book.title, " · ".join(filter(None, subtitle)), *map_panels(graph, parts, route, view.focus))


def draw_states(compiled: CompiledBook, output: FilePath | None) -> Drawing:
    from gamebook.engine.markov.product import product_graph

    book, states = compiled.book, product_graph(compiled.flow, _STATES)
    panel, arrows = state_panel(book, compiled.graph, states)
    picture = Picture(book.title, f"{counted(len(states), 'state')} · the chances of a random reader", [panel], arrows)
    return _written(book, picture, output, todo_caveats(book, "states"))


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
        write_output(output, content, book.files, SUFFIXES)
        caveats = [*caveats, *losses]
    return Drawing(dot, caveats)
