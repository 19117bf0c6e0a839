"""Which numbers head sections. Page numbers, lists and tables of contents count upwards too, but less convincingly."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from gamebook.formats.manuscript.lines import BOLD, Line
from gamebook.formats.manuscript.numbers import Numbered, numbered_lines, page_numbers, weighed
from gamebook.formats.manuscript.phrases import Phrases
from gamebook.model.names import plain_id

_SAME_LOOK = 20  # outweighs every other sign


@dataclass(frozen=True)
class Heading:
    """The section's text begins at `rest` in the heading's own line."""

    id: str
    title: str
    rest: int


@dataclass
class Outline:
    """All by their places among the lines. `doubts` are numbers that look like headings and were not taken for any."""

    headings: dict[int, Heading] = field(default_factory=dict)
    pages: set[int] = field(default_factory=set)
    doubts: dict[int, str] = field(default_factory=dict)


def outline(lines: list[Line], phrases: Phrases) -> Outline:
    if any(line.key for line in lines):
        return Outline({index: _keyed(line) for index, line in enumerate(lines) if line.key})
    numbers = numbered_lines(lines)
    found = Outline(pages=page_numbers(lines, numbers))
    unpaged = [Line() if index in found.pages else line for index, line in enumerate(lines)]
    numbers = weighed(unpaged, [n for n in numbers if n.index not in found.pages], phrases)
    if numbers:
        wanted = {link.target for link in phrases.links("\n".join(line.text for line in unpaged))}
        wanted |= {line.text[link.start : link.end].strip() for line in lines for link in line.links}
        for number in _choose(numbers, wanted, lines, found):
            line = lines[number.index]
            words = line.text[number.rest :].strip()
            titled = line.level and len(words) < 80 and not phrases.links(words)
            found.headings[number.index] = Heading(
                number.id, *((words, len(line.text)) if titled else ("", number.rest))
            )
    _add_named(lines, found)
    found.headings = dict(sorted(found.headings.items()))
    return found


def _keyed(line: Line) -> Heading:
    """`### 12 The cave` and `### The cave {#12}` are both section 12."""
    title = line.text.strip()
    numbered = re.match(r"([0-9]+)(?:[.:]?$|[-.:–— ]+)", title)
    if numbered and (
        line.key in (numbered[1], title.strip(" .")) or line.key.strip("_-abcdefghijklmnopqrstuvwxyz") == numbered[1]
    ):
        return Heading(plain_id(numbered[1]), title[numbered.end() :], len(line.text))
    return Heading(plain_id(line.key), "" if title == line.key else title, len(line.text))


def _choose(numbers: list[Numbered], wanted: set[str], lines: list[Line], found: Outline) -> list[Numbered]:
    """The best rising run of one look, with its gaps filled by numbers that were typed another way."""
    looks = defaultdict(list)
    for number in numbers:
        looks[number.look].append(number)
    best = max((_rising(alike) for alike in looks.values()), key=lambda run: sum(n.weight - 3 for n in run))
    look = best[0].look
    styled = 0 < lines[best[0].index].level < BOLD
    for number in looks[look]:
        number.weight += _SAME_LOOK
    first, last = best[0].index, best[-1].index
    run = _rising(
        [n for n in numbers if n.look == look or n.id in wanted or n.id == "1" or (n.alone and first < n.index < last)]
    )
    chosen = {n.index: n for n in run} | {n.index: n for n in looks[look] if styled}
    ids = {n.id for n in chosen.values()}
    for alike in looks.values():
        left = [n for n in alike if n.index not in chosen]
        for place, number in enumerate(left):
            around = left[max(place - 1, 0) : place], left[place + 1 : place + 2]
            counting = any(0 < number.value - n.value < 3 for n in around[0]) or any(
                0 < n.value - number.value < 3 for n in around[1]
            )
            if (
                number.look == look
                and number.id not in ids
                and number.weight > _SAME_LOOK + 4
                and (number.id in wanted or number.id == "1")
            ):
                chosen[number.index] = number
                ids.add(number.id)
            elif counting and number.alone:
                found.pages.add(number.index)
            if number.index not in chosen and number.look == look and _is_doubtful(number, counting, run):
                found.doubts[number.index] = number.id
    return list(chosen.values())


def _is_doubtful(number: Numbered, counting: bool, run: list[Numbered]) -> bool:
    """A page number or an item of a list is in doubt only where it could as well have been the heading."""
    place = bisect_left(run, number.index, key=lambda n: n.index)
    rivals = [n for n in run[max(place - 1, 0) : place + 1] if n.id == number.id and n.weight <= number.weight]
    return bool(rivals) or not counting


def _rising(numbers: list[Numbered]) -> list[Numbered]:
    """The heaviest run that counts upwards. Of two that weigh the same, the later."""
    keys: list[tuple[int, str]] = []
    ends: list[tuple[int, int]] = []  # for each key, the weight and last place of the best run; both lists rise
    previous = []
    for place, number in enumerate(numbers):
        key = number.value, number.id
        low = high = bisect_left(keys, key)
        weight, before = ends[low - 1] if low else (0, -1)
        weight += max(number.weight, 1)
        previous.append(before)
        while high < len(keys) and ends[high][0] <= weight:
            high += 1
        if high > low or key not in keys[low : low + 1]:
            keys[low:high], ends[low:high] = [key], [(weight, place)]
    run, place = [], ends[-1][1]
    while place >= 0:
        run.append(numbers[place])
        place = previous[place]
    return run[::-1]


def _add_named(lines: list[Line], found: Outline) -> None:
    """A heading in words, such as Epilogue, starts a section if a hyperlink in the story leads to it."""
    first = min(found.headings, default=0)
    linked = {link.anchor for line in lines[first:] for link in line.links}
    named = [i for i, line in enumerate(lines) if i >= first and line.level and linked.intersection(line.anchors)]
    if not found.headings and named:
        level = Counter(lines[index].level for index in named).most_common(1)[0][0]
        named = [index for index, line in enumerate(lines) if line.level == level]
    for index in named:
        found.headings.setdefault(index, Heading(" ".join(lines[index].text.split()), "", len(lines[index].text)))
