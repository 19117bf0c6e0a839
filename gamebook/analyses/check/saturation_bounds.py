"""Stops counting where more makes no difference, so that a counter which only grows leaves finitely many states."""

from collections.abc import Mapping
from dataclasses import replace

from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.model.book import Book, Counter, all_parts, with_constants
from gamebook.rules.registry import stat_names
from gamebook.rules.steps import Assign, Program


def saturation_bounds(book: Book) -> dict[str, e.Rational]:
    """For each counter with no max that is never spent and only compared with constants: a value above them all."""
    parts = [part for _, part in all_parts(book)]
    read = [expr for part in parts for expr in s.expressions_of(part)] + [counter.start for counter in book.counters]
    nodes = [node for expr in read for node in e.walk(with_constants(expr, book.params))]
    changes = [part for part in parts if isinstance(part, s.Change)]
    spent = {thing for part in parts if isinstance(part, s.Lose | s.Stash) for thing in s.moved_by(part)}
    spent.update(thing for group in book.groups for thing in group.limited_by)
    found = {
        counter.name: _bound(book, counter, nodes, changes)
        for counter in book.counters
        if counter.maximum is None and counter.name not in stat_names(book) and e.Count(counter.name) not in spent
    }
    return {name: bound for name, bound in found.items() if bound is not None}


def capped(program: Program, tops: Mapping[str, e.Rational]) -> Program:
    """The same steps, with these counters kept at or below their bounds."""
    slots = {program.slots[name]: top for name, top in tops.items()}
    steps = [
        replace(step, value=e.apply("min", step.value, slots[step.slot]))
        if isinstance(step, Assign) and step.slot in slots
        else step
        for step in program.steps
    ]
    return replace(program, steps=steps) if tops else program


def _bound(book: Book, counter: Counter, nodes: list[e.Expr], changes: list[s.Change]) -> e.Rational | None:
    count, initial = e.Count(counter.name), e.Initial(counter.name)
    raises = [change for change in changes if change.counter == count and change.operator != "="]
    tests = [node for node in nodes if isinstance(node, e.Op) and node.op in e.COMPARISONS and count in node.args]
    marks = [arg for test in tests for arg in test.args if arg != count]
    marks.append(with_constants(counter.minimum, book.params))
    values = [mark.value for mark in marks if isinstance(mark, e.Number)]
    if not raises or not tests or len(tests) != nodes.count(count) or len(values) != len(marks):
        return None
    if initial in nodes or any(change.counter == initial for change in changes):
        return None
    only_grows = all(c.operator == "+=" and _is_gain(with_constants(c.value, book.params)) for c in raises)
    return max(values) + 1 if only_grows else None


def _is_gain(amount: e.Expr) -> bool:
    if isinstance(amount, e.Op):
        return amount.op in ("+", "*") and all(map(_is_gain, amount.args))
    return amount.value >= 0 if isinstance(amount, e.Number) else isinstance(amount, e.Dice | e.Flag)
