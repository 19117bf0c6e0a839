"""Expressions in PRISM's syntax. Fractions are multiplied out, so that no rounding can change a play."""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import pairwise

from gamebook.engine.static.spans import Span
from gamebook.model import expressions as e
from gamebook.render.prism.names import Names
from gamebook.render.prism.tidy import tidy

_ONE = e.Number(1)
_SIGNS = {"or": " | ", "and": " & ", "*": "*", "/": "/"}
_BINDING = {"or": 1, "and": 2, "not": 3, **dict.fromkeys(e.COMPARISONS, 4), "+": 5, "*": 6, "/": 6, "neg": 7}


class Notation:
    """`formulas` gathers the tables that the expressions need, as {definition: name}."""

    def __init__(self, names: Names, identifiers: Mapping[e.Expr, str], counters: Mapping[str, Span]) -> None:
        self.names, self.identifiers, self.counters = names, identifiers, counters
        self.formulas: dict[str, str] = {}

    def condition(self, expr: e.Expr, binding: int = 0) -> str:
        return self._truth(self._ratio(expr)[0], binding)

    def value(self, variable: e.Flag | e.Count, expr: e.Expr) -> str:
        """What the variable is set to. A counter with fractions is kept multiplied by its scale."""
        if isinstance(variable, e.Flag):
            return self.condition(expr)
        (above, below), scale = self._ratio(expr), self.counters[variable.name].scale
        if isinstance(below, e.Number) and scale % below.value == 0:
            return self._number(_times(above, e.Number(scale // below.value)))
        return self._number(_rounded("floor", _times(above, e.Number(scale)), below))

    def table(self, wanted: str, cases: Sequence[tuple[e.Expr, e.Rational]]) -> str:
        """Names a formula for the value of the first case that holds. Each case holds wherever those before do."""
        steps = [(holds, value) for (holds, value), (_, then) in pairwise(cases) if value != then]
        text = "".join(f"{self.condition(holds)} ? {value} : " for holds, value in steps) + str(cases[-1][1])
        if text not in self.formulas:
            self.formulas[text] = self.names.fresh(wanted)
        return self.formulas[text]

    def _ratio(self, expr: e.Expr) -> tuple[e.Expr, e.Expr]:
        """As one whole number over another, which is above zero, in terms of the variables as they are kept."""
        match expr:
            case e.Number(value):
                return e.Number(value.numerator), e.Number(value.denominator)
            case e.Count(name):
                return expr, e.Number(self.counters[name].scale)
            case e.Op(op, args):
                return _operation(op, [self._ratio(arg) for arg in args])
        return expr, _ONE

    def _truth(self, expr: e.Expr, binding: int = 0) -> str:
        match expr:
            case e.Number(value):
                return "true" if value else "false"
            case e.Flag():
                return self.identifiers[expr]
            case e.Op("not", (denied,)):
                text = "!" + self._truth(denied, _BINDING["neg"])
            case e.Op("and" | "or" as op, args):
                text = _SIGNS[op].join(self._truth(arg, _BINDING[op]) for arg in args)
            case e.Op(op, args) if op in e.COMPARISONS:
                text = op.join(self._number(arg, _BINDING[op]) for arg in args)
            case _:
                return self._truth(e.Op("!=", (expr, e.FALSE)), binding)
        return f"({text})" if _BINDING[expr.op] <= binding else text

    def _number(self, expr: e.Expr, binding: int = 0) -> str:
        if e.is_condition(expr):
            return f"({self._truth(expr)} ? 1 : 0)"
        match expr:
            case e.Number(value):
                return f"({value})" if value < 0 and binding > _BINDING["+"] else str(value)
            case e.Lookup(cells, index):
                return self.table("table", [(tidy(index <= at, self.counters), cell) for at, cell in enumerate(cells)])
            case e.Op("neg", (negated,)):
                text = "-" + self._number(negated, _BINDING["neg"])
                return f"({text})" if binding > _BINDING["+"] else text
            case e.Op("+" | "*" | "/" as op, args):
                text = _SIGNS.get(op, op).join(self._number(arg, _BINDING[op]) for arg in args).replace("+-", "-")
                return f"({text})" if _BINDING[op] <= binding else text
            case e.Op(function, args):
                return f"{function}({', '.join(self._number(arg) for arg in args)})"
        return self.identifiers[expr]


def _operation(op: str, ratios: list[tuple[e.Expr, e.Expr]]) -> tuple[e.Expr, e.Expr]:
    (above, below), (aboves, belows) = ratios[0], zip(*ratios, strict=True)
    match op:
        case "*":
            return _times(*aboves), _times(*belows)
        case "inv":  # the square keeps the sign out of the divisor; where it is 0, the value is never used
            return _times(above, below), e.apply("max", _times(above, above), 1)
        case "floor" | "ceil":
            return _rounded(op, above, below), _ONE
    if all(isinstance(part, e.Number) for part in belows):
        common = math.lcm(*[part.value for part in belows])
        shared: e.Expr = e.Number(common)
        args = [_times(top, e.as_expr(Fraction(common, part.value))) for top, part in zip(aboves, belows, strict=True)]
    else:
        shared = _times(*belows)
        args = [_times(top, *belows[:i], *belows[i + 1 :]) for i, top in enumerate(aboves)]
    return e.apply(op, *args), _ONE if op in e.COMPARISONS else shared


def _times(*factors: e.Expr) -> e.Expr:
    kept = [factor for factor in factors if factor != _ONE]
    return kept[0] if len(kept) == 1 else e.apply("*", *kept)


def _rounded(function: str, above: e.Expr, below: e.Expr) -> e.Expr:
    return above if below == _ONE else e.Op(function, (e.Op("/", (above, below)),))
