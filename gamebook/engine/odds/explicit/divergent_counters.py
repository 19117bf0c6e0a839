"""Proves that a table would grow for ever, by finding a cycle that reaches a new state on every iteration."""

import math
import operator
from collections.abc import Callable, Iterator
from itertools import islice, pairwise
from typing import Any

from gamebook.engine.odds.explicit.table import Table
from gamebook.engine.static.intervals import Bounds
from gamebook.model.expressions import Rational

_PATHS = 40
_CYCLES_PER_PATH = 20
_LONGEST_PATH = 2_000


class _VariesError(Exception):
    """The answer is not the same on every iteration."""


def _comparison(holds: Callable[[Any, Any], bool]) -> Callable[["_Affine", Any], bool]:
    def compare(number: "_Affine", other: Any) -> bool:
        gap = number + -other
        if not isinstance(gap, _Affine):
            return holds(gap, 0)
        if gap.first * gap.gain < 0 or holds(gap.first, 0) != holds(gap.gain, 0):
            raise _VariesError
        return holds(gap.first, 0)

    return compare


class _Affine:
    """A counter on every iteration n at once, as `first` + n * `gain`. The machine treats it as a number."""

    def __init__(self, first: Rational, gain: Rational) -> None:
        self.first, self.gain = first, gain

    def __add__(self, other: Any) -> Any:
        first, gain = _parts(other)
        return _affine(self.first + first, self.gain + gain)

    def __mul__(self, other: Any) -> Any:
        if isinstance(other, _Affine):
            raise _VariesError
        return _affine(self.first * other, self.gain * other)

    def __neg__(self) -> "_Affine":
        return _Affine(-self.first, -self.gain)

    def __bool__(self) -> bool:
        return self != 0

    __radd__, __rmul__ = __add__, __mul__
    __lt__, __le__, __gt__, __ge__ = map(_comparison, (operator.lt, operator.le, operator.gt, operator.ge))
    __eq__, __ne__ = map(_comparison, (operator.eq, operator.ne))


def _affine(first: Rational, gain: Rational) -> Any:
    return _Affine(first, gain) if gain else first


def _parts(number: Any) -> tuple[Rational, Rational]:
    return (number.first, number.gain) if isinstance(number, _Affine) else (number, 0)


def divergent_counters(table: Table) -> list[int]:
    """The slots of counters that some loop changes for ever. Finding none proves nothing."""
    free = {slot for slot, held in enumerate(Bounds(table.flow.program).slots) if math.inf in (-held.low, held.high)}
    if not free:
        return []
    parents: dict[int, int] = {}
    for state, exits in enumerate(table.exits):
        for after in exits:
            if after > state:
                parents.setdefault(after, state)
    newest = range(len(table.states) - 1, len(table.exits) - 1, -1)
    for state in newest[:: len(newest) // _PATHS + 1]:
        path = [state]
        while path[-1] in parents and len(path) < _LONGEST_PATH:
            path.append(parents[path[-1]])
        for cycle in islice(_cycles(table, path, free), _CYCLES_PER_PATH):
            if _repeats(table, cycle):
                return _changed(table, cycle[0], cycle[-1])
    return []


def _cycles(table: Table, backwards: list[int], free: set[int]) -> Iterator[list[int]]:
    """The stretches of a path that end as they began, but for the `free` counters, which have no known bound."""
    later: dict[object, int] = {}
    for position, state in enumerate(backwards):
        step, flags, counters = table.states[state]
        key = step, flags, tuple(value for slot, value in enumerate(counters) if slot not in free)
        if key in later:
            yield backwards[later[key] : position + 1][::-1]
        later[key] = position


def _changed(table: Table, first: int, last: int) -> list[int]:
    pairs = zip(table.states[first][2], table.states[last][2], strict=True)
    return [slot for slot, (old, new) in enumerate(pairs) if old != new]


def _repeats(table: Table, cycle: list[int]) -> bool:
    """Whether the cycle, run symbolically, takes the same exits and makes the same change on every iteration."""
    (step, flags, before), after = table.states[cycle[0]], table.states[cycle[-1]][2]
    move = 0, step, flags, tuple(_affine(old, new - old) for old, new in zip(before, after, strict=True))
    try:
        for state, following in pairwise(cycle):
            move = table.moves(*move[1:])[table.exits[state].index(following)]
            move = [move, *(passed for _, passed in table.run_through(move))][-1]
    except (_VariesError, TypeError, AttributeError):  # the last two: it was rounded, or used as only a number can be
        return False
    live = table.flow.formulas.slots_in(table.flow.live[step])
    return all(_parts(move[3][slot]) == (after[slot], after[slot] - before[slot]) for slot in live)
