"""Interval analysis: bounds on the value of an expression, and on what a counter can ever hold."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cached_property, reduce
from typing import NamedTuple

from gamebook.engine.static.dataflow import setters
from gamebook.model import expressions as e
from gamebook.rules.steps import Assign, Program

Bound = e.Rational | float


class Interval(NamedTuple):
    low: Bound
    high: Bound
    whole: bool = True

    def hull(self, other: "Interval") -> "Interval":
        return Interval(min(self.low, other.low), max(self.high, other.high), self.whole and other.whole)

    def widened_to(self, new: "Interval", least: Bound = -math.inf, most: Bound = math.inf) -> "Interval":
        """Widening: each end that has moved in `new` jumps out to `least` or `most`."""
        low = self.low if new.low == self.low else min(least, new.low)
        return Interval(low, self.high if new.high == self.high else max(most, new.high), new.whole)


YES, NO, MAYBE = Interval(1, 1), Interval(0, 0), Interval(0, 1)
ANYTHING = Interval(-math.inf, math.inf, False)


def interval(expr: e.Expr, of_counter: Callable[[str], Interval]) -> Interval:
    """An interval that contains every value of the expression, whichever flags are held."""
    match expr:
        case e.Number(value):
            return Interval(value, value, value.denominator == 1)
        case e.Count(name):
            return of_counter(name)
        case e.Lookup(table):
            return Interval(min(table), max(table))
        case e.Op(op, args):
            return _operate(op, [interval(arg, of_counter) for arg in args])
    return MAYBE


def _operate(op: str, args: list[Interval]) -> Interval:
    lows, highs, wholes = zip(*args, strict=True)
    first, last = args[0], args[-1]
    match op:
        case "+":
            return Interval(_plus(lows), _plus(highs), all(wholes))
        case "min" | "max":
            return Interval(e.OPERATIONS[op](*lows), e.OPERATIONS[op](*highs), all(wholes))
        case "and" | "or":
            return Interval(int(e.OPERATIONS[op](*lows)), int(e.OPERATIONS[op](*highs)))
        case "*":
            return reduce(_product, args)
        case "neg":
            return Interval(-first.high, -first.low, first.whole)
        case "not":
            return Interval(int(not first.high), int(not first.low))
        case "floor" | "ceil":
            low, high = (end if isinstance(end, float) else e.OPERATIONS[op](end) for end in first[:2])
            return Interval(low, high)
        case "inv" if not first.low <= 0 <= first.high:
            high, low = (0 if isinstance(end, float) else Fraction(1) / end for end in first[:2])
            return Interval(low, high, False)
        case "<" | "<=":
            return Interval(int(e.OPERATIONS[op](first.high, last.low)), int(e.OPERATIONS[op](first.low, last.high)))
        case ">" | ">=":
            return _operate(op.replace(">", "<"), [last, first])
        case "in":
            return _operate("and", [_operate("<=", [args[1], first]), _operate("<=", [first, last])])
        case "=":
            return _operate("in", [first, last, last])
        case "!=":
            return _operate("not", [_operate("=", args)])
    return ANYTHING


def _plus(ends: tuple[Bound, ...]) -> Bound:
    """The sum of some ends. No number is added to an infinity, for it may be too big to become a float."""
    return next((end for end in ends if isinstance(end, float)), 0) or sum(ends)


def _times(x: Bound, y: Bound) -> Bound:
    if not x or not y:
        return 0
    if isinstance(x, float) or isinstance(y, float):
        return math.inf if (x > 0) == (y > 0) else -math.inf
    return x * y


def _product(a: Interval, b: Interval) -> Interval:
    ends = [_times(x, y) for x in a[:2] for y in b[:2]]
    return Interval(min(ends), max(ends), a.whole and b.whole)


def widen_and_narrow(
    transfer: Callable[[list[Interval]], list[Interval]], held: list[Interval], delay: int, narrowings: int
) -> list[Interval]:
    """Intervals that contain the least fixpoint of `transfer` above `held` (Cousot and Cousot, 1977)."""
    for _ in range(delay):
        held = transfer(held)
    while (grown := list(map(Interval.hull, held, transfer(held)))) != held:
        held = list(map(Interval.widened_to, held, grown))
    for _ in range(narrowings):  # the clamps bring back what was widened too far
        held = transfer(held)
    return held


def unclamped(value: e.Expr) -> e.Expr:
    """What a counter is set to, before it is kept between its min and its max."""
    for clamp in ("max", "min"):
        value = value.args[0] if isinstance(value, e.Op) and value.op == clamp else value
    return value


class Bounds:
    """Flow-insensitive interval analysis: what each counter can hold, anywhere in any play."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self._known: dict[e.Expr, Interval] = {}

    def of(self, expr: e.Expr) -> Interval:
        if expr not in self._known:
            self._known[expr] = interval(expr, lambda name: self.slots[self.program.slots[name]])
        return self._known[expr]

    def change(self, step: Assign) -> Interval:
        """What the step adds to its counter, before clamping."""
        value = unclamped(step.value)
        if isinstance(value, e.Op) and value.op == "+" and isinstance(own := value.args[0], e.Count):
            return self.of(e.Op("+", value.args[1:])) if self.program.slots[own.name] == step.slot else ANYTHING
        return ANYTHING

    @cached_property
    def slots(self) -> list[Interval]:
        settings = setters(self.program)

        def transfer(start: list[Interval]) -> list[Interval]:
            found = [NO] * len(start)
            for slot, value in settings:
                faces = value.sides if isinstance(value, e.Dice) else value
                new = interval(faces, lambda name: start[self.program.slots[name]])
                new = Interval(0, value.count * new.high) if isinstance(value, e.Dice) else new
                found[slot] = found[slot].hull(new)
            return found

        return widen_and_narrow(transfer, [NO] * len(self.program.slots), delay=6, narrowings=6)
