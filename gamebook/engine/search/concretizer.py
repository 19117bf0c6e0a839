"""The concretization step of abstraction refinement: tests whether an abstract plan is a real play."""

from collections.abc import Collection, Sequence
from functools import cache

from gamebook.engine.budget import Budget
from gamebook.engine.machine import Machine, SearchNode
from gamebook.engine.static.formulas import Counters
from gamebook.rules.steps import is_never

# Waypoints in order, each with the counters that the planning kept, if any.
Plan = Sequence[tuple[int, Counters | None]]
_TRIES_PER_WAYPOINT = 4000


class Concretizer:
    """Searches depth first, with real dice and counters, from each waypoint of a plan to the next."""

    def __init__(self, machine: Machine, waypoints: Collection[int]) -> None:
        self.machine, self.flow, self.waypoints = machine, machine.flow, waypoints
        self._distances_to = cache(lambda waypoint: self.flow.leading_to([waypoint], waypoints))
        self._slots = cache(self.flow.formulas.slots_in)

    def concretize(self, plan: Plan, planned: int, budget: Budget) -> SearchNode | int:
        """A play through exactly the plan's waypoints, in which the `planned` counters have the plan's values.

        If none is found, the mask of the variables that blocked it, which may be 0. Raises BudgetExhausted.
        """
        machine, live, join_points = self.machine, self.flow.live, self.flow.join_points
        stack = [(0, machine.first)]
        seen = set()
        furthest, tries, blame, suspects = 0, 0, 0, 0
        while stack and tries < _TRIES_PER_WAYPOINT:
            position, node = stack.pop()
            _, step, flags, counters, _ = node
            tries += 1
            budget.spend()
            if step in self.waypoints:
                expected = plan[position][1]
                if expected and any(counters[i] != expected[i] for i in self._slots(live[step] & planned)):
                    continue
                position += 1
                if position == len(plan):
                    return node
                if position > furthest:
                    furthest, tries, blame, suspects = position, 0, 0, 0
            if join_points[step]:
                key = position, step, flags & live[step], *[counters[slot] for slot in self._slots(live[step])]
                if key in seen:
                    continue
                seen.add(key)
            useful = self._distances_to(plan[position][0])
            moves = [move for move in budget.paying_for(machine.moves(step, flags, counters)) if move[1] in useful]
            if getattr(machine.program.steps[step], "kind", None) == "escape":  # if the reader must flee, flee at once
                moves.sort(key=lambda move: useful[move[1]])
            if position == furthest and self.flow.tested[step] & ~planned:
                blocking = self._blocking(step, useful, {move[0] for move in moves}) & ~planned
                suspects |= blocking
                blame = blame or (0 if moves else blocking)
            stack += [(position, SearchNode(*move, node)) for move in reversed(moves)]
        return blame or suspects

    def _blocking(self, step: int, useful: Collection[int], open_edges: set[int]) -> int:
        """The variables read by the guards of the closed exits that lead to a `useful` step."""
        mask = 0
        for edge, guard in enumerate(self.flow.guards[step]):
            if edge not in open_edges and self.flow.program.steps[step].exits[edge] in useful and not is_never(guard):
                mask |= self.flow.formulas.reads(guard)
        return mask
