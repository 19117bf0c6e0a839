"""A finite range for every counter, which PRISM demands.

`Bounds` ignores the order of steps, so it finds no end to `gold += 5`; `RangeAnalysis` does. Where a loop still seems
to raise a counter for ever, the analysis is partitioned by what may stop it, such as a potion that is drunk once.
"""

import math

from gamebook.engine.static.dataflow import Dataflow
from gamebook.engine.static.intervals import Bounds
from gamebook.engine.static.ranges import RangeAnalysis, Ranges
from gamebook.engine.static.spans import LARGEST, Span, span
from gamebook.model.book import problem_at
from gamebook.render.prism.names import display_name
from gamebook.rules.steps import Assign, Mark
from gamebook.support.errors import LimitError, Problem

_ANY = Span(-math.inf, math.inf, 0)


def find_ranges(flow: Dataflow) -> Ranges:
    bounds = Bounds(flow.program)
    ranges = RangeAnalysis(flow, bounds, 0).run()
    assert ranges
    if not ranges.loose:
        return ranges
    rising = _rising(flow, bounds, ranges.loose)
    loose = sum(flow.formulas.counter_bit(flow.program.slots[name]) for name in ranges.loose)
    guards = _loop_guards(flow, rising)
    for partition in dict.fromkeys(
        (guards & ~loose, flow.dependency_closure(guards | loose), flow.formulas.everything)
    ):
        if not (closer := RangeAnalysis(flow, bounds, partition).run()):
            break
        ranges = closer
        if not ranges.loose:
            return ranges
    raise LimitError(*[_range_problem(flow, name, ranges.counters[name]) for name in ranges.loose])


def _range_problem(flow: Dataflow, name: str, held: Span) -> Problem:
    program, called = flow.program, display_name(name)
    changes = [step for step in program.steps if isinstance(step, Assign) and step.slot == program.slots[name]]
    last = max((step.source for step in changes if step.source), key=lambda part: part.line, default=None)
    if not held.is_bounded:
        why, fix = f"no bound was found for {called}", "give the counter a max, or cap the value with min()"
    elif held.scale != 1:
        why, fix = f"{called} holds fractions that cannot be scaled to whole numbers", "round it with floor() or ceil()"
    else:
        why, fix = f"{called} may pass {LARGEST:,}", "give the counter a lower max"
    message = f"PRISM needs a range of whole numbers for each counter, and {why}"
    return problem_at(program.book, last, message, fix)


def _rising(flow: Dataflow, bounds: Bounds, loose: list[str]) -> list[int]:
    """The steps that take a loose counter further out, with nothing to clamp it."""
    names, found = list(flow.program.slots), []
    for index, step in enumerate(flow.program.steps):
        if isinstance(step, Assign) and names[step.slot] in loose:
            alone = span(step.value, dict.fromkeys(names, Span(1, 1)) | {names[step.slot]: _ANY})
            change = bounds.change(step)
            if (alone.high == math.inf and change.high > 0) or (alone.low == -math.inf and change.low < 0):
                found.append(index)
    return found


def _loop_guards(flow: Dataflow, rising: list[int]) -> int:
    """The variables that may keep these steps from coming round again: those tested on the way, or marked nearby."""
    steps, before, mask = flow.program.steps, flow.program.predecessors, 0
    for index in rising:
        passed = set()
        while len(before[index]) == 1 and index not in passed:
            passed.add(index)
            later, index = index, before[index][0]
            mask |= flow.formulas.reads(flow.guards[index][steps[index].exits.index(later)])
    sections = {steps[index].section for index in rising} - {None}
    for step in steps:
        if isinstance(step, Mark) and step.section in sections:
            mask |= step.gain | step.lose
    return mask
