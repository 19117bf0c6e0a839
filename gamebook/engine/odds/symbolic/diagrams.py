"""A store of decision diagrams, which grows as it must and frees what is no longer used."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gamebook.engine.odds.grid.layout import OutgrownError
from gamebook.engine.odds.symbolic import kernels
from gamebook.engine.odds.symbolic.kernels import ONE, PAIR, RECODE, SWEEP, ZERO, Floats, NodeTable, Pool, Whole

MOST_CODES = 1 << 12
_FIRST_SIZE = 1 << 12
_BYTES_AN_ENTRY = 12 + 8 + 12 + 4 + 5  # its own, and those of its tables
_MOST_CACHED = 1 << 18
_LEAST_GARBAGE, _FULLEST, _LEAST_GROWTH = 200_000, 0.7, 0.1


class Diagrams:
    """Over so many bits, with rows of this `width`, which is 2 or more. Raises OutgrownError past `memory` bytes."""

    _pool: Pool

    def __init__(self, levels: int, width: int, memory: int) -> None:
        self.width, self._levels, self._memory, self._live = width, levels, memory, 0
        self._recodings: dict[tuple[range, tuple[int, ...]], int] = {}
        self._row_space = np.zeros((_FIRST_SIZE, width))
        self._fill(_zeros(_FIRST_SIZE, 3), _zeros(_FIRST_SIZE), _zeros(1), np.zeros(2 * _FIRST_SIZE, bool))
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
        return self.apply(RECODE, diagram, self._recoding(levels, codes))

    def swept(self, diagram: int, levels: range, codes: tuple[int, ...], moves: int) -> int:
        """From the lowest code up, each case is raised to the new case for its one of `codes`, if that is lower.

        A cell is raised to the one that is `moves` - 1 further on, going round; or not at all, where `moves` is 0.
        """
        return self.apply(SWEEP, diagram, self._recoding(levels, codes), moves) if levels else diagram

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
        self.check_room(len(leaves) * len(diagrams) * self.width)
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

    def check_room(self, cells: int) -> None:
        """Raises OutgrownError if an array of so many floats is too much, beside the diagrams."""
        if cells * 8 > self._memory // 4:
            raise OutgrownError

    def row(self, diagram: int, bit_at: Callable[[int], int]) -> Floats:
        while diagram > 0:
            level, *children = self._pool.nodes[diagram].tolist()
            diagram = children[bit_at(level)]
        row: Floats = self._pool.rows[-diagram].copy()
        return row

    def levels(self, diagrams: Sequence[int]) -> list[int]:
        """Those that they test, from the top."""
        is_tested = np.zeros(self._levels, bool)
        kernels.note_levels(self._pool.nodes, self._below(diagrams), is_tested)
        return list(np.flatnonzero(is_tested).tolist())

    def size(self, diagram: int) -> int:
        """Its nodes and leaves."""
        return len(self._below([diagram]))

    def collect(self, roots: Callable[[], Iterable[int]]) -> None:
        """If much has been made since the last time, free all that is not in these diagrams."""
        pool = self._pool
        used = len(pool.nodes) + len(pool.rows) - pool.node_table.free[0] - pool.row_table.free[0]
        if self._fullness() > _FULLEST and used > 1.5 * self._live + _LEAST_GARBAGE:
            self.free(roots())

    def free(self, roots: Iterable[int]) -> bool:
        """Free all that is not in these diagrams. False if they take too much of the room to go on with."""
        pool, kept = self._pool, self._below([ZERO, ONE, *roots])
        self._live = len(kept)
        pool.cache[:, 0] = pool.parents[:] = 0
        for table in (pool.node_table, pool.row_table):
            table.slots[:] = table.free[0] = 0
        is_kept = np.zeros(len(self._marks), bool)
        is_kept[kept] = True
        kernels.refill(pool, is_kept)
        return self._fullness() < _FULLEST

    def _recoding(self, levels: range, codes: tuple[int, ...]) -> int:
        if (key := (levels, codes)) not in self._recodings:
            self._recodings[key] = -len(self._pool.recodings)
            entry = np.array([levels[0], len(levels), len(codes), *codes], np.int32)
            self._pool = self._pool._replace(recodings=np.concatenate([self._pool.recodings, entry]))
        return self._recodings[key]

    def _below(self, roots: Sequence[int]) -> Whole:
        """All that is in them. It lasts until `_work` is next used."""
        return self._work[: kernels.below(self._pool.nodes, np.array(roots, np.int32), self._marks, self._work)]

    def _fullness(self) -> float:
        return 1 - min(float(own.free[0] / len(own.free)) for own in (self._pool.node_table, self._pool.row_table))

    def _grow(self) -> None:
        pool = self._pool
        nodes, digests, recodings = pool.nodes, pool.digests, pool.recodings
        lengths, sizes = [len(nodes), len(digests)], [_BYTES_AN_ENTRY, _BYTES_AN_ENTRY + 4 + self.width * 8]
        spare = (self._memory - lengths[0] * sizes[0] - lengths[1] * sizes[1]) // 2  # the other kind may need as much
        full = int(not pool.row_table.free[0])
        more = min(lengths[full], kernels.MOST_NUMBERS - lengths[full], spare // sizes[full])
        if more < lengths[full] * _LEAST_GROWTH:
            raise OutgrownError
        lengths[full] += more
        is_kept = np.concatenate([_is_used(pool.node_table, lengths[0]), _is_used(pool.row_table, lengths[1])])
        is_kept[lengths[0] + 1 :] = is_kept[: lengths[0] : -1]  # a leaf is a row's number, negated
        del pool, self._pool, self._marks, self._work  # before the new ones take their memory
        if lengths[1] > len(self._row_space):
            # More is set aside than is taken, so that no more than a quarter of the memory is ever copied.
            rooms = [self._memory // sizes[1] >> at for at in range(0, 64, 2)]
            self._row_space = _lengthened(self._row_space, min(room for room in rooms if room >= lengths[1]))
        nodes = _lengthened(nodes, lengths[0])
        self._fill(nodes, _lengthened(digests, lengths[1]), recodings, is_kept)

    def _fill(self, nodes: Whole, digests: Whole, recodings: Whole, is_kept: NDArray[np.bool_]) -> None:
        """Make a pool of these arrays, in which only what `is_kept`, by diagram, is in use."""
        rows, count = self._row_space[: len(digests)], len(is_kept)
        node_table, row_table = (NodeTable(_zeros(len(own) * 3 // 2, 2), _zeros(len(own))) for own in (nodes, rows))
        cache = _zeros(min(1 << count.bit_length() - 1, _MOST_CACHED), 4)
        working = cache, _zeros(self._levels + 2, 6), _zeros(MOST_CODES), recodings
        self._pool = Pool(nodes, _zeros(count, 2), node_table, rows, rows.view(np.uint64), digests, row_table, *working)
        self._marks, self._work = np.zeros(count, bool), _zeros(count)
        kernels.refill(self._pool, is_kept)


def _zeros(*shape: int) -> Whole:
    return np.zeros(shape, np.int32)


def _is_used(table: NodeTable, length: int) -> NDArray[np.bool_]:
    """For each number under the length."""
    is_used = np.zeros(length, bool)
    is_used[1 : len(table.free)] = True
    is_used[table.free[1 : table.free[0] + 1]] = False
    return is_used


def _lengthened(entries: NDArray[Any], length: int) -> NDArray[Any]:
    """A copy, since an array that is resized loses its huge pages. Memory is only taken once it is written to."""
    if length == len(entries):
        return entries
    longer = np.zeros((length, *entries.shape[1:]), entries.dtype)
    longer[: len(entries)] = entries
    return longer
