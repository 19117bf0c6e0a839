"""A finite range for every counter, which PRISM demands.

`Bounds` ignores the order of steps, so it finds no end to `gold += 5`. Here spans flow along the steps. Where a loop
still seems to raise a counter for ever, plays are told apart by what may stop it, such as a potion that is drunk once.
"""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from heapq import heappop, heappush

from gamebook import limits
from gamebook.engine.flow import Flow
from gamebook.engine.intervals import Bounds
from gamebook.errors import LimitError, Problem
from gamebook.model import expressions as e
from gamebook.render.prism.names import spoken
from gamebook.render.prism.spans import LARGEST, Span, span
from gamebook.rules.steps import Assign, Mark, Throw

Sheet = dict[str, Span]
_PATIENCE = 40
_CASES, _CASES_A_STEP = 60_000, 8
_ANY = Span(-math.inf, math.inf, 0)


@dataclass(frozen=True)
class Ranges:
    """What the counters can hold while they matter, and each (step, exit) that a play may take."""

    counters: Sheet
    ways: set[tuple[int, int]]

    @property
    def loose(self) -> list[str]:
        return [name for name, held in self.counters.items() if not held.fits]


def find_ranges(flow: Flow) -> Ranges:
    bounds = Bounds(flow.program)
    ranges = _Survey(flow, bounds, 0).run()
    assert ranges
    if not ranges.loose:
        return ranges
    rising = _rising(flow, bounds, ranges.loose)
    loose = sum(flow.formulas.counter_bit(flow.program.slots[name]) for name in ranges.loose)
    brakes = _brakes(flow, rising)
    for apart in dict.fromkeys((brakes & ~loose, flow.with_sources(brakes | loose), flow.formulas.everything)):
        if closer := _Survey(flow, bounds, apart).run():
            ranges = closer
            if not ranges.loose:
                return ranges
    raise LimitError(*[_complaint(flow, name, ranges.counters[name]) for name in ranges.loose])


def _complaint(flow: Flow, name: str, held: Span) -> Problem:
    program, called = flow.program, spoken(name)
    changes = [step for step in program.steps if isinstance(step, Assign) and step.slot == program.slots[name]]
    line = max((step.source.line for step in changes if step.source), default=0)
    if not held.is_bounded:
        why, fix = f"no bound was found for {called}", "give the counter a max, or cap the value with min()"
    elif held.scale != 1:
        why, fix = f"{called} holds fractions that cannot be scaled to whole numbers", "round it with floor() or ceil()"
    else:
        why, fix = f"{called} may pass {LARGEST:,}", "give the counter a lower max"
    return Problem(
        f"PRISM needs a range of whole numbers for each counter, and {why}", program.book.file, line, fix=fix
    )


def _rising(flow: Flow, bounds: Bounds, loose: list[str]) -> list[int]:
    """The steps that take a loose counter further out, with nothing to clamp it."""
    names, found = list(flow.program.slots), []
    for index, step in enumerate(flow.program.steps):
        if isinstance(step, Assign) and names[step.slot] in loose:
            alone = span(step.value, dict.fromkeys(names, Span(1, 1)) | {names[step.slot]: _ANY})
            change = bounds.change(step)
            if (alone.high == math.inf and change.high > 0) or (alone.low == -math.inf and change.low < 0):
                found.append(index)
    return found


def _brakes(flow: Flow, rising: list[int]) -> int:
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


class _Survey:
    """One sheet of spans for each case: a step, and the values there of the variables that are kept `apart`."""

    def __init__(self, flow: Flow, bounds: Bounds, apart: int) -> None:
        self.flow, self.program, self.bounds, self.apart = flow, flow.program, bounds, apart
        self.names = list(flow.program.slots)
        self.counters_in = cache(lambda mask: [self.names[slot] for slot in flow.formulas.slots_in(mask)])

    def run(self) -> Ranges | None:
        """None if there are too many cases."""
        flow, program = self.flow, self.program
        rank = {index: -place for place, index in enumerate(flow.order)}
        numbers: dict[tuple[int, int, tuple[Span, ...]], int] = {}
        sheets: dict[int, Sheet] = {}
        growths: Counter[tuple[int, str]] = Counter()
        pending: list[tuple[int, int, int, int]] = []
        queued, ways = set(), set()

        def arrive(index: int, flags: int, sheet: Sheet) -> None:
            kept = flow.live[index] & self.apart
            key = index, flags & kept, tuple([sheet[name] for name in self.counters_in(kept)])
            case = numbers.setdefault(key, len(numbers))
            old, new = sheets.get(case), {name: sheet[name] for name in self.counters_in(flow.live[index])}
            for name, was in old.items() if old else ():
                new[name] = was if was == new[name] else was.hull(new[name])
                if new[name] != was:
                    growths[case, name] += 1
                    if growths[case, name] > _PATIENCE:
                        new[name] = self._widened(name, was, new[name])
            sheets[case] = new
            if new != old and case not in queued:
                queued.add(case)
                heappush(pending, (rank[index], case, index, flags & kept))

        arrive(program.start, 0, dict.fromkeys(self.names, Span(0, 0)))
        while pending:
            _, case, index, flags = heappop(pending)
            queued.remove(case)
            for way, after, sheet in self._moves(index, flags, sheets[case]):
                ways.add((index, way))
                arrive(program.steps[index].exits[way], after, sheet)
            if len(numbers) > _CASES + _CASES_A_STEP * len(program.steps):
                return None
        held: Sheet = {}
        for name, found in {pair for sheet in sheets.values() for pair in sheet.items()}:
            held[name] = found.hull(held.get(name, found))
        return Ranges({name: held[name] for name in self.names if name in held}, ways)

    def _widened(self, name: str, old: Span, new: Span) -> Span:
        low, high, _ = self.bounds.slots[self.program.slots[name]]
        return Span(
            old.low if new.low == old.low else min(low, new.low),
            old.high if new.high == old.high else max(high, new.high),
            old.scale if new.scale == old.scale else 0,
        )

    def _moves(self, index: int, flags: int, sheet: Sheet) -> Iterator[tuple[int, int, Sheet]]:
        step = self.program.steps[index]
        if isinstance(step, Mark):
            yield 0, flags & ~step.lose | step.gain, sheet
        elif isinstance(step, Assign | Throw) and self.flow.live[step.exits[0]] & self._bit(step):
            for value in self._values(step, flags, sheet):
                yield 0, flags, sheet | {self.names[step.slot]: value}
        else:
            for way, guard in enumerate(self.flow.guards[index]):
                if len(step.exits) == 1 or self._span(guard, flags, sheet).high:
                    yield way, flags, sheet

    def _values(self, step: Assign | Throw, flags: int, sheet: Sheet) -> list[Span]:
        if isinstance(step, Assign):
            return [self._span(step.value, flags, sheet).tamed()]
        most = step.count * int(max(1, min(self._span(step.sides, flags, sheet).high, limits.DIE_SIDES)))
        if self.apart & self._bit(step):
            return [Span(total, total) for total in range(step.count, most + 1)]
        return [Span(step.count, most)]

    def _bit(self, step: Assign | Throw) -> int:
        return self.flow.formulas.counter_bit(step.slot)

    def _span(self, expr: e.Expr, flags: int, sheet: Sheet) -> Span:
        def known(leaf: e.Expr) -> e.Expr:
            bit = self.program.flags[leaf.name] if isinstance(leaf, e.Flag) else 0
            return e.Number(int(flags & bit > 0)) if bit & self.apart else leaf

        return span(e.substitute(expr, known) if self.apart else expr, sheet)
