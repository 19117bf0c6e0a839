"""The adventure sheets of many plays, as columns, and expressions worked out for many of them at once.

Numbers are exact. A column holds machine integers while they are small, and Python's own numbers after that.
"""

import operator
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gamebook.engine.static.formulas import Counters, Formulas
from gamebook.model import expressions as e

Plays = NDArray[np.intp]
Column = NDArray[Any]

_SMALL = 2**31  # neither a product of two such numbers nor a sum of many can overflow
_exact: Callable[[Column], Any] = np.frompyfunc(e.exact, 1, 1)
# The program checks each divisor first, so a zero here is in a part of a condition that does not count.
_inverse = np.frompyfunc(lambda divisor: Fraction(1) / divisor if divisor else 0, 1, 1)


def _safe(column: Column) -> Column:
    return column.astype(object) if column.dtype != object and np.abs(column).max() >= _SMALL else column


_ON_NUMBERS: dict[str, Callable[..., Any]] = {
    **{op: e.OPERATIONS[op] for op in ("neg", "=", "!=", "<", "<=", ">", ">=")},
    "+": lambda *terms: reduce(operator.add, terms),
    "*": lambda *factors: reduce(lambda a, b: _safe(_safe(a) * _safe(b)), factors),
    "inv": _inverse,
    "min": lambda *values: reduce(np.minimum, values),
    "max": lambda *values: reduce(np.maximum, values),
    "floor": lambda value: value // 1,
    "ceil": lambda value: -(-value // 1),
    "in": lambda value, low, high: (low <= value) & (value <= high),
}
_ON_TRUTHS: dict[str, Callable[..., Column]] = {
    "not": np.logical_not,
    "and": lambda *conditions: reduce(np.logical_and, conditions),
    "or": lambda *conditions: reduce(np.logical_or, conditions),
}


class Sheets:
    """A column for each variable. `who` indexes one play or more; a result that all share may have one entry."""

    def __init__(self, formulas: Formulas, plays: int) -> None:
        self.formulas, self.program = formulas, formulas.program
        self.flags = np.zeros((len(self.program.flags) // 8 + 1, plays), np.uint8)
        self.counters: list[Column] = [np.zeros(plays, np.int64) for _ in self.program.slots]

    def number(self, expr: e.Expr, who: Plays) -> Column:
        column = self._value(expr, who)
        return column.astype(np.int64) if column.dtype == bool else column

    def holds(self, expr: e.Expr, who: Plays) -> Column:
        return self._value(expr, who).astype(bool, copy=False)

    def _value(self, expr: e.Expr, who: Plays) -> Column:
        match expr:
            case e.Op(op, args) if op in _ON_TRUTHS:
                return _ON_TRUTHS[op](*[self.holds(arg, who) for arg in args])
            case e.Op(op, args):
                column: Column = _ON_NUMBERS[op](*[self.number(arg, who) for arg in args])
                return column
            case e.Count(name):
                return self.counters[self.program.slots[name]][who]
            case e.Number(value):
                return np.array([value], np.int64 if isinstance(value, int) and abs(value) < _SMALL else object)
            case e.Flag(name):
                row, bit = divmod(self.program.flags[name].bit_length() - 1, 8)
                return np.asarray(self.flags[row][who] & 1 << bit, bool)
        assert isinstance(expr, e.Lookup)
        return np.array(expr.table, np.int64)[self.number(expr.index, who).astype(np.intp)]

    def write(self, slot: int, who: Plays, values: Column) -> None:
        values = _safe(values)
        if values.dtype == object:
            values = _exact(values)
            self.counters[slot] = self.counters[slot].astype(object, copy=False)
        self.counters[slot][who] = values

    def mark(self, who: Plays, gain: int, lose: int) -> None:
        for row, bits in _bytes(lose):
            self.flags[row][who] &= 255 - bits
        for row, bits in _bytes(gain):
            self.flags[row][who] |= bits

    def distinct(self, who: Plays, variables: int) -> tuple[list[tuple[int, Counters]], Plays]:
        """The different flags and counters among the plays, all but `variables` zero; and which each play has."""
        flags = {row: self.flags[row][who] & bits for row, bits in _bytes(variables & self.formulas.all_flags)}
        counters = {slot: self.counters[slot][who] for slot in self.formulas.slots_in(variables)}
        keys, span = np.zeros(len(who), np.int64), 1
        for column in (*flags.values(), *counters.values()):
            codes = np.unique(column, return_inverse=True)[1] if column.dtype == object else column - column.min()
            width = int(codes.max()) + 1
            if span * width >= 2**62:
                keys, span = np.unique(keys, return_inverse=True)[1], len(who)
            keys, span = keys * width + codes, span * width
        _, firsts, which = np.unique(keys, return_index=True, return_inverse=True)
        zeros = [0] * len(firsts)
        held = zeros
        for row, column in flags.items():
            held = [mask | bits << 8 * row for mask, bits in zip(held, column[firsts].tolist(), strict=True)]
        values = [counters[slot][firsts].tolist() if slot in counters else zeros for slot in range(len(self.counters))]
        return [(sheet[0], sheet[1:]) for sheet in zip(held, *values, strict=True)], which


def _bytes(mask: int) -> Iterator[tuple[int, int]]:
    """Each row of flags that the mask touches, with its bits there."""
    while mask:
        row = (mask.bit_length() - 1) // 8
        yield row, mask >> 8 * row
        mask &= (1 << 8 * row) - 1
