"""The diagram before a fight, from those at its exits."""

from collections.abc import Mapping
from functools import cache, partial

import numpy as np

from gamebook.engine.odds.grid.layout import UnsuitedError
from gamebook.engine.odds.symbolic.encoding import Encoding
from gamebook.engine.odds.symbolic.fight_inputs import Case
from gamebook.engine.odds.symbolic.fights import Fight, iterate, reached
from gamebook.engine.odds.symbolic.kernels import IF, ZERO, Floats, Whole
from gamebook.engine.odds.symbolic.variables import Sets

_AT_ONCE = 64  # columns of a fight's values, so that they stay in the CPU cache


def before_fight(encoding: Encoding, fight: Fight, sets: Sets, values: Mapping[int, int]) -> int:
    """`values` has the diagram of each exit's step."""
    live, spelled = encoding.variables.flow.live, cache(partial(_Rounds, encoding, fight))

    def after(case: Case, end: tuple[int, ...]) -> int:
        step, *held = end
        value, given = values[step], dict(zip(fight.inputs, case, strict=True))
        for variable, own in zip(fight.touched, held, strict=True):
            if variable != encoding.axis and live[step] >> variable & 1:
                value = encoding.fixed(value, variable, own if variable in fight.changed else given[variable])
        return value

    @cache
    def before(case: Case, afters: tuple[int, ...]) -> int:
        return spelled(case).before(afters)

    def from_case(case: Case) -> int:
        """Given the values of the first few inputs."""
        if len(case) == len(fight.inputs):
            return before(fight.alike[case], tuple(after(case, end) for end in spelled(fight.alike[case]).ends))
        variable = fight.inputs[len(case)]
        held, (first, *others) = encoding.variable(variable, sets[variable]), sorted(sets[variable])
        found = from_case((*case, first))
        for value in others:
            found = encoding.diagrams.apply(IF, encoding.equals(held, value), from_case((*case, value)), found)
        return found

    return from_case(())


class _Rounds:
    """The part of a fight that one case reaches. Each of its `ends` is a step, and what is held there but the axis."""

    def __init__(self, encoding: Encoding, fight: Fight, case: Case) -> None:
        self._diagrams, self._moves = encoding.diagrams, fight.moves
        self._order, self._places = order, places = reached(fight.moves, fight.starts[case])
        exits, axis = order[fight.is_exit[order]], fight.touched.index(encoding.axis)
        outputs = fight.held[:, exits]
        self._exits, self._cells = places[exits], encoding.codes(encoding.axis, outputs[axis])
        outputs[axis] = 0
        numbers: dict[tuple[int, ...], int] = {}
        ends = map(tuple, np.vstack([fight.steps[exits], outputs]).T.tolist())
        self._which = np.array([numbers.setdefault(end, len(numbers)) for end in ends], int)
        self.ends = list(numbers)
        nearest = np.minimum(np.searchsorted(fight.cells, encoding.cells), len(fight.cells) - 1)
        self._starts = places[fight.starts[case][nearest]]

    def before(self, afters: tuple[int, ...]) -> int:
        """From the diagram after each of the ends."""
        if not (wanted := sorted(set(afters) - {ZERO})):
            return ZERO
        at_exits = np.array(afters)[self._which]
        sources = [(self._exits[at_exits == own], self._cells[at_exits == own]) for own in wanted]

        def rows_before(*rows_after: Floats) -> Floats:
            ending = np.concatenate([rows[:, cells] for rows, (_, cells) in zip(rows_after, sources, strict=True)], 1)
            exits = np.concatenate([places for places, _ in sources])
            if len(ending) > len(exits) and not self._moves.ways.any():  # with no decisions, it is one matrix
                return np.asarray(np.einsum("ij,jk->ik", ending, self._solved(exits, np.eye(len(exits)))))
            return self._solved(exits, ending)

        return self._diagrams.combined(wanted, rows_before)

    def _solved(self, exits: Whole, ending: Floats) -> Floats:
        """For each row of chances at these exits, the row at the start."""
        found = np.empty((len(ending), len(self._starts)))
        for first in range(0, len(found), _AT_ONCE):
            some = slice(first, first + _AT_ONCE)
            values = np.zeros((len(self._order), len(found[some])))
            values[exits] = ending[some].T
            if not iterate(self._moves, self._order, self._places, values):
                raise UnsuitedError
            found[some] = values[self._starts].T
        return found
