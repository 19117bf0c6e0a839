"""Compiled code that translates a bound plan into `instructions`. `terms` are `plans.Term`s.

The instructions do Gauss-Seidel value iteration from zero (Puterman, 1994, section 6.3), an SCC of points at a time and
a slab at a time. One pass does if the outermost axis is monotone.
"""

from typing import Any

import numpy as np

from gamebook.engine.odds.grid.binding import Whole
from gamebook.engine.odds.grid.compiled import inner
from gamebook.engine.odds.grid.forms import ABOVE, BELOW, EVEN, LEVEL, UNLIKE, Forms
from gamebook.engine.odds.grid.instructions import (
    ADD,
    CLEAR,
    LENGTH,
    MAX,
    NEXT,
    OF_SCC,
    OF_SLAB,
    PLAN,
    RAISE,
    REGISTERS,
    REPEAT,
    Code,
)
from gamebook.engine.odds.grid.store import BEST, NOTHING, RESERVED, TRIAL

POINT, WAY, SOURCE, FORM, DISCOUNTED, SCC_END, INNER, LATE = range(8)
_Operand = tuple[Any, int, int, float]  # a register, a cell, a place in the weights, and a scale
_ZERO: _Operand = NOTHING, 0, EVEN, 0.0
_TRIAL: _Operand = TRIAL, 0, EVEN, 1.0
_RUN, _LAST_RUN, _LAST_READ, _FREE = range(4)  # in `Code.spare`


@inner
def slabs_read(terms: Whole, forms: Forms, column: int, slab: int) -> int:
    """The union of `Forms.reads` at this slab, for the terms that are not zero in `column`."""
    reads = 0
    for term in range(len(terms)):
        if terms[term, column]:
            reads |= forms.reads[forms.patterns[terms[term, FORM]], slab]
    return reads


@inner
def _emit(code: Code, kind: int, length: int, number: int, register: int, cell: int) -> Any:
    new = code.instructions[min(code.counts[LENGTH], len(code.instructions) - 1)]
    new.kind, new.length, new.number, new.register, new.cell = kind, length, number, register, cell
    code.counts[LENGTH] += 1
    return new


@inner
def _combine(code: Code, kind: int, length: int, out: _Operand, a: _Operand, b: _Operand, c: _Operand) -> _Operand:
    new = _emit(code, kind, length, 0, out[0], out[1])
    new.a.register, new.a.cell, new.a.weights, new.a.scale = a
    new.b.register, new.b.cell, new.b.weights, new.b.scale = b
    new.c.register, new.c.cell, new.c.weights, new.c.scale = c
    return out


@inner
def _update_cells(
    code: Code, terms: Whole, forms: Forms, discount: float, cell: int, length: int, out: _Operand
) -> None:
    """One point's Bellman update of some cells, over which each term has one run or none.

    `best` is the greatest of the ways so far, and `total + b + c` the terms so far of the next.
    """
    best = total = b = c = _ZERO
    for term in range(len(terms)):
        run = code.spare[_RUN, term]
        if run <= code.spare[_LAST_RUN, term] and forms.runs[run, 0] <= cell:
            own, start, _, at = forms.runs[run]
            scale = forms.scales[terms[term, FORM]] * (discount if terms[term, DISCOUNTED] else 1.0)
            if c != _ZERO:
                total, b = _combine(code, ADD, length, _TRIAL, total, b, c), _ZERO
            register = np.int64(code.registers[terms[term, SOURCE]])
            b, c = (register, start + cell - own, EVEN if at == EVEN else at + cell - own, scale), b
        if b == _ZERO or (term + 1 < len(terms) and terms[term + 1, WAY] == terms[term, WAY]):
            continue
        if best == _ZERO:
            is_plain = total == _ZERO and c == _ZERO and b[2] == EVEN
            best = b if is_plain else _combine(code, ADD, length, out, total, b, c)
        elif total != _ZERO and c != _ZERO:
            best = _combine(code, MAX, length, out, best, _combine(code, ADD, length, _TRIAL, total, b, c), _ZERO)
        else:
            best = _combine(code, MAX, length, out, best, b, c if total == _ZERO else total)
        total = b = c = _ZERO
    if best != out:
        _combine(code, ADD, length, out, best, _ZERO, _ZERO)


