"""A script that parses DOT with the Graphviz inside pygraphviz: DOT in, JSON out.

Graphviz prints its complaints itself and keeps state between files, so it gets a process of its own. It lays nothing
out, and so opens no image or shape file that the DOT names.
"""

import json
import sys
from collections.abc import Iterator
from typing import Any

from pygraphviz import graphviz as gv

_ATTRIBUTES = (
    "label",
    "xlabel",
    "tooltip",
    "style",
    "color",
    "fillcolor",
    "colorscheme",
    "shape",
    "dir",
    "id",
    "class",
    "root",
    "kinds",
    "todo",
)


def _text(value: bytes | str | None) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else value or ""


def _name(part: Any) -> str:
    return _text(gv.agnameof(part))


def _described(part: Any) -> dict[str, str]:
    return {key: _text(gv.agget(part, key.encode())) for key in _ATTRIBUTES}


def _chain(first: Any, following: Any) -> Iterator[Any]:
    try:
        part = first()
        while part is not None:
            yield part
            part = following(part)
    except StopIteration:  # how the bindings end some of their lists
        return


def _nodes(graph: Any) -> Iterator[Any]:
    return _chain(lambda: gv.agfstnode(graph), lambda node: gv.agnxtnode(graph, node))


def _edges(graph: Any, node: Any) -> Iterator[Any]:
    return _chain(lambda: gv.agfstout(graph, node), lambda edge: gv.agnxtout(graph, edge))


def _groups(graph: Any) -> Iterator[tuple[str, str, list[str]]]:
    for group in _chain(lambda: gv.agfstsubg(graph), gv.agnxtsubg):
        label, inherited = (_described(part)["label"] for part in (group, graph))
        yield _name(group), "" if label == inherited else label, [_name(node) for node in _nodes(group)]
        yield from _groups(group)


def main() -> None:
    graph = gv.agread(sys.stdin.buffer, None)
    edges = [edge for node in _nodes(graph) for edge in _edges(graph, node)]
    parsed = {
        "name": "" if _name(graph).startswith("%") else _name(graph),  # how Graphviz names one that has no name
        "directed": bool(gv.agisdirected(graph)),
        "looks": _described(graph),
        "nodes": {_name(node): _described(node) for node in _nodes(graph)},
        "edges": [(_name(gv.agtail(edge)), _name(gv.aghead(edge)), _described(edge)) for edge in edges],
        "groups": list(_groups(graph)),
    }
    sys.stdout.write(json.dumps(parsed))


if __name__ == "__main__":
    main()
