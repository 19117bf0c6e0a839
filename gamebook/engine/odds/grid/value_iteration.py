"""Compiled value iteration. `terms` are `plans.Term`s; `where` has the store's row for each point and input."""

import numpy as np

from gamebook.engine.odds.grid.binding import Whole
from gamebook.engine.odds.grid.cells import ABOVE, BELOW, EVEN, LEVEL, Forms, Row
from gamebook.engine.odds.grid.compiled import inner
from gamebook.engine.odds.grid.store import BEST, NOTHING, TRIAL
from gamebook.engine.odds.grid.vectors import ADD, MAX, SET, combine

POINT, WAY, SOURCE, FORM, DISCOUNTED, SCC_END, INNER, LATE = range(8)
MOST_ITERATIONS = 20_000
RISE = 1 + 1e-15  # less than this is rounding
_U = np.uint64  # an index with no sign needs no check


@inner
def _clear(rows: Row, first: int, length: int) -> None:
    combine(SET, rows, first, NOTHING * rows.shape[1], length, rows, EVEN, 0.0)


@inner
def sweep(terms: Whole, where: Whole, rows: Row, forms: Forms, slabs: range, discount: float, in_loop: bool) -> bool:
    """One Bellman update of some slabs of these points. With `in_loop` values only rise; returns whether any did."""
    size, runs, weights, risen = rows.shape[1], forms.runs, forms.weights, False
    width, last = size // (forms.spans.shape[1] - 1), _U(len(terms) - 1)
    for slab in slabs:
        low, is_first_way, is_begun = slab * width, True, False
        for at in range(_U(len(terms))):
            ends_point = at == last or terms[at + _U(1), POINT] != terms[at, POINT]
            ends_way = ends_point or terms[at + _U(1), WAY] != terms[at, WAY]
            own, form = where[_U(terms[at, POINT])], _U(terms[at, FORM])
            best = (BEST if in_loop else own) * size
            # A later way is summed aside, unless this one term is all of it.
            is_alone = ends_way and not is_begun and not is_first_way
            out = best if is_first_way or is_alone else TRIAL * size
            pattern, source = _U(forms.patterns[form]), where[_U(terms[at, SOURCE])] * size
            scale = forms.scales[form] * (discount if terms[at, DISCOUNTED] else 1.0)
            for run in range(_U(forms.spans[pattern, _U(slab)]), _U(forms.spans[pattern, _U(slab + 1)])):
                to, start, length = out + runs[run, 0], source + runs[run, 1], runs[run, 2]
                how = MAX if is_alone else ADD if is_begun or length < width else SET
                if how == ADD and not is_begun:
                    _clear(rows, out + low, width)
                combine(how, rows, to, start, length, weights, runs[run, 3], scale)
                is_begun = not is_alone
            if ends_way:
                if is_first_way and not is_begun:
                    _clear(rows, out + low, width)
                elif is_begun and not is_first_way:
                    combine(MAX, rows, best + low, out + low, width, weights, EVEN, 1.0)
                is_first_way, is_begun = ends_point, False
            if ends_point and in_loop:
                for cell in range(_U(low), _U(low + width)):
                    risen |= rows[BEST, cell] > rows[_U(own), cell] * RISE
                combine(MAX, rows, own * size + low, best + low, width, weights, EVEN, 1.0)
    return risen


@inner
def slabs_read(terms: Whole, forms: Forms, column: int, slab: int) -> int:
    """A mask of BELOW, LEVEL and ABOVE: the slabs read from this one by the terms that are marked in `column`."""
    reads = 0
    for term in range(len(terms)):
        if terms[term, column]:
            reads |= forms.reads[forms.patterns[terms[term, FORM]], slab]
    return reads


@inner
def value_iteration(terms: Whole, where: Whole, rows: Row, forms: Forms, discount: float) -> bool:
    """Fill the rows of one SCC of points by Gauss-Seidel value iteration (Puterman, 1994, section 6.3).

    It starts from zero, and returns False if it does not converge. One pass does if the outermost axis is monotone.
    """
    slabs, size, iterations = forms.spans.shape[1] - 1, rows.shape[1], 0
    reads = slabs_read(terms, forms, INNER, slabs)
    both_ways = reads & ABOVE != 0 and reads & BELOW != 0
    first, stop, step = (slabs - 1, -1, -1) if reads & ABOVE else (0, slabs, 1)
    for at in range(len(terms) if both_ways or slabs_read(terms, forms, LATE, slabs) & LEVEL else 0):
        if not at or terms[at, POINT] != terms[at - 1, POINT]:
            _clear(rows, where[terms[at, POINT]] * size, size)
    while iterations < MOST_ITERATIONS * slabs:
        risen, slab = False, first
        while slab != stop and iterations < MOST_ITERATIONS * slabs:
            end = slab
            while end != stop and not slabs_read(terms, forms, LATE, end) & LEVEL:
                end += step
            is_level = end == slab
            some = range(slab, end + step * is_level, step)
            rises = sweep(terms, where, rows, forms, some, discount, both_ways or is_level)
            risen, iterations = risen or rises, iterations + 1
            slab = slab if is_level and rises else end + step * is_level
        if slab == stop and not (both_ways and risen):
            return True
        first, stop, step, iterations = stop - step, first - step, -step, iterations + slabs
    return False
