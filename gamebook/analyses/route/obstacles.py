"""What stands in the way where there is no route."""

from bisect import bisect_left
from collections.abc import Collection, Sequence

import networkx as nx

from gamebook.analyses.common import shape
from gamebook.engine.search.astar import Query
from gamebook.engine.search.refinement import RefinementSearch
from gamebook.model.book import Book, flag_uses
from gamebook.model.wording import listed

NO_WINNING_SECTION = "no section of this book holds a win; name one with --win"


def off_the_map(graph: nx.DiGraph, to: str | None, via: Sequence[str], avoid: Collection[str]) -> str:
    """Why not even the map has a path."""
    goals = [to] if to else shape.winning_sections(graph)
    if not goals:
        return NO_WINNING_SECTION
    start, goal = graph.graph["start"], to or "a win"
    if not shape.naive_route(graph, goals):
        return f"no path leads from {start} to {goal}"
    if not shape.naive_route(graph, goals, avoid=avoid):
        walls = [section for section in avoid if not shape.naive_route(graph, goals, avoid=[section])]
        return f"every path to {goal} passes {listed(walls) if walls else listed(avoid, 'or')}"
    detours = [section for section in via if not shape.naive_route(graph, goals, [section], avoid)]
    around = f" that avoids {listed(avoid)}" if avoid else ""
    return f"no path from {start} to {goal}{around} passes {listed(detours, 'or') if detours else listed(via)}"


def in_play(
    search: RefinementSearch, graph: nx.DiGraph, path: list[str], via: Sequence[str], avoid: Collection[str]
) -> str:
    """Why no play follows this path of the map, or any other."""
    entries = search.program.entries
    barred = frozenset(entries[section] for section in avoid)

    def is_out_of_reach(section: str) -> bool:
        found = search.find(Query([entries[section]], {}, barred))
        return found.play is None and found.proved

    wall = next((section for section in (*via, path[-1]) if is_out_of_reach(section)), None)
    if wall is None:
        if via:
            return f"a play can reach {listed(via)}, but none goes on from there to finish"
        return f"a play can reach {path[-1]}, but none wins there"
    place = bisect_left(path, True, hi=path.index(wall), key=is_out_of_reach)
    if place == 0:
        return "the hero dies before the first section"
    source, target = path[place - 1 : place + 1]
    around = f" that avoids {listed(avoid)}" if avoid else ""
    return f"no play{around} gets from {source} to {target}: {_demands(search.program.book, graph, source, target)}"


def _demands(book: Book, graph: nx.DiGraph, source: str, target: str) -> str:
    ways = graph.edges[source, target]["choices"]
    conditions = [way["condition"] for way in ways if way["condition"]]
    if not conditions:
        return "another choice is always open" if ways[0]["otherwise"] else f"every play stops in {source}"
    clauses = [f"it needs {listed(conditions, 'or')}"]
    gained, _ = flag_uses(book)
    for flag in dict.fromkeys(flag for way in ways for flag in way["needs"]):
        places = dict.fromkeys(section or "the header" for section, _ in gained.get(flag, ()))
        clauses.append(f"{flag} is found only at {listed(places)}" if places else f"no section gives {flag}")
    return "; ".join(clauses)
