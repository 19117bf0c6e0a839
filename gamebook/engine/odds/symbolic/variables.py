"""Flags and counters alike, as whole-number variables; and expressions over sets or arrays of their values."""

from collections.abc import Callable, Mapping
from functools import cache, reduce
from itertools import product
from operator import or_
from typing import Any

import numpy as np

from gamebook.engine.machine import MachineState
from gamebook.engine.odds.grid.layout import UnsuitedError
from gamebook.engine.static.dataflow import Dataflow
from gamebook.model import expressions as e

Values = frozenset[Any]  # whole numbers; but within an expression, halves and such too
Sets = dict[int, Values]  # by variable
_MOST_VALUES, _GREATEST, _FINEST = 400, 1 << 30, 256
_FOLDED = {
    "+": np.add,
    "*": np.multiply,
    "min": np.minimum,
    "max": np.maximum,
    "and": np.minimum,
    "or": np.maximum,
}
_ON_ARRAYS: dict[str, Callable[..., Any]] = {
    **{op: e.OPERATIONS[op] for op in ("<", "<=", ">", ">=", "=", "!=", "neg")},
    "not": lambda a: a == 0,
    "in": lambda a, low, high: (low <= a) & (a <= high),
    "floor": np.floor,
    "ceil": np.ceil,
}


class Variables:
    """A variable is its place in a `Dataflow`'s masks. A fraction, or too many values, raises UnsuitedError."""

    def __init__(self, flow: Dataflow) -> None:
        self.flow, self.program, self.flags = flow, flow.program, len(flow.program.flags)
        self.of_mask = cache(lambda mask: tuple(at for at in range(mask.bit_length()) if mask >> at & 1))
        # The others last only within a section.
        self.lasting = reduce(or_, [flow.live[entry] for entry in self.program.entries.values()], 0)
        self._numbers: dict[e.Expr, int] = {}
        self._by_identity: dict[int, tuple[int, tuple[int, ...], e.Expr]] = {}
        self._values: dict[object, Values] = {}
        self._outcomes = cache(_outcomes)  # a pack's load is summed again for each value of each member
        self._narrowed: dict[object, Sets | None] = {}

    def of_name(self, leaf: e.Flag | e.Count) -> int:
        if isinstance(leaf, e.Flag):
            return self.program.flags[leaf.name].bit_length() - 1
        return self.flags + self.program.slots[leaf.name]

    def in_state(self, state: MachineState, variable: int) -> e.Rational:
        return state[1] >> variable & 1 if variable < self.flags else state[2][variable - self.flags]

    def read_by(self, expr: e.Expr) -> tuple[int, ...]:
        return self._known(expr)[1]

    def key(self, expr: e.Expr, sets: Sets) -> object:
        """Equal for equal expressions whose variables have equal sets."""
        number, read, _ = self._known(expr)
        return number, *[sets[variable] for variable in read]

    def values(self, expr: e.Expr, sets: Sets) -> Values:
        """A set that has every value of the expression."""
        if isinstance(expr, e.Flag | e.Count):
            return sets[self.of_name(expr)]
        if (key := self.key(expr, sets)) not in self._values:
            parts = [self.values(part, sets) for part in e.children(expr)]
            if isinstance(expr, e.Number):
                found = _exact({expr.value})
            elif isinstance(expr, e.Lookup):
                found = whole({expr.table[int(at)] for at in parts[0] if 0 <= at < len(expr.table)})
            elif not isinstance(expr, e.Op) or expr.op == "inv":
                raise UnsuitedError
            elif expr.op in _FOLDED:
                found = reduce(lambda a, b: self._outcomes(expr.op, a, b), parts)
            else:
                found = self._outcomes(expr.op, *parts)
            self._values[key] = found
        return self._values[key]

    def narrowed(self, guard: e.Expr, sets: Sets) -> Sets | None:
        """The sets that are smaller where the guard holds; None if it cannot."""
        if (key := self.key(guard, sets)) not in self._narrowed:
            truths, own = self.values(guard, sets), {variable: sets[variable] for variable in self.read_by(guard)}
            found = {}
            for variable, held in own.items() if len(truths) > 1 else ():
                left = {value for value in held if any(self.values(guard, own | {variable: frozenset([value])}))}
                if left != held:
                    found[variable] = frozenset(left)
            self._narrowed[key] = found if any(truths) and all(found.values()) else None
        return self._narrowed[key]

    def column(self, expr: e.Expr, columns: Mapping[int, Any]) -> Any:
        """The expression for many states at once: an array, or one number."""
        if isinstance(expr, e.Flag | e.Count):
            return columns[self.of_name(expr)]
        if isinstance(expr, e.Number):
            return float(min(_exact({expr.value})))
        found = on_arrays(expr, *[self.column(part, columns) for part in e.children(expr)])
        if isinstance(expr, e.Op) and expr.op == "*" and max(found.max(), -found.min()) > _GREATEST:
            raise UnsuitedError
        return found

    def _known(self, expr: e.Expr) -> tuple[int, tuple[int, ...], e.Expr]:
        if id(expr) not in self._by_identity:
            number = self._numbers.setdefault(expr, len(self._numbers))
            self._by_identity[id(expr)] = number, self.of_mask(self.flow.formulas.reads(expr)), expr
        return self._by_identity[id(expr)]


def on_arrays(expr: e.Expr, *operands: Any) -> Any:
    """The expression's own operation, in floats. An index that is off its table belongs to no play."""
    if isinstance(expr, e.Lookup):
        return np.array(expr.table, float).take(np.asarray(operands[0], np.intp), mode="clip")
    if not isinstance(expr, e.Op) or expr.op == "inv":
        raise UnsuitedError
    return np.asarray(
        reduce(_FOLDED[expr.op], operands) if expr.op in _FOLDED else _ON_ARRAYS[expr.op](*operands), float
    )


def is_folded(expr: e.Expr) -> bool:
    """Whether its operands can be taken two at a time."""
    return isinstance(expr, e.Op) and expr.op in _FOLDED


def whole(values: set[Any] | Values) -> Values:
    if any(value % 1 for value in values):
        raise UnsuitedError
    return _exact(set(map(int, values)))


def _exact(values: set[Any]) -> Values:
    """These values, if they are few and a leaf holds each exactly."""
    if len(values) > _MOST_VALUES or any(value * _FINEST % 1 or abs(value) > _GREATEST for value in values):
        raise UnsuitedError
    return frozenset(values)


def _outcomes(op: str, *operands: Values) -> Values:
    return _exact({e.OPERATIONS[op](*values) for values in product(*operands)})
