"""The arithmetic of a recipe, compiled.

`terms` are rows of `plans.Term`, and `where` gives the row of the store for each point and input.
"""

import numpy as np

from gamebook.engine.odds.grid.cells import ABOVE, BELOW, EVEN, LEVEL, Forms, Row
from gamebook.engine.odds.grid.compiled import inner
from gamebook.engine.odds.grid.recipes import Whole
from gamebook.engine.odds.grid.store import (
    BEST,
    NOTHING,
    TRIAL,
)
from gamebook.engine.odds.grid.vectors import ADD, LIFT, SET, mix

POINT, WAY, SOURCE, FORM, TOLLED, PART_END, INNER, LATE = range(8)
MOST_LAPS = 20_000
RISE = 1 + 1e-15  # less than this is rounding
_U = np.uint64  # an index with no sign needs no check


@inner
def _clear(rows: Row, first: int, length: int) -> None:
    mix(SET, rows, first, NOTHING * rows.shape[1], length, rows, EVEN, 0.0)


@inner
def sweep(terms: Whole, where: Whole, rows: Row, forms: Forms, slabs: range, keep: float, is_lap: bool) -> bool:
    """Works out some slabs of the points of these terms. On a lap they only rise, and it says if any did."""
    size, runs, weights, risen = rows.shape[1], forms.runs, forms.weights, False
    width, last = size // (forms.spans.shape[1] - 1), _U(len(terms) - 1)
    for slab in slabs:
        low, is_first_way, is_begun = slab * width, True, False
        for at in range(_U(len(terms))):
            ends_point = at == last or terms[at + _U(1), POINT] != terms[at, POINT]
            ends_way = ends_point or terms[at + _U(1), WAY] != terms[at, WAY]
            own, form = where[_U(terms[at, POINT])], _U(terms[at, FORM])
            best = (BEST if is_lap else own) * size
            # A later way is summed aside, unless this one term is all of it.
            is_alone = ends_way and not is_begun and not is_first_way
            out = best if is_first_way or is_alone else TRIAL * size
            pattern, source = _U(forms.patterns[form]), where[_U(terms[at, SOURCE])] * size
            scale = forms.scales[form] * (keep if terms[at, TOLLED] else 1.0)
            for run in range(_U(forms.spans[pattern, _U(slab)]), _U(forms.spans[pattern, _U(slab + 1)])):
                to, start, length = out + runs[run, 0], source + runs[run, 1], runs[run, 2]
                how = LIFT if is_alone else ADD if is_begun or length < width else SET
                if how == ADD and not is_begun:
                    _clear(rows, out + low, width)
                mix(how, rows, to, start, length, weights, runs[run, 3], scale)
                is_begun = not is_alone
            if ends_way:
                if is_first_way and not is_begun:
                    _clear(rows, out + low, width)
                elif is_begun and not is_first_way:
                    mix(LIFT, rows, best + low, out + low, width, weights, EVEN, 1.0)
                is_first_way, is_begun = ends_point, False
            if ends_point and is_lap:
                for cell in range(_U(low), _U(low + width)):
                    risen |= rows[BEST, cell] > rows[_U(own), cell] * RISE
                mix(LIFT, rows, own * size + low, best + low, width, weights, EVEN, 1.0)
    return risen


@inner
def looks_of(terms: Whole, forms: Forms, column: int, slab: int) -> int:
    """Which slabs are read from this one by the terms that are marked in a column."""
    looks = 0
    for term in range(len(terms)):
        if terms[term, column]:
            looks |= forms.looks[forms.patterns[terms[term, FORM]], slab]
    return looks


@inner
def evaluate(terms: Whole, where: Whole, rows: Row, forms: Forms, keep: float) -> bool:
    """Fills the row of every point of one part; False if it is a loop that does not settle.

    A loop that only ever lowers the outermost axis, or only raises it, takes one pass. Others go up from zero.
    """
    slabs, size, laps = forms.spans.shape[1] - 1, rows.shape[1], 0
    looks = looks_of(terms, forms, INNER, slabs)
    both_ways = looks & ABOVE != 0 and looks & BELOW != 0
    first, stop, step = (slabs - 1, -1, -1) if looks & ABOVE else (0, slabs, 1)
    for at in range(len(terms) if both_ways or looks_of(terms, forms, LATE, slabs) & LEVEL else 0):
        if not at or terms[at, POINT] != terms[at - 1, POINT]:
            _clear(rows, where[terms[at, POINT]] * size, size)
    while laps < MOST_LAPS * slabs:
        risen, slab = False, first
        while slab != stop and laps < MOST_LAPS * slabs:
            end = slab
            while end != stop and not looks_of(terms, forms, LATE, end) & LEVEL:
                end += step
            is_level = end == slab
            rises = sweep(
                terms, where, rows, forms, range(slab, end + step * is_level, step), keep, both_ways or is_level
            )
            risen, laps = risen or rises, laps + 1
            slab = slab if is_level and rises else end + step * is_level
        if slab == stop and not (both_ways and risen):
            return True
        first, stop, step, laps = stop - step, first - step, -step, laps + slabs
    return False
