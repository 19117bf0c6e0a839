"""Rules out a step because the guards on every short path to it contradict each other (weakest preconditions)."""

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise

from gamebook.engine.budget import Budget
from gamebook.engine.static.intervals import ANYTHING, Bounds, Interval
from gamebook.model import expressions as e
from gamebook.rules.steps import Assign, Enter, Mark, Throw, private

_WORK = 1_500


def is_contradictory(bounds: Bounds, goal: int, budget: Budget) -> bool:
    """True only if no state at all, on entering the goal's section, leads to the goal."""
    with budget.attempt(_WORK) as share:
        return not _Preconditions(bounds, share).may_reach(goal)
    return False


class _Preconditions:
    """In a condition here, counters are only compared with constants.

    The difference of two amounts that are compared stands as a counter, and any other test as a flag.
    """

    def __init__(self, bounds: Bounds, budget: Budget) -> None:
        self.program, self.bounds, self.budget = bounds.program, bounds, budget
        self._stand_ins: dict[e.Expr, e.Expr] = {}

    def may_reach(self, goal: int) -> bool:
        """Works back from the goal. A guard that has no variable in common with what is needed is passed over."""
        steps = self.program.steps
        pending: list[tuple[int, e.Expr | None]] = [(goal, None)]
        seen = set(pending)
        while pending:
            at, needed = pending.pop()
            if needed == e.TRUE or at == self.program.start or isinstance(steps[at], Enter):
                return True
            for before in dict.fromkeys(self.program.predecessors[at]):
                step = steps[before]
                self.budget.spend(1 + len(step.exits) // 4)
                earlier = needed and self._undone(before, needed)
                if len(step.exits) > 1:
                    guards = [guard for guard, to in zip(step.guards, step.exits, strict=True) if to == at]
                    earlier = self._guarded(earlier, self._simple(e.apply("or", *guards)))
                if earlier != e.FALSE and (before, earlier) not in seen:
                    seen.add((before, earlier))
                    pending.append((before, earlier))
        return False

    def _guarded(self, needed: e.Expr | None, guard: e.Expr) -> e.Expr | None:
        if needed and guard != e.FALSE and set(_variables(guard)).isdisjoint(_variables(needed)):
            return needed
        both = guard & needed if needed else guard
        return both if self._is_satisfiable(both) else e.FALSE

    def _undone(self, index: int, needed: e.Expr) -> e.Expr:
        """What must hold before the step, for `needed` to hold after it."""
        step, flags = self.program.steps[index], self.program.flags
        changed: list[e.Expr] = []
        if isinstance(step, Mark):
            changed = [
                node
                for condition in (needed, *self._stand_ins)
                for node in _variables(condition)
                if isinstance(node, e.Flag) and flags.get(node.name, 0) & (step.gain | step.lose)
            ]
            for flag in set(changed):
                assert isinstance(flag, e.Flag)
                needed = _given(needed, flag, int(bool(step.gain & flags[flag.name])))
        elif isinstance(step, Assign | Throw):
            changed = [e.Count(name) for name, slot in self.program.slots.items() if slot == step.slot]
            if isinstance(step, Assign) and changed[0] in _variables(needed):
                cases = self._cases(needed, changed[0], self.bounds.of(step.value))
                needed = e.apply("or", *dict.fromkeys(cases))
        changed += [own for meant, own in self._stand_ins.items() if set(e.walk(meant)) & set(changed)]
        for variable in [own for own in _variables(needed) if own in changed]:
            needed = e.apply("or", *dict.fromkeys(self._cases(needed, variable)))
        return needed

    def _is_satisfiable(self, condition: e.Expr) -> bool:
        if isinstance(condition, e.Number):
            return bool(condition.value)
        return any(map(self._is_satisfiable, dict.fromkeys(self._cases(condition, _variables(condition)[0]))))

    def _cases(self, condition: e.Expr, variable: e.Expr, within: Interval | None = None) -> Iterator[e.Expr]:
        """The condition for a value of the variable from each range that it tells apart."""
        size = sum(1 for _ in e.walk(condition))
        values: list[e.Rational] = [0, 1]
        if isinstance(variable, e.Count):
            is_own = variable.name in self.program.slots
            low, high, is_whole = within or (self.bounds.of(variable) if is_own else ANYTHING)
            cuts = sorted({node.value for node in e.walk(condition) if isinstance(node, e.Number)} | {0})
            values = [cuts[0] - 1, *cuts, *(Fraction(a + b, 2) for a, b in pairwise(cuts)), cuts[-1] + 1]
            values += [end for end in (low, high) if not isinstance(end, float)]
            if is_whole:
                values = [near for value in values for near in (math.floor(value), math.ceil(value))]
            values = [value for value in dict.fromkeys(values) if low <= value <= high]
        self.budget.spend(1 + size * len(values) // 8)
        return (_given(condition, variable, value) for value in values)

    def _simple(self, guard: e.Expr) -> e.Expr:
        if isinstance(guard, e.Number | e.Flag):
            return guard
        if isinstance(guard, e.Op):
            if guard.op in e.LOGIC:
                return e.apply(guard.op, *map(self._simple, guard.args))
            kinds = sorted(type(arg).__name__ for arg in guard.args)
            if guard.op in e.COMPARISONS and kinds[0] == "Count" and set(kinds[1:]) == {"Number"}:
                return guard
            if guard.op in e.COMPARISONS and len(guard.args) == 2:
                if (turned := self._stand_ins.get(e.Op("=", guard.args[::-1]))) is not None:
                    return e.Op(guard.op, (e.FALSE, turned))
                return e.Op(guard.op, (self._stand_in(e.Op("=", guard.args), e.Count), e.FALSE))
        return self._stand_in(guard, e.Flag)

    def _stand_in(self, meant: e.Expr, kind: type[e.Count | e.Flag]) -> e.Expr:
        return self._stand_ins.setdefault(meant, kind(private(f"stand-in {len(self._stand_ins)}")))


def _variables(condition: e.Expr) -> list[e.Expr]:
    return list(dict.fromkeys(node for node in e.walk(condition) if isinstance(node, e.Flag | e.Count)))


def _given(condition: e.Expr, variable: e.Expr, value: e.Rational) -> e.Expr:
    return e.substitute(condition, lambda leaf: e.as_expr(value) if leaf == variable else leaf)
