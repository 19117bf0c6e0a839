"""Solves heroes a grid at a time."""

from collections.abc import Collection, Sequence

from gamebook.engine.machine import Place
from gamebook.engine.odds.contract import Hero, Reader
from gamebook.engine.odds.grid.blocks import Segments
from gamebook.engine.odds.grid.layout import Layout
from gamebook.engine.odds.grid.nodes import Nodes
from gamebook.engine.odds.grid.recipes import Recipes
from gamebook.engine.odds.grid.solution import GridSolution
from gamebook.engine.odds.grid.tables import PLAIN, TOLLED, Keeps, Tables

_BYTES_A_SPOT = 1_500


class GridSolver:
    """Raises UnsuitedError where a Solver would raise LimitError."""

    def __init__(self, layout: Layout, reader: Reader, memory_bytes: int) -> None:
        self._layout, self._memory = layout, memory_bytes * 7 // 8
        self._nodes = Nodes(Segments(layout, reader), memory_bytes // _BYTES_A_SPOT)
        self._recipes = Recipes(layout)

    def groups(self, heroes: Sequence[Hero]) -> list[list[Hero]]:
        """Heroes who start in one cell have one grid, and many rows in common."""
        lots: dict[object, list[Hero]] = {}
        for hero in heroes:
            counters = next(iter(hero.starts))[2]
            lots.setdefault(tuple(counters[slot] for slot in self._layout.axes[::-1]), []).append(hero)
        return list(lots.values())

    def wins(self, heroes: Sequence[Hero]) -> list[float]:
        found = {}
        for lot in self.groups(heroes):
            starts = [place for hero in lot for place in hero.starts]
            tables = Tables(self._nodes, self._recipes, starts, PLAIN, self._memory, keeps=lambda node: False)
            for hero in lot:
                found[id(hero)] = sum(float(share) * tables.worth(place) for place, share in hero.starts.items())
            del tables  # before the next takes its memory
        return [min(1.0, found[id(hero)]) for hero in heroes]

    def solve(self, hero: Hero) -> GridSolution:
        def lay_out(starts: Collection[Place], keeps: Keeps) -> Tables:
            return Tables(self._nodes, self._recipes, starts, TOLLED, self._memory, keeps)

        return GridSolution(self._layout, hero.starts, lay_out, lambda: self.wins([hero])[0])
