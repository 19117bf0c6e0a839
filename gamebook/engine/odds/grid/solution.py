"""One hero's solved game: the values and the policy, and forward passes under that policy."""

import gc
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from fractions import Fraction
from functools import cached_property, lru_cache

import numpy as np

from gamebook.engine.machine import Machine, MachineState
from gamebook.engine.odds.contract import Chance, Traffic
from gamebook.engine.odds.grid.blocks import Segments
from gamebook.engine.odds.grid.distributions import Distribution, ForwardWalk
from gamebook.engine.odds.grid.layout import Layout
from gamebook.engine.odds.grid.section_values import section_values
from gamebook.engine.odds.grid.tables import DISCOUNTED, Keeps, RowKey, Tables
from gamebook.engine.odds.grid.visits import Visit
from gamebook.rules.steps import Enter, Stop

Occupancy = dict[RowKey, Distribution]
_CELLS_REMEMBERED = 4_000_000


class GridSolution:
    """The grid's `Solution`. `lay_out` computes the tables for some starts, and `plain_win` the undiscounted odds."""

    def __init__(
        self,
        layout: Layout,
        starts: Mapping[MachineState, Fraction],
        lay_out: Callable[[Collection[MachineState], Keeps], Tables],
        plain_win: Callable[[], float],
    ) -> None:
        self._layout, self._starts, self._lay_out, self._plain_win = layout, starts, lay_out, plain_win
        self._machine = Machine(layout.flow)
        self._visit = lru_cache(_CELLS_REMEMBERED // max(int(layout.cells), 500))(self._make_visit)
        self._beyond: GridSolution | None = None

    @cached_property
    def _tables(self) -> Tables:
        return self._lay_out(self._starts, lambda node: node.is_costly)

    @cached_property
    def win(self) -> Chance:
        return self._plain_win()

    @property
    def may_be_slow(self) -> bool:
        """Whether plays may stay in a loop for too long to follow them lap by lap."""
        for start in self._starts:
            self._tables.value(start)
        return self._tables.loops.has_equations

    def value(self, state: MachineState) -> Chance:
        if isinstance(stop := self._layout.program.steps[state[0]], Stop):
            return float(stop.outcome == "win")
        solution, cell = self._holding(state)
        return _chance(solution._visit(self._tables.row_key(state)).policy.value[cell])

    def choose(self, state: MachineState) -> int:
        ways = [move[0] for move in self._machine.moves(*state)]
        if len(ways) == 1:
            return ways[0]
        solution, cell = self._holding(state)
        way = int(solution._visit(self._tables.row_key(state)).policy.ways[0, cell])
        return way if way in ways else ways[0]  # where no play can stop, all are worth nothing, open or not

    def traffic(self, noted: Collection[int] = ()) -> Traffic:
        cuts = frozenset(noted)
        return ForwardWalk(self._tables, lambda key: self._visit(key, cuts)).traffic(self._first_occupancy(), cuts)

    def section_values(self) -> dict[str, Chance]:
        segments = self._tables.nodes.segments
        anywhere = segments if segments.reader == "best" else Segments(self._layout, "best")
        starts = {key: mass.rows[0] > 0 for key, mass in self._first_occupancy().items()}
        found = section_values(self._tables, anywhere, starts)
        gc.collect()  # its caches are cycles
        return {section: _chance(found[section]) for section in self._layout.program.entries if section in found}

    def onward(self, occupancy: Occupancy | None) -> tuple[dict[str, Occupancy], Chance]:
        steps, starts = self._layout.program.steps, occupancy or self._first_occupancy()
        there = {} if occupancy else {at: starts[at] for at in starts if isinstance(steps[at.step], Enter | Stop)}
        moving = {key: mass for key, mass in starts.items() if key not in there}
        arrivals = ForwardWalk(self._tables, self._visit).arrivals(moving, lambda step: not isinstance(step, Enter))
        occupancies: dict[str, Occupancy] = defaultdict(dict)
        won = 0.0
        for key, mass in (*there.items(), *arrivals):
            if isinstance(step := steps[key.step], Stop):
                won += float(mass.rows.sum()) * (step.outcome == "win")
            elif isinstance(step, Enter):
                its = occupancies[step.section or ""]
                its[key] = its[key].plus(mass) if key in its else mass
        return dict(occupancies), won

    def win_from(self, occupancy: Occupancy) -> Chance:
        rows = self._tables.rows.store.rows
        return _chance(sum((mass.rows * rows[self._tables.row_at(key)]).sum() for key, mass in occupancy.items()))

    def _make_visit(self, key: RowKey, noted: frozenset[int] = frozenset()) -> Visit:
        return Visit(self._tables, self._tables.nodes.segments.at(key.step, key.flags, noted), key)

    def _first_occupancy(self) -> Occupancy:
        occupancy: Occupancy = defaultdict(lambda: Distribution(0, np.zeros((1, self._tables.cells.size))))
        for state, share in self._starts.items():
            occupancy[self._tables.row_key(state)].rows[0, self._tables.cells.cell(state)] += float(share)
        return dict(occupancy)

    def _holding(self, state: MachineState) -> "tuple[GridSolution, int]":
        """A solution whose grid has this state, and its cell. No play of the hero's leaves the first grid."""
        for solution in filter(None, (self, self._beyond)):
            if (cell := solution._tables.cells.cell(state)) is not None:
                return solution, cell
        self._beyond = None  # its memory is needed for the next
        self._beyond = GridSolution(self._layout, {state: Fraction(1)}, self._lay_out, self._plain_win)
        return self._beyond._holding(state)


def _chance(value: float) -> float:
    return min(1.0, float(value)) if value > 2 * DISCOUNTED.loss else 0.0
