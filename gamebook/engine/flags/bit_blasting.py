"""Rewrites a program's counters as flags, one for each binary digit, so that its flag abstraction is exact."""

from collections import Counter
from dataclasses import replace
from functools import cache
from typing import assert_never

from gamebook.engine.machine import Machine, SearchNode
from gamebook.engine.static.dataflow import Dataflow
from gamebook.engine.static.intervals import Bounds, Interval
from gamebook.model import expressions as e
from gamebook.rules import steps as s

_MOST_VALUES = 64
_MOST_FLAGS = 96
_MOST_STEPS = 20_000


def is_small(flow: Dataflow, bounds: Bounds) -> bool:
    """Whether the program has counters, and they hold few enough values to be bit-blasted."""
    if not flow.program.book.counters or not flow.program.slots or len(flow.program.steps) > _MOST_STEPS:
        return False
    ranges = {slot: bounds.slots[slot] for slot in _settings(flow)}
    if not all(is_whole and high - low < _MOST_VALUES for low, high, is_whole in ranges.values()):
        return False
    steps = sum(_size(ranges[slot]) * count for slot, count in _settings(flow).items())
    digits = sum((_size(own) - 1).bit_length() for own in ranges.values())
    return len(flow.program.steps) + steps <= _MOST_STEPS and len(flow.program.flags) + digits <= _MOST_FLAGS


def bit_blasted(flow: Dataflow, bounds: Bounds) -> s.Program:
    """A program with no counters, whose steps keep their places. The program must be one that `is_small`."""
    return _Blaster(flow, bounds).program()


def has_digits(program: s.Program) -> bool:
    """Whether it is bit-blasted."""
    return bool(program.book.counters) and not program.slots


def replayed(machine: Machine, play: SearchNode) -> SearchNode:
    """The machine's own play for one of its bit-blasted program."""
    real, steps = machine.first, machine.program.steps
    for at in play.from_start()[1:]:
        if at.before and at.before.step < len(steps):
            step = steps[real.step]
            real = machine.after(real, at.edge + step.count if isinstance(step, s.Throw) else at.edge)
    return real


class _Blaster:
    """A step that sets a counter becomes a decision with an exit for each value, which sets that value's digits.

    A digit holds the value modulo a power of two, so that with no flag held every counter is 0.
    """

    def __init__(self, flow: Dataflow, bounds: Bounds) -> None:
        self.flow, self.bounds, self.plain = flow, bounds, flow.program
        self.flags, self.steps = dict(self.plain.flags), list[s.AnyStep](s.Stop((), "end") for _ in self.plain.steps)
        self.digits: dict[int, list[str]] = {slot: [] for slot in self.plain.slots.values()}
        for slot in _settings(flow):
            for place in reversed(range((_size(bounds.slots[slot]) - 1).bit_length())):
                self.digits[slot].insert(0, name := s.private(f"digit {place} of {slot}"))
                self.flags[name] = 1 << len(self.flags)
        self._in_digits = cache(lambda expr: e.substitute(expr, self._leaf))
        self._values = cache(self._guarded_values)

    def program(self) -> s.Program:
        for index in self.flow.order:
            self.steps[index] = self._blasted(index, self.plain.steps[index])
        return replace(self.plain, steps=self.steps, flags=self.flags, slots={})

    def _blasted(self, index: int, step: s.AnyStep) -> s.AnyStep:
        match step:
            case s.Assign() | s.Throw():
                if not self.flow.touched[index]:
                    return s.NoOp(step.exits, section=step.section)
                value = step.value if isinstance(step, s.Assign) else e.Dice(step.count, step.sides)
                guards = dict(self._values(step.slot, value))
                exits = tuple(self._setting(step, number) for number in guards)
                return _decision(step, exits, list(guards.values()))
            case s.Branch() | s.Contest() | s.Decide():
                return _decision(step, step.exits, [self._in_digits(guard) for guard in step.guards])
            case s.NoOp() | s.Enter() | s.Begin() | s.Mark() | s.Stop():
                return step
            case _:
                assert_never(step)

    def _guarded_values(self, slot: int, value: e.Expr) -> list[tuple[int, e.Expr]]:
        """Each value that the counter may be given, the least first, with when it is."""
        if isinstance(value, e.Dice):
            most, sides = value.count * int(self.bounds.of(value.sides).high), self._in_digits(value.sides)
            return [(total, value.count * sides >= total) for total in range(value.count, most + 1)]
        own, given = self.bounds.slots[slot], self.bounds.of(value)
        numbers = range(int(max(own.low, given.low)), int(min(own.high, given.high)) + 1)
        return [(number, e.apply("=", self._in_digits(value), number)) for number in numbers]

    def _setting(self, step: s.Assign | s.Throw, number: int) -> int:
        digits = [self.flags[name] for name in self.digits[step.slot]]
        gain = sum(bit for place, bit in enumerate(digits) if number >> place & 1)
        self.steps.append(s.Mark(step.exits, gain, sum(digits) - gain, section=step.section))
        return len(self.steps) - 1

    def _leaf(self, leaf: e.Expr) -> e.Expr:
        if not isinstance(leaf, e.Count):
            return leaf
        slot = self.plain.slots[leaf.name]
        digits, (low, high, _) = self.digits[slot], self.bounds.slots[slot]
        if not digits:
            return e.FALSE
        code = e.apply("+", *[e.Flag(name) * (1 << place) for place, name in enumerate(digits)])
        numbers = {number % (1 << len(digits)): number for number in range(int(low), int(high) + 1)}
        return e.Lookup(tuple(numbers.get(own, int(high)) for own in range(1 << len(digits))), code)


def _decision(step: s.Step, exits: tuple[int, ...], guards: list[e.Expr]) -> s.Decide:
    return s.Decide(exits, "value", tuple(s.Option("", guard) for guard in guards), section=step.section)


def _settings(flow: Dataflow) -> Counter[int]:
    """For each counter, how many steps give it a value that matters."""
    steps = (flow.program.steps[index] for index in flow.order if flow.touched[index])
    return Counter(step.slot for step in steps if isinstance(step, s.Assign | s.Throw))


def _size(values: Interval) -> int:
    return int(values.high - values.low) + 1
