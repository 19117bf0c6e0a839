"""The order in which a page is read."""

from bisect import bisect_left, bisect_right
from itertools import accumulate

from gamebook.formats.manuscript.pdf.spans import TextSpan, joined, rows

_PROSE = 20  # the characters in a line of a column; a table's cells have fewer
_FEWEST_LINES = 3
_DEEPEST = 4


def in_columns(spans: list[TextSpan], depth: int = 0) -> list[list[TextSpan]]:
    """The lines of each column, in reading order. A line that crosses the gutter ends the columns above it."""
    gutter = _gutter(spans) if depth < _DEEPEST else None
    if gutter is None:
        return [[joined(row) for row in rows(spans)]] if spans else []
    blocks: list[list[TextSpan]] = []
    was_across = None
    for row in rows(spans):
        is_across = any(span.left < gutter < span.right for span in row)
        if is_across != was_across:
            blocks += [[], []]
        was_across = is_across
        for span in row:
            blocks[-1 if span.left >= gutter and not is_across else -2].append(span)
    return [column for block in blocks for column in in_columns(block, depth + 1)]


def _gutter(spans: list[TextSpan]) -> float | None:
    """An upright line with prose on both sides, side by side, that few words cross."""
    prose = [span for span in spans if len(span.text) >= _PROSE]
    lefts, rights = sorted(span.left for span in spans), sorted(span.right for span in spans)
    by_right, by_left = sorted(prose, key=lambda span: span.right), sorted(prose, key=lambda span: -span.left)
    tops = [list(accumulate((span.base for span in side), min)) for side in (by_right, by_left)]
    feet = [list(accumulate((span.base for span in side), max)) for side in (by_right, by_left)]
    best, most = None, 0.0
    for place in (left - 0.5 for left in lefts):
        before = bisect_right(by_right, place, key=lambda span: span.right)
        after = bisect_right(by_left, -place, key=lambda span: -span.left)
        if not before or not after or max(before, after) < _FEWEST_LINES:
            continue
        if max(tops[0][before - 1], tops[1][after - 1]) > min(feet[0][before - 1], feet[1][after - 1]):
            continue
        crossing = bisect_left(lefts, place) - bisect_right(rights, place)
        if crossing and min(before, after) < _FEWEST_LINES:
            continue
        if (merit := min(before, after) / (crossing + 1)) > most:
            best, most = place, merit
    return best
