"""A* in the flag abstraction. Its result is an abstract plan, which `concretizer` turns into a real play."""

from heapq import heappop, heappush
from typing import Any, NamedTuple

from gamebook.engine.budget import Budget
from gamebook.engine.flags.abstraction import FlagAbstraction
from gamebook.engine.search.astar import Query
from gamebook.engine.search.heuristic import DistanceHeuristic
from gamebook.model import expressions as e


class _Shortcut(NamedTuple):
    """An arc that stands for the nodes of `path`, the last of which is its target. All its `guards` must hold."""

    guards: frozenset[e.Expr]
    path: tuple[int, ...]
    cost: int


def plan(abstraction: FlagAbstraction, query: Query, heuristic: DistanceHeuristic, budget: Budget) -> list[int] | None:
    """The waypoints of a cheapest abstract play, or None if there is none. Raises BudgetExhausted.

    With no costs and an inexact heuristic, it is greedy for the most flags instead, which is quick in an open world.
    """
    start, live, goals = abstraction.program.start, abstraction.flow.live, frozenset(query.goals)
    if heuristic.estimate(start, 0) is None:
        return None
    greedy = not heuristic.is_exact and not query.costs
    arcs = {} if heuristic.is_exact else _contract(abstraction, query)
    budget.spend(len(abstraction.arcs) if arcs else 0)
    successors: dict[int, list[tuple[Any, ...]]] = {}
    estimate, formulas = heuristic.estimate, abstraction.flow.formulas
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
        if node not in successors:
            successors[node] = [
                (formulas.compile(e.apply("and", *guards)) if guards else None, path[-1], live[path[-1]], extra, path)
                for guards, path, extra in reversed(arcs[node] if arcs else _arcs_from(abstraction, query, node))
            ]
        for holds, target, relevant, extra, path in successors[node]:
            if holds is None or holds(flags, ()):
                state, spent = (target, flags & relevant), cost + extra
                if state not in best or (spent < best[state] and not greedy):
                    best[state] = spent
                    if (rest := estimate(target, flags)) is not None:
                        priority, tie = (-flags.bit_count(), spent) if greedy else (spent + rest, budget.left)
                        heappush(pending, (priority, tie, spent, *state, (path, history)))
    return None


def _unwind(history: Any) -> list[int]:
    paths = []
    while history:
        path, history = history
        paths.append(path)
    return [node for path in reversed(paths) for node in path]


def _arcs_from(abstraction: FlagAbstraction, query: Query, node: int) -> list[_Shortcut]:
    cost, arcs = query.costs.get(node, 0), abstraction.arcs[node]
    return [_Shortcut(frozenset({guard} - {e.TRUE}), (to,), cost) for guard, to in arcs if to not in query.avoid]


def _contract(abstraction: FlagAbstraction, query: Query) -> dict[int, list[_Shortcut]]:
    """The abstraction's arcs after contracting the nodes that change no flag, so that there are far fewer states."""
    arcs = {node: _arcs_from(abstraction, query, node) for node in abstraction.order}
    sources: dict[int, set[int]] = {node: set() for node in arcs}
    for node, outgoing in arcs.items():
        for arc in outgoing:
            sources[arc.path[-1]].add(node)
    kept = {abstraction.program.start, *query.goals, *abstraction.marks}
    size = None
    while size != len(arcs):
        size = len(arcs)
        for node in [node for node in arcs if node not in kept]:
            onward = [arc for arc in arcs[node] if arc.path[-1] != node]
            inward = [source for source in sources[node] if source != node]
            if len(onward) > 1 and len(inward) > 1 and len(onward) * len(inward) > 16:
                continue
            del arcs[node]
            for arc in onward:
                sources[arc.path[-1]].discard(node)
            for source in inward:
                joined = [a for arc in arcs[source] for a in _through(arc, node, onward)]
                arcs[source] = _undominated([a for a in joined if a.path[-1] != source or source in abstraction.marks])
                for arc in arcs[source]:
                    sources[arc.path[-1]].add(source)
    return arcs


def _through(arc: _Shortcut, node: int, onward: list[_Shortcut]) -> list[_Shortcut]:
    if arc.path[-1] != node:
        return [arc]
    return [_Shortcut(arc.guards | rest.guards, arc.path + rest.path, arc.cost + rest.cost) for rest in onward]


def _undominated(arcs: list[_Shortcut]) -> list[_Shortcut]:
    """The arcs, less those for which another to the same target has no higher cost and a subset of the guards."""
    kept: dict[int, list[_Shortcut]] = {}
    for arc in sorted(arcs, key=lambda arc: (arc.cost, len(arc.guards))):
        others = kept.setdefault(arc.path[-1], [])
        if not any(other.guards <= arc.guards for other in others):
            others.append(arc)
    return [arc for others in kept.values() for arc in others]
