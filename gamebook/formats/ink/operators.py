"""What ink's operators and functions make of each kind of value. Where ink would stop, the result is unknown."""

from collections.abc import Callable
from functools import partial

from gamebook.formats.ink import lists
from gamebook.formats.ink.lists import UNKNOWN, any_of, bag_of, held
from gamebook.formats.script import terms as m
from gamebook.formats.script.terms import Atom, Bag, Cases, Term
from gamebook.model import expressions as e
from gamebook.support import limits

Rule = Callable[..., Cases]
_LARGEST_POWER = 31


def truth(term: Term) -> Cases:
    return m.cases_of(any_of(held(term).values()) if isinstance(term, Bag) else m.truth(term))


def _number(term: Term) -> Term:
    """In ink, true is 1 and false is 0."""
    return e.TRUE if term is Atom.TRUE else e.FALSE if term is Atom.FALSE else term


def _binary(sign: str, left: Term, right: Term) -> Cases:
    match _number(left), _number(right):
        case e.Expr() as first, e.Expr() as second:
            return _arithmetic(sign, first, second)
        case Bag() as bag, Bag() as other:
            return lists.combined(sign, held(bag), held(other))
        case Bag() as bag, e.Number(int(step)) if sign in ("+", "-"):
            return {lists.shifted(held(bag), step if sign == "+" else -step): e.TRUE}
    words = [m.term_text(own) if own in (Atom.TRUE, Atom.FALSE) else m.word_of(own) for own in (left, right)]
    if words[0] is None or words[1] is None or sign not in ("+", "==", "?"):
        return UNKNOWN
    if sign == "+":
        return {joined: e.TRUE} if len(joined := words[0] + words[1]) <= limits.DIGITS else UNKNOWN
    return m.cases_of(e.as_expr(int(words[0] == words[1] if sign == "==" else words[1] in words[0])))


def _arithmetic(sign: str, first: e.Expr, second: e.Expr) -> Cases:
    if sign in ("==", "<", "<=", ">", ">="):
        return m.cases_of(e.apply(sign.replace("==", "="), first, second))
    if sign == "POW":
        match first, second:
            case e.Number(int(base)), e.Number(int(power)) if 0 <= power <= _LARGEST_POWER and abs(base) < 2**31:
                return _fitting(e.Number(base**power))
    if sign in ("?", "^", "POW"):
        return UNKNOWN
    result = m.computed(sign.lower(), first, second)
    return _fitting(e.apply("floor", result) if sign == "/" and isinstance(result, e.Expr) else result)


def _fitting(term: Term) -> Cases:
    """ink's runtimes disagree on what does not fit in 32 bits."""
    return UNKNOWN if isinstance(term, e.Number) and not -(2**31) <= term.value < 2**31 else {term: e.TRUE}


def _of_number(change: Callable[[e.Expr], e.Expr]) -> Rule:
    return lambda term: {change(own): e.TRUE} if isinstance(own := _number(term), e.Expr) else UNKNOWN


def _of_list(rule: Rule) -> Rule:
    return lambda term, *rest: rule(held(term), *rest) if isinstance(term, Bag) else UNKNOWN


def _in_order(rule: Rule) -> Rule:
    return _of_list(lambda items, *rest: UNKNOWN if lists.is_long(items) else rule(items, *rest))


def _numbered(items: lists.Held, number: Term) -> Cases:
    if not isinstance(number, e.Expr):
        return UNKNOWN
    return {bag_of({item: e.apply("=", number, item.rank) for item in items}): e.TRUE}


BINARY: dict[str, Rule] = {
    sign: partial(_binary, sign) for sign in ["+", "-", "*", "/", "%", "==", "<", "<=", ">", ">=", "?", "^"]
}
NEGATED = _of_number(lambda number: -number)
# An item of a LIST by its number, and the item at a place in a list.
NUMBERED = _of_list(_numbered)
NTH = _in_order(lambda items, place: {lists.nth(items, place): e.TRUE} if isinstance(place, e.Expr) else UNKNOWN)
# Each with the number of its arguments. Since no decimal is known, to round changes nothing.
FUNCTIONS: dict[str, tuple[Rule, int]] = {
    **{name: (partial(_binary, name), 2) for name in ("MIN", "MAX", "POW")},
    **dict.fromkeys(("INT", "FLOOR", "CEILING"), (_of_number(lambda number: number), 1)),
    "FLOAT": (lambda _: UNKNOWN, 1),
    "LIST_COUNT": (_of_list(lambda items: {lists.size(items): e.TRUE}), 1),
    "LIST_VALUE": (_in_order(lists.rank_of), 1),
    "LIST_MIN": (_in_order(partial(lists.extreme, is_least=True)), 1),
    "LIST_MAX": (_in_order(partial(lists.extreme, is_least=False)), 1),
    "LIST_RANGE": (_of_list(lists.within), 3),
    "LIST_ALL": (_of_list(lambda items, own: lists.whole(items, held(own), is_inverted=False)), 1),
    "LIST_INVERT": (_of_list(lambda items, own: lists.whole(items, held(own), is_inverted=True)), 1),
}
