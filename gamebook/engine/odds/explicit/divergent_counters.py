"""Proves that a table would grow for ever, by finding a lap that can be run again and again to new states."""

import math
import operator
from collections.abc import Callable, Iterator
from itertools import islice, pairwise
from typing import TYPE_CHECKING, Any

from gamebook.engine.static.intervals import Bounds
from gamebook.model.expressions import Rational

if TYPE_CHECKING:
    from gamebook.engine.odds.explicit.table import Table

_TRAILS = 40
_LAPS_PER_TRAIL = 20
_LONGEST_TRAIL = 2_000


class _VariesError(Exception):
    """The answer is not the same on every lap."""


def _comparison(holds: Callable[[Any, Any], bool]) -> Callable[["_Ray", Any], bool]:
    def compare(ray: "_Ray", other: Any) -> bool:
        gap = ray + -other
        if not isinstance(gap, _Ray):
            return holds(gap, 0)
        if gap.first * gap.gain < 0 or holds(gap.first, 0) != holds(gap.gain, 0):
            raise _VariesError
        return holds(gap.first, 0)

    return compare


class _Ray:
    """A counter on every lap at once: `first`, then `gain` more each time. The machine takes it for a number."""

    def __init__(self, first: Rational, gain: Rational) -> None:
        self.first, self.gain = first, gain

    def __add__(self, other: Any) -> Any:
        first, gain = _parts(other)
        return _ray(self.first + first, self.gain + gain)

    def __mul__(self, other: Any) -> Any:
        if isinstance(other, _Ray):
            raise _VariesError
        return _ray(self.first * other, self.gain * other)

    def __neg__(self) -> "_Ray":
        return _Ray(-self.first, -self.gain)

    def __bool__(self) -> bool:
        return self != 0

    __radd__, __rmul__ = __add__, __mul__
    __lt__, __le__, __gt__, __ge__ = map(_comparison, (operator.lt, operator.le, operator.gt, operator.ge))
    __eq__, __ne__ = map(_comparison, (operator.eq, operator.ne))


def _ray(first: Rational, gain: Rational) -> Any:
    return _Ray(first, gain) if gain else first


def _parts(number: Any) -> tuple[Rational, Rational]:
    return (number.first, number.gain) if isinstance(number, _Ray) else (number, 0)


def divergent_counters(table: "Table") -> list[int]:
    """The slots of counters that some loop changes for ever. Finding none proves nothing."""
    free = {slot for slot, held in enumerate(Bounds(table.flow.program).slots) if math.inf in (-held.low, held.high)}
    if not free:
        return []
    parents: dict[int, int] = {}
    for state, exits in enumerate(table.exits):
        for after in exits:
            if after > state:
                parents.setdefault(after, state)
    newest = range(len(table.places) - 1, len(table.exits) - 1, -1)
    for state in newest[:: len(newest) // _TRAILS + 1]:
        trail = [state]
        while trail[-1] in parents and len(trail) < _LONGEST_TRAIL:
            trail.append(parents[trail[-1]])
        for lap in islice(_laps(table, trail, free), _LAPS_PER_TRAIL):
            if _repeats(table, lap):
                return _changed(table, lap[0], lap[-1])
    return []


def _laps(table: "Table", backwards: list[int], free: set[int]) -> Iterator[list[int]]:
    """The stretches of a trail that end as they began, but for counters with no known bound."""
    later: dict[object, int] = {}
    for position, state in enumerate(backwards):
        step, flags, counters = table.places[state]
        key = step, flags, tuple(value for slot, value in enumerate(counters) if slot not in free)
        if key in later:
            yield backwards[later[key] : position + 1][::-1]
        later[key] = position


def _changed(table: "Table", first: int, last: int) -> list[int]:
    pairs = zip(table.places[first][2], table.places[last][2], strict=True)
    return [slot for slot, (old, new) in enumerate(pairs) if old != new]


def _repeats(table: "Table", lap: list[int]) -> bool:
    (step, flags, before), after = table.places[lap[0]], table.places[lap[-1]][2]
    move = 0, step, flags, tuple(_ray(old, new - old) for old, new in zip(before, after, strict=True))
    try:
        for state, following in pairwise(lap):
            move = table.moves(*move[1:])[table.exits[state].index(following)]
            move = [move, *(passed for _, passed in table.run_through(move))][-1]
    except (_VariesError, TypeError, AttributeError):  # the last two: it was rounded, or used as only a number can be
        return False
    live = table.flow.formulas.slots_in(table.flow.live[step])
    return all(_parts(move[3][slot]) == (after[slot], after[slot] - before[slot]) for slot in live)
