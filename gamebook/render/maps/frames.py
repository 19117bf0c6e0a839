"""Squares up a poster: Graphviz sets the panels in a grid, but frames each as tightly as it can."""

import re
from itertools import zip_longest
from typing import NamedTuple

_FRAME = re.compile(rb'(subgraph cluster_\d+ \{\s*graph \[bb=")([^"]+)')


class _Frame(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float


def squared(laid_out: bytes) -> bytes:
    """Laid-out DOT, with each frame as wide as its column and as tall as its row."""
    rows: list[list[_Frame]] = []
    for box in sorted((_box(found) for found in _FRAME.finditer(laid_out)), key=lambda box: -box.top):
        if not rows or box.top <= rows[-1][0].bottom:
            rows.append([])
        rows[-1].append(box)
    columns = [[box for box in column if box] for column in zip_longest(*map(sorted, rows))]
    across = {box: (min(b.left for b in column), max(b.right for b in column)) for column in columns for box in column}
    down = {box: (min(b.bottom for b in row), row[0].top) for row in rows for box in row}

    def grown(found: re.Match[bytes]) -> bytes:
        (left, right), (bottom, top) = across[_box(found)], down[_box(found)]
        return found[1] + f"{left},{bottom},{right},{top}".encode()

    return _FRAME.sub(grown, laid_out)


def _box(found: re.Match[bytes]) -> _Frame:
    return _Frame(*map(float, found[2].split(b",")))
