"""Forward analysis: the values that each live variable can have at each step, and the exits that plays can take."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import assert_never

from gamebook.engine.machine import MachineState
from gamebook.engine.odds.grid.layout import UnsuitedError
from gamebook.engine.odds.symbolic.fight_inputs import read_first
from gamebook.engine.odds.symbolic.fights import FightStates
from gamebook.engine.odds.symbolic.regions import Regions, put_off_throws
from gamebook.engine.odds.symbolic.variables import Sets, Variables, whole
from gamebook.rules.steps import Assign, Begin, Branch, Contest, Decide, Enter, Mark, NoOp, Stop, Throw
from gamebook.support.graphs import Worklist, sccs

_HELD = frozenset([0]), frozenset([1])


class ValueSets:
    """`at` has each step that may be reached, and `exits` what may follow it. One of the `fights` is a single step.

    `loops` are those of `Regions`. Raises UnsuitedError if it cannot rule out a fault, and OutgrownError
    if the fights do not fit in `memory` bytes.
    """

    def __init__(self, variables: Variables, starts: Collection[MachineState], axis: int, memory: int) -> None:
        self._variables, self.axis, flow, steps = variables, axis, variables.flow, variables.program.steps
        self._memory = memory
        self.at: dict[int, Sets] = {}
        self.exits: dict[int, list[int]] = {}
        self.fights: dict[int, FightStates] = {}
        self._explored: dict[int, list[object]] = {}
        self._regions = Regions(variables, axis)
        self.loops, self._region_from = self._regions.loops, cache(self._regions.from_)
        for state in starts:
            live = variables.of_mask(flow.live[state[0]])
            self._join(state[0], {variable: whole({variables.in_state(state, variable)}) for variable in live})
        whole_loops = list(sccs([flow.program.start], lambda at: steps[at].exits))
        stage = {at: -place for place, scc in enumerate(whole_loops) for at in scc}
        rank = {at: stage[at] * len(steps) - place for place, at in enumerate(flow.order)}
        for index in (pending := Worklist(rank.__getitem__, self.at)):
            onward = list(self._after(index, self.at[index]))
            self.exits[index] = [then for then, _ in onward]
            for then, sets in onward:
                if self._join(then, sets):
                    pending.add(then)
        ways_in = Counter([*(state[0] for state in starts), *(then for own in self.exits.values() for then in own)])
        for index, dice in list(put_off_throws(variables, self.exits, ways_in, self.fights, axis)):
            self.at[index] = self.at[index] | {own: self.at[dice[0]][own] for own in read_first(variables, dice)}
            with suppress(UnsuitedError):
                self.fights[index] = self._spelled_out(index, self.at[index], dice)

    @property
    def size(self) -> int:
        """The bytes that the fights take."""
        return sum(fight.size for fight in self.fights.values())

    def _join(self, index: int, sets: Sets) -> bool:
        """Whether the step's sets grew. Steps share them, so none is ever changed."""
        flow = self._variables.flow
        if (old := self.at.get(index)) is None:
            self.at[index] = sets
            return True
        live = self._variables.of_mask(flow.live[index])
        grown = {own: whole(old[own] | sets[own]) for own in live if old[own] is not sets[own] and sets[own] - old[own]}
        self.at[index] = old | grown if grown else old
        return bool(grown)

    def _after(self, index: int, sets: Sets) -> Iterator[tuple[int, Sets]]:
        variables, step = self._variables, self._variables.program.steps[index]
        if self._region_from(index):
            for then, changed in self._fight(index, sets).exits():
                yield then, sets | changed
        elif isinstance(step, Branch | Decide | Contest):
            for then, guard in zip(step.exits, variables.flow.guards[index], strict=True):
                if (fewer := variables.narrowed(guard, sets) if len(step.exits) > 1 else {}) is not None:
                    yield then, sets | fewer if fewer else sets
        elif isinstance(step, Assign | Throw):
            if variables.flow.live[step.exits[0]] >> (target := variables.flags + step.slot) & 1:
                if isinstance(step, Assign):
                    sets = sets | {target: whole(variables.values(step.value, sets))}
                else:
                    most = min(step.count * max(whole(variables.values(step.sides, sets))), step.count + 1000)
                    sets = sets | {target: whole({*range(step.count, most + 1)})}
            yield step.exits[0], sets
        elif isinstance(step, Mark):
            marked = variables.of_mask(step.gain | step.lose)
            yield step.exits[0], sets | {flag: _HELD[step.gain >> flag & 1] for flag in marked}
        elif isinstance(step, Stop):
            if step.outcome == "fault":
                raise UnsuitedError
        elif isinstance(step, NoOp | Enter | Begin):
            yield step.exits[0], sets
        else:
            assert_never(step)

    def _fight(self, index: int, sets: Sets) -> FightStates:
        live, old = self._variables.flow.live[index], self.fights.get(index)
        if old is None or self._explored[index] != [sets[own] for own in old.touched if live >> own & 1]:
            self.fights[index] = new = self._spelled_out(index, sets)
            self._explored[index] = [sets[own] for own in new.touched if live >> own & 1]
        return self.fights[index]

    def _spelled_out(self, index: int, sets: Sets, dice: Sequence[int] = ()) -> FightStates:
        copies = self._regions.copies(index, region := self._region_from(index))
        return FightStates(self._variables, region, index, sets, self.axis, copies, dice, self._memory - self.size)
