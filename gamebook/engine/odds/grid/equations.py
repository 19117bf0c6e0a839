"""A loop of nodes solved as equations, with a state for every cell of every point."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial
from itertools import groupby

import numpy as np
from scipy.sparse import csr_array

from gamebook.engine.markov.decisions import Numbers, Process, UnprovedError, best_values
from gamebook.engine.odds.grid.binding import Wiring
from gamebook.engine.odds.grid.cells import Cells
from gamebook.engine.odds.grid.forms import EVEN, Forms, Row
from gamebook.engine.odds.grid.layout import UnsuitedError
from gamebook.engine.odds.grid.nodes import NodeGraph
from gamebook.engine.odds.grid.plans import Term

Place = tuple[int, int]  # a node and a column


def solved_rows(
    jobs: Mapping[int, Wiring], nodes: NodeGraph, cells: Cells, row_at: Callable[[int, int], Row], discount: float
) -> Iterator[tuple[Place, Row]]:
    """The row of each job. `row_at` gives those outside the loop. Raises UnsuitedError if they cannot be proved."""
    firsts: dict[Place, int] = {}
    states, size, entries = 0, cells.size, cache(partial(_entries, cells.forms))
    for node, wiring in jobs.items():
        for column, _, _, points, *_ in wiring.jobs.tolist():
            firsts[node, column], states = states, states + points * size
    owners, rewards, leaks = [], [], []
    moves: list[tuple[Numbers, Numbers, Numbers]] = [(np.zeros(0), np.zeros(0, int), np.zeros(0, int))]
    count = 0
    for node, wiring in jobs.items():
        onward = (*nodes.all[node].children, node)
        for column, first, end, points, _, first_input, _ in wiring.jobs.tolist():
            terms = map(Term._make, cells.binder.terms[first:end].tolist())
            for (point, _), way in groupby(terms, key=lambda term: term[:2]):
                reward, leak, is_open, inner = np.zeros(size), np.zeros(size, bool), np.zeros(size, bool), []
                for term in way:
                    own, read, weights = entries(term.form)
                    weights = weights * (discount if term.is_discounted else 1)
                    is_open[own] = True
                    leak[own] |= bool(term.is_discounted and discount < 1)
                    if term.source < points:
                        inner.append((weights, own, firsts[node, column] + term.source * size + read))
                        continue
                    exit_, its_column = wiring.inputs[first_input + term.source - points].tolist()
                    if (place := (onward[exit_], its_column)) in firsts:
                        inner.append((weights, own, firsts[place] + read))
                    else:
                        reward[own] += weights * row_at(*place)[read]
                        leak[own] = True
                numbers = count + np.cumsum(is_open) - 1
                moves += [(weights, numbers[own], targets) for weights, own, targets in inner]
                owners.append(firsts[node, column] + point * size + np.flatnonzero(is_open))
                rewards.append(reward[is_open])
                leaks.append(leak[is_open])
                count += len(owners[-1])
    chances, options, targets = map(np.concatenate, zip(*moves, strict=True))
    matrix = csr_array((chances, (options.astype(np.int32), targets.astype(np.int32))), (count, states))
    del moves, chances, options, targets
    try:
        values = best_values(Process(np.concatenate(owners), matrix, np.concatenate(rewards), np.concatenate(leaks)))
    except UnprovedError:
        raise UnsuitedError from None
    return ((place, values[first : first + size]) for place, first in firsts.items())


def _entries(forms: Forms, form: int) -> tuple[Numbers, Numbers, Numbers]:
    """The cells to which a form gives weight, the cell that each reads, and the weights."""
    spans, parts = forms.spans[forms.patterns[form]], [(np.zeros(0, int), np.zeros(0, int), np.zeros(0))]
    for own, read, length, at in forms.runs[spans[0] : spans[-1]].tolist():
        weights = np.ones(length) if at == EVEN else forms.weights[at : at + length]
        parts.append((own + np.arange(length), read + np.arange(length), weights * forms.scales[form]))
    cells, targets, weights = map(np.concatenate, zip(*parts, strict=True))
    return cells[weights > 0], targets[weights > 0], weights[weights > 0]
