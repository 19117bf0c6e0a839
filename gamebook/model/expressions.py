"""Numbers and conditions, as trees. Python's operators build them: `Count("gold") - 3`."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction

Rational = int | Fraction


class Expr:
    """An expression. A condition is one whose value is 1 or 0.

    It has no value until a play is under way, so Python's `if`, `and`, `or` and `==` cannot test it.

    >>> from gamebook.plugins import hero
    >>> is_spent = (2 * hero("vigour") < 5) & ~(hero("might") > 0)
    """

    __slots__ = ()

    def __add__(self, other: Operand) -> Expr:
        return apply("+", self, other)

    def __sub__(self, other: Operand) -> Expr:
        return apply("+", self, apply("neg", other))

    def __mul__(self, other: Operand) -> Expr:
        return apply("*", self, other)

    def __radd__(self, other: Rational) -> Expr:
        return apply("+", other, self)

    def __rsub__(self, other: Rational) -> Expr:
        return apply("+", other, -self)

    def __rmul__(self, other: Rational) -> Expr:
        return apply("*", other, self)

    def __neg__(self) -> Expr:
        return apply("neg", self)

    def __lt__(self, other: Operand) -> Expr:
        return apply("<", self, other)

    def __le__(self, other: Operand) -> Expr:
        return apply("<=", self, other)

    def __gt__(self, other: Operand) -> Expr:
        return apply(">", self, other)

    def __ge__(self, other: Operand) -> Expr:
        return apply(">=", self, other)

    def __and__(self, other: Expr) -> Expr:
        return apply("and", self, other)

    def __or__(self, other: Expr) -> Expr:
        return apply("or", self, other)

    def __invert__(self) -> Expr:
        return apply("not", self)


Operand = Expr | Rational


@dataclass(frozen=True, slots=True)
class Number(Expr):
    value: Rational


@dataclass(frozen=True, slots=True)
class Flag(Expr):
    name: str


@dataclass(frozen=True, slots=True)
class Count(Expr):
    """The value of a counter."""

    name: str


@dataclass(frozen=True, slots=True)
class Initial(Expr):
    """The starting value of a counter."""

    name: str


@dataclass(frozen=True, slots=True)
class Param(Expr):
    name: str


@dataclass(frozen=True, slots=True)
class Visited(Expr):
    section: str


@dataclass(frozen=True, slots=True)
class Word(Expr):
    """What belongs to one visit of one section: `roll`, `lucky`, `rounds`..."""

    word: str


@dataclass(frozen=True, slots=True)
class Unknown(Expr):
    """A condition that is not written down, and may be either each time that it is met. Only logic can hold it."""

    words: str


@dataclass(frozen=True, slots=True)
class Here(Expr):
    """The number of the section that it stands in."""


@dataclass(frozen=True, slots=True)
class Dice(Expr):
    count: int
    sides: Expr


@dataclass(frozen=True, slots=True)
class Lookup(Expr):
    """A cell of a rule set's table, counted from 0."""

    table: tuple[int, ...]
    index: Expr


@dataclass(frozen=True, slots=True)
class Op(Expr):
    """One of OPERATIONS. Sums and products are flat, however long: a - b / c is +(a, neg(*(b, inv(c))))."""

    op: str
    args: tuple[Expr, ...]


_BRANCHING = (Op, Dice, Lookup)
TRUE = Number(1)
FALSE = Number(0)
TRUTH_WORDS = frozenset({"passed", "failed", "lucky", "unlucky", "slain", "fought"})
COMPARISONS = frozenset({"=", "!=", "<", "<=", ">", ">=", "in"})
LOGIC = frozenset({"and", "or", "not"})

OPERATIONS: dict[str, Callable[..., Rational]] = {
    "+": lambda *terms: sum(terms),
    "*": lambda *factors: math.prod(factors),
    "neg": operator.neg,
    "inv": lambda divisor: Fraction(1) / divisor,
    "min": lambda *values: min(values),
    "max": lambda *values: max(values),
    "floor": math.floor,
    "ceil": math.ceil,
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "in": lambda value, low, high: low <= value <= high,
    "not": operator.not_,
    "and": lambda *conditions: all(conditions),
    "or": lambda *conditions: any(conditions),
}


