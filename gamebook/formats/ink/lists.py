"""What ink's operators and functions make of lists. A list is a Bag in which each count is a condition."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from gamebook.formats.script.terms import Atom, Bag, Cases, Term, cases_of
from gamebook.model import expressions as e
from gamebook.support import limits


class ListItem(str):
    """An item's name, with its number, and all the items of its LIST."""

    rank: int
    family: list[ListItem]


Held = dict[ListItem, e.Expr]
UNKNOWN: Cases = {Atom.UNKNOWN: e.TRUE}


def held(bag: Bag) -> Held:
    """Each item that may be in it, in order, with the condition on which it is."""
    found = [(item, count) for item, count in bag.counts if isinstance(item, ListItem) and count != e.FALSE]
    return dict(sorted(found, key=lambda own: own[0].rank))


def bag_of(items: Held) -> Bag:
    return Bag(tuple((item, holds) for item, holds in items.items() if holds != e.FALSE))


def any_of(conditions: Iterable[e.Expr]) -> e.Expr:
    return e.apply("or", *conditions)


def is_long(items: Held) -> bool:
    """Whether its order is too much to work out, since each item is compared with every other."""
    return len(items) > limits.FEW_VALUES


def combined(sign: str, left: Held, right: Held) -> Cases:
    """The result of an operator between two lists."""
    pairs = {item: (left.get(item, e.FALSE), right.get(item, e.FALSE)) for item in left | right}
    if join := _ITEMWISE.get(sign):
        return {bag_of({item: join(*pair) for item, pair in pairs.items()}): e.TRUE}
    covers = e.apply("and", *(first | ~second for first, second in pairs.values()))
    if sign in ("<", "<="):
        sign, left, right = sign.replace("<", ">"), right, left
    match sign:
        case "?":
            return cases_of(any_of(right.values()) & covers)
        case "==":
            return cases_of(e.apply("and", covers, *(second | ~first for first, second in pairs.values())))
        case _ if is_long(left) or is_long(right):
            return UNKNOWN
        case ">":
            below = any_of(holds & _any_from(right, item.rank) for item, holds in left.items())
            return cases_of(any_of(left.values()) & ~below)
        case ">=":
            lower = any_of(holds & ~_any_to(right, item.rank) for item, holds in left.items()) & any_of(right.values())
            higher = any_of(holds & ~_any_from(left, item.rank) for item, holds in right.items())
            return cases_of(any_of(left.values()) & ~lower & ~higher)
    return UNKNOWN


_ITEMWISE: dict[str, Callable[[e.Expr, e.Expr], e.Expr]] = {
    "+": lambda first, second: first | second,
    "-": lambda first, second: first & ~second,
    "^": lambda first, second: first & second,
}


def _any_from(items: Held, rank: int) -> e.Expr:
    return any_of(holds for item, holds in items.items() if item.rank >= rank)


def _any_to(items: Held, rank: int) -> e.Expr:
    return any_of(holds for item, holds in items.items() if item.rank <= rank)


def shifted(items: Held, step: int) -> Bag:
    """Each item becomes the one so much further on in its own LIST, if there is one."""
    found: Held = {}
    for item, holds in items.items():
        if later := next((own for own in item.family if own.rank == item.rank + step), None):
            found[later] = found.get(later, e.FALSE) | holds
    return bag_of(found)


def extreme(items: Held, is_least: bool) -> Cases:
    """LIST_MIN or LIST_MAX. Between two items of one number, ink goes by the order of adding, which is not kept."""
    beyond, step = (_any_to, -1) if is_least else (_any_from, 1)
    firsts = {item: holds & ~beyond(items, item.rank + step) for item, holds in items.items()}
    tied = any_of(firsts[a] & items[b] for a in items for b in items if a.rank == b.rank and a < b)
    return {bag_of(firsts): ~tied, Atom.UNKNOWN: tied}


def rank_of(items: Held) -> Cases:
    """LIST_VALUE: the number of the greatest item, or 0."""
    ranks = {item.rank: _any_from(items, item.rank) & ~_any_from(items, item.rank + 1) for item in items}
    ranks[0] = ranks.get(0, e.FALSE) | ~any_of(items.values())
    return {e.Number(rank): guard for rank, guard in ranks.items()}


def whole(items: Held, own: Held, is_inverted: bool) -> Cases:
    """LIST_ALL or LIST_INVERT. `own` has the items of the LIST that declared this variable, if one did.

    An empty list remembers which LISTs its last items came from, which is known only if all were its own.
    """
    families: dict[ListItem, list[e.Expr]] = {}
    for item, holds in items.items():
        families.setdefault(item.family[0], []).append(holds)
    present = {first: any_of(own) for first, own in families.items()}
    found = {item: holds for first, holds in present.items() for item in first.family}
    is_sure = bool(own) and found.keys() <= own.keys()
    found = own if is_sure else found
    found = {item: holds & ~items.get(item, e.FALSE) for item, holds in found.items()} if is_inverted else found
    known = e.TRUE if is_sure else any_of(items.values())
    return {bag_of(found): known, Atom.UNKNOWN: ~known}


def within(items: Held, low: Term, high: Term) -> Cases:
    """LIST_RANGE. Each bound is a number or a list."""

    def allows(bound: Bag | e.Expr, rank: int, is_low: bool) -> e.Expr:
        if isinstance(bound, e.Expr):
            return bound <= rank if is_low else bound >= rank
        is_free = ~any_of(held(bound).values()) if rank >= 0 or not is_low else e.FALSE
        return is_free | (_any_to if is_low else _any_from)(held(bound), rank)

    if not isinstance(low, Bag | e.Expr) or not isinstance(high, Bag | e.Expr):
        return UNKNOWN
    kept = {own: holds & allows(low, own.rank, True) & allows(high, own.rank, False) for own, holds in items.items()}
    return {bag_of(kept): e.TRUE}


def size(items: Held) -> e.Expr:
    return e.apply("+", *(own if isinstance(own, e.Number) else e.Op("*", (e.TRUE, own)) for own in items.values()))


def nth(items: Held, place: e.Expr) -> Bag:
    """The item at this place among those that it holds, counting from 1."""
    order = list(items.items())
    return bag_of(
        {item: holds & e.apply("=", size(dict(order[:at])) + 1, place) for at, (item, holds) in enumerate(order)}
    )
