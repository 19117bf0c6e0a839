"""The passes table: walk everywhere, collect, repeat."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import networkx as nx

from gamebook.analyses.common.result import Caveat
from gamebook.engine.flags.abstraction import delete_relaxation
from gamebook.graph import links
from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.model.book import Book, Section, all_parts, with_constants
from gamebook.model.hiding import visible
from gamebook.model.names import in_order
from gamebook.rules.steps import is_never


@dataclass(frozen=True)
class Pass:
    """With the flags `held`, so many sections are in `reach`, and these new flags can be `won` there."""

    held: list[str]
    reach: int
    won: list[str]


def passes(book: Book) -> tuple[list[Pass], list[Caveat]]:
    """The first pass holds what the set-up can give, and the last wins nothing."""
    walk = _Walk(book)
    rows = [walk.next_pass()]
    while rows[-1].won:
        rows.append(walk.next_pass())
    rows = [Pass(visible(book, row.held), row.reach, visible(book, row.won)) for row in rows]
    rows = [row for row in rows if row.won or row is rows[-1]]
    doubt = next(_doubts(book), None) or walk.one_way
    return rows, [Caveat("passes", f"the table is an upper bound, since {doubt}")] if doubt else []


def free_roam(book: Book) -> set[str] | None:
    """The sections in reach, if nothing is ever lost and every step but into an ending can be retraced; else None.

    A reader of such a book can always go back to the start no poorer, and so is never doomed before an ending.
    """
    if any(_doubts(book)):
        return None
    walk = _Walk(book)
    while walk.next_pass().won:
        pass
    ways = [
        (key, link.condition, link.target)
        for key in walk.walked
        for link in links(book, book.sections[key])
        if link.target in walk.walked and not book.sections[link.target].ending
    ]
    free = nx.DiGraph((a, b) for a, condition, b in ways if condition is None)
    free.add_nodes_from(walk.walked)
    area = {key: number for number, part in enumerate(nx.strongly_connected_components(free)) for key in part}
    doors = {(area[a], condition, area[b]) for a, condition, b in ways}
    retraced = all(a == b or (b, condition, a) in doors or (b, None, a) in doors for a, condition, b in doors)
    return set(walk.walked) if retraced else None


class _Walk:
    """`doors` and `gifts` are the links and flags in reach that have not been taken yet, with what each asks."""

    def __init__(self, book: Book) -> None:
        self.book, self.held = book, set[str]()
        self.doors: list[tuple[e.Expr, str, str]] = []
        self.gifts = list(self._gifts(book.setup))
        while won := self._collect():
            self.held |= won
        self.gifts = list(self._gifts((*book.actions, *book.each, *book.after_fight, *book.after_no_fight)))
        self.walked = nx.DiGraph()
        self.one_way = ""
        self._enter(book.start)

    def next_pass(self) -> Pass:
        shut, taken = [], []
        while self.doors:
            demand, source, target = door = self.doors.pop()
            if not self._has(demand):
                shut.append(door)
                continue
            if target not in self.walked:
                self._enter(target)
            self.walked.add_edge(source, target)
            taken.append((source, target))
        self.doors = shut
        self.one_way = self.one_way or self._one_way(taken)
        row = Pass(in_order(self.held), len(self.walked), in_order(self._collect()))
        self.held.update(row.won)
        return row

    def _enter(self, key: str) -> None:
        section = self.book.sections[key]
        self.walked.add_node(key)
        self.gifts += self._gifts(section.outer_parts())
        ways = [link for link in links(self.book, section) if link.target in self.book.sections]
        self.doors += [(self._demand(link.condition), key, link.target) for link in ways]

    def _collect(self) -> set[str]:
        self.gifts = [(demand, flag) for demand, flag in self.gifts if flag not in self.held]
        return {flag for demand, flag in self.gifts if self._has(demand)}

    def _gifts(self, parts: Iterable[s.AnyPart], demand: e.Expr = e.TRUE) -> Iterator[tuple[e.Expr, str]]:
        for part in parts:
            yield from ((demand, flag) for flag in s.gained_by(part))
            for branch, condition in s.branches(part):
                yield from self._gifts(branch.effects, demand & self._demand(condition))

    def _demand(self, condition: e.Expr | None) -> e.Expr:
        return e.TRUE if condition is None else delete_relaxation(with_constants(condition, self.book.params))

    def _has(self, demand: e.Expr) -> bool:
        def known(leaf: e.Expr) -> e.Expr:
            return e.Number(int(leaf.name in self.held)) if isinstance(leaf, e.Flag) else leaf

        return not is_never(e.substitute(demand, known))

    def _one_way(self, taken: list[tuple[str, str]]) -> str:
        """Names a link, other than into an ending, with no way back."""
        onward = [(a, b) for a, b in taken if not self.book.sections[b].ending and not self.walked.has_edge(b, a)]
        homeward = {self.book.start, *nx.ancestors(self.walked, self.book.start)} if onward else set()
        return next((f"no path leads back from {a} → {b}" for a, b in onward if b not in homeward), "")


def _doubts(book: Book) -> Iterator[str]:
    """What else makes a real reader get less far than the table says."""
    for key, part in all_parts(book):
        where = "the header" if key is None else f"section {key}"
        condition = s.condition_of(part)
        if isinstance(part, s.Lose | s.Choose):
            yield f"something is {'lost' if isinstance(part, s.Lose) else 'chosen'} in {where}"
        elif isinstance(part, s.Stash):
            yield f"something is put away or given back in {where}"
        elif isinstance(part, s.Choice) and part.otherwise:
            yield f"`otherwise` counts as open in {where}"
        elif s.scene_of(part):
            yield f"every part of {where} counts as open"
        elif isinstance(part, s.Else):
            yield f"`else` counts as open in {where}"
        elif isinstance(part, s.Clause):
            yield f"the course of a fight decides what happens in {where}"
        elif condition and delete_relaxation(plain := with_constants(condition, book.params)) != plain:
            yield f"a condition that asks for more than items counts as open in {where}"
        elif isinstance(part, s.Goto | s.Ending) and not (key and _closes(book.sections[key], part)):
            yield f"a play can be cut short in {where}"
        elif isinstance(part, s.Gain) and key is not None and book.sections[key].ending:
            yield f"what is gained in {where} goes no further"
        elif isinstance(part, s.Choice) and any(map(s.gained_by, s.nested(part.effects))):
            yield f"something is gained only on the way out of {where}"
    for group in book.groups:
        if group.name in book.unseen:
            yield "earlier choices decide what is open"
        elif group.exclusive:
            yield f"{group.name} is only one thing at a time"
        elif group.maximum:
            yield f"{group.name} holds only so much"
    if any(map(s.gained_by, s.nested((*book.after_fight, *book.after_no_fight)))):
        yield "something is gained only on the way out of a section"
    if any(counter.fatal for counter in book.counters):
        yield "the hero can die on the way"


def _closes(section: Section, part: s.AnyPart) -> bool:
    return not section.choices and not section.scenes and section.statements[-1] is part
