"""The DOT that `draw` writes. Its classes and tooltips say more than its colours, which may be those of a heat map."""

import html
import re

from gamebook.formats.maps.dot_syntax import DotGraph, Looks, words
from gamebook.formats.maps.sketch import ENDINGS, MapWay, Place, Sketch
from gamebook.formats.source import Source


def is_own(drawing: DotGraph) -> bool:
    return drawing.looks["id"] == "map" and any(looks["id"].startswith("node-") for looks in drawing.nodes.values())


def own_sketch(drawing: DotGraph, source: Source) -> Sketch:
    if any(looks["tooltip"].startswith("chance ") for _, _, looks in drawing.edges):
        raise source.error("this is a drawing of states of play, not of sections", fix="draw it without --states")
    sketch = Sketch(title=" ".join(_tooltip(drawing.looks)))
    sketch.notes.append("a drawing holds no prose, dice or counters")
    ids = {name: _section(name, looks) for name, looks in drawing.nodes.items()}
    for name, looks in drawing.nodes.items():
        marks = looks["class"].split()
        if "connector" not in marks and "broken" not in marks:
            sketch.places[ids[name]] = _place(ids[name], looks, drawing.lines.get(name, 0))
            sketch.start = ids[name] if "start" in marks else sketch.start
    for tail, head, looks in drawing.edges:
        if "item-arrow" not in looks["class"] and "connector" not in drawing.nodes[tail]["class"]:
            place = sketch.places.setdefault(ids[tail], Place(ids[tail]))
            place.ways.append(MapWay(ids[head], condition=words(looks["label"] or looks["xlabel"])))
            sketch.partial |= "connector" in drawing.nodes[head]["class"] and ids[head] not in sketch.places
    return sketch


def _section(name: str, looks: Looks) -> str:
    """Undoes the drawing's safe spelling of an id. A connector or a gap stands for the section that it names."""
    if not looks["id"].startswith("node-"):
        return name
    return re.sub(r"\.(10[0-9a-f]{4}|[0-9a-f]{1,5})\.", lambda found: chr(int(found[1], 16)), name.rpartition("-")[2])


def _place(section: str, looks: Looks, line: int) -> Place:
    heading, *details = _tooltip(looks)
    place = Place(section, heading.removeprefix(section).strip(), line=line, kinds=looks["class"].split())
    for key, names in (("needs", place.needs), ("foes", place.foes), ("gains", place.gains), ("loses", [])):
        if details and details[0].startswith(f"{key}: "):
            names += filter(None, details.pop(0).removeprefix(f"{key}: ").split(", "))
    shown = words(looks["label"])
    if details and set(place.kinds) & set(ENDINGS) and re.search(f"[†:] {re.escape(details[0][:15])}", shown):
        place.ending = details[0]
    if "may win" in shown:
        place.doubts.append("the reader may win here, but the drawing does not say on what terms")
    return place


def _tooltip(looks: Looks) -> list[str]:
    text = re.sub(r"\\(.)", lambda found: "\n" if found[1] == "n" else found[1], looks["tooltip"])
    return html.unescape(text).replace("\\\\", "\\").split("\n")
