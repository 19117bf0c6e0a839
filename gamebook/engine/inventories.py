"""Every inventory that the relaxed game can bring to each node, and those of them that can still reach a goal.

An inventory is taken on arriving, before the node's own marks. Flags that are not live there are unconstrained.
"""

from collections.abc import Callable, Collection, Mapping
from itertools import count
from typing import NamedTuple

import networkx as nx

from gamebook.engine.flaggame import FlagGame
from gamebook.engine.flagsets import FlagSet, FlagSets, within_memory
from gamebook.engine.search import Budget
from gamebook.model.expressions import TRUE, Expr

Inventories = dict[int, FlagSet]
_WORK = 400_000
_STRIDE = 4


class Crossing(NamedTuple):
    """An arc of the game, as it acts on inventories. `spent` are the flags that stop mattering along it."""

    sets: FlagSets
    source: int
    target: int
    opens: FlagSet
    gain: int
    lose: int
    spent: int

    @classmethod
    def of(cls, game: FlagGame, source: int, guard: Expr, target: int) -> "Crossing":
        gain, lose = game.marks.get(source, (0, 0))
        spent = (game.flow.live[source] | gain | lose) & ~game.flow.live[target] & game.flags
        return cls(game.sets, source, target, game.sets.where(guard), gain, lose, spent)

    def onward(self, some: FlagSet) -> FlagSet:
        """What these inventories at the source become at the target."""
        some &= self.opens
        some = self.sets.after(some, self.gain, self.lose) if self.gain or self.lose else some
        return self.sets.forget(some, self.spent)

    def back(self, some: FlagSet) -> FlagSet:
        """The inventories at the source that become one of these at the target."""
        return (self.sets.before(some, self.gain, self.lose) if self.gain or self.lose else some) & self.opens


def charge(budget: Budget, some: FlagSet) -> None:
    """Pay for work on a set. Big diagrams are slow to work on, but also to measure."""
    budget.spend(1 if budget.left % 16 else 1 + some.node_count() // 16)


def reachable(game: FlagGame) -> Inventories:
    """For each node, the inventories with which it can be reached. Raises GaveUp if they are too tangled."""
    sets, start = game.sets, game.program.start
    with within_memory():
        regions = _Regions(game, ())
        found = dict.fromkeys(regions.graph, sets.none)
        found[regions.of[start]] = sets.having(0, game.flow.live[start] & game.flags)
        regions.spread(found, Crossing.onward, backwards=False)
    return {node: found[regions.of[node]] for node in game.arcs}


def able_to_reach(
    game: FlagGame, goals: Collection[int], within: Mapping[int, FlagSet], barred: Collection[int] = ()
) -> Inventories:
    """For each node, the inventories of `within` that can reach a goal and pass nothing barred. May raise GaveUp.

    No play may lead out of `within`, as none leads out of what `reachable` gives.
    """
    sets = game.sets
    with within_memory():
        regions = _Regions(game, frozenset(barred))
        found = dict.fromkeys(regions.graph, sets.none)
        found |= {regions.of[goal]: within[goal] for goal in goals if goal in game.arcs and goal not in barred}
        regions.spread(found, lambda way, some: way.back(some) & within[way.source], backwards=True)
    return {node: found[regions.of[node]] for node in game.arcs}


class _Regions:
    """The game with each part in which a reader wanders freely made into one node, named after one of its own."""

    def __init__(self, game: FlagGame, barred: Collection[int]) -> None:
        self.game = game
        arcs = [
            (node, guard, target)
            for node, its_arcs in game.arcs.items()
            for guard, target in its_arcs
            if node not in barred and target not in barred
        ]
        in_loops = set().union(*game.loops).difference(game.marks)
        free = nx.DiGraph((node, target) for node, guard, target in arcs if node in in_loops and guard == TRUE)
        self.of = {node: node for node in game.arcs}
        for part in nx.strongly_connected_components(free):
            self.of |= dict.fromkeys(part, min(part))
        self.graph: dict[int, list[Crossing]] = {region: [] for region in self.of.values()}
        for node, guard, target in dict.fromkeys((self.of[a], guard, self.of[b]) for a, guard, b in arcs):
            if node != target or node in game.marks:
                self.graph[node].append(Crossing.of(game, node, guard, target))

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
        changed = {region for region, some in found.items() if some != self.game.sets.none}

        def sweep(regions: list[int]) -> None:
            for region in regions:
                if region in changed:
                    changed.remove(region)
                    charge(budget, found[region])
                    for there, way in ways[region]:
                        grown = found[there] | carry(way, found[region])
                        if grown != found[there]:
                            found[there] = grown
                            changed.add(there)

        for stage in self._stages()[:: -1 if backwards else 1]:
            for size in count(len(stage) if backwards else _STRIDE, _STRIDE):
                part = stage[:size]
                while not changed.isdisjoint(part):
                    sweep(part[::-1])
                    sweep(part)
                if size >= len(stage):
                    break

    def _stages(self) -> list[list[int]]:
        """The regions, each loop of them together and in the order of discovery, no stage leading to an earlier one."""
        game = self.game
        loop_of = {node: place for place, loop in enumerate(game.loops) for node in loop}
        discovered = self._discovery() if loop_of else {}
        stages: dict[int, list[int]] = {}
        for node in reversed(game.order):
            stage = stages.setdefault(~loop_of[node] if node in loop_of else node, [])
            if self.of[node] == node:
                stage.append(node)
        return [sorted(stage, key=lambda region: discovered.get(region, len(self.of))) for stage in stages.values()]

    def _discovery(self) -> dict[int, int]:
        """When each region is first seen by a reader who keeps everything, and tries the oldest door first."""
        sets, start = self.game.sets, self.of[self.game.program.start]
        seen, held, doors = {start: 0}, 0, list(self.graph[start])
        while doors:
            way = next((way for way in doors if way.opens == sets.all or sets.contains(way.opens, held)), doors[0])
            doors.remove(way)
            held |= way.gain
            if way.target not in seen:
                seen[way.target] = len(seen)
                doors += self.graph[way.target]
        return seen
