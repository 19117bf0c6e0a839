"""The concretization step of abstraction refinement: tests whether an abstract plan is a real play."""

from collections.abc import Collection, Sequence
from functools import cache, reduce
from operator import or_

from gamebook.engine.budget import Budget
from gamebook.engine.flags.sets import bits
from gamebook.engine.machine import Machine, SearchNode, as_node
from gamebook.rules.steps import is_never
from gamebook.support.graphs import distances

_TRIES_PER_WAYPOINT = 4000


class Concretizer:
    """Searches depth first, with real dice and counters, from each waypoint of a plan to the next."""

    def __init__(self, machine: Machine, waypoints: Collection[int]) -> None:
        self.machine, self.flow, self.waypoints = machine, machine.flow, waypoints
        before = machine.program.predecessors
        self._distances_to = cache(lambda waypoint: distances([waypoint], before.__getitem__, waypoints))
        self._slots = cache(self.flow.formulas.slots_in)

    def concretize(self, plan: Sequence[SearchNode], tracked: int, budget: Budget) -> SearchNode | int:
        """A play through exactly the waypoints of a plan, which was made with only the `tracked` variables.

        Where the plan has the steps between two waypoints, its dice and decisions are tried first. If no play is found,
        the mask of the other variables that are to blame, which may be 0. Raises BudgetExhausted.
        """
        machine, steps, live, join_points = self.machine, self.flow.program.steps, self.flow.live, self.flow.join_points
        ends = [place for place, at in enumerate(plan) if at.step in self.waypoints]
        stack = [(0, 0, 0, machine.first)]
        seen = set()
        furthest, tries, blame, suspects, first_refusal = 0, 0, 0, 0, 0
        causes: dict[int, int] = {}  # for each tracked variable, the refusals by which it first strayed from the plan
        while stack and tries < _TRIES_PER_WAYPOINT:
            # `refused` are the variables that have kept this play off the plan's edges since the last waypoint.
            position, place, refused, node = stack.pop()
            _, step, flags, counters, _ = node
            tries += 1
            budget.spend()
            if step in self.waypoints:
                place, position = ends[position], position + 1
                if position == len(ends):
                    return node
                if refused:
                    causes = dict.fromkeys(self._differences(node, plan[place], tracked), refused) | causes
                refused = 0
                if position > furthest:
                    furthest, tries, blame, suspects = position, 0, 0, 0
            if join_points[step]:
                key = position, step, flags & live[step], *[counters[slot] for slot in self._slots(live[step])]
                if key in seen:
                    continue
                seen.add(key)
            moves = budget.paying_for(machine.moves(step, flags, counters))
            if len(moves) == len(steps[step].exits) == 1:  # the only way on is the plan's
                stack.append((position, place, refused, as_node((*moves[0], node))))
                continue
            useful = self._distances_to(plan[ends[position]].step)
            moves = [move for move in moves if move[1] in useful]
            if getattr(steps[step], "kind", None) == "escape":  # if the reader must flee, flee at once
                moves.sort(key=lambda move: useful[move[1]])
            if tracked and (after := next((i + 1 for i in range(place, ends[position]) if plan[i].step == step), 0)):
                place, edge = after, plan[after].edge
                moves.sort(key=lambda move: move[0] != edge)
                if self.flow.tested[step] and (not moves or moves[0][0] != edge):
                    reads = self.flow.formulas.reads(self.flow.guards[step][edge])
                    refused |= reads & ~tracked
                    if not moves and not first_refusal:
                        first_refusal = reduce(or_, [causes.get(bit, 0) for bit in bits(reads)]) or refused
            if position == furthest and self.flow.tested[step] & ~tracked:
                blocking = self._blocking(step, useful, {move[0] for move in moves}) & ~tracked
                suspects |= blocking
                blame = blame or (0 if moves else blocking)
            stack += [(position, place, refused, as_node((*move, node))) for move in reversed(moves)]
        return blame or first_refusal or suspects

    def _differences(self, real: SearchNode, planned: SearchNode, tracked: int) -> list[int]:
        live = self.flow.live[real.step] & tracked
        slots = [slot for slot in self._slots(live) if real.counters[slot] != planned.counters[slot]]
        return [*bits((real.flags ^ planned.flags) & live), *map(self.flow.formulas.counter_bit, slots)]

    def _blocking(self, step: int, useful: Collection[int], open_edges: set[int]) -> int:
        """The variables read by the guards of the closed exits that lead to a `useful` step."""
        mask = 0
        for edge, guard in enumerate(self.flow.guards[step]):
            if edge not in open_edges and self.flow.program.steps[step].exits[edge] in useful and not is_never(guard):
                mask |= self.flow.formulas.reads(guard)
        return mask
