"""The few words that the map and the walkthrough have room for."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import networkx as nx

from gamebook.graph import links
from gamebook.model import statements as s
from gamebook.model.book import Book, flags_of, state_words
from gamebook.model.hiding import shown, veiled, visible
from gamebook.model.wording import plain_text
from gamebook.render.maps.looks import wrapped
from gamebook.render.maps.picture import Arrow, PictureNode
from gamebook.render.maps.sections import link_arrow, section_node
from gamebook.reporting.data.phrases import Phrasing

_WIDTH, _MOST_LINES, _LONGEST_NAME = 22, 3, 28


class Labels:
    """A scripted story's sections are marked with the variables that they test and set, and not with each value."""

    def __init__(self, book: Book) -> None:
        self.book, self.words = book, Phrasing(book)
        self._states = {flag: state for flag, (state, _) in state_words(book).items()}
        self._counters = {counter.name for counter in book.counters}
        self._clauses: dict[str, dict[str, str]] = {}
        self._names = {*self._counters, *flags_of(book)}.difference(book.sections)

    def spaced(self, text: str) -> str:
        """With the book's names as the page spells them: "combat skill" for `combat_skill`."""
        return re.sub(r"\w+", lambda word: self.words.name(word[0]) if word[0] in self._names else word[0], text)

    def with_numbers(self, graph: nx.DiGraph) -> nx.DiGraph:
        """Adds to a scripted story's map the numbers that each section sets, which are variables like any other."""
        for section, node in graph.nodes.items() if self.words.is_scripted else ():
            changes = (part for part in self.book.sections[section].parts() if isinstance(part, s.Change))
            if numbers := visible(self.book, (change.counter.name for change in changes)):
                node["gains"] = list(dict.fromkeys([*node["gains"], *numbers]))
                node["kinds"] = list(dict.fromkeys(["item", *node["kinds"]]))
        return graph

    def condition(self, text: str, section: str) -> str:
        """In a reader's words, for a way out of this section whose condition a result gives as `text`."""
        if section not in self._clauses:
            ways = links(self.book, self.book.sections[section])
            tests = filter(None, (shown(self.book, way.condition) for way in ways))
            self._clauses[section] = {plain_text(test): self.words.clause(veiled(self.book, test)) for test in tests}
        return self._clauses[section].get(text, text)

    def arrow(self, source: str, target: str, ways: Sequence[Mapping[str, Any]]) -> Arrow:
        def worded(text: str) -> str:
            return self.condition(text, source) if self.words.is_scripted else self.spaced(text)

        return link_arrow(source, target, [{**way, "condition": worded(way["condition"])} for way in ways])

    def node(self, section: str, facts: Mapping[str, Any]) -> PictureNode:
        """A section may ask for a thing that no win needs, so it is not said to need it."""
        node = section_node(section, facts)
        texts = {note.kind: note.text for note in node.notes}
        verb = "tests" if self._counters.issuperset(facts["needs"]) else "asks for"
        texts["requirement"] = texts.get("requirement", "").replace("needs", verb, 1)
        if self.words.is_scripted:
            texts["requirement"] = f"tests {self._variables(facts['needs'])}"
            texts["item"] = f"sets {self._variables(facts['gains'])}"
        return replace(node, notes=tuple(replace(note, text=texts[note.kind]) for note in node.notes))

    def _variables(self, flags: Sequence[str]) -> str:
        return ", ".join(dict.fromkeys(self._states.get(flag) or flag.partition(" has ")[0] for flag in flags))


def few_lines(text: str) -> list[str]:
    """The card has the rest."""
    lines = wrapped(text, _WIDTH)
    return lines if len(lines) <= _MOST_LINES else [*lines[: _MOST_LINES - 1], lines[_MOST_LINES - 1] + " …"]


def short_name(name: str) -> str:
    """Long names tend to begin alike, as the stitches of a knot do, so more is kept of the end."""
    return name if len(name) <= _LONGEST_NAME else f"{name[:9]}…{name[10 - _LONGEST_NAME :]}"
