"""Cuts a map into its episodes, and a long episode into panels of about the height of the others."""

import math
from collections.abc import Collection
from itertools import accumulate, pairwise

import networkx as nx

from gamebook.analyses.common import shape
from gamebook.model.wording import counted
from gamebook.render.maps.flow import back_links, levels
from gamebook.render.maps.sections import MapPart

_PANEL_ROWS = 18
_LEEWAY = 2


def poster_parts(graph: nx.DiGraph, shown: Collection[str]) -> list[MapPart]:
    """A part for each episode, then one for what cannot be reached. A book with no win is one long episode."""
    reached = shape.reachable(graph)
    groups = {f"Episode {n}": episode.sections for n, episode in enumerate(shape.episodes(graph), 1)}
    groups = groups or {"Map": [section for section in graph if section in reached]}
    groups["Unreachable"] = [section for section in graph if section not in reached]
    back = back_links(graph, graph.graph["start"])
    parts = []
    for name, sections in groups.items():
        pieces = _wrapped(graph, levels(graph, [section for section in sections if section in shown], back))
        for number, piece in enumerate(pieces, 1):
            title = f"{name} ({number}/{len(pieces)})" if len(pieces) > 1 else name
            parts.append(MapPart(piece, title, _summary(graph, sections) if number == 1 else "continued"))
    return parts


def _wrapped(graph: nx.DiGraph, rows: list[list[str]]) -> list[list[str]]:
    """Nearly equal runs of rows, parted where the fewest links cross."""
    if not rows:
        return []
    depth = {section: number for number, row in enumerate(rows) for section in row}
    change = [0] * (len(rows) + 1)
    for source, target in graph.edges(depth):
        if target in depth:
            upper, lower = sorted((depth[source], depth[target]))
            change[upper + 1] += 1
            change[lower + 1] -= 1
    crossing = list(accumulate(change))
    count = math.ceil(len(rows) / _PANEL_ROWS)
    cuts = [
        min(range(even - _LEEWAY, even + _LEEWAY + 1), key=lambda cut: (crossing[cut], abs(cut - even)))
        for even in (len(rows) * number // count for number in range(1, count))
    ]
    return [[section for row in rows[a:b] for section in row] for a, b in pairwise([0, *cuts, len(rows)])]


def _summary(graph: nx.DiGraph, sections: list[str]) -> str:
    kinds = shape.by_kind(graph, sections)
    tallies = [(len(kinds["combat"]), "fight"), (len(kinds["death"]), "death")]
    return " · ".join(counted(number, noun) for number, noun in [(len(sections), "section"), *tallies] if number)
