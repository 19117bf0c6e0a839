"""A picture as DOT."""

import math
from typing import Any

import pydot

from gamebook.render.maps import looks
from gamebook.render.maps.picture import Arrow, Panel, Picture, PictureNode
from gamebook.render.maps.quoting import quoted, tooltip

_ONE_ROW = 6
# Straightening arrows takes cubic time, so past so many nodes it gets so many passes.
_STRAIGHTENING = ((300, 2), (700, 0))


def to_dot(picture: Picture, threads: bool = True) -> str:
    whole = looks.GRAPH | {"id": "map", "label": looks.banner(picture), "tooltip": picture.title}
    arrows = looks.ARROW
    largest = max(len(panel.nodes) for panel in picture.panels)
    for nodes, passes in _STRAIGHTENING:
        if largest > nodes:
            whole["nslimit"] = passes
    if len(picture.panels) > 1:
        # Each panel is laid out by itself, and they are set in reading order with their tops level.
        whole |= {"pack": 36, "packmode": f"array_it{_panels_across(len(picture.panels))}"}
        # When it packs, Graphviz forgets to keep a row between the nodes for the arrows' labels.
        whole |= {"ranksep": 0.13}
        arrows = arrows | {"minlen": 2}
    graph = pydot.Dot("map", graph_type="digraph", **_quoted(whole))
    graph.set_node_defaults(**_quoted(looks.NODE))
    graph.set_edge_defaults(**_quoted(arrows))
    for number, panel in enumerate(picture.panels, 1):
        _add_panel(graph, panel, number)
    for arrow in picture.arrows:
        graph.add_edge(_edge(arrow))
    for thread in picture.threads if threads else ():
        graph.add_edge(thread_edge(thread, {"constraint": "false"}))
    return graph.to_string(indent=2)


def thread_edge(thread: Arrow, placing: looks.Attributes) -> pydot.Edge:
    look = looks.thread_look(thread) | placing | _identity(f"item-{thread.source}--{thread.target}", thread)
    return pydot.Edge(quoted(thread.source), quoted(thread.target), **_quoted(look))


def _panels_across(panels: int) -> int:
    """Panels are taller than wide, so a poster has about three times as many columns as rows."""
    rows = 1 if panels <= _ONE_ROW else round(math.sqrt(panels / 3))
    return math.ceil(panels / rows)


def _add_panel(graph: pydot.Graph, panel: Panel, number: int) -> None:
    if panel.title:
        look = looks.panel_look(panel) | {"id": f"panel-{number}", "tooltip": panel.title}
        frame = pydot.Subgraph(f"cluster_{number}", **_quoted(look))
        graph.add_subgraph(frame)
        graph = frame
    for node in panel.nodes:
        graph.add_node(_node(node))
    for rank, names in (("source", panel.top), ("sink", [name for name in panel.bottom if name not in panel.top])):
        if names:
            level = pydot.Subgraph(rank=rank)
            for name in names:
                level.add_node(pydot.Node(quoted(name)))
            graph.add_subgraph(level)


def _node(node: PictureNode) -> pydot.Node:
    look = looks.node_look(node) | _identity(f"node-{node.name}", node)
    return pydot.Node(quoted(node.name), **_quoted(look))


def _edge(arrow: Arrow) -> pydot.Edge:
    look = looks.arrow_look(arrow) | _identity(f"edge-{arrow.source}--{arrow.target}", arrow)
    return pydot.Edge(quoted(arrow.source), quoted(arrow.target), **_quoted(look))


def _identity(name: str, part: PictureNode | Arrow) -> looks.Attributes:
    """What a script or a style sheet finds in the SVG."""
    identity = {"id": name, "class": " ".join(part.marks), "tooltip": part.tooltip[:1000]}
    return {key: value for key, value in identity.items() if value}


def _quoted(attributes: looks.Attributes) -> dict[str, Any]:
    return {name: tooltip(value) if name == "tooltip" else quoted(value) for name, value in attributes.items()}
