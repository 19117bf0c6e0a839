"""Symbolic reachability in the flag abstraction, forward from the start and backward from goals, over BDDs.

An inventory is taken on arriving, before the node's own marks. Flags that are not live there are unconstrained.
"""

from collections import deque
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import reduce
from itertools import product
from operator import or_
from typing import NamedTuple

import networkx as nx

from gamebook.engine.budget import Budget
from gamebook.engine.flags.abstraction import FlagAbstraction
from gamebook.engine.flags.sets import FlagSet, charge, within_memory
from gamebook.model.expressions import TRUE
from gamebook.support.graphs import sccs

Inventories = dict[int, FlagSet]
_WORK = 400_000
_WEIGHT = 2  # an image takes a quantification and a union
_STRIDE = 6


class Transition(NamedTuple):
    """An arc as a relation on inventories: the marks, then the guard `opens`.

    `image` gives what inventories at the source become at the target, and `preimage` those that become one of some.
    """

    source: int
    target: int
    opens: FlagSet
    gain: int
    image: Callable[[FlagSet], FlagSet]
    preimage: Callable[[FlagSet], FlagSet]

    @classmethod
    def of(cls, abstraction: FlagAbstraction, source: int, opens: FlagSet, target: int) -> "Transition":
        """A flag that the source marks is not live there, so the image need not forget it first."""
        sets, (gain, lose) = abstraction.sets, abstraction.marks.get(source, (0, 0))
        dying = (abstraction.flow.live[source] | gain | lose) & ~abstraction.flow.live[target] & abstraction.flags
        passing = opens & sets.having(gain, lose)
        return cls(source, target, opens, gain, sets.projection(passing, dying), sets.projection(passing, gain | lose))


def reachable(abstraction: FlagAbstraction) -> Inventories:
    """For each node, the inventories with which it can be reached. Raises BudgetExhausted if the BDDs blow up."""
    sets, start = abstraction.sets, abstraction.program.start
    with within_memory():
        quotient = _Quotient(abstraction, kept=[start])
        found = dict.fromkeys(quotient.graph, sets.none)
        found[quotient.of[start]] = sets.having(0, abstraction.flow.live[start] & abstraction.flags)
        quotient.fixpoint(found, lambda arc, some: arc.image(some), backwards=False)
        for region, incoming, _ in quotient.bypassed:
            found[region] = reduce(or_, [arc.image(found[arc.source]) for arc in incoming], sets.none)
    return {node: found[region] for node, region in quotient.of.items()}


def able_to_reach(
    abstraction: FlagAbstraction, goals: Collection[int], within: Mapping[int, FlagSet], barred: Collection[int] = ()
) -> Inventories:
    """For each node, the inventories of `within` that can reach a goal and pass no `barred` node.

    `within` must be closed under the arcs, as the result of `reachable` is. Raises BudgetExhausted.
    """
    sets = abstraction.sets
    with within_memory():
        quotient = _Quotient(abstraction, {abstraction.program.start, *goals}, frozenset(barred))
        found = dict.fromkeys(quotient.graph, sets.none)
        found |= {quotient.of[goal]: within[goal] for goal in goals if goal in abstraction.arcs and goal not in barred}
        quotient.fixpoint(found, lambda arc, some: arc.preimage(some) & within[arc.source], backwards=True)
        for region, _, outgoing in quotient.bypassed:
            found[region] = (
                reduce(or_, [arc.preimage(found[arc.target]) for arc in outgoing], sets.none) & within[region]
            )
    return {node: found[region] for node, region in quotient.of.items()}


