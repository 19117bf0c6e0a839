"""Compiled operations on binary decision diagrams whose leaves are rows of floats (Bryant, 1986).

A diagram is a number: a node's if it is positive, and a row's, negated, if it is negative.
"""

from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from gamebook.engine.odds.grid.compiled import inner, kernel

Whole = NDArray[np.int32]
Floats = NDArray[np.float64]
FULL, ZERO, ONE = 0, -1, -2
# Cell by cell: b if a else c; a + b * c; max(a, b); a[b]; whether a and b > c, by more than rounding.
# Then a row of both leaves' numbers; and a, recoded by b.
IF, ADD_PRODUCT, MAX, GATHER, EXCEEDS, PAIR, RECODE = range(1, 8)
_ROUNDING = 1 + 2.0**-38
_LEAF_LEVEL = 1 << 30
_U = np.uint64
_I = cast(type[int], np.int64)  # one type for all operands, so that each function is compiled once
_MIXER = _U(0x9E3779B97F4A7C15)


class NodeTable(NamedTuple):
    """Hash-consing by open addressing. A slot has a number and its hash. `free[0]` counts the rest of `free`."""

    slots: Whole
    free: Whole


class Pool(NamedTuple):
    """A node is a level and two children. `cache` has recent results. Row 0, `stack` and `parts` are for working in.

    A recoding is a place in `recodings`, negated. There it has a variable's first level, its number of bits, and a
    count of codes, which follow: the one to look up for each of the variable's own, or just one for all.
    """

    nodes: Whole
    node_table: NodeTable
    rows: Floats
    bits: NDArray[np.uint64]
    row_table: NodeTable
    cache: Whole
    stack: Whole
    parts: Whole
    recodings: Whole


@inner
def _hash(a: int, b: int, c: int) -> int:
    return _I(((_U(a) * _MIXER + _U(b)) * _MIXER + _U(c)) * _MIXER >> _U(33))


@inner
def _rounded(bits: np.uint64) -> np.uint64:
    """To 42 bits, so that rows which differ only by rounding are one leaf."""
    return bits + _U(512) >> _U(10)


@inner
def _digest(bits: NDArray[np.uint64]) -> int:
    """Of row 0."""
    digest = _U(0)
    for cell in range(bits.shape[1]):
        mixed = (_rounded(bits[0, cell]) + _U(cell)) * _MIXER
        digest += mixed ^ mixed >> _U(29 + (cell & 7))
    return _I(digest * _MIXER >> _U(33))


@inner
def _is_row_0(bits: NDArray[np.uint64], row: int) -> bool:
    differences = _U(0)
    for cell in range(bits.shape[1]):
        differences |= _rounded(bits[row, cell]) ^ _rounded(bits[0, cell])
    return not differences


@inner
def _new(table: NodeTable, at: int, digest: int) -> int:
    """An unused number, now in this slot; or FULL."""
    if not table.free[0]:
        return FULL
    table.slots[at, 0], table.slots[at, 1] = table.free[table.free[0]], digest
    table.free[0] -= 1
    return int(table.slots[at, 0])


@inner
def _node(nodes: Whole, table: NodeTable, level: int, low: int, high: int) -> int:
    if low == high:
        return low
    slots, digest = table.slots, _hash(level, low, high)
    at = digest & len(slots) - 1
    while slots[at, 0]:
        old = slots[at, 0]
        if slots[at, 1] == digest and nodes[old, 0] == level and nodes[old, 1] == low and nodes[old, 2] == high:
            return int(old)
        at = at + 1 & len(slots) - 1
    new = _new(table, at, digest)
    nodes[new, 0], nodes[new, 1], nodes[new, 2] = level, low, high
    return new


@inner
def _leaf(bits: NDArray[np.uint64], table: NodeTable) -> int:
    """The leaf for what row 0 holds."""
    slots, digest = table.slots, _digest(bits)
    at = digest & len(slots) - 1
    while slots[at, 0]:
        old = slots[at, 0]
        if slots[at, 1] == digest and _is_row_0(bits, old):
            return -int(old)
        at = at + 1 & len(slots) - 1
    new = _new(table, at, digest)
    for cell in range(bits.shape[1]):
        bits[new, cell] = bits[0, cell]
    return -new


