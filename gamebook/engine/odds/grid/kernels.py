"""Compiled entry points that compute a node's rows. Rows are memoised by their inputs, and equal rows are shared."""

import numpy as np
from numpy.typing import NDArray

from gamebook.engine.odds.grid.binding import Whole
from gamebook.engine.odds.grid.cells import Forms, Row
from gamebook.engine.odds.grid.compiled import inner, kernel
from gamebook.engine.odds.grid.store import BEST, CONTENT_BITS, FAULTY, INPUT_BITS, REMEMBERED_INPUTS, RESERVED, Store
from gamebook.engine.odds.grid.value_iteration import POINT, RISE, SCC_END, WAY, sweep, value_iteration

SAME, CHANGED, FAILED = 0, 1, 2
_U = np.uint64  # an index with no sign needs no check, and so its loop can be vectorised
_MIXER = _U(0x9E3779B97F4A7C15)


@inner
def _take(store: Store) -> int:
    """Allocate a row of the store; -1 if it is full."""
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
def _release(store: Store, row: int) -> None:
    if row >= RESERVED:
        store.refcounts[row] -= 1
        if not store.refcounts[row]:
            store.free[store.counts[0]] = row
            store.counts[0] += 1


@inner
def _shared(store: Store, bits: NDArray[np.uint64], row: int) -> int:
    """Hash-consing: release the row and return an equal one that is in use, or else return the row itself."""
    digest = _U(0)
    for cell in range(bits.shape[1]):
        digest += (bits[row, cell] ^ bits[row, cell] >> _U(29)) * _U(2 * cell + 1)
    slot = digest * _MIXER >> _U(64 - CONTENT_BITS)
    twin = store.by_content[slot]
    differs = _U(twin == row or not store.refcounts[twin])
    for cell in range(0 if differs else bits.shape[1]):
        differs |= bits[row, cell] ^ bits[twin, cell]
    if differs:
        store.by_content[slot] = row
        return row
    _release(store, row)
    store.refcounts[twin] += 1
    return int(twin)


@inner
def _compute(terms: Whole, points: int, where: Whole, store: Store, forms: Forms, discount: float) -> bool:
    """Allocate and fill a row for each point. False if the store is full or a loop does not converge."""
    for point in range(points):
        where[point] = _take(store)
        if where[point] < 0:
            return False
    at = 0
    while at < len(terms) and value_iteration(terms[at : terms[at, SCC_END]], where, store.rows, forms, discount):
        at = terms[at, SCC_END]
    return at == len(terms)


@inner
def _row_for(
    job: Whole, where: Whole, terms: Whole, forms: Forms, store: Store, bits: NDArray[np.uint64], discount: float
) -> int:
    """A new reference to the job's row, or -1 on failure. `where` has the rows of its inputs."""
    _, first, end, points, is_copy, _, count = job
    if is_copy:
        store.refcounts[where[points]] += 1
        return int(where[points])
    digest = _U(first)
    for i in range(count):
        digest = (digest + _U(store.stamps[where[points + i]])) * _MIXER
    memo = store.by_inputs[digest >> _U(64 - INPUT_BITS)]
    row = memo[1]
    is_known = count <= REMEMBERED_INPUTS and memo[0] == end and store.refcounts[row] and store.stamps[row] == memo[2]
    for i in range(count if is_known else 0):
        is_known = is_known and memo[3 + i] == store.stamps[where[points + i]]
    if is_known:
        store.refcounts[row] += 1
        return int(row)
    if not _compute(terms[first:end], points, where, store, forms, discount):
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
    discount: float,
    must_rise: bool,
) -> int:
    """Do the jobs of `nodes[0]`, whose children follow: SAME, CHANGED or FAILED. `must_rise` ignores rounding."""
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
                return FAILED
        old, row = tables[nodes[0], column], _row_for(jobs[job], where, terms, forms, store, bits, discount)
        if row < 0:
            return FAILED
        is_new = row != old and not must_rise
        for cell in range(rows.shape[1] if must_rise and row != old else 0):
            is_new |= rows[row, cell] > rows[old, cell] * RISE
        _release(store, old if is_new else row)
        if is_new:
            tables[nodes[0], column], outcome = row, CHANGED
    return outcome


@kernel
def put(node: int, column: int, values: Row, store: Store, tables: Whole) -> bool:
    """Make these values the node's row. False if the store is full."""
    row = _take(store)
    if row < 0:
        return False
    for cell in range(len(values)):
        store.rows[row, cell] = values[cell]
    _release(store, tables[node, column])
    tables[node, column] = _shared(store, store.rows.view(np.uint64), row)
    return True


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
    discount: float,
    tie: float,
    value: Row,
    ways: NDArray[np.int16],
) -> bool:
    """Fill `value` with point 0's row, and `ways` with each point's first best way in each cell. False on failure."""
    rows, alone, at = store.rows, np.empty(len(where) + 1, np.int32), 0
    if not _compute(terms, points, where, store, forms, discount):
        return False
    # A way's own value is that of one more point, which has no other way.
    one_way = terms.copy()
    for term in range(len(terms)):
        one_way[term, POINT] = len(where)
    for source in range(len(alone)):
        alone[source] = where[source] if source < len(where) else BEST
    for end in range(1, len(terms) + 1):
        point, way = terms[at, POINT], terms[at, WAY]
        if end == len(terms) or terms[end, POINT] != point or terms[end, WAY] != way:
            sweep(one_way[at:end], alone, rows, forms, range(0, forms.spans.shape[1] - 1, 1), discount, False)
            at, own = end, where[point]
            for cell in range(rows.shape[1]):
                is_first_best = (ways[point, cell] < 0) & (rows[BEST, cell] >= rows[own, cell] * (1 - tie))
                ways[point, cell] = way if is_first_best else ways[point, cell]
    for cell in range(rows.shape[1]):
        value[cell] = rows[where[0], cell]
    for point in range(points):
        _release(store, where[point])
    return True
