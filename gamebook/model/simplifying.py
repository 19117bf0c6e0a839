"""Expressions that a program put together, as a person would have written them."""

from collections.abc import Mapping, Sequence

from gamebook.model import expressions as e

Known = Mapping[e.Expr, e.Expr]
_NEGATED = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "=": "!=", "!=": "="}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "=", "!=": "!="}


def simplified(expr: e.Expr, known: Mapping[e.Expr, e.Expr] = {}) -> e.Expr:
    """An equal expression. `known` has the values of some conditions. It must not divide by zero.

    >>> from gamebook.model.wording import plain_text
    >>> key, gold = e.Flag("key"), e.Count("gold")
    >>> plain_text(simplified((key | ~(gold + 2 + -3 >= 1)) & ~key))
    'gold + -1 < 1 and not key'
    """
    if not isinstance(expr, e.Op):
        return known.get(expr, expr)
    if expr.op in ("and", "or"):
        return _junction(expr.op, expr.args, known)
    args = [simplified(arg, known) for arg in expr.args]
    if expr.op == "not":
        return _negation(args[0])
    if expr.op == "+":
        return _sum(args)
    if expr.op == "*":
        return _product(args)
    if expr.op in _MIRRORED and isinstance(args[0], e.Number):
        expr, args = e.Op(_MIRRORED[expr.op], ()), args[::-1]
    if expr.op in e.COMPARISONS:  # the format compares no bare flag
        args = [e.Op("*", (e.TRUE, arg)) if isinstance(arg, e.Flag) else arg for arg in args]
    if expr.op == "neg" and isinstance(inner := args[0], e.Op) and inner.op == "neg":
        return inner.args[0]
    whole = e.apply(expr.op, *args)
    return known.get(whole, whole)


def as_written(expr: e.Expr) -> e.Expr:
    """As the parser gives it, where -3 is the negation of 3."""
    if isinstance(expr, e.Number):
        top, bottom = e.Number(abs(expr.value.numerator)), expr.value.denominator
        size = _size(expr) if 10**20 % bottom == 0 else e.Op("*", (top, e.Op("inv", (e.Number(bottom),))))
        return e.Op("neg", (size,)) if expr.value < 0 else size
    return e.Op(expr.op, tuple(map(as_written, expr.args))) if isinstance(expr, e.Op) else expr


def _size(number: e.Number) -> e.Number:
    return e.Number(-number.value) if number.value < 0 else number


def _operands(op: str, args: Sequence[e.Expr]) -> list[e.Expr]:
    nested = (_operands(op, arg.args) if isinstance(arg, e.Op) and arg.op == op else [arg] for arg in args)
    return [own for operands in nested for own in operands]


def _negation(condition: e.Expr) -> e.Expr:
    if isinstance(condition, e.Op) and condition.op in _NEGATED:
        return e.Op(_NEGATED[condition.op], condition.args)
    return ~condition


def _junction(op: str, args: tuple[e.Expr, ...], known: Known) -> e.Expr:
    """Each operand matters only where the others leave the answer open. An unknown may be either each time."""
    parts = _operands(op, [simplified(arg, known) for arg in _operands(op, args)])
    neutral = e.TRUE if op == "and" else e.FALSE
    for at, part in enumerate(parts):
        others = [own for own in parts[:at] + parts[at + 1 :] if not isinstance(own, e.Number) and not e.unknowns(own)]
        values = dict.fromkeys(others, neutral) | {_negation(own): ~neutral for own in others}
        parts[at] = values.get(part) or (simplified(part, values) if isinstance(part, e.Op) else part)
    return e.apply(op, *_operands(op, parts))


def _sum(args: list[e.Expr]) -> e.Expr:
    terms = _operands("+", args)
    constant = sum(term.value for term in terms if isinstance(term, e.Number))
    return e.apply("+", *(term for term in terms if not isinstance(term, e.Number)), constant)


def _product(args: list[e.Expr]) -> e.Expr:
    factors = _operands("*", args)
    constant = e.apply("*", *(factor for factor in factors if isinstance(factor, e.Number)))
    rest = [factor for factor in factors if not isinstance(factor, e.Number)]
    assert isinstance(constant, e.Number)
    if not rest or constant == e.FALSE:
        return constant
    rest = [_size(constant)] * (abs(constant.value) != 1) + rest
    size = e.Op("*", tuple(rest)) if len(rest) > 1 else rest[0]
    return -size if constant.value < 0 else size
