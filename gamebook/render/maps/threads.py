"""Lays arrows over a finished layout as arcs, so that they move nothing. Points are complex numbers."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import pydot

from gamebook.render.maps.dot import thread_edge
from gamebook.render.maps.picture import Arrow

# Graphviz writes one attribute to a line, in alphabetical order.
_NODE = re.compile(
    r'\theight=(?P<height>[\d.]+),\n\t+id="node-(?P<name>[^"\n]+)",\n'
    r'.*?\n\t+pos="(?P<x>[^,"]+),(?P<y>[^,"]+)",\n.*?\twidth=(?P<width>[\d.]+)\];\n',
    re.DOTALL,
)
_HEAD = 10
_BOW, _WIDEST_BOW = 0.2, 90


class _Box(NamedTuple):
    centre: complex
    width: float
    height: float

    def edge_towards(self, point: complex) -> complex:
        way = point - self.centre
        return self.centre + way / max(abs(way.real) / (self.width / 2 + 2), abs(way.imag) / (self.height / 2 + 2))


def threaded(threads: Iterable[Arrow], laid_out: bytes) -> bytes:
    """Laid-out DOT with these arrows added, each with its course."""
    boxes = _boxes(laid_out.decode())
    layer = pydot.Dot(graph_type="digraph")
    for thread in threads:
        layer.add_edge(thread_edge(thread, _course(boxes[thread.source], boxes[thread.target])))
    return laid_out.rstrip().removesuffix(b"}") + layer.to_string().partition("{")[2].encode()


def _boxes(laid_out: str) -> dict[str, _Box]:
    boxes = {}
    for found in _NODE.finditer(laid_out.replace("\\\n", "")):
        boxes[found["name"]] = _Box(
            complex(float(found["x"]), float(found["y"])), 72 * float(found["width"]), 72 * float(found["height"])
        )
    return boxes


def _course(source: _Box, target: _Box) -> dict[str, object]:
    """A bow to one side, so that it does not lie along the links. Both ends name the item, so it has no label."""
    way = target.centre - source.centre
    bow = way / abs(way) * 1j * min(_WIDEST_BOW, 20 + _BOW * abs(way))
    first, second = source.centre + way / 3 + bow, source.centre + 2 * way / 3 + bow
    start, tip = source.edge_towards(first), target.edge_towards(second)
    back = (second - tip) / (abs(second - tip) or 1)
    points = " ".join(map(_point, (start, first, second, tip + _HEAD * back)))
    return {"pos": f"e,{_point(tip)} {points}"}


def _point(point: complex) -> str:
    return f"{point.real:.1f},{point.imag:.1f}"
