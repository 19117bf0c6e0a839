"""Solves heroes a grid at a time."""

import gc
from collections.abc import Collection, Sequence

from gamebook.engine.machine import MachineState
from gamebook.engine.odds.contract import Hero, Reader
from gamebook.engine.odds.grid.blocks import Segments
from gamebook.engine.odds.grid.kits import Kit
from gamebook.engine.odds.grid.layout import Layout
from gamebook.engine.odds.grid.nodes import Nodes
from gamebook.engine.odds.grid.recipes import MOST_KITS, Recipes
from gamebook.engine.odds.grid.solution import GridSolution
from gamebook.engine.odds.grid.tables import PLAIN, TOLLED, Keeps, Tables
from gamebook.model.expressions import Rational

_BYTES_A_SPOT = 1_500


class GridSolver:
    """Raises UnsuitedError where a Solver would raise LimitError."""

    def __init__(self, layout: Layout, reader: Reader, memory_bytes: int) -> None:
        self._layout, self._memory = layout, memory_bytes * 7 // 8
        self._nodes = Nodes(Segments(layout, reader), memory_bytes // _BYTES_A_SPOT)
        self._recipes = Recipes(layout)
        self._last_kit: Kit | None = None

    def groups(self, heroes: Sequence[Hero]) -> list[list[Hero]]:
        """Heroes who start in one cell have one grid and share rows. Lots with the same kit come together."""
        lots: dict[tuple[Rational, ...], list[Hero]] = {}
        for hero in heroes:
            counters = next(iter(hero.starts))[2]
            lots.setdefault(tuple(counters[slot] for slot in self._layout.axes), []).append(hero)
        return sorted(lots.values(), key=lambda lot: self._kit_of(lot[0]))

    def wins(self, heroes: Sequence[Hero]) -> list[float]:
        found = {}
        for lot in self.groups(heroes):
            starts = [place for hero in lot for place in hero.starts]
            tables = Tables(
                self._nodes, self._recipes_for(lot[0]), starts, PLAIN, self._memory, keeps=lambda node: False
            )
            for hero in lot:
                found[id(hero)] = sum(float(share) * tables.worth(place) for place, share in hero.starts.items())
            del tables  # before the next takes its memory
        return [min(1.0, found[id(hero)]) for hero in heroes]

    def solve(self, hero: Hero) -> GridSolution:
        def lay_out(starts: Collection[MachineState], keeps: Keeps) -> Tables:
            return Tables(self._nodes, self._recipes_for(hero), starts, TOLLED, self._memory, keeps)

        return GridSolution(self._layout, hero.starts, lay_out, lambda: self.wins([hero])[0])

    def _kit_of(self, hero: Hero) -> Kit:
        return self._recipes.kits.only(next(iter(hero.starts))[1:], self._layout.kit)

    def _recipes_for(self, hero: Hero) -> Recipes:
        """Those of earlier heroes are kept while they are few, or of use; otherwise their kits would pile up."""
        kit = self._kit_of(hero)
        if kit != self._last_kit and len(self._recipes.columns) > MOST_KITS // 10:
            self._recipes = Recipes(self._layout)
            gc.collect()  # their caches are cycles
        self._last_kit = kit
        return self._recipes
