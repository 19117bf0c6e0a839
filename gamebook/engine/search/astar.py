"""A* over states of play."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from heapq import heappop, heappush

from gamebook.engine.budget import Budget
from gamebook.engine.machine import Machine, SearchNode, as_node
from gamebook.engine.search.dominance import ClosedSet
from gamebook.engine.search.shortcuts import Shortcuts

# A lower bound on the cost still to come from a step with these flags; None if no goal can be reached.
Estimate = Callable[[int, int], int | None]


@dataclass(frozen=True)
class Query:
    """Reach one of the `goals`, passing no step of `avoid`. Leaving a step costs what `costs` says, else nothing.

    It is known that no real play costs less than `least`, so a search may return any play that costs no more.
    `hint` is a play that may be much like the one that is wanted.
    """

    goals: Collection[int]
    costs: Mapping[int, int]
    avoid: Collection[int] = frozenset()
    least: int = 0
    hint: SearchNode | None = None

    def cost(self, steps: Iterable[int]) -> int:
        """What it costs to reach the last of these steps, by the others."""
        return sum(self.costs.get(step, 0) for step in list(steps)[:-1])


def astar(machine: Machine, query: Query, estimate: Estimate | None, budget: Budget) -> SearchNode | None:
    """The last node of a cheapest play to a goal, or None if there is none. Raises BudgetExhausted.

    A* (Hart, Nilsson and Raphael, 1968) with a bucket queue and dominance pruning. `estimate` must be admissible.
    """
    budget.spend(len(machine.program.steps) // 8)  # for setting up
    useful = machine.flow.leading_to([goal for goal in query.goals if goal not in query.avoid], query.avoid)
    closed = ClosedSet(machine, useful)
    join_points, costs, goals = machine.flow.join_points, query.costs, frozenset(query.goals)
    is_exact = machine.tracked == machine.formulas.everything
    shortcuts = None if is_exact else Shortcuts(machine, useful, {*goals, *costs})
    moves = shortcuts.moves if shortcuts else machine.moves
    bounds, buckets = [query.least], {query.least: [(0, machine.first)] if machine.first.step in useful else []}
    while bounds:
        bound = heappop(bounds)
        stack = buckets.pop(bound)  # depth first among equals, so that an exact heuristic runs straight to the goal
        while stack:
            cost, node = stack.pop()
            _, step, flags, counters, _ = node
            if step in goals:
                return shortcuts.replayed(at[:2] for at in node.from_start()[1:]) if shortcuts else node
            budget.spend(closed.work())
            if (shortcuts or join_points[step] or step in costs) and not closed.add(step, flags, counters, cost):
                continue
            cost += costs.get(step, 0)
            for move in reversed(budget.paying_for(moves(step, flags, counters))):
                rest = None if move[1] not in useful else estimate(move[1], move[2]) if estimate else 0
                if rest is None:
                    continue
                after = cost, as_node((*move, node))
                if cost + rest <= bound:
                    stack.append(after)
                    continue
                if cost + rest not in buckets:
                    heappush(bounds, cost + rest)
                buckets.setdefault(cost + rest, []).append(after)
    return None
