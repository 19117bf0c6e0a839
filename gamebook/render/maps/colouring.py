"""A map in the user's own colours."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from gamebook.model.book import Book, find_section
from gamebook.render.maps.looks import CARD
from gamebook.render.maps.picture import Picture, PictureNode, slug
from gamebook.support.errors import GamebookError, Problem


def with_colours(picture: Picture, book: Book, colours: Mapping[Any, Any], legend: Mapping[Any, str]) -> Picture:
    """The other sections are left white, so that no kind's colour can be taken for one of the user's."""
    fills = dict.fromkeys(map(slug, book.sections), CARD)
    fills |= {slug(find_section(book, section)): _hex(colour) for section, colour in colours.items()}

    def coloured(node: PictureNode) -> PictureNode:
        return replace(node, colour=fills.get(node.name, ""))

    panels = [replace(panel, nodes=list(map(coloured, panel.nodes))) for panel in picture.panels]
    return replace(picture, panels=panels, legend=[(_hex(colour), str(words)) for colour, words in legend.items()])


def _hex(colour: Any) -> str:
    from matplotlib.colors import to_hex  # slow to load, and other maps need none of it

    try:
        return to_hex(colour)
    except (TypeError, ValueError):
        raise GamebookError(Problem(f"{colour!r} is not a colour", fix='write one like "teal" or "#ffcc00"')) from None
