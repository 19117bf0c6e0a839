"""Turns a plan into a real play, with dice and counters, or says which counters stood in its way."""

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
    def __init__(self, machine: Machine, waypoints: Collection[int]) -> None:
        self.machine, self.flow, self.waypoints = machine, machine.flow, waypoints
        self._approach = cache(lambda waypoint: self.flow.distances_to(waypoint, waypoints))
        self._slots = cache(self.flow.formulas.slots_in)

    def follow(self, plan: Plan, planned: int, budget: Budget) -> SearchNode | int:
        """A play through just these waypoints, with the `planned` counters as planned; or the variables to blame."""
        machine, live, join_points = self.machine, self.flow.live, self.flow.join_points
        stack = [(0, machine.first)]
        seen = set()
        furthest, tries, blame, suspects = 0, 0, 0, 0
        while stack and tries < _TRIES_PER_WAYPOINT:
            place, trail = stack.pop()
            _, step, flags, counters, _ = trail
            tries += 1
            budget.spend()
            if step in self.waypoints:
                expected = plan[place][1]
                if expected and any(counters[i] != expected[i] for i in self._slots(live[step] & planned)):
                    continue
                place += 1
                if place == len(plan):
                    return trail
                if place > furthest:
                    furthest, tries, blame, suspects = place, 0, 0, 0
            if join_points[step]:
                key = place, step, flags & live[step], *[counters[slot] for slot in self._slots(live[step])]
                if key in seen:
                    continue
                seen.add(key)
            useful = self._approach(plan[place][0])
            moves = [move for move in budget.paying_for(machine.moves(step, flags, counters)) if move[1] in useful]
            if getattr(machine.program.steps[step], "kind", None) == "escape":  # if the reader must flee, flee at once
                moves.sort(key=lambda move: useful[move[1]])
            if place == furthest and self.flow.tested[step] & ~planned:
                shut = self._shut(step, useful, {move[0] for move in moves}) & ~planned
                suspects |= shut
                blame = blame or (0 if moves else shut)
            stack += [(place, SearchNode(*move, trail)) for move in reversed(moves)]
        return blame or suspects

    def _shut(self, step: int, useful: Collection[int], open_ways: set[int]) -> int:
        """What the guards read on the useful exits that are shut."""
        mask = 0
        for way, guard in enumerate(self.flow.guards[step]):
            if way not in open_ways and self.flow.program.steps[step].exits[way] in useful and not is_never(guard):
                mask |= self.flow.formulas.reads(guard)
        return mask
