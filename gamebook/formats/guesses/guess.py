"""A guess, and how it is written in an overlay."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from gamebook.model.readings import Doubt
from gamebook.model.statements import GUESSED
from gamebook.model.wording import id_text, quoted

_LONGEST_QUOTE = 120


@dataclass(frozen=True)
class Slot:
    """An overlay line that lacks only its condition. With `negated`, it takes the opposite one."""

    before: str
    negated: bool = False
    after: str = ""

    @property
    def unconditional(self) -> str:
        return self.before + self.after

    def filled(self, condition: str) -> str:
        if self.negated:
            is_one_name = condition.isidentifier() or (condition.count('"') == 2 and condition[0] == condition[-1])
            condition = f"not {condition}" if is_one_name else f"not ({condition})"
        return f"{self.before} if {condition}{self.after}"


@dataclass(frozen=True)
class Guess:
    """What a sentence may mean, as the `lines` of an overlay. `section` is None in the header.

    With no lines, nothing could be guessed. `gains`, `loses` and `asks` name the flags and counters in them.
    `slots` are the lines that a condition goes into, and `settles` the `done` lines for the sentence's todos.
    `link` is the target of the link whose effects the lines are, if it has no condition.
    """

    section: str | None
    sentence: str
    lines: tuple[str, ...] = ()
    gains: tuple[str, ...] = ()
    loses: tuple[str, ...] = ()
    asks: tuple[str, ...] = ()
    slots: tuple[Slot, ...] = ()
    settles: tuple[str, ...] = ()
    link: str = ""

    @property
    def quote(self) -> str:
        """The words by which an overlay's comment says that the sentence has been dealt with."""
        return "".join(c if c.isprintable() else " " for c in self.sentence[:_LONGEST_QUOTE])

    def covers(self, doubt: Doubt) -> bool:
        """Whether an answer to this settles that todo or unknown."""
        if doubt.section != self.section:
            return False
        if doubt.is_todo:
            return f"done {quoted(quote_in(doubt.words))}" in self.settles
        return bool(self.slots) and doubt.words.rstrip("…") in self.sentence

    def block(self, lines: Iterable[str]) -> str:
        """These lines under its heading and its sentence."""
        heading, indent = ([], "") if self.section is None else ([f"section {id_text(self.section)}"], "  ")
        cut = "…" * (len(self.sentence) > _LONGEST_QUOTE)
        return "\n".join([*heading, *(indent + line for line in (f"# “{self.quote}{cut}”", *lines))]) + "\n"

    def marked(self) -> str:
        """Its block, with a todo that keeps it from passing for a fact."""
        words = GUESSED + " | ".join(self.lines).replace('"', "'")
        return self.block([*self.lines, *self.settles, f"todo {quoted(words)}"])


def quote_in(todo: str) -> str:
    """The book's own words in an import's todo, which gives its reason first."""
    return re.sub(r"^[^:]*: “?|[…”]+$", "", todo)
