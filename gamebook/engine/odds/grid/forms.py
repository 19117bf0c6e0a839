"""The plans' forms as sparse matrices over the cells of one grid."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gamebook.engine.odds.grid.binding import Whole, grown
from gamebook.engine.odds.grid.compiled import inner, kernel

Row = NDArray[np.float64]
BELOW, LEVEL, ABOVE, UNLIKE = 1, 2, 4, 8
EVEN = -1  # in place of a run's weights, if all are 1


class Forms(NamedTuple):
    """Each form is a scale and a pattern. A pattern has, for each slab, a span of `runs`.

    A run is a first cell, the cell that it reads, a length, and a place in `weights`. `reads` says which slabs a
    pattern reads from each: BELOW, LEVEL or ABOVE; and UNLIKE, unless its runs are those of the slab before, moved up.
    Its last column is for all the slabs together. `used` counts the runs and the weights.
    """

    scales: Row
    patterns: Whole
    spans: Whole
    reads: Whole
    runs: Whole
    weights: Row
    used: NDArray[np.int64]


def no_forms(slabs: int) -> Forms:
    spans, runs = np.zeros((64, slabs + 1), np.int32), np.zeros((64, 4), np.int32)
    return Forms(np.zeros(64), np.zeros(64, np.int32), spans, spans.copy(), runs, np.zeros(64), np.zeros(2, np.int64))


def with_pattern(forms: Forms, pattern: int, targets: NDArray[np.intp], weights: Row) -> Forms:
    """The forms with one more pattern: the matrix that reads each cell's target."""
    runs, places = (forms.used + len(targets)).tolist()
    forms = forms._replace(
        spans=grown(forms.spans, pattern + 1),
        reads=grown(forms.reads, pattern + 1),
        runs=grown(forms.runs, runs),
        weights=grown(forms.weights, places),
    )
    _add_pattern(forms.spans[pattern], forms.reads[pattern], forms.runs, forms.weights, forms.used, targets, weights)
    return forms


@kernel
def _add_pattern(
    spans: Whole,
    reads: Whole,
    runs: Whole,
    stored: Row,
    used: NDArray[np.int64],
    targets: NDArray[np.intp],
    weights: Row,
) -> None:
    slabs, size = len(spans) - 1, len(targets)
    width, spans[0] = size // slabs, used[0]
    for slab in range(slabs):
        low, first = slab * width, spans[slab]
        for cell in range(low, low + width):
            if weights[cell]:
                last = used[0] - 1
                if last < first or targets[cell] - cell != runs[last, 1] - runs[last, 0]:
                    last, used[0] = used[0], used[0] + 1
                    runs[last, 0], runs[last, 1] = cell, targets[cell]
                runs[last, 2] = cell + 1 - runs[last, 0]  # so it may span cells of no weight
                reads[slab] |= BELOW if targets[cell] < low else LEVEL if targets[cell] < low + width else ABOVE
        start = runs[first, 1] - runs[first, 0] + low if used[0] == first + 1 else -1
        if 0 <= start <= size - width:
            runs[first, 0], runs[first, 1], runs[first, 2] = low, start, width  # which then splits no other's run
        spans[slab + 1] = used[0]
        count = used[0] - first
        is_alike = slab > 0 and count == first - spans[slab - 1]
        for run in range(first, used[0]):
            is_alike = is_alike and _is_moved_up(runs[run - count], runs[run], width, weights)
            runs[run, 3] = (
                runs[run - count, 3] if is_alike else _store(weights[runs[run, 0] :][: runs[run, 2]], stored, used)
            )
        reads[slab] |= 0 if is_alike else UNLIKE
        reads[slabs] |= reads[slab]


@inner
def _is_moved_up(earlier: Whole, run: Whole, width: int, weights: Row) -> bool:
    is_same = run[0] - earlier[0] == run[1] - earlier[1] == width and run[2] == earlier[2]
    for cell in range(run[0], run[0] + run[2] * is_same):
        is_same &= weights[cell] == weights[cell - width]
    return bool(is_same)


@inner
def _store(weights: Row, stored: Row, used: NDArray[np.int64]) -> int:
    """The place of these weights, or EVEN."""
    first, is_even = int(used[1]), True
    for cell in range(len(weights)):
        stored[first + cell], is_even = weights[cell], is_even and weights[cell] == 1
    used[1] += 0 if is_even else len(weights)
    return EVEN if is_even else first
