"""Solves heroes a grid at a time."""

from collections.abc import Collection, Sequence
from functools import cached_property

import numpy as np

from gamebook.engine.machine import Place
from gamebook.engine.odds.contract import Hero, Reader
from gamebook.engine.odds.grid.blocks import Segments
from gamebook.engine.odds.grid.cells import Cells, Row
from gamebook.engine.odds.grid.layout import Layout, UnsuitedError
from gamebook.engine.odds.grid.nodes import FAULT, Nodes
from gamebook.engine.odds.grid.recipes import Recipes
from gamebook.engine.odds.grid.tables import PLAIN, Stakes, Tables, agenda

_BYTES_A_SPOT = 1_500


class GridSolver:
    """Raises UnsuitedError where a Solver would raise LimitError."""

    def __init__(self, layout: Layout, reader: Reader, memory_bytes: int) -> None:
        self.layout, self.memory_bytes = layout, memory_bytes
        self.segments, self.recipes = Segments(layout, reader), Recipes(layout)
        self.nodes = Nodes(self.segments, memory_bytes // _BYTES_A_SPOT)

    def groups(self, heroes: Sequence[Hero]) -> list[list[Hero]]:
        lots: dict[object, list[Hero]] = {}
        for hero in heroes:
            counters = next(iter(hero.starts))[2]
            lots.setdefault(tuple(counters[slot] for slot in reversed(self.layout.axes)), []).append(hero)
        return list(lots.values())

    def wins(self, heroes: Sequence[Hero]) -> list[float]:
        found = {}
        for lot in self.groups(heroes):
            tables = self.tables([place for hero in lot for place in hero.starts], PLAIN, self._space, None)
            for hero in lot:
                found[id(hero)] = sum(float(share) * self.worth(tables, place) for place, share in hero.starts.items())
        return [min(1.0, found[id(hero)]) for hero in heroes]

    def locate(self, place: Place) -> tuple[int, int]:
        """A state's node, and its kit's column."""
        node = self.nodes.at(*place[:2])
        if node == FAULT:
            raise UnsuitedError
        return node, self.recipes.column(self.recipes.kits.only(place[1:], self.nodes.all[node].live))

    def tables(self, starts: Collection[Place], stakes: Stakes, space: Row, done: dict[int, int] | None) -> Tables:
        """Holds the starts' rows; with `done`, which it fills in, every row on the way too."""
        wanted: dict[int, int] = {}
        for node, column in map(self.locate, starts):
            wanted[node] = wanted.get(node, 0) | 1 << column
        jobs = agenda(self.nodes, self.recipes, wanted, {} if done is None else done)
        sheets = [counters for _, _, counters in starts]
        forms = frozenset().union(*{wiring.forms for wiring in jobs.values()})
        ranges = self.layout.ranges(sheets, [*sheets, *self.recipes.kits_in(forms)])
        tables = Tables(self.nodes, Cells(self.layout, self.recipes, ranges), stakes, space)
        tables.fill(jobs, wanted if done is None else None)
        return tables

    def worth(self, tables: Tables, start: Place) -> float:
        cell = tables.cells.cell(start[2], self.layout.flow.live[start[0]])
        return float(tables.store.rows[tables.row(*self.locate(start)), cell])

    def new_space(self) -> Row:
        """Only the part that comes to be used takes up memory."""
        try:
            return np.zeros(self.memory_bytes * 3 // 4 // 8)
        except MemoryError:
            raise UnsuitedError from None

    @cached_property
    def _space(self) -> Row:
        return self.new_space()
