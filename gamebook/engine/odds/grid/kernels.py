"""The arithmetic, compiled: a recipe's rows from its inputs, and the store that shares equal rows.

It is all one file because a kernel's copy on disk is renewed only when its own file changes.
`terms` are one recipe's, and `where` gives the row of the store for each of its points and inputs.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gamebook.engine.odds.grid.cells import ABOVE, BELOW, LEVEL, Forms, Row
from gamebook.engine.odds.grid.compiled import inner, kernel
from gamebook.engine.odds.grid.recipes import Whole

POINT, WAY, SOURCE, FORM, TOLLED, PART_END, INNER, LATE = range(8)
# The first rows of the store: the three endings, a row of zeros, and two for working in.
FAULTY, NOTHING, BEST, TRIAL, RESERVED = 2, 3, 4, 5, 6
SAME, CHANGED, GAVE_UP = 0, 1, 2
REMEMBERED_INPUTS = 5
_MOST_LAPS = 20_000
_RISE = 1 + 1e-15  # less than this is rounding
_U = np.uint64  # an index with no sign needs no check, and so its loop can be vectorised


class Store(NamedTuple):
    """Rows, with how many tables hold each, and a stamp that changes when one is used anew.

    `free` is a stack. `counts` has its height, how many rows have ever been used, and the last stamp. `by_content`
    and `by_recipe` are hash tables in which the latest entry wins; a hit is always checked.
    """

    rows: Row
    holders: Whole
    stamps: NDArray[np.int64]
    free: Whole
    counts: NDArray[np.int64]
    by_content: Whole
    by_recipe: NDArray[np.int64]


@inner
def _add_way(
    terms: Whole, at: int, where: Whole, rows: Row, forms: Forms, out: int, low: int, high: int, keep: float
) -> int:
    """Sets some slabs of a row to the sum that starts at this term. Gives the term after it."""
    width = rows.shape[1] // (forms.spans.shape[1] - 1)
    for cell in range(_U(low * width), _U(high * width)):
        rows[out, cell] = 0.0
    point, way = terms[at, POINT], terms[at, WAY]
    while at < len(terms) and terms[at, POINT] == point and terms[at, WAY] == way:
        pattern, source = forms.patterns[terms[at, FORM]], where[terms[at, SOURCE]]
        scale = forms.scales[terms[at, FORM]] * (keep if terms[at, TOLLED] else 1.0)
        for run in range(forms.spans[pattern, low], forms.spans[pattern, high]):
            to, start, weights = _U(forms.runs[run, 0]), _U(forms.runs[run, 1]), _U(forms.runs[run, 3])
            for i in range(_U(forms.runs[run, 2])):
                rows[out, to + i] += scale * forms.weights[weights + i] * rows[source, start + i]
        at += 1
    return at


@inner
def _sweep(
    terms: Whole,
    at: int,
    end: int,
    where: Whole,
    rows: Row,
    forms: Forms,
    low: int,
    high: int,
    keep: float,
    is_lap: bool,
) -> bool:
    """Works out some slabs of the points of one part. On a lap they only rise, and it says if any did."""
    width = rows.shape[1] // (forms.spans.shape[1] - 1)
    cells, risen = range(_U(low * width), _U(high * width)), False
    while at < end:
        point = terms[at, POINT]
        own = where[point]
        best = BEST if is_lap else own
        at = _add_way(terms, at, where, rows, forms, best, low, high, keep)
        while at < end and terms[at, POINT] == point:
            at = _add_way(terms, at, where, rows, forms, TRIAL, low, high, keep)
            for cell in cells:
                rows[best, cell] = max(rows[best, cell], rows[TRIAL, cell])
        if is_lap:
            for cell in cells:
                risen |= rows[BEST, cell] > rows[own, cell] * _RISE
                rows[own, cell] = max(rows[own, cell], rows[BEST, cell])
    return risen


@inner
def _looks(terms: Whole, at: int, end: int, forms: Forms, column: int, slab: int) -> int:
    """Which slabs are read from this one by the terms that are marked in a column."""
    looks = 0
    for term in range(at, end):
        if terms[term, column]:
            looks |= forms.looks[forms.patterns[terms[term, FORM]], slab]
    return looks


@inner
def _evaluate(terms: Whole, where: Whole, rows: Row, forms: Forms, keep: float) -> bool:
    """Fills the row of every point; False if a loop does not settle.

    A loop that only ever lowers the outermost axis, or only raises it, takes one pass. Others go up from zero.
    """
    slabs, at = forms.spans.shape[1] - 1, 0
    while at < len(terms):
        end = terms[at, PART_END]
        looks, late = _looks(terms, at, end, forms, INNER, slabs), _looks(terms, at, end, forms, LATE, slabs)
        both_ways = looks & ABOVE != 0 and looks & BELOW != 0
        if both_ways or late & LEVEL:
            for term in range(at, end):
                for cell in range(rows.shape[1]):
                    rows[where[terms[term, POINT]], cell] = 0.0
        if not looks:
            _sweep(terms, at, end, where, rows, forms, 0, slabs, keep, False)
        laps, passes = 0, 0
        while looks:
            risen, passes = False, passes + 1
            for step in range(slabs):
                slab = slabs - 1 - step if (passes % 2 == 0 if both_ways else looks & ABOVE != 0) else step
                is_level = _looks(terms, at, end, forms, LATE, slab) & LEVEL != 0
                while _sweep(terms, at, end, where, rows, forms, slab, slab + 1, keep, both_ways or is_level):
                    risen, laps = True, laps + 1
                    if laps > _MOST_LAPS * slabs:
                        return False
                    if not is_level:
                        break
            if not (both_ways and risen):
                break
        at = end
    return True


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
    slot = (digest * _U(0x9E3779B97F4A7C15) >> _U(32)) % _U(len(store.by_content))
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
    return _evaluate(terms, where, store.rows, forms, keep)


@kernel
def work(
    node: int,
    children: Whole,
    jobs: Whole,
    inputs: Whole,
    terms: Whole,
    forms: Forms,
    store: Store,
    tables: Whole,
    keep: float,
) -> int:
    """Does a node's jobs. A row that is there already, from an earlier lap of a loop, is replaced only if it has risen."""
    rows, bits, outcome = store.rows, store.rows.view(np.uint64), SAME
    for job in range(len(jobs)):
        column, first, end, points, is_copy, first_input, count = jobs[job]
        where = np.empty(points + count, np.int32)
        key, digest = np.zeros(REMEMBERED_INPUTS + 1, np.int64), _U(first)
        key[0] = first + 1
        for i in range(count):
            where[points + i] = tables[children[inputs[first_input + i, 0]], inputs[first_input + i, 1]]
            if where[points + i] == FAULTY:
                return GAVE_UP
            key[1 + i % REMEMBERED_INPUTS] = store.stamps[where[points + i]]
            digest = (digest + _U(store.stamps[where[points + i]])) * _U(0x9E3779B97F4A7C15)
        memo = store.by_recipe[(digest >> _U(32)) % _U(len(store.by_recipe))]
        is_known = count <= REMEMBERED_INPUTS and store.holders[memo[-2]] > 0 and store.stamps[memo[-2]] == memo[-1]
        for i in range(len(key)):
            is_known &= memo[i] == key[i]
        if is_copy or is_known:
            row = where[points] if is_copy else memo[-2]
            store.holders[row] += 1
        else:
            if not _cook(terms[first:end], points, where, store, forms, keep):
                return GAVE_UP
            for point in range(points - 1, 0, -1):
                _release(store, where[point])
            row = _shared(store, bits, where[0])
            for i in range(len(key)):
                memo[i] = key[i]
            memo[-2], memo[-1] = row, store.stamps[row]
        old = tables[node, column]
        risen = old < 0
        for cell in range(0 if risen or old == row else rows.shape[1]):
            risen |= rows[row, cell] > rows[old, cell] * _RISE
        _release(store, old if risen else row)
        if risen:
            tables[node, column], outcome = row, CHANGED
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
    if not _cook(terms, points, where, store, forms, keep):
        return False
    rows, at = store.rows, 0
    while at < len(terms):
        point, way = terms[at, POINT], terms[at, WAY]
        at = _add_way(terms, at, where, rows, forms, TRIAL, 0, forms.spans.shape[1] - 1, keep)
        for cell in range(rows.shape[1]):
            if ways[point, cell] < 0 and rows[TRIAL, cell] >= rows[where[point], cell] * (1 - tie):
                ways[point, cell] = way
    for cell in range(rows.shape[1]):
        worth[cell] = rows[where[0], cell]
    for point in range(points):
        _release(store, where[point])
    return True


