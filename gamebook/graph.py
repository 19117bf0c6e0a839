"""The map of a book: its sections and links as an annotated networkx DiGraph."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import networkx as nx

from gamebook.model import statements as s
from gamebook.model.book import Book, Section, target_of
from gamebook.model.expressions import Count, Expr, Initial, apply, asked_flags, walk
from gamebook.model.hiding import shown, visible
from gamebook.model.names import in_order
from gamebook.model.wording import plain_text
from gamebook.rules.registry import stat_names

KINDS = ("combat", "item", "requirement", "death", "end", "win")


@dataclass(frozen=True)
class Link:
    """One way out of a section. `condition` joins all that guards it, a surrounding `if` included."""

    target: str
    kind: str
    part: s.Written
    condition: Expr | None


def to_networkx(book: Book) -> nx.DiGraph:
    """The map, as `gamebook.to_networkx` describes it."""
    graph = nx.DiGraph(title=book.title, start=book.start)
    stats = stat_names(book)
    graph.add_nodes_from((key, _annotations(book, book.sections[key], stats)) for key in in_order(book.sections))
    for source, node in graph.nodes.items():
        for link in links(book, book.sections[source]):
            if link.target in book.sections:
                graph.add_edge(source, link.target)
                graph.edges[source, link.target].setdefault("choices", []).append(_way(book, link))
            elif link.target not in node["broken"]:
                node["broken"].append(link.target)
    return graph


def links(book: Book, section: Section) -> list[Link]:
    """The ways out of a section, in the order of the file, those of `each` first."""

    def within(parts: Iterable[s.Written], guard: Expr | None) -> Iterator[Link]:
        for part in parts:
            if isinstance(part, s.Goto):
                yield Link(part.target, "goto", part, guard)
            elif isinstance(part, s.Fight) and part.escape is not None:
                yield Link(part.escape, "escape", part, _both(guard, part.flight.condition if part.flight else None))
            for branch, own in s.branches(part):
                inner = _both(guard, own)
                if isinstance(part, s.Choice) and not part.scene:
                    yield Link(target_of(book, section.id, part), "choice", part, inner)
                yield from within(branch.effects, inner)

    return list(within((*book.each, *section.outer_parts()), None))


def _both(outer: Expr | None, inner: Expr | None) -> Expr | None:
    return apply("and", outer, inner) if outer and inner else outer or inner


def _way(book: Book, link: Link) -> dict[str, Any]:
    condition = shown(book, link.condition)
    choice = link.part if isinstance(link.part, s.Choice) else s.Choice(link.target)
    return {
        "kind": link.kind,
        "label": choice.label,
        "condition": "" if condition is None else plain_text(condition),
        "needs": [] if condition is None else asked_flags(condition),
        "otherwise": choice.otherwise,
        "hidden": choice.hidden,
        "line": link.part.line,
    }


def _annotations(book: Book, section: Section, stats: list[str]) -> dict[str, Any]:
    parts = list(section.parts())
    foes = [foe.name for part in parts if isinstance(part, s.Fight) for foe in part.foes]
    gains = [flag for part in parts for flag in visible(book, s.gained_by(part))]
    loses = [flag for part in parts for flag in visible(book, s.lost_by(part))]
    conditions = [condition for part in parts if (condition := shown(book, s.condition_of(part)))]
    needs = [flag for condition in conditions for flag in asked_flags(condition)]
    needs += [n.name for c in conditions for n in walk(c) if isinstance(n, Count | Initial) and n.name not in stats]
    ending = section.ending
    kinds = [kind for kind, some in (("combat", foes), ("item", gains), ("requirement", needs)) if some]
    return {
        "title": section.title,
        "text": section.text,
        "line": section.line,
        "kinds": [*kinds, ending.outcome] if ending else kinds,
        "foes": foes,
        "gains": list(dict.fromkeys(gains)),
        "loses": list(dict.fromkeys(loses)),
        "needs": list(dict.fromkeys(needs)),
        "ending": ending.label if ending else "",
        "wins": any(isinstance(p, s.Ending) and p.outcome == "win" for p in (*s.nested(book.each), *parts)),
        "broken": [],
    }
