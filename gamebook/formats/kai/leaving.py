"""Things that the reader must leave behind. The rules say so by opening a way once enough lie in the section."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from gamebook.formats.kai.chart import GOLD, Statements, any_of, at_least
from gamebook.formats.kai.conditions import PLACES, carried, left_behind
from gamebook.formats.kai.page import KaiPage
from gamebook.formats.kai.things import change, lose_any
from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.model.simplifying import simplified

_MARKS = {left_behind(place): place for place in PLACES.values()}


def asks_for_things(condition: e.Expr) -> bool:
    return any(node in _MARKS for node in e.walk(condition))


def with_nothing_left(condition: e.Expr) -> e.Expr:
    return simplified(condition, dict.fromkeys(_MARKS, e.FALSE))


def with_todos_for_amounts(parts: Iterable[s.AnyPart]) -> Iterator[s.AnyPart]:
    """An amount that rests on how many things were left is that for none, under a todo."""
    for part in parts:
        if isinstance(part, s.Roll | s.Change) and asks_for_things(part.value):
            yield s.Todo("not read: this amount rests on how many things are left here", line=part.line)
            yield replace(part, value=with_nothing_left(part.value))
        else:
            yield part


def price(page: KaiPage, condition: e.Expr) -> tuple[e.Expr, Statements]:
    """The condition on which the reader can leave enough, and the least that they then leave."""
    ways = [(holds, loss) for holds, loss in _ways_to_pay(page, condition) if holds != e.FALSE]
    paid: Statements = []
    for holds, loss in reversed(ways):
        if holds == e.TRUE or not (loss or paid):
            paid = loss
        else:
            paid = [
                s.If(holds, tuple(loss), s.Else(tuple(paid)) if paid else None) if loss else s.If(~holds, tuple(paid))
            ]
    return any_of(holds for holds, _ in ways), paid


def _ways_to_pay(page: KaiPage, condition: e.Expr) -> Iterator[tuple[e.Expr, Statements]]:
    """The fewest things first, all from one place."""
    yield with_nothing_left(condition), []
    nodes = list(e.walk(condition))
    marks = list(dict.fromkeys(node for node in nodes if node in _MARKS))
    numbers = {int(node.value) + more for node in nodes if isinstance(node, e.Number) for more in (0, 1)}
    for count in sorted(count for count in {*numbers, *range(min(max(numbers, default=1), 4))} if 0 < count <= 50):
        for mark in marks:
            members = carried(page, _MARKS[mark])
            holds = with_nothing_left(simplified(condition, {mark: e.Number(count)}))
            loss = change(GOLD, e.Number(-count)) if members == [GOLD] else lose_any(page, members, count)
            yield simplified(at_least(count, members) & holds), loss
            if holds == e.TRUE and len(marks) == 1:
                return
