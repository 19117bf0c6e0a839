"""Solves a big Markov decision process as sparse equations, and proves the answer.

End components are collapsed (de Alfaro, 1997), so that every policy stops. Policy iteration then runs with a small
bonus on each step. It ends with values that no option can raise, which are an upper bound, and with a policy, whose
values without the bonus are a lower one.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array, csr_array, identity
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import splu

Numbers = NDArray[Any]
_BONUS = max(4e-16, 50 * float(np.finfo(np.longdouble).eps))  # more than rounding takes from a step
_GAP, _UNDERFLOW = 5e-10, 1e-300
_MOST_POLICIES, _EARLY_POLICIES, _SWEEPS = 200, 4, 30


class UnprovedError(Exception):
    """Plays can stay in a loop for so long that floats cannot tell its values."""


class Process(NamedTuple):
    """Each option has an `owner` among the states, a row of `moves`, and a `reward`. It `leaks` if a play can stop."""

    owners: Numbers
    moves: csr_array
    rewards: Numbers
    leaks: NDArray[np.bool_]


def best_values(process: Process) -> Numbers:
    """The greatest mean reward from each state, to one part in 1e9. Raises UnprovedError."""
    merged, inner = _end_components(process)
    process = _renumbered(process, merged, np.flatnonzero(~inner))
    levels = _levels(process)
    places = np.argsort(np.argsort(levels, kind="stable"))
    owners, moves, rewards, _ = _renumbered(process, places, np.argsort(places[process.owners], kind="stable"))
    low, high = np.zeros(len(places), np.longdouble), np.zeros(len(places), np.longdouble)
    ends = np.searchsorted(owners, np.cumsum(np.bincount(levels)))
    for first, end in zip([0, *ends[:-1]], ends, strict=True):
        if first < end:
            states, firsts = np.unique(owners[first:end], return_index=True)
            own, direct = moves[first:end], rewards[first:end]
            fine = own.astype(np.longdouble)
            low[states], high[states] = _solve(own[:, states], firsts, direct + fine @ low, direct + fine @ high)
    if not np.all(abs(high - low) <= _GAP * low + _UNDERFLOW):
        raise UnprovedError
    return np.asarray(low[places[merged]], float)


def _solve(moves: csr_array, firsts: Numbers, low: Numbers, high: Numbers) -> tuple[Numbers, Numbers]:
    """Bounds for one level, from those on what each option gets by leaving it. `firsts` are each state's options."""
    if not moves.nnz:
        return np.maximum.reduceat(low, firsts), np.maximum.reduceat(high, firsts) * (1 + _BONUS)
    fine, counts = moves.astype(np.longdouble), np.diff(firsts, append=len(low))
    # The random reader's values are above zero wherever the best reader's are, so they point the way from the start.
    even = csr_array((np.repeat(1 / counts, counts), np.arange(len(low)), np.append(firsts, len(low))))
    values, rough = _factors(even @ moves).solve(even @ low.astype(float)), low.astype(float)
    policy = _best(rough + moves @ values, firsts, counts)
    for tried in range(_MOST_POLICIES):
        factors, chosen = _factors(moves[policy]), fine[policy]
        lower = _refined(factors, chosen, low[policy])
        bonus = _BONUS * lower
        upper = _refined(factors, chosen, high[policy] + bonus)
        options = high + fine @ upper
        best = _best(options, firsts, counts)
        is_better = options[best] > upper - bonus / 2 + _UNDERFLOW * _BONUS
        if not is_better.any():
            return lower, upper
        if tried < _EARLY_POLICIES:
            # A tiny gain from waiting crosses a row of ties one state for each policy, unless all wait at once.
            policy = _first(options >= np.repeat(options[policy] - bonus / 8, counts), firsts)
        values = upper.astype(float)
        for _ in range(_SWEEPS):  # so that a gain goes far before the next factoring
            values = np.maximum.reduceat(rough + moves @ values, firsts)
        ahead = _best(rough + moves @ values, firsts, counts)
        policy = np.where(values > upper * (1 + _GAP), ahead, np.where(is_better, best, policy))
    raise UnprovedError


def _best(options: Numbers, firsts: Numbers, counts: Numbers) -> Numbers:
    """Each state's first best option."""
    return _first(~(options < np.repeat(np.maximum.reduceat(options, firsts), counts)), firsts)