def exact(value: Rational) -> Rational:
    """A whole number as an int."""
    return int(value) if value.denominator == 1 else value


def as_expr(operand: Operand) -> Expr:
    return operand if isinstance(operand, Expr) else Number(exact(operand))


def apply(op: str, *operands: Operand) -> Expr:
    """The operation as an expression, worked out as far as its constants allow."""
    args = tuple(map(as_expr, operands))
    values = [arg.value for arg in args if isinstance(arg, Number)]
    if op in ("and", "or", "+"):
        neutral = int(op == "and")
        if op != "+" and 1 - neutral in values:
            return FALSE if neutral else TRUE
        if neutral in values:
            args = tuple([arg for arg in args if not isinstance(arg, Number) or arg.value != neutral])
            values = [value for value in values if value != neutral]
        if len(args) == 1:
            return args[0]
    if len(values) == len(args) and not (op == "inv" and values == [0]):
        return Number(exact(OPERATIONS[op](*values)))
    if op == "not" and isinstance(args[0], Op) and args[0].op == "not":
        return args[0].args[0]
    return Op(op, args)


def children(expr: Expr) -> tuple[Expr, ...]:
    if isinstance(expr, Op):
        return expr.args
    if isinstance(expr, Dice):
        return (expr.sides,)
    return (expr.index,) if isinstance(expr, Lookup) else ()


def walk(expr: Expr) -> Iterator[Expr]:
    """The expression and all that is in it, from left to right."""
    pending = [expr]
    while pending:
        node = pending.pop()
        yield node
        if isinstance(node, _BRANCHING):
            pending += children(node)[::-1]


def substitute(expr: Expr, leaf: Callable[[Expr], Expr]) -> Expr:
    """The expression with `leaf` applied to each name and die in it."""
    if isinstance(expr, Op):
        return apply(expr.op, *[substitute(arg, leaf) for arg in expr.args])
    if isinstance(expr, Lookup):
        index = substitute(expr.index, leaf)
        return Number(expr.table[int(index.value)]) if isinstance(index, Number) else Lookup(expr.table, index)
    return leaf(expr)


def is_condition(expr: Expr) -> bool:
    if isinstance(expr, Op):
        return expr.op in COMPARISONS or expr.op in LOGIC
    return isinstance(expr, Flag | Visited | Unknown) or (isinstance(expr, Word) and expr.word in TRUTH_WORDS)


def asked_flags(condition: Expr, wanted: bool = True) -> list[str]:
    """The flags that a condition asks for; with `wanted` false, those that it asks the reader to be without."""
    if isinstance(condition, Flag):
        return [condition.name] if wanted else []
    op, parts = condition.op if isinstance(condition, Op) else "", children(condition)
    less_is_better = {"not": 0, "neg": 0, "<": 0, "<=": 0, ">": 1, ">=": 1}.get(op)
    found = [name for at, part in enumerate(parts) for name in asked_flags(part, wanted != (at == less_is_better))]
    return list(dict.fromkeys(found))


def unknowns(condition: Expr | None) -> list[str]:
    """The words of each unknown in a condition."""
    if not isinstance(condition, Op | Unknown):
        return []
    return list(dict.fromkeys([node.words for node in walk(condition) if isinstance(node, Unknown)]))


def possibly(condition: Expr, holds: bool = True) -> Expr:
    """That the unknowns could make the condition true; with `holds` false, that they cannot make it false."""
    if isinstance(condition, Unknown):
        return TRUE if holds else FALSE
    if isinstance(condition, Op) and condition.op in LOGIC and unknowns(condition):
        return apply(condition.op, *[possibly(arg, holds != (condition.op == "not")) for arg in condition.args])
    return condition


def surely(condition: Expr) -> Expr:
    """That the condition is true whatever its unknowns are."""
    return possibly(condition, holds=False)
