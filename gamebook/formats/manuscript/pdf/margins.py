"""Running heads and page numbers: what comes again in the same place, at the head or foot of page after page."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator

from gamebook.formats.manuscript.pdf.spans import TextSpan, rows
from gamebook.model.wording import counted

_ROWS = 3  # how many at each edge can be no part of the text
_NUMBERED = re.compile(r"\W{0,3}(?:\w+ )?[0-9]+(?:$|\W{1,3}$|[.)] )")
_SLACK = 2.0  # points


def without_margins(pages: list[list[TextSpan]]) -> tuple[list[list[TextSpan]], list[str]]:
    """The pages without them, and notes of what was left out."""
    body = [rows(page) for page in pages]
    left_out: list[TextSpan] = []
    for edge in (-1, 0):
        for _ in range(_ROWS):
            if not (found := _repeated(body, edge)):
                break
            left_out += found.values()
            for page in filter(None, body):
                page[edge] = [span for span in page[edge] if id(span) not in found]
                if not page[edge]:
                    del page[edge]
    heads = [span.text for span in left_out if re.search(r"[^\W\d]", span.text)]
    notes = [f"left out {counted(len(heads), 'running head')}, such as “{heads[0]}”"] if heads else []
    if numbers := len(left_out) - len(heads):
        notes.append(f"left out {counted(numbers, 'page number')}")
    return [[span for row in page for span in row] for page in body], notes


def _repeated(body: list[list[list[TextSpan]]], edge: int) -> dict[int, TextSpan]:
    """By identity. They stand at a height where most of the pages' outermost rows repeat."""
    outer = sorted(((page[edge], number) for number, page in enumerate(body) if page), key=lambda at: at[0][0].base)
    heights: list[list[tuple[list[TextSpan], int]]] = []
    for row, number in outer:
        if not heights or row[0].base - heights[-1][-1][0][0].base > _SLACK:
            heights.append([])
        heights[-1].append((row, number))
    found: dict[int, TextSpan] = {}
    numbered = sum(bool(_NUMBERED.match(row[0].text)) for page in body for row in page)
    for level in heights:
        alike: defaultdict[Hashable, dict[int, TextSpan]] = defaultdict(dict)
        for row, number in level:
            for span in row:
                for pattern in _patterns(span.text, number):
                    alike[pattern][number] = span
        fewest = 2 if len(outer) < 5 else 3
        repeats = [pages for pages in alike.values() if len(pages) >= fewest]
        spans = {id(span): span for pages in repeats for span in pages.values()}
        count = len(set().union(*repeats))
        most = max(map(len, repeats), default=0)
        if 2 * sum(_is_set_off(body[number], edge) for _, number in level) <= len(level):
            count *= most >= max(3, 0.9 * len(level))  # the text itself can repeat by chance
        if edge == 0 and all(_NUMBERED.match(span.text) for span in spans.values()):
            # Sections of about a page keep step too: but not for long, unless they are the only numbers.
            count *= most >= 0.9 * len(level) and numbered >= 1.5 * count
        if count >= max(0.6 * len(level), 0.25 * len(outer)):
            found |= spans
    return found


def _is_set_off(page: list[list[TextSpan]], edge: int) -> bool:
    outer, inner = page[edge][0], page[1 if edge == 0 else -2][0] if page[1:] else None
    return not inner or abs(outer.base - inner.base) > 1.6 * outer.size


def _patterns(text: str, page: int) -> Iterator[Hashable]:
    """What stays the same from page to page: all the words, or all but a number that keeps step with the pages."""
    yield text
    for number in list(re.finditer(r"[0-9]{1,5}", text))[-3:]:
        for step in (1, 2):  # a sheet can hold two pages
            yield text[: number.start()], text[number.end() :], step, int(number[0]) - step * page
