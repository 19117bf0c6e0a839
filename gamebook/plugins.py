"""What a file format or a combat system of your own is written with. docs/library.md shows one of each.

`register` makes it known to this program. An entry point in the group `gamebook.formats` or `gamebook.rules` makes it
known to every program, and to the command line.
"""

from gamebook.formats.registry import FORMATS, Format
from gamebook.formats.source import Source
from gamebook.model.expressions import Expr
from gamebook.rules.combat import (
    change,
    choose,
    dice,
    equal,
    hero,
    hit,
    lookup,
    roll,
    rolled,
    sequence,
    stat,
    when,
    wound,
)
from gamebook.rules.registry import RULE_SETS
from gamebook.rules.ruleset import Fighter, RuleSet
from gamebook.rules.script import NOTHING, Script

__all__ = [
    "NOTHING",
    "Expr",
    "Fighter",
    "Format",
    "RuleSet",
    "Script",
    "Source",
    "change",
    "choose",
    "dice",
    "equal",
    "hero",
    "hit",
    "lookup",
    "register",
    "roll",
    "rolled",
    "sequence",
    "stat",
    "when",
    "wound",
]


def register(plugin: Format | RuleSet, *, replace: bool = False) -> None:
    """Make a format or a combat system known to this program.

    A name in use raises GamebookError. With `replace`, a plug-in may take the place of another, but never of ours.

    >>> import gamebook
    >>> register(Format("ids", (".ids",), write=lambda book: (" ".join(book.sections), [])))
    >>> gamebook.convert(gamebook.parse("section 1 -> 2\\nsection 2 win"), to="ids").text
    '1 2'
    """
    if isinstance(plugin, Format):
        FORMATS.add(plugin, replace=replace)
    elif isinstance(plugin, RuleSet):
        RULE_SETS.add(plugin, replace=replace)
    else:
        raise TypeError(f"expected a Format or a RuleSet, not {type(plugin).__name__}")
