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

_THRIFTS = (8, 1)  # how many more sections it would walk to save a point of health
_PATIENCE = 10_000  # states without getting nearer, before it calls a try hopeless


class GreedySearch:
    def __init__(self, machine: Machine, abstraction: FlagAbstraction, query: Query, budget: Budget) -> None:
        self.machine, self.program, self.abstraction, self.query, self.budget = (
            machine,
            machine.program,
            abstraction,
            query,
            budget,
        )
        self.goals = frozenset(query.goals).difference(query.avoid)
        self.useful = machine.flow.leading_to(self.goals, query.avoid)
        self.frontier = ClosedSet(machine, self.useful)
        self.entries = frozenset(self.program.entries.values())

    def plays(self) -> Iterator[SearchNode]:
        """First a play that is sparing of health, then a bolder and shorter one if the hero survives it."""
        with suppress(BudgetExhausted):
            openings = self._openings()
            for thrift in _THRIFTS:
                costs = {step: thrift * amount for step, amount in self.abstraction.drains.items()}
                costs |= dict.fromkeys(self.entries, 1)
                guide = DistanceHeuristic(self.abstraction, replace(self.query, costs=costs), self.budget)
                for opening in openings:
                    if play := self._dash(opening, guide):
                        openings = [opening]
                        yield play
                        break
                else:
                    return

    def _openings(self) -> list[SearchNode]:
        """The best dice with each choice of kit. Each is tried afresh, for a poor one shows too late to turn back."""
        found, seen, stack = [], set(), [self.machine.first]
        while stack:
            self.budget.spend()
            _, step, flags, counters, _ = trail = stack.pop()
            if step in self.useful and (step, flags) not in seen:
                seen.add((step, flags))
                if step in self.entries or step in self.goals:
                    found.append(trail)
                else:
                    stack += [SearchNode(*move, trail) for move in reversed(self.machine.moves(step, flags, counters))]
        return found

    def _dash(self, opening: SearchNode, guide: DistanceHeuristic) -> SearchNode | None:
        """Takes the most promising way out of each section, and turns back only from a dead end.

        A meal, a gamble or any other last resort is left until the way without it has failed.
        """
        steps, join_points, costs = self.program.steps, self.machine.flow.join_points, guide.query.costs
        self.frontier.clear()
        deepest = idle = order = 0
        pending = [(0, 0, 0, 0, 0, opening)]
        while pending and idle < _PATIENCE:
            depth, outlook, resorts, _, cost, trail = heappop(pending)
            _, step, flags, counters, _ = trail
            if step in self.goals:
                return trail
            deepest, idle = (depth, 0) if depth < deepest else (deepest, idle + 1)
            self.budget.spend(self.frontier.work())
            if (join_points[step] or step in self.entries) and not self.frontier.add(step, flags, counters, 0):
                continue
            here, cost, depth = steps[step], cost + costs.get(step, 0), depth - (step in self.entries)
            for move in reversed(self.budget.paying_for(self.machine.moves(step, flags, counters))):
                way, then, held, _ = move
                if then in self.useful and (rest := guide.estimate(then, held)) is not None:
                    used = resorts + (isinstance(here, Decide) and here.options[way].rank > 0)
                    order -= 1
                    heappush(pending, (depth, max(outlook, cost + rest), used, order, cost, SearchNode(*move, trail)))
        return None
