"""What a section can hold: statements, then choices."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, assert_never

from gamebook.model.expressions import TRUE, Count, Expr, Flag, Initial, apply, unknowns

# The findings of `check`, with their severities: the words that `allow` takes.
CODES = {
    **dict.fromkeys(["broken-link", "no-exit", "unwinnable", "stuck", "dice-gap", "endless-loop"], "error"),
    **dict.fromkeys(["unreachable", "impossible-section", "impossible-choice", "impossible-condition"], "warning"),
    **dict.fromkeys(["never-gained", "dice-overlap", "farming", "missing-stats", "unexplained-ending"], "warning"),
    **dict.fromkeys(["impossible-line", "fixed-bonus", "stale-overlay", "malformed", "misspelt-name"], "warning"),
    **dict.fromkeys(["never-used", "todo"], "note"),
}
# The `todo` that an importer leaves where a "turn to" may have been forgotten.
UNEXPLAINED_ENDING = "this section has no way out, and does not read as an ending"
MADE_UP = -1
# How the `todo` begins that marks a guess from the prose.
GUESSED = "guessed: "


@dataclass(frozen=True, slots=True)
class Written:
    """Something on a line of a file. Where it stands is no part of what it means.

    `origin` names the file if it is not the book's own, but an overlay's.
    An importer that copies a piece of its source to several places gives each copy the same `line` and `column`.
    Where `column` is 0, the part is no copy; where it is MADE_UP, it stands for nothing in the source.
    """

    line: int = field(default=0, compare=False, repr=False, kw_only=True)
    origin: str = field(default="", compare=False, repr=False, kw_only=True)
    column: int = field(default=0, compare=False, repr=False, kw_only=True)


@dataclass(frozen=True, slots=True)
class Statement(Written):
    """One thing that a section does, such as `gain rope`."""


@dataclass(frozen=True, slots=True)
class Gain(Statement):
    flags: tuple[str, ...]
    learned: bool = False


@dataclass(frozen=True, slots=True)
class Lose(Statement):
    """Lose all of the flags and empty the `counters`; or lose `count` things, each a flag or one from a counter."""

    flags: tuple[str, ...]
    count: Expr | None = None
    counters: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Stash(Statement):
    """Put these things away, out of the reader's hands; or, if it `restores`, give back those that were put away."""

    flags: tuple[str, ...]
    counters: tuple[str, ...] = ()
    restores: bool = False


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
class Modifier:
    """A change to a fight's rounds: to the first `rounds` of them, a constant, or else to all.

    A "bonus" is added to the hero's side. "deals" and "takes" multiply what the foe and the hero lose by a blow.
    A foe also loses what it "drains" in each round.
    """

    kind: Literal["bonus", "deals", "takes", "drains"]
    value: Expr
    rounds: Expr | None = None


@dataclass(frozen=True, slots=True)
class Clause(Written):
    """A part of a fight that has effects: its escape, or what follows each round."""

    condition: Expr | None
    effects: Effects


@dataclass(frozen=True, slots=True)
class Fight(Statement):
    """`flight` has the condition and the price of the escape. A `mock` fight does no lasting harm, and cannot kill.

    The book's standing bonuses are worked out as if the hero were `without` those flags.
    """

    foes: tuple[Foe, ...]
    bonus: Expr | None = None
    escape: str | None = None
    escape_after: Expr | None = None
    until: Expr | None = None
    modifiers: tuple[Modifier, ...] = ()
    without: tuple[str, ...] = ()
    mock: bool = False
    flight: Clause | None = None
    each_round: Clause | None = None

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
class Do(Statement):
    """A use of one of the book's `defines`. Every use of it holds the same `effects`."""

    name: str
    effects: Effects


@dataclass(frozen=True, slots=True)
class Goto(Statement):
    target: str


@dataclass(frozen=True, slots=True)
class GotoScene(Statement):
    """Goes on at a scene of the same section."""

    scene: str


@dataclass(frozen=True, slots=True)
class Say(Statement):
    """Shows prose at this point of a play."""

    text: str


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
    """A way on. The target of a hidden jump is an expression.

    One that leads to a `scene` has its own section as its target.
    """

    target: str | Expr
    label: str = ""
    condition: Expr | None = None
    otherwise: bool = False
    effects: Effects = ()
    scene: str = ""

    @property
    def hidden(self) -> bool:
        return not isinstance(self.target, str)

    def shown(self, target: str) -> str:
        """Its label, or words for one that has none."""
        return self.label or ("Go on" if self.scene else f"Turn to {target}")


@dataclass(frozen=True, slots=True)
class Action(Written):
    """What the reader may do, any number of times, just before entering a section."""

    label: str
    condition: Expr | None
    effects: Effects


