"""A page as a control-flow graph: blocks of steps, with all that it includes written out."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from gamebook.formats.script import tree as t
from gamebook.formats.script import values as v


@dataclass(eq=False)
class PageBlock:
    """Its steps run in order. When they run out, the player takes one of the page's offers."""

    source: t.Placed
    steps: list[PageStep] = field(default_factory=list)


@dataclass(eq=False)
class Fork:
    """An `if`. If an arm ends in another block, both jump to `after`."""

    condition: v.Value
    source: t.When | t.UnreadCode | t.Include
    then: list[PageStep] = field(default_factory=list)
    otherwise: list[PageStep] = field(default_factory=list)
    after: PageBlock | None = None


@dataclass(eq=False)
class JumpTo:
    block: PageBlock


@dataclass(eq=False)
class ValueQuestion:
    """The player picks one of the labelled values at once. Then play goes on at `after`."""

    answers: list[tuple[str, t.Put]]
    after: PageBlock
    source: t.Ask


@dataclass(eq=False)
class PageOffer:
    """As a step, it puts the offer on the page."""

    source: t.Offer
    body: PageBlock
    is_in_menu: bool


@dataclass(frozen=True, slots=True)
class AnyOtherWord(v.UnreadValue):
    """A typed word that is none of those that the story tests."""

    excluded: frozenset[str] = frozenset()


# Here a Go is never deferred, and UnreadCode stands only for a way to anywhere.
PageStep = t.Show | t.Put | t.Go | t.Restart | t.UnreadCode | Fork | JumpTo | ValueQuestion | PageOffer


@dataclass(eq=False)
class ScriptPage:
    """All that can happen between entering a passage and leaving it. Play begins at the first block."""

    name: str
    blocks: list[PageBlock] = field(default_factory=list)
    offers: list[PageOffer] = field(default_factory=list)

    def steps(self) -> Iterator[PageStep]:
        return steps_within(step for block in self.blocks for step in block.steps)


def steps_within(steps: Iterable[PageStep]) -> Iterator[PageStep]:
    """These steps and those inside them, in order, without following a jump."""
    pending = list(steps)[::-1]
    while pending:
        yield (step := pending.pop())
        if isinstance(step, Fork):
            pending += reversed(step.then + step.otherwise)
        elif isinstance(step, ValueQuestion):
            pending += [put for _, put in reversed(step.answers)]


def steps_from(block: PageBlock) -> Iterator[PageStep]:
    """The steps that may run from here until the player next takes an offer."""
    blocks = [block]
    for own in blocks:
        for step in steps_within(own.steps):
            yield step
            onward = step.block if isinstance(step, JumpTo) else step.after if isinstance(step, ValueQuestion) else None
            if onward and onward not in blocks:
                blocks.append(onward)


def value_of(step: PageStep) -> v.Value | None:
    """What the step itself works out."""
    if isinstance(step, t.Put | t.Go):
        return step.value if isinstance(step, t.Put) else step.target
    if isinstance(step, PageOffer):
        return step.source.only_while
    return step.condition if isinstance(step, Fork) else None


def leaves(steps: list[PageStep]) -> bool:
    """Whether these steps are sure to end by leaving the page."""
    match steps[-1] if steps else None:
        case t.Go(v.Constant(str())) | t.Restart():
            return True
        case Fork() as last:
            return leaves(last.then) and leaves(last.otherwise)
    return False
