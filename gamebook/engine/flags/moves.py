"""Runs a step for a whole set of inventories at once. The counters stay explicit."""

from collections.abc import Callable
from functools import cache, partial
from typing import TypeVar

from gamebook.engine.flags.sets import FlagSet, FlagSets
from gamebook.engine.machine import Machine
from gamebook.engine.static.formulas import Counters
from gamebook.model import expressions as e
from gamebook.rules.steps import Assign, Mark, Throw

# The edge and the next step, the inventories that take it as they were before the step, and the counters after it.
SetMove = tuple[int, int, FlagSet, Counters]
_Made = TypeVar("_Made")
_Mover = Callable[[FlagSet, Counters], list[SetMove]]


class SetMachine:
    """A machine whose states hold a set of inventories. A set depends only on the flags that are live and tracked."""

    def __init__(self, machine: Machine, sets: FlagSets) -> None:
        self.machine, self.sets, self.flow, self.formulas = machine, sets, machine.flow, machine.formulas
        self.steps, self.flags = machine.program.steps, machine.tracked & machine.formulas.all_flags
        self.first = sets.having(0, self.flow.live[machine.first.step] & self.flags)
        self.mover = cache(self._mover)
        self._opening = cache(self._opener)
        self._classes = cache(self._by_value)

    def image(self, step: int, some: FlagSet, target: int) -> FlagSet:
        """What these inventories become on leaving the step for a target, with no change of flags between."""
        gain, lose = self._marks(step)
        live = self.flow.live[target]
        some = self.sets.forget(some, self.flow.live[step] & ~live & self.flags)
        return some & self.sets.having(gain & live, lose & live) if (gain | lose) & live else some

    def preimage(self, step: int, some: FlagSet) -> FlagSet:
        gain, lose = self._marks(step)
        return self.sets.before(some, gain, lose) if gain or lose else some

    def _marks(self, index: int) -> tuple[int, int]:
        step = self.steps[index]
        return (step.gain & self.flags, step.lose & ~step.gain & self.flags) if isinstance(step, Mark) else (0, 0)

    def _mover(self, index: int) -> _Mover:
        step, moves, none = self.steps[index], self.machine.moves, self.sets.none
        if isinstance(step, Assign | Throw) and self.flow.touched[index] & self.machine.tracked:
            value = step.value if isinstance(step, Assign) else step.sides
            if reads := self.formulas.reads(value) & self.flags:
                classes = self._by_counters(value, lambda expr: partial(self._classes, expr))
                others = self.flow.live[index] & self.flags & ~reads
                return lambda some, c: [
                    (edge, then, some & alike, after)
                    for example, alike in classes(c)(self.sets.forget(some, others))
                    for edge, then, _, after in moves(index, example, c)
                ]
        elif self.flow.tested[index] & self.flags:
            exits = list(enumerate(zip(step.exits, map(self._opening, self.machine.guards(index)), strict=True)))
            return lambda some, c: [
                (edge, then, part, c) for edge, (then, opens) in exits if (part := some & opens(c)) != none
            ]
        return lambda some, c: [(edge, then, some, after) for edge, then, _, after in moves(index, 0, c)]

    def _opener(self, guard: e.Expr) -> Callable[[Counters], FlagSet]:
        if not self.formulas.reads(guard) & self.flags:
            holds = self.formulas.compile(guard)
            return lambda counters: self.sets.all if holds(0, counters) else self.sets.none
        return self._by_counters(guard, self.sets.where)

    def _by_counters(self, expr: e.Expr, make: Callable[[e.Expr], _Made]) -> Callable[[Counters], _Made]:
        """What `make` gives for the expression, once the values of its counters are put in."""
        slots, read = self.machine.program.slots, self.formulas.slots_in(self.formulas.reads(expr))

        @cache
        def made(*values: e.Rational) -> _Made:
            known = dict(zip(read, map(e.Number, values), strict=True))
            return make(e.substitute(expr, lambda leaf: known[slots[leaf.name]] if isinstance(leaf, e.Count) else leaf))

        return lambda counters: made(*[counters[slot] for slot in read])

    def _by_value(self, expr: e.Expr, among: FlagSet) -> list[tuple[int, FlagSet]]:
        """The inventories that give each value, the highest first, each with an example."""
        values = self.sets.values(expr, among)
        return [(self.sets.example(values[value]), values[value]) for value in sorted(values, reverse=True)]
