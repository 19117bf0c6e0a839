"""The map as the page's script paints it: boxes with their words, and links with their paths."""

import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any

import networkx as nx

from gamebook.analyses.common.shape import Episode
from gamebook.model.readings import doubts
from gamebook.render.maps.flow import back_links
from gamebook.render.maps.picture import Arrow, PictureNode
from gamebook.reporting.page.labels import Labels, few_lines, short_name
from gamebook.reporting.page.placing import MapLine, Size, placed

Plain = dict[str, Any]
# What stands for each kind of note while spoilers are hidden. All endings look alike.
_VEILED = {"combat": "fight", "item": "+ item", "requirement": "asks for …"}
_VEILED_IN_A_SCRIPT = {"item": "sets …", "requirement": "tests …"}
# The script's painter.js sets its type to these measures.
_HEADING, _NOTE, _LEADING = 14, 11, 14
_BARE_HEIGHT, _MARGIN = 26, 18


def scene(graph: nx.DiGraph, episodes: Sequence[Episode], labels: Labels) -> Plain:
    """Sections are known by their place in the graph. Those that are not written come after the rest."""
    gaps = list(dict.fromkeys(target for _, targets in graph.nodes(data="broken") for target in targets))
    number = {section: place for place, section in enumerate([*graph, *gaps])}
    in_doubt = {doubt.section for doubt in doubts(labels.book)}
    veils = _VEILED | _VEILED_IN_A_SCRIPT if labels.words.is_scripted else _VEILED
    boxes = [
        _box(labels.node(section, facts), veils, section == graph.graph["start"], section in in_doubt)
        for section, facts in graph.nodes.items()
    ]
    boxes += [_sized(gap, [["broken", "not written"]], [["broken", "not written"]]) for gap in gaps]
    links = list(_links(graph, labels))
    lines = [MapLine(number[link["a"]], number[link["b"]], _label_size(link["label"])) for link in links]
    joints = [number[section] for section in (graph.graph["start"], *(episode.first for episode in episodes[1:]))]
    placing = placed([(box["w"], box["h"]) for box in boxes], lines, joints)
    for place, (section, box) in enumerate(zip(number, boxes, strict=True)):
        box |= {"id": section, "at": _flat([placing.centres[place]])}
    for place, (link, line) in enumerate(zip(links, lines, strict=True)):
        straight = [placing.centres[end] for end in (line.upper, line.upper, line.lower, line.lower)]
        link["course"] = _flat(placing.courses.get(place, straight))
        if place in placing.labels:
            link["at"] = _flat([placing.labels[place]])
    return {"boxes": boxes, "links": links, "caveats": list(dict.fromkeys(c.why for c in placing.caveats))}


def _flat(points: list[complex]) -> list[int]:
    return [round(part) for point in points for part in (point.real, point.imag)]


def _box(node: PictureNode, veils: dict[str, str], is_start: bool, is_in_doubt: bool) -> Plain:
    notes = [[note.kind, line] for note in node.notes for line in few_lines(note.text)]
    veiled = [[kind, veils[kind]] for kind in dict.fromkeys(note.kind for note in node.notes) if kind in veils]
    veiled += [["ending", "an ending"]] * any(mark in ("death", "end", "win") for mark in node.marks)
    first = [["start", "start"]] * is_start
    last = [["doubt", "? not all known"]] * is_in_doubt
    return _sized(node.heading, first + notes + last, first + veiled + last)


def _sized(heading: str, notes: list[list[str]], veiled: list[list[str]]) -> Plain:
    name = short_name(heading)
    widths = [_width(name, _HEADING * 1.08), *(_width(line, _NOTE) for _, line in notes + veiled)]
    height = _BARE_HEIGHT + (_LEADING * len(notes) + 4 if notes else 0)
    return {"name": name, "notes": notes, "veiled": veiled, "w": max(42, max(widths) + _MARGIN), "h": height}


def _links(graph: nx.DiGraph, labels: Labels) -> Iterator[Plain]:
    """Each runs from `a` down to `b`, with a head at the end that it leads to. A two-way path is one link."""
    back = back_links(graph, graph.graph["start"])
    arrows = {(a, b): labels.arrow(a, b, ways) for a, b, ways in graph.edges(data="choices")}
    for (source, target), arrow in arrows.items():
        opposite = arrows.get((target, source)) if source != target else None
        opposite = opposite if opposite and opposite.marks == arrow.marks else None
        is_up = (source, target) in back and source != target
        if is_up and opposite:
            continue
        a, b = (target, source) if is_up else (source, target)
        heads = {"down": not is_up, "up": is_up or opposite is not None}
        yield {"a": a, "b": b, "label": _label(arrow, opposite), "hidden": "hidden" in arrow.marks} | heads
    for source, targets in graph.nodes(data="broken"):
        yield from ({"a": source, "b": target, "label": [], "down": True} for target in targets)


def _label(arrow: Arrow, opposite: Arrow | None) -> list[str]:
    if opposite is None or opposite.label == arrow.label:
        return few_lines(arrow.label)
    return [
        line for sign, way in (("↓", arrow), ("↑", opposite)) if way.label for line in few_lines(f"{sign} {way.label}")
    ]


def _label_size(lines: list[str]) -> Size | None:
    return (max(_width(line, _NOTE - 1) for line in lines) + 10, 12 * len(lines) + 2) if lines else None


def _width(text: str, size: float) -> int:
    """A fair guess, since the font is the browser's. The script squeezes what does not fit."""

    def ems(letter: str) -> float:
        if unicodedata.east_asian_width(letter) in "WF":
            return 1
        return (
            0.3
            if letter in " \N{NO-BREAK SPACE}iljtfrI.,:;'!"
            else 0.75
            if letter.isupper() or letter in "mw"
            else 0.56
        )

    return round(size * sum(map(ems, text)))