@inner
def _update_slab(code: Code, terms: Whole, forms: Forms, discount: float, slab: int, width: int, loops: int) -> None:
    """One point's Bellman update of a slab. In a loop, values only rise."""
    own, runs, lasts = code.registers[terms[0, POINT]], code.spare[_RUN], code.spare[_LAST_RUN]
    for term in range(len(terms)):
        spans, is_read = forms.spans[forms.patterns[terms[term, FORM]]], code.registers[terms[term, SOURCE]] != NOTHING
        runs[term], lasts[term] = spans[slab], spans[slab + is_read] - 1
    cell = low = slab * width
    while cell < low + width:
        end = low + width
        for term in range(len(terms)):
            if runs[term] <= lasts[term] and forms.runs[runs[term], 0] + forms.runs[runs[term], 2] == cell:
                runs[term] += 1
            if runs[term] <= lasts[term]:
                start = forms.runs[runs[term], 0]
                end = min(end, start if start > cell else start + forms.runs[runs[term], 2])
        out = BEST if loops else own, cell - low if loops else cell, EVEN, 1.0
        _update_cells(code, terms, forms, discount, cell, end - cell, out)
        cell = end
    if loops:
        _emit(code, RAISE, width, loops, own, low)


@inner
def _sweep(code: Code, terms: Whole, forms: Forms, discount: float, width: int, step: int, outer: int) -> None:
    """An update of an SCC's slabs, upwards if `step` is 1. One that reads itself is repeated until it settles."""
    slabs = forms.spans.shape[1] - 1
    slab = 0 if step > 0 else slabs - 1
    while 0 <= slab < slabs:
        loops = outer | (OF_SLAB if slabs_read(terms, forms, LATE, slab) & LEVEL else 0)
        start, first = code.counts[LENGTH], 0
        for end in range(1, len(terms) + 1):
            if end == len(terms) or terms[end, POINT] != terms[first, POINT]:
                _update_slab(code, terms[first:end], forms, discount, slab, width, loops)
                first = end
        if loops & OF_SLAB:
            _emit(code, REPEAT, code.counts[LENGTH] - start, OF_SLAB, NOTHING, 0)
        slab, alike = slab + step, 0
        while 0 <= slab < slabs and not slabs_read(terms, forms, SCC_END, max(slab, slab - step)) & UNLIKE:
            slab, alike = slab + step, alike + 1
        if alike:
            _emit(code, NEXT, code.counts[LENGTH] - start, alike, NOTHING, step * width)


@inner
def _solve_scc(code: Code, terms: Whole, forms: Forms, discount: float, size: int) -> None:
    slabs = forms.spans.shape[1] - 1
    reads = slabs_read(terms, forms, INNER, slabs)
    outer = OF_SCC if reads & ABOVE and reads & BELOW else 0
    for at in range(len(terms) if outer or slabs_read(terms, forms, LATE, slabs) & LEVEL else 0):
        if not at or terms[at, POINT] != terms[at - 1, POINT]:
            _emit(code, CLEAR, size, 0, code.registers[terms[at, POINT]], 0)
    start = code.counts[LENGTH]
    for sweep in range(2 if outer else 1):
        _sweep(code, terms, forms, discount, size // slabs, -1 if reads & ABOVE and not sweep else 1, outer)
    if outer:
        _emit(code, REPEAT, code.counts[LENGTH] - start, OF_SCC, NOTHING, 0)


@inner
def translate(
    code: Code, terms: Whole, points: int, inputs: int, forms: Forms, discount: float, size: int, keeps_all: bool
) -> None:
    """Fill `code`, given its `zeros`, for a grid of `size` cells.

    Unless it `keeps_all` the points' rows, it keeps only point 0's and reuses registers, to stay in the CPU's cache.
    """
    registers, last_reads, free, height, end = code.registers, code.spare[_LAST_READ], code.spare[_FREE], 0, 0
    code.counts[LENGTH], code.counts[REGISTERS], code.counts[PLAN] = 0, RESERVED + inputs, 0
    registers[:points] = -1
    for i in range(inputs):
        registers[points + i] = NOTHING if code.zeros[i] else RESERVED + i
    for term in range(len(terms)):
        last_reads[terms[term, SOURCE]] = term
    while end < len(terms):
        first, end = end, terms[end, SCC_END]
        is_zero = not keeps_all and end < len(terms)
        for term in range(first, end):
            is_zero &= registers[terms[term, SOURCE]] < RESERVED
        for point in terms[first:end, POINT]:
            if is_zero:
                registers[point] = NOTHING
            elif registers[point] < 0 and height:
                registers[point], height = free[height - 1], height - 1
            elif registers[point] < 0:
                registers[point] = code.counts[REGISTERS]
                code.counts[REGISTERS] += 1
        if not is_zero:
            _solve_scc(code, terms[first:end], forms, discount, size)
        for term in range(first, first if keeps_all else end):
            if registers[terms[term, SOURCE]] >= RESERVED + inputs and last_reads[terms[term, SOURCE]] == term:
                free[height], height = registers[terms[term, SOURCE]], height + 1
