"""For each section, the best chance over the states in which any play can enter it."""

from collections import defaultdict
from functools import cache

import numpy as np
from numpy.typing import NDArray

from gamebook.engine.odds.grid.binding import BoundPlan
from gamebook.engine.odds.grid.blocks import Block, Location, Segments
from gamebook.engine.odds.grid.side_states import SideState
from gamebook.engine.odds.grid.tables import RowKey, Tables
from gamebook.engine.odds.grid.visits import reach
from gamebook.rules.steps import Enter, Stop
from gamebook.support.graphs import Worklist

# The side states with which a location is reached, each with its cells as a bit set. Many locations share one.
Reach = frozenset[tuple[SideState, int]]
_NOWHERE: Reach = frozenset()


class SectionValues:
    """Forward reachability over the cells. `segments` must be the best reader's, who may take any way."""

    def __init__(self, tables: Tables, segments: Segments) -> None:
        self.tables, self.segments, self.cells, self.layout = tables, segments, tables.cells, segments.layout
        self._shared: dict[Reach, Reach] = {}
        self._union, self._onward = cache(self._unite), cache(self._carry)
        self._cells_onward, self._columns = cache(self._carry_cells), cache(self._list_columns)
        self._highest: dict[tuple[int, int], float] = {}  # by a row's stamp and some of its cells
        self._of = cache(tables.binder.of)

    def from_(self, starts: dict[RowKey, NDArray[np.bool_]]) -> dict[str, float]:
        steps, nodes = self.layout.program.steps, self.tables.nodes
        entered: dict[int, set[tuple[str, Reach]]] = defaultdict(set)
        for (step, flags), found in self._reached(starts).items():
            if isinstance(steps[step], Enter):
                entered[nodes.at(step, flags)].add((steps[step].section or "", found))
        wanted: dict[int, int] = defaultdict(int)
        for node, ways_in in entered.items():
            for _, found in ways_in:
                wanted[node] |= self._columns(found, nodes.all[node].live)[2]
        best: dict[str, float] = defaultdict(float)
        for node in self.tables.each(wanted):
            for section, found in entered[node]:
                best[section] = max(best[section], self._best_of(node, found))
        return best

    def _reached(self, starts: dict[RowKey, NDArray[np.bool_]]) -> dict[Location, Reach]:
        layout, live = self.layout, self.layout.flow.live
        found: dict[Location, Reach] = {}
        fresh: dict[int, set[int]] = {}
        pending = Worklist[int](lambda step: layout.ranks[step] * len(layout.places) + layout.places[step])

        def arrive(step: int, flags: int, more: Reach) -> None:
            old = found.get((step, flags), _NOWHERE)
            if (new := self._union(old, more) if old else more) is not old:
                found[step, flags] = new
                pending.add(step)
                fresh.setdefault(step, set()).add(flags)

        for key, cells in starts.items():
            arrive(key.step, key.flags, self._share({key.side: _packed(cells)}))
        for step in pending:
            for flags in fresh.pop(step):
                if isinstance(layout.program.steps[step], Stop) or self.tables.nodes.is_losing(step, flags):
                    continue
                block, exits, untouched, _ = self.segments.at(step, flags)
                exits = [*exits, (step, flags)]  # the last is AGAIN
                lives = tuple([live[exit_] & layout.side for exit_, _ in exits])
                for (exit_, changed), more in zip(exits, self._onward(block, lives, found[step, flags]), strict=True):
                    if more:
                        arrive(exit_, flags & untouched & live[exit_] | changed, more)
        return found

    def _share(self, cells: dict[SideState, int]) -> Reach:
        found = frozenset(cells.items())
        return self._shared.setdefault(found, found)

    def _unite(self, one: Reach, other: Reach) -> Reach:
        cells = dict(one)
        for side, more in other:
            cells[side] = cells.get(side, 0) | more
        return self._share(cells)

    def _carry(self, block: Block, lives: tuple[int, ...], found: Reach) -> list[Reach]:
        binder = self.tables.binder
        onward: list[dict[SideState, int]] = [defaultdict(int) for _ in lives]
        for side, cells in found:
            bound, inputs = self._of(block, side)
            for (exit_, after), more in zip(inputs, self._cells_onward(bound, cells), strict=True):
                if more:
                    onward[exit_][binder.project(after, lives[exit_])] |= more
        return list(map(self._share, onward))

    def _carry_cells(self, bound: BoundPlan, cells: int) -> list[int]:
        return list(map(_packed, reach(self.cells, bound, self._unpacked(cells))))

    def _best_of(self, node: int, found: Reach) -> float:
        columns, cells, _ = self._columns(found, self.tables.nodes.all[node].live)
        store, rows = self.tables.store, self.tables.rows(node, columns)
        keys = list(zip(store.stamps[rows].tolist(), cells, strict=True))
        for row, key in zip(rows, keys, strict=True):
            if key not in self._highest:
                self._highest[key] = float((store.rows[row] * self._unpacked(key[1])).max())
        return max(map(self._highest.__getitem__, keys))

    def _list_columns(self, found: Reach, live: int) -> tuple[list[int], list[int], int]:
        """The columns, the cells reached in each, and a mask of the columns."""
        binder, cells = self.tables.binder, defaultdict[int, int](int)
        for side, some in found:
            cells[binder.column(binder.project(side, live))] |= some
        return list(cells), list(cells.values()), sum(1 << column for column in cells)

    def _unpacked(self, cells: int) -> NDArray[np.bool_]:
        data = np.frombuffer(cells.to_bytes(self.cells.size // 8 + 1), np.uint8)
        return np.unpackbits(data, count=self.cells.size).view(bool)


def _packed(cells: NDArray[np.bool_]) -> int:
    return int.from_bytes(np.packbits(cells).tobytes().ljust(len(cells) // 8 + 1, b"\0"))
