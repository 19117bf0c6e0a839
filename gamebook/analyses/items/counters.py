"""Where the text of a book sets and tests each counter."""

from collections.abc import Iterator
from dataclasses import dataclass

from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.model.book import Book, all_parts
from gamebook.model.names import in_order


@dataclass(frozen=True)
class CounterUse:
    """The sections whose statements change a counter, and those that read it. What a fight does to it is left out.

    `header` says which of "set" and "tested" also happen outside the sections, its starting value aside.
    """

    set_in: list[str]
    tested_in: list[str]
    header: list[str]


def counter_uses(book: Book) -> dict[str, CounterUse]:
    places: dict[str, dict[str, set[str | None]]] = {c.name: {"set": set(), "tested": set()} for c in book.counters}
    for section, verb, name in _mentions(book):
        places[name][verb].add(section)
    return {
        name: CounterUse(
            in_order(key for key in own["set"] if key is not None),
            in_order(key for key in own["tested"] if key is not None),
            [verb for verb in own if None in own[verb]],
        )
        for name, own in places.items()
        if name not in book.unseen
    }


def _mentions(book: Book) -> Iterator[tuple[str | None, str, str]]:
    for section, part in all_parts(book):
        changed = [part.counter.name] if isinstance(part, s.Change) else []
        changed += part.counters if isinstance(part, s.Lose | s.Stash) else ()
        read = [name for expr in s.expressions_of(part) for name in _counters_in(expr)]
        yield from ((section, "set", name) for name in changed)
        yield from ((section, "tested", name) for name in read if name not in changed)
    for counter in book.counters:
        yield from ((None, "tested", name) for name in _counters_in(counter.start))
    for group in book.groups:
        if group.maximum:
            yield from ((None, "set", name) for name in group.counters)
            yield from ((None, "tested", name) for name in _counters_in(group.maximum))


def _counters_in(expr: e.Expr) -> list[str]:
    return [node.name for node in e.walk(expr) if isinstance(node, e.Count | e.Initial)]
