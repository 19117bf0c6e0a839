"""The map of a book as a picture: whole, or cut into parts with connectors where links leave them."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import networkx as nx

from gamebook.analyses.common import shape
from gamebook.render.maps.flow import loose_links
from gamebook.render.maps.picture import Arrow, Note, Panel, PictureNode, slug

_NAMED = 6
_ENDINGS = {"death": "† death", "end": "ends", "win": "victory"}
_SIGNS = {"_": " ", " >= ": " ≥ ", " <= ": " ≤ ", " != ": " ≠ "}
_SIGN = re.compile("|".join(_SIGNS))


@dataclass(frozen=True)
class MapPart:
    """Sections that are drawn together, under a title if the picture has several parts."""

    sections: list[str]
    title: str = ""
    subtitle: str = ""


def section_node(section: str, facts: Mapping[str, Any]) -> PictureNode:
    """A section, with words for each of its kinds, so that it reads without colour."""
    kinds, ending = facts["kinds"], facts["ending"]
    words = {
        "requirement": f"needs {_listed(facts['needs'])}",
        "combat": f"fight {_listed(facts['foes'])}",
        "item": f"+\N{NO-BREAK SPACE}{_listed(facts['gains'])}",
        "death": f"†\N{NO-BREAK SPACE}{ending or 'death'}",
        "end": f"end: {ending}" if ending else "end",
        "win": f"victory: {ending}" if ending else "victory",
    }
    notes = [Note(facts["title"], "title")] if facts["title"] and facts["title"] != ending else []
    notes += [Note(text, kind) for kind, text in words.items() if kind in kinds]
    if facts["wins"] and "win" not in kinds:
        notes.append(Note("may win", "win"))
    details = [f"{key}: {', '.join(facts[key])}" for key in ("needs", "foes", "gains", "loses") if facts[key]]
    tooltip = [f"{section} {facts['title']}".strip(), *details, ending, facts["text"]]
    return PictureNode(slug(section), section, tuple(notes), tuple(kinds), "\n".join(filter(None, tooltip)))


def map_panels(
    graph: nx.DiGraph, parts: Sequence[MapPart], route: Sequence[str] = (), focus: Sequence[str] = ()
) -> tuple[list[Panel], list[Arrow]]:
    """A panel for each part, and the arrows of them all. No arrow joins two panels."""
    start = graph.graph["start"]
    roles = {"start": {start}, "bottleneck": set(shape.bottlenecks(graph)), "route": set(route), "focus": set(focus)}
    steps, loose = set(pairwise(route)), loose_links(graph, start)
    homes = {section: part.title for part in parts for section in part.sections}
    panels, arrows = [], []

    def link(source: str, target: str) -> Arrow:
        arrow = link_arrow(source, target, graph.edges[source, target]["choices"])
        held = {"route": (source, target) in steps, "two-way": graph.has_edge(target, source)}
        return replace(arrow, marks=(*arrow.marks, *(mark for mark in held if held[mark])))

    for number, part in enumerate(parts, 1):
        inside = set(part.sections)
        nodes: dict[str, PictureNode] = {}
        for section in sorted(part.sections, key=lambda section: section != start):  # Graphviz searches from the first
            node = section_node(section, graph.nodes[section])
            node = replace(node, marks=(*node.marks, *(role for role, held in roles.items() if section in held)))
            nodes[node.name] = replace(node, notes=(Note("start"), *node.notes)) if section == start else node
            if sources := [source for source in graph.pred[section] if source not in inside]:
                entry = PictureNode(f"from-{node.name}", f"from {_listed(sources)}", marks=("connector",))
                nodes[entry.name] = replace(entry, tooltip=f"from {', '.join(sources)}")
                taken = any((source, section) in steps for source in sources)
                arrows.append(Arrow(entry.name, node.name, marks=("route",) * taken))
            for target in graph[section]:
                arrow = link(section, target)
                if target not in inside:
                    onward = _onward(f"to-{number}-{slug(target)}", target, graph, homes.get(target, ""))
                    nodes[onward.name] = onward
                    arrow = replace(arrow, target=onward.name)
                elif (section, target) in loose:
                    arrow = replace(arrow, marks=(*arrow.marks, "loose"))
                arrows.append(arrow)
            for target in graph.nodes[section]["broken"]:
                gap = PictureNode(f"missing-{number}-{slug(target)}", f"{target}\nnot written", marks=("broken",))
                nodes[gap.name] = replace(gap, tooltip=f"there is no section {target}")
                arrows.append(Arrow(node.name, gap.name, marks=("broken",), tooltip=f"{section} → {target}"))
        top = [slug(start)] if start in inside else []
        bottom = [slug(section) for section in shape.by_kind(graph, part.sections)["win"]]
        panels.append(Panel(part.title, part.subtitle, list(nodes.values()), top, bottom))
    return panels, arrows


def _onward(name: str, target: str, graph: nx.DiGraph, home: str) -> PictureNode:
    words = next((words for kind, words in _ENDINGS.items() if kind in graph.nodes[target]["kinds"]), "continues")
    notes = (Note(home),) if home else ()
    return PictureNode(name, f"{words} at {target}", notes, ("connector",), f"{words} at {target}")


def link_arrow(source: str, target: str, ways: list[dict[str, Any]]) -> Arrow:
    terms = [_terms(way) for way in ways]
    # One way that is always open makes the conditions of the others moot.
    label = "\nor ".join(dict.fromkeys(terms)) if all(terms) else ""
    details = [": ".join(filter(None, (way["label"], term))) for way, term in zip(ways, terms, strict=True)]
    tooltip = "\n".join([f"{source} → {target}", *filter(None, details)])
    marks = ("hidden",) if all(way["hidden"] for way in ways) else ()
    return Arrow(slug(source), slug(target), label, marks, tooltip, (source, target))


def _terms(way: Mapping[str, Any]) -> str:
    words = ["escape" if way["kind"] == "escape" else "", "otherwise" if way["otherwise"] else "", way["condition"]]
    return _SIGN.sub(lambda sign: _SIGNS[sign[0]], ", ".join(filter(None, words)))


def _listed(names: Sequence[str]) -> str:
    """Repeats are counted, and a long list is cut short: the tooltip has it all."""
    counts = Counter(names)
    words = [name.replace("_", " ") + (f" ×{n}" if n > 1 else "") for name, n in counts.items()]
    if len(words) > _NAMED + 1:
        return f"{', '.join(words[:_NAMED])} and {len(words) - _NAMED} more"
    return ", ".join(words)
