"""The map of a book: its sections and links as an annotated networkx DiGraph."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import networkx as nx

from gamebook.model import statements as s
from gamebook.model.book import Book, Section, target_of
from gamebook.model.expressions import Count, Expr, Initial, apply, asked_flags, walk
from gamebook.model.hiding import shown, visible
from gamebook.model.names import in_order, natural_key
from gamebook.model.wording import plain_text
from gamebook.rules.registry import stat_names

KINDS = ("combat", "item", "requirement", "death", "end", "win")


class Link(NamedTuple):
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
        ways: dict[str, list[dict[str, Any]]] = {}
        for link in links(book, book.sections[source]):
            if link.target in book.sections:
                ways.setdefault(link.target, []).append(_way(book, link))
            elif link.target not in node["broken"]:
                node["broken"].append(link.target)
        for target, choices in ways.items():
            graph.add_edge(source, target, choices=choices)
    return graph


def broken_links(book: Book) -> list[tuple[str, str]]:
    """The links to sections that are not written, as sources and targets, in the order of the map."""
    pairs = ((key, link.target) for key, section in book.sections.items() for link in links(book, section))
    broken = dict.fromkeys(pair for pair in pairs if pair[1] not in book.sections)
    return sorted(broken, key=lambda pair: natural_key(pair[0]))


def foes_in(section: Section) -> list[str]:
    return [foe.name for part in section.parts() if isinstance(part, s.Fight) for foe in part.foes]


def holds_a_win(book: Book, section: Section) -> bool:
    parts = s.nested((*book.each, *section.outer_parts()))
    return any(isinstance(part, s.Ending) and part.outcome == "win" for part in parts)


def links(book: Book, section: Section) -> list[Link]:
    """The ways out of a section, in the order of the file, those of `each` first."""
    return list(_links(book, section, (*book.each, *section.outer_parts()), None))


def _links(book: Book, section: Section, parts: Iterable[s.Written], guard: Expr | None) -> Iterator[Link]:
    for part in parts:
        if isinstance(part, s.Choice):
            inner = _both(guard, part.condition)
            if not part.scene:
                yield Link(target_of(book, section.id, part), "choice", part, inner)
            yield from _links(book, section, part.effects, inner)
            continue
        if isinstance(part, s.Goto):
            yield Link(part.target, "goto", part, guard)
        elif isinstance(part, s.Fight) and part.escape is not None:
            yield Link(part.escape, "escape", part, _both(guard, part.flight.condition if part.flight else None))
        for branch, own in s.branches(part):
            yield from _links(book, section, branch.effects, _both(guard, own))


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
    parts = [part for part in section.parts() if not isinstance(part, s.Choice) or part.condition]
    gains = [flag for part in parts for flag in visible(book, s.gained_by(part))]
    loses = [flag for part in parts for flag in visible(book, s.lost_by(part))]
    foes = foes_in(section) if parts else []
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
        "wins": holds_a_win(book, section),
        "broken": [],
    }
