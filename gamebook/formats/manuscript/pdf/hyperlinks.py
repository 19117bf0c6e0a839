"""A PDF's hyperlinks, which lead to a point on a page, as links from line to line."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict

from gamebook.formats.manuscript.lines import Hyperlink, ManuscriptLine
from gamebook.formats.manuscript.pdf.spans import Destination, SpanLink, TextSpan

_NUMBER = re.compile(r"[0-9]+")
_OPENING = re.compile(r"\D{0,12}([0-9]+)")
_NEAR = 12  # how many lines below a destination are looked at, since other columns have lines there too

Placed = tuple[TextSpan, ManuscriptLine]


def link_lines(placed: list[Placed]) -> None:
    """Gives each line the hyperlinks of its span, and an anchor if one leads to it.

    Destinations are often a line or a page out, so a link leads to the number that it shows if that heads a line there.
    """
    pages: defaultdict[int, list[Placed]] = defaultdict(list)
    for span, line in sorted(placed, key=lambda own: own[0].base):
        pages[line.page].append((span, line))
    numbers = Counter((line.page, found[1]) for _, line in placed if (found := _OPENING.match(line.text)))
    for span, line in placed:
        for start, end, to in _merged(span.links):
            shown = _NUMBER.findall(span.text[start:end])
            if line.level and to.page == line.page and numbers[to.page, line.text] == 1:
                continue  # a heading that leads to itself
            if len(shown) == 1 and any((to.page + step, shown[0]) in numbers for step in (-1, 0, 1)):
                line.links.append(Hyperlink(start, end, f"printed#{shown[0]}"))
            elif target := _line_at(pages[to.page], to) or _line_at(pages[to.page + 1], to._replace(top=-1e9)):
                target.anchors = target.anchors or [f"line {id(target)}"]
                line.links.append(Hyperlink(start, end, target.anchors[0]))


def _merged(words: list[SpanLink]) -> list[SpanLink]:
    links: list[SpanLink] = []
    for word in words:
        if links and links[-1].destination == word.destination and word.start - links[-1].end < 2:
            word = word._replace(start=links.pop().start)
        links.append(word)
    return links


def _line_at(page: list[Placed], to: Destination) -> ManuscriptLine | None:
    """The first line below the point that is not in a column to its left."""
    first = bisect_left(page, to.top - 1, key=lambda own: own[0].base)
    return next((line for span, line in page[first : first + _NEAR] if span.right >= to.left - span.size), None)
