"""Lines that begin with a number, and how much each looks like a section's heading."""

import re
from collections import Counter
from dataclasses import dataclass

from gamebook.formats.manuscript.lines import BOLD, ManuscriptLine
from gamebook.formats.manuscript.phrases import NUMBER, SECTION_WORD, Phrases, section_id

_BOXES = r"(?:[ \t]{0,3}(?:\[ ?\]|\( \)|[☐□▢◻❏❐❑❒\x02\uf06f-\uf072\uf0a8])){0,9}"  # the last are Wingdings' boxes
_START = rf"{_BOXES}(?P<before>[-–—=~*_#\[(<{{ ]{{0,12}}(?:{SECTION_WORD} ?)?)(?P<id>{NUMBER})"
_ALONE = re.compile(rf"{_START}(?: of \d+)?[-–—=~*_#\])>}}.: ]{{0,12}}{_BOXES}", re.IGNORECASE)
_ADORNED = re.compile(rf"(?P<before>)[♠-♯★☆†‡•◆❖]{{0,3}} ?(?P<id>{NUMBER}) ?[*!♠-♯★☆†‡•◆❖]{{0,3}}")
_OPENING = re.compile(rf"{_START}(?:(?P<mark>\*\*|\]| ?[-–—](?= )|[.:)])(?!\d)|(?=\s))[*\s]*(?=\S)", re.IGNORECASE)
_RUN_ON = re.compile(r"(?P<before>)(?P<id>[0-9]{1,6})(?P<mark>)(?=[^\W\d_a-z][^\W\d])")  # as LibreOffice exports
_CONTENTS = re.compile(r"(?:\. ?){4}\s{0,9}\d{1,4}$")
_RIGHT_MARGIN = 70


@dataclass
class Numbered:
    """`index` is its place among the lines, and `rest` is where the words after the number begin."""

    index: int
    id: str
    alone: bool
    rest: int
    look: tuple[object, ...]
    weight: int = 0

    @property
    def value(self) -> int:
        return int(self.id.rstrip("abcdefghijklmnopqrstuvwxyz"))


def numbered_lines(lines: list[ManuscriptLine]) -> list[Numbered]:
    found = []
    for index, line in enumerate(lines):
        text = line.text.strip()
        indent = len(line.text) - len(line.text.lstrip())
        alone = _ALONE.fullmatch(text) or _ADORNED.fullmatch(text)
        start = alone or _OPENING.match(text) or (_RUN_ON.match(text) if 0 < line.level < BOLD else None)
        linked = start and any(link.start <= indent + start.start("id") < link.end for link in line.links)
        if not start or not start["id"].isascii() or (linked and not 0 < line.level < BOLD) or _CONTENTS.search(text):
            continue
        mark = "" if alone else start["mark"]
        if not (alone or mark or line.level) and text[start.end()].islower() and not text.islower():
            continue
        look = line.level, bool(alone), mark, start["before"].strip().lower(), indent > _RIGHT_MARGIN
        found.append(Numbered(index, section_id(start["id"]), bool(alone), indent + start.end(), look))
    return found


def page_numbers(lines: list[ManuscriptLine], numbers: list[Numbered]) -> set[int]:
    """The places of the numbers that keep step with the pages, at the foot of most of them or else at the head."""
    filled = [(line.page, index) for index, line in enumerate(lines) if line.text.strip()]
    for edges in (dict(filled), dict(reversed(filled))):
        at_edge = [n for n in numbers if n.alone and edges[lines[n.index].page] == n.index]
        for offset, count in Counter(n.value - lines[n.index].page for n in at_edge).most_common(1):
            # With a section to each page, the numbers that keep step are the only ones there are.
            if count >= max(2, len(edges) / 2) and len({n.id for n in numbers}) <= len(numbers) - count / 2:
                return {n.index for n in at_edge if n.value - lines[n.index].page == offset}
    return set()


def weighed(lines: list[ManuscriptLine], numbers: list[Numbered], phrases: Phrases) -> list[Numbered]:
    """Those that do not finish a link from the line above. A heading follows a link or a full stop, and has text."""
    alone = {n.index for n in numbers if n.alone}
    kept: list[Numbered] = []
    at = {n.index: n for n in numbers}
    above: list[ManuscriptLine] = []
    owed = False
    for index, line in enumerate(lines):
        if not line.text.strip():
            continue
        if number := at.get(index):
            before = " ".join(earlier.text.strip()[-80:] for earlier in above[-2:])
            gap = index == 0 or not lines[index - 1].text.strip()
            styled = 0 < line.level < BOLD
            if owed and not styled and phrases.stops_short(before):
                if not gap or not number.alone or line.text.rstrip()[-1] in ".)":
                    above.append(line)
                    continue
                number.weight -= 3
            after_link = bool(above and above[-1].links) or bool(phrases.links(before))
            number.weight += 4 + 2 * gap + 3 * after_link + 3 * styled
            number.weight -= 3 * (before.endswith((":", ",")) or (before[-1:].isalpha() and len(before) > 80))
            if kept and kept[-1].alone and not owed and kept[-1].look == number.look:
                kept[-1].weight = 1
            kept.append(number)
        owed = index not in alone
        if owed:
            above.append(line)
    return kept


def without_lists(lines: list[ManuscriptLine], numbers: list[Numbered], phrases: Phrases) -> list[Numbered]:
    """A count from 1 that passes no link, and then starts again, was a list or a table of contents."""
    runs: dict[tuple[object, ...], list[Numbered]] = {}
    listed: set[int] = set()
    for number in numbers:
        run = runs.setdefault(number.look, [])
        if number.id == "1" and not number.alone:
            between = lines[run[0].index : run[-1].index] if run else []
            if between and not any(line.links or phrases.links(line.text) for line in between):
                listed.update(item.index for item in run)
            run[:] = [number]
        elif run:
            run.append(number)
    return [number for number in numbers if number.index not in listed]
