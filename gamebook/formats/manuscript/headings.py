"""Which numbers head sections. Page numbers, lists and tables of contents count upwards too, but less convincingly."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import pairwise
from string import ascii_lowercase

from gamebook.formats.manuscript.lines import BOLD, ManuscriptLine
from gamebook.formats.manuscript.numbers import Numbered, numbered_lines, page_numbers, weighed, without_lists
from gamebook.formats.manuscript.phrases import Phrases
from gamebook.model.names import is_numeral, plain_id
from gamebook.support import limits

_SAME_LOOK = 20  # outweighs every other sign


@dataclass(frozen=True)
class Heading:
    """The section's text begins at `rest` in the heading's own line."""

    id: str
    title: str
    rest: int


@dataclass
class Outline:
    """All by their places among the lines. `doubts` say where a heading may have been missed."""

    headings: dict[int, Heading] = field(default_factory=dict)
    pages: set[int] = field(default_factory=set)
    doubts: dict[int, str] = field(default_factory=dict)


def outline(lines: list[ManuscriptLine], phrases: Phrases) -> Outline:
    if any(line.key for line in lines):
        found = Outline({index: _keyed(line) for index, line in enumerate(lines) if line.key})
        _mind_gaps(lines, {link.anchor for line in lines for link in line.links}, found)
        return found
    numbers = numbered_lines(lines)
    found = Outline(pages=page_numbers(lines, numbers))
    unpaged = [ManuscriptLine() if index in found.pages else line for index, line in enumerate(lines)]
    numbers = weighed(unpaged, [n for n in numbers if n.index not in found.pages], phrases)
    if numbers := without_lists(unpaged, numbers, phrases):
        wanted = {link.target for link in phrases.links("\n".join(line.text for line in unpaged))}
        wanted |= {line.text[link.start : link.end].strip() for line in lines for link in line.links}
        for number in _choose(numbers, wanted | {"1"}, lines, found):
            line = lines[number.index]
            words = line.text[number.rest :].strip()
            titled = line.level and len(words) < 80 and not phrases.links(words)
            title, rest = (words, len(line.text)) if titled else ("", number.rest)
            found.headings[number.index] = Heading(number.id, title, rest)
        _mind_gaps(lines, wanted, found)
    _add_named(lines, found)
    found.headings = dict(sorted(found.headings.items()))
    return found


def _keyed(line: ManuscriptLine) -> Heading:
    """`### 12 The cave` and `### The cave {#12}` are both section 12."""
    title = line.text.strip()
    numbered = re.match(r"([0-9]+)(?:[.:]?$|[-.:–— ]+)", title)
    if numbered and (line.key == title.strip(" .") or line.key.strip(f"_-{ascii_lowercase}") == numbered[1]):
        return Heading(plain_id(numbered[1]), title[numbered.end() :], len(line.text))
    return Heading(plain_id(line.key), "" if title == line.key else title, len(line.text))


def _choose(numbers: list[Numbered], wanted: set[str], lines: list[ManuscriptLine], found: Outline) -> list[Numbered]:
    """The best rising run of one look, with its gaps filled by numbers that were typed another way."""
    looks = defaultdict(list)
    for number in numbers:
        looks[number.look].append(number)
    best = max(map(_rising, looks.values()), key=lambda run: sum(n.weight - 3 for n in run))
    look, within = best[0].look, range(best[0].index, best[-1].index)
    ids = {n.id for n in best}
    for alike in looks.values():  # a list in the rules fills no gap
        early = {n.index for n in alike if n.index < within.start and not n.alone}
        if sum(n.id in ids for n in alike if n.index in early) > 2:
            numbers = [n for n in numbers if n.index not in early]
    for number in looks[look]:
        number.weight += _SAME_LOOK
    run = _rising([n for n in numbers if n.look == look or n.id in wanted or (n.alone and n.index in within)])
    styled = 0 < lines[best[0].index].level < BOLD
    chosen = {n.index: n for n in run} | {n.index: n for n in looks[look] if styled}
    missing = wanted - {n.id for n in chosen.values()}
    for alike in looks.values():
        left = [n for n in alike if n.index not in chosen]
        steps = [(a, b) for a, b in pairwise(left) if 0 < b.value - a.value < 3]
        counting = {n.index for step in steps for n in step}
        apart = {n.index for a, b in steps if b.index - a.index > 2 for n in (a, b)}
        for number in left:
            if number.id in missing and number.weight > _SAME_LOOK + 4:  # out of order, but a heading in all else
                chosen[number.index] = number
                missing.remove(number.id)
                continue
            if number.alone and number.index in apart:
                found.pages.add(number.index)
            if number.look == look and _is_doubtful(number, number.index in counting, run):
                found.doubts[number.index] = f"{number.id} looks like a heading, but was not read as one"
    return list(chosen.values())


def _mind_gaps(lines: list[ManuscriptLine], wanted: set[str], found: Outline) -> None:
    """Where a heading is lost, its text runs on in the section before, unless an anchor shows where it stood."""
    anchored = {anchor.rpartition("#")[2]: index for index, line in enumerate(lines) for anchor in line.anchors}
    missing = wanted - {heading.id for heading in found.headings.values()}
    for (start, heading), (end, _) in pairwise(sorted(found.headings.items())):
        is_number = is_numeral(heading.id) and len(heading.id) <= limits.DIGITS
        if is_number and (lost := str(int(heading.id) + 1)) in missing:
            if start < anchored.get(lost, start) < end:
                found.headings[anchored[lost]] = Heading(lost, "", 0)
            else:
                found.doubts[start] = f"links lead to {lost}, which has no heading; its text may be in this section"
    found.headings = dict(sorted(found.headings.items()))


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


def _add_named(lines: list[ManuscriptLine], found: Outline) -> None:
    """A heading in words, such as Epilogue, starts a section if a hyperlink in the story leads to it."""
    first = min(found.headings, default=0)
    linked = {link.anchor for line in lines[first:] for link in line.links}
    named = [i for i, line in enumerate(lines) if i >= first and line.level and linked.intersection(line.anchors)]
    if not found.headings and named:
        level = Counter(lines[index].level for index in named).most_common(1)[0][0]
        named = [index for index, line in enumerate(lines) if line.level == level]
    for index in named:
        found.headings.setdefault(index, Heading(" ".join(lines[index].text.split()), "", len(lines[index].text)))
