"""The options that every question takes: `set`, `start`, `win`, `have`, `lack` and `guess`."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from fractions import Fraction
from typing import TypedDict

from gamebook.model.book import Book, Section, fault, find_section
from gamebook.model.expressions import Number, Rational, exact
from gamebook.model.names import fold
from gamebook.model.statements import UNEXPLAINED_ENDING, Allow, Ending, Jump, Todo
from gamebook.support import limits
from gamebook.support.errors import did_you_mean

Amount = int | float | Fraction | str
Ids = Iterable[str | int] | str | int


class Settings(TypedDict, total=False):
    """`set` fixes params and starting values, `start` moves the start, and `win` names more winning sections.

    The hero holds the flags in `have` from the start, and never gains those in `lack`.
    `guess` applies guesses from the prose, each marked as a todo.
    """

    set: Mapping[str, Amount] | None
    start: str | int | None
    win: Ids | None
    have: Iterable[str] | str | None
    lack: Iterable[str] | str | None
    guess: bool


def with_values(book: Book, values: Mapping[str, Amount]) -> Book:
    """The book with these params or starting values fixed."""
    for name, amount in values.items():
        book = _with_value(book, name, amount)
    return book


def with_wins(book: Book, sections: Iterable[str]) -> Book:
    """The book with each of these sections ending in a win."""
    return replace(book, sections={**book.sections, **{s: _winning(book.sections[s]) for s in sections}})


def find_sections(book: Book, wanted: Ids | None) -> list[str]:
    if wanted is None:
        return []
    ids = [wanted] if isinstance(wanted, str | int) else wanted
    return list(dict.fromkeys(find_section(book, section) for section in ids))


def find_name(book: Book, name: str, known: Iterable[str], what: str) -> str:
    """The book's own spelling of a name that a user typed."""
    spellings = {fold(spelling): spelling for spelling in known}
    if fold(name) not in spellings:
        has = f"it has: {', '.join(spellings.values())}" if spellings else ""
        raise fault(book, None, f"the book has no {what} named {name}", did_you_mean(name, spellings.values()) or has)
    return spellings[fold(name)]


def as_number(amount: Amount) -> Rational:
    """A number as it was typed: 1.35 is 27/20. Raises ValueError for anything else."""
    text = str(amount)
    if len(text) > limits.DIGITS or len(text.lower().partition("e")[2].lstrip("+-")) > 3:
        raise ValueError(text)
    try:
        return exact(Fraction(text))
    except ZeroDivisionError:
        raise ValueError(text) from None


def _with_value(book: Book, name: str, amount: Amount) -> Book:
    name = find_name(book, name, [*book.params, *(c.name for c in book.counters)], "param or counter")
    try:
        value = as_number(amount)
    except ValueError:
        raise fault(book, None, f"{name} cannot be set to {amount!r}", "give a number: 12, 1.5 or 2/3") from None
    if name in book.params:
        return replace(book, params={**book.params, name: value})
    counters = tuple(replace(c, start=Number(value)) if c.name == name else c for c in book.counters)
    return replace(book, counters=counters)


def _winning(section: Section) -> Section:
    kept = [s for s in section.statements if not isinstance(s, Jump) and s != Todo(UNEXPLAINED_ENDING)]
    # Its choices stay on the map, though no play takes them now.
    waiver = [Allow(("impossible-choice",), line=section.line)] if section.choices else []
    waiver += [Allow(("impossible-line",), line=section.line)] if section.scenes else []
    return replace(section, statements=(*kept, *waiver, Ending("win", line=section.line)))
