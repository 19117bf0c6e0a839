"""Stops counting where more makes no difference, so that a counter which only grows leaves finitely many states."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.model.book import Book, all_parts, with_constants
from gamebook.rules.registry import stat_names
from gamebook.rules.steps import Assign, Program


def saturation_bounds(book: Book, falling: bool = False) -> dict[str, e.Rational]:
    """For each counter with no max that is never spent and only compared with constants: a value above them all.

    With `falling`, for each that is never raised instead: a value below them all.
    """
    parts = [part for _, part in all_parts(book)]
    marks, barred = _comparisons(book, parts)
    barred.update(thing.name for part in parts if isinstance(part, s.Lose | s.Stash) for thing in s.moved_by(part))
    barred.update(thing.name for group in book.groups for thing in group.limited_by)
    barred.update(stat_names(book))
    moved = set()
    for change in (part for part in parts if isinstance(part, s.Change)):
        is_step = change.operator == ("-=" if falling else "+=") and _is_gain(with_constants(change.value, book.params))
        if isinstance(change.counter, e.Initial) or not (is_step or change.operator == "="):
            barred.add(change.counter.name)
        elif is_step:
            moved.add(change.counter.name)
    found = {}
    for counter in book.counters:
        least = with_constants(counter.minimum, book.params)
        if counter.maximum is None and counter.name in moved and counter.name not in barred and marks[counter.name]:
            assert isinstance(least, e.Number)
            own = marks[counter.name]
            found[counter.name] = max(min(own) - 1, least.value) if falling else max(*own, least.value) + 1
    return found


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


def _comparisons(book: Book, parts: list[s.AnyPart]) -> tuple[dict[str, list[e.Rational]], set[str]]:
    """The constants with which each counter is compared, and the counters that are read in any other way."""
    marks: dict[str, list[e.Rational]] = defaultdict(list)
    read = [expr for part in parts for expr in s.expressions_of(part)] + [counter.start for counter in book.counters]
    pending, others = [with_constants(expr, book.params) for expr in read], set()
    for node in pending:
        inside = e.children(node)
        unfixed = [arg for arg in inside if not isinstance(arg, e.Number)]
        match node, unfixed:
            case e.Op(op), [e.Count(name)] if op in e.COMPARISONS:
                marks[name] += [arg.value for arg in inside if isinstance(arg, e.Number)]
            case e.Count(name) | e.Initial(name), _:
                others.add(name)
            case _:
                pending += unfixed
    return marks, others


def _is_gain(amount: e.Expr) -> bool:
    if isinstance(amount, e.Op):
        return amount.op in ("+", "*") and all(map(_is_gain, amount.args))
    return amount.value >= 0 if isinstance(amount, e.Number) else isinstance(amount, e.Dice | e.Flag)
