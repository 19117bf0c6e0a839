"""The values that an expression can take: their bounds, and how finely they are divided."""

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

from gamebook.engine.static.intervals import Bound, Interval, interval
from gamebook.model import expressions as e

LARGEST = 2**31 - 1
_HUGE = LARGEST**2


class Span(NamedTuple):
    """An interval whose values are all multiples of 1/`scale`. A `scale` of 0 means that none is known."""

    low: Bound
    high: Bound
    scale: int = 1

    @property
    def is_bounded(self) -> bool:
        return not isinstance(self.low, float) and not isinstance(self.high, float)

    @property
    def is_fixed(self) -> bool:
        return self.low == self.high

    @property
    def fits(self) -> bool:
        """Whether its values, times the scale, fit a 32-bit integer."""
        return self.is_bounded and 0 < max(-self.low, self.high, 1) * self.scale <= LARGEST

    def coarsened(self) -> "Span":
        """A span that contains this one and has no huge numbers, which squaring would soon make fill the memory."""
        low = -math.inf if self.low < -_HUGE else min(self.low, _HUGE)
        high = math.inf if self.high > _HUGE else max(self.high, -_HUGE)
        if 0 < self.scale <= LARGEST:
            return Span(low, high, self.scale)
        return Span(low if low == -math.inf else math.floor(low), high if high == math.inf else math.ceil(high), 0)

    def hull(self, other: "Span") -> "Span":
        return Span(min(self.low, other.low), max(self.high, other.high), math.lcm(self.scale, other.scale))


def span(expr: e.Expr, counters: Mapping[str, Span]) -> Span:
    low, high, _ = interval(expr, lambda name: Interval(*counters[name][:2]))
    return Span(low, high, Fraction(low).denominator if low == high else _scale(expr, counters))


def _scale(expr: e.Expr, counters: Mapping[str, Span]) -> int:
    match expr:
        case e.Number(value):
            return value.denominator
        case e.Count(name):
            return counters[name].scale
        case e.Op("+" | "neg" | "min" | "max", args):
            return math.lcm(*[_scale(arg, counters) for arg in args])
        case e.Op("*", args):
            return math.prod(_scale(arg, counters) for arg in args)
        case e.Op("inv", (divisor,)):
            found = span(divisor, counters)
            return abs(Fraction(found.low).numerator) if found.is_fixed else 0
    return 1
