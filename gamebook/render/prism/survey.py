"""Lets spans flow along the steps until nothing changes."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from heapq import heappop, heappush

from gamebook.engine.static.dataflow import Dataflow
from gamebook.engine.static.intervals import Bounds
from gamebook.model import expressions as e
from gamebook.render.prism.spans import Span, span
from gamebook.rules.steps import Assign, Mark, Throw
from gamebook.support import limits

Sheet = dict[str, Span]
_PATIENCE = 40
_CASES, _CASES_A_STEP = 20_000, 8


@dataclass(frozen=True)
class Ranges:
    """What the counters can hold while they matter, and each (step, exit) that a play may take."""

    counters: Sheet
    ways: set[tuple[int, int]]

    @property
    def loose(self) -> list[str]:
        return [name for name, held in self.counters.items() if not held.fits]


class RangeAnalysis:
    """One sheet of spans for each case: a step, and the values there of the variables that are kept `apart`."""

    def __init__(self, flow: Dataflow, bounds: Bounds, apart: int) -> None:
        self.flow, self.program, self.bounds, self.apart = flow, flow.program, bounds, apart
        self.names = list(flow.program.slots)
        self.counters_in = cache(lambda mask: [self.names[slot] for slot in flow.formulas.slots_in(mask)])
        self.value_at = cache(lambda index: _guarded_value(flow, index))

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
            for value in self._values(index, step, flags, sheet):
                yield 0, flags, sheet | {self.names[step.slot]: value}
        else:
            for way, guard in enumerate(self.flow.guards[index]):
                if len(step.exits) == 1 or self._span(guard, flags, sheet).high:
                    yield way, flags, sheet

    def _values(self, index: int, step: Assign | Throw, flags: int, sheet: Sheet) -> list[Span]:
        if isinstance(step, Assign):
            return [self._span(self.value_at(index), flags, sheet).tamed()]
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


def _guarded_value(flow: Dataflow, index: int) -> e.Expr:
    """What a step assigns. Just after a test that x > 0, its x can be read as max(x, 0)."""
    step, before = flow.program.steps[index], flow.program.predecessors[index]
    assert isinstance(step, Assign)
    if len(before) == 1 and flow.program.steps[before[0]].exits.count(index) == 1:
        match flow.guards[before[0]][flow.program.steps[before[0]].exits.index(index)]:
            case e.Op(">" | ">=", (tested, e.Number() as least)):
                return _replaced(step.value, tested, e.Op("max", (tested, least)))
    return step.value


def _replaced(expr: e.Expr, old: e.Expr, new: e.Expr) -> e.Expr:
    if expr == old:
        return new
    return e.Op(expr.op, tuple(_replaced(arg, old, new) for arg in expr.args)) if isinstance(expr, e.Op) else expr
