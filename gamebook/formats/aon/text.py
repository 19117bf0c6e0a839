"""The words in an element. The files that declare Project Aon's characters and entities are never read."""

import re
import unicodedata
from collections.abc import Iterator
from html.entities import html5

from lxml import etree

from gamebook.formats.markup import Element

# Where Project Aon's name for a character is not HTML's, or plain text wants a plainer character.
_CHARACTERS = {
    "ampersand": "&",
    "blankline": "_______",
    "ellips": "\u2026",
    "lellips": "\u2026",
    "emdash": "\u2014",
    "endash": "\u2013",
    "lsquot": "\u2018",
    "rsquot": "\u2019",
    "ldquot": "\u201c",
    "rdquot": "\u201d",
    "lte": "\u2264",
    "gte": "\u2265",
    "percent": "%",
    "thinspace": "",
}
_UNSEEN = {"illustration", "when"}  # a <when> has the same words as the <otherwise> beside it
_APART = {"p", "li", "line", "tr", "td", "th", "br", "dt", "dd", "enemy-attribute"}
_PLAIN = {**dict.fromkeys(range(0x300, 0x370)), 0x2013: "-", 0x2212: "-", 0x2019: "'"}


def character(name: str) -> str | None:
    return _CHARACTERS.get(name, html5.get(f"{name};"))


def words(element: Element | None) -> str:
    """On one line. An entity that stands for text in another file reads as its name, in brackets."""
    return "" if element is None else " ".join("".join(_pieces(element)).split())


def _pieces(element: Element) -> Iterator[str]:
    if element.tag is etree.Entity or element.tag.startswith("ch."):
        name = element.name if element.tag is etree.Entity else element.tag.removeprefix("ch.")
        yield f"[{name}]" if character(name) is None else character(name) or ""
    elif element.tag not in _UNSEEN:
        before, after = "\u2018\u2019" if element.tag == "quote" else "  " if element.tag in _APART else ("", "")
        yield before + (element.text or "")
        for child in element:
            yield from _pieces(child)
            yield child.tail or ""
        yield after


def plain(text: str) -> str:
    """As the patterns expect it: in lower case, with no accents, and one kind of dash."""
    return unicodedata.normalize("NFD", text.lower()).translate(_PLAIN)


def sentences(text: str) -> list[str]:
    return re.split(r"(?:(?<=[.!?])|(?<=[.!?][)\u2019])) (?=[^a-z])", text)


def excerpt(text: str, length: int = 160) -> str:
    return text if len(text) <= length else text[:length].rsplit(" ", 1)[0] + "\u2026"
