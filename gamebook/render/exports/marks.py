"""What every export says of a section and a link, and what none of them can hold."""

import re
from typing import Any

import networkx as nx

from gamebook.model import statements as s
from gamebook.model.book import Book, all_parts
from gamebook.model.caveat import Caveat
from gamebook.model.wording import counted, listed
from gamebook.render.maps.looks import CARD, FILLS, INK

Data = dict[str, Any]
UNWRITABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def ground(node: Data) -> str:
    """The kind that colours a section, if any."""
    return next((kind for kind in FILLS if kind in node["kinds"]), "")


def colours(kind: str) -> tuple[str, str]:
    """The fill and the ink."""
    return FILLS.get(kind, CARD), CARD if kind in ("win", "death") else INK


def link_label(edge: Data) -> str:
    ways = [(way["label"], way["condition"] and f"if {way['condition']}") for way in edge["choices"]]
    return " / ".join(filter(None, dict.fromkeys(" ".join(filter(None, words)) for words in ways)))


def todos(book: Book) -> dict[str, str]:
    """What is left to do in each section. The header's goes with the start."""
    notes: dict[str, list[str]] = {}
    for section, part in all_parts(book):
        if isinstance(part, s.Todo):
            notes.setdefault(section or book.start, []).append(part.note)
    return {section: "; ".join(found) or "todo" for section, found in notes.items()}


def losses(book: Book, graph: nx.DiGraph, has_prose: bool = False, has_todos: bool = True) -> list[Caveat]:
    parts = [part for _, part in all_parts(book)]
    sections = book.sections.values()
    rules = sum(_is_rule(part) for part in parts) + len(book.counters) + len(book.params)
    rules += sum(isinstance(part, s.Todo) for part in parts) * (not has_todos)
    prose = bool(book.text) or (not has_prose and any(section.text for section in sections))
    broken = [f"{source} → {target}" for source, targets in graph.nodes(data="broken") for target in targets]
    words = [book.title, *book.sections, *(section.title + section.text * has_prose for section in sections)]
    words += [link_label(edge) for *_, edge in graph.edges(data=True)]
    lost = {
        "only the map is written: conditions are just labels, and counters, dice and statements are left out": rules,
        f"left out: the {'prose above the first section' if has_prose else 'prose'}": prose,
        "left out: the author's name": book.author,
        "left out: the words of the endings": any(isinstance(part, s.Ending) and part.label for part in parts),
        f"left out: {counted(len(broken), 'link')} to sections that are not written ({listed(broken)})": broken,
        f"left out: the original's {counted(book.comments, 'comment')}": book.comments,
        "control characters are written as spaces": any(map(UNWRITABLE.search, words)),
    }
    return [Caveat("text", why) for why, applies in lost.items() if applies]


def _is_rule(part: s.Written) -> bool:
    if isinstance(part, s.Choice):
        return part.condition is not None or part.otherwise
    return not isinstance(part, s.Ending | s.Todo)


def writable_ids(graph: nx.DiGraph) -> dict[str, str]:
    """Each section's id without control characters, and still unlike any other."""
    ids, taken = {}, set(graph)
    for section in graph:
        id = " ".join(UNWRITABLE.sub(" ", section).split("\t"))
        while id != section and id in taken:
            id += "'"
        ids[section] = id
        taken.add(id)
    return ids
