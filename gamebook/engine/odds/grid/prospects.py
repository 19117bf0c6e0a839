"""For each section, the best chance over the states in which any play can enter it."""

from collections import defaultdict
from functools import cache
from heapq import heappop, heappush

import numpy as np
from numpy.typing import NDArray

from gamebook.engine.odds.grid.blocks import Block, Segments, Spot
from gamebook.engine.odds.grid.kits import Kit
from gamebook.engine.odds.grid.recipes import Recipe
from gamebook.engine.odds.grid.tables import Post, Tables
from gamebook.engine.odds.grid.visits import reach
from gamebook.rules.steps import Enter, Stop

# The kits with which a spot is reached, each with its cells as the bits of a number. Many spots have the same.
Reach = frozenset[tuple[Kit, int]]
_NOWHERE: Reach = frozenset()


class Prospects:
    """`segments` are the best reader's, who may take any way."""

    def __init__(self, tables: Tables, segments: Segments) -> None:
        self.tables, self.segments, self.cells, self.layout = tables, segments, tables.cells, segments.layout
        self._shared: dict[Reach, Reach] = {}
        self._union, self._onward = cache(self._unite), cache(self._carry)
        self._cells_onward, self._columns = cache(self._carry_cells), cache(self._list_columns)
        self._of = cache(tables.recipes.of)

    def from_(self, starts: dict[Post, NDArray[np.bool_]]) -> dict[str, float]:
        steps, nodes = self.layout.program.steps, self.tables.nodes
        entered: dict[str, set[tuple[int, Reach]]] = defaultdict(set)
        for (step, flags), found in self._reached(starts).items():
            if isinstance(steps[step], Enter):
                entered[steps[step].section or ""].add((nodes.at(step, flags), found))
        return {section: self._best_of(ways_in) for section, ways_in in entered.items()}

    def _reached(self, starts: dict[Post, NDArray[np.bool_]]) -> dict[Spot, Reach]:
        layout, live = self.layout, self.layout.flow.live
        found: dict[Spot, Reach] = {}
        fresh: dict[int, set[int]] = {}
        queue: list[tuple[int, int, int]] = []

        def arrive(step: int, flags: int, more: Reach) -> None:
            old = found.get((step, flags), _NOWHERE)
            if (new := self._union(old, more) if old else more) is not old:
                found[step, flags] = new
                if step not in fresh:
                    heappush(queue, (layout.ranks[step], layout.places[step], step))
                fresh.setdefault(step, set()).add(flags)

        for post, cells in starts.items():
            arrive(post.step, post.flags, self._share({post.kit: _packed(cells)}))
        while queue:
            step = heappop(queue)[-1]
            for flags in fresh.pop(step):
                if isinstance(layout.program.steps[step], Stop) or self.tables.nodes.is_doomed(step, flags):
                    continue
                block, holes, untouched, _ = self.segments.at(step, flags)
                holes = [*holes, (step, flags)]  # the last is AGAIN
                lives = tuple([live[hole] & layout.kit for hole, _ in holes])
                for (hole, changed), more in zip(holes, self._onward(block, lives, found[step, flags]), strict=True):
                    if more:
                        arrive(hole, flags & untouched & live[hole] | changed, more)
        return found

    def _share(self, cells: dict[Kit, int]) -> Reach:
        found = frozenset(cells.items())
        return self._shared.setdefault(found, found)

    def _unite(self, one: Reach, other: Reach) -> Reach:
        cells = dict(one)
        for kit, more in other:
            cells[kit] = cells.get(kit, 0) | more
        return self._share(cells)

    def _carry(self, block: Block, lives: tuple[int, ...], found: Reach) -> list[Reach]:
        recipes = self.tables.recipes
        onward: list[dict[Kit, int]] = [defaultdict(int) for _ in lives]
        for kit, cells in found:
            recipe, inputs = self._of(block, kit)
            for (hole, after), more in zip(inputs, self._cells_onward(recipe, cells), strict=True):
                if more:
                    onward[hole][recipes.kits.only(after, lives[hole])] |= more
        return list(map(self._share, onward))

    def _carry_cells(self, recipe: Recipe, cells: int) -> list[int]:
        return list(map(_packed, reach(self.cells, recipe, self._unpacked(cells))))

    def _best_of(self, ways_in: set[tuple[int, Reach]]) -> float:
        reached: dict[int, int] = defaultdict(int)
        for node, found in ways_in:
            columns, cells = self._columns(found, self.tables.nodes.all[node].live)
            for row, some in zip(self.tables.rows(node, columns), cells, strict=True):
                reached[row] |= some
        rows = self.tables.store.rows
        return max(float((rows[row] * self._unpacked(cells)).max()) for row, cells in reached.items())

    def _list_columns(self, found: Reach, live: int) -> tuple[list[int], list[int]]:
        recipes = self.tables.recipes
        return [recipes.column(recipes.kits.only(kit, live)) for kit, _ in found], [cells for _, cells in found]

    def _unpacked(self, cells: int) -> NDArray[np.bool_]:
        data = np.frombuffer(cells.to_bytes(self.cells.size // 8 + 1), np.uint8)
        return np.unpackbits(data, count=self.cells.size).view(bool)


def _packed(cells: NDArray[np.bool_]) -> int:
    return int.from_bytes(np.packbits(cells).tobytes().ljust(len(cells) // 8 + 1, b"\0"))
