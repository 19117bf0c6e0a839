"""Words as they are placed on a page."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple


class Destination(NamedTuple):
    page: int
    left: float
    top: float


class SpanLink(NamedTuple):
    """One word of a hyperlink, by its place in the text."""

    start: int
    end: int
    destination: Destination


@dataclass(slots=True)
class TextSpan:
    """Words side by side, with no wide gap. In points, with the text upright: `base` grows down the page."""

    text: str
    left: float
    right: float
    base: float
    size: float
    bold: bool = False
    links: list[SpanLink] = field(default_factory=list)

    def is_level_with(self, other: "TextSpan") -> bool:
        return abs(self.base - other.base) < 0.5 * min(self.size, other.size)


def rows(spans: Iterable[TextSpan]) -> list[list[TextSpan]]:
    """Those that stand level with each other, from the top down and from left to right."""
    found: list[list[TextSpan]] = []
    for span in sorted(spans, key=lambda span: span.base):
        if found and span.is_level_with(found[-1][0]):
            found[-1].append(span)
        else:
            found.append([span])
    return [sorted(row, key=lambda span: span.left) for row in found]


def joined(row: list[TextSpan]) -> TextSpan:
    """One span for a row. Words that are printed twice over, for a shadow, count once."""
    kept, text, links = [row[0]], row[0].text, [*row[0].links]
    for span in row[1:]:
        last = kept[-1]
        if span.text != last.text or span.left - last.left > 0.3 * span.size:
            text += " " * (abs(span.left - last.right) > 0.12 * span.size)
            links += [SpanLink(start + len(text), end + len(text), to) for start, end, to in span.links]
            text += span.text
            kept.append(span)
    longest = max(kept, key=lambda span: len(span.text))
    right, bold = max(span.right for span in kept), all(span.bold for span in kept)
    return replace(longest, text=text, left=row[0].left, right=right, bold=bold, links=links)
