"""What an overlay asks of one section, or of the header."""

from dataclasses import dataclass, field

from gamebook.model import statements as s
from gamebook.model.book import Scene, Stale
from gamebook.model.expressions import Expr


@dataclass(frozen=True)
class Done(s.Written):
    """Settles the todos and unknowns that quote `words`; with none, every todo. `condition` replaces the unknowns."""

    words: str = ""
    condition: Expr | None = None


@dataclass(frozen=True)
class Removal(s.Written):
    """Takes `part` out of the field of the book or section that is named `place`, and puts `instead` there."""

    place: str
    part: s.AnyPart
    instead: s.Effects = ()


@dataclass
class Edit:
    """The lines under one heading, or those above the first, whose `section` is None.

    `clears` is `remove all`. `links` replace links of the book's, and `added` join them. `stale` gathers the lines
    that turn out to match nothing. Each of the `scenes` replaces the section's of that name, or else is added.
    """

    section: str | None
    clears: bool = False
    removals: list[Removal] = field(default_factory=list)
    dones: list[Done] = field(default_factory=list)
    before: s.Effects = ()
    after: s.Effects = ()
    links: list[s.Choice] = field(default_factory=list)
    added: list[s.Choice] = field(default_factory=list)
    scenes: tuple[Scene, ...] = ()
    stale: list[Stale] = field(default_factory=list)

    @property
    def place(self) -> str:
        return "the header" if self.section is None else f"section {self.section}"

    def misses(self, line: s.Written, message: str) -> None:
        self.stale.append(Stale(self.section, message, line=line.line, origin=line.origin))
