"""The things that can be carried. The English books give each a capital letter, and list it or ask for it somewhere."""

import re
from collections.abc import Container, Iterable

from gamebook.formats.aon.passage import AonPassage
from gamebook.formats.aon.text import plain, words
from gamebook.formats.aon.wording import any_of

_NAME = r"((?:[A-Z][a-z]+ (?:of )?){0,3}[A-Z][a-z]+)\b"
_LISTED = re.compile(rf"(?:\d+ |An? )?{_NAME}")
_OWNED = re.compile(
    r"\b(?:(?:have|possess|use|keep|pocket|pick up|mark|erase)(?: either)? (?:an?|the|this|any|some)|take (?:an?|this)"
    rf"|your) {_NAME}(?!['\u2019]| [A-Z]| [a-z]*(?:skill|discipline|sense|power|master))"
)
_NOT_THINGS = any_of(r"(?:magna)?kai|disciplines?|skills?|senses?|chart|lord\w*|master\w*|order|king|enough|feet")
_USING = any_of(r"show|reveal|offer|give|hand|sell|fire|shoot|hurl|throw|insert|drink|swallow|light|wear")
_HANDLING = any_of(
    r"tak(?:es?|ing)|keep|pick(?:s|ing)? up|pocket|find|discover|contains?|giv(?:es?|ing)|hands?|offer|sell|buy",
    r"los(?:e|t|ing)|drops?|discard|throw|hurl|tear|snatch\w*|leave|plac(?:e|ing)|insert|empty|drink|swallow|load|fire",
    r"remove|stolen|steals?|destroy\w*|shatter\w*|breaks?|broken|snaps?|explodes?|confiscate\w*|missing|gone",
)


class CarriedThings:
    """Those of one book, each known by the words of its name."""

    def __init__(self, passages: Iterable[AonPassage], disciplines: Container[str]) -> None:
        names = ["Gold", "Backpack", "Weapon"]
        for passage in passages:
            names += (name for _, text in passage.paragraphs for name in _OWNED.findall(text))
            items = (_LISTED.match(words(item)) for block in passage.blocks for item in block.iter("li"))
            names += (item[1] for item in items if item)
        nouns = (name.partition(" of ")[0].split()[-1] for name in names if plain(name) not in disciplines)
        self._nouns = {noun.removesuffix("s") for noun in nouns if not _NOT_THINGS.fullmatch(plain(noun))}

    def are_used(self, text: str) -> bool:
        """Whether it does something that only their owner can."""
        return self._are_named(text) and bool(_USING.search(plain(text)))

    def may_change_hands(self, sentence: str) -> bool:
        """Whether it brings a thing into the story, or does something with one."""
        new = re.findall(rf"\b(?:an?|some) {_NAME}", sentence)
        is_handled = self._are_named(sentence) and _HANDLING.search(plain(sentence))
        return bool(is_handled) or self._has_noun(" ".join(new).split())

    def _are_named(self, text: str) -> bool:
        return self._has_noun(re.findall(r"(?<=[\w,] )[A-Z][a-z]+", text))

    def _has_noun(self, found: Iterable[str]) -> bool:
        return any(word.removesuffix("s") in self._nouns for word in found)
