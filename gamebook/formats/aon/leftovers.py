"""A `todo` for each effect or way out that was not understood."""

import re
from collections.abc import Iterator
from itertools import groupby

from lxml import etree

from gamebook.formats.aon.passage import AonPassage, AonSentence
from gamebook.formats.aon.text import character, excerpt, plain, words
from gamebook.formats.aon.things import CarriedThings
from gamebook.formats.aon.wording import RANDOM_TABLE, SHEET, TURN_TO
from gamebook.formats.markup import Element
from gamebook.model.expressions import unknowns

# The books give a thing that can be carried a capital letter.
_TAKEN = re.compile(r"\b(?:[Yy]ou (?:\w+ly )?(?:take|pocket|keep|pick up)|(?:hands|gives) you) (?:an?|the|this) [A-Z]")
_DIES_HERE = re.compile(r"\b(?:your life|tu vida)\b[^.]{0,60} (?:ends?|acaban?|terminan?) (?:here|aqui)\b")
# A throw, or a bonus to it, that does nothing but decide the way on.
_THROW = re.compile(
    rf"(?:now,? |ahora,? )?(?:pick a number from the|(?:elige|escoge) un numero (?:de|en) la) {RANDOM_TABLE}\."
    r"|if [^.]*, (?:you may )?(?:add|deduct|subtract) \d+ (?:to|from) (?:the|this|that) number"
    r"(?: (?:that )?you have (?:picked|chosen))?\."
)


def leftovers(passage: AonPassage, things: CarriedThings) -> Iterator[tuple[str, Element]]:
    """Each note, with the element that it is about."""
    all_unknown = len(passage.ways) > 1 and all(unknowns(way.condition) for way in passage.ways)
    for block, group in groupby(passage.prose, lambda sentence: sentence.block):
        if unread := [sentence.text for sentence in group if _matters(sentence, all_unknown, things)]:
            yield f"not played: {excerpt(' '.join(unread))}", block
    endings = {way.element for way in passage.ways if not way.target} | set(passage.dead_ends)
    for block, text in passage.paragraphs if passage.ways else ():
        if block not in endings and _DIES_HERE.search(plain(text)):
            yield f"a death beside the ways out is not played: {excerpt(text)}", block
    for way in passage.ways:
        printed = re.findall(r"[0-9]+", words(way.element.find("link-text")))
        if printed and way.target not in printed:
            yield f"the text says {printed[-1]}, but its link, which is followed, leads to {way.target}", way.element
    for footnote in passage.element.iterfind("footnotes/footnote"):
        if _is_rule(plain(words(footnote))):
            yield f"a footnote is not played: {excerpt(words(footnote))}", footnote
    for entity in passage.element.iter(etree.Entity):
        if character(entity.name) is None and not entity.name.startswith("link."):
            yield f"the text of &{entity.name}; is not read", entity.getparent()


def _is_rule(text: str) -> bool:
    return bool(SHEET.search(text) or TURN_TO.search(text))


def _matters(sentence: AonSentence, all_unknown: bool, things: CarriedThings) -> bool:
    """Lists are of things to take."""
    if sentence.understood or (all_unknown and _THROW.fullmatch(sentence.plain)):
        return False
    is_of_things = sentence.block.tag in ("ul", "ol") or _TAKEN.search(sentence.text)
    return bool(is_of_things) or _is_rule(sentence.plain) or things.may_change_hands(sentence.text)
