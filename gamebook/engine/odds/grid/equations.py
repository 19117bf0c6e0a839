"""A loop of nodes solved as equations, with a state for every cell of every point."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from gamebook.engine.markov.decisions import Numbers, Process, UnprovedError, best_values, joined_ranges
from gamebook.engine.odds.grid.forms import EVEN, Forms
from gamebook.engine.odds.grid.layout import UnsuitedError
from gamebook.engine.odds.grid.plans import Term
from gamebook.engine.odds.grid.rows import Rows
from gamebook.engine.odds.grid.schedule import Schedule

_Place = tuple[int, int]  # a node and a column
_JOB_BYTES, _STATE_BYTES = 2_000, 500


class _Job(NamedTuple):
    place: _Place
    points: int
    terms: list[Term]
    inputs: list[_Place]


class Equations:
    """The equations of some jobs, all of whose other inputs have their rows.

    A loop that neither reads nor changes the axes, such as a bet, is the same game in every cell but for its prizes.
    Cells whose prizes are in the same proportions are then lumped, and solved once.
    """

    def __init__(self, jobs: Schedule, rows: Rows) -> None:
        self._rows, self._jobs, self._size = rows, list(_listed(jobs, rows)), rows.cells.size
        outside = {place for job in self._jobs for place in job.inputs} - {job.place for job in self._jobs}
        numbers = {place: rows.number(*place) for place in outside}
        distinct = {number: which for which, number in enumerate(dict.fromkeys(numbers.values()))}
        self._prize_at = {place: distinct[number] for place, number in numbers.items()}
        self._prizes = rows.store.rows[list(distinct)]
        forms = {term.form for job in self._jobs for term in job.terms}
        self._entries = {form: _entries(rows.cells.forms, form) for form in forms}
        self._lumps: Numbers | slice = slice(None)
        self._scales: Numbers | float = 1.0
        if distinct and all(_is_even(*entries, self._size) for entries in self._entries.values()):
            self._lump()
        self.states = self._size * sum(job.points for job in self._jobs)

    @classmethod
    def within(cls, memory: int, jobs: Schedule, rows: Rows) -> "Equations | None":
        """None if they would take more than so many bytes."""
        memory -= _JOB_BYTES * sum(len(wiring.jobs) for wiring in jobs.values())
        equations = cls(jobs, rows) if memory > 0 else None
        return equations if equations and _STATE_BYTES * equations.states <= memory else None

    def solve(self) -> None:
        """Give each job its row. Raises UnsuitedError if they cannot be proved."""
        firsts, states = {}, 0
        for job in self._jobs:
            firsts[job.place], states = states, states + job.points * self._size
        try:
            values = best_values(self._process(firsts))
        except UnprovedError:
            raise UnsuitedError from None
        for place, first in firsts.items():
            self._rows.put(*place, values[first : first + self._size][self._lumps] * self._scales)

    def _lump(self) -> None:
        self._scales = self._prizes.max(axis=0)
        shares = self._prizes / np.where(self._scales, self._scales, 1)
        self._prizes, lumps = np.unique(shares, axis=1, return_inverse=True)
        self._lumps, self._size = lumps.reshape(-1), self._prizes.shape[1]
        for form, (own, read, weights) in self._entries.items():
            self._entries[form] = own[: self._size], read[: self._size], weights[: self._size]

    def _process(self, firsts: dict[_Place, int]) -> Process:
        size, discount, count = self._size, self._rows.rewards.discount, 0
        owners, rewards, leaks = [], [], []
        moves: list[tuple[Numbers, Numbers, Numbers]] = [(np.zeros(0), np.zeros(0, int), np.zeros(0, int))]
        for job in self._jobs:
            for (point, _), way in groupby(job.terms, key=lambda term: term[:2]):
                reward, leak, is_open, inner = np.zeros(size), np.zeros(size, bool), np.zeros(size, bool), []
                for term in way:
                    own, read, weights = self._entries[term.form]
                    is_open[own] = True
                    if term.is_discounted and discount < 1:
                        weights, leak[own] = weights * discount, True
                    if term.source < job.points:
                        inner.append((weights, own, firsts[job.place] + term.source * size + read))
                    elif (place := job.inputs[term.source - job.points]) in firsts:
                        inner.append((weights, own, firsts[place] + read))
                    else:
                        reward[own] += weights * self._prizes[self._prize_at[place]][read]
                        leak[own] = True
                numbers = count + is_open.cumsum() - 1
                moves += [(weights, numbers[own], targets) for weights, own, targets in inner]
                owners.append(firsts[job.place] + point * size + is_open.nonzero()[0])
                rewards.append(reward[is_open])
                leaks.append(leak[is_open])
                count += len(owners[-1])
        chances, options, targets = map(np.concatenate, zip(*moves, strict=True))
        matrix = csr_array((chances, (options.astype(np.int32), targets.astype(np.int32))), (count, self.states))
        return Process(np.concatenate(owners), matrix, np.concatenate(rewards), np.concatenate(leaks))


def _listed(jobs: Schedule, rows: Rows) -> Iterator[_Job]:
    terms: dict[int, list[Term]] = {}
    for node, wiring in jobs.items():
        onward = (*rows.nodes.all[node].children, node)
        for column, first, end, points, _, first_input, count in wiring.jobs.tolist():
            if first not in terms:
                terms[first] = list(map(Term._make, rows.cells.binder.terms[first:end].tolist()))
            inputs = wiring.inputs[first_input : first_input + count].tolist()
            yield _Job((node, column), points, terms[first], [(onward[exit_], its) for exit_, its in inputs])


def _entries(forms: Forms, form: int) -> tuple[Numbers, Numbers, Numbers]:
    """The cells to which a form gives weight, the cell that each reads, and the weights."""
    spans = forms.spans[forms.patterns[form]]
    owns, reads, lengths, places = forms.runs[spans[0] : spans[-1]].T
    own, read, is_even = joined_ranges(owns, lengths), joined_ranges(reads, lengths), places == EVEN
    weights = np.full(len(own), forms.scales[form])
    weights[~is_even.repeat(lengths)] *= forms.weights[joined_ranges(places[~is_even], lengths[~is_even])]
    return own[weights > 0], read[weights > 0], weights[weights > 0]


def _is_even(own: Numbers, read: Numbers, weights: Numbers, size: int) -> bool:
    """Whether all cells read themselves with one weight, or none reads anything."""
    return len(own) in (0, size) and bool(np.all(own == read) and np.all(weights == weights[:1]))
