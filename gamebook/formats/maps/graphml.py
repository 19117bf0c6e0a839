"""GraphML, as this program, yEd, Gephi and networkx write it."""

import re

from gamebook.formats.maps.kinds import kinds_listed, read_colours
from gamebook.formats.maps.sketch import MapWay, Place, Sketch
from gamebook.formats.markup import Element, parse_xml
from gamebook.formats.source import Source
from gamebook.model.book import Book
from gamebook.model.wording import counted

_YED_DEFAULT = "#ffcc00"


class _Keys:
    """The file's declared attributes, by their names in lower case."""

    def __init__(self, root: Element) -> None:
        keys = list(root.iterchildren("{*}key"))
        self.names = {key.get("id"): key.get("attr.name", key.get("id", "")).lower() for key in keys}
        self.defaults = [
            (key.get("for", "all"), self.names[key.get("id")], default)
            for key in keys
            if (default := key.findtext("{*}default", "").strip())
        ]

    def data(self, part: Element, scope: str) -> dict[str, str]:
        data = {name: value for target, name, value in self.defaults if target in (scope, "all")}
        for entry in part.iterchildren("{*}data"):
            data[self.names.get(entry.get("key"), entry.get("key", ""))] = (entry.text or "").strip()
            for looks in entry.iter("{*}Realizers"):  # a group has one look when open, and one when closed
                entry = next(iter(looks), entry)
            labels = [*entry.iter("{*}NodeLabel", "{*}EdgeLabel", "{*}Label.Text")]
            labels += entry.iter("{*}Label")
            if shown := [text for label in labels if (text := label.get("Text", label.text or "").strip())]:
                data["label"] = " ".join(" ".join(shown).split())
            for fill in entry.iter("{*}Fill"):
                colour = fill.get("color", "").lower()
                data["color"] = "" if colour == _YED_DEFAULT else colour
        return data


def read_graphml(source: Source) -> Book:
    root = parse_xml(source)
    graphs = root.findall("{*}graph")
    if not root.tag.endswith("graphml") or not graphs:
        raise source.error("this XML holds no GraphML graph")
    if len(graphs) > 1:
        raise source.error("a second graph begins here", graphs[1].sourceline, "keep one graph in a file")
    for edge in root.iter("{*}hyperedge"):
        raise source.error("a hyperedge cannot be read as a link", edge.sourceline, "use an edge for each link")
    keys = _Keys(root)
    about = keys.data(graphs[0], "graph")
    sketch = Sketch(title=about.get("title", about.get("name", "")), start=about.get("start", ""))
    _add_places(sketch, graphs[0], keys, source)
    _add_ways(sketch, graphs[0], keys, source)
    if "kinds" not in keys.names.values():
        sketch.name_by_labels()
        read_colours(sketch)
    return sketch.book(source, "a GraphML map")


def _add_places(sketch: Sketch, graph: Element, keys: _Keys, source: Source) -> None:
    joined = {edge.get(end) for edge in graph.iter("{*}edge") for end in ("source", "target")}
    for node in graph.iter("{*}node"):
        key, data = node.get("id"), keys.data(node, "node")
        if not key or key in sketch.places:
            raise source.error(f"a second node has the id {key}" if key else "this node has no id", node.sourceline)
        if node.find("{*}graph") is not None and key not in joined:
            continue  # a frame around other nodes
        title = data.get("title", "" if "kinds" in keys.names.values() else data.get("label", data.get("name", "")))
        place = Place(key, title, data.get("text", data.get("description", "")), node.sourceline, _colour(data))
        place.kinds = kinds_listed(data.get("kinds", data.get("kind", data.get("type", ""))))
        place.foes, place.gains, place.needs = (_names(data.get(name, "")) for name in ("foes", "gains", "needs"))
        place.doubts += filter(None, [data.get("todo")])
        if node.find("{*}graph") is not None:
            place.doubts.append("this is a group, but links join it as a whole; it was read as a section of its own")
        sketch.places[key] = place


def _add_ways(sketch: Sketch, graph: Element, keys: _Keys, source: Source) -> None:
    undirected = 0
    for edge in graph.iter("{*}edge"):
        ends, data = (edge.get("source"), edge.get("target")), keys.data(edge, "edge")
        for end in ends:
            if end not in sketch.places:
                raise source.error(f"this edge joins {end or 'nothing'}, which is not a node", edge.sourceline)
        usual = "false" if edge.getparent().get("edgedefault") == "undirected" else "true"
        both = edge.get("directed", usual) in ("false", "0")
        at_source, at_target = _arrowheads(edge)
        both |= at_source and at_target
        ends = ends[::-1] if at_source and not at_target else ends
        undirected += both
        label = data.get("label", data.get("edge label", edge.get("label", "")))
        for tail, head in dict.fromkeys([ends, ends[::-1]] if both else [ends]):
            sketch.places[tail].ways.append(MapWay(head, label, data.get("condition", ""), edge.sourceline))
    if undirected:
        sketch.notes.append(f"read as a link each way: {counted(undirected, 'undirected edge')}")


def _arrowheads(edge: Element) -> tuple[bool, bool]:
    """yEd calls every edge directed, whichever ends it draws an arrow at."""
    arrows: Element = next(edge.iter("{*}Arrows"), {})
    return arrows.get("source", "none") != "none", arrows.get("target", "none") != "none"


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def _colour(data: dict[str, str]) -> str:
    parts = [data.get(name, "") for name in "rgb"]
    if all(re.fullmatch(r"[0-9]{1,3}", part) and int(part) < 256 for part in parts):
        return "#" + bytes(map(int, parts)).hex()
    return data.get("color", data.get("colour", "")).lower()
