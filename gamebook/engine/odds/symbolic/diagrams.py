"""A store of decision diagrams, which grows as it must and frees what is no longer used."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from gamebook.engine.odds.grid.layout import OutgrownError
from gamebook.engine.odds.symbolic import kernels
from gamebook.engine.odds.symbolic.kernels import ONE, PAIR, RECODE, ZERO, Floats, NodeTable, Pool, Whole

MOST_CODES = 1 << 12
_FIRST_SIZE = 1 << 12
_BYTES_AN_ENTRY = 12 + 16 + 4 + 8  # its own, and those of its tables
_MOST_CACHED = 1 << 21
_LEAST_GARBAGE, _FULLEST = 200_000, 0.7


class Diagrams:
    """Over so many bits, with rows of this `width`, which is 2 or more. Raises OutgrownError past `memory` bytes."""

    _pool: Pool

    def __init__(self, levels: int, width: int, memory: int) -> None:
        self.width, self._levels, self._memory, self._live = width, levels, memory, 0
        self._recodings: dict[tuple[range, tuple[int, ...]], int] = {}
        nodes, rows = np.zeros((_FIRST_SIZE, 3), np.int32), np.zeros((_FIRST_SIZE, width))
        tables = [NodeTable(np.zeros((1, 2), np.int32), np.zeros(1, np.int32)) for _ in range(2)]
        for table in tables:
            _refill(table, np.zeros(0, np.int32), _FIRST_SIZE)
        stack, parts = np.zeros((levels + 2, 6), np.int32), np.zeros(MOST_CODES, np.int32)
        cache, recodings = np.zeros((0, 5), np.int32), np.zeros(1, np.int32)
        self._pool = Pool(nodes, tables[0], rows, rows.view(np.uint64), tables[1], cache, stack, parts, recodings)
        self._make_working_room()
        kernels.first_leaves(self._pool)

    def apply(self, op: int, a: int, b: int, c: int = ZERO) -> int:
        while not (found := kernels.apply(self._pool, op, a, b, c)):
            self._grow()
        return found

    def recoded(self, diagram: int, levels: range, codes: tuple[int, ...]) -> int:
        """For each code that the bits at these levels spell, the diagram's case for one of `codes`, or the only one.

        Levels count from 1, and the first is the highest bit.
        """
        if diagram < 0 or not levels:
            return diagram
        if (key := (levels, codes)) not in self._recodings:
            self._recodings[key] = -len(self._pool.recodings)
            entry = np.array([levels[0], len(levels), len(codes), *codes], np.int32)
            self._pool = self._pool._replace(recodings=np.concatenate([self._pool.recodings, entry]))
        return self.apply(RECODE, diagram, self._recodings[key])

    def greatest(self, diagram: int, levels: Sequence[int]) -> int:
        """The greatest of its cases for the bits at these levels."""
        return self.several([diagram], lambda rows: rows, levels)[0] if levels and diagram > 0 else diagram

    def selected(self, bits: Sequence[int], parts: Sequence[int]) -> int:
        """Everywhere, the one of `parts` whose code these diagrams spell."""
        while not (found := kernels.select(self._pool, np.array(bits, np.int32), np.array(parts, np.int32))):
            self._grow()
        return found

    def bit(self, level: int) -> int:
        while not (found := kernels.branch(self._pool, level)):
            self._grow()
        return found

    def leaf(self, row: Floats | float) -> int:
        return self.combined([ONE], lambda ones: ones * row)

    def combined(self, diagrams: Sequence[int], function: Callable[..., ArrayLike]) -> int:
        """`function` maps an array of rows from each diagram, for the leaves that meet, to the new rows."""
        return self.several(diagrams, function)[0]

    def several(
        self, diagrams: Sequence[int], function: Callable[..., ArrayLike], merged: Sequence[int] = ()
    ) -> list[int]:
        """As `combined`, where `function` gives the rows of several diagrams side by side."""
        root = diagrams[0]
        for other in diagrams[1:]:
            root = self.apply(PAIR, root, other)
        parts = self._below([root])
        leaves, nodes, rows = parts[parts < 0], parts[parts > 0], self._pool.rows
        firsts, operands = leaves, []
        for _ in diagrams[1:]:
            operands.append(rows[-rows[-firsts, 1].astype(np.int32)])
            firsts = rows[-firsts, 0].astype(np.int32)
        results = np.asarray(function(rows[-firsts], *operands[::-1]), np.float64)
        nodes, found = nodes[np.argsort(-self._pool.nodes[nodes, 0])], []
        is_merged = np.zeros(self._levels, bool)
        is_merged[list(merged)] = True
        for first in range(0, results.shape[1], self.width):
            own = np.ascontiguousarray(results[:, first : first + self.width])
            while not kernels.rebuild(self._pool, leaves, own, nodes, is_merged, self._work):
                self._grow()
            found.append(int(self._work[root]))
        return found

    def row(self, diagram: int, bit_at: Callable[[int], int]) -> Floats:
        while diagram > 0:
            level, *children = self._pool.nodes[diagram].tolist()
            diagram = children[bit_at(level)]
        row: Floats = self._pool.rows[-diagram].copy()
        return row

    def levels(self, diagrams: Sequence[int]) -> list[int]:
        """Those that they test, from the top."""
        parts = self._below(diagrams)
        return list(np.flatnonzero(np.bincount(self._pool.nodes[parts[parts > 0], 0])).tolist())

    def collect(self, roots: Callable[[], Iterable[int]]) -> None:
        """If much has been made since the last time, free all that is not in these diagrams."""
        pool = self._pool
        room = len(pool.nodes), len(pool.rows)
        used = room[0] - pool.node_table.free[0], room[1] - pool.row_table.free[0]
        if max(used[0] / room[0], used[1] / room[1]) > _FULLEST and sum(used) > 2 * self._live + _LEAST_GARBAGE:
            self.free(roots())

    def free(self, roots: Iterable[int]) -> bool:
        """Free all that is not in these diagrams. False if they take too much of the room to go on with."""
        pool, kept = self._pool, self._below([ZERO, ONE, *roots])
        nodes, rows, self._live = kept[kept > 0], -kept[kept < 0], len(kept)
        pool.cache[:, 0] = 0
        _refill(pool.node_table, nodes, len(pool.nodes))
        _refill(pool.row_table, rows, len(pool.rows))
        return max(len(nodes) / len(pool.nodes), len(rows) / len(pool.rows)) < _FULLEST

    def _below(self, roots: Sequence[int]) -> Whole:
        count = kernels.below(self._pool.nodes, np.array(roots, np.int32), self._marks, self._work)
        return self._work[:count].copy()

    def _grow(self) -> None:
        nodes, node_table, rows, _, row_table, *_ = self._pool
        lengths = len(nodes) << (not node_table.free[0]), len(rows) << (not row_table.free[0])
        if sum(lengths) * _BYTES_AN_ENTRY + lengths[1] * self.width * 8 > self._memory:
            raise OutgrownError
        parts: list[tuple[np.ndarray, NodeTable]] = [(nodes, node_table), (rows, row_table)]
        for (entries, table), length in zip(parts, lengths, strict=True):
            if length > len(entries):
                entries.resize((length, entries.shape[1]), refcheck=False)
                _refill(table, table.slots[:, 0], length)
        self._pool = self._pool._replace(bits=rows.view(np.uint64))
        self._make_working_room()

    def _make_working_room(self) -> None:
        lengths = len(self._pool.nodes), len(self._pool.rows)
        self._pool = self._pool._replace(cache=np.zeros((min(max(lengths), _MOST_CACHED), 5), np.int32))
        self._marks, self._work = (np.zeros(sum(lengths), np.int32) for _ in range(2))


def _refill(table: NodeTable, kept: Whole, size: int) -> None:
    """Make it a table for numbers under `size` that holds just those `kept`. In place, since a copy may not fit."""
    is_kept = np.zeros(size, bool)
    is_kept[kept], is_kept[0] = True, False
    entries = table.slots[is_kept[table.slots[:, 0]]]
    table.slots.resize((2 * size, 2), refcheck=False)
    table.free.resize(size, refcheck=False)
    table.slots[:] = table.free[0] = 0
    kernels.refill(table, entries, is_kept)
