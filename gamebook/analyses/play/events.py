"""What a reader sees happen between one decision and the next."""

from dataclasses import dataclass

from gamebook.model.book import Section
from gamebook.model.expressions import Rational
from gamebook.model.statements import Say, Written

Faces = tuple[int, ...]


class Event:
    pass


@dataclass(frozen=True)
class Entered(Event):
    section: Section

    @property
    def text(self) -> str:
        """A section's `say`s stand in place of its prose."""
        return "" if any(isinstance(part, Say) for part in self.section.parts()) else self.section.text


@dataclass(frozen=True)
class Said(Event):
    text: str


@dataclass(frozen=True)
class Unwritten(Event):
    """A `todo`: the book asks for something here that play leaves out."""

    note: str


@dataclass(frozen=True)
class Became(Event):
    """A state takes one of its words."""

    state: str
    word: str


@dataclass(frozen=True)
class Overfilled(Event):
    """The things of a group take more room than it has."""

    group: str
    total: Rational
    maximum: Rational


@dataclass(frozen=True)
class Recovered(Event):
    """A mock fight is over, and a counter is put back."""

    name: str
    value: Rational


@dataclass(frozen=True)
class Thrown(Event):
    """`total` is what the `formula` came to, where that is kept. `slot` is where the last dice went.

    If `is_picked`, the faces are numbers from the Random Number Table.
    """

    purpose: str
    formula: str
    faces: Faces
    total: Rational | None
    source: Written | None
    slot: int
    is_picked: bool = False


@dataclass(frozen=True)
class Score:
    """One side of a contest, as thrown."""

    name: str
    base: Rational
    faces: Faces

    @property
    def total(self) -> Rational:
        return self.base + sum(self.faces)


@dataclass(frozen=True)
class Tested(Event):
    stat: Score
    dice: Score
    passed: bool


@dataclass(frozen=True)
class Clashed(Event):
    """`winner` is None for a tie."""

    hero: Score
    foe: Score
    winner: Score | None


@dataclass(frozen=True)
class Changed(Event):
    """A number on the sheet, or with `foe`, that foe's."""

    name: str
    before: Rational
    after: Rational
    foe: str = ""


@dataclass(frozen=True)
class Marked(Event):
    """`how` is "gain", "learn", "lose", "put away" or "get back"."""

    how: str
    names: list[str]


@dataclass(frozen=True)
class Faced(Event):
    """A fight begins. Foes with no stats are taken as beaten. `bonus` includes the standing ones."""

    foes: list[tuple[str, dict[str, Rational]]]
    bonus: Rational = 0
    is_mock: bool = False


@dataclass(frozen=True)
class Round(Event):
    """A round begins, with the hero's stats, and the health of each foe still standing, and the modifiers in force."""

    number: int
    stats: dict[str, Rational]
    foes: list[tuple[str, Rational]]
    modifiers: tuple[tuple[str, Rational], ...] = ()


@dataclass(frozen=True)
class Acted(Event):
    label: str


@dataclass(frozen=True)
class Missed(Event):
    """An offer, or an action that was planned, that is not open."""

    label: str
    needs: str


@dataclass(frozen=True)
class Postponed(Event):
    """The reader is to decide afresh on the actions still planned, having seen more."""


@dataclass(frozen=True)
class Stopped(Event):
    """`outcome` is one of OUTCOMES, or "fault". `label` is the ending's, or the section that is not written."""

    outcome: str
    label: str = ""
