"""Flow-sensitive interval analysis: what each counter can hold while it is live, and which exits can be taken."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import assert_never

from gamebook.engine.static.dataflow import Dataflow
from gamebook.engine.static.intervals import Bounds, Interval
from gamebook.engine.static.spans import Span, span
from gamebook.model import expressions as e
from gamebook.rules.steps import Assign, Begin, Branch, Contest, Decide, Enter, Mark, NoOp, Stop, Throw
from gamebook.support import limits
from gamebook.support.graphs import Worklist

Spans = dict[str, Span]
_WIDENING_DELAY = 40
_CASES, _CASES_A_STEP = 20_000, 8


@dataclass(frozen=True)
class Ranges:
    """What the counters can hold while they matter, and each (step, exit) that a play may take."""

    counters: Spans
    ways: set[tuple[int, int]]

    @property
    def loose(self) -> list[str]:
        return [name for name, held in self.counters.items() if not held.fits]


class RangeAnalysis:
    """Keeps spans for each case: a step and the values there of the `partition` variables (trace partitioning)."""

    def __init__(self, flow: Dataflow, bounds: Bounds, partition: int) -> None:
        self.flow, self.program, self.bounds, self.partition = flow, flow.program, bounds, partition
        self.names = list(flow.program.slots)
        self.counters_in = cache(lambda mask: [self.names[slot] for slot in flow.formulas.slots_in(mask)])
        self.value_at = cache(lambda index: _guarded_value(flow, index))

    def run(self) -> Ranges | None:
        """The ranges at the fixpoint, widened no further than `bounds`; None if there are too many cases."""
        flow, program = self.flow, self.program
        rank = {index: -place for place, index in enumerate(flow.order)}
        numbers: dict[tuple[int, int, tuple[Span, ...]], int] = {}
        by_case: dict[int, Spans] = {}
        growths: Counter[tuple[int, str]] = Counter()
        pending, ways = Worklist[tuple[int, int, int]](lambda queued: rank[queued[1]]), set()

        def arrive(index: int, flags: int, spans: Spans) -> None:
            kept = flow.live[index] & self.partition
            key = index, flags & kept, tuple([spans[name] for name in self.counters_in(kept)])
            case = numbers.setdefault(key, len(numbers))
            old, new = by_case.get(case), {name: spans[name] for name in self.counters_in(flow.live[index])}
            for name, was in old.items() if old else ():
                new[name] = was if was == new[name] else was.hull(new[name])
                if new[name] != was:
                    growths[case, name] += 1
                    if growths[case, name] > _WIDENING_DELAY:
                        new[name] = self._widened(name, was, new[name])
            by_case[case] = new
            if new != old:
                pending.add((case, index, flags & kept))

        arrive(program.start, 0, dict.fromkeys(self.names, Span(0, 0)))
        for case, index, flags in pending:
            for way, after, spans in self._moves(index, flags, by_case[case]):
                ways.add((index, way))
                arrive(program.steps[index].exits[way], after, spans)
            if len(numbers) > _CASES + _CASES_A_STEP * len(program.steps):
                return None
        held: Spans = {}
        for name, found in {pair for spans in by_case.values() for pair in spans.items()}:
            held[name] = found.hull(held.get(name, found))
        return Ranges({name: held[name] for name in self.names if name in held}, ways)

    def _widened(self, name: str, old: Span, new: Span) -> Span:
        wide = Interval(*old[:2]).widened_to(Interval(*new[:2]), *self.bounds.slots[self.program.slots[name]][:2])
        return Span(wide.low, wide.high, old.scale if new.scale == old.scale else 0)

    def _moves(self, index: int, flags: int, spans: Spans) -> Iterator[tuple[int, int, Spans]]:
        step = self.program.steps[index]
        if isinstance(step, Mark):
            yield 0, flags & ~step.lose | step.gain, spans
        elif isinstance(step, Assign | Throw) and self.flow.live[step.exits[0]] & self._bit(step):
            for value in self._values(index, step, flags, spans):
                yield 0, flags, spans | {self.names[step.slot]: value}
        elif isinstance(step, (Branch, Decide, Contest, Begin, Enter, NoOp, Stop, Assign, Throw)):
            for way, guard in enumerate(self.flow.guards[index]):
                if len(step.exits) == 1 or self._span(guard, flags, spans).high:
                    yield way, flags, spans
        else:
            assert_never(step)

    def _values(self, index: int, step: Assign | Throw, flags: int, spans: Spans) -> list[Span]:
        if isinstance(step, Assign):
            return [self._span(self.value_at(index), flags, spans).coarsened()]
        most = step.count * int(max(1, min(self._span(step.sides, flags, spans).high, limits.DIE_SIDES)))
        if self.partition & self._bit(step):
            return [Span(total, total) for total in range(step.count, most + 1)]
        return [Span(step.count, most)]

    def _bit(self, step: Assign | Throw) -> int:
        return self.flow.formulas.counter_bit(step.slot)

    def _span(self, expr: e.Expr, flags: int, spans: Spans) -> Span:
        def known(leaf: e.Expr) -> e.Expr:
            bit = self.program.flags[leaf.name] if isinstance(leaf, e.Flag) else 0
            return e.Number(int(flags & bit > 0)) if bit & self.partition else leaf

        return span(e.substitute(expr, known) if self.partition else expr, spans)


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
