"""Compiled code that runs `instructions`."""

from typing import Any

import numpy as np

from gamebook.engine.odds.grid.compiled import inner
from gamebook.engine.odds.grid.forms import EVEN, Forms, Row
from gamebook.engine.odds.grid.instructions import CLEAR, LENGTH, MAX, NEXT, OF_SLAB, RAISE, Code
from gamebook.engine.odds.grid.store import BEST, RESERVED
from gamebook.engine.odds.grid.vectors import combine

MOST_ITERATIONS = 20_000
RISE = 1 + 1e-15  # less than this is rounding
_U = np.uint64  # an index with no sign needs no check


@inner
def _cell(operand: Any, code: Code, size: int, shift: int) -> int:
    """Only the first slab of a reserved row is used, so that it stays in the CPU's cache."""
    return int(code.rows[_U(operand.register)] * size + operand.cell + (shift if operand.register >= RESERVED else 0))


@inner
def value_iteration(code: Code, rows: Row, forms: Forms) -> bool:
    """Fill the rows of a plan's points. False if a loop does not converge."""
    size, slabs, count = rows.shape[1], forms.spans.shape[1] - 1, code.counts[LENGTH]
    at = marked = iterations = shift = repeats = 0
    while at < count:
        it = code.instructions[_U(at)]
        at += 1
        if it.kind <= MAX:
            a = _cell(it.a, code, size, shift), EVEN, it.a.scale
            b = _cell(it.b, code, size, shift), it.b.weights, it.b.scale
            c = _cell(it.c, code, size, shift), it.c.weights, it.c.scale
            combine(it.kind == MAX, rows, forms.weights, _cell(it, code, size, shift), it.length, a, b, c)
        elif it.kind == NEXT:
            at, shift, repeats = (
                (at - 1 - it.length, shift + it.cell, repeats + 1) if repeats < it.number else (at, 0, 0)
            )
        elif it.kind == RAISE:
            own, risen = rows[code.rows[it.register], it.cell + shift :], False
            for cell in range(it.length):
                old, new = own[cell], rows[BEST, cell]
                own[cell], risen = max(old, new), risen | (new > old * RISE)
            marked |= it.number * risen
        elif it.kind == CLEAR:
            rows[code.rows[it.register]], iterations = 0, 0
        elif marked & it.number:
            at, marked = at - 1 - it.length, marked & ~it.number
            iterations += 1 if it.number == OF_SLAB else 2 * slabs
            if iterations > MOST_ITERATIONS * slabs:
                return False
    return True
