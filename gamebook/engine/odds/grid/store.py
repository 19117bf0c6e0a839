"""The pool of rows that the kernels allocate from."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gamebook.engine.odds.grid.binding import Whole
from gamebook.engine.odds.grid.compiled import inner
from gamebook.engine.odds.grid.forms import Row
from gamebook.engine.odds.grid.layout import OutgrownError
from gamebook.engine.odds.grid.nodes import FAULT, LOST, WON

# The first rows: one for each ending, under the number of its node; a row of zeros; and two for working in.
FAULTY, NOTHING, BEST, TRIAL, RESERVED = FAULT, 3, 4, 5, 6
_REMEMBERED_INPUTS, _CONTENT_BITS, _INPUT_BITS = 21, 19, 16
_U, _MIXER = np.uint64, np.uint64(0x9E3779B97F4A7C15)
_MOST_ROWS = 1 << 21


class Store(NamedTuple):
    """Reference-counted rows, each with a stamp that changes when it is allocated anew.

    `bits` is a view of the rows. `free` is a stack. `counts` has its height, how many rows have ever been used, and the
    last stamp. `by_content` and `by_inputs` are hash tables in which the latest entry wins; a hit is always checked.
    """

    rows: Row
    bits: NDArray[np.uint64]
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
        room = np.zeros(count * cells + 8)
    except MemoryError:  # the system may cap even memory that is never touched
        return new_store(cells, 4 * cells * count, loss)
    rows = room[-room.ctypes.data % 64 // 8 :][: count * cells].reshape(count, cells)  # from the start of a cache line
    rows[LOST], rows[WON] = loss, 1
    refcounts, stamps = np.zeros(count, np.int32), np.zeros(count, np.int64)
    refcounts[[LOST, WON]], stamps[:RESERVED] = 1, range(RESERVED)
    by_content = np.zeros(1 << _CONTENT_BITS, np.int32)
    by_inputs = np.zeros((1 << _INPUT_BITS, 3 + _REMEMBERED_INPUTS), np.int64)
    free, counts = np.zeros(count, np.int32), np.array([0, RESERVED, RESERVED])
    return Store(rows, rows.view(np.uint64), refcounts, stamps, free, counts, by_content, by_inputs)


@inner
def take(store: Store) -> int:
    """Allocate a row; -1 if the store is full."""
    if store.counts[0]:
        store.counts[0] -= 1
        row = store.free[store.counts[0]]
    elif store.counts[1] < len(store.rows):
        row = store.counts[1]
        store.counts[1] += 1
    else:
        return -1
    store.counts[2] += 1
    store.stamps[row], store.refcounts[row] = store.counts[2], 1
    return int(row)


@inner
def release(store: Store, row: int) -> None:
    if row >= RESERVED:
        store.refcounts[row] -= 1
        if not store.refcounts[row]:
            store.free[store.counts[0]] = row
            store.counts[0] += 1


@inner
def shared(store: Store, row: int) -> int:
    """Hash-consing: release the row and return an equal one that is in use, or else return the row itself."""
    bits, digest = store.bits, _U(0)
    for cell in range(bits.shape[1]):
        digest += bits[row, cell] ^ _U(cell)
    slot = digest * _MIXER >> _U(64 - _CONTENT_BITS)
    twin = store.by_content[slot]
    differs = _U(twin == row or not store.refcounts[twin])
    for cell in range(0 if differs else bits.shape[1]):
        differs |= bits[row, cell] ^ bits[twin, cell]
    if differs:
        store.by_content[slot] = row
        return row
    release(store, row)
    store.refcounts[twin] += 1
    return int(twin)


@inner
def memo_for(store: Store, plan: int, inputs: Whole) -> np.uint64:
    """The place in `by_inputs` for the row that a plan computes from these rows."""
    digest = _U(plan) * _MIXER
    for row in inputs:
        digest = (digest + _U(store.stamps[row])) * _MIXER
    return digest >> _U(64 - _INPUT_BITS)


@inner
def recalled(store: Store, memo: NDArray[np.int64], plan: int, inputs: Whole) -> int:
    """The memo's row, if it is for this plan and these inputs and is still in the store; else -1."""
    row = memo[1]
    if len(inputs) > _REMEMBERED_INPUTS or memo[0] != plan or not store.refcounts[row] or store.stamps[row] != memo[2]:
        return -1
    for i in range(len(inputs)):
        if memo[3 + i] != store.stamps[inputs[i]]:
            return -1
    return int(row)


@inner
def remember(store: Store, memo: NDArray[np.int64], plan: int, inputs: Whole, row: int) -> None:
    memo[0], memo[1], memo[2] = plan, row, store.stamps[row]
    for i in range(min(len(inputs), _REMEMBERED_INPUTS)):
        memo[3 + i] = store.stamps[inputs[i]]
