"""Reachability of steps. A cheap exploration reaches most; each of the rest is searched for or proved unreachable."""

from collections.abc import Collection
from contextlib import suppress
from functools import cached_property

import networkx as nx

from gamebook.engine.budget import Budget, BudgetExhausted
from gamebook.engine.flags.sets import FlagSet
from gamebook.engine.machine import SearchNode
from gamebook.engine.proofs.contradictions import is_contradictory
from gamebook.engine.proofs.enumeration import Enumeration
from gamebook.engine.proofs.exploration import Exploration
from gamebook.engine.proofs.inventories import reachable
from gamebook.engine.proofs.random_walks import random_walks
from gamebook.engine.proofs.throws import no_throw_reaches
from gamebook.engine.search.astar import Query
from gamebook.engine.search.refinement import STATES, Found, RefinementSearch
from gamebook.engine.static.dataflow import Dataflow
from gamebook.rules.steps import Enter, Program

Groups = Collection[Collection[int]]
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

    def __init__(self, program: Program, groups: Groups, deferred: Groups = (), flow: Dataflow | None = None) -> None:
        self.program = program
        self.search = RefinementSearch(program, {step for group in (*groups, *deferred) for step in group}, flow)
        self.flow, self.machine = self.search.flow, self.search.machine
        self.budget, self.bounds = Budget(_SEARCHES), self.search.bounds
        self._exploration = Exploration(self.machine, self.search.abstraction)
        self.plays, self.lengths = self._exploration.plays, self._exploration.lengths
        self.ruled_out: set[int] = set()
        self.learn(self.machine.first)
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
        """None where the states are plainly too many, and where the inventories tell all."""
        if self._exploration.has_many_states or (not self.program.slots and self.inventories):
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
        self._exploration.learn(play)

    def _rule_out(self, groups: Groups) -> None:
        abstraction = self.search.abstraction
        wanted = {step for group in groups if not self.happens(group) for step in group}
        self.ruled_out = wanted - abstraction.within_reach()
        self.ruled_out |= {step for step in wanted - self.ruled_out if no_throw_reaches(self.machine, step)}
        if self._goals(groups) and (held := self.inventories):
            self.ruled_out |= {step for step in wanted - self.ruled_out if held[step] == abstraction.sets.none}
        if self._goals(groups) and (states := self.enumeration):
            for play, length in states.plays.values():
                self._exploration.record(play, length)
            if states.is_whole:
                self.ruled_out |= wanted - states.plays.keys()
            if states.is_whole or not self._goals(groups):
                return
            if self.inventories is None:  # where the flags alone are too many, long searches seldom settle anything
                self.budget = Budget(STATES)
            starts = [(play, self.lengths[step]) for step, play in self.plays.items()]
            for play, length in random_walks(self.machine, starts, _ENUMERATION):
                self._exploration.record(play, length)

    def settle(self, groups: Groups) -> None:
        """Search for a play to each of these groups, or for a proof that there is none."""
        rank, size = {step: -place for place, step in enumerate(self.flow.order)}, len(self.program.steps)
        with self.budget.attempt(STATES // 4) as share:
            for step in sorted(self._goals(groups), key=rank.__getitem__):
                if share.left > 0 and is_contradictory(self.bounds, step, share):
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

    @cached_property
    def _distances(self) -> dict[int, int]:
        """The fewest sections on the way to each node, conditions ignored."""
        arcs, steps, start = self.search.abstraction.arcs, self.program.steps, self.program.start
        graph = nx.DiGraph({node: [target for _, target in arcs[node]] for node in arcs})
        found = nx.single_source_dijkstra_path_length(graph, start, weight=lambda a, b, _: isinstance(steps[b], Enter))
        return {node: distance + isinstance(steps[start], Enter) for node, distance in found.items()}
