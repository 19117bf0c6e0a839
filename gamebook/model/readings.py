"""The readings of a book that has todos or unknowns. Each is an ordinary book.

The book as it stands is the hopeful reading: the reader decides every unknown, and a todo does nothing.
A play meets a todo as it begins the section or the block that holds it, since the todo may stand for anything there.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.model.book import Book, all_parts
from gamebook.model.rewriting import rewritten


@dataclass(frozen=True)
class Doubt:
    """A todo, or an unknown in the condition of `part`. `section` is None in the header."""

    section: str | None
    part: s.AnyPart
    words: str

    @property
    def is_todo(self) -> bool:
        return isinstance(self.part, s.Todo)

    @property
    def is_guess(self) -> bool:
        return self.is_todo and self.words.startswith(s.GUESSED)


def doubts(book: Book) -> list[Doubt]:
    """Every todo and unknown, in the order of the file."""
    found: dict[tuple[int, str], Doubt] = {}
    for section, part in all_parts(book):
        for words in [part.note] if isinstance(part, s.Todo) else e.unknowns(s.condition_of(part)):
            found.setdefault((id(part), words), Doubt(section, part, words))
    return list(found.values())


def sure(book: Book) -> Book:
    """The book in which a play ends, and does not win, when it meets a todo or takes a way that hangs on an unknown."""
    return rewritten(book, partial(_stopping, s.Ending("end", "not known from here on"), False))


def bounding(book: Book, is_random: bool) -> tuple[Book, Book]:
    """Two books whose chances of a win are at most, and at least, that of the true book.

    A random reader's chances depend on every option that is open, so their play stops before a decision in doubt.
    """
    if is_random:
        low, high = (rewritten(book, partial(_stopping, s.Ending(outcome), True)) for outcome in ("end", "win"))
        return low, high
    return sure(book), rewritten(book, partial(_until_todo, s.Ending("win")))


def _until_todo(stop: s.Ending, parts: Sequence[s.AnyPart]) -> Sequence[s.AnyPart]:
    if any(isinstance(part, s.Todo) for part in parts):
        return [*(part for part in parts if isinstance(part, s.Allow)), stop]
    return parts


def _stopping(stop: s.Ending, before_deciding: bool, parts: Sequence[s.AnyPart]) -> Iterator[s.AnyPart]:
    """The parts, with `stop` wherever the next thing to happen is not known."""
    parts = _until_todo(stop, parts)
    choices = [part for part in parts if isinstance(part, s.Choice)]
    guards = s.choice_guards(choices)

    def stop_if(condition: e.Expr) -> s.Effects:
        return () if condition == e.FALSE else (s.If(condition, (stop,)),)

    def settled(part: s.Guarded, condition: e.Expr) -> s.Guarded:
        return replace(part, condition=e.possibly(condition), effects=(*stop_if(~e.surely(condition)), *part.effects))

    for part in parts:
        if isinstance(part, s.Choice):
            continue
        if isinstance(part, s.Fight) and part.flight and e.unknowns(part.flight.condition):
            flight = settled(part.flight, part.flight.condition or e.TRUE)
            assert isinstance(flight, s.Clause)
            part = replace(part, flight=flight)
        if not e.unknowns(condition := s.condition_of(part) or e.TRUE):
            yield part
        elif isinstance(part, s.Guarded):
            if before_deciding and isinstance(part, s.May):
                yield from stop_if(_is_undecided(condition))
            yield settled(part, condition)
        else:
            yield stop
    if before_deciding:
        yield from stop_if(e.apply("or", *map(_is_undecided, guards)))
    for choice, guard in zip(choices, guards, strict=True):
        yield settled(replace(choice, otherwise=False), guard) if e.unknowns(guard) else choice


def _is_undecided(condition: e.Expr) -> e.Expr:
    return e.possibly(condition) & ~e.surely(condition) if e.unknowns(condition) else e.FALSE
