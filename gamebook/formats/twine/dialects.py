"""Which story format a story is written in."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module

from gamebook.formats.script.tree import ScriptStory
from gamebook.formats.twine.passage import TwinePassage


@dataclass(frozen=True)
class Dialect:
    """`module` reads it, and is loaded only when a story needs it. `sign` matches its code."""

    name: str
    module: str
    sign: str

    def script(self, passages: Sequence[TwinePassage], version: str) -> ScriptStory:
        story: ScriptStory = import_module(f"{__package__}.{self.module}").script(passages, version)
        return story


DIALECTS = (
    Dialect("SugarCube", "sugarcube", r"<<[a-z/=]|\]\[\$|data-passage"),
    Dialect("Harlowe", "harlowe", r"\([A-Za-z][\w-]*+: ?[\"'$_?(\d)]|\((if|unless|set|print):"),
    Dialect("Chapbook", "chapbook", r"(?m)^--$|^\[(if |else\]|note\])|\{(link to|embed passage|back link)"),
    Dialect("Snowman", "links_only", r"<%"),
)


def named(format: str) -> Dialect | None:
    format = format.lower().replace("sugarcane", "sugarcube")
    return next((dialect for dialect in DIALECTS if dialect.name.lower() in format), None)


def guessed(text: str) -> Dialect:
    return max(DIALECTS, key=lambda dialect: len(re.findall(dialect.sign, text)))
