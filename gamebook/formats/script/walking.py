"""What is inside a line or a value of the script tree."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from gamebook.formats.script import tree as t
from gamebook.formats.script import values as v


def lines_within(lines: Iterable[t.Line]) -> Iterator[t.Line]:
    """These lines and all that are inside them, in the order written."""
    pending = list(lines)[::-1]
    while pending:
        yield (line := pending.pop())
        if isinstance(line, t.When):
            pending += reversed((*line.then, *line.otherwise))
        elif isinstance(line, t.Offer):
            pending += reversed(line.lines)


def story_lines(story: t.ScriptStory) -> Iterator[tuple[t.ScriptPassage | None, t.Line]]:
    """Every line, with the passage that holds it, if one does."""
    for passage in story.passages:
        for line in lines_within(passage.lines):
            yield passage, line
    for line in lines_within((*story.setup, *story.header, *story.footer, *story.menu, *story.scripts)):
        yield None, line


def values_of(line: t.Line) -> tuple[v.Value, ...]:
    match line:
        case t.Put():
            return (line.value,)
        case t.Ask():
            return line.options
        case t.When():
            return (line.condition,)
        case t.Offer() if line.only_while:
            return (line.only_while,)
        case t.Go() | t.Include():
            return (line.target,)
    return ()


def operands_of(value: v.Value) -> tuple[v.Value, ...]:
    match value:
        case v.Operation(_, parts) | v.OwnOperation(_, parts) | v.Collection(parts) | v.RandomPick(parts):
            return parts
        case v.RandomNumber(low, high):
            return low, high
        case v.Visits(passage) if passage:
            return (passage,)
    return ()


def values_within(*values: v.Value) -> Iterator[v.Value]:
    pending = list(values)[::-1]
    while pending:
        yield (value := pending.pop())
        pending += reversed(operands_of(value))


def names_read(*values: v.Value) -> list[str]:
    return list(dict.fromkeys(own.name for own in values_within(*values) if isinstance(own, v.Variable)))


def dice_in(value: v.Value) -> int:
    return sum(isinstance(own, v.RandomPick | v.RandomNumber) for own in values_within(value))


def with_leaves(value: v.Value, change: Callable[[v.Value], v.Value]) -> v.Value:
    """The value with `change` applied to each part that has no operands."""
    parts = tuple(with_leaves(own, change) for own in operands_of(value))
    match value:
        case v.Operation() | v.OwnOperation():
            return replace(value, operands=parts)
        case v.Collection() | v.RandomPick():
            return type(value)(parts)
        case v.RandomNumber() | v.Visits() if parts:
            return type(value)(*parts)
    return change(value)


def covers(written: str, name: str) -> bool:
    """Whether code that writes the first may change the second."""
    return written in ("*", name) or name.startswith(f"{written}.")
