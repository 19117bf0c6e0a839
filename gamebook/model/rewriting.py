"""Copies of a book with its statements changed."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar

from gamebook.model import statements as s
from gamebook.model.book import Book, Scene, Section, own_parts
from gamebook.model.expressions import Expr

Rewrite = Callable[[Sequence[s.AnyPart]], Iterable[s.AnyPart]]
_Place = TypeVar("_Place", Section, Scene)


def rewritten(book: Book, change: Rewrite) -> Book:
    """The book with `change` applied to each run of parts, the inner ones first.

    A run is a block of effects, the actions, or the statements and then the choices of a section or a scene.
    """
    done: dict[int, tuple[Any, ...]] = {}  # by identity, so that the uses of a define still share its effects

    def block(effects: tuple[s.AnyPart, ...]) -> tuple[Any, ...]:
        if id(effects) not in done:
            done[id(effects)] = tuple(change([inside(part) for part in effects]))
        return done[id(effects)]

    def inside(part: Any) -> Any:
        if isinstance(part, s.Fight):
            return replace(part, flight=inside(part.flight), each_round=inside(part.each_round))
        if isinstance(part, s.If):
            return replace(part, effects=block(part.effects), otherwise=inside(part.otherwise))
        return replace(part, effects=block(part.effects)) if isinstance(part, s.Holder) else part

    def place(own: _Place) -> _Place:
        parts = list(change([inside(part) for part in own_parts(own)]))
        statements = tuple(part for part in parts if isinstance(part, s.AnyStatement))
        return replace(own, statements=statements, choices=tuple(part for part in parts if isinstance(part, s.Choice)))

    return replace(
        book,
        sections={key: replace(place(own), scenes=tuple(map(place, own.scenes))) for key, own in book.sections.items()},
        defines={name: block(effects) for name, effects in book.defines.items()},
        setup=block(book.setup),
        actions=block(book.actions),
        each=block(book.each),
        after_fight=block(book.after_fight),
        after_no_fight=block(book.after_no_fight),
    )


def with_expressions(book: Book, change: Callable[[Expr], Expr]) -> Book:
    """The book with `change` applied to each whole expression in it."""
    done: dict[int, Any] = {}

    def changed(value: Any) -> Any:
        if isinstance(value, Expr):
            return change(value)
        if isinstance(value, tuple):
            return done[id(value)] if id(value) in done else done.setdefault(id(value), tuple(map(changed, value)))
        if isinstance(value, dict):
            return {key: changed(own) for key, own in value.items()}
        if is_dataclass(value) and not isinstance(value, type):
            return replace(value, **{own.name: changed(getattr(value, own.name)) for own in fields(value)})
        return value

    result: Book = changed(book)
    return result
