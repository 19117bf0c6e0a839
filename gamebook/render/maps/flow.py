"""Which way is down: the links that lead back up the page, and how deep each section lies."""

from collections.abc import Collection, Hashable
from typing import TypeVar

import networkx as nx

from gamebook.support.graphs import dominators, postorder

T = TypeVar("T", bound=Hashable)
_SMALL_LOOP = 12


def back_links(graph: nx.DiGraph, start: T) -> set[tuple[T, T]]:
    """The links of a loop that lead towards the start. The rest make no cycle.

    Graphviz would cut loops depth first, which strings a world of two-way paths out into one long chain.
    """
    nearest_first = [node for layer in nx.bfs_layers(graph, [start]) for node in layer]
    order = {node: place for place, node in enumerate(dict.fromkeys([*nearest_first, *graph]))}
    loop = {node: number for number, part in enumerate(nx.strongly_connected_components(graph)) for node in part}
    return {(a, b) for a, b in graph.edges if loop[a] == loop[b] and order[b] <= order[a]}


def loose_links(graph: nx.DiGraph, start: T) -> set[tuple[T, T]]:
    """The back links that Graphviz must be told to disregard, at the price of routing them carelessly.

    It cuts a small loop well enough by itself, and any search finds that a return to a hub leads back.
    """
    tangled = {node for loop in nx.strongly_connected_components(graph) if len(loop) > _SMALL_LOOP for node in loop}
    below: dict[T, list[T]] = {node: [] for node in graph}
    for node, hub in dominators(start, graph.successors).items():
        below[hub].append(node)
    # In this order, the nodes that a hub dominates come all together, just before it.
    places = {node: place for place, node in enumerate(postorder(start, below.__getitem__))}
    firsts: dict[T, int] = {}
    for node, place in places.items():
        firsts[node] = firsts[below[node][0]] if below[node] else place

    def returns(source: T, target: T) -> bool:
        return source == target or firsts.get(target, 0) <= places.get(source, -1) <= places.get(target, -2)

    return {link for link in back_links(graph, start) if link[0] in tangled and not returns(*link)}


def levels(graph: nx.DiGraph, sections: list[str], back: Collection[tuple[str, str]]) -> list[list[str]]:
    """The sections in rows, each below all of them that lead down to it."""
    downhill = nx.DiGraph()
    downhill.add_nodes_from(sections)
    downhill.add_edges_from((a, b) for a in sections for b in graph[a] if b in downhill and (a, b) not in back)
    return list(nx.topological_generations(downhill))
