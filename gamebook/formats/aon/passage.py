"""A numbered section, as sentences and ways out. Each pass over it ticks off those that it understands."""

import re
from dataclasses import dataclass, field

from gamebook.formats.aon.text import excerpt, plain, sentences, words
from gamebook.formats.aon.wording import DEATH, FAILURE
from gamebook.formats.markup import Element
from gamebook.model.expressions import Expr

_CLOSING_LINK = re.compile(r"(?:^|[,;.] | by )(?:turn(?:ing)? to|pasa(?:ndo)? al(?: número)?) \d+\.?$", re.IGNORECASE)


@dataclass
class AonSentence:
    text: str
    block: Element
    understood: bool = False
    plain: str = field(init=False)

    def __post_init__(self) -> None:
        self.plain = plain(self.text)


@dataclass
class AonWay:
    """A link, or with no `target` an ending beside the links. `unread` is its plain text still unaccounted for."""

    target: str
    text: str
    element: Element
    condition: Expr | None = None
    otherwise: bool = False
    unread: str = field(init=False)

    def __post_init__(self) -> None:
        self.unread = plain(self.text)

    @property
    def label(self) -> str:
        return excerpt(_CLOSING_LINK.sub("", self.text), 100)

    @property
    def quote(self) -> str:
        """The words for an `unknown`."""
        return excerpt(_CLOSING_LINK.sub("", self.text)) or self.text or f"the puzzle that leads to {self.target}"


def section_number(id: str | None) -> str | None:
    found = re.fullmatch(r"sect0*([0-9]{1,9})", (id or "").strip(), re.IGNORECASE)
    return found[1] if found else None


def _targets(element: Element) -> list[str]:
    ids = f"{element.get('idref', '')} {element.get('idrefs', '')}".split()
    return [section_number(id) or id for id in ids]


class AonPassage:
    def __init__(self, element: Element) -> None:
        self.element = element
        self.blocks: list[Element] = [block for block in element.iterfind("data/*") if block.tag != "section"]
        self.combats = self._all("combat")
        self.ways = [AonWay(to, words(choice), choice) for choice in self._all("choice") for to in _targets(choice)]
        fatal = [block for block in self.blocks if self.ways and _is_conditional_ending(block)]
        self.ways += (AonWay("", words(block), block) for block in fatal)
        self.dead_ends = [dead_end for dead_end in self._all("deadend") if dead_end not in fatal]
        self.puzzles = [AonWay(to, words(puzzle), puzzle) for puzzle in self._all("puzzle") for to in _targets(puzzle)]
        self.paragraphs = [(block, text) for block in self.blocks if (text := _paragraph(block))]
        self.prose = [
            AonSentence(sentence, block)
            for block, text in self.paragraphs
            if block.tag != "combat" and not _targets(block) and block not in fatal
            for sentence in sentences(text)
        ]

    def _all(self, tag: str) -> list[Element]:
        return [found for block in self.blocks for found in block.iter(tag)]


def _is_conditional_ending(block: Element) -> bool:
    if block.tag not in ("choice", "deadend") or _targets(block):
        return False
    text = plain(words(block))
    return text.startswith(("if ", "si ")) and (
        block.tag == "deadend" or bool(DEATH.search(text) or FAILURE.search(text))
    )


def _paragraph(block: Element) -> str:
    if block.tag in ("ul", "ol"):
        return "; ".join(filter(None, map(words, block.iterfind("li"))))
    if block.tag != "combat":
        return words(block)
    stats = (f"{stat.get('class', '')} {words(stat)}" for stat in block.iter("enemy-attribute"))
    return f"{words(block.find('enemy'))}: {', '.join(stats).upper().replace('COMBATSKILL', 'COMBAT SKILL')}"
