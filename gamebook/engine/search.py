"""A* over states of play."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from heapq import heappop, heappush

from gamebook.engine.finding.dominance import Frontier
from gamebook.engine.machine import Machine, Move, Trail

# A lower bound on the cost still to come from a step with these flags; None if no goal can be reached.
Estimate = Callable[[int, int], int | None]
_MANY_MOVES = 100


class GaveUp(Exception):
    """The budget ran out before the question was settled."""


@dataclass
class Budget:
    """Work that may still be done. It is counted in states, not seconds, so that answers are repeatable."""

    left: int

    def spend(self, work: int = 1) -> None:
        self.left -= work
        if self.left < 0:
            raise GaveUp

    def paying_for(self, moves: list[Move]) -> list[Move]:
        """A throw with thousands of totals is more than one state's work."""
        if len(moves) > _MANY_MOVES:
            self.spend(len(moves) // 16)
        return moves

    @contextmanager
    def attempt(self, most: int) -> Iterator["Budget"]:
        """A part of this budget, for something worth a try. If the part runs out, the block ends quietly."""
        part = Budget(allowed := min(most, self.left))
        with suppress(GaveUp):
            yield part
        self.left -= allowed - part.left


@dataclass(frozen=True)
class Quest:
    """Reach one of the `goals`, passing no step of `avoid`. Leaving a step costs what `costs` says, else nothing."""

    goals: Collection[int]
    costs: Mapping[int, int]
    avoid: Collection[int] = frozenset()


def cheapest(machine: Machine, quest: Quest, estimate: Estimate | None, budget: Budget) -> Trail | None:
    """A cheapest play to a goal, or None if there is none."""
    budget.spend(len(machine.program.steps) // 8)  # for setting up
    useful = machine.flow.leading_to([goal for goal in quest.goals if goal not in quest.avoid], quest.avoid)
    frontier = Frontier(machine, useful)
    meetings, costs, goals = machine.flow.meetings, quest.costs, frozenset(quest.goals)
    bounds, waiting = [0], {0: [(0, machine.first)] if machine.first.step in useful else []}
    while bounds:
        bound = heappop(bounds)
        stack = waiting.pop(bound)  # depth first among equals, so that a good guess runs straight to the goal
        while stack:
            cost, trail = stack.pop()
            _, step, flags, counters, _ = trail
            if step in goals:
                return trail
            budget.spend(frontier.work())
            if (meetings[step] or step in costs) and not frontier.admits(step, flags, counters, cost):
                continue
            cost += costs.get(step, 0)
            for move in reversed(budget.paying_for(machine.moves(step, flags, counters))):
                rest = None if move[1] not in useful else estimate(move[1], move[2]) if estimate else 0
                if rest is None:
                    continue
                if cost + rest <= bound:
                    stack.append((cost, Trail(*move, trail)))
                    continue
                if cost + rest not in waiting:
                    heappush(bounds, cost + rest)
                waiting.setdefault(cost + rest, []).append((cost, Trail(*move, trail)))
    return None
