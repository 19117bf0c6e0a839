"""What `draw` can add to a map: the items' arrows, where a reader is doomed, and heat."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace
from functools import partial
from itertools import product
from typing import TYPE_CHECKING, SupportsFloat

from gamebook.analyses.common.mentions import Mentions
from gamebook.model.names import in_order
from gamebook.model.wording import counted, listed, percent
from gamebook.render.maps.picture import Arrow, Note, Picture, PictureNode, Scale, slug

if TYPE_CHECKING:
    from gamebook.analyses.heat import Heat
    from gamebook.analyses.items.no_return import PointOfNoReturn

_DECADES = 6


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

    def greyed(node: PictureNode) -> PictureNode:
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


def with_heat(picture: Picture, heat: Heat, sections: Collection[str]) -> Picture:
    """Each section's figure, and a colour for it. Odds go by an even scale, and visits by powers of ten."""
    finite = [figure for figure in heat.figures.values() if figure < math.inf]
    low, high = 0.0, max(finite, default=1)
    text: Callable[[float], str] = partial(percent, style="chart")
    scaled: Callable[[float], float] = float
    marks = ["next to none", *(text(high * step / 5) for step in range(1, 6))]
    meaning, cold = "the best reader's chance of winning from here, with the best sheet that can arrive", "no chance"
    if heat.kind == "visits":
        high, text, scaled = math.ceil(math.log10(high) - 1e-9), _visits_text, math.log10
        low = min(high - 1, max(high - _DECADES, math.floor(math.log10(min(finite, default=1)))))
        marks = [text(10**power) for power in range(int(low), high + 1)]
        meaning, cold = "how many times a random reader comes here, on average", "never"
    figures = {slug(section): heat.figures.get(section, 0) for section in sections}

    def heated(node: PictureNode) -> PictureNode:
        if node.name not in figures:
            return node
        figure = figures[node.name]
        node = replace(node, notes=(Note(text(figure), "figure"), *node.notes), tooltip=f"{node.tooltip}\n{figure:.6g}")
        if not figure:
            return replace(node, marks=(*node.marks, "cold"))
        return replace(node, heat=min(1, max(0, (scaled(figure) - low) / (high - low))))

    if heat.hero:
        meaning += "\nfor a typical hero: " + ", ".join(f"{name} {value}" for name, value in heat.hero.items())
    if heat.plays:
        meaning, cold = f"{meaning}\nestimated from {counted(heat.plays, 'play')}", "not seen"
    panels = [replace(panel, nodes=list(map(heated, panel.nodes))) for panel in picture.panels]
    return replace(picture, panels=panels, scale=Scale(meaning, marks, cold))


def _visits_text(chance: SupportsFloat) -> str:
    mean = float(chance)
    figure = "∞" if mean == math.inf else f"{mean:,.0f}" if mean >= 100 else f"{mean:.{3 if mean >= 1 else 2}g}"
    return f"×{figure}".replace("e-0", "e-")


def _words(names: list[str]) -> str:
    return listed((name.replace("_", " ") for name in names), most=2)
