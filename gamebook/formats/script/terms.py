"""What a script's value can come to, and what each operator makes of that.

A number is an expression of the Book. Where the dialects disagree, or would throw an error, the result is UNKNOWN.
"""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum
from fractions import Fraction

from gamebook.formats.script import values as v
from gamebook.model import expressions as e


class Atom(Enum):
    TRUE = "true"
    FALSE = "false"
    UNSET = "unset"
    UNKNOWN = "not known"


@dataclass(frozen=True, slots=True)
class TypedWord:
    """A word that the player typed, which is none of these."""

    excluded: frozenset[str]


@dataclass(frozen=True, slots=True)
class Bag:
    """A collection: each item, with how many of it there are."""

    counts: tuple[tuple[Term, e.Expr], ...]


Term = Atom | str | TypedWord | Bag | e.Expr
# Each term, with the condition on which the value is that term. Exactly one holds, and none has an unknown in it.
Cases = dict[Term, e.Expr]


def term_of(constant: v.Constant) -> Term:
    value = constant.value
    if value is None or isinstance(value, bool):
        return Atom.UNSET if value is None else Atom.TRUE if value else Atom.FALSE
    return value if isinstance(value, str) else e.as_expr(value)


def word_of(term: Term) -> str | None:
    """As it is printed, if it is a word or a whole number."""
    if isinstance(term, e.Number) and term.value.denominator == 1:
        return str(term.value)
    return term if isinstance(term, str) else None


def term_text(term: Term) -> str:
    if isinstance(term, e.Number):
        return word_of(term) or str(float(term.value))
    if isinstance(term, str):
        return " ".join(term.split()) or "empty"
    return term.value if isinstance(term, Atom) else "a list" if isinstance(term, Bag) else "something else"


def is_fixed(term: Term) -> bool:
    return isinstance(term, str | e.Number | Atom) and term is not Atom.UNKNOWN


def cases_of(condition: e.Expr | None) -> Cases:
    """A condition as a value. None stands for one that is not known."""
    if condition is None:
        return {Atom.UNKNOWN: e.TRUE}
    sure, possible = e.surely(condition), e.possibly(condition)
    found: Cases = {Atom.TRUE: sure, Atom.FALSE: ~possible}
    if sure != possible:
        found[Atom.UNKNOWN] = possible & ~sure
    return {term: guard for term, guard in found.items() if guard != e.FALSE}


def is_held(count: e.Expr) -> e.Expr:
    """That a Bag's count is above 0."""
    if isinstance(count, e.Op) and count.op in ("+", "*"):
        return e.apply("or" if count.op == "+" else "and", *map(is_held, count.args))
    return count if e.is_condition(count) else count > 0


def truth(term: Term) -> e.Expr | None:
    if isinstance(term, e.Expr):
        return e.apply("!=", term, 0)
    return None if term is Atom.UNKNOWN else e.FALSE if term in (Atom.FALSE, Atom.UNSET, "") else e.TRUE


def tested(operator: str, *terms: Term) -> e.Expr | None:
    """The condition that `=`, an order, `contains` or `defined` comes to; None if it is not known."""
    if Atom.UNKNOWN in terms:
        return None
    if operator == "defined":
        return e.as_expr(int(terms[0] is not Atom.UNSET))
    left, right = terms
    if operator == "contains":
        return _contains(left, right)
    if isinstance(left, e.Expr) and isinstance(right, e.Expr):
        return e.apply(operator, left, right)
    if operator == "=":
        return _equals(left, right) and _equals(right, left)
    return e.FALSE if Atom.UNSET in terms else None


def _equals(left: Term, right: Term) -> e.Expr | None:
    if isinstance(left, TypedWord):
        return e.FALSE if right in left.excluded or isinstance(right, Atom | Bag) else None
    if isinstance(left, Bag) and isinstance(right, Bag):
        counts = [count for _, count in (*left.counts, *right.counts)]
        return None if left.counts and right.counts else ~e.apply("or", *map(is_held, counts))
    if isinstance(left, str) and isinstance(right, e.Expr) and left.lstrip("-").isdecimal():
        return e.FALSE if isinstance(right, e.Number) and word_of(right) != left else None
    return e.as_expr(int(left == right))


def _contains(whole: Term, part: Term) -> e.Expr | None:
    if isinstance(whole, Bag):
        matches = [(tested("=", item, part), count) for item, count in whole.counts]
        found = [match & is_held(count) for match, count in matches if match]
        return e.apply("or", *found) if len(found) == len(matches) else None
    if isinstance(whole, str) and isinstance(part, str):
        return e.as_expr(int(part in whole))
    return None if isinstance(whole, str | TypedWord) else e.FALSE


def computed(operator: str, *terms: Term) -> Term:
    """The result of `length`, or of arithmetic. That on an unset value stays unset, as JavaScript's NaN does."""
    numbers = [term for term in terms if isinstance(term, e.Expr)]
    match operator, terms:
        case "length", [Bag(counts)]:
            return e.apply("+", *(_as_number(count) for _, count in counts))
        case "length", [whole]:
            return e.Number(len(whole)) if isinstance(whole, str) and whole.isascii() else Atom.UNKNOWN
        case "+", [Bag(first), Bag(second)]:
            own, more = dict(first), dict(second)
            return Bag(tuple((item, own.get(item, e.FALSE) + more.get(item, e.FALSE)) for item in own | more))
        case "-", [Bag(first), Bag(second)]:
            kept = {item: ~is_held(count) for item, count in second}
            return Bag(tuple((item, n * kept[item] if item in kept else n) for item, n in first))
    if len(numbers) == len(terms):
        return _arithmetic(operator, *numbers)
    if len(numbers) + terms.count(Atom.UNSET) == len(terms):
        return Atom.UNSET
    words = [word for word in map(word_of, terms) if word is not None]
    return "".join(words) if operator == "+" and len(words) == len(terms) else Atom.UNKNOWN


def _as_number(count: e.Expr) -> e.Expr:
    return e.Op("*", (e.TRUE, count)) if e.is_condition(count) else count


def _arithmetic(operator: str, first: e.Expr, *rest: e.Expr) -> Term:
    divisor: e.Rational = rest[0].value if rest and isinstance(rest[0], e.Number) else 0
    match operator:
        case "-":
            return first - rest[0]
        case "/" if divisor:
            return first * (1 / Fraction(divisor))
        case "%" if divisor:
            # The remainder has the sign of what is divided.
            times = first * (1 / Fraction(max(divisor, -divisor)))
            whole = e.apply("max", e.apply("floor", times), 0) + e.apply("min", e.apply("ceil", times), 0)
            return first - whole * max(divisor, -divisor)
        case "/" | "%":
            return Atom.UNKNOWN
        case "abs":
            return e.apply("max", first, -first)
        case "round":
            return e.apply("floor", first + Fraction(1, 2))
    return e.apply(operator, first, *rest) if rest or operator not in ("min", "max") else first
