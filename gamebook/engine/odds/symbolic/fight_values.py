"""The diagram before a fight, from those at its exits."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache, partial

import numpy as np

from gamebook.engine.odds.grid.layout import UnsuitedError
from gamebook.engine.odds.symbolic.encoding import Encoding
from gamebook.engine.odds.symbolic.fight_inputs import Case
from gamebook.engine.odds.symbolic.fight_kernels import iterate, reached
from gamebook.engine.odds.symbolic.fights import FightStates
from gamebook.engine.odds.symbolic.kernels import IF, MAX, ZERO, Floats, Whole
from gamebook.engine.odds.symbolic.proof import OVER_FLOATS, OVER_LEAVES, Proof, are_apart
from gamebook.engine.odds.symbolic.variables import Sets

_Job = tuple["_Rounds", tuple[int, ...]]  # with the diagram after each of its ends
_AT_ONCE = 128  # columns of a fight's values, so that they stay in the CPU cache


def before_fight(
    encoding: Encoding, fight: FightStates, sets: Sets, values: Mapping[int, int], reachable: int, proof: Proof
) -> int:
    """`values` has the diagram of each exit's step. The result is right where `reachable` is 1."""
    live, apply = encoding.variables.flow.live, encoding.diagrams.apply
    constants = [variable for variable in fight.inputs if variable not in fight.changed]

    def constant_part(case: Case) -> Case:
        return tuple(own for variable, own in zip(fight.inputs, case, strict=True) if variable in constants)

    def given(diagram: int, variables: Iterable[int], held: Iterable[int]) -> int:
        for variable, own in zip(variables, held, strict=True):
            diagram = diagram if variable == encoding.axis else encoding.fixed(diagram, variable, own)
        return diagram

    @cache
    def rounds(part: Case) -> "_Rounds":
        """Cases that differ only in what the fight changes, such as a gambler's gold, share their states."""
        return _Rounds(encoding, fight, [case for case in fight.starts if constant_part(case) == part], proof)

    def after(known: Mapping[int, int], step: int, *held: int) -> int:
        read = {variable: own for variable, own in zip(fight.touched, held, strict=True) if live[step] >> variable & 1}
        return given(values[step], read, [known.get(variable, own) for variable, own in read.items()])

    @cache
    def job(spelled: "_Rounds", part: Case) -> _Job:
        return spelled, tuple(after(dict(zip(constants, part, strict=True)), *end) for end in spelled.ends)

    # Each inventory comes with few of the bonuses, so a job is done only for those that can come with its own.
    jobs: dict[Case, _Job] = {}
    wanted: dict[_Job, int] = defaultdict(lambda: ZERO)
    for case, spelled in fight.alike.items():
        if (states := given(reachable, fight.inputs, case)) != ZERO:
            jobs[case] = own = job(rounds(constant_part(spelled)), constant_part(case))
            wanted[own] = apply(MAX, wanted[own], states)
    done = {own: own[0].before([apply(IF, states, end, ZERO) for end in own[1]]) for own, states in wanted.items()}

    def from_case(case: Case) -> int:
        """Given the values of the first few inputs."""
        if len(case) == len(fight.inputs):
            return done[jobs[case]][fight.alike[case]] if case in jobs else ZERO
        variable = fight.inputs[len(case)]
        held, (first, *others) = encoding.variable(variable, sets[variable]), sorted(sets[variable])
        found = from_case((*case, first))
        for value in others:
            found = apply(IF, encoding.equals(held, value), from_case((*case, value)), found)
        return found

    return from_case(())


class _Rounds:
    """The part of a fight that some cases reach. Each of its `ends` is a step, and all held there but the axis."""

    def __init__(self, encoding: Encoding, fight: FightStates, cases: list[Case], proof: Proof) -> None:
        self._diagrams, self._moves, self._cases, self._proof = encoding.diagrams, fight.moves, cases, proof
        self._is_linear = not proof.is_raising and not fight.moves.ways.any()  # with no decisions, it is one matrix
        self._order, self._places = order, places = reached(
            fight.moves, np.hstack([fight.starts[own] for own in cases])
        )
        exits, axis = order[fight.is_exit[order]], fight.touched.index(encoding.axis)
        outputs = fight.held[:, exits]
        self._exits, self._cells = places[exits], encoding.codes(encoding.axis, outputs[axis])
        outputs[axis] = 0
        numbers: dict[tuple[int, ...], int] = {}
        ends = map(tuple, np.vstack([fight.steps[exits], outputs]).T.tolist())
        self._which = np.array([numbers.setdefault(end, len(numbers)) for end in ends], int)
        self.ends = list(numbers)
        nearest = np.minimum(np.searchsorted(fight.cells, encoding.cells), len(fight.cells) - 1)
        self._starts = places[np.hstack([fight.starts[case][nearest] for case in cases])]

    def before(self, afters: list[int]) -> dict[Case, int]:
        """The diagram for each case, from those after the ends."""
        if not (wanted := sorted(set(afters) - {ZERO})):
            return dict.fromkeys(self._cases, ZERO)
        at_exits = np.array(afters)[self._which]
        sources = [(self._exits[at_exits == own], self._cells[at_exits == own]) for own in wanted]

        def rows_before(*rows_after: Floats) -> Floats:
            self._diagrams.check_room(len(rows_after[0]) * len(self._starts))
            ending = np.concatenate([rows[:, cells] for rows, (_, cells) in zip(rows_after, sources, strict=True)], 1)
            exits = np.concatenate([places for places, _ in sources])
            if len(ending) > len(exits) and self._is_linear:
                return np.asarray(np.einsum("ij,jk->ik", ending, self._solved(exits, np.eye(len(exits)))))
            return self._solved(exits, ending)

        return dict(zip(self._cases, self._diagrams.several(wanted, rows_before), strict=True))

    def _solved(self, exits: Whole, ending: Floats) -> Floats:
        """For each row of chances at these exits, the rows at the start, side by side."""
        found = np.empty((len(ending), len(self._starts)))
        for first in range(0, len(found), _AT_ONCE):
            some = slice(first, first + _AT_ONCE)
            values = np.zeros((len(self._order), len(found[some])))
            values[exits] = ending[some].T
            self._settle(values)
            found[some] = values[self._starts].T
        return found

    def _settle(self, values: Floats) -> None:
        proof, settle = self._proof, partial(iterate, self._moves, self._order, self._places)
        if not (laps := settle(values, 1.0)):
            raise UnsuitedError
        if proof.holds and proof.is_raising:
            proof.holds = bool(settle(values, OVER_LEAVES))
        elif proof.holds and laps > 1:
            upper = values.copy()
            proof.holds = bool(settle(upper, OVER_FLOATS)) and not are_apart(values, upper).any()