@kernel
def push(terms: Whole, forms: Forms, ways: NDArray[np.int16], mass: Row, every_way: bool) -> bool:
    """Carries each point's `mass` on to the inputs; False if some never gets there.

    It follows `ways`. With `every_way` it only marks the cells that can be reached, and uses `ways` for those seen.
    """
    slabs = forms.spans.shape[1] - 1
    width = mass.shape[1] // slabs
    moving, crumb = np.zeros(mass.shape[1]), mass[0].sum() * 1e-19
    end = len(terms)
    while end:
        first = end - 1
        while first and terms[first - 1, PART_END] == end:
            first -= 1
        looks = _looks(terms, first, end, forms, INNER, slabs)
        for lap in range(_MOST_LAPS + 1):
            left = 0.0
            for term in range(first, end):
                if term == first or terms[term, POINT] != terms[term - 1, POINT]:
                    left += mass[terms[term, POINT]].sum()
            if left <= (crumb if lap > 8 and not every_way else 0.0):
                break
            if lap == _MOST_LAPS:
                return False
            for step in range(slabs):
                slab = slabs - 1 - step if looks & BELOW else step
                point, is_empty = -1, True
                for term in range(end - 1, first - 1, -1):
                    if terms[term, POINT] != point:
                        point, is_empty = terms[term, POINT], True
                        for cell in range(slab * width, (slab + 1) * width):
                            moving[cell], mass[point, cell] = mass[point, cell], 0.0
                            if every_way and moving[cell]:
                                moving[cell], ways[point, cell] = ways[point, cell] < 0, 0
                            is_empty &= moving[cell] == 0
                    if is_empty:
                        continue
                    pattern, scale = forms.patterns[terms[term, FORM]], forms.scales[terms[term, FORM]]
                    source, way = terms[term, SOURCE], terms[term, WAY]
                    for run in range(forms.spans[pattern, slab], forms.spans[pattern, slab + 1]):
                        to, start, weights = _U(forms.runs[run, 0]), _U(forms.runs[run, 1]), _U(forms.runs[run, 3])
                        for i in range(_U(forms.runs[run, 2])):
                            share = scale * forms.weights[weights + i] * moving[to + i]
                            mass[source, start + i] += share if every_way or ways[point, to + i] == way else 0.0
        end = first
    return True
