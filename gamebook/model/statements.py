"""What a section can hold: statements, then choices."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import assert_never

from gamebook.model.expressions import Count, Expr, Initial

# The findings of `check`, with their severities: the words that `allow` takes.
CODES = {
    **dict.fromkeys(["broken-link", "no-exit", "unwinnable", "stuck", "dice-gap", "endless-loop"], "error"),
    **dict.fromkeys(["unreachable", "impossible-section", "impossible-choice", "impossible-condition"], "warning"),
    **dict.fromkeys(["never-gained", "dice-overlap", "farming", "missing-stats", "unexplained-ending"], "warning"),
    **dict.fromkeys(["never-used", "todo"], "note"),
}
# The `todo` that an importer leaves where a "turn to" may have been forgotten.
UNEXPLAINED_ENDING = "this section has no way out, and does not read as an ending"


@dataclass(frozen=True, slots=True)
class Written:
    """Something on a line of a file. Where it stands is no part of what it means."""

    line: int = field(default=0, compare=False, repr=False, kw_only=True)


@dataclass(frozen=True, slots=True)
class Statement(Written):
    """One thing that a section does, such as `gain rope`."""


@dataclass(frozen=True, slots=True)
class Gain(Statement):
    flags: tuple[str, ...]
    learned: bool = False


@dataclass(frozen=True, slots=True)
class Lose(Statement):
    """Lose all of the flags, or `count` of them."""

    flags: tuple[str, ...]
    count: Expr | None = None


@dataclass(frozen=True, slots=True)
class Choose(Statement):
    flags: tuple[str, ...]
    count: Expr


@dataclass(frozen=True, slots=True)
class Change(Statement):
    counter: Count | Initial
    operator: str
    value: Expr


@dataclass(frozen=True, slots=True)
class Roll(Statement):
    value: Expr


@dataclass(frozen=True, slots=True)
class Test(Statement):
    against: Expr


@dataclass(frozen=True, slots=True)
class Foe:
    name: str
    stats: tuple[tuple[str, Expr], ...] = ()


@dataclass(frozen=True, slots=True)
class Fight(Statement):
    foes: tuple[Foe, ...]
    bonus: Expr | None = None
    escape: str | None = None
    escape_after: Expr | None = None
    until: Expr | None = None

    @property
    def has_stats(self) -> bool:
        return bool(self.foes[0].stats)


@dataclass(frozen=True, slots=True)
class Else(Written):
    """What an `If` does when its condition is false."""

    effects: Effects


@dataclass(frozen=True, slots=True)
class If(Statement):
    condition: Expr
    effects: Effects
    otherwise: Else | None = None


@dataclass(frozen=True, slots=True)
class May(Statement):
    label: str
    condition: Expr | None
    effects: Effects


@dataclass(frozen=True, slots=True)
class Goto(Statement):
    target: str


@dataclass(frozen=True, slots=True)
class Ending(Statement):
    """`outcome` is "win", "death" or "end"."""

    outcome: str
    label: str = ""


@dataclass(frozen=True, slots=True)
class Todo(Statement):
    note: str


@dataclass(frozen=True, slots=True)
class Allow(Statement):
    codes: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Choice(Written):
    """A way on. The target of a hidden jump is an expression."""

    target: str | Expr
    label: str = ""
    condition: Expr | None = None
    otherwise: bool = False
    effects: Effects = ()

    @property
    def hidden(self) -> bool:
        return not isinstance(self.target, str)


@dataclass(frozen=True, slots=True)
class Action(Written):
    """What the reader may do, any number of times, just before entering a section."""

    label: str
    condition: Expr | None
    effects: Effects


# A dispatch over these names every one and ends with `assert_never`, so that mypy finds where a new one is left out.
AnyStatement = Gain | Lose | Choose | Change | Roll | Test | Fight | If | May | Goto | Ending | Todo | Allow
AnyPart = AnyStatement | Else | Choice | Action
Effects = tuple[AnyStatement, ...]
Guarded = If | May | Choice | Action


def branches(part: Written) -> list[tuple[Guarded | Else, Expr | None]]:
    """What holds effects in this part, each with the condition on which they run: the part itself, and its `else`."""
    if isinstance(part, If) and part.otherwise:
        return [(part, part.condition), (part.otherwise, ~part.condition)]
    return [(part, part.condition)] if isinstance(part, Guarded) else []


def nested(parts: Iterable[AnyPart]) -> Iterator[AnyPart]:
    """These parts and every part inside them, in the order of the file."""
    for part in parts:
        yield part
        if isinstance(part, Guarded | Else):
            yield from nested(part.effects)
        if isinstance(part, If) and part.otherwise:
            yield from nested([part.otherwise])


def condition_of(part: Written) -> Expr | None:
    if isinstance(part, Guarded):
        return part.condition
    return part.until if isinstance(part, Fight) else None


def expressions_of(part: AnyPart) -> list[Expr]:
    """What a play works out for this part itself, leaving out the statements inside it."""
    match part:
        case Change() | Roll():
            return [part.value]
        case Test():
            return [part.against]
        case Fight():
            found = [part.until, part.bonus, *(value for foe in part.foes for _, value in foe.stats)]
            return [expr for expr in found if expr is not None]
        case If() | May() | Choice() | Action():
            return [] if part.condition is None else [part.condition]
        case Gain() | Lose() | Choose() | Goto() | Ending() | Todo() | Allow() | Else():
            return []
        case _:
            assert_never(part)


def gained_by(part: Written) -> tuple[str, ...]:
    return part.flags if isinstance(part, Gain | Choose) else ()
