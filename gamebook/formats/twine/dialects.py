"""Which story format a story is written in, and which of its passages that format keeps for itself."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from gamebook.formats.twine import chapbook, harlowe, sugarcube
from gamebook.formats.twine.reading import TwineReading


@dataclass(frozen=True)
class Dialect:
    """`sign` matches its code. Passages with one of the `tags` or `names` are special: no reader turns to them."""

    name: str
    read: Callable[[str], TwineReading]
    sign: str
    tags: tuple[str, ...] = ()
    names: tuple[str, ...] = ()


def _links_only(text: str) -> TwineReading:
    reading, place = TwineReading(), 0
    guard = "a script" if re.search(r"<%\s*(if|for|switch)\b", text) else ""
    text = reading.masked(text, {"<%": "%>", "/*": "*/"})
    for found in re.finditer(r"\[\[(?!\[)([^\]\n]{1,1000})\]\]", text):
        reading.words.append(text[place : found.start()])
        reading.link(found[1], found.start(), guard)
        place = found.end()
    reading.words.append(text[place:])
    return reading


_SUGARCUBE_NAMES = (
    *(f"Passage{name}" for name in ("Done", "Footer", "Header", "Ready")),
    *(f"Story{name}" for name in ("Banner", "Caption", "DisplayTitle", "Init", "Interface", "Menu", "Share")),
)
_HARLOWE_TAGS = ("startup", "header", "footer", "debug-startup", "debug-header", "debug-footer")
DIALECTS = (
    Dialect("SugarCube", sugarcube.read, r"<<[a-z/=]|\]\[\$|data-passage", ("widget", "init"), _SUGARCUBE_NAMES),
    Dialect("Harlowe", harlowe.read, r"\([A-Za-z][\w-]*+: ?[\"'$_?(\d)]", _HARLOWE_TAGS),
    Dialect("Chapbook", chapbook.read, r"(?m)^--$|^\[(if |else\]|note\])|\{(link to|embed passage|back link)"),
    Dialect("Snowman", _links_only, r"<%"),
)


def named(format: str) -> Dialect | None:
    format = format.lower().replace("sugarcane", "sugarcube")
    return next((dialect for dialect in DIALECTS if dialect.name.lower() in format), None)


def guessed(text: str) -> Dialect:
    return max(DIALECTS, key=lambda dialect: len(re.findall(dialect.sign, text)))
