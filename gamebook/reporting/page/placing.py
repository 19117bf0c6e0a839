"""Asks Graphviz where boxes and lines go. It sees only their sizes, never a word of the book."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import networkx as nx

from gamebook.analyses.common.result import Caveat
from gamebook.render.maps.layout import render

Size = tuple[int, int]
_INCH = 72
# Straightening lines takes cubic time, so past so many boxes it gets so many passes.
_STRAIGHTENING = ((1500, 0), (700, 1), (0, 6))


@dataclass(frozen=True)
class MapLine:
    """From one box down to another, by their numbers."""

    upper: int
    lower: int
    label: Size | None = None


@dataclass
class Placing:
    """By the numbers of the boxes and lines. Points are complex, with y downwards; a course is a chain of cubics."""

    centres: dict[int, complex] = field(default_factory=dict)
    courses: dict[int, list[complex]] = field(default_factory=dict)
    labels: dict[int, complex] = field(default_factory=dict)
    caveats: list[Caveat] = field(default_factory=list)


def placed(boxes: Sequence[Size], lines: Sequence[MapLine], joints: Sequence[int]) -> Placing:
    """The first of the `joints` is at the top. The map is laid out in slabs that meet at the others, where they can.

    So a long book takes linear time, and each slab has a band of the map to itself.
    """
    placing = Placing()
    for top, inside, bottom in _slabs(len(boxes), lines, joints):
        held = {
            number: line
            for number, line in enumerate(lines)
            if line.upper in inside and line.lower in inside and not line.upper == line.lower == bottom
        }
        laid_out, caveats = render(_dot({box: boxes[box] for box in sorted(inside)}, held, top, bottom), "json")
        _attach(placing, json.loads(laid_out), top, bottom)
        placing.caveats += caveats
    return placing


def _attach(placing: Placing, slab: dict[str, Any], top: int, bottom: int | None) -> None:
    """Hangs a slab from its top box. It is mirrored if it would otherwise lead the map further off to one side."""
    centres = {int(box["name"]): _point(box["pos"]) for box in slab["objects"] if "pos" in box}
    hook = placing.centres.get(top, 0j)
    is_mirrored = bottom is not None and hook.real * (centres[bottom] - centres[top]).real > 0

    def hung(point: complex) -> complex:
        way = point - centres[top]
        return hook + (-way.conjugate() if is_mirrored else way)

    placing.centres |= {box: hung(centre) for box, centre in centres.items()}
    for edge in slab.get("edges", ()):
        if "pos" in edge:
            placing.courses[int(edge["id"])] = [hung(_point(pair)) for pair in edge["pos"].split()]
        if "lp" in edge:
            placing.labels[int(edge["id"])] = hung(_point(edge["lp"]))


def _slabs(boxes: int, lines: Sequence[MapLine], joints: Sequence[int]) -> Iterator[tuple[int, set[int], int | None]]:
    """The top, the boxes and the bottom of each. No line passes by a joint at which two meet."""
    rest = nx.Graph([(line.upper, line.lower) for line in lines])
    rest.add_nodes_from(range(boxes))
    top = joints[0]
    for joint in joints[1:]:
        if joint not in rest or joint == top:
            continue
        above = nx.node_connected_component(nx.restricted_view(rest, [joint], []), top)
        if not any(line.upper == joint and line.lower in above for line in lines) and len(above) + 1 < len(rest):
            yield top, above | {joint}, joint
            rest.remove_nodes_from(above)
            top = joint
    yield top, set(rest), None


def _point(pair: str) -> complex:
    x, y = map(float, pair.split(","))
    return complex(x, -y)


def _dot(boxes: Mapping[int, Size], lines: Mapping[int, MapLine], top: int, bottom: int | None) -> str:
    passes = next(passes for least, passes in _STRAIGHTENING if len(boxes) > least)
    rows = [
        f"graph [nodesep=0.26 ranksep={_row_gap(lines.values())} nslimit={passes}]",
        'node [shape=box fixedsize=true label=""]',
        "edge [dir=none]",
        f"{{rank=source {top}}}",
        "" if bottom is None else f"{{rank=sink {bottom}}}",
    ]
    rows += [f"{n} [width={width / _INCH:.3f} height={height / _INCH:.3f}]" for n, (width, height) in boxes.items()]
    for number, line in lines.items():
        look = f"id={number}"
        if line.label:
            table = '<table border="0" fixedsize="true" width="{}" height="{}"><tr><td></td></tr></table>'
            look += f" label=<{table.format(*line.label)}>"
        rows.append(f"{line.upper} -> {line.lower} [{look}]")
    return "digraph {\n" + "\n".join(rows) + "\n}"


def _row_gap(lines: Collection[MapLine]) -> float:
    """In inches. Labels hold the rows apart by themselves."""
    return 0.3 if any(line.label for line in lines) else 0.4
