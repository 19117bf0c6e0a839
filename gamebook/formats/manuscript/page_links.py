"""Hyperlinks that lead only to the page on which a section is printed, as in an e-book made from a PDF."""

import re
from collections import defaultdict

from gamebook.formats.manuscript.lines import Hyperlink, ManuscriptLine
from gamebook.formats.manuscript.phrases import NUMBER, section_id

_PRINTED = re.compile(rf"\D{{0,30}}?\b({NUMBER})\W{{0,3}}")


def printed_number(words: str) -> str | None:
    """The section that a hyperlink's own words name."""
    found = _PRINTED.fullmatch(words)
    return section_id(found[1]) if found else None


def lead_to_pages(lines: list[ManuscriptLine]) -> bool:
    """Whether hyperlinks that show different numbers often lead to one place."""
    shown = defaultdict(set)
    for line in lines:
        for start, end, anchor in line.links:
            if number := printed_number(line.text[start:end]):
                shown[anchor].add(number)
    return sum(len(numbers) - 1 for numbers in shown.values()) >= max(2, len(shown) / 10)


def follow_printed_numbers(lines: list[ManuscriptLine]) -> None:
    """Makes each hyperlink lead to the number that it shows, and drops those that show none."""
    for line in lines:
        shown = [(start, end, printed_number(line.text[start:end])) for start, end, _ in line.links]
        line.links = [Hyperlink(start, end, f"printed#{number}") for start, end, number in shown if number]
