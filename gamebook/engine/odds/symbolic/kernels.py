"""Compiled operations on binary decision diagrams whose leaves are rows of floats (Bryant, 1986).

A diagram is a number: a node's if it is positive, and a row's, negated, if it is negative.
"""

from collections.abc import Callable
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from gamebook.engine.odds.grid.compiled import inner, kernel

Whole = NDArray[np.int32]
Floats = NDArray[np.float64]
FULL, ZERO, ONE = 0, -1, -2
# Cell by cell: b if a else c; a + b * c; max(a, b); a[b]; whether a and b > c, by more than rounding.
# Then max(a, b[c - 1 cells on, going round]) if c else a; a row of both leaves' numbers; and a, recoded or swept by b.
IF, ADD_PRODUCT, MAX, GATHER, EXCEEDS, MAX_MOVED, PAIR, RECODE, SWEEP = range(1, 10)
MOST_NUMBERS = 1 << 27  # the cache packs a diagram and an operation into 32 bits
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

    `parents` has, by diagram, the first node to have it as each child. Those nodes are not in the table: a child is
    likely to be in the CPU's cache, and a slot is not.

    A recoding is a place in `recodings`, negated. There it has a variable's first level, its number of bits, and a
    count of codes, which follow: the one to look up for each of the variable's own, or just one for all.
    """

    nodes: Whole
    parents: Whole
    node_table: NodeTable
    rows: Floats
    bits: NDArray[np.uint64]
    digests: Whole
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
def _digest(row: NDArray[np.uint64]) -> int:
    digest = _U(0)
    for cell in range(len(row)):
        mixed = (_rounded(row[cell]) + _U(cell)) * _MIXER
        digest += mixed ^ mixed >> _U(29)
    return _I(digest * _MIXER >> _U(33))


@inner
def _are_alike(row: NDArray[np.uint64], other: NDArray[np.uint64]) -> bool:
    differences = _U(0)
    for cell in range(len(row)):
        differences |= _rounded(row[cell]) ^ _rounded(other[cell])
    return not differences


@inner
def _unused(free: Whole) -> int:
    """A number that is no longer free, or FULL."""
    if not free[0]:
        return FULL
    free[0] -= 1
    return int(free[free[0] + 1])


@inner
def _node(nodes: Whole, parents: Whole, table: NodeTable, level: int, low: int, high: int) -> int:
    if low == high:
        return low
    first, second = parents[low, 0], parents[high, 1]
    if first and nodes[first, 0] == level and nodes[first, 2] == high:
        return int(first)
    if second and nodes[second, 0] == level and nodes[second, 1] == low:
        return int(second)
    if first and second:
        slots, digest = table.slots, _hash(level, low, high)
        at = digest * len(slots) >> 31
        while slots[at, 0]:
            old = slots[at, 0]
            if slots[at, 1] == digest and nodes[old, 0] == level and nodes[old, 1] == low and nodes[old, 2] == high:
                return int(old)
            at = at + 1 if at + 1 < len(slots) else 0
        new = _unused(table.free)
        slots[at, 0], slots[at, 1] = new, digest
    else:
        new = _unused(table.free)
        if not first:
            parents[low, 0] = new
        if not second:
            parents[high, 1] = new
    nodes[new, 0], nodes[new, 1], nodes[new, 2] = level, low, high
    return new


@inner
def _leaf(bits: NDArray[np.uint64], digests: Whole, table: NodeTable) -> int:
    """The leaf for what row 0 holds."""
    slots, row, digest = table.slots, bits[0], _digest(bits[0])
    at = digest * len(slots) >> 31
    while slots[at, 0]:
        old = slots[at, 0]
        if slots[at, 1] == digest and _are_alike(row, bits[old]):
            return -int(old)
        at = at + 1 if at + 1 < len(slots) else 0
    new = _unused(table.free)
    slots[at, 0], slots[at, 1], digests[new] = new, digest, digest
    copy = bits[new]
    for cell in range(len(row)):
        copy[cell] = row[cell]
    return -new


@inner
def _work_out(rows: Floats, op: int, a: int, b: int, c: int) -> int:
    """The operand that the result is found to equal; or else 0, with the result in row 0."""
    result, x, y, z, width, rises, falls = rows[0], rows[-a], rows[-b], rows[-c], rows.shape[1], 0, 0
    if op == IF:
        for cell in range(width):
            result[cell] = y[cell] if x[cell] else z[cell]
    elif op == ADD_PRODUCT:
        for cell in range(width):
            result[cell] = x[cell] + y[cell] * z[cell]
    elif op == MAX:
        for cell in range(width):
            rises += y[cell] > x[cell]
            falls += y[cell] < x[cell]
        if not (rises and falls):
            return b if rises else a
        for cell in range(width):
            result[cell] = max(x[cell], y[cell])
    elif op == MAX_MOVED:
        for cell in range(width):
            to = cell + int(z[cell]) - 1 - width  # an index below zero goes round
            result[cell] = max(x[cell], y[to] if z[cell] else 0)
            rises += result[cell] > x[cell]
        return 0 if rises else a
    elif op == GATHER:
        for cell in range(width):
            result[cell] = x[np.uint32(y[cell])]
    elif op == EXCEEDS:
        for cell in range(width):
            rises += (x[cell] != 0) & (y[cell] > z[cell] * _ROUNDING)
        return ONE if rises else ZERO
    else:
        for cell in range(width):
            result[cell] = b if cell else a
    return 0


@inner
def _at_once(op: int, a: int, b: int, c: int) -> int:
    """The result, where it takes no work; otherwise 0. MAX is only ever of chances."""
    if op == IF:
        return b if a == ONE or b == c else c if a == ZERO else 0
    if op == ADD_PRODUCT:
        return a if b == ZERO or c == ZERO else 0
    if op == MAX:
        return a if a in (b, ONE) or b == ZERO else b if a == ZERO or b == ONE else 0
    if op == MAX_MOVED:
        return a if b == ZERO or c == ZERO or (a == b and c == ONE) else 0
    if op == GATHER:
        return a if a in (ZERO, ONE) else 0
    if op == EXCEEDS:
        return ZERO if a == ZERO or b in (c, ZERO) else 0
    if op == SWEEP:
        return a if ZERO in (a, c) or (a < 0 and c == ONE) else 0
    return a if op == RECODE and a < 0 else 0


def _traversal(at_bottom: Callable[[Pool, int, int, int, int], int]) -> Callable[[Pool, int, int, int, int, int], int]:
    """An operation on whole diagrams, from the same on their leaves, or on what is at and below a recoding's variable.

    Either gives FULL if there is no room. It leaves the stack alone up to a given depth.
    """

    def traverse(pool: Pool, op: int, a: int, b: int, c: int, base: int) -> int:
        nodes, cache, stack, depth = pool.nodes, pool.cache, pool.stack, base
        bottom = pool.recodings[-b] if op >= RECODE else _LEAF_LEVEL
        while True:
            found = _at_once(op, a, b, c)
            if not found:
                at, key = _hash(a, b, c * 16 + op) & len(cache) - 1, c * 16 + op
                if cache[at, 0] == a and cache[at, 1] == b and cache[at, 2] == key:
                    found = cache[at, 3]
                else:
                    level = nodes[a, 0] if a > 0 else _LEAF_LEVEL
                    level = min(level, nodes[b, 0] if b > 0 else _LEAF_LEVEL, nodes[c, 0] if c > 0 else _LEAF_LEVEL)
                    if level < bottom:
                        depth += 1
                        stack[depth, 0], stack[depth, 1], stack[depth, 2] = a, b, c
                        stack[depth, 3], stack[depth, 4], stack[depth, 5] = level, 0, at
                    else:
                        found = at_bottom(pool, op, a, b, c)
                        if not found:
                            return FULL
                        cache[at, 0], cache[at, 1], cache[at, 2], cache[at, 3] = a, b, key, found
            while found and depth > base and stack[depth, 4]:
                found = _node(nodes, pool.parents, pool.node_table, stack[depth, 3], stack[depth, 4], found)
                if not found:
                    return FULL
                at, a, b, c = stack[depth, 5], stack[depth, 0], stack[depth, 1], stack[depth, 2]
                cache[at, 0], cache[at, 1], cache[at, 2], cache[at, 3] = a, b, c * 16 + op, found
                depth -= 1
            if depth == base:
                return found
            stack[depth, 4], side, level = found, 2 if found else 1, stack[depth, 3]
            a, b, c = stack[depth, 0], stack[depth, 1], stack[depth, 2]
            a = nodes[a, side] if a > 0 and nodes[a, 0] == level else a
            b = nodes[b, side] if b > 0 and nodes[b, 0] == level else b
            c = nodes[c, side] if c > 0 and nodes[c, 0] == level else c

    traverse.__qualname__ += at_bottom.__name__  # compiled code is linked by name
    return inner(traverse)


@inner
def _case(nodes: Whole, diagram: int, end: int, code: int) -> int:
    """For a diagram that tests nothing above the variable whose levels come just before `end`."""
    while diagram > 0 and nodes[diagram, 0] < end:
        diagram = nodes[diagram, 1 + (code >> end - 1 - nodes[diagram, 0] & 1)]
    return diagram


@inner
def _joined(pool: Pool, level: int, count: int) -> int:
    """The diagram with the first few `parts` as its cases for the bits up to this level."""
    nodes, parts = pool.nodes, pool.parts
    while count > 1:
        count, level = count >> 1, level - 1
        for code in range(count):
            parts[code] = _node(
                nodes, pool.parents, pool.node_table, level, _I(parts[2 * code]), _I(parts[2 * code + 1])
            )
            if not parts[code]:
                return FULL
    return int(parts[0])


@inner
def _applied(pool: Pool, op: int, a: int, b: int, c: int) -> int:
    if op != RECODE:
        return _work_out(pool.rows, op, a, b, c) or _leaf(pool.bits, pool.digests, pool.row_table)
    end, count = pool.recodings[-b] + pool.recodings[1 - b], _I(pool.recodings[2 - b])
    for code in range(count):
        pool.parts[code] = _case(pool.nodes, a, end, _I(pool.recodings[3 - b + code]))
    return _joined(pool, end, count)


_apply = _traversal(_applied)


@inner
def _swept(pool: Pool, op: int, a: int, b: int, c: int) -> int:
    end, count, parts = pool.recodings[-b] + pool.recodings[1 - b], _I(pool.recodings[2 - b]), pool.parts
    for code in range(count):
        parts[code], lower = _case(pool.nodes, a, end, code), pool.recodings[3 - b + code]
        if lower < code:
            moves = _case(pool.nodes, c, end, code)
            own = _I(MAX if moves == ONE else MAX_MOVED)
            parts[code] = _apply(pool, own, _I(parts[code]), _I(parts[lower]), moves, end)
            if not parts[code]:
                return FULL
    return _joined(pool, end, count)


_sweep = _traversal(_swept)


@kernel
def apply(pool: Pool, op: int, a: int, b: int, c: int) -> int:
    """The operation on whole diagrams, or FULL."""
    return _sweep(pool, op, a, b, c, _I(0)) if op == SWEEP else _apply(pool, op, a, b, c, _I(0))


@kernel
def select(pool: Pool, bits: Whole, parts: Whole) -> int:
    """The diagram that is everywhere the one of `parts` whose code these diagrams spell, or FULL. It spoils `parts`."""
    for depth in range(len(bits) - 1, -1, -1):
        for code in range(1 << depth):
            low, high = _I(parts[2 * code]), _I(parts[2 * code + 1])
            parts[code] = _apply(pool, _I(IF), _I(bits[depth]), high, low, _I(0))
            if not parts[code]:
                return FULL
    return int(parts[0])


@kernel
def below(nodes: Whole, roots: Whole, marks: NDArray[np.bool_], found: Whole) -> int:
    """List in `found` all that is in these diagrams, and return how many. `marks`, by diagram, are left clear."""
    count, done = 0, 0
    for at in range(len(roots)):
        if not marks[roots[at]]:
            marks[roots[at]], found[count] = True, roots[at]
            count += 1
    while done < count:
        for side in range(1, 3 if found[done] > 0 else 1):
            child = nodes[found[done], side]
            if not marks[child]:
                marks[child], found[count] = True, child
                count += 1
        done += 1
    for at in range(count):
        marks[found[at]] = False
    return count


@kernel
def note_levels(nodes: Whole, parts: Whole, is_tested: NDArray[np.bool_]) -> None:
    for part in parts:
        if part > 0:
            is_tested[nodes[part, 0]] = True


@kernel
def rebuild(pool: Pool, leaves: Whole, rows: Floats, nodes: Whole, merged: NDArray[np.bool_], copies: Whole) -> bool:
    """Fill `copies`, by diagram: these `leaves` become `rows`, under these `nodes`, lowest first. False if full.

    A node at a `merged` level becomes the greater of its children.
    """
    for at in range(len(leaves)):
        for cell in range(rows.shape[1]):
            pool.rows[0, cell] = rows[at, cell] + 0.0  # no negative zero
        copies[leaves[at]] = _leaf(pool.bits, pool.digests, pool.row_table)
        if not copies[leaves[at]]:
            return False
    for node in nodes:
        level, low, high = _I(pool.nodes[node, 0]), _I(copies[pool.nodes[node, 1]]), _I(copies[pool.nodes[node, 2]])
        if merged[level]:
            copies[node] = _apply(pool, _I(MAX), low, high, _I(ZERO), _I(0))
        else:
            copies[node] = _node(pool.nodes, pool.parents, pool.node_table, level, low, high)
        if not copies[node]:
            return False
    return True


@kernel
def branch(pool: Pool, level: int) -> int:
    """The diagram that is the bit at this level, or FULL."""
    return _node(pool.nodes, pool.parents, pool.node_table, level, ZERO, ONE)


@kernel
def first_leaves(pool: Pool) -> None:
    """Make ZERO and ONE, in an empty pool."""
    for value in range(2):
        for cell in range(pool.rows.shape[1]):
            pool.rows[0, cell] = value
        _leaf(pool.bits, pool.digests, pool.row_table)


@kernel
def refill(pool: Pool, is_kept: NDArray[np.bool_]) -> None:
    """Put into empty tables what `is_kept`, by diagram. All other numbers are free."""
    _refill(pool, is_kept)


@inner
def _refill(pool: Pool, is_kept: NDArray[np.bool_]) -> None:
    """A node is found its place as if it were new, and so takes the last free number: its own."""
    nodes, table, free = pool.nodes, pool.node_table, pool.node_table.free
    for node in range(len(nodes) - 1, 0, -1):
        free[0] += 1
        free[free[0]] = node
        if is_kept[node]:
            _node(nodes, pool.parents, table, _I(nodes[node, 0]), _I(nodes[node, 1]), _I(nodes[node, 2]))
    slots, free = pool.row_table
    for row in range(len(pool.rows) - 1, 0, -1):
        if is_kept[-row]:
            at = _I(pool.digests[row]) * len(slots) >> 31
            while slots[at, 0]:
                at = at + 1 if at + 1 < len(slots) else 0
            slots[at, 0], slots[at, 1] = row, pool.digests[row]
        else:
            free[0] += 1
            free[free[0]] = row
