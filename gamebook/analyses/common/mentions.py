"""What the text of a book says of its flags: where each is gained, tested and lost, and the doors that they open."""

from collections import defaultdict
from dataclasses import dataclass, field

from gamebook.graph import Link, links
from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.model.book import Book, all_parts, target_of
from gamebook.model.hiding import shown, visible
from gamebook.model.names import in_order, natural_key


@dataclass
class Mentions:
    """The sections that name a flag, None standing for the header.

    `asked` are those that ask for it. `bars` are the tests that ask to be without it: the section, and where it leads.
    """

    gained: set[str | None] = field(default_factory=set)
    tested: set[str | None] = field(default_factory=set)
    lost: set[str | None] = field(default_factory=set)
    asked: set[str | None] = field(default_factory=set)
    bars: list[set[str | None]] = field(default_factory=list)

    @property
    def only_marks_a_visit(self) -> bool:
        """All that it does is keep a reader from coming back to where it is gained."""
        return bool(self.bars) and not self.asked and not self.lost and all(bar & self.gained for bar in self.bars)


def mentions(book: Book) -> dict[str, Mentions]:
    found: dict[str, Mentions] = defaultdict(Mentions)
    for section, part in all_parts(book):
        for flag in s.gained_by(part):
            found[flag].gained.add(section)
        states = [group for group in book.groups if group.exclusive and set(group.flags) & set(s.gained_by(part))]
        rivals = [flag for state in states for flag in state.flags if (flag,) != s.gained_by(part)]
        for flag in (*s.lost_by(part), *rivals):
            found[flag].lost.add(section)
        for expr in s.expressions_of(part):
            for flag in _flags_in(expr):
                found[flag].tested.add(section)
                if flag in e.asked_flags(expr):
                    found[flag].asked.add(section)
                elif section is not None and isinstance(part, s.Choice):
                    found[flag].bars.append({section, target_of(book, section, part)})
                else:
                    found[flag].bars.append({section})
    limits = [group.maximum for group in book.groups if group.maximum]
    for flag in (flag for expr in (*(counter.start for counter in book.counters), *limits) for flag in _flags_in(expr)):
        found[flag].tested.add(None)
    for flag in (flag for group in book.groups if group.maximum for flag in group.flags if flag in found):
        found[flag].lost.add(None)
    return {flag: found[flag] for flag in in_order(visible(book, found))}


def door_conditions(book: Book) -> dict[tuple[str, str], e.Expr]:
    """The links on which every way has a condition that reads a flag."""
    ways: dict[tuple[str, str], list[Link]] = defaultdict(list)
    for section in book.sections.values():
        for link in links(book, section):
            if link.target in book.sections:
                ways[section.id, link.target].append(link)
    doors = {}
    for pair in sorted(ways, key=lambda pair: [*map(natural_key, pair)]):
        conditions = [shown(book, link.condition) or e.TRUE for link in ways[pair]]
        if all(map(_flags_in, conditions)):
            doors[pair] = e.apply("or", *dict.fromkeys(conditions))
    return doors


def _flags_in(expr: e.Expr) -> list[str]:
    return [node.name for node in e.walk(expr) if isinstance(node, e.Flag)]
