"""Graphviz DOT."""

import re

from gamebook.formats.maps.dot_colours import resolved
from gamebook.formats.maps.dot_syntax import DotGraph, Looks, parse_dot, record_fields, words
from gamebook.formats.maps.kinds import kinds_listed, read_colours
from gamebook.formats.maps.own_dot import is_own, own_sketch
from gamebook.formats.maps.sketch import MapWay, Place, Sketch
from gamebook.formats.source import Source
from gamebook.model.book import Book
from gamebook.model.wording import counted, listed

_LEGEND = re.compile(r"l[eé]gg?end|leyenda|key\b", re.IGNORECASE)


def read_dot(source: Source) -> Book:
    drawing = parse_dot(source)
    return (own_sketch(drawing, source) if is_own(drawing) else _sketch(drawing)).book(source, "a DOT map")


def _sketch(drawing: DotGraph) -> Sketch:
    places = {name: _place(name, looks, drawing) for name, looks in drawing.nodes.items()}
    shown = [(tail, head, looks) for tail, head, looks in drawing.edges if not _is_invisible(looks)]
    for tail, head, looks in shown:
        edge = f"{tail}{'->' if drawing.directed else '--'}{head}"
        label = words(looks["label"] or looks["xlabel"], G=drawing.name, T=tail, H=head, E=edge)
        direction = looks["dir"] or ("forward" if drawing.directed else "none")
        both = direction == "both" or (direction == "none" and not drawing.directed)
        if direction != "back":
            places[tail].ways.append(MapWay(head, label))
        if direction == "back" or (both and tail != head):
            places[head].ways.append(MapWay(tail, label))
    apart = _not_sections(drawing, [(tail, head) for tail, head, _ in shown])
    legend = [place for name, place in places.items() if name in apart]
    title = words(drawing.looks["label"], G=drawing.name)
    sketch = Sketch({name: p for name, p in places.items() if name not in apart}, title)
    if legend:
        sketch.notes.append(f"left out as a legend or as layout: {listed((p.id for p in legend), most=4)}")
    if hidden := len(drawing.edges) - len(shown):
        sketch.notes.append(f"left out: {counted(hidden, 'invisible edge')}")
    if not drawing.directed:
        sketch.notes.append("the graph is undirected, so a line with no arrow is read as a link each way")
    if drawing.looks["root"] in sketch.places:
        sketch.start = drawing.looks["root"]
    else:
        sketch.name_by_labels()
    read_colours(sketch, legend)
    return sketch


def _place(name: str, looks: Looks, drawing: DotGraph) -> Place:
    """`kinds` and `todo` are what `convert` writes."""
    label, line = looks["label"].removeprefix(f"{name}\\n"), drawing.lines.get(name, 0)
    if looks["shape"].lower() in ("record", "mrecord"):
        label = " ".join(field for field in record_fields(label) if field not in (name, "\\N"))
    title, kinds = words(label, N=name, G=drawing.name), kinds_listed(looks["kinds"])
    place = Place(name, "" if title == name else title, line=line, colour="" if kinds else _colour(looks), kinds=kinds)
    place.doubts += filter(None, [words(looks["todo"])])
    return place


def _not_sections(drawing: DotGraph, links: list[tuple[str, str]]) -> set[str]:
    """The nodes of legends, and those that only steer the layout. No link joins them to a section."""
    neighbours: dict[str, set[str]] = {name: set() for name in drawing.nodes}
    for tail, head in links:
        neighbours[tail].add(head)
        neighbours[head].add(tail)
    spacers = {name for tail, head, looks in drawing.edges if _is_invisible(looks) for name in (tail, head)}
    apart = {
        name
        for name, looks in drawing.nodes.items()
        if not neighbours[name]
        and (_is_invisible(looks) or _LEGEND.match(name) or (name in spacers and not name[:1].isdigit()))
    }
    linked = sum(map(bool, neighbours.values()))
    for name, label, members in drawing.groups:
        inside = set(members)
        if _LEGEND.search(f"{name} {words(label)}") and "1" not in inside:
            is_whole_book = 0 < linked == sum(bool(neighbours[member]) for member in inside)
            if not is_whole_book and all(neighbours[member] <= inside for member in inside):
                apart |= inside
    return apart


def _is_invisible(looks: Looks) -> bool:
    return "invis" in looks["style"].lower() or looks["color"].lower() in ("invis", "transparent", "none")


def _colour(looks: Looks) -> str:
    fill, outline = (
        resolved(looks[key].strip().lower(), looks["colorscheme"].lower()) for key in ("fillcolor", "color")
    )
    return outline or fill if fill in ("", "white", "#ffffff") else fill
