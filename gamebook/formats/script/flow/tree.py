"""The script tree's lines for a story that flows.

Lines run on until a `Halt`, gathering options on the way. Then the player takes one, and play goes on at its label.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal

from gamebook.formats.script import tree as t
from gamebook.formats.script import values as v
from gamebook.model.statements import MADE_UP

# With its name after it, this names a parameter or a temporary variable of the knot that is running.
LOCAL = "\nlocal "
# The local in which a function leaves its result.
RESULT = f"{LOCAL}(result)"
# How many options have been gathered since one was last taken.
OPTIONS = "choices on offer"


@dataclass(eq=False)
class Knot:
    """A knot, a stitch or a function. `entering` runs when play comes into it from outside.

    `parameters` are locals, and those among `references` stand for the variable that is passed. `changed` has the
    locals that it may set, and `shown` those that answers may name. One that `is_bare` holds only stitches.
    """

    name: str
    at: t.Placed
    parent: Knot | None = None
    is_function: bool = False
    parameters: tuple[str, ...] = ()
    references: frozenset[str] = frozenset()
    changed: set[str] = field(default_factory=set)
    shown: set[str] = field(default_factory=set)
    entering: list[t.Put] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)
    outcome: str = ""
    prose: list[str] = field(default_factory=list)
    is_bare: bool = False

    @property
    def top(self) -> Label:
        return self.labels[0]

    def label(self, at: t.Placed) -> Label:
        self.labels.append(Label(self, at, len(self.labels)))
        return self.labels[-1]

    def lines(self) -> Iterator[FlowLine]:
        return flow_lines(line for label in self.labels for line in label.lines)


@dataclass(eq=False)
class Label:
    """A run of lines that can be jumped to. No play gets past their end, unless they are a function's."""

    knot: Knot
    at: t.Placed
    number: int
    lines: list[FlowLine] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Printing(t.Show):
    """`values` are those that it prints, each with the words that stand for it in the text."""

    values: tuple[tuple[str, v.Value], ...] = ()


@dataclass(eq=False)
class FlowBranch:
    """An `if`. `test` has its condition, its words and its place."""

    test: t.When
    then: list[FlowLine] = field(default_factory=list)
    otherwise: list[FlowLine] = field(default_factory=list)


@dataclass(eq=False)
class Divert:
    """Goes on at a label, or at the one whose address a value holds.

    A tunnel comes back to `after` at a "return", which may have a target of its own. A thread comes back to `after`
    when it halts. A play that takes a divert with an `outcome` has that outcome, if it ends before the next choice.
    """

    at: t.Placed
    target: Label | v.Value | None
    arguments: tuple[v.Value, ...] = ()
    kind: Literal["jump", "tunnel", "thread", "return"] = "jump"
    after: Label | None = None
    outcome: str = ""


@dataclass(eq=False)
class FunctionCall:
    """Runs a function, or the one whose address a value holds, and puts what it gives in `result`.

    If it `is_silent`, its text is not shown.
    """

    at: t.Placed
    target: Label | v.Value
    arguments: tuple[v.Value, ...]
    result: str
    is_silent: bool = False


@dataclass(eq=False)
class FlowOption:
    """Offered if its condition holds now, and the variable `spent`, if it has one, does not.

    The first fallback is taken unasked when there is no other option.
    """

    at: t.Placed
    text: str
    condition: v.Value
    body: Label
    spent: str = ""
    is_fallback: bool = False
    words: str = ""


@dataclass(eq=False)
class Halt:
    """An "end" stops the story, and an "error" breaks it. The other two end a thread, or wait for the player.

    With no option to take, "done" is then an ending, and "out" has run out of content.
    An ending has the name of its `knot`, and the last `words` that lead up to it, if there are any.
    """

    at: t.Placed
    kind: Literal["end", "done", "out", "error"]
    knot: str = ""
    words: str = ""


# Here UnreadCode is only a todo.
FlowLine = Printing | t.Put | t.UnreadCode | FlowBranch | Divert | FunctionCall | FlowOption | Halt


@dataclass
class FlowStory:
    """Play starts at the first knot. `addresses` has the labels that are used as values, by the word for each.

    `each_turn` runs whenever the player takes an option. The `made_up` variables start at 0, and no answer shows them.
    The `declared` ones are the author's, and `constants` has the values of some that never change.
    """

    knots: list[Knot]
    setup: list[t.Put] = field(default_factory=list)
    addresses: dict[str, Label] = field(default_factory=dict)
    each_turn: list[t.Put] = field(default_factory=list)
    made_up: set[str] = field(default_factory=set)
    declared: set[str] = field(default_factory=set)
    constants: dict[str, v.Value] = field(default_factory=dict)
    counts_options: bool = False
    title: str = ""
    author: str = ""


def flow_lines(lines: Iterable[FlowLine]) -> Iterator[FlowLine]:
    """These lines and those inside them, in order."""
    pending = list(lines)[::-1]
    while pending:
        yield (line := pending.pop())
        if isinstance(line, FlowBranch):
            pending += reversed(line.then + line.otherwise)


def made_up_test(condition: v.Value, at: t.Placed, words: str = "") -> t.When:
    """A test that no finding is about."""
    return t.When(condition, (), words=words, file=at.file, line=at.line, column=MADE_UP)
