"""The versions of the .book format, which are also those of its JSON."""

from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.model.book import Book, all_parts

VERSIONS = (1, 2)
_NEW_WORDS = e.Word("foe_health"), e.Word("hero_roll")


def version_of(book: Book) -> int:
    """The earliest version that can hold the book."""
    if book.groups or book.defines or book.bonuses or book.after_fight or book.after_no_fight:
        return 2
    if book.hidden or any(section.scenes for section in book.sections.values()):
        return 2
    parts = [part for _, part in all_parts(book)]
    values = [own.start for own in book.counters] + [value for part in parts for value in s.expressions_of(part)]
    nodes = (node for value in values for node in e.walk(value))
    is_new = any(map(_is_format_2, parts)) or any(isinstance(node, e.Unknown) or node in _NEW_WORDS for node in nodes)
    return 2 if is_new else 1


def _is_format_2(part: s.AnyPart) -> bool:
    """Whether format 1 has no such part, or it needs braces."""
    if isinstance(part, s.Fight):
        return bool(part.modifiers or part.without or part.mock)
    if isinstance(part, s.Lose):
        return bool(part.counters)
    if isinstance(part, s.Else | s.Clause | s.Stash | s.Say) or (isinstance(part, s.If | s.May) and not part.effects):
        return True
    return isinstance(part, s.Guarded) and any(isinstance(inner, s.If | s.May) for inner in part.effects[:-1])
