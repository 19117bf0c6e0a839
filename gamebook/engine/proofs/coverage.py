"""Reachability of steps. A cheap exploration reaches most; each of the rest is searched for or proved unreachable."""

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
from gamebook.engine.proofs.contradictions import is_contradictory
from gamebook.engine.proofs.enumeration import Enumeration
from gamebook.engine.proofs.inventories import reachable
from gamebook.engine.proofs.random_walks import random_walks
from gamebook.engine.proofs.throws import no_throw_reaches
from gamebook.engine.search.astar import Query
from gamebook.engine.search.refinement import STATES, Found, RefinementSearch
from gamebook.engine.static.intervals import Bounds
from gamebook.model.expressions import Rational
from gamebook.model.statements import Fight
from gamebook.rules.assembler import initial_of
from gamebook.rules.steps import Decide, Enter, Program, Throw
from gamebook.support import limits

Groups = Collection[Collection[int]]
_RETURNS_IN_A_VISIT = 24
_RETURNS_ONCE_KNOWN = 3  # once a way out is found
_TOTALS_IN_A_VISIT = 1_000  # of one throw: every mix of many throws would be too many
_VISITS_TO_A_SECTION = 40
_SEARCHES = 4 * STATES
_ENUMERATION = STATES
_LOCAL_WORK = 40_000
_LEAST_WORK = 50_000


