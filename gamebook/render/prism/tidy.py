"""Shortens expressions, given the counters' ranges: `max(min(stamina - 2, 20), 0) > 0` is `stamina > 2`."""

from collections.abc import Mapping, Sequence

from gamebook.engine.static.spans import Span, span
from gamebook.model import expressions as e

_OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "=": "!=", "!=": "="}


def tidy(expr: e.Expr, counters: Mapping[str, Span]) -> e.Expr:
    if isinstance(expr, e.Lookup):
        return _readable_part(expr.table, tidy(expr.index, counters), counters)
    if not isinstance(expr, e.Op):
        return expr
    short = _shortened(expr.op, [tidy(arg, counters) for arg in expr.args], counters)
    found = span(short, counters)
    return e.as_expr(found.low) if found.is_fixed and not isinstance(found.low, float) else short


def _readable_part(table: tuple[int, ...], index: e.Expr, counters: Mapping[str, Span]) -> e.Expr:
    first, last = (int(min(max(end, 0), len(table) - 1)) for end in span(index, counters)[:2])
    part = table[first : last + 1]
    return e.Number(part[0]) if len(set(part)) == 1 else e.Lookup(part, tidy(index - first, counters))


def _shortened(op: str, args: list[e.Expr], counters: Mapping[str, Span]) -> e.Expr:
    match op, args:
        case "+", _:
            return e.apply("+", *_terms(args))
        case "min" | "max", _:
            return _extreme(op, args, counters)
        case "not", [e.Op(comparison, sides)] if comparison in _OPPOSITE:
            return e.Op(_OPPOSITE[comparison], sides)
        case "in", [value, low, high]:
            return tidy((value >= low) & (value <= high), counters)
        case ">" | "<=", [e.Op("max", (value, e.Number(least))), e.Number(limit)] if least <= limit:
            return _shortened(op, [value, args[1]], counters)
        case _, [e.Op("+", (*terms, e.Number(added))), e.Number(limit)] if op in _OPPOSITE:
            return _shortened(op, [e.apply("+", *terms), e.as_expr(limit - added)], counters)
    return e.apply(op, *args)


def _terms(args: Sequence[e.Expr]) -> list[e.Expr]:
    """Of one flat sum, with its numbers gathered at the end."""
    terms = [term for arg in args for term in (arg.args if isinstance(arg, e.Op) and arg.op == "+" else (arg,))]
    number = sum(term.value for term in terms if isinstance(term, e.Number))
    return [*(term for term in terms if not isinstance(term, e.Number)), e.as_expr(number)]


def _extreme(op: str, args: list[e.Expr], counters: Mapping[str, Span]) -> e.Expr:
    def beats(one: e.Expr, other: e.Expr) -> bool:
        lesser, greater = (one, other) if op == "min" else (other, one)
        return one == other or span(lesser, counters).high <= span(greater, counters).low

    kept: list[e.Expr] = []
    for arg in args:
        if not any(beats(rival, arg) for rival in kept):
            kept = [*(rival for rival in kept if not beats(arg, rival)), arg]
    return kept[0] if len(kept) == 1 else e.apply(op, *kept)
