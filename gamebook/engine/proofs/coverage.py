"""Which steps some play reaches: most are met on a quick tour, and the rest are searched for or ruled out."""

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cached_property
from heapq import heappop, heappush
from itertools import count

import networkx as nx

from gamebook.engine.budget import Budget, BudgetExhausted
from gamebook.engine.flags.sets import FlagSet
from gamebook.engine.machine import SearchNode
from gamebook.engine.proofs.inventories import reachable
from gamebook.engine.proofs.throws import no_throw_reaches
from gamebook.engine.search.astar import Query
from gamebook.engine.search.refinement import STATES, Found, RefinementSearch
from gamebook.model.expressions import Rational
from gamebook.rules.assembler import initial_of
from gamebook.rules.steps import Decide, Enter, Program, Throw
from gamebook.support import limits

_RETURNS_IN_A_VISIT = 24
_TOTALS_IN_A_VISIT = 1_000  # of one throw: every mix of many throws would be too many
_VISITS_TO_A_SECTION = 40
_SEARCHES = 4 * STATES


class Coverage:
    """Each `group` of steps is one thing that may happen, at any of them.

    `plays` has a play to each step that is known to be reached, and `lengths` the sections that it reads.
    `ruled_out` are the steps that provably are not.
    """

    def __init__(self, program: Program, groups: Collection[Collection[int]]) -> None:
        self.program = program
        self.search = RefinementSearch(program, {step for group in groups for step in group})
        self.flow, self.machine = self.search.flow, self.search.machine
        self.budget = Budget(_SEARCHES)
        self.plays: dict[int, SearchNode] = {}
        self.ruled_out: set[int] = set()
        self.lengths: dict[int, int] = {}
        self._arrivals: dict[int, tuple[int, int, int, int]] = {}
        self._health = [
            (program.slots[counter.name], program.slots[initial_of(counter.name).name])
            for counter in program.book.counters
            if counter.fatal
        ]
        self._tour(self.machine.first, 0)
        self._settle(groups)

    @cached_property
    def inventories(self) -> dict[int, FlagSet] | None:
        """What a reader can hold at each node of the flag abstraction; None if that is too much to work out."""
        with suppress(BudgetExhausted):
            return reachable(self.search.abstraction)
        return None

    def happens(self, group: Collection[int]) -> bool | None:
        """None if the search gave up."""
        if any(step in self.plays for step in group):
            return True
        return False if self.ruled_out.issuperset(group) else None

    def nearest(self, steps: Collection[int]) -> int:
        """Of these steps, the one with the shortest play in `plays`."""
        return min((step for step in steps if step in self.plays), key=self.lengths.__getitem__)

    def shortest(self, group: Collection[int]) -> Found:
        """A shortest play to a step of one of the groups, which a play is known to reach."""
        known = self.nearest(group)
        if self.lengths[known] > min(self._distances[step] for step in group if step in self._distances):
            with suppress(BudgetExhausted):
                query = Query(group, dict.fromkeys(self.program.entries.values(), 1))
                return Found(self.search.prove(query, self.budget), True)
            return Found(self.plays[known], False)
        return Found(self.plays[known], True)

    def learn(self, play: SearchNode) -> None:
        """Record a play, and read on from its end."""
        self._tour(play, self._record_all(play))

    def _settle(self, groups: Collection[Collection[int]]) -> None:
        abstraction = self.search.abstraction
        wanted = {step for group in groups if not self.happens(group) for step in group}
        self.ruled_out = wanted - abstraction.within_reach()
        self.ruled_out |= {step for step in wanted - self.ruled_out if no_throw_reaches(self.machine, step)}
        if wanted - self.ruled_out and (held := self.inventories):
            self.ruled_out |= {step for step in wanted - self.ruled_out if held[step] == abstraction.sets.none}
        # One search for all that are left is quickest. If it gives up, each half gets a search of its own.
        batches = [list(groups)]
        while batches and self.budget.left > 0:
            batch = [group for group in batches.pop() if self.happens(group) is None]
            goals = {step for group in batch for step in group} - self.ruled_out
            if not goals:
                continue
            with self.budget.attempt(STATES // 4) as share:
                if play := self.search.prove(Query(goals, {}), share):
                    self.learn(play)
                    batches.append(batch)
                else:
                    self.ruled_out |= goals
                continue
            batches += [batch[::2], batch[1::2]] if len(batch) > 1 else []

    def _record_all(self, play: SearchNode) -> int:
        length = 0
        for at in play.from_start():
            length += isinstance(self.program.steps[at.step], Enter)
            self._record(at, length)
        return length - isinstance(self.program.steps[play.step], Enter)

    def _record(self, trail: SearchNode, length: int) -> None:
        if length < self.lengths.get(trail.step, length + 1):
            self.plays[trail.step], self.lengths[trail.step] = trail, length

    def _tour(self, first: SearchNode, length: int) -> None:
        """Read on from here, entering a section again only with something new to show there."""
        order = count()
        pending = [(0, 0, length, next(order), first)]
        while pending:
            *_, length, _, trail = heappop(pending)
            if isinstance(self.program.steps[trail.step], Enter):
                length += 1
                if trail is not first and not self._is_new(trail, length):
                    continue
            for after in self._visit(trail, length):
                hoard = (after.flags & self.flow.live[after.step]).bit_count()
                heappush(pending, (self._depths[after.step], -hoard, length, next(order), after))

    def _is_new(self, trail: SearchNode, length: int) -> bool:
        live = self.flow.live[trail.step] & self.search.abstraction.flags
        before = self._arrivals.get(trail.step, (0, 0, length + 1, 0))
        now = before[0] | trail.flags & live, before[1] | ~trail.flags & live, min(before[2], length)
        if now == before[:3] or (before[3] >= _VISITS_TO_A_SECTION and length >= before[2]):
            return False
        self._arrivals[trail.step] = (*now, before[3] + 1)
        return True

    def _visit(self, first: SearchNode, length: int) -> Iterator[SearchNode]:
        """For each way on to another section, the healthiest of the first few plays that take it."""
        steps, before, flags = self.program.steps, self.program.predecessors, self.search.abstraction.flags
        exits: dict[tuple[int, int], SearchNode] = {}
        returns: Counter[tuple[int, int]] = Counter()
        thrown: Counter[int] = Counter()
        stack = [first]
        while stack:
            trail = stack.pop()
            step = steps[trail.step]
            if isinstance(step, Enter) and trail is not first:
                key = trail.step, trail.flags & flags & self.flow.live[trail.step]
                if key not in exits or self._wounds(trail) < self._wounds(exits[key]):
                    exits[key] = trail
                continue
            if len(before[trail.step]) > 1:
                returns[trail.step, trail.flags] += 1
                returns[trail.step, -1] += 1
                most = max(_RETURNS_IN_A_VISIT, len(step.exits))  # a long table needs a roll for each of its rows
                if returns[trail.step, -1] > most * _RETURNS_IN_A_VISIT or returns[trail.step, trail.flags] > most:
                    continue
            if thrown[trail.step] > _TOTALS_IN_A_VISIT:
                continue
            self._record(trail, length)
            moves = self.machine.moves(*trail[1:4])
            if isinstance(step, Throw):
                moves = [*moves[: -1 : 1 + (len(moves) - 1) // limits.DIE_SIDES], moves[-1]]
                thrown[trail.step] += len(moves)
            if isinstance(step, Decide) and step.kind in ("action", "luck") and length > 1 and not self._wounds(trail):
                moves = moves[:1]
            elif isinstance(step, Throw) and step.section is None:
                moves = [*moves[1:], moves[0]]  # a hero just short of the best can both pass a test and fail it
            stack += [SearchNode(*move, trail) for move in reversed(moves)]
        return iter(exits.values())

    def _wounds(self, trail: SearchNode) -> Rational:
        """How far the hero is below half health."""
        return sum([max(0, trail.counters[full] // 2 - trail.counters[now]) for now, full in self._health])

    @cached_property
    def _depths(self) -> dict[int, int]:
        """Rises along the book, and is level within a loop."""
        arcs = self.search.abstraction.arcs
        parts = nx.condensation(nx.DiGraph({node: [target for _, target in arcs[node]] for node in arcs}))
        ranks = {part: rank for rank, part in enumerate(nx.topological_sort(parts))}
        return {node: ranks[part] for node, part in parts.graph["mapping"].items()}

    @cached_property
    def _distances(self) -> dict[int, int]:
        """The fewest sections on the way to each node, conditions ignored."""
        arcs, steps, start = self.search.abstraction.arcs, self.program.steps, self.program.start
        graph = nx.DiGraph({node: [target for _, target in arcs[node]] for node in arcs})
        found = nx.single_source_dijkstra_path_length(graph, start, weight=lambda a, b, _: isinstance(steps[b], Enter))
        return {node: distance + isinstance(steps[start], Enter) for node, distance in found.items()}
