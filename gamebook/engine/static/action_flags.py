"""The flags that have no part in the story."""

from collections.abc import Iterable

from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.model.book import Book, all_parts


def action_only_flags(book: Book) -> set[str]:
    """Flags that only let an action, or what follows a fight or its absence, change counters: such as a potion."""

    def read_by(parts: Iterable[s.AnyPart]) -> set[str]:
        nodes = (node for part in parts for expr in s.expressions_of(part) for node in e.walk(expr))
        return {node.name for node in nodes if isinstance(node, e.Flag)}

    helps: list[s.AnyPart] = [*book.actions, *book.after_fight, *book.after_no_fight]
    if not helps:
        return set()
    elsewhere = [*s.nested((*book.setup, *book.each, *book.bonuses))]
    elsewhere += [part for section in book.sections.values() for part in section.parts()]
    crowding = {thing for group in book.groups for thing in group.limited_by}
    found = read_by(s.nested(helps)) - read_by(elsewhere)
    # Whether these are held decides what else is lost, or is given back.
    found -= {thing.name for thing in crowding if isinstance(thing, e.Flag)}
    found -= {flag for part in elsewhere if isinstance(part, s.Lose) and part.count for flag in part.flags}
    found -= {flag for _, part in all_parts(book) if isinstance(part, s.Stash) for flag in part.flags}

    def changes_only_these(part: s.AnyPart) -> bool:
        if not crowding.isdisjoint(s.moved_by(part)):
            return False
        if isinstance(part, s.Lose):
            return part.count is None and found.issuperset(part.flags)
        return not isinstance(part, s.Gain | s.Choose | s.Stash | s.Ending)

    while needed := found & read_by(s.nested(h for h in helps if not all(map(changes_only_these, s.nested([h]))))):
        found -= needed
    return found
