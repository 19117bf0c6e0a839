"""The states in which any play can enter each section."""

from array import array
from collections import defaultdict
from collections.abc import Hashable, Iterator
from functools import cache
from itertools import chain
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from gamebook.engine.odds.grid.binding import BoundPlan
from gamebook.engine.odds.grid.blocks import Block, Segments
from gamebook.engine.odds.grid.side_states import SideState
from gamebook.engine.odds.grid.tables import RowKey, Tables
from gamebook.engine.odds.grid.visits import reach
from gamebook.rules.steps import Enter, Stop
from gamebook.support.graphs import Worklist

Item = TypeVar("Item", bound=Hashable)
# The side states with which a location is reached, each with its set of cells: their numbers, packed to save memory.
Reach = bytes


def pairs_in(found: Reach) -> Iterator[tuple[int, int]]:
    numbers = iter(array("i", found))
    return zip(numbers, numbers, strict=True)


class _Numbering(list[Item], Generic[Item]):
    """Distinct items. Their numbers are quicker to hash than they are."""

    def __init__(self, *first: Item) -> None:
        super().__init__(first)
        self._numbers = {item: number for number, item in enumerate(first)}

    def number(self, item: Item) -> int:
        if (number := self._numbers.setdefault(item, len(self))) == len(self):
            self.append(item)
        return number


class Reachability:
    """Forward reachability over the cells. A set of cells is a bit set; number 0 is the empty one."""

    def __init__(self, tables: Tables, segments: Segments) -> None:
        self.tables, self.segments, self.cells, self.layout = tables, segments, tables.cells, segments.layout
        self.sides, self._sets = _Numbering[SideState](), _Numbering(0)
        self._shared: dict[Reach, Reach] = {}
        self._union, self._onward = cache(self._unite), cache(self._carry)
        self._cells_onward, self._sides_onward = cache(self._carry_cells), cache(self._carry_side)
        self._both = cache(lambda one, other: self._sets.number(self._sets[one] | self._sets[other]))

    def entries(self, starts: dict[RowKey, NDArray[np.bool_]]) -> Iterator[tuple[int, int, Reach]]:
        """Yield each Enter step, with each inventory that can come to it and its reach."""
        layout, live, steps = self.layout, self.layout.flow.live, self.layout.program.steps
        found: dict[int, dict[int, Reach]] = defaultdict(dict)
        fresh: dict[int, set[int]] = defaultdict(set)
        pending = Worklist[int](lambda step: layout.ranks[step] * len(layout.places) + layout.places[step])

        def arrive(step: int, inventories: list[int], more: Reach) -> None:
            known = found[step]
            for flags in inventories:
                old = known.get(flags)
                if old is not more and (new := self._union(old, more) if old else more) is not old:
                    known[flags] = new
                    fresh[step].add(flags)
            if step in fresh and not isinstance(steps[step], Stop):
                pending.add(step)

        for key, cells in starts.items():
            arrive(key.step, [key.flags], self._share({self.sides.number(key.side): self._packed(cells)}))
        for step in pending:
            touched, alike = self.segments.touched(step), defaultdict(list)
            for flags in fresh.pop(step):
                if not self.tables.nodes.is_losing(step, flags):
                    alike[flags & touched, found[step][flags]].append(flags)
            for (flags, here), members in alike.items():
                block, exits, untouched, _ = self.segments.at(step, flags)
                exits = [*exits, (step, flags)]  # the last is AGAIN
                lives = tuple([live[exit_] & layout.side for exit_, _ in exits])
                for (exit_, changed), more in zip(exits, self._onward(block, lives, here), strict=True):
                    if more:
                        kept = untouched & live[exit_]
                        arrive(exit_, [held & kept | changed for held in members], more)
        for step, known in found.items():
            yield from ((step, *pair) for pair in known.items() if isinstance(steps[step], Enter))

    def cell_sets(self) -> NDArray[np.uint8]:
        """A row of packed bits for each set of cells."""
        return np.array([self._bytes(cells) for cells in range(len(self._sets))])

    def _bytes(self, cells: int) -> NDArray[np.uint8]:
        return np.frombuffer(self._sets[cells].to_bytes(self.cells.size // 8 + 1, "little"), np.uint8)

    def _share(self, cells: dict[int, int]) -> Reach:
        found = array("i", chain.from_iterable(sorted(cells.items()))).tobytes()
        return self._shared.setdefault(found, found)

    def _unite(self, one: Reach, other: Reach) -> Reach:
        cells = dict(pairs_in(one))
        for side, more in pairs_in(other):
            if (old := cells.setdefault(side, more)) != more:
                cells[side] = self._both(old, more)
        return self._share(cells)

    def _carry(self, block: Block, lives: tuple[int, ...], found: Reach) -> list[Reach]:
        onward: list[dict[int, int]] = [{} for _ in lives]
        for side, cells in pairs_in(found):
            bound, inputs = self._sides_onward(block, lives, side)
            for (exit_, after), more in zip(inputs, self._cells_onward(bound, cells), strict=True):
                if more and (old := onward[exit_].setdefault(after, more)) != more:
                    onward[exit_][after] = self._both(old, more)
        return list(map(self._share, onward))

    def _carry_side(self, block: Block, lives: tuple[int, ...], side: int) -> tuple[BoundPlan, list[tuple[int, int]]]:
        binder = self.tables.binder
        bound, inputs = binder.of(block, self.sides[side])
        return bound, [(exit_, self.sides.number(binder.project(after, lives[exit_]))) for exit_, after in inputs]

    def _carry_cells(self, bound: BoundPlan, cells: int) -> list[int]:
        unpacked = np.unpackbits(self._bytes(cells), count=self.cells.size, bitorder="little").view(bool)
        return list(map(self._packed, reach(self.cells, bound, unpacked)))

    def _packed(self, cells: NDArray[np.bool_]) -> int:
        return self._sets.number(int.from_bytes(np.packbits(cells, bitorder="little").tobytes(), "little"))
