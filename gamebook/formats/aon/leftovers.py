"""A `todo` for whatever may bear on play, and was not understood."""

import re
from collections.abc import Iterator
from itertools import groupby

from lxml import etree

from gamebook.formats.aon.passage import AonPassage, AonSentence, AonWay
from gamebook.formats.aon.text import character, excerpt, plain, words
from gamebook.formats.aon.wording import IF, SHEET, TURN_TO, WISH, any_of
from gamebook.formats.markup import Element

# A free choice may still need something, or spend it.
_NEEDS = any_of(
    r"use|using|have(?! been)|possess|pay|buy|give|able|can afford|disciplines?|spell|bow",
    r"usar\w*|utilizar\w*|emplear\w*|tienes|posees|pagar\w*|comprar\w*|disciplinas?|arco",
)


def leftovers(passage: AonPassage) -> Iterator[tuple[str, Element]]:
    """Each note, with the element that it is about."""
    for block, group in groupby(passage.prose, lambda sentence: sentence.block):
        if unread := [sentence.text for sentence in group if _matters(sentence)]:
            yield f"not played: {excerpt(' '.join(unread))}", block
    for way in passage.ways:
        if _is_conditional(way):
            state = "is only partly read" if way.condition else "is left open"
            yield f"the way to {way.target} {state}: {excerpt(way.text)}", way.element
        printed = re.findall(r"[0-9]+", words(way.element.find("link-text")))
        if printed and way.target not in printed:
            yield f"the text says {printed[-1]}, but its link, which is followed, leads to {way.target}", way.element
    for way in passage.puzzles:
        yield f"a puzzle, taken as solved, leads to {way.target}", way.element
    for footnote in passage.element.iterfind("footnotes/footnote"):
        if _is_rule(plain(words(footnote))):
            yield f"a footnote is not played: {excerpt(words(footnote))}", footnote
    for entity in passage.element.iter(etree.Entity):
        if character(entity.name) is None and not entity.name.startswith("link."):
            yield f"the text of &{entity.name}; is not read", entity.getparent()


def _is_rule(text: str) -> bool:
    return bool(SHEET.search(text) or TURN_TO.search(text))


def _matters(sentence: AonSentence) -> bool:
    """Lists are of things to take."""
    return not sentence.understood and (sentence.block.tag in ("ul", "ol") or _is_rule(sentence.plain))


def _is_conditional(way: AonWay) -> bool:
    return bool(IF.search(WISH.sub("", way.unread)) or SHEET.search(way.unread) or _NEEDS.search(way.unread))