def _first(is_good: NDArray[np.bool_], firsts: Numbers) -> Numbers:
    """Each state's first good option."""
    return np.minimum.reduceat(np.where(is_good, np.arange(len(is_good)), len(is_good)), firsts)


def _factors(moves: csr_array) -> Any:
    try:
        # With pivots on the diagonal, every other sum is of terms of one sign.
        matrix = csc_array(identity(moves.shape[0]) - moves)
        return splu(matrix, "COLAMD", diag_pivot_thresh=0, relax=1, panel_size=1, options={"SymmetricMode": True})
    except RuntimeError:
        raise UnprovedError from None


def _refined(factors: Any, moves: csr_array, rewards: Numbers) -> Numbers:
    """The solution of x = rewards + moves x, by iterative refinement."""
    values = np.zeros(len(rewards), np.longdouble)
    for _ in range(3):
        change = factors.solve((rewards + moves @ values - values).astype(float))
        values += change
    if not np.all(abs(change) <= _GAP / 100 * values + _UNDERFLOW):
        raise UnprovedError
    return values


def _renumbered(process: Process, numbers: Numbers, options: Numbers) -> Process:
    """Only these options, and each state under its new number."""
    moves = process.moves[options]
    moves = csr_array((moves.data, numbers[moves.indices], moves.indptr), (len(options), numbers.max() + 1))
    return Process(numbers[process.owners[options]], moves, process.rewards[options], process.leaks[options])


def joined_ranges(firsts: Numbers, counts: Numbers) -> Numbers:
    """So many numbers from each of `firsts` up, one range after another."""
    return np.asarray(np.arange(counts.sum()) + (firsts + counts - counts.cumsum()).repeat(counts))


def _columns_in(matrix: csr_array, rows: Numbers) -> Numbers:
    """`matrix[rows].indices`, which is slow for a few rows, and a long chain asks for them often."""
    firsts = matrix.indptr[rows]
    return np.asarray(matrix.indices[joined_ranges(firsts, matrix.indptr[rows + 1] - firsts)])


def _components(owners: Numbers, moves: csr_array) -> tuple[Numbers, Numbers, Numbers]:
    """The SCC of each state; and for each move, the SCCs of its two ends."""
    size, sources = moves.shape[1], np.repeat(owners, np.diff(moves.indptr))
    graph = csr_array((np.ones(len(sources), bool), (sources, moves.indices)), (size, size))
    labels = connected_components(graph, connection="strong")[1]
    return labels, labels[sources], labels[moves.indices]


def _end_components(process: Process) -> tuple[Numbers, NDArray[np.bool_]]:
    """A number for each state, shared by those that a reader can surely go between; and the options that do so."""
    owners, inner, readers = process.owners, ~process.leaks, csr_array(process.moves.T)
    while True:
        kept = np.flatnonzero(inner)
        moves = process.moves[kept]
        labels, sources, targets = _components(owners[kept], moves)
        leaving = np.unique(np.repeat(kept, np.diff(moves.indptr))[sources != targets])
        if not len(leaving):
            return labels, inner
        left = np.bincount(owners[kept], minlength=len(labels))
        while len(leaving):  # a state with no option left takes with it the options that lead there
            inner[leaving] = False
            states, lost = np.unique(owners[leaving], return_counts=True)
            left[states] -= lost
            leaving = _columns_in(readers, states[left[states] == 0])
            leaving = np.unique(leaving[inner[leaving]])


def _levels(process: Process) -> Numbers:
    """For each state, the length of the longest path of SCCs from it. SCCs of one level are solved together."""
    labels, sources, targets = _components(process.owners, process.moves)
    size, crosses = labels.max() + 1, sources != targets
    before = csr_array((np.ones(crosses.sum(), bool), (targets[crosses], sources[crosses])), (size, size))
    waiting, levels = np.bincount(before.indices, minlength=size), np.zeros(size, int)
    ready, level = np.flatnonzero(waiting == 0), 0
    while len(ready):
        levels[ready], level = level, level + 1
        earlier, done = np.unique(_columns_in(before, ready), return_counts=True)
        waiting[earlier] -= done
        ready = earlier[waiting[earlier] == 0]
    return np.asarray(levels[labels])
