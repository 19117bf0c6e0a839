"""Compiled entry points that compute a node's rows. Rows are memoised by their inputs, and equal rows are shared.

`numbers[slot, column]` is a row of the store. A node has a slot while it has rows.
"""

import numpy as np
from numpy.typing import NDArray

from gamebook.engine.odds.grid.binding import Whole
from gamebook.engine.odds.grid.compiled import bare_kernel, inner
from gamebook.engine.odds.grid.forms import EVEN, Forms, Row
from gamebook.engine.odds.grid.instructions import LENGTH, PLAN, REGISTERS, Code
from gamebook.engine.odds.grid.nodes import LOST
from gamebook.engine.odds.grid.store import (
    FAULTY,
    NOTHING,
    RESERVED,
    Store,
    memo_for,
    recalled,
    release,
    remember,
    shared,
    take,
)
from gamebook.engine.odds.grid.translation import POINT, SCC_END, WAY, translate
from gamebook.engine.odds.grid.value_iteration import RISE, value_iteration

_U = np.uint64  # an index with no sign needs no check, and so its loop can be vectorised


@inner
def _compute(code: Code, inputs: int, store: Store, forms: Forms) -> bool:
    """Allocate the points' registers and fill them. False if the code or store is full, or a loop does not converge."""
    if code.counts[LENGTH] > len(code.instructions):
        return False
    for register in range(code.counts[REGISTERS]):
        if register >= RESERVED + inputs:
            code.rows[register] = take(store)
        elif register < RESERVED:
            code.rows[register] = register
        if code.rows[register] < 0:
            return False
    return value_iteration(code, store.rows, forms)


@inner
def _row_for(job: Whole, terms: Whole, forms: Forms, code: Code, store: Store, discount: float) -> int:
    """A new reference to the job's row, or -1 on failure. The code's registers have the rows of its inputs."""
    _, first, end, points, is_copy, _, count = job
    inputs = code.rows[RESERVED : RESERVED + count]
    memo = store.by_inputs[memo_for(store, end, inputs)]
    row = inputs[0] if is_copy else recalled(store, memo, end, inputs)
    if row >= 0:
        store.refcounts[row] += 1
        return int(row)
    for i in range(count):
        if code.zeros[i] != (inputs[i] == LOST and not store.rows[LOST, 0]):
            code.zeros[i], code.counts[PLAN] = not code.zeros[i], 0
    if code.counts[PLAN] != end:
        translate(code, terms[first:end], points, count, forms, discount, store.rows.shape[1], False)
        code.counts[PLAN] = end
    if not _compute(code, count, store, forms):
        return -1
    for register in range(code.counts[REGISTERS] - 1, RESERVED + count - 1, -1):
        if register != code.registers[0]:
            release(store, code.rows[register])
    row = shared(store, code.rows[code.registers[0]])
    remember(store, memo, end, inputs, row)
    return row


@inner
def _replace(store: Store, numbers: Whole, slot: int, column: int, row: int, must_rise: bool) -> bool:
    """Give the slot this reference to a row, if that is a change. `must_rise` ignores rounding."""
    old = numbers[slot, column]
    is_new = row != old and not must_rise
    for cell in range(store.rows.shape[1] if must_rise and row != old else 0):
        is_new |= store.rows[row, cell] > store.rows[old, cell] * RISE
    release(store, old if is_new else row)
    numbers[slot, column] = row if is_new else old
    return is_new


@bare_kernel
def work(
    batches: Whole,
    slots: Whole,
    jobs: Whole,
    inputs: Whole,
    terms: Whole,
    numbers: Whole,
    changes: Whole,
    lap: int,
    must_rise: bool,
    forms: Forms,
    code: Code,
    store: Store,
    discount: float,
) -> bool:
    """For each batch, do a span of the jobs for each node in a span of `slots`. False on failure.

    There a node's slot is followed by its children's; a batch is that span, a stride, and the span of jobs. `changes`
    has the last lap in which each slot changed. After lap 0, a node is left alone if no child has changed of late.
    """
    for first, end, stride, first_job, end_job in batches:
        for job in jobs[first_job:end_job]:
            for node in range(first, end, stride):
                is_stale = not lap
                for i in range(job[6]):
                    slot = slots[node + 1 + inputs[job[5] + i, 0]]  # for AGAIN, its own
                    code.rows[RESERVED + i] = numbers[slot, inputs[job[5] + i, 1]]
                    is_stale |= changes[slot] >= lap - 1
                    if code.rows[RESERVED + i] == FAULTY:
                        return False
                if is_stale:
                    row = _row_for(job, terms, forms, code, store, discount)
                    if row < 0:
                        return False
                    if _replace(store, numbers, slots[node], job[0], row, must_rise):
                        changes[slots[node]] = lap
    return True


@bare_kernel
def put(slot: int, column: int, values: Row, store: Store, numbers: Whole) -> bool:
    """Make these values a row of the slot. False if the store is full."""
    row = take(store)
    if row < 0:
        return False
    for cell in range(len(values)):
        store.rows[row, cell] = values[cell]
    _replace(store, numbers, slot, column, shared(store, row), False)
    return True


@bare_kernel
def forget(slots: Whole, store: Store, numbers: Whole) -> None:
    for slot in slots:
        for column in range(numbers.shape[1]):
            release(store, numbers[slot, column])
            numbers[slot, column] = NOTHING


@bare_kernel
def decide(
    terms: Whole,
    inputs: Whole,
    tie: float,
    value: Row,
    ways: NDArray[np.int16],
    forms: Forms,
    code: Code,
    store: Store,
    discount: float,
) -> bool:
    """Fill `value` with point 0's row, and `ways` with each point's first best way in each cell. False on failure."""
    rows, total = store.rows, value  # it is zero, and serves to add up each way until the end
    for i in range(len(inputs)):
        code.rows[RESERVED + i], code.zeros[i] = inputs[i], False
    translate(code, terms, len(ways), len(inputs), forms, discount, len(value), True)
    if not _compute(code, len(inputs), store, forms):
        return False
    for term in range(len(terms)):
        point, way, source, form, is_discounted = terms[term, :SCC_END]
        read, spans = rows[code.rows[code.registers[source]]], forms.spans[forms.patterns[form]]
        scale = forms.scales[form] * (discount if is_discounted else 1.0)
        for to, start, length, at in forms.runs[spans[0] : spans[-1]]:
            for i in range(length):
                total[_U(to + i)] += read[_U(start + i)] * scale * (1.0 if at == EVEN else forms.weights[_U(at + i)])
        if term + 1 == len(terms) or terms[term + 1, POINT] != point or terms[term + 1, WAY] != way:
            best = rows[code.rows[code.registers[point]]]
            for cell in range(len(total)):
                is_first_best = (ways[point, cell] < 0) & (total[cell] >= best[cell] * (1 - tie))
                ways[point, cell], total[cell] = way if is_first_best else ways[point, cell], 0.0
    for cell in range(len(value)):
        value[cell] = rows[code.rows[code.registers[0]], cell]
    for register in range(RESERVED + len(inputs), code.counts[REGISTERS]):
        release(store, code.rows[register])
    return True
