"""The text of one section, with its sentences and its links."""

import re
from bisect import bisect_right, insort
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from gamebook.formats.manuscript.lines import Aside, Hyperlink, ManuscriptLine
from gamebook.formats.manuscript.page_links import printed_number
from gamebook.formats.manuscript.phrases import Mention, Phrases, doubtful_links, section_id
from gamebook.formats.manuscript.wording import DICE, STAT
from gamebook.model.names import plain_id

_SENTENCE_END = re.compile(
    r"(?=[.!?…\n])(?:(?<!\b[np])(?:\.|[!?…](?!\W{1,3}[a-z]))[\"'’”»)]{0,2}\s(?!\()|\n\n"
    r"|(?<=[0-9)])\n(?=[A-Z])(?!(?i:skill|stamina|luck|endurance|gold)\b(?!\W*\d)))"
)
_OFFER = re.compile(r"\),? (?:or|ou|o|oppure|oder) [^()]*\([^()]*[0-9]\) ?\?$")  # "south (31) or west (56)?"
# The number that closes each line of a list of choices. A foe's score follows a capital, or shorter words.
_LISTED = re.compile(r"(?<=[a-zà-ù ,']{15} )[0-9]{1,6}(?=\n\n|\Z)")
_LONGEST_QUOTE = 140


class ManuscriptSentence(NamedTuple):
    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Places:
    """What links can lead to. An anchor outside the story stands for no section."""

    sections: Container[str]
    anchors: Mapping[str, str | None]
    phrases: Phrases


class ManuscriptPassage:
    """`todos` are kept by the place in the text that they speak of."""

    def __init__(self, lines: Iterable[tuple[ManuscriptLine, int]], places: Places) -> None:
        """Each line comes with the place in it where its text begins."""
        self.todos: dict[int, str] = {}
        self.ending = ""
        self._starts: list[int] = []
        self._numbers: list[int] = []
        self.asides: list[tuple[Aside, int]] = []  # each with its line
        self.text, hyperlinks = self._join(lines)
        ends = [found.end() for found in _SENTENCE_END.finditer(self.text)] + [len(self.text)]
        self.sentences = [
            ManuscriptSentence(start, end, " ".join(self.text[start:end].split()))
            for start, end in zip([0, *ends], ends, strict=False)
        ]
        self.links = self._links(hyperlinks, places)

    @property
    def prose(self) -> str:
        return "\n\n".join(" ".join(paragraph.split()) for paragraph in self.text.strip().split("\n\n"))

    def line_at(self, place: int) -> int:
        return self._numbers[bisect_right(self._starts, place) - 1] if self._numbers else 0

    def sentence_at(self, place: int) -> ManuscriptSentence:
        return self.sentences[bisect_right(self.sentences, place, key=lambda sentence: sentence.start) - 1]

    def links_in(self, start: int, end: int) -> list[Mention]:
        low, high = (bisect_right(self.links, place, key=lambda link: link.end) for place in (start, end))
        return self.links[low:high]

    def leave(self, place: int, what: str) -> None:
        """Mark the sentence at that place as not understood. The first reason given stands."""
        sentence = self.sentence_at(place)
        self.todos.setdefault(sentence.start, f"{what}: “{shortened(sentence.text)}”")

    def label(self, link: Mention) -> str:
        """The words that lead up to a link, or else its own."""
        start = self.sentence_at(link.start).start
        opens = start > 0 and not self.text[start : link.start].strip(" \t")
        if opens and len(self.links) > 1 and self.text[start - 1] != "\n":
            start = self.sentence_at(start - 1).start  # "The red door. Turn to 12."
        before = bisect_right(self.links, link.start, key=lambda other: other.end)
        start = max(start, self.links[before - 1].end) if before else start
        words = " ".join(self.text[start : link.start].split()).strip(" ,;:.()[]-–—…?")
        own = " ".join(self.text[link.start : link.end].split())
        return shortened(words or ("" if link.target in own else own))

    def _join(self, lines: Iterable[tuple[ManuscriptLine, int]]) -> tuple[str, list[Hyperlink]]:
        parts: list[str] = []
        hyperlinks: list[Hyperlink] = []
        length, page, parted = 0, 0, False
        for line, rest in lines:
            self.ending = line.ending or self.ending
            self.asides += [(aside, line.number) for aside in line.asides]
            words = line.text[rest:].strip()
            if not words:
                parted = True
                continue
            if parts:
                # A page can end in the middle of a sentence.
                runs_on = parts[-1][-1].islower() and (words[0].islower() or words[0].isdigit() or line.page > page)
                parts.append("\n\n" if parted and not runs_on else "\n")
                length += len(parts[-1])
            shift = length - (len(line.text.rstrip()) - len(words))
            self._starts.append(length)
            self._numbers.append(line.number)
            parts.append(words)
            for start, end, anchor in sorted(line.links):
                start, end = max(start + shift, length), min(end + shift, length + len(words))
                if hyperlinks and hyperlinks[-1][1:] == (start - 1, anchor):
                    start = hyperlinks.pop().start
                hyperlinks += [Hyperlink(start, end, anchor)] if start < end else []
            length, page, parted = length + len(words), line.page, False
        return "".join(parts), hyperlinks

    def _links(self, hyperlinks: list[Hyperlink], places: Places) -> list[Mention]:
        written = places.phrases.links(self.text)
        links = {link.end: link for link in written}
        for start, end, anchor in hyperlinks:
            place = bisect_right(written, start, key=lambda link: link.end)
            phrase = next((link for link in written[place : place + 1] if link.start < end), None)
            printed = phrase.target if phrase else printed_number(self.text[start:end])
            target = places.anchors.get(anchor, printed or plain_id(anchor.rpartition("#")[2]))
            if not target:
                if printed and not phrase and printed in places.sections:
                    self.leave(start, "this hyperlink does not lead to the start of a section")
                continue
            if printed and printed != target and target[0].isdigit():
                self.leave(start, f"the text says {printed}, but its hyperlink leads to {target}, and was followed")
            if phrase:
                links.pop(phrase.end, None)
                start, end = min(start, phrase.start), max(end, phrase.end)
            links[end] = Mention(start, end, target)
        self.links = sorted(links.values(), key=lambda link: link.end)
        if not self.links:
            listed = [Mention(*found.span(), section_id(found[0])) for found in _LISTED.finditer(self.text)]
            self.links = listed if len(listed) > 1 and all(link.target in places.sections for link in listed) else []
        for doubt in doubtful_links(self.text):
            around = self.text[max(doubt.start - 60, 0) : doubt.end + 30]
            a_score = len(doubt.target) < 3 and (STAT.search(around) or DICE.search(around))
            if doubt.target in places.sections and not a_score and not self.links_in(doubt.end - 1, doubt.end + 3):
                if self.text[doubt.start] == "(" and _OFFER.search(self.sentence_at(doubt.start).text):
                    insort(self.links, doubt._replace(end=doubt.end + 1), key=lambda link: link.end)
                else:
                    self.leave(doubt.start, f"{doubt.target} may be a section to turn to, but was not read as one")
        return self.links


def shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE].rpartition(" ")[0] + "…"
