"""What an ink file is made of, as it is written."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from lark import Token, Tree

from gamebook.formats.script.tree import Placed
from gamebook.support.errors import GamebookError, Problem

Syntax = Tree[Token]


@dataclass(eq=False)
class InkPart:
    at: Placed


@dataclass(eq=False)
class InkCode(InkPart):
    """A piece of grammar/ink.lark. A string in the `tree` is an index to `strings`. In text, it is printed."""

    tree: Syntax
    strings: list[list[InkPart]]
    words: str


@dataclass(eq=False)
class InkWords(InkPart):
    text: str


@dataclass(eq=False)
class InkTag(InkPart):
    parts: list[InkPart]


@dataclass(eq=False)
class InkLine(InkPart):
    """A line of text, with all that is in it."""

    parts: list[InkPart]


@dataclass(eq=False)
class InkLogic(InkPart):
    """A line that begins with ~."""

    code: InkCode


@dataclass(eq=False)
class InkDiverts(InkPart):
    code: InkCode


@dataclass(eq=False)
class InkConditional(InkPart):
    """The first arm runs whose test holds, or equals the `subject`, or is None."""

    subject: InkCode | None
    tests: list[InkCode | None]
    arms: list[list[InkPart]]
    is_inline: bool


@dataclass(eq=False)
class InkSequence(InkPart):
    """Its `kinds` are among stopping, cycle, once and shuffle."""

    kinds: set[str]
    arms: list[list[InkPart]]
    is_inline: bool


@dataclass(eq=False)
class InkChoice(InkPart):
    """`start` is both offered and printed, `inside` only offered, and `rest` only printed. Weaving fills its `body`."""

    depth: int
    name: str
    is_sticky: bool
    conditions: list[InkCode]
    start: list[InkPart]
    inside: list[InkPart]
    rest: list[InkPart]
    is_fallback: bool
    body: list[InkPart] = field(default_factory=list)


@dataclass(eq=False)
class InkGather(InkPart):
    """Weaving gives it a `body` if only a jump leads to it. Otherwise what stands above it runs on into it."""

    depth: int
    name: str
    body: list[InkPart] | None = None


@dataclass(eq=False)
class InkWeave(InkPart):
    """A weave within another: one that is indented further, or the top of an included file."""

    parts: list[InkPart]


@dataclass(eq=False)
class LooseEnd(InkPart):
    """The jump to a gather that weaving adds."""

    gather: InkGather


@dataclass(eq=False)
class InkFinish(InkPart):
    """The -> DONE that ink puts below the top of a story."""


@dataclass(eq=False)
class InkFlow(InkPart):
    """A knot, a stitch or a function; or, with no `heading`, the top of a file."""

    heading: Syntax | None
    parts: list[InkPart]


def parts_within(parts: Iterable[InkPart]) -> Iterator[InkPart]:
    """These parts and all that are inside them, in the order written."""
    pending = list(parts)[::-1]
    while pending:
        yield (part := pending.pop())
        match part:
            case InkLine() | InkWeave() | InkTag():
                pending += reversed(part.parts)
            case InkConditional() | InkSequence():
                pending += reversed([own for arm in part.arms for own in arm])
            case InkChoice():
                pending += reversed([*part.start, *part.inside, *part.rest, *part.body])
            case InkGather():
                pending += reversed(part.body or ())


def slip(at: Placed, message: str, fix: str = "") -> GamebookError:
    """The error for something that ink's own compiler refuses."""
    return GamebookError(Problem(message, at.file, at.line, fix=fix))