@inner
def _work_out(rows: Floats, op: int, a: int, b: int, c: int) -> None:
    if op == IF:
        for cell in range(rows.shape[1]):
            rows[0, cell] = rows[-b, cell] if rows[-a, cell] else rows[-c, cell]
    elif op == ADD_PRODUCT:
        for cell in range(rows.shape[1]):
            rows[0, cell] = rows[-a, cell] + rows[-b, cell] * rows[-c, cell]
    elif op == MAX:
        for cell in range(rows.shape[1]):
            rows[0, cell] = max(rows[-a, cell], rows[-b, cell])
    elif op == GATHER:
        for cell in range(rows.shape[1]):
            rows[0, cell] = rows[-a, int(rows[-b, cell])]
    elif op == EXCEEDS:
        for cell in range(rows.shape[1]):
            rows[0, cell] = rows[-a, cell] * (rows[-b, cell] > rows[-c, cell] * _ROUNDING)
    else:
        for cell in range(rows.shape[1]):
            rows[0, cell] = b if cell else a


@inner
def _recoded(pool: Pool, diagram: int, at: int) -> int:
    """For a diagram that tests nothing above the variable."""
    nodes, parts = pool.nodes, pool.parts
    first, bits, count = pool.recodings[at], pool.recodings[at + 1], pool.recodings[at + 2]
    for code in range(count):
        part, wanted = diagram, pool.recodings[at + 3 + code]
        while part > 0 and nodes[part, 0] < first + bits:
            part = nodes[part, 1 + (wanted >> first + bits - 1 - nodes[part, 0] & 1)]
        parts[code] = part
    while count > 1:
        count, bits = count >> 1, bits - 1
        for code in range(count):
            parts[code] = _node(nodes, pool.node_table, _I(first + bits), _I(parts[2 * code]), _I(parts[2 * code + 1]))
            if not parts[code]:
                return FULL
    return int(parts[0])


@inner
def _at_once(op: int, a: int, b: int, c: int) -> int:
    """The result, where it takes no work; otherwise 0. MAX is only ever of chances."""
    if op == IF:
        return b if a == ONE or b == c else c if a == ZERO else 0
    if op == ADD_PRODUCT:
        return a if b == ZERO or c == ZERO else 0
    if op == MAX:
        return a if a in (b, ONE) or b == ZERO else b if a == ZERO or b == ONE else 0
    if op == GATHER:
        return a if a in (ZERO, ONE) else 0
    if op == EXCEEDS:
        return ZERO if a == ZERO or b in (c, ZERO) else 0
    return a if op == RECODE and a < 0 else 0


@kernel
def apply(pool: Pool, op: int, a: int, b: int, c: int) -> int:
    """The operation on whole diagrams, or FULL."""
    nodes, cache, stack, depth = pool.nodes, pool.cache, pool.stack, 0
    bottom = pool.recodings[-b] if op == RECODE else _LEAF_LEVEL
    while True:
        found = _at_once(op, a, b, c)
        if not found:
            at = _hash(a, b, c * 8 + op) & len(cache) - 1
            if cache[at, 0] == op and cache[at, 1] == a and cache[at, 2] == b and cache[at, 3] == c:
                found = cache[at, 4]
            else:
                level = nodes[a, 0] if a > 0 else _LEAF_LEVEL
                level = min(level, nodes[b, 0] if b > 0 else _LEAF_LEVEL, nodes[c, 0] if c > 0 else _LEAF_LEVEL)
                if level < bottom:
                    depth += 1
                    stack[depth, 0], stack[depth, 1], stack[depth, 2] = a, b, c
                    stack[depth, 3], stack[depth, 4], stack[depth, 5] = level, 0, at
                else:
                    if op == RECODE:
                        found = _recoded(pool, a, -b)
                    else:
                        _work_out(pool.rows, op, a, b, c)
                        found = _leaf(pool.bits, pool.row_table)
                    if not found:
                        return FULL
                    cache[at, 0], cache[at, 1], cache[at, 2], cache[at, 3], cache[at, 4] = op, a, b, c, found
        while found and depth and stack[depth, 4]:
            found = _node(nodes, pool.node_table, stack[depth, 3], stack[depth, 4], found)
            if not found:
                return FULL
            at, a, b, c = stack[depth, 5], stack[depth, 0], stack[depth, 1], stack[depth, 2]
            cache[at, 0], cache[at, 1], cache[at, 2], cache[at, 3], cache[at, 4] = op, a, b, c, found
            depth -= 1
        if not depth:
            return found
        stack[depth, 4], side, level = found, 2 if found else 1, stack[depth, 3]
        a, b, c = stack[depth, 0], stack[depth, 1], stack[depth, 2]
        a = nodes[a, side] if a > 0 and nodes[a, 0] == level else a
        b = nodes[b, side] if b > 0 and nodes[b, 0] == level else b
        c = nodes[c, side] if c > 0 and nodes[c, 0] == level else c


