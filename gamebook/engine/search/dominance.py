"""Where a book proves that more of a counter, or less, is never worse, a search may drop the worse states."""

from collections.abc import Callable, Collection
from operator import ge, itemgetter

from gamebook.engine.machine import Machine
from gamebook.engine.static.formulas import Counters
from gamebook.model import expressions as e

MORE, LESS = 1, 2
BOTH = MORE | LESS
_FLIPPED = {0: 0, MORE: LESS, LESS: MORE, BOTH: BOTH}
_RISING = frozenset({"+", "min", "max", "floor", "ceil", "and", "or"})


def helpful_directions(machine: Machine, useful: Collection[int]) -> list[int]:
    """For each counter, whether MORE of it or LESS can open a way among the `useful` steps: maybe BOTH, or neither."""
    program, flow = machine.program, machine.flow
    wants = [0] * len(program.slots)

    def want(expr: e.Expr, direction: int) -> None:
        if isinstance(expr, e.Count):
            wants[program.slots[expr.name]] |= direction
        for part, its_direction in zip(e.children(expr), _directions(expr, direction), strict=True):
            want(part, its_direction)

    counters = machine.tracked & ~flow.formulas.all_flags
    for guard, places in flow.counter_guards.items():
        if any(at in useful and then in useful and flow.tested[at] & counters for at, then in places):
            want(flow.formulas.weaken(guard, machine.tracked), MORE)
    sources = [
        (slot, source, is_value)
        for (slot, source, is_value), places in flow.assignments.items()
        if machine.tracked & flow.formulas.counter_bit(slot) and any(index in useful for index in places)
    ]
    settled = None
    while settled != wants:
        settled = list(wants)
        for slot, source, is_value in sources:
            if wants[slot]:
                want(source, wants[slot] if is_value else BOTH)
    return wants


def _directions(expr: e.Expr, direction: int) -> list[int]:
    """Which way each part must go to move the whole in this direction."""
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
    """The states that a search has been in, but for those that another is as good as."""

    def __init__(self, machine: Machine, useful: Collection[int]) -> None:
        self.flow, self.tracked = machine.flow, machine.tracked
        self.directions = helpful_directions(machine, useful)
        self._comparisons = 0
        self._seen: dict[object, list[list[e.Rational]]] = {}
        self._views: dict[int, tuple[int, Callable[[Counters], object], list[tuple[int, int]]]] = {}

    def add(self, step: int, flags: int, counters: Counters, cost: int) -> bool:
        """Whether this state is new, and not outdone. If so, it is remembered."""
        live = self.flow.live[step] & self.tracked
        live_flags, same, ranked = self._views.get(live) or self._view(live)
        merits = [sign * counters[slot] for slot, sign in ranked]
        merits.append(-cost)
        rivals = self._seen.setdefault((step, flags & live_flags, same(counters)), [])
        if rivals:
            self._comparisons += len(rivals)
            for rival in rivals:
                if all(map(ge, rival, merits)):
                    return False
            rivals[:] = [rival for rival in rivals if not all(map(ge, merits, rival))]
        rivals.append(merits)
        return True

    def work(self) -> int:
        """What a state costs a budget: one, and more for the comparisons made since this was last asked."""
        extra, self._comparisons = divmod(self._comparisons, 16)
        return 1 + extra

    def clear(self) -> None:
        self._seen.clear()

    def _view(self, live: int) -> tuple[int, Callable[[Counters], object], list[tuple[int, int]]]:
        slots = [(slot, self.directions[slot]) for slot in self.flow.formulas.slots_in(live)]
        exact = [slot for slot, direction in slots if direction == BOTH]
        ranked = [(slot, 1 if direction == MORE else -1) for slot, direction in slots if direction in (MORE, LESS)]
        self._views[live] = live & self.flow.formulas.all_flags, itemgetter(*exact) if exact else len, ranked
        return self._views[live]
