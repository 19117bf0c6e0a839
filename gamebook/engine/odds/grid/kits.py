"""The kit: those variables of a state that are neither the story's flags nor axes of the grid."""

from functools import cache
from operator import add, mul

from gamebook.engine.static.formulas import Counters, Formulas
from gamebook.model.expressions import Rational

Kit = tuple[int, Counters]


class Kits:
    """Cuts kits down and puts them together. A variable that is left out is 0."""

    def __init__(self, formulas: Formulas) -> None:
        slots = range(len(formulas.program.slots))
        self._keepers = cache(lambda mask: [int(bool(mask & formulas.counter_bit(slot))) for slot in slots])
        self.only = cache(self._only)

    def _only(self, kit: Kit, mask: int) -> Kit:
        return kit[0] & mask, tuple(map(mul, kit[1], self._keepers(mask)))


def joined(one: Kit, other: Kit) -> Kit:
    """Two kits that have no variable in common, as one."""
    return one[0] | other[0], tuple(map(add, one[1], other[1]))


def with_counter(kit: Kit, slot: int, value: Rational) -> Kit:
    return kit[0], (*kit[1][:slot], value, *kit[1][slot + 1 :])
