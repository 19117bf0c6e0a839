"""For each section, the best chance over the states in which any play can enter it."""

from collections import defaultdict
from functools import cache

import numpy as np
from numpy.typing import NDArray

from gamebook.engine.odds.grid.binding import Whole
from gamebook.engine.odds.grid.blocks import Segments
from gamebook.engine.odds.grid.compiled import bare_kernel
from gamebook.engine.odds.grid.reachability import Reach, Reachability, pairs_in
from gamebook.engine.odds.grid.tables import RowKey, Tables

_Bits = NDArray[np.int64]


def section_values(tables: Tables, segments: Segments, starts: dict[RowKey, NDArray[np.bool_]]) -> dict[str, float]:
    """`segments` must be the best reader's, who may take any way."""
    nodes, binder, store = tables.nodes, tables.binder, tables.rows.store
    reachability = Reachability(tables, segments)

    @cache
    def column(side: int, live: int) -> int:
        return binder.column(binder.project(reachability.sides[side], live))

    @cache
    def listed(found: Reach, live: int) -> tuple[Whole, int]:
        """The columns above the sets of cells reached in them, and a mask of the columns."""
        pairs = [(column(side, live), cells) for side, cells in pairs_in(found)]
        return np.array(pairs, np.int32).T.copy(), sum({1 << column for column, _ in pairs})

    entered: dict[int, set[tuple[str, Reach]]] = defaultdict(set)
    for step, flags, found in reachability.entries(starts):
        entered[nodes.at(step, flags)].add((nodes.steps[step].section or "", found))
    wanted: dict[int, int] = defaultdict(int)
    for node, ways_in in entered.items():
        for _, found in ways_in:
            wanted[node] |= listed(found, nodes.all[node].live)[1]
    best: dict[str, int] = defaultdict(int)
    bits = store.bits.view(np.int64)
    cell_sets, highest = reachability.cell_sets(), np.zeros((len(store.rows), 2), np.int64)
    for node in tables.each(wanted):
        for section, found in entered[node]:
            (columns, cells), _ = listed(found, nodes.all[node].live)
            rows = tables.rows.of(node, columns)
            best[section] = _greatest(best[section], rows, cells, cell_sets, highest, bits, store.stamps)
    return {section: float(np.int64(value).view(float)) for section, value in best.items()}


@bare_kernel
def _greatest(
    best: int, rows: Whole, sets: Whole, cell_sets: NDArray[np.uint8], highest: _Bits, bits: _Bits, stamps: _Bits
) -> int:
    """The greatest of `best` and these rows' values, each in its set of cells. `highest` remembers each row's greatest.

    Values are compared by their bits, which is the same order and can be vectorised.
    """
    for i, row in enumerate(rows):
        if highest[row, 0] != stamps[row] + 1:
            top = 0
            for cell in range(bits.shape[1]):
                top = max(top, bits[row, cell])
            highest[row, 0], highest[row, 1] = stamps[row] + 1, top
        for cell in range(bits.shape[1] if highest[row, 1] > best else 0):
            if bits[row, cell] > best and cell_sets[sets[i], cell >> 3] >> (cell & 7) & 1:
                best = bits[row, cell]
    return best
