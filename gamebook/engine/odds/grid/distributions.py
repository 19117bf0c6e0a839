"""The forward pass: propagates the probability of each state along the book, under the reader's policy."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from heapq import heappop, heappush
from itertools import chain
from typing import NamedTuple

import numpy as np

from gamebook.engine.odds.contract import Chance, Traffic
from gamebook.engine.odds.grid.forms import Row
from gamebook.engine.odds.grid.layout import OutgrownError, UnsuitedError
from gamebook.engine.odds.grid.operands import Operand
from gamebook.engine.odds.grid.tables import RowKey, Tables
from gamebook.engine.odds.grid.visits import Visit
from gamebook.model.expressions import Rational
from gamebook.rules import dice
from gamebook.rules.steps import Assign, Enter, Step, Stop, Throw

_MOST_VISITS, _MOST_WAITING = 60_000, 2_000
_MOST_CELLS = 2_000_000_000
_MANY_ITERATIONS, _MOST_ITERATIONS, _NEGLIGIBLE = 50, 1_000, 1e-18


class Distribution(NamedTuple):
    """Probability mass over the cells: a row for each number of sections read so far, from `least` up."""

    least: int
    rows: Row

    def plus(self, other: "Distribution") -> "Distribution":
        least = min(self.least, other.least)
        rows = np.zeros((max(some.least + len(some.rows) for some in (self, other)) - least, self.rows.shape[1]))
        for some in (self, other):
            rows[some.least - least :][: len(some.rows)] += some.rows
        return Distribution(least, rows)


class ForwardWalk:
    """Propagates distributions in topological order. `is_cut` once negligible mass in a loop of sections is dropped."""

    def __init__(self, tables: Tables, visit: Callable[[RowKey], Visit]) -> None:
        self.tables, self.visit, self.layout = tables, visit, tables.cells.layout
        self.is_cut = False

    def arrivals(
        self, starts: dict[RowKey, Distribution], goes_on: Callable[[Step], bool]
    ) -> Iterator[tuple[RowKey, Distribution]]:
        """Yield the mass that arrives at each key after the starts; in a loop, once for each iteration."""
        steps, ranks, places = self.layout.program.steps, self.layout.ranks, self.layout.places
        waiting, cells = dict(starts), 0
        queue = sorted((ranks[key.step], 0, places[key.step], key) for key in starts)
        for _ in range(_MOST_VISITS):
            if not queue:
                return
            rank, iteration, place, key = heappop(queue)
            if iteration > _MOST_ITERATIONS:
                raise UnsuitedError
            mass, visit = waiting.pop(key), self.visit(key)
            cells += mass.rows.size * visit.bound.plan.points
            if cells > _MOST_CELLS or len(waiting) > _MOST_WAITING:
                break
            for after, rows in zip(visit.exits, visit.carry(mass.rows), strict=True):
                [used] = np.nonzero(rows.any(axis=1))
                if not len(used):
                    continue
                least = mass.least + isinstance(steps[key.step], Enter) + used[0]
                more = Distribution(least, rows[used[0] : used[-1] + 1])
                if iteration > _MANY_ITERATIONS and ranks[after.step] == rank and rows.sum() < _NEGLIGIBLE:
                    self.is_cut |= after.step in self.layout.looping  # a fight's rounds add nothing to the length
                    continue
                yield after, more
                if after in waiting:
                    waiting[after] = waiting[after].plus(more)
                elif not isinstance(steps[after.step], Stop) and goes_on(steps[after.step]):
                    its_iteration = iteration + (places[after.step] <= place) if ranks[after.step] == rank else 0
                    waiting[after] = more
                    heappush(queue, (ranks[after.step], its_iteration, places[after.step], after))
        raise OutgrownError

    def traffic(self, starts: dict[RowKey, Distribution], noted: frozenset[int]) -> Traffic:
        flow = self.layout.flow
        passes: dict[int, float] = defaultdict(float)
        lengths: dict[int, float] = defaultdict(float)
        values: dict[tuple[int, int], dict[Rational, float]] = defaultdict(lambda: defaultdict(float))
        for key, mass in chain(starts.items(), self.arrivals(starts, lambda step: True)):
            step = flow.program.steps[key.step]
            if not isinstance(step, Enter | Stop) and key.step not in noted:
                continue
            row = mass.rows.sum(axis=0)
            passes[key.step] += float(row.sum())
            for slot, value, share in self._values(key, step, row):
                values[key.step, slot][value] += share
            if isinstance(step, Stop):
                for length, share in enumerate(mass.rows.sum(axis=1).tolist(), mass.least):
                    lengths[int(length)] += share
        # The explicit solver can say where a play that never stops loops.
        if abs(1 - sum(lengths.values())) > 1e-10:
            raise UnsuitedError
        known: dict[int, Chance] = {length: share for length, share in sorted(lengths.items()) if share}
        tallied = {key: dict[Rational, Chance](found) for key, found in values.items()}
        return Traffic(dict(passes), tallied, 0.0, known, None if self.is_cut else max(known))

    def _values(self, key: RowKey, step: Step, row: Row) -> Iterator[tuple[int, Rational, float]]:
        """Yield (slot, value, probability) for the watched counters at a stop, or for the counter that a step sets."""
        flow, operands = self.layout.flow, self.tables.nodes.segments.operands
        if isinstance(step, Stop):
            names = list(flow.program.slots)
            for slot in flow.formulas.slots_in(flow.watched):
                yield from ((slot, *some) for some in self._split(operands.counter(names[slot]), key, row))
        elif isinstance(step, Assign):
            yield from ((step.slot, *some) for some in self._split(operands.of(step.value, key.flags), key, row))
        elif isinstance(step, Throw):
            for sides, share in self._split(operands.of(step.sides, key.flags), key, row):
                yield from ((step.slot, n, share * float(p)) for n, p in dice.totals(step.count, int(sides)).items())

    def _split(self, operand: Operand, key: RowKey, row: Row) -> Iterator[tuple[Rational, float]]:
        values, which = self.tables.cells.values(operand, self.tables.binder.project(key.side, operand.reads))
        shares = np.bincount(which, row, len(values)).tolist()
        return ((value, share) for value, share in zip(values, shares, strict=True) if share)
