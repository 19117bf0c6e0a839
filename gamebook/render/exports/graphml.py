"""GraphML, with plain data for Gephi and the yFiles extension for yEd."""

from collections.abc import Iterator
from typing import Any

import networkx as nx
from lxml import etree

from gamebook.graph import to_networkx
from gamebook.model.book import Book
from gamebook.model.caveat import Caveat
from gamebook.render.exports.marks import UNWRITABLE, colours, ground, link_label, losses, todos, writable_ids

_GRAPHML, _YFILES = "http://graphml.graphdrawing.org/xmlns", "http://www.yworks.com/xml/graphml"
# Gephi takes label, x, y, r, g and b as how to draw a node.
_KEYS = {
    "graph": {"title": "string", "start": "string"},
    "node": dict.fromkeys(["label", "title", "text", "kinds", "foes", "gains", "needs", "ending", "todo"], "string")
    | {"x": "float", "y": "float", "r": "int", "g": "int", "b": "int"},
    "edge": {"label": "string"},
}
_LETTER, _MARGIN, _HEIGHT, _ROW = 8, 24, 30, 90


def write(book: Book) -> tuple[str, list[Caveat]]:
    graph = to_networkx(book)
    ids, notes = writable_ids(graph), todos(book)
    root = etree.Element(f"{{{_GRAPHML}}}graphml", nsmap={None: _GRAPHML, "y": _YFILES})
    for owner, keys in _KEYS.items():
        for name, kind in keys.items():
            _add(root, "key", {"id": _key(owner, name), "for": owner, "attr.name": name, "attr.type": kind})
    for owner in ("node", "edge"):
        _add(root, "key", {"id": f"{owner}-look", "for": owner, "yfiles.type": f"{owner}graphics"})
    body = _add(root, "graph", {"id": "G", "edgedefault": "directed"})
    _data(body, "graph", title=book.title, start=ids[book.start])
    places = dict(_places(graph))
    for section, node in graph.nodes.items():
        element, (x, y) = _add(body, "node", {"id": ids[section]}), places[section]
        lists = {key: ",".join(node[key]) for key in ("kinds", "foes", "gains", "needs")}
        fill, ink = colours(ground(node))
        _data(element, "node", label=ids[section], title=node["title"], text=node["text"], **lists)
        _data(element, "node", ending=node["ending"], todo=notes.get(section, ""), x=x, y=-y, **_channels(fill))
        look = _add(_add(element, "data", {"key": "node-look"}), "y:ShapeNode")
        _add(look, "y:Geometry", {"x": x, "y": y, "width": _width(section), "height": _HEIGHT})
        _add(look, "y:Fill", {"color": fill.upper(), "transparent": "false"})
        _add(look, "y:NodeLabel", {"textColor": ink.upper()}, ids[section])
        _add(look, "y:Shape", {"type": "octagon" if "win" in node["kinds"] else "roundrectangle"})
    for number, (source, target, edge) in enumerate(graph.edges(data=True)):
        element = _add(body, "edge", {"id": f"link-{number}", "source": ids[source], "target": ids[target]})
        _data(element, "edge", label=(label := link_label(edge)))
        look = _add(_add(element, "data", {"key": "edge-look"}), "y:PolyLineEdge")
        _add(look, "y:Arrows", {"source": "none", "target": "standard"})
        if label:
            _add(look, "y:EdgeLabel", text=label)
    text = etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True).decode()
    return text, losses(book, graph, kept=("prose", "labels", "endings", "todos"))


def _key(owner: str, name: str) -> str:
    return name if owner == "node" else f"{owner}-{name}"


def _channels(colour: str) -> dict[str, int]:
    return dict(zip("rgb", bytes.fromhex(colour[1:]), strict=True))


def _add(parent: Any, tag: str, attributes: dict[str, Any] | None = None, text: str = "") -> Any:
    name = f"{{{_YFILES}}}{tag[2:]}" if tag.startswith("y:") else f"{{{_GRAPHML}}}{tag}"
    element = etree.SubElement(parent, name, {key: str(value) for key, value in (attributes or {}).items()})
    element.text = UNWRITABLE.sub(" ", text) or None
    return element


def _data(element: Any, owner: str, **values: object) -> None:
    for name, value in values.items():
        if value != "":
            _add(element, "data", {"key": _key(owner, name)}, str(value))


def _width(section: str) -> int:
    return _MARGIN + _LETTER * len(section)


def _places(graph: nx.DiGraph) -> Iterator[tuple[str, tuple[int, int]]]:
    """A row for each distance from the start, and a last for the unreachable; yEd would pile them all on one spot."""
    rows = list(nx.bfs_layers(graph, [graph.graph["start"]]))
    reached = {section for row in rows for section in row}
    for depth, row in enumerate([*rows, [section for section in graph if section not in reached]]):
        x = -sum(_width(section) + _MARGIN for section in row) // 2
        for section in row:
            yield section, (x, depth * _ROW)
            x += _width(section) + _MARGIN
