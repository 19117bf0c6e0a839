"""Forward analysis on diagrams: which values can go together, such as the potions that one purse can buy."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import partial
from itertools import product

import numpy as np

from gamebook.engine.machine import MachineState
from gamebook.engine.odds.symbolic.encoding import Encoding
from gamebook.engine.odds.symbolic.fight_inputs import changed_in_sections
from gamebook.engine.odds.symbolic.kernels import IF, MAX, ONE, ZERO
from gamebook.engine.odds.symbolic.value_sets import ValueSets
from gamebook.engine.odds.symbolic.variables import Sets
from gamebook.model import expressions as e
from gamebook.rules.steps import Assign, Enter, Mark, Throw
from gamebook.support.graphs import Worklist, postorder, sccs

# A guard that reads more, such as the load of a pack, is taken to hold: it would tie them all together.
_MOST_READ = 4
_MOST_CASES = 64
# A chance seldom depends on just how much there is of something plentiful, such as gold. Nor should its diagram.
_FEW_VALUES = 12
_BIG = 10_000  # nodes


class Reachable:
    """`at` has a diagram for each step that is 1 for every state that a play can bring there, and perhaps for more."""

    def __init__(self, encoding: Encoding, sets: ValueSets, starts: Collection[MachineState]) -> None:
        self._encoding, self._sets, self._variables = encoding, sets, encoding.variables
        self._apply = encoding.diagrams.apply
        self._constants = encoding.domain.keys() - changed_in_sections(self._variables)
        self.at: dict[int, int] = defaultdict(lambda: ZERO)
        for state in starts:
            own = ONE
            for variable in self._variables.of_mask(self._variables.flow.live[state[0]]):
                own = self._where(own, variable, int(self._variables.in_state(state, variable)))
            self.at[state[0]] = self._apply(MAX, self.at[state[0]], own)
        for scc in reversed(list(sccs({state[0] for state in starts}, sets.exits.__getitem__))):
            self._spread(scc)

    def only(self, diagram: int, index: int, tested: Iterable[int]) -> int:
        """The diagram, made zero for states that no play brings to this step. It has `tested` these variables."""
        return self._apply(IF, self.among(tested, index), diagram, ZERO)

    def among(self, tested: Iterable[int], index: int, also: Iterable[int] = ()) -> int:
        """What `at` says of the variables that some diagram has `tested`, and of those `also` named."""
        encoding, states, live = self._encoding, self.at[index], self._variables.flow.live[index]
        few = [own for own in tested if len(encoding.domain[own]) <= _FEW_VALUES]
        kept = {own for own in (*few, *also) if live >> own & 1}
        return encoding.whatever(states, set(encoding.tested_by(states)) - kept)

    def _spread(self, scc: list[int]) -> None:
        members, encoding = set(scc), self._encoding
        order = postorder(scc[-1], lambda at: [then for then in self._sets.exits[at] if then in members])
        for index in (pending := Worklist({at: -place for place, at in enumerate(order)}.__getitem__, scc)):
            for then, states in encoding.with_room(partial(self._joined, index), self.at.values).items():
                old, self.at[then] = self.at[then], states
                if then in members and self.at[then] != old:
                    pending.add(then)

    def _joined(self, index: int) -> dict[int, int]:
        """What `at` becomes for the steps that follow this one."""
        joined: dict[int, int] = {}
        for then, states in self._after(index, self.at[index]):
            joined[then] = self._apply(MAX, joined.get(then, self.at[then]), states)
        return joined

    def _after(self, index: int, states: int) -> Iterator[tuple[int, int]]:
        encoding, variables, exits = self._encoding, self._variables, self._sets.exits[index]
        step, sets = variables.program.steps[index], self._sets.at[index]
        if index in self._sets.fights:
            states = encoding.whatever(states, self._sets.fights[index].changed)
        elif isinstance(step, Enter):
            states = self._entered(index, states)
        elif isinstance(step, Mark):
            flags = variables.of_mask(variables.flow.touched[index])
            states = encoding.whatever(states, flags)
            for flag in flags:
                states = self._where(states, flag, step.gain >> flag & 1)
        elif isinstance(step, Assign | Throw):
            if (target := variables.flags + step.slot) != encoding.axis and variables.flow.touched[index]:
                if isinstance(step, Assign):
                    states = self._assigned(states, target, step.value, sets)
                else:
                    states = encoding.whatever(states, [target])
        elif len(exits) > 1:
            for then, guard in zip(step.exits, variables.flow.guards[index], strict=True):
                if then in exits:
                    yield then, self._apply(IF, self._possible(guard, sets), states, ZERO)
            return
        for then in exits:
            yield then, states

    def _entered(self, entry: int, states: int) -> int:
        """Without the dead variables; and if it is big, without how the constants go with the others."""
        encoding, live, constants = self._encoding, self._variables.flow.live[entry], self._constants
        tested = set(encoding.tested_by(states))
        states = encoding.whatever(states, [own for own in tested if not live >> own & 1])
        if encoding.diagrams.size(states) <= _BIG:
            return states
        of_constants, of_others = encoding.whatever(states, tested - constants), encoding.whatever(states, constants)
        return self._apply(IF, of_constants, of_others, ZERO)

    def _possible(self, guard: e.Expr, sets: Sets) -> int:
        if len(self._variables.read_by(guard)) > _MOST_READ:
            return ONE
        return self._encoding.somewhere(self._encoding.expression(guard, sets))

    def _assigned(self, states: int, target: int, value: e.Expr, sets: Sets) -> int:
        encoding, read, apply = self._encoding, self._variables.read_by(value), self._apply
        domain, others = encoding.domain[target], [own for own in read if own != target]
        if target not in read:
            states, new = encoding.whatever(states, [target]), encoding.expression(value, sets)
            possible = [encoding.somewhere(encoding.equals(new, own)) for own in domain.tolist()]
            return apply(IF, encoding.by_value(target, possible), states, ZERO)
        if encoding.axis in read or math.prod(len(sets[own]) for own in others) > _MOST_CASES:
            return encoding.whatever(states, [target])
        olds, cases = sorted(sets[target]), [ZERO] * len(domain)
        for values in product(*[sets[own] for own in others]):
            given, part = dict(zip(others, values, strict=True)), states
            for own in others:
                part = self._where(part, own, given[own])
            news = encoding.codes(target, self._variables.column(value, given | {target: np.array(olds)}))
            for code, case in zip(news.tolist(), encoding.cases(part, target, olds), strict=True):
                cases[code] = apply(MAX, cases[code], case)
        return encoding.by_value(target, cases)

    def _where(self, states: int, variable: int, value: int) -> int:
        if variable == self._encoding.axis or variable not in self._encoding.domain:
            return states
        return self._apply(IF, self._encoding.holding(variable, value), states, ZERO)
