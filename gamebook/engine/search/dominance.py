"""Dominance pruning: where more (or less) of a counter is provably never worse, a search drops the worse states."""

from collections.abc import Callable, Collection
from operator import ge, itemgetter

from gamebook.engine.flags.sets import FlagSet
from gamebook.engine.machine import Machine
from gamebook.engine.static.formulas import Counters
from gamebook.model import expressions as e

MORE, LESS = 1, 2
BOTH = MORE | LESS
_FLIPPED = {0: 0, MORE: LESS, LESS: MORE, BOTH: BOTH}
_RISING = frozenset({"+", "min", "max", "floor", "ceil", "and", "or"})


def helpful_directions(machine: Machine, useful: Collection[int]) -> list[int]:
    """For each counter, whether MORE of it or LESS can satisfy a guard among the `useful` steps: BOTH, or 0."""
    program, flow = machine.program, machine.flow
    wants = [0] * len(program.slots)

    def want(expr: e.Expr, direction: int) -> None:
        if isinstance(expr, e.Count):
            wants[program.slots[expr.name]] |= direction
        for part, its_direction in zip(e.children(expr), _directions(expr, direction), strict=True):
            want(part, its_direction)

    counters = machine.tracked & ~flow.formulas.all_flags
    for guard, sites in flow.counter_guards.items():
        if any(at in useful and then in useful and flow.tested[at] & counters for at, then in sites):
            want(flow.formulas.weaken(guard, machine.tracked), MORE)
    sources = [
        (slot, source, is_value)
        for (slot, source, is_value), sites in flow.assignments.items()
        if machine.tracked & flow.formulas.counter_bit(slot) and any(index in useful for index in sites)
    ]
    settled = None
    while settled != wants:
        settled = list(wants)
        for slot, source, is_value in sources:
            if wants[slot]:
                want(source, wants[slot] if is_value else BOTH)
    return wants


def _directions(expr: e.Expr, direction: int) -> list[int]:
    """The direction in which each operand must move to move the expression in this one."""
    parts = e.children(expr)
    op = expr.op if isinstance(expr, e.Op) else ""
    if op == "*" and len(constants := [p.value for p in parts if isinstance(p, e.Number)]) == len(parts) - 1:
        op = "+" if e.OPERATIONS["*"](*constants) >= 0 else "neg"
    if op in _RISING:
        return [direction] * len(parts)
    if op in ("neg", "not"):
        return [_FLIPPED[direction]] * len(parts)
    if op in (">", ">="):
        return [direction, _FLIPPED[direction]]
    return [_FLIPPED[direction], direction] if op in ("<", "<=") else [BOTH] * len(parts)


class ClosedSet:
    """The expanded states that no other dominates: a Pareto front for each step and set of live flags."""

    def __init__(self, machine: Machine, useful: Collection[int]) -> None:
        self.flow, self.tracked = machine.flow, machine.tracked
        self.directions = helpful_directions(machine, useful)
        self._comparisons = 0
        self._seen: dict[object, list[list[e.Rational]]] = {}
        self._costs: dict[object, int] = {}
        self._sets: dict[object, dict[tuple[e.Rational, ...], FlagSet]] = {}
        self._projections: dict[int, tuple[int, Callable[[Counters], object], list[tuple[int, int]]]] = {}

    def add(self, step: int, flags: int, counters: Counters, cost: int) -> bool:
        """Add the state and return True, unless a closed state dominates it. Drop the ones that it dominates.

        To dominate is to have the same step and live flags, no higher cost, and no live counter worse.
        """
        live = self.flow.live[step] & self.tracked
        live_flags, same, ranked = self._projections.get(live) or self._projection(live)
        key = step, flags & live_flags, same(counters)
        if not ranked:  # the front is one cost
            if key in self._costs and self._costs[key] <= cost:
                return False
            self._costs[key] = cost
            return True
        vector = [sign * counters[slot] for slot, sign in ranked]
        vector.append(-cost)
        if others := self._seen.setdefault(key, []):
            self._comparisons += len(others)
            for other in others:
                if all(map(ge, other, vector)):
                    return False
            others[:] = [other for other in others if not all(map(ge, vector, other))]
        others.append(vector)
        return True

    def add_all(self, step: int, some: FlagSet, counters: Counters, cost: int) -> FlagSet:
        """Add a state for each of these inventories, and return those that no closed state dominates."""
        live = self.flow.live[step] & self.tracked
        _, same, ranked = self._projections.get(live) or self._projection(live)
        vector = (*[sign * counters[slot] for slot, sign in ranked], -cost)
        others = self._sets.setdefault((step, same(counters)), {})
        self._comparisons += len(others)
        for other, closed in others.items():
            if all(map(ge, other, vector)) and not (some := closed.imp_strict(some)).satisfiable():
                return some
        others[vector] = others[vector] | some if vector in others else some
        return some

    def work(self) -> int:
        """What a state costs a budget: one, and more for the comparisons made since this was last asked."""
        if self._comparisons < 16:
            return 1
        extra, self._comparisons = divmod(self._comparisons, 16)
        return 1 + extra

    def clear(self) -> None:
        self._seen.clear()
        self._costs.clear()

    def _projection(self, live: int) -> tuple[int, Callable[[Counters], object], list[tuple[int, int]]]:
        slots = [(slot, self.directions[slot]) for slot in self.flow.formulas.slots_in(live)]
        exact = [slot for slot, direction in slots if direction == BOTH]
        ranked = [(slot, 1 if direction == MORE else -1) for slot, direction in slots if direction in (MORE, LESS)]
        self._projections[live] = live & self.flow.formulas.all_flags, itemgetter(*exact) if exact else len, ranked
        return self._projections[live]
