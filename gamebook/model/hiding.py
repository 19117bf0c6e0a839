"""Conditions and statements as answers show them: without the book's `hidden` names."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.model.book import Book, state_flag, state_words
from gamebook.model.rewriting import rewritten, with_expressions

# These stand for a condition and a number that read a hidden name. They are only for wording.
EARLIER = e.Word("the right earlier choices")
_SOME = e.Word("some number")


def visible(book: Book, names: Iterable[str]) -> list[str]:
    return [name for name in names if name not in book.unseen]


def reads_hidden(book: Book, expr: e.Expr) -> bool:
    names = (node.name for node in e.walk(expr) if isinstance(node, e.Flag | e.Count | e.Initial))
    return bool(book.hidden) and not book.unseen.isdisjoint(names)


def veiled(book: Book, expr: e.Expr) -> e.Expr:
    """With words in the place of each hidden test or number, and of each test that two states agree."""
    expr = _with_agreements(book, expr)
    if not reads_hidden(book, expr):
        return expr
    match expr:
        case e.Op("not", (e.Op("not", (inner,)),)):
            return veiled(book, inner)
        case e.Op("not", (e.Op("and" | "or" as op, args),)):
            return veiled(book, e.Op("or" if op == "and" else "and", tuple(~arg for arg in args)))
        case e.Op("and" | "or" as op, args):
            parts = tuple(dict.fromkeys(term for arg in args for term in _terms(op, veiled(book, arg))))
            return e.Op(op, parts) if parts[1:] else parts[0]
    return EARLIER if e.is_condition(expr) else _SOME


def shown(book: Book, condition: e.Expr | None) -> e.Expr | None:
    """Without the conjuncts that read only hidden names; None if that leaves nothing."""
    if condition is None or not reads_hidden(book, condition):
        return condition
    parts = tuple(part for part in _terms("and", veiled(book, condition)) if part != EARLIER)
    return e.Op("and", parts) if parts[1:] else next(iter(parts), None)


def _with_agreements(book: Book, expr: e.Expr) -> e.Expr:
    """With "a is b" in the place of a term for every word that the states a and b share."""
    if not book.groups or not isinstance(expr, e.Op) or expr.op not in e.LOGIC:
        return expr
    args = [_with_agreements(book, arg) for arg in expr.args]
    if expr.op == "or" and args[2:] and (pair := _terms("and", args[0]))[1:]:
        words = state_words(book)
        states = [words[own.name][0] for own in pair if isinstance(own, e.Flag) and own.name in words]
        if len(set(states)) == len(pair) == 2 and set(states).isdisjoint(book.hidden):
            rows = ([state_flag(state, word) for state in states] for own, word in words.values() if own == states[0])
            shared = {e.Op("and", tuple(map(e.Flag, row))) for row in rows if row[1] in words}
            if shared and shared.issubset(args):
                return e.apply("or", e.Word(state_flag(*states)), *(arg for arg in args if arg not in shared))
    return e.Op(expr.op, tuple(args))


def _terms(op: str, expr: e.Expr) -> tuple[e.Expr, ...]:
    return expr.args if isinstance(expr, e.Op) and expr.op == op else (expr,)


def as_told(book: Book) -> Book:
    """The book without what it does to hidden names, and with its conditions veiled. It cannot be played."""

    def told(parts: Sequence[s.AnyPart]) -> Iterator[s.AnyPart]:
        for part in parts:
            if isinstance(part, s.Gain | s.Choose):
                part = replace(part, flags=tuple(visible(book, part.flags)))
            elif isinstance(part, s.Lose | s.Stash):
                flags, counters = (tuple(visible(book, names)) for names in (part.flags, part.counters))
                part = replace(part, flags=flags, counters=counters)
            if isinstance(part, s.Gain | s.Choose | s.Lose | s.Stash | s.Change):
                yield from [part] if visible(book, [thing.name for thing in s.moved_by(part)]) else ()
            elif not isinstance(part, s.If | s.Do) or any(branch.effects for branch, _ in s.branches(part)):
                yield part

    if not book.hidden:
        return book
    counters = tuple(counter for counter in book.counters if counter.name not in book.unseen)
    plain = replace(rewritten(book, told), counters=counters, groups=tuple(g for g in book.groups if not g.exclusive))
    return with_expressions(plain, lambda expr: veiled(book, expr))
