"""What `draw` can add to a map: the items' arrows, and where a reader is doomed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from itertools import product
from typing import TYPE_CHECKING

from gamebook.analyses.mentions import Mentions
from gamebook.model.names import in_order
from gamebook.model.wording import counted, listed
from gamebook.render.maps.picture import Arrow, Node, Picture, slug

if TYPE_CHECKING:
    from gamebook.analyses.no_return import PointOfNoReturn


def with_items(picture: Picture, flags: Mapping[str, Mentions]) -> Picture:
    """An arrow from each section that gives an item to each other that asks for it, where both are shown."""
    shown = {node.name for panel in picture.panels for node in panel.nodes}
    carried: dict[tuple[str, str], list[str]] = defaultdict(list)
    for name, named in flags.items():
        ends = (in_order(k for k in keys if k is not None and slug(k) in shown) for keys in (named.gained, named.asked))
        for found, needed in product(*ends):
            if found != needed:
                carried[found, needed].append(name)
    threads = [
        Arrow(slug(a), slug(b), _words(names), ("item-arrow",), f"{', '.join(names)}: found at {a}, needed at {b}")
        for (a, b), names in carried.items()
    ]
    return replace(picture, threads=threads)


def with_doom(picture: Picture, doomed: Collection[str], points: Iterable[PointOfNoReturn]) -> Picture:
    grey = set(map(slug, doomed))
    falls = {(point.source, point.target): point for point in points}

    def greyed(node: Node) -> Node:
        return replace(node, marks=(*node.marks, "doomed")) if node.name in grey else node

    def marked(arrow: Arrow) -> Arrow:
        if not arrow.link or arrow.link not in falls:
            return replace(arrow, marks=(*arrow.marks, "doomed")) if arrow.source in grey else arrow
        point = falls[arrow.link]
        verdict = "no return" if point.always else "no return for some"
        verdict += f"\nlacks {_words(point.missing)}" if point.missing else ""
        return replace(
            arrow,
            label=f"{verdict}\n({arrow.label})" if arrow.label else verdict,
            marks=(*arrow.marks, "no-return"),
            tooltip=f"{arrow.tooltip}\n{verdict}\nthe reader may read on for {counted(point.wander, 'section')}",
        )

    panels = [replace(panel, nodes=list(map(greyed, panel.nodes))) for panel in picture.panels]
    return replace(picture, panels=panels, arrows=list(map(marked, picture.arrows)))


def _words(names: list[str]) -> str:
    return listed((name.replace("_", " ") for name in names), most=2)
