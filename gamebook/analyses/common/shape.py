"""The shape of the map, conditions ignored: bottlenecks, episodes, cliques, loops and the naive route."""

from collections import deque
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import networkx as nx

from gamebook.graph import KINDS
from gamebook.model.names import in_order, natural_key
from gamebook.support import limits
from gamebook.support.graphs import dominators

_EPISODE_SECTIONS = 5
_EPISODE_PERCENT = 4
_VICTORY = ("victory",)


@dataclass(frozen=True)
class Episode:
    """A stretch of the book that begins at a bottleneck. `deaths`, `fights` and `items` count sections."""

    first: str
    sections: list[str]
    deaths: int
    death_density: float
    fights: int
    items: int


def winning_sections(graph: nx.DiGraph) -> list[str]:
    return [section for section, wins in graph.nodes(data="wins") if wins]


def reachable(graph: nx.DiGraph) -> set[str]:
    return {graph.graph["start"], *nx.descendants(graph, graph.graph["start"])}


def by_kind(graph: nx.DiGraph, among: Iterable[str]) -> dict[str, list[str]]:
    """Those of these sections that are of each kind."""
    found: dict[str, list[str]] = {kind: [] for kind in KINDS}
    nodes = graph.nodes
    for section in among:
        for kind in nodes[section]["kinds"]:
            found[kind].append(section)
    return found


def bottlenecks(graph: nx.DiGraph) -> list[str]:
    """The sections on every path from the start to a win, in order: the dominators of victory."""
    return _above_victory(_dominators(graph))


def episodes(graph: nx.DiGraph) -> list[Episode]:
    """Each reachable section goes with the nearest bottleneck that dominates it; small groups merge forward."""
    return bottlenecks_and_episodes(graph)[1]


def bottlenecks_and_episodes(graph: nx.DiGraph) -> tuple[list[str], list[Episode]]:
    tree = _dominators(graph)
    return _above_victory(tree), _episodes(graph, tree)


def _episodes(graph: nx.DiGraph, tree: dict[Any, str]) -> list[Episode]:
    groups: dict[str, list[str]] = {section: [] for section in _above_victory(tree)}
    if not groups:
        return []
    owners = {graph.graph["start"]: graph.graph["start"]}
    for below, above in tree.items():
        if below != _VICTORY:
            owners[below] = below if below in groups else owners[above]
    for section, owner in owners.items():
        groups[owner].append(section)

    def big_enough(sections: list[str]) -> bool:
        return len(sections) >= _EPISODE_SECTIONS and 100 * len(sections) >= _EPISODE_PERCENT * len(graph)

    merged: list[list[str]] = []
    for group in groups.values():
        if merged and not big_enough(merged[-1]):
            merged[-1] += group
        else:
            merged.append(group)
    if len(merged) > 1 and not big_enough(merged[-1]):
        merged[-2:] = [merged[-2] + merged[-1]]
    return [_episode(graph, sections) for sections in merged]


def cliques(graph: nx.DiGraph) -> tuple[list[list[str]], bool]:
    """Maximal sets of three or more sections that all link to each other both ways, largest first; and if that is all.

    Sixty sections can make billions, so the list stops once it is far longer than the map.
    """
    ids = list(graph)
    numbers = {section: number for number, section in enumerate(ids)}  # unlike strings, in one order under any seed
    mutual = nx.Graph((numbers[a], numbers[b]) for a, b in graph.edges if a != b and graph.has_edge(b, a))
    found: list[Collection[str]] = []
    room = limits.CLIQUE_MEMBERS + 2 * mutual.number_of_edges()
    for clique in nx.find_cliques(mutual):
        if (room := room - len(clique)) < 0:
            break
        if len(clique) >= 3:
            found.append([ids[number] for number in clique])
    return _largest_first(found), room >= 0


def loops(graph: nx.DiGraph) -> list[list[str]]:
    """The strongly connected sets of sections, largest first. A section that links to itself is one."""
    parts = nx.strongly_connected_components(graph)
    return _largest_first([part for part in parts if len(part) > 1 or graph.has_edge(*part, *part)])


def naive_route(
    graph: nx.DiGraph, goals: Collection[str], via: Sequence[str] = (), avoid: Collection[str] = ()
) -> list[str] | None:
    """A shortest path on the map from the start to a goal, through all of `via` and none of `avoid`."""
    start, wanted, goals = graph.graph["start"], frozenset(via), set(goals)
    first = (start, wanted - {start})
    came_from: dict[tuple[str, frozenset[str]], tuple[str, frozenset[str]]] = {first: first}
    pending = deque([] if start in avoid else [first])
    while pending:
        state = section, left = pending.popleft()
        if section in goals and not left:
            path = [section]
            while state != first:
                state = came_from[state]
                path.append(state[0])
            return path[::-1]
        for target in graph[section]:
            following = (target, left - {target})
            if target not in avoid and following not in came_from:
                came_from[following] = state
                pending.append(following)
    return None


def _dominators(graph: nx.DiGraph) -> dict[Any, str]:
    onward: dict[Any, list[Any]] = {section: list(targets) for section, targets in graph.adjacency()} | {_VICTORY: []}
    for section in winning_sections(graph):
        onward[section].append(_VICTORY)
    return dominators(graph.graph["start"], onward.__getitem__)


def _above_victory(tree: dict[Any, str]) -> list[str]:
    chain = []
    section = tree.get(_VICTORY)
    while section is not None:
        chain.append(section)
        section = tree.get(section)
    return chain[::-1]


def _episode(graph: nx.DiGraph, sections: list[str]) -> Episode:
    kinds = by_kind(graph, sections)
    deaths, fights, items = (len(kinds[kind]) for kind in ("death", "combat", "item"))
    return Episode(sections[0], in_order(sections), deaths, deaths / len(sections), fights, items)


def _largest_first(groups: list[Collection[str]]) -> list[list[str]]:
    return sorted(map(in_order, groups), key=lambda group: (-len(group), list(map(natural_key, group))))
