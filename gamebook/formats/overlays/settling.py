"""`done`: settles todos and unknowns."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from gamebook.formats.overlays.edits import Done, Edit
from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.model.book import Book, Section
from gamebook.model.rewriting import rewritten
from gamebook.model.wording import quoted

_PLAIN_SIGNS = str.maketrans("“”„‘’–—", '"""\'\'--')


def tell_unmatched(parts: Iterable[s.AnyPart], edit: Edit) -> None:
    """Notes each `done` that has nothing to settle among these parts."""
    inside = list(_own(parts))
    todos = [part.note for part in inside if isinstance(part, s.Todo)]
    unknowns = [words for part in inside for words in e.unknowns(s.condition_of(part))]
    for done in edit.dones:
        if not done.words:
            if not todos:
                edit.misses(done, f"{edit.place} has no todo to settle")
        elif not any(_quotes(text, done) for text in unknowns + ([] if done.condition else todos)):
            what = "unknown" if done.condition else "todo or unknown"
            edit.misses(done, f"{edit.place} has no {what} that quotes {quoted(done.words)}")


def settled_section(book: Book, section: Section, edit: Edit) -> Section:
    """What a define holds is left alone, since other sections share it."""
    if not edit.dones:
        return section
    alone = Book(sections={section.id: section}, start=section.id)
    alone = rewritten(alone, lambda parts: _linked(dict.fromkeys(book.defines, ()), parts))
    return rewritten(alone, lambda parts: _linked(book.defines, _settled(parts, edit))).sections[section.id]


def settled_header(book: Book, edit: Edit) -> Book:
    if not edit.dones:
        return book
    header = rewritten(replace(book, sections={}), lambda parts: _settled(parts, edit))
    body = rewritten(Book(sections=book.sections, start=book.start), lambda parts: _linked(header.defines, parts))
    return replace(header, sections=body.sections)


def _linked(defines: Mapping[str, s.Effects], parts: Sequence[s.AnyPart]) -> list[s.AnyPart]:
    return [replace(part, effects=defines[part.name]) if isinstance(part, s.Do) else part for part in parts]


def _own(parts: Iterable[s.AnyPart]) -> Iterator[s.AnyPart]:
    """As `nested`, but not into a define."""
    for part in parts:
        yield part
        if not isinstance(part, s.Do):
            for holder, _ in s.branches(part):
                yield from [] if holder is part else [holder]
                yield from _own(holder.effects)


def _quotes(text: str, done: Done) -> bool:
    whole, words = (re.sub(r"\s+", " ", own.translate(_PLAIN_SIGNS)).casefold() for own in (text, done.words))
    return words.strip() in whole


def _settled(parts: Sequence[s.AnyPart], edit: Edit) -> list[s.AnyPart]:
    is_done = [isinstance(part, s.Todo) and any(_quotes(part.note, done) for done in edit.dones) for part in parts]
    kept = [_answered(part, edit) for part, gone in zip(parts, is_done, strict=True) if not gone]
    # An `otherwise` was open if the unknown was false, and the reader may still go that way.
    choices = [part for part in kept if isinstance(part, s.Choice)]
    guards = dict(zip(map(id, choices), s.choice_guards(choices), strict=True))
    return [_freed(part, guards.get(id(part)) or s.condition_of(part), edit) for part in kept]


def _answered(part: s.AnyPart, edit: Edit) -> s.AnyPart:
    """With the condition of a `done … if` in the place of each unknown that it quotes."""

    def answer(expr: e.Expr) -> e.Expr:
        if isinstance(expr, e.Unknown):
            return next((done.condition for done in edit.dones if done.condition and _quotes(expr.words, done)), expr)
        return replace(expr, args=tuple(map(answer, expr.args))) if isinstance(expr, e.Op) else expr

    if isinstance(part, s.Fight):
        flight = part.flight and _answered(part.flight, edit)
        assert flight is None or isinstance(flight, s.Clause)
        return replace(part, until=part.until and answer(part.until), flight=flight)
    if isinstance(part, s.Guarded) and part.condition:
        return replace(part, condition=answer(part.condition))
    return part


def _freed(part: s.AnyPart, guard: e.Expr | None, edit: Edit) -> s.AnyPart:
    """An unknown that is settled with no condition stands in the reader's way no more."""
    if isinstance(part, s.Fight) and part.flight:
        flight = _freed(part.flight, part.flight.condition, edit)
        assert isinstance(flight, s.Clause)
        part = replace(part, flight=None if flight == s.Clause(None, ()) else flight)
    dones = [done for done in edit.dones if done.words and any(_quotes(words, done) for words in e.unknowns(guard))]
    if guard is None or not dones:
        return part
    if not isinstance(part, s.Choice | s.May | s.Action | s.Clause):
        fix = f"say when it holds: done {quoted(dones[0].words)} if …"
        edit.misses(dones[0], f"an unknown in {edit.place} stays, since it is not the reader's to decide; {fix}")
        return part

    def freed(expr: e.Expr, holds: bool) -> e.Expr:
        if isinstance(expr, e.Unknown) and any(_quotes(expr.words, done) for done in dones):
            return e.TRUE if holds else e.FALSE
        if isinstance(expr, e.Op) and expr.op in e.LOGIC:
            return e.apply(expr.op, *[freed(arg, holds != (expr.op == "not")) for arg in expr.args])
        return expr

    condition = freed(guard, True)
    part = replace(part, condition=None if condition == e.TRUE else condition)
    return replace(part, otherwise=False) if isinstance(part, s.Choice) else part
