"""The expressions of a script. They have no declared types: a variable holds whatever was last put in it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from gamebook.model.expressions import Rational

Logic = Literal["and", "or", "not", "if", "=", "!=", "<", "<=", ">", ">="]
Arithmetic = Literal["+", "-", "*", "/", "%", "neg", "min", "max", "abs", "floor", "ceil", "round"]
Operator = Logic | Arithmetic | Literal["contains", "length", "defined"]


@dataclass(frozen=True, slots=True)
class Constant:
    """None is the value of a variable that was never set, in a dialect that gives it no other."""

    value: bool | Rational | str | None


@dataclass(frozen=True, slots=True)
class Variable:
    """`name` is as the author would know it: "$key", "_count", or "$bag.rope" for a fixed field of an object."""

    name: str


@dataclass(frozen=True, slots=True)
class Collection:
    """An array or a list. Its order is not kept."""

    items: tuple[Value, ...]


@dataclass(frozen=True, slots=True)
class Operation:
    """A dialect's own operators are put in terms of these.

    `+` also joins words, and `+` and `-` add and remove the items of a collection. `contains` takes a collection and an
    item. `if` takes a condition and two values. Where a condition is wanted, false, 0, "" and None do not hold.
    """

    operator: Operator
    operands: tuple[Value, ...]


@dataclass(frozen=True, slots=True)
class OwnOperation:
    """An operator that the dialect works out itself. Its `rule` takes a Term for each operand, and gives Cases."""

    rule: Callable[..., dict[Any, Any]]
    operands: tuple[Value, ...]


@dataclass(frozen=True, slots=True)
class Visits:
    """How often the passage has been entered, this visit included. None names the present passage."""

    passage: Value | None


@dataclass(frozen=True, slots=True)
class PassageName:
    """That of the present passage; or of the last other one, which is "" at the start."""

    is_previous: bool = False


@dataclass(frozen=True, slots=True)
class RandomPick:
    """One of the options, each as likely as the next."""

    options: tuple[Value, ...]


@dataclass(frozen=True, slots=True)
class RandomNumber:
    """A whole number from `low` to `high`, both included."""

    low: Value
    high: Value


@dataclass(frozen=True, slots=True)
class UnreadValue:
    """Code that was not understood, which may give anything. It changes nothing, and `reads` these variables."""

    words: str
    reads: tuple[str, ...] = ()


Value = (
    Constant
    | Variable
    | Collection
    | Operation
    | OwnOperation
    | Visits
    | PassageName
    | RandomPick
    | RandomNumber
    | UnreadValue
)
