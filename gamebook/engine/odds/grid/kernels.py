"""Does the jobs of a node, compiled: no row is worked out twice from the same rows, and equal rows are shared."""

import numpy as np
from numpy.typing import NDArray

from gamebook.engine.odds.grid.cells import Forms, Row
from gamebook.engine.odds.grid.compiled import inner, kernel
from gamebook.engine.odds.grid.recipes import Whole
from gamebook.engine.odds.grid.store import (
    BEST,
    CONTENT_BITS,
    FAULTY,
    RECIPE_BITS,
    REMEMBERED_INPUTS,
    RESERVED,
    Store,
)
from gamebook.engine.odds.grid.sums import PART_END, POINT, RISE, WAY, evaluate, sweep

SAME, CHANGED, GAVE_UP = 0, 1, 2
_U = np.uint64  # an index with no sign needs no check, and so its loop can be vectorised
_MIXER = _U(0x9E3779B97F4A7C15)


@inner
def _take(store: Store) -> int:
    """A row that nothing holds, or -1."""
    if store.counts[0]:
        store.counts[0] -= 1
        row = store.free[store.counts[0]]
    elif store.counts[1] < len(store.rows):
        row = store.counts[1]
        store.counts[1] += 1
    else:
        return -1
    store.counts[2] += 1
    store.stamps[row], store.holders[row] = store.counts[2], 1
    return int(row)


@inner
def _release(store: Store, row: int) -> None:
    if row >= RESERVED:
        store.holders[row] -= 1
        if not store.holders[row]:
            store.free[store.counts[0]] = row
            store.counts[0] += 1


@inner
def _shared(store: Store, bits: NDArray[np.uint64], row: int) -> int:
    """Trades a row for an equal one, if there is one."""
    digest = _U(0)
    for cell in range(bits.shape[1]):
        digest += (bits[row, cell] ^ bits[row, cell] >> _U(29)) * _U(2 * cell + 1)
    slot = digest * _MIXER >> _U(64 - CONTENT_BITS)
    twin = store.by_content[slot]
    differs = _U(twin == row or not store.holders[twin])
    for cell in range(0 if differs else bits.shape[1]):
        differs |= bits[row, cell] ^ bits[twin, cell]
    if differs:
        store.by_content[slot] = row
        return row
    _release(store, row)
    store.holders[twin] += 1
    return int(twin)


@inner
def _cook(terms: Whole, points: int, where: Whole, store: Store, forms: Forms, keep: float) -> bool:
    """Takes rows for the points, and fills them."""
    for point in range(points):
        where[point] = _take(store)
        if where[point] < 0:
            return False
    at = 0
    while at < len(terms) and evaluate(terms[at : terms[at, PART_END]], where, store.rows, forms, keep):
        at = terms[at, PART_END]
    return at == len(terms)


@inner
def _row_for(
    job: Whole, where: Whole, terms: Whole, forms: Forms, store: Store, bits: NDArray[np.uint64], keep: float
) -> int:
    """A job's row, held once more; -1 if it can't be had. `where` has its inputs."""
    _, first, end, points, is_copy, _, count = job
    if is_copy:
        store.holders[where[points]] += 1
        return int(where[points])
    digest = _U(first)
    for i in range(count):
        digest = (digest + _U(store.stamps[where[points + i]])) * _MIXER
    memo = store.by_recipe[digest >> _U(64 - RECIPE_BITS)]
    row = memo[1]
    is_known = count <= REMEMBERED_INPUTS and memo[0] == end and store.holders[row] and store.stamps[row] == memo[2]
    for i in range(count if is_known else 0):
        is_known = is_known and memo[3 + i] == store.stamps[where[points + i]]
    if is_known:
        store.holders[row] += 1
        return int(row)
    if not _cook(terms[first:end], points, where, store, forms, keep):
        return -1
    for point in range(points - 1, 0, -1):
        _release(store, where[point])
    row = _shared(store, bits, where[0])
    memo[0], memo[1], memo[2] = end, row, store.stamps[row]
    for i in range(min(count, REMEMBERED_INPUTS)):
        memo[3 + i] = store.stamps[where[points + i]]
    return int(row)


@kernel
def work(
    nodes: Whole,
    jobs: Whole,
    inputs: Whole,
    terms: Whole,
    forms: Forms,
    store: Store,
    tables: Whole,
    keep: float,
    must_rise: bool,
) -> int:
    """Does the jobs of the first node, whose children are the others. With `must_rise`, rounding is no change."""
    rows, bits, outcome = store.rows, store.rows.view(np.uint64), SAME
    room = 0
    for job in range(len(jobs)):
        room = max(room, jobs[job, 3] + jobs[job, 6])
    where = np.empty(room, np.int32)
    for job in range(len(jobs)):
        column, points, first_input = jobs[job, 0], jobs[job, 3], jobs[job, 5]
        for i in range(jobs[job, 6]):
            where[points + i] = tables[nodes[1 + inputs[first_input + i, 0]], inputs[first_input + i, 1]]
            if where[points + i] == FAULTY:
                return GAVE_UP
        old, row = tables[nodes[0], column], _row_for(jobs[job], where, terms, forms, store, bits, keep)
        if row < 0:
            return GAVE_UP
        is_new = row != old and not must_rise
        for cell in range(rows.shape[1] if must_rise and row != old else 0):
            is_new |= rows[row, cell] > rows[old, cell] * RISE
        _release(store, old if is_new else row)
        if is_new:
            tables[nodes[0], column], outcome = row, CHANGED
    return outcome


@kernel
def forget(node: int, store: Store, tables: Whole) -> None:
    for column in range(tables.shape[1]):
        _release(store, tables[node, column])
        tables[node, column] = -1


@kernel
def decide(
    terms: Whole,
    points: int,
    where: Whole,
    forms: Forms,
    store: Store,
    keep: float,
    tie: float,
    worth: Row,
    ways: NDArray[np.int16],
) -> bool:
    """Sets `worth` to the first point's row, and `ways` to the first of the best ways of each point, in each cell."""
    rows, alone, at = store.rows, np.empty(len(where) + 1, np.int32), 0
    if not _cook(terms, points, where, store, forms, keep):
        return False
    # A way's own worth is that of one more point, which has no other way.
    one_way = terms.copy()
    for term in range(len(terms)):
        one_way[term, POINT] = len(where)
    for source in range(len(alone)):
        alone[source] = where[source] if source < len(where) else BEST
    for end in range(1, len(terms) + 1):
        point, way = terms[at, POINT], terms[at, WAY]
        if end == len(terms) or terms[end, POINT] != point or terms[end, WAY] != way:
            sweep(one_way[at:end], alone, rows, forms, range(0, forms.spans.shape[1] - 1, 1), keep, False)
            at, own = end, where[point]
            for cell in range(rows.shape[1]):
                is_first_best = (ways[point, cell] < 0) & (rows[BEST, cell] >= rows[own, cell] * (1 - tie))
                ways[point, cell] = way if is_first_best else ways[point, cell]
    for cell in range(rows.shape[1]):
        worth[cell] = rows[where[0], cell]
    for point in range(points):
        _release(store, where[point])
    return True
