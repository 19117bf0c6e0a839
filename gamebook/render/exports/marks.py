"""What every export says of a section and a link, and what none of them can hold."""

import re
from collections.abc import Collection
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


def losses(book: Book, graph: nx.DiGraph, kept: Collection[str]) -> list[Caveat]:
    """`kept` names what this format does hold, of the keys below."""
    parts = [part for _, part in all_parts(book)]
    sections = book.sections.values()
    left = sum(isinstance(part, s.Todo) for part in parts)
    broken = [f"{source} → {target}" for source, targets in graph.nodes(data="broken") for target in targets]
    found = {
        "introduction": book.text and "the prose above the first section",
        "prose": any(section.text for section in sections) and "the sections' prose",
        "author": book.author and "the author's name",
        "labels": any(isinstance(part, s.Choice) and part.label for part in parts) and "the words of the choices",
        "endings": any(label for _, label in graph.nodes(data="ending")) and "the words of the endings",
        "todos": left and counted(left, "todo"),
        "broken": broken and f"{counted(len(broken), 'link')} to sections that are not written ({listed(broken)})",
        "comments": book.comments and f"the original's {counted(book.comments, 'comment')}",
    }
    lost = [str(what) for key, what in found.items() if what and key not in kept]
    whys = [f"left out: {listed(lost)}"] if lost else []
    if book.counters or book.params or book.groups or any(map(_is_rule, parts)):
        whys.insert(0, "only the map is written: conditions are just labels, with no counters, dice or statements")
    words = [book.title, *book.sections, *(section.title + section.text * ("prose" in kept) for section in sections)]
    if any(map(UNWRITABLE.search, [*words, *(link_label(edge) for *_, edge in graph.edges(data=True))])):
        whys.append("control characters are written as spaces")
    return [Caveat("text", why) for why in whys]


def _is_rule(part: s.Written) -> bool:
    if isinstance(part, s.Choice):
        return part.condition is not None or part.otherwise or bool(part.scene)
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
