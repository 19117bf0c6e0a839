"""Looks for any real play to a goal, where a cheapest one is too hard to find. What it misses may still exist."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from heapq import heappop, heappush

from gamebook.engine.budget import Budget, BudgetExhausted
from gamebook.engine.flags.abstraction import FlagAbstraction
from gamebook.engine.machine import Machine, SearchNode
from gamebook.engine.search.astar import Query
from gamebook.engine.search.dominance import ClosedSet
from gamebook.engine.search.heuristic import DistanceHeuristic
from gamebook.rules.steps import Decide

_DAMAGE_WEIGHTS = (8, 1)  # the cost of a point of health, in sections
_SET_UP_WORK = 40_000
_MOST_STALLED = 10_000  # states expanded without getting deeper, before an attempt is abandoned


class GreedySearch:
    """Heuristic depth-first search with backtracking. It is neither optimal nor complete."""

    def __init__(self, machine: Machine, abstraction: FlagAbstraction, query: Query, budget: Budget) -> None:
        self.machine, self.program, self.abstraction = machine, machine.program, abstraction
        self.query, self.budget = query, budget
        self.goals = frozenset(query.goals).difference(query.avoid)
        self.useful = machine.flow.leading_to(self.goals, query.avoid)
        self.closed = ClosedSet(machine, self.useful)
        self.entries = frozenset(self.program.entries.values())

    def plays(self) -> Iterator[SearchNode]:
        """Up to two plays: one that spares health, then a shorter, riskier one. Stops when the budget is spent."""
        with suppress(BudgetExhausted):
            starts: list[SearchNode] = []
            with self.budget.attempt(_SET_UP_WORK) as share:
                starts += self._starts(share)
            for weight in _DAMAGE_WEIGHTS:
                costs = {step: weight * amount for step, amount in self.abstraction.damage.items()}
                costs |= dict.fromkeys(self.entries, 1)
                heuristic = DistanceHeuristic(self.abstraction, replace(self.query, costs=costs), self.budget)
                for start in starts:
                    if play := self._descend(start, heuristic):
                        starts = [start]
                        yield play
                        break
                else:
                    return

    def _starts(self, budget: Budget) -> Iterator[SearchNode]:
        """The states after set-up: the best dice with each choice of items. A poor one fails too late to undo."""
        seen, stack = set(), [self.machine.first]
        while stack:
            budget.spend()
            _, step, flags, _, _ = node = stack.pop()
            if step in self.useful and (step, flags) not in seen:
                seen.add((step, flags))
                if step in self.entries or step in self.goals:
                    yield node
                else:
                    stack += reversed(self.machine.successors(node))

    def _descend(self, start: SearchNode, heuristic: DistanceHeuristic) -> SearchNode | None:
        """A play from `start` to a goal, or None. Takes each section's best exit; backtracks only from a dead end.

        An option of higher rank, such as a meal, is tried only after the path without it has failed.
        """
        steps, join_points, costs = self.program.steps, self.machine.flow.join_points, heuristic.query.costs
        self.closed.clear()
        deepest = stalled = order = 0
        pending = [(0, 0, 0, 0, 0, start)]
        while pending and stalled < _MOST_STALLED:
            depth, bound, fallbacks, _, cost, node = heappop(pending)
            _, step, flags, counters, _ = node
            if step in self.goals:
                return node
            deepest, stalled = (depth, 0) if depth < deepest else (deepest, stalled + 1)
            self.budget.spend(self.closed.work())
            if (join_points[step] or step in self.entries) and not self.closed.add(step, flags, counters, 0):
                continue
            here, cost, depth = steps[step], cost + costs.get(step, 0), depth - (step in self.entries)
            for move in reversed(self.budget.paying_for(self.machine.moves(step, flags, counters))):
                edge, then, held, _ = move
                if then in self.useful and (rest := heuristic.estimate(then, held)) is not None:
                    used = fallbacks + (isinstance(here, Decide) and here.options[edge].rank > 0)
                    order -= 1
                    heappush(pending, (depth, max(bound, cost + rest), used, order, cost, SearchNode(*move, node)))
        return None
