"""The side state: the flags and counters of a state that are neither story flags nor axes of the grid."""

from collections.abc import Callable
from functools import cache
from operator import add, mul

from gamebook.engine.static.formulas import Counters, Formulas
from gamebook.model.expressions import Rational

SideState = tuple[int, Counters]


def projector(formulas: Formulas) -> Callable[[SideState, int], SideState]:
    """A cached function that keeps only the variables in a mask, and sets the others to 0."""
    slots = range(len(formulas.program.slots))
    kept = cache(lambda mask: [int(bool(mask & formulas.counter_bit(slot))) for slot in slots])
    return cache(lambda side, mask: (side[0] & mask, tuple(map(mul, side[1], kept(mask)))))


def joined(one: SideState, other: SideState) -> SideState:
    """The union of two side states that have no variable in common."""
    return one[0] | other[0], tuple(map(add, one[1], other[1]))


def with_counter(side: SideState, slot: int, value: Rational) -> SideState:
    return side[0], (*side[1][:slot], value, *side[1][slot + 1 :])