class Coverage:
    """Decides, for each of the `groups` of steps, whether some play reaches any step in it.

    `plays` has a play to each step that is known to be reachable, and `lengths` the sections that it reads. `ruled_out`
    are the steps proved unreachable. A step in neither is undecided. The `deferred` groups get only the proofs that
    cost little, until they are given to `settle`.
    """

    def __init__(self, program: Program, groups: Groups, deferred: Groups = ()) -> None:
        self.program = program
        self.search = RefinementSearch(program, {step for group in (*groups, *deferred) for step in group})
        self.flow, self.machine = self.search.flow, self.search.machine
        self.budget, self._bounds = Budget(_SEARCHES), Bounds(program)
        self.plays: dict[int, SearchNode] = {}
        self.ruled_out: set[int] = set()
        self.lengths: dict[int, int] = {}
        self._arrivals: dict[int, tuple[int, int, int, int]] = {}
        self._health = [
            (program.slots[counter.name], program.slots[initial_of(counter.name).name])
            for counter in program.book.counters
            if counter.fatal
        ]
        self._explore(self.machine.first, 0)
        self._rule_out([*groups, *deferred])
        self.settle(groups)

    @cached_property
    def inventories(self) -> dict[int, FlagSet] | None:
        """What a reader can hold at each node of the flag abstraction; None if that is too much to work out."""
        with suppress(BudgetExhausted):
            return reachable(self.search.abstraction)
        return None

    @cached_property
    def enumeration(self) -> Enumeration | None:
        """None for a book with a hero's stats, whose states are too many, and where the inventories tell all."""
        if self.program.book.rules or (not self.program.slots and self.inventories):
            return None
        return Enumeration(self.machine, Budget(_ENUMERATION))

    def happens(self, group: Collection[int]) -> bool | None:
        """Whether a play reaches a step of the group; None if that is undecided."""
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
        """Record each step of a play as reached, and explore on from its end."""
        self._explore(play, self._record_all(play))

    def _rule_out(self, groups: Groups) -> None:
        abstraction = self.search.abstraction
        wanted = {step for group in groups if not self.happens(group) for step in group}
        self.ruled_out = wanted - abstraction.within_reach()
        self.ruled_out |= {step for step in wanted - self.ruled_out if no_throw_reaches(self.machine, step)}
        if self._goals(groups) and (held := self.inventories):
            self.ruled_out |= {step for step in wanted - self.ruled_out if held[step] == abstraction.sets.none}
        if self._goals(groups) and (states := self.enumeration):
            for play, length in states.plays.values():
                self._record(play, length)
            if states.is_whole:
                self.ruled_out |= wanted - states.plays.keys()
                return
            if self.inventories is None:  # where the flags alone are too many, long searches seldom settle anything
                self.budget = Budget(STATES)
            starts = [(play, self.lengths[step]) for step, play in self.plays.items()]
            for play, length in random_walks(self.machine, starts, _ENUMERATION):
                self._record(play, length)

    def settle(self, groups: Groups) -> None:
        """Search for a play to each of these groups, or for a proof that there is none."""
        rank, size = {step: -place for place, step in enumerate(self.flow.order)}, len(self.program.steps)
        with self.budget.attempt(STATES // 4) as share:
            for step in sorted(self._goals(groups), key=rank.__getitem__):
                if share.left > 0 and is_contradictory(self._bounds, step, share):
                    self.ruled_out.add(step)
        undecided = [group for group in groups if self.happens(group) is None]
        undecided.sort(key=lambda group: min(rank[step] for step in self._goals([group])))
        self._vary_plays(undecided, min(_LOCAL_WORK, 4 * size), min(STATES, 100 * size))
        self._prove(undecided)
        self._vary_plays(undecided, min(STATES // 4, 12 * size), min(STATES // 2, 24 * size))

    def _goals(self, groups: Groups) -> set[int]:
        return {step for group in groups if self.happens(group) is None for step in group} - self.ruled_out

    def _prove(self, groups: list[Collection[int]]) -> None:
        """One search for all is quickest. If it gives up, each half gets a smaller one, the earlier half first."""
        batches, given_up, open_to = [(groups, STATES // 4)], set[int](), set(self.search.abstraction.arcs)
        while batches and self.budget.left > 0:
            batch, work = batches.pop()
            batch = [group for group in batch if self.happens(group) is None and not open_to.isdisjoint(group)]
            if not (goals := self._goals(batch)):
                continue
            with self.budget.attempt(work) as share:
                self._note(goals, self.search.prove(self._query(goals), share))
                batches.append((batch, work))
                continue
            if middle := len(batch) // 2:
                batches += [(half, max(work // 2, _LEAST_WORK)) for half in (batch[middle:], batch[:middle])]
            else:  # what lies only beyond it is no easier
                given_up |= goals
                open_to = self.search.abstraction.within_reach(given_up)

    def _vary_plays(self, groups: Groups, each: int, in_all: int) -> None:
        """A local search for each group that a known play comes to within a step."""
        before = self.program.predecessors
        with self.budget.attempt(in_all) as budget:
            for group in groups:
                goals = self._goals([group])
                if budget.left > 0 and any(earlier in self.plays for step in goals for earlier in before[step]):
                    with budget.attempt(each) as share:
                        self._note(goals, self.search.any_play(self._query(goals), share))

    def _note(self, goals: set[int], play: SearchNode | None) -> None:
        if play:
            self.learn(play)
        else:
            self.ruled_out |= goals

    def _query(self, goals: set[int]) -> Query:
        return Query(goals, {}, hint=self._play_towards(goals))

    def _play_towards(self, goals: Collection[int]) -> SearchNode | None:
        """The known play that ends the fewest steps before a goal."""
        pending, seen = sorted(goals), set(goals)
        for step in pending:
            if step in self.plays:
                return self.plays[step]
            earlier = [at for at in self.program.predecessors[step] if at not in seen]
            seen.update(earlier)
            pending += earlier
        return None

    def _record_all(self, play: SearchNode) -> int:
        length = 0
        for at in play.from_start():
            length += isinstance(self.program.steps[at.step], Enter)
            self._record(at, length)
        return length - isinstance(self.program.steps[play.step], Enter)

    def _record(self, node: SearchNode, length: int) -> None:
        if length < self.lengths.get(node.step, length + 1):
            self.plays[node.step], self.lengths[node.step] = node, length

    def _explore(self, first: SearchNode, length: int) -> None:
        """Novelty search from `first`: enter a section again only with a new flag value or by a shorter play."""
        order = count()
        pending = [(0, 0, length, next(order), first)]
        while pending:
            *_, length, _, node = heappop(pending)
            if isinstance(self.program.steps[node.step], Enter):
                length += 1
                if node is not first and not self._is_new(node, length):
                    continue
            for after in self._visit(node, length):
                held = (after.flags & self.flow.live[after.step]).bit_count()
                heappush(pending, (self._depths[after.step], -held, length, next(order), after))

    def _is_new(self, node: SearchNode, length: int) -> bool:
        live = self.flow.live[node.step] & self.search.abstraction.flags
        before = self._arrivals.get(node.step, (0, 0, length + 1, 0))
        now = before[0] | node.flags & live, before[1] | ~node.flags & live, min(before[2], length)
        if now == before[:3] or (before[3] >= _VISITS_TO_A_SECTION and length >= before[2]):
            return False
        self._arrivals[node.step] = (*now, before[3] + 1)
        return True

    def _visit(self, first: SearchNode, length: int) -> Iterator[SearchNode]:
        """Record the steps of one section. Return, for each exit, the healthiest of the first few plays to it."""
        steps, before, flags = self.program.steps, self.program.predecessors, self.search.abstraction.flags
        exits: dict[tuple[int, int], SearchNode] = {}
        returns: Counter[int] = Counter()
        met: dict[int, tuple[int, int]] = {}  # at each join, the flags seen held and those seen not held
        thrown: Counter[int] = Counter()
        stack, is_known = [first], self._arrivals.get(first.step, (0,))[-1] > 1
        while stack:
            node = stack.pop()
            step = steps[node.step]
            if isinstance(step, Enter) and node is not first:
                key = node.step, node.flags & flags & self.flow.live[node.step]
                if key not in exits or self._wounds(node) < self._wounds(exits[key]):
                    exits[key] = node
                continue
            if len(before[node.step]) > 1:
                live, (held, lacked) = self.flow.live[node.step] & flags, met.get(node.step, (0, 0))
                met[node.step] = held | node.flags & live, lacked | ~node.flags & live
                returns[node.step] += met[node.step] == (held, lacked)
                most = max(_RETURNS_IN_A_VISIT, len(step.exits))  # a long table needs a roll for each of its rows
                if exits and is_known and (isinstance(step.source, Fight) or not self.program.book.rules):
                    most = _RETURNS_ONCE_KNOWN
                if met[node.step] == (held, lacked) and returns[node.step] > most:
                    continue
            if thrown[node.step] > _TOTALS_IN_A_VISIT:
                continue
            self._record(node, length)
            moves = self.machine.moves(*node[1:4])
            if isinstance(step, Throw):
                moves = [*moves[: -1 : 1 + (len(moves) - 1) // limits.DIE_SIDES], moves[-1]]
                thrown[node.step] += len(moves)
            if isinstance(step, Decide) and step.is_optional_help and length > 1 and not self._wounds(node):
                moves = moves[:1]
            elif isinstance(step, Throw) and step.section is None:
                moves = [*moves[1:], moves[0]]  # a hero just short of the best can both pass a test and fail it
            stack += [SearchNode(*move, node) for move in reversed(moves)]
        return iter(exits.values())

    def _wounds(self, node: SearchNode) -> Rational:
        """How far the hero is below half health."""
        return sum([max(0, node.counters[full] // 2 - node.counters[now]) for now, full in self._health])

    @cached_property
    def _depths(self) -> dict[int, int]:
        """The rank of each node's SCC in a topological order."""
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
