"""The flags that have no part in the story."""

from collections.abc import Iterator

from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.model.book import Book, all_parts


def action_only_flags(book: Book) -> set[str]:
    """Flags that only let an action change counters, such as a potion."""

    def read_by(parts: Iterator[s.AnyPart]) -> set[str]:
        nodes = (node for part in parts for expr in s.expressions_of(part) for node in e.walk(expr))
        return {node.name for node in nodes if isinstance(node, e.Flag)}

    in_actions = {id(part) for part in s.nested(book.actions)}
    elsewhere = [part for _, part in all_parts(book) if id(part) not in in_actions]
    found = read_by(s.nested(book.actions)) - read_by(iter(elsewhere))
    found -= {flag for p in elsewhere if isinstance(p, s.Lose) and p.count for flag in p.flags}

    def changes_only_these(part: s.AnyPart) -> bool:
        if isinstance(part, s.Lose):
            return part.count is None and found.issuperset(part.flags)
        return not isinstance(part, s.Gain | s.Choose | s.Ending)

    while needed := found & read_by(
        s.nested(a for a in book.actions if not all(map(changes_only_these, s.nested([a]))))
    ):
        found -= needed
    return found
