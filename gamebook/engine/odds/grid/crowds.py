"""Follows all of a hero's plays forwards at once, as rows of chances."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from heapq import heappop, heappush
from itertools import chain
from typing import NamedTuple

import numpy as np

from gamebook.engine.odds.contract import Chance, Traffic
from gamebook.engine.odds.grid.cells import Row
from gamebook.engine.odds.grid.layout import OutgrownError, UnsuitedError
from gamebook.engine.odds.grid.readings import Reading
from gamebook.engine.odds.grid.tables import Post, Tables
from gamebook.engine.odds.grid.visits import Visit
from gamebook.model.expressions import Rational
from gamebook.rules import dice
from gamebook.rules.steps import Assign, Enter, Step, Stop, Throw

_MOST_VISITS, _MOST_WAITING = 60_000, 2_000
_MOST_CELLS = 2_000_000_000
_MANY_LAPS, _MOST_LAPS, _CRUMB = 50, 1_000, 1e-18


class Crowd(NamedTuple):
    """A row for each number of sections read so far, from `least` up."""

    least: int
    rows: Row

    def with_(self, other: "Crowd") -> "Crowd":
        least = min(self.least, other.least)
        rows = np.zeros((max(some.least + len(some.rows) for some in (self, other)) - least, self.rows.shape[1]))
        for some in (self, other):
            rows[some.least - least :][: len(some.rows)] += some.rows
        return Crowd(least, rows)


class Walk:
    """`is_cut` once a loop has been left off, with too few readers still in it to change any figure."""

    def __init__(self, tables: Tables, visit: Callable[[Post], Visit]) -> None:
        self.tables, self.visit, self.layout = tables, visit, tables.cells.layout
        self.is_cut = False

    def arrivals(self, starts: dict[Post, Crowd], goes_on: Callable[[Step], bool]) -> Iterator[tuple[Post, Crowd]]:
        """Each crowd that comes to a post, the starts aside. A post in a loop comes more than once."""
        steps, ranks, places = self.layout.program.steps, self.layout.ranks, self.layout.places
        waiting, cells = dict(starts), 0
        queue = sorted((ranks[post.step], 0, places[post.step], post) for post in starts)
        for _ in range(_MOST_VISITS):
            if not queue:
                return
            rank, lap, place, post = heappop(queue)
            if lap > _MOST_LAPS:
                raise UnsuitedError
            crowd, visit = waiting.pop(post), self.visit(post)
            if (cells := cells + crowd.rows.size * visit.recipe.plan.points) > _MOST_CELLS or len(
                waiting
            ) > _MOST_WAITING:
                break
            for after, rows in zip(visit.exits, visit.carry(crowd.rows), strict=True):
                [used] = np.nonzero(rows.any(axis=1))
                if not len(used):
                    continue
                more = Crowd(crowd.least + isinstance(steps[post.step], Enter) + used[0], rows[used[0] : used[-1] + 1])
                if lap > _MANY_LAPS and ranks[after.step] == rank and rows.sum() < _CRUMB:
                    self.is_cut = True
                    continue
                yield after, more
                if after in waiting:
                    waiting[after] = waiting[after].with_(more)
                elif not isinstance(steps[after.step], Stop) and goes_on(steps[after.step]):
                    its_lap = lap + (places[after.step] <= place) if ranks[after.step] == rank else 0
                    waiting[after] = more
                    heappush(queue, (ranks[after.step], its_lap, places[after.step], after))
        raise OutgrownError

    def traffic(self, starts: dict[Post, Crowd], noted: frozenset[int]) -> Traffic:
        flow = self.layout.flow
        passes: dict[int, float] = defaultdict(float)
        lengths: dict[int, float] = defaultdict(float)
        values: dict[tuple[int, int], dict[Rational, float]] = defaultdict(lambda: defaultdict(float))
        for post, crowd in chain(starts.items(), self.arrivals(starts, lambda step: True)):
            step = flow.program.steps[post.step]
            if not isinstance(step, Enter | Stop) and post.step not in noted:
                continue
            row = crowd.rows.sum(axis=0)
            passes[post.step] += float(row.sum())
            for slot, value, share in self._values(post, step, row):
                values[post.step, slot][value] += share
            for length, share in enumerate(
                crowd.rows.sum(axis=1).tolist() if isinstance(step, Stop) else (), crowd.least
            ):
                lengths[int(length)] += share
        # The explicit solver can say where a play that never stops goes round.
        if abs(1 - sum(lengths.values())) > 1e-10:
            raise UnsuitedError
        known: dict[int, Chance] = {length: share for length, share in sorted(lengths.items()) if share}
        tallied = {key: dict[Rational, Chance](found) for key, found in values.items()}
        return Traffic(dict(passes), tallied, 0.0, known, None if self.is_cut else max(known))

    def _values(self, post: Post, step: Step, row: Row) -> Iterator[tuple[int, Rational, float]]:
        """What the watched counters hold at a stop, or what a step sets its counter to."""
        flow, readings = self.layout.flow, self.tables.nodes.segments.readings
        if isinstance(step, Stop):
            names = list(flow.program.slots)
            for slot in flow.formulas.slots_in(flow.watched):
                yield from ((slot, *some) for some in self._split(readings.counter(names[slot]), post, row))
        elif isinstance(step, Assign):
            yield from ((step.slot, *some) for some in self._split(readings.of(step.value, post.flags), post, row))
        elif isinstance(step, Throw):
            for sides, share in self._split(readings.of(step.sides, post.flags), post, row):
                yield from ((step.slot, n, share * float(p)) for n, p in dice.totals(step.count, int(sides)).items())

    def _split(self, reading: Reading, post: Post, row: Row) -> Iterator[tuple[Rational, float]]:
        values, which = self.tables.cells.values(reading, self.tables.recipes.kits.only(post.kit, reading.reads))
        shares = np.bincount(which, row, len(values)).tolist()
        return ((value, share) for value, share in zip(values, shares, strict=True) if share)
