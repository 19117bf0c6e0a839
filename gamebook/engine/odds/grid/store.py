"""The pool of rows that the kernels allocate from."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gamebook.engine.odds.grid.binding import Whole
from gamebook.engine.odds.grid.cells import Row
from gamebook.engine.odds.grid.layout import OutgrownError
from gamebook.engine.odds.grid.nodes import FAULT, LOST, WON

# The first rows: one for each ending, under the number of its node; a row of zeros; and two for working in.
FAULTY, NOTHING, BEST, TRIAL, RESERVED = FAULT, 3, 4, 5, 6
REMEMBERED_INPUTS, CONTENT_BITS, INPUT_BITS = 21, 19, 16
_MOST_ROWS = 1 << 21


class Store(NamedTuple):
    """Reference-counted rows, each with a stamp that changes when it is allocated anew.

    `free` is a stack. `counts` has its height, how many rows have ever been used, and the last stamp. `by_content`
    and `by_inputs` are hash tables in which the latest entry wins; a hit is always checked.
    """

    rows: Row
    refcounts: Whole
    stamps: NDArray[np.int64]
    free: Whole
    counts: NDArray[np.int64]
    by_content: Whole
    by_inputs: NDArray[np.int64]

    def is_full(self) -> bool:
        return bool(not self.counts[0] and self.counts[1] == len(self.rows))


def new_store(cells: int, memory: int, loss: float) -> Store:
    """An empty store of at most `memory` bytes, paged in as it is used. Raises OutgrownError if that is too few."""
    count = min(memory // (8 * cells), _MOST_ROWS)
    if count <= RESERVED:
        raise OutgrownError
    try:
        rows = np.zeros((count, cells))
    except MemoryError:  # the system may cap even memory that is never touched
        return new_store(cells, 4 * cells * count, loss)
    rows[LOST], rows[WON] = loss, 1
    refcounts, stamps = np.zeros(count, np.int32), np.zeros(count, np.int64)
    refcounts[[LOST, WON]], stamps[:RESERVED] = 1, range(RESERVED)
    by_content = np.zeros(1 << CONTENT_BITS, np.int32)
    by_inputs = np.zeros((1 << INPUT_BITS, 3 + REMEMBERED_INPUTS), np.int64)
    free, counts = np.zeros(count, np.int32), np.array([0, RESERVED, RESERVED])
    return Store(rows, refcounts, stamps, free, counts, by_content, by_inputs)
