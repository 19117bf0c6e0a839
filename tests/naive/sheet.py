"""The adventure sheet, and what expressions come to on it."""

import math
from collections import defaultdict
from fractions import Fraction
from functools import cache
from itertools import product
from typing import NamedTuple

from gamebook.model import expressions as e


class Table(dict):
    """A dict that is copied rather than changed, and so can be hashed."""

    def __hash__(self):
        return hash(frozenset(self.items()))

    def put(self, key, value):
        return Table({**self, key: value})


class Sheet(NamedTuple):
    """Everything that a play remembers. `words`, `battle` and `fought` last for one visit."""

    section: str
    params: Table
    flags: frozenset = frozenset()
    counters: Table = Table()
    initials: Table = Table()
    visited: frozenset = frozenset()
    words: Table = Table()
    battle: tuple | None = None
    fought: bool = False
    stashed_flags: frozenset = frozenset()
    stashed_counters: Table = Table()

    def word(self, word):
        return self.words.get(word, 0)

    def holds(self, condition):
        """Whether it can hold, if its unknowns fall well."""
        return True in self.verdicts(condition)

    def verdicts(self, condition):
        """All that a condition can come to: one of True and False, or both if it hangs on an unknown."""
        if isinstance(condition, e.Unknown):
            return {False, True}
        if isinstance(condition, e.Op) and condition.op in e.LOGIC:
            return {bool(e.OPERATIONS[condition.op](*args)) for args in product(*map(self.verdicts, condition.args))}
        return {condition is None or bool(self.value(condition))}

    def value(self, expr):
        match expr:
            case e.Number():
                return expr.value
            case e.Flag():
                return int(expr.name in self.flags)
            case e.Op():
                return e.OPERATIONS[expr.op](*map(self.value, expr.args))
            case e.Count():
                return self.counters[expr.name]
            case e.Word():
                return self.word(expr.word)
            case e.Initial():
                return self.initials[expr.name]
            case e.Param():
                return self.params[expr.name]
            case e.Visited():
                return int(expr.section in self.visited)
            case e.Here():
                return int(self.section)
        raise TypeError(expr)

    def spread(self, expr):
        """{value: chance} for an expression that may hold dice."""
        if isinstance(expr, e.Dice):
            return dice(expr.count, int(self.value(expr.sides)))
        if not isinstance(expr, e.Op):
            return {self.value(expr): 1}
        chances = defaultdict(int)
        for falls in product(*(self.spread(arg).items() for arg in expr.args)):
            values, weights = zip(*falls, strict=True)
            chances[e.OPERATIONS[expr.op](*values)] += math.prod(weights)
        return chances


@cache
def dice(count, sides):
    chances = defaultdict(int)
    for faces in product(range(1, sides + 1), repeat=count):
        chances[sum(faces)] += Fraction(1, sides**count)
    return dict(chances)


@cache
def passing(target):
    """{passed: chance} for 2d6 against a target, without what cannot happen."""
    chances = defaultdict(int)
    for total, weight in dice(2, 6).items():
        chances[total <= target] += weight
    return dict(chances)