@dataclass(frozen=True, slots=True)
class Bonus(Written):
    """A standing bonus: it is added to the hero's side in every fight that begins while the condition holds."""

    value: Expr
    condition: Expr | None = None


# A dispatch over these names every one and ends with `assert_never`, so that mypy finds where a new one is left out.
Jump = Goto | GotoScene | Ending
AnyStatement = Gain | Lose | Stash | Choose | Change | Roll | Test | Fight | If | May | Do | Jump | Say | Todo | Allow
AnyPart = AnyStatement | Else | Clause | Choice | Action | Bonus
Effects = tuple[AnyStatement, ...]
Guarded = Choice | If | May | Action | Clause
Holder = Guarded | Else | Do
_Attaching = If | Fight


def attached(part: Written) -> list[Else | Clause]:
    """The parts that belong to this one and hold effects of their own."""
    if isinstance(part, If):
        return [part.otherwise] if part.otherwise else []
    return [clause for clause in (part.flight, part.each_round) if clause] if isinstance(part, Fight) else []


def branches(part: Written) -> list[tuple[Holder, Expr | None]]:
    """What holds effects in this part, each with the condition on which they run: itself, its `else`, its clauses."""
    if isinstance(part, If):
        return [(part, part.condition), *((other, ~part.condition) for other in attached(part))]
    return [(own, condition_of(own)) for own in (part, *attached(part)) if isinstance(own, Holder)]


def nested(parts: Iterable[AnyPart]) -> Iterator[AnyPart]:
    """These parts and every part inside them, in the order of the file."""
    for part in parts:
        yield part
        if isinstance(part, Holder) and part.effects:
            yield from nested(part.effects)
        if isinstance(part, _Attaching):
            yield from nested(attached(part))


def condition_of(part: Written) -> Expr | None:
    if isinstance(part, Guarded):
        return part.condition
    return part.until if isinstance(part, Fight) else None


def expressions_of(part: AnyPart) -> list[Expr]:
    """What a play works out for this part itself, leaving out the statements inside it."""
    match part:
        case Choice() | If() | May() | Action() | Clause():
            return [] if part.condition is None else [part.condition]
        case Change() | Roll():
            return [part.value]
        case Test():
            return [part.against]
        case Fight():
            found = [part.until, part.bonus, *(value for foe in part.foes for _, value in foe.stats)]
            return [expr for expr in found if expr is not None] + [modifier.value for modifier in part.modifiers]
        case Bonus():
            return [part.value] if part.condition is None else [part.value, part.condition]
        case Gain() | Lose() | Stash() | Choose() | Do() | Else():
            return []
        case Goto() | GotoScene() | Ending() | Say() | Todo() | Allow():
            return []
        case _:
            assert_never(part)


def only_says(part: Written) -> bool:
    """Whether this is an `if` that does nothing but choose prose, and has no unknown to ask about."""
    if not isinstance(part, If) or not all(isinstance(own, If | Else | Say) for own in nested([part])):
        return False
    inside = list(nested([part]))
    return any(isinstance(own, Say) for own in inside) and not any(unknowns(condition_of(own)) for own in inside)


def scene_of(part: Written) -> str:
    """The scene that this part itself leads to, if any."""
    return part.scene if isinstance(part, Choice | GotoScene) else ""


def is_link(part: Written) -> bool:
    """Whether this part itself leads out of its section."""
    if isinstance(part, Fight):
        return part.escape is not None
    return isinstance(part, Goto | Choice) and not scene_of(part)


def gained_by(part: Written) -> tuple[str, ...]:
    return part.flags if isinstance(part, Gain | Choose) else ()


def lost_by(part: Written) -> tuple[str, ...]:
    return part.flags if isinstance(part, Lose) or (isinstance(part, Stash) and not part.restores) else ()


def moved_by(part: Written) -> list[Flag | Count]:
    """The flags and counters that this part itself can change."""
    if isinstance(part, Change):
        return [Count(part.counter.name)]
    flags = part.flags if isinstance(part, Gain | Choose | Lose | Stash) else ()
    return [*map(Flag, flags), *map(Count, part.counters if isinstance(part, Lose | Stash) else ())]


def choice_guards(choices: Sequence[Choice]) -> list[Expr]:
    """When each is open. Those with `otherwise` are open just when no printed choice without it is."""
    if not any(choice.otherwise for choice in choices):
        return [choice.condition or TRUE for choice in choices]
    printed = apply("or", *[c.condition or TRUE for c in choices if not c.otherwise and not c.hidden])
    return [~printed if choice.otherwise else choice.condition or TRUE for choice in choices]
