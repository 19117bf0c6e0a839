"""The primitive steps of play, and the program that a book lowers to.

A state of play is a step's index, the flags as the bits of an int, and the counters as a tuple.
The expressions in steps hold only numbers, `Flag`, `Count`, `Lookup` and operations.
"""

from dataclasses import dataclass, field
from functools import cached_property

from gamebook.model.book import Book, Scene
from gamebook.model.expressions import FALSE, TRUE, Expr, Number, apply
from gamebook.model.statements import Written

OUTCOMES = ("win", "death", "end", "stuck", "unmapped", "endless")


def private(name: str) -> str:
    """A name for the rules' own use. No book can spell it, for it holds a line end."""
    return "\n" + name


def is_private(name: str) -> bool:
    return name.startswith("\n")


@dataclass(slots=True, eq=False)
class Step:
    """`exits` are the steps that can follow; `section` and `source` say where in the book it comes from."""

    exits: tuple[int, ...]
    section: str | None = field(default=None, kw_only=True)
    source: Written | None = field(default=None, kw_only=True)

    @property
    def guards(self) -> tuple[Expr, ...]:
        """For each exit, when a play can take it."""
        return (TRUE,) * len(self.exits)


@dataclass(slots=True, eq=False)
class NoOp(Step):
    """Does nothing. It is the head of a loop or a scene, or a step that a search can aim at or avoid."""


@dataclass(slots=True, eq=False)
class Enter(Step):
    """The reader turns to `section`."""


@dataclass(slots=True, eq=False)
class Begin(Step):
    """Does nothing, but marks that its source happens: a choice, an action, a fight, a branch, a scene, a `say`."""


@dataclass(slots=True, eq=False)
class Mark(Step):
    gain: int
    lose: int


@dataclass(slots=True, eq=False)
class Assign(Step):
    slot: int
    value: Expr


@dataclass(slots=True, eq=False)
class Throw(Step):
    """Sets a counter to the total of some dice. `low_is_good` only says which total a search tries first."""

    slot: int
    count: int
    sides: Expr
    low_is_good: bool


@dataclass(slots=True, eq=False)
class Branch(Step):
    """Takes the first exit if the condition holds, else the second."""

    conditions: tuple[Expr, Expr]

    @property
    def guards(self) -> tuple[Expr, ...]:
        return self.conditions


@dataclass(frozen=True, slots=True)
class Side:
    """One side of a contest: a score plus some dice."""

    name: str
    score: Expr
    count: int = 0
    sides: int = 6


@dataclass(eq=False)
class Contest(Step):
    """Both sides throw. The exits are for the hero's total being higher, equal and lower."""

    hero: Side
    other: Side

    @property
    def lead(self) -> Expr:
        return self.hero.score - self.other.score

    @cached_property
    def guards(self) -> tuple[Expr, ...]:
        lead = self.lead
        worst = self.hero.count - self.other.count * self.other.sides
        best = self.hero.count * self.hero.sides - self.other.count
        # Where a tie is as good as a win, one guard serves both, and more of the score is plainly never worse.
        if self.exits[0] == self.exits[1]:
            return lead >= -best, FALSE, lead < -worst
        tie = apply("in", lead, -best, -worst) & apply("=", lead, apply("floor", lead))
        return lead > -best, tie, lead < -worst


@dataclass(frozen=True, slots=True)
class Option:
    """One thing that the reader may decide. The random reader picks evenly among the open ones of least `rank`."""

    label: str
    guard: Expr = TRUE
    rank: int = 0
    source: Written | None = None

    def guarded_by(self, guard: Expr) -> "Option":
        return self if guard is self.guard else Option(self.label, guard, self.rank, self.source)


@dataclass(slots=True, eq=False)
class Decide(Step):
    """The reader takes an open option; there is always one. The options that do least come first.

    `kind` is "choice", "action", "may", "choose", "lose", "escape", or a rule set's own: "luck", "target".
    `is_optional_help`: the first option is the plain way on, and the others only spend something to help the hero.
    `is_finite`: each option but the first uses something up, so no play can take one for ever to its gain.
    """

    kind: str
    options: tuple[Option, ...]
    is_optional_help: bool = False
    is_finite: bool = False

    @property
    def guards(self) -> tuple[Expr, ...]:
        return tuple([option.guard for option in self.options])


@dataclass(slots=True, eq=False)
class Stop(Step):
    """`outcome` is one of OUTCOMES, or "fault": the book asks for what cannot be done, and `label` says what."""

    outcome: str
    label: str = ""


# A dispatch over these names every one and ends with `assert_never`, so that mypy finds where a new one is left out.
AnyStep = NoOp | Enter | Begin | Mark | Assign | Throw | Branch | Contest | Decide | Stop


@dataclass(eq=False)
class Program:
    """A book as steps. `flags` gives each flag's bit, as a mask, and `slots` each counter's place in the tuple."""

    book: Book
    steps: list[AnyStep]
    start: int
    entries: dict[str, int]
    flags: dict[str, int]
    slots: dict[str, int]

    @cached_property
    def predecessors(self) -> list[list[int]]:
        before: list[list[int]] = [[] for _ in self.steps]
        for index, step in enumerate(self.steps):
            for following in step.exits:
                before[following].append(index)
        return before

    def stops(self, outcome: str) -> list[int]:
        return [i for i, step in enumerate(self.steps) if isinstance(step, Stop) and step.outcome == outcome]

    def flag_names(self, mask: int) -> list[str]:
        """The flags among these bits that an answer may show."""
        return [name for name, bit in self.flags.items() if mask & bit and self.shows(name)] if mask else []

    def shows(self, name: str) -> bool:
        """Whether a flag or a counter is the book's own, and is not hidden."""
        return not is_private(name) and name not in self.book.unseen


def starts_scene(step: Step) -> bool:
    return isinstance(step, NoOp) and isinstance(step.source, Scene)


def is_arrival(step: Step) -> bool:
    """Whether it starts a section or a scene. Every cycle of steps has one, but in a fight, a pick or actions."""
    return isinstance(step, Enter) or starts_scene(step)


def is_never(guard: Expr) -> bool:
    return isinstance(guard, Number) and not guard.value
