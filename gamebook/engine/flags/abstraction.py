"""The relaxed game, in which dice and counters fall at will and only the flags are real.

It is small, every real play is one of its plays, and so what it cannot do is proved impossible.
"""

from collections.abc import Collection, Iterator
from functools import cached_property
from heapq import heappop, heappush

import networkx as nx

from gamebook.engine.flags.sets import FlagSet, FlagSets
from gamebook.engine.static.action_flags import action_only_flags
from gamebook.engine.static.dataflow import Dataflow
from gamebook.engine.static.formulas import Formula
from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.rules.steps import Assign, Mark, is_never
from gamebook.support.graphs import postorder

# An arc's guard and source, and the flags that are surely held and surely not held along it.
_WayBack = tuple[FlagSet, int, int, int]


class FlagAbstraction:
    """A graph over the steps that matter to it: the `landmarks`, and those that change or test a flag.

    `arcs` gives each node's ways on, with their guards; `marks` what it gains and loses first; `drains` the health
    that it takes, as a guess of 1 where that is not fixed.
    `waypoints` are the nodes by which a real play can follow a relaxed one.
    """

    def __init__(self, flow: Dataflow, landmarks: Collection[int]) -> None:
        self.flow, self.program = flow, flow.program
        self.sets = FlagSets(self.program)
        self.flags = flow.formulas.all_flags & ~sum(
            self.program.flags[name] for name in action_only_flags(self.program.book)
        )
        self.marks: dict[int, tuple[int, int]] = {}
        self._forks: set[int] = set()
        self.drains: dict[int, int] = {}
        fatal = {counter.name for counter in self.program.book.counters if counter.fatal}
        for index in flow.order:
            step = self.program.steps[index]
            if isinstance(step, Mark):
                matter = self.flags & flow.live[step.exits[0]]
                if (step.gain | step.lose) & matter:
                    self.marks[index] = step.gain & matter, step.lose & matter
            elif flow.tested[index] & self.flags:
                self._forks.add(index)
            elif isinstance(step, Assign) and isinstance(change := step.source, s.Change):
                amount = int(change.value.value) if isinstance(change.value, e.Number) else 1
                is_health = change.counter.name in fatal and step.slot == self.program.slots.get(change.counter.name)
                if is_health and change.operator == "-=" and amount > 0:
                    self.drains[index] = amount
        self.waypoints = {*landmarks, *self.marks}
        self._nodes = {self.program.start, *self.waypoints, *self._forks, *self.drains}
        self._ways_back: tuple[int, dict[int, list[_WayBack]]] | None = None
        self._beyond: dict[int, list[int]] = {}
        self.arcs: dict[int, list[tuple[e.Expr, int]]] = {}
        self.order = postorder(self.program.start, self._explore)

    @cached_property
    def arcs_into(self) -> dict[int, list[tuple[e.Expr, int]]]:
        into: dict[int, list[tuple[e.Expr, int]]] = {node: [] for node in self.arcs}
        for node, arcs in self.arcs.items():
            for guard, target in arcs:
                into[target].append((guard, node))
        return into

    @cached_property
    def loops(self) -> list[set[int]]:
        graph = nx.DiGraph((node, target) for node, arcs in self.arcs.items() for _, target in arcs)
        return [
            part for part in nx.strongly_connected_components(graph) if len(part) > 1 or graph.has_edge(*part, *part)
        ]

    @cached_property
    def may_hold(self) -> dict[int, int]:
        """For each node, the flags that can have been gained on the way to it."""
        held = dict.fromkeys(self.order, 0)
        pending = list(range(-len(self.order) + 1, 1))
        rank = {node: -place for place, node in enumerate(self.order)}
        queued = set(self.order)
        while pending:
            queued.remove(node := self.order[-heappop(pending)])
            onward = held[node] | self.marks.get(node, (0, 0))[0]
            for _, target in self.arcs[node]:
                if onward & ~held[target]:
                    held[target] |= onward
                    if target not in queued:
                        queued.add(target)
                        heappush(pending, rank[target])
        return held

    def ways_back(self, followed: int) -> dict[int, list[_WayBack]]:
        """The arcs into each node, as they act on the `followed` flags. Most quests follow the same ones."""
        if self._ways_back is None or self._ways_back[0] != followed:
            into = self.arcs_into
            self._ways_back = followed, {n: [self._way_back(n, *arc, followed) for arc in into[n]] for n in into}
        return self._ways_back[1]

    def _way_back(self, node: int, guard: e.Expr, source: int, followed: int) -> _WayBack:
        """Ruling out the flags that cannot be held yet keeps the sets as small in a long book as in a short one."""
        formulas = self.flow.formulas
        gain, lose = self.marks.get(source, (0, 0))
        too_early = (self.may_hold[node] & self.flow.live[node] | formulas.reads(guard)) & ~self.may_hold[source]
        lose |= too_early & ~gain
        return self.sets.where(formulas.weaken(guard, followed)), source, gain & followed, lose & followed

    def within_reach(self, avoid: Collection[int] = (), banned: int = 0) -> set[int]:
        """Walk everywhere, collect, repeat, as if nothing were lost or cursed. No play gets anywhere else."""
        held, seen = 0, {self.program.start}
        pending = [self.program.start]
        shut: list[tuple[Formula | None, int]] = []
        while pending:
            while pending:
                node = pending.pop()
                held |= self.marks.get(node, (0, 0))[0] & ~banned
                for opens, target in self._hopeful_arcs[node]:
                    if target not in seen and target not in avoid:
                        if opens is None or opens(held, ()):
                            seen.add(target)
                            pending.append(target)
                        else:
                            shut.append((opens, target))
            shut = [(opens, target) for opens, target in shut if target not in seen]
            pending = list({target for opens, target in shut if opens and opens(held, ())})
            seen.update(pending)
        return seen

    @cached_property
    def _hopeful_arcs(self) -> dict[int, list[tuple[Formula | None, int]]]:
        def opener(guard: e.Expr) -> Formula | None:
            hope = hopeful(guard)
            return None if hope == e.TRUE else self.flow.formulas.compile(hope)

        return {node: [(opener(guard), target) for guard, target in arcs] for node, arcs in self.arcs.items()}

    def _explore(self, node: int) -> Iterator[int]:
        exits = self.program.steps[node].exits
        written = self.flow.guards[node] if len(exits) != 1 else [e.TRUE]  # a lone way on is tested before it
        guards = [self.flow.formulas.weaken(guard, self.flags) for guard in written]
        self.arcs[node] = [
            (guard, target)
            for guard, following in zip(guards, exits, strict=True)
            if not is_never(guard)
            for target in self._nodes_beyond(following)
        ]
        return (target for _, target in self.arcs[node])

    def _nodes_beyond(self, first: int) -> list[int]:
        """The first nodes on each way on from a step."""
        if first in self._nodes:
            return [first]
        if first not in self._beyond:
            found, seen, pending = [], set(), [first]
            while pending:
                index = pending.pop()
                if index not in seen:
                    seen.add(index)
                    exits = self.program.steps[index].exits
                    if index in self._nodes:
                        found.append(index)
                    elif len(exits) == 1:
                        pending.append(exits[0])
                    else:
                        ways = zip(exits, self.flow.guards[index], strict=True)
                        pending += reversed([then for then, guard in ways if not is_never(guard)])
            self._beyond[first] = found
        return self._beyond[first]


def hopeful(guard: e.Expr, wanted: bool = True) -> e.Expr:
    """The guard with all but its plain demands for flags taken as met."""
    if isinstance(guard, e.Op) and guard.op in e.LOGIC:
        return e.apply(guard.op, *[hopeful(arg, wanted != (guard.op == "not")) for arg in guard.args])
    if isinstance(guard, e.Number) or (isinstance(guard, e.Flag) and wanted):
        return guard
    return e.TRUE if wanted else e.FALSE
