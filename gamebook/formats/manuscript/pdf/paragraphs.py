"""From printed lines to a manuscript's: paragraphs by their spacing, headings by their type, and whole words."""

import re
from collections import Counter
from itertools import pairwise

from gamebook.formats.manuscript.lines import BOLD, Hyperlink, ManuscriptLine
from gamebook.formats.manuscript.pdf.hyperlinks import Placed, link_lines
from gamebook.formats.manuscript.pdf.spans import TextSpan
from gamebook.support.errors import PageNumber

_LARGER = 1.12  # than the text, for a heading
_LONGEST_HEADING = 60
_NUMBERED = re.compile(r"\W{0,3}[0-9]")
_BROKEN = re.compile(r"([^\W\d]{1,40})[-‐]$")
_WORD = re.compile(r"\w+(?:-\w+)*")


def manuscript_lines(pages: list[list[list[TextSpan]]]) -> list[ManuscriptLine]:
    """Each page is given as its columns."""
    columns = [(PageNumber(number), column) for number, page in enumerate(pages, 1) for column in page]
    sizes: Counter[float] = Counter()
    for _, column in columns:
        for span in column:
            sizes[round(span.size, 1)] += len(span.text)
    size = max(sizes, key=sizes.__getitem__, default=1.0)
    steps = Counter(round(below.base - above.base) for _, column in columns for above, below in pairwise(column))
    leading = max(steps, key=steps.__getitem__, default=0)
    lines: list[ManuscriptLine] = []
    placed: list[Placed] = []
    was_short = True
    for number, column in columns:
        left, margin = min(span.left for span in column), max(span.right for span in column)
        for above, span in zip([None, *column], column, strict=False):
            level = _level(span, size)
            is_apart = span.base - above.base > 1.3 * leading if above else was_short
            indent = span.left - (above.left if above else left)
            is_indented = indent > 0.7 * size and (was_short or (not above and indent < 4 * size))
            if is_apart or is_indented:
                lines.append(ManuscriptLine(number=number, page=number))
            lines.append(ManuscriptLine(span.text, number, level, number))
            placed.append((span, lines[-1]))
            was_short = margin - span.right > 5 * size
    link_lines(placed)
    _mend_words(lines)
    return lines


def _level(span: TextSpan, size: float) -> int:
    if span.size > _LARGER * size and len(span.text) < _LONGEST_HEADING and _NUMBERED.match(span.text):
        return 2
    return BOLD * (span.bold or span.size > _LARGER * size)


def _mend_words(lines: list[ManuscriptLine]) -> None:
    """A word that is broken over two lines moves to the first. Its hyphen stays if the book has it so elsewhere."""
    words = Counter(_WORD.findall("\n".join(line.text for line in lines).lower()))
    for line, below in pairwise([line for line in lines if line.text]):
        if not line.text.endswith(("-", "‐")) or not (broken := _BROKEN.search(line.text)):
            continue
        if (rest := _WORD.match(below.text)) and rest[0][0].isalpha() and not below.anchors:
            head, tail = broken[1].lower(), rest[0].lower()
            is_name = rest[0][0].isupper() and not broken[1].isupper()
            keeps = is_name or words[f"{head}-{tail}"] > words[head + tail]
            moved, _, below.text = below.text.partition(" ")
            line.text = line.text[:-1] + "-" * keeps + moved
            cut = len(moved) + 1
            below.links = [Hyperlink(max(a - cut, 0), b - cut, to) for a, b, to in below.links if b > cut]
            below.level *= bool(below.text)
