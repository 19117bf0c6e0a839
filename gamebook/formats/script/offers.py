"""Which of a page's offers are ways on, and which are open just while the conditions around them hold."""

from collections.abc import Iterator

from gamebook.formats.script import blocks as b
from gamebook.formats.script import tree as t
from gamebook.formats.script import values as v
from gamebook.formats.script.walking import dice_in, names_read

# The forks around a step, each with the way that it went.
Path = tuple[tuple[b.Fork, bool], ...]


def steady_offers(page: b.ScriptPage) -> dict[b.PageOffer, Path]:
    """The offers made on entering, whose conditions read nothing that may change while the page is shown."""
    sequels = {step.after for step in page.steps() if isinstance(step, b.Fork | b.ValueQuestion)}
    later = {name for block in page.blocks[1:] if block not in sequels for name in _lasting_writes(block.steps)}
    found: dict[b.PageOffer, Path] = {}

    def visit(steps: list[b.PageStep], path: Path, after: set[str]) -> None:
        after = set(after)
        for step in reversed(_with_sequels(steps)):
            after.update(_writes_of(step))
            if isinstance(step, b.PageOffer):
                found[step] = path
            elif isinstance(step, b.Fork) and _lasts(step.condition, after):
                visit(step.then, (*path, (step, True)), after)
                visit(step.otherwise, (*path, (step, False)), after)

    visit(page.blocks[0].steps, (), later)
    return found


def _lasts(condition: v.Value, changing: set[str]) -> bool:
    return not dice_in(condition) and changing.isdisjoint(names_read(condition))


def _with_sequels(steps: list[b.PageStep]) -> list[b.PageStep]:
    """The steps, and then those of the blocks in which they are sure to go on."""
    steps = list(steps)
    while steps and isinstance(last := steps[-1], b.Fork | b.ValueQuestion) and last.after and last.after.steps:
        steps += last.after.steps
    return steps


def _lasting_writes(steps: list[b.PageStep]) -> Iterator[str]:
    """What these steps may set, and then stay on the page."""
    steps = _with_sequels(steps)
    if not b.leaves(steps):
        for step in steps:
            yield from _writes_of(step)


def _writes_of(step: b.PageStep) -> Iterator[str]:
    if isinstance(step, b.Fork):
        yield from _lasting_writes(step.then)
        yield from _lasting_writes(step.otherwise)
    else:
        yield from (own.name for own in b.steps_within([step]) if isinstance(own, t.Put))


def restarts(offer: b.PageOffer) -> bool:
    """Whether all that it does is to start the story again, or undo a turn."""
    steps = offer.body.steps
    return bool(steps) and isinstance(steps[-1], t.Restart) and not may_leave(offer)


def may_leave(offer: b.PageOffer) -> bool:
    return any(isinstance(step, t.Go | t.UnreadCode) for step in b.steps_from(offer.body))


def is_link_to(offer: b.PageOffer, passage: str) -> bool:
    return offer.body.steps == [t.Go(v.Constant(passage))]
