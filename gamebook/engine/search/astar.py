"""A* over states of play."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from heapq import heappop, heappush

from gamebook.engine.budget import Budget
from gamebook.engine.machine import Machine, Trail
from gamebook.engine.search.dominance import Frontier

# A lower bound on the cost still to come from a step with these flags; None if no goal can be reached.
Estimate = Callable[[int, int], int | None]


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
