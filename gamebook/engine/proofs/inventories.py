"""Every inventory that the flag abstraction can bring to each node, and those of them that can still reach a goal.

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
from gamebook.engine.flags.sets import FlagSet, FlagSets, within_memory
from gamebook.model.expressions import TRUE

Inventories = dict[int, FlagSet]
_WORK = 400_000
_STRIDE = 6


class Crossing(NamedTuple):
    """An arc, as it acts on inventories: first the marks, then the guard. `spent` flags stop mattering."""

    sets: FlagSets
    source: int
    target: int
    opens: FlagSet
    gain: int
    lose: int
    spent: int

    @classmethod
    def of(cls, abstraction: FlagAbstraction, source: int, opens: FlagSet, target: int) -> "Crossing":
        gain, lose = abstraction.marks.get(source, (0, 0))
        spent = (abstraction.flow.live[source] | gain | lose) & ~abstraction.flow.live[target] & abstraction.flags
        return cls(abstraction.sets, source, target, opens, gain, lose, spent)

    def onward(self, some: FlagSet) -> FlagSet:
        """What these inventories at the source become at the target."""
        some = self.sets.after(some, self.gain, self.lose) if self.gain or self.lose else some
        return self.sets.forget(some & self.opens, self.spent)

    def back(self, some: FlagSet) -> FlagSet:
        """The inventories at the source that become one of these at the target."""
        some &= self.opens
        return self.sets.before(some, self.gain, self.lose) if self.gain or self.lose else some


def charge(budget: Budget, some: FlagSet) -> None:
    """Pay for work on a set. Big diagrams are slow to work on, but also to measure."""
    budget.spend(1 if budget.left % 16 else 1 + some.node_count() // 16)


def reachable(abstraction: FlagAbstraction) -> Inventories:
    """For each node, the inventories with which it can be reached. Raises BudgetExhausted if they are too tangled."""
    sets, start = abstraction.sets, abstraction.program.start
    with within_memory():
        regions = _Regions(abstraction, kept=[start])
        found = dict.fromkeys(regions.graph, sets.none)
        found[regions.of[start]] = sets.having(0, abstraction.flow.live[start] & abstraction.flags)
        regions.spread(found, Crossing.onward, backwards=False)
        for region, ways_in, _ in regions.corridors:
            found[region] = reduce(or_, [way.onward(found[way.source]) for way in ways_in], sets.none)
    return {node: found[region] for node, region in regions.of.items()}


def able_to_reach(
    abstraction: FlagAbstraction, goals: Collection[int], within: Mapping[int, FlagSet], barred: Collection[int] = ()
) -> Inventories:
    """For each node, the inventories of `within` that can reach a goal past nothing barred.

    No play may lead out of `within`, as none leads out of what `reachable` gives.
    """
    sets = abstraction.sets
    with within_memory():
        regions = _Regions(abstraction, {abstraction.program.start, *goals}, frozenset(barred))
        found = dict.fromkeys(regions.graph, sets.none)
        found |= {regions.of[goal]: within[goal] for goal in goals if goal in abstraction.arcs and goal not in barred}
        regions.spread(found, lambda way, some: way.back(some) & within[way.source], backwards=True)
        for region, _, ways_on in regions.corridors:
            found[region] = reduce(or_, [way.back(found[way.target]) for way in ways_on], sets.none) & within[region]
    return {node: found[region] for node, region in regions.of.items()}


class _Regions:
    """The abstraction with each part in which a reader wanders freely made into one node, named after one of its own.

    `corridors` are then left out: regions that change nothing and have one way in or one way on. Each is listed with
    its ways in and on, which meet only regions of the graph and corridors listed before it.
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
        free = nx.DiGraph((node, target) for node, guard, target in arcs if node in in_loops and guard == TRUE)
        self.of = {node: node for node in abstraction.arcs}
        for part in nx.strongly_connected_components(free):
            self.of |= dict.fromkeys(part, min(part))
        self._joined = nx.DiGraph()
        self._joined.add_nodes_from(self.of.values())
        for node, guard, target in arcs:
            self._join(self.of[node], abstraction.sets.where(guard), self.of[target])
        self.corridors: list[tuple[int, list[Crossing], list[Crossing]]] = []
        for region in sorted({self.of[node] for node in in_loops} - {self.of.get(node) for node in kept}):
            if 1 in (self._joined.in_degree(region), self._joined.out_degree(region)):
                self._bypass(region)
        self.corridors.reverse()
        self.graph = {region: self._crossings(self._joined.out_edges(region, "opens")) for region in self._joined}

    def _crossings(self, arcs: Iterable[tuple[int, int, FlagSet]]) -> list[Crossing]:
        return [Crossing.of(self.abstraction, source, opens, target) for source, target, opens in arcs]

    def _join(self, source: int, opens: FlagSet, target: int) -> None:
        if source != target or source in self.abstraction.marks:
            known = self._joined.get_edge_data(source, target)
            self._joined.add_edge(source, target, opens=opens | known["opens"] if known else opens)

    def _bypass(self, region: int) -> None:
        ways_in = self._crossings(self._joined.in_edges(region, "opens"))
        ways_on = self._crossings(self._joined.out_edges(region, "opens"))
        self.corridors.append((region, ways_in, ways_on))
        self._joined.remove_node(region)
        for first, second in product(ways_in, ways_on):
            self._join(first.source, first.opens & second.opens, second.target)

    def spread(self, found: Inventories, carry: Callable[[Crossing, FlagSet], FlagSet], backwards: bool) -> None:
        """Grow `found` until no crossing adds to it.

        Half-explored sets make far bigger diagrams than finished ones. So a loop is settled a few regions at a time,
        in the order in which a reader would come upon them.
        """
        ways: dict[int, list[tuple[int, Crossing]]] = {region: [] for region in self.graph}
        for crossings in self.graph.values():
            for way in crossings:
                here, there = (way.target, way.source) if backwards else (way.source, way.target)
                ways[here].append((there, way))
        budget = Budget(_WORK + 4 * len(ways))
        changed = {region for region, some in found.items() if some != self.abstraction.sets.none}

        def pass_on(region: int, receivers: Collection[int]) -> None:
            for there, way in ways[region]:
                if there in receivers and (grown := found[there] | carry(way, found[region])) != found[there]:
                    found[there] = grown
                    changed.add(there)

        later = set(ways)
        for stage in self._stages()[:: -1 if backwards else 1]:
            later.difference_update(stage)
            stride = len(stage) if backwards else _STRIDE
            for done in range(0, len(stage), stride or 1):
                part = stage[: done + stride]
                for region in stage[:done]:
                    pass_on(region, part[done:])
                members = set(part)
                while not changed.isdisjoint(part):
                    for region in (*part[::-1], *part):
                        if region in changed:
                            changed.remove(region)
                            charge(budget, found[region])
                            pass_on(region, members)
            for region in stage:
                pass_on(region, later)

    def _stages(self) -> list[list[int]]:
        """The regions, each loop of them together and in the order of discovery, no stage leading to an earlier one."""
        abstraction = self.abstraction
        system_of = {node: place for place, loop in enumerate(abstraction.loops) for node in loop}
        discovered = self._discovery() if system_of else {}
        stages: dict[int, list[int]] = {}
        for node in reversed(abstraction.order):
            stage = stages.setdefault(~system_of[node] if node in system_of else node, [])
            if node in self.graph:
                stage.append(node)
        return [sorted(stage, key=lambda region: discovered.get(region, len(self.of))) for stage in stages.values()]

    def _discovery(self) -> dict[int, int]:
        """When each region is first seen by a reader who keeps everything, and tries the oldest door first."""
        sets, start = self.abstraction.sets, self.of[self.abstraction.program.start]
        seen, held, doors, shut = {start: 0}, 0, deque(self.graph[start]), deque[Crossing]()
        while doors or shut:
            if not doors:
                way = shut.popleft()
            elif (way := doors.popleft()).opens != sets.all and not sets.contains(way.opens, held | way.gain):
                shut.append(way)
                continue
            if way.gain & ~held:  # only then is a shut door worth another try
                held |= way.gain
                doors.extendleft(reversed(shut))
                shut.clear()
            if way.target not in seen:
                seen[way.target] = len(seen)
                doors += self.graph[way.target]
        return seen
