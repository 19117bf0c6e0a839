"""The grid solver's entry point: it solves heroes a grid at a time."""

import gc
from collections.abc import Collection, Sequence

from gamebook.engine.machine import MachineState
from gamebook.engine.odds.contract import Hero, Reader
from gamebook.engine.odds.grid.binding import MOST_COLUMNS, Binder
from gamebook.engine.odds.grid.blocks import Segments
from gamebook.engine.odds.grid.layout import Layout
from gamebook.engine.odds.grid.nodes import NodeGraph
from gamebook.engine.odds.grid.side_states import SideState
from gamebook.engine.odds.grid.solution import GridSolution
from gamebook.engine.odds.grid.tables import DISCOUNTED, UNDISCOUNTED, Keeps, Tables
from gamebook.model.expressions import Rational


class GridSolver:
    """A `Solver` by value iteration, except that it raises UnsuitedError in place of LimitError."""

    def __init__(self, layout: Layout, reader: Reader, memory_bytes: int, nodes: NodeGraph | None = None) -> None:
        self._layout, self._memory = layout, memory_bytes * 7 // 8
        self._nodes = nodes or NodeGraph(Segments(layout, reader), memory_bytes)
        self._binder = Binder(layout)
        self._last_side: SideState | None = None
        self.is_proved = True

    def groups(self, heroes: Sequence[Hero]) -> list[list[Hero]]:
        """The heroes grouped by starting cell, since those share a grid and rows; sorted by side state."""
        groups: dict[tuple[Rational, ...], list[Hero]] = {}
        for hero in heroes:
            counters = next(iter(hero.starts))[2]
            groups.setdefault(tuple(counters[slot] for slot in self._layout.axes), []).append(hero)
        return sorted(groups.values(), key=lambda group: self._side_of(group[0]))

    def wins(self, heroes: Sequence[Hero]) -> list[float]:
        found = {}
        for group in self.groups(heroes):
            starts = [state for hero in group for state in hero.starts]
            tables = Tables(
                self._nodes, self._binder_for(group[0]), starts, UNDISCOUNTED, self._memory, lambda _: False
            )
            for hero in group:
                found[id(hero)] = sum(float(share) * tables.value(state) for state, share in hero.starts.items())
            self.is_proved &= tables.loops.is_proved
            del tables  # before the next takes its memory
        return [min(1.0, found[id(hero)]) for hero in heroes]

    def solve(self, hero: Hero) -> GridSolution:
        def lay_out(starts: Collection[MachineState], keeps: Keeps) -> Tables:
            return Tables(self._nodes, self._binder_for(hero), starts, DISCOUNTED, self._memory, keeps)

        return GridSolution(self._layout, hero.starts, lay_out, lambda: self.wins([hero])[0])

    def _side_of(self, hero: Hero) -> SideState:
        return self._binder.project(next(iter(hero.starts))[1:], self._layout.side)

    def _binder_for(self, hero: Hero) -> Binder:
        """The binder so far; or a new one, if it has many columns and this hero has another side state."""
        side = self._side_of(hero)
        if side != self._last_side and len(self._binder.columns) > MOST_COLUMNS // 10:
            self._binder = Binder(self._layout)
            gc.collect()  # their caches are cycles
        self._last_side = side
        return self._binder