class _Quotient:
    """The abstraction with each SCC of unguarded, unmarked nodes merged into a region, named by its least node.

    Regions that change nothing and have one arc in or one out are then `bypassed`. Each is listed with its arcs in and
    out, which meet only regions of `graph` and bypassed regions listed before it.
    """

    def __init__(self, abstraction: FlagAbstraction, kept: Collection[int], barred: Collection[int] = ()) -> None:
        self.abstraction = abstraction
        arcs = [
            (node, guard, target)
            for node, its_arcs in abstraction.arcs.items()
            for guard, target in its_arcs
            if node not in barred and target not in barred
        ]
        in_loops = set().union(*abstraction.loops).difference(abstraction.marks)
        free = {n: [to for guard, to in abstraction.arcs[n] if guard == TRUE] for n in in_loops.difference(barred)}
        self.of = {node: node for node in abstraction.arcs}
        for part in sccs(free, lambda node: filter(free.__contains__, free[node])):
            self.of |= dict.fromkeys(part, min(part))
        self._joined = nx.DiGraph()
        self._joined.add_nodes_from(self.of.values())
        for node, guard, target in arcs:
            self._join(self.of[node], abstraction.sets.where(guard), self.of[target])
        self.bypassed: list[tuple[int, list[Transition], list[Transition]]] = []
        for region in sorted({self.of[node] for node in in_loops} - {self.of.get(node) for node in kept}):
            if 1 in (self._joined.in_degree(region), self._joined.out_degree(region)):
                self._bypass(region)
        self.bypassed.reverse()
        self.graph = {region: self._transitions(self._joined.out_edges(region, "opens")) for region in self._joined}

    def _transitions(self, arcs: Iterable[tuple[int, int, FlagSet]]) -> list[Transition]:
        return [Transition.of(self.abstraction, source, opens, target) for source, target, opens in arcs]

    def _join(self, source: int, opens: FlagSet, target: int) -> None:
        if source != target or source in self.abstraction.marks:
            known = self._joined.get_edge_data(source, target)
            self._joined.add_edge(source, target, opens=opens | known["opens"] if known else opens)

    def _bypass(self, region: int) -> None:
        incoming = self._transitions(self._joined.in_edges(region, "opens"))
        outgoing = self._transitions(self._joined.out_edges(region, "opens"))
        self.bypassed.append((region, incoming, outgoing))
        self._joined.remove_node(region)
        for first, second in product(incoming, outgoing):
            self._join(first.source, first.opens & second.opens, second.target)

    def fixpoint(self, found: Inventories, transfer: Callable[[Transition, FlagSet], FlagSet], backwards: bool) -> None:
        """Grow `found`, in place, until no transition adds to it.

        Partial sets make far bigger BDDs than finished ones, so a loop is saturated a few regions at a time, in the
        order of discovery.
        """
        adjacent: dict[int, list[tuple[int, Transition]]] = {region: [] for region in self.graph}
        for transitions in self.graph.values():
            for arc in transitions:
                here, there = (arc.target, arc.source) if backwards else (arc.source, arc.target)
                adjacent[here].append((there, arc))
        budget = Budget(_WORK + 4 * len(adjacent))
        changed = {region for region, some in found.items() if some != self.abstraction.sets.none}

        def propagate(region: int, receivers: Collection[int]) -> None:
            for there, arc in adjacent[region]:
                if there in receivers and (grown := found[there] | transfer(arc, found[region])) != found[there]:
                    found[there] = grown
                    changed.add(there)

        later = set(adjacent)
        for stage in self._stages()[:: -1 if backwards else 1]:
            later.difference_update(stage)
            stride = len(stage) if backwards else _STRIDE
            for done in range(0, len(stage), stride or 1):
                part = stage[: done + stride]
                for region in stage[:done]:
                    propagate(region, part[done:])
                members = set(part)
                while not changed.isdisjoint(part):
                    for region in (*part[::-1], *part):
                        if region in changed:
                            changed.remove(region)
                            charge(budget, found[region], _WEIGHT * len(adjacent[region]))
                            propagate(region, members)
            for region in stage:
                propagate(region, later)

    def _stages(self) -> list[list[int]]:
        """The regions grouped by SCC, in topological order; within an SCC, in the order of discovery."""
        abstraction = self.abstraction
        loop_of = {node: number for number, loop in enumerate(abstraction.loops) for node in loop}
        discovered = self._discovery() if loop_of else {}
        stages: dict[int, list[int]] = {}
        for node in reversed(abstraction.order):
            stage = stages.setdefault(~loop_of[node] if node in loop_of else node, [])
            if node in self.graph:
                stage.append(node)
        return [sorted(stage, key=lambda region: discovered.get(region, len(self.of))) for stage in stages.values()]

    def _discovery(self) -> dict[int, int]:
        """Each region's position in a breadth-first search that never loses a flag, and retries blocked arcs."""
        sets, start = self.abstraction.sets, self.of[self.abstraction.program.start]
        seen, held, queue, blocked = {start: 0}, 0, deque(self.graph[start]), deque[Transition]()
        while queue or blocked:
            if not queue:
                arc = blocked.popleft()
            elif (arc := queue.popleft()).opens != sets.all and not sets.contains(arc.opens, held | arc.gain):
                blocked.append(arc)
                continue
            if arc.gain & ~held:  # only then is a blocked arc worth another try
                held |= arc.gain
                queue.extendleft(reversed(blocked))
                blocked.clear()
            if arc.target not in seen:
                seen[arc.target] = len(seen)
                queue += self.graph[arc.target]
        return seen
