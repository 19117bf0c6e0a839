"""Finds a way through the flag abstraction: a plan, for a real play to follow."""

from heapq import heappop, heappush
from typing import Any, NamedTuple

from gamebook.engine.budget import Budget
from gamebook.engine.flags.abstraction import FlagAbstraction
from gamebook.engine.search.astar import Query
from gamebook.engine.search.heuristic import DistanceHeuristic
from gamebook.model import expressions as e


class _Hop(NamedTuple):
    """A way from one node to another, through the nodes of `path`, the last of which is where it leads."""

    guards: frozenset[e.Expr]
    path: tuple[int, ...]
    cost: int


def plan(abstraction: FlagAbstraction, query: Query, guide: DistanceHeuristic, budget: Budget) -> list[int] | None:
    """The waypoints of a cheapest relaxed play, or None if there is none.

    Where any play will do and the guide is vague, it hoards flags, which is the quick way through an open world.
    """
    start, live, goals = abstraction.program.start, abstraction.flow.live, frozenset(query.goals)
    if guide.estimate(start, 0) is None:
        return None
    greedy = not guide.is_exact and not query.costs
    hops = {} if guide.is_exact else _shortcuts(abstraction, query)
    budget.spend(len(abstraction.arcs) if hops else 0)
    ways: dict[int, list[tuple[Any, ...]]] = {}
    estimate, formulas = guide.estimate, abstraction.flow.formulas
    best = {(start, 0): 0}
    pending: list[tuple[int, int, int, int, int, Any]] = [(0, 0, 0, start, 0, ((start,), None))]
    while pending:
        _, _, cost, node, flags, history = heappop(pending)
        if node in goals:
            return [step for step in _unwind(history) if step in abstraction.waypoints]
        if best[node, flags] < cost:
            continue
        budget.spend()
        if node in abstraction.marks:
            gain, lose = abstraction.marks[node]
            flags = flags & ~lose | gain
        if node not in ways:
            ways[node] = [
                (formulas.compile(e.apply("and", *guards)) if guards else None, path[-1], live[path[-1]], toll, path)
                for guards, path, toll in reversed(hops[node] if hops else _hops(abstraction, query, node))
            ]
        for opens, target, matter, toll, path in ways[node]:
            if opens is None or opens(flags, ()):
                state, spent = (target, flags & matter), cost + toll
                if state not in best or (spent < best[state] and not greedy):
                    best[state] = spent
                    if (rest := estimate(target, flags)) is not None:
                        urge, tie = (-flags.bit_count(), spent) if greedy else (spent + rest, budget.left)
                        heappush(pending, (urge, tie, spent, *state, (path, history)))
    return None


def _unwind(history: Any) -> list[int]:
    paths = []
    while history:
        path, history = history
        paths.append(path)
    return [node for path in reversed(paths) for node in path]


def _hops(abstraction: FlagAbstraction, query: Query, node: int) -> list[_Hop]:
    toll = query.costs.get(node, 0)
    arcs = abstraction.arcs[node]
    return [_Hop(frozenset({guard} - {e.TRUE}), (target,), toll) for guard, target in arcs if target not in query.avoid]


def _shortcuts(abstraction: FlagAbstraction, query: Query) -> dict[int, list[_Hop]]:
    """The abstraction with its corridors and empty dead ends taken out, so that an open world has far fewer states."""
    hops = {node: _hops(abstraction, query, node) for node in abstraction.order}
    sources: dict[int, set[int]] = {node: set() for node in hops}
    for node, its_hops in hops.items():
        for hop in its_hops:
            sources[hop.path[-1]].add(node)
    kept = {abstraction.program.start, *query.goals, *abstraction.marks}
    size = None
    while size != len(hops):
        size = len(hops)
        for node in [node for node in hops if node not in kept]:
            onward = [hop for hop in hops[node] if hop.path[-1] != node]
            inward = [source for source in sources[node] if source != node]
            if len(onward) > 1 and len(inward) > 1 and len(onward) * len(inward) > 16:
                continue
            del hops[node]
            for hop in onward:
                sources[hop.path[-1]].discard(node)
            for source in inward:
                joined = [h for hop in hops[source] for h in _through(hop, node, onward)]
                hops[source] = _needed([h for h in joined if h.path[-1] != source or source in abstraction.marks])
                for hop in hops[source]:
                    sources[hop.path[-1]].add(source)
    return hops


def _through(hop: _Hop, node: int, onward: list[_Hop]) -> list[_Hop]:
    if hop.path[-1] != node:
        return [hop]
    return [_Hop(hop.guards | rest.guards, hop.path + rest.path, hop.cost + rest.cost) for rest in onward]


def _needed(hops: list[_Hop]) -> list[_Hop]:
    """Without those that cost no less, and ask no less, than another to the same place."""
    kept: dict[int, list[_Hop]] = {}
    for hop in sorted(hops, key=lambda hop: (hop.cost, len(hop.guards))):
        rivals = kept.setdefault(hop.path[-1], [])
        if not any(rival.guards <= hop.guards for rival in rivals):
            rivals.append(hop)
    return [hop for rivals in kept.values() for hop in rivals]
