"""Which story format a story is written in."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from gamebook.formats.script.tree import ScriptStory
from gamebook.formats.twine import chapbook, harlowe, links_only, sugarcube
from gamebook.formats.twine.passage import TwinePassage


@dataclass(frozen=True)
class Dialect:
    """`script` takes the passages and the format's version. `sign` matches its code."""

    name: str
    script: Callable[[Sequence[TwinePassage], str], ScriptStory]
    sign: str


DIALECTS = (
    Dialect("SugarCube", sugarcube.script, r"<<[a-z/=]|\]\[\$|data-passage"),
    Dialect("Harlowe", harlowe.script, r"\([A-Za-z][\w-]*+: ?[\"'$_?(\d)]|\((if|unless|set|print):"),
    Dialect("Chapbook", chapbook.script, r"(?m)^--$|^\[(if |else\]|note\])|\{(link to|embed passage|back link)"),
    Dialect("Snowman", links_only.script, r"<%"),
)


def named(format: str) -> Dialect | None:
    format = format.lower().replace("sugarcane", "sugarcube")
    return next((dialect for dialect in DIALECTS if dialect.name.lower() in format), None)


def guessed(text: str) -> Dialect:
    return max(DIALECTS, key=lambda dialect: len(re.findall(dialect.sign, text)))
