"""A story's numbers have no limits. This gives them limits where no play could tell."""

from dataclasses import replace

from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.model.book import Book, Counter, all_parts
from gamebook.model.hiding import visible
from gamebook.model.wording import listed
from gamebook.rules.saturation import saturation_bounds


def with_caps(book: Book) -> Book:
    """Each counter that moves only one way stops past the last number that it is compared with. A note names them."""
    tops, floors = saturation_bounds(book), saturation_bounds(book, falling=True)

    def limited(counter: Counter) -> Counter:
        start = e.substitute(counter.start, lambda leaf: leaf)
        assert isinstance(start, e.Number)
        if counter.name in tops:
            return replace(counter, maximum=e.as_expr(max(-(-tops[counter.name] // 1), -(-start.value // 1))))
        if counter.name in floors:
            return replace(counter, minimum=e.as_expr(min(floors[counter.name], start.value) // 1))
        return counter

    names = visible(book, [*tops, *floors])
    notes = [f"counted only as far as the story tests them: {listed(names, most=5)}"] if names else []
    book = replace(book, counters=tuple(map(limited, book.counters)), notes=(*book.notes, *notes))
    return _allowing_tallies(book)


def _allowing_tallies(book: Book) -> Book:
    """A number that is never spent, such as a count of turns, is meant to grow without end: that is no `farming`."""
    changes = [(section, part) for section, part in all_parts(book) if isinstance(part, s.Change)]
    spent = {part.counter.name for _, part in changes if part.operator == "-="}
    tallies = set(visible(book, (own.name for own in book.counters if own.maximum is None))) - spent
    counting = {section for section, part in changes if part.counter.name in tallies}
    sections = {
        id: replace(own, statements=(s.Allow(("farming",), line=own.line), *own.statements)) if id in counting else own
        for id, own in book.sections.items()
    }
    return replace(book, sections=sections)