@kernel
def select(pool: Pool, bits: Whole, parts: Whole) -> int:
    """The diagram that is everywhere the one of `parts` whose code these diagrams spell, or FULL. It spoils `parts`."""
    for depth in range(len(bits) - 1, -1, -1):
        for code in range(1 << depth):
            low, high = _I(parts[2 * code]), _I(parts[2 * code + 1])
            parts[code] = apply(pool, _I(IF), _I(bits[depth]), high, low)
            if not parts[code]:
                return FULL
    return int(parts[0])


@kernel
def below(nodes: Whole, roots: Whole, marks: Whole, found: Whole) -> int:
    """List in `found` all that is in these diagrams, and return how many. `marks`, by diagram, are left as zeros."""
    count, done = 0, 0
    for at in range(len(roots)):
        if not marks[roots[at]]:
            marks[roots[at]], found[count] = 1, roots[at]
            count += 1
    while done < count:
        for side in range(1, 3 if found[done] > 0 else 1):
            child = nodes[found[done], side]
            if not marks[child]:
                marks[child], found[count] = 1, child
                count += 1
        done += 1
    for at in range(count):
        marks[found[at]] = 0
    return count


@kernel
def rebuild(pool: Pool, leaves: Whole, rows: Floats, nodes: Whole, merged: NDArray[np.bool_], copies: Whole) -> bool:
    """Fill `copies`, by diagram: these `leaves` become `rows`, under these `nodes`, lowest first. False if full.

    A node at a `merged` level becomes the greater of its children.
    """
    for at in range(len(leaves)):
        for cell in range(rows.shape[1]):
            pool.rows[0, cell] = rows[at, cell] + 0.0  # no negative zero
        copies[leaves[at]] = _leaf(pool.bits, pool.row_table)
        if not copies[leaves[at]]:
            return False
    for node in nodes:
        level, low, high = _I(pool.nodes[node, 0]), _I(copies[pool.nodes[node, 1]]), _I(copies[pool.nodes[node, 2]])
        if merged[level]:
            copies[node] = apply(pool, _I(MAX), low, high, _I(ZERO))
        else:
            copies[node] = _node(pool.nodes, pool.node_table, level, low, high)
        if not copies[node]:
            return False
    return True


@kernel
def branch(pool: Pool, level: int) -> int:
    """The diagram that is the bit at this level, or FULL."""
    return _node(pool.nodes, pool.node_table, level, ZERO, ONE)


@kernel
def first_leaves(pool: Pool) -> None:
    """Make ZERO and ONE, in an empty pool."""
    for value in range(2):
        for cell in range(pool.rows.shape[1]):
            pool.rows[0, cell] = value
        _leaf(pool.bits, pool.row_table)


@kernel
def refill(table: NodeTable, entries: Whole, is_kept: NDArray[np.bool_]) -> None:
    """Put these into an empty table. The numbers that are not kept are free."""
    slots, free = table
    for place in range(len(entries)):
        at = entries[place, 1] & len(slots) - 1
        while slots[at, 0]:
            at = at + 1 & len(slots) - 1
        slots[at, 0], slots[at, 1] = entries[place, 0], entries[place, 1]
    for number in range(len(is_kept) - 1, 0, -1):
        if not is_kept[number]:
            free[0] += 1
            free[free[0]] = number
