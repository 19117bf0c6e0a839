"""Bellman backups: the diagram before a step, from those after it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from fractions import Fraction
from functools import partial
from typing import assert_never

import numpy as np

from gamebook.engine.odds.symbolic.actions import Dose, Doses
from gamebook.engine.odds.symbolic.dropping import DroppingLoop, before_pack
from gamebook.engine.odds.symbolic.encoding import Encoding
from gamebook.engine.odds.symbolic.fight_inputs import changed_by
from gamebook.engine.odds.symbolic.fight_values import before_fight
from gamebook.engine.odds.symbolic.kernels import ADD_PRODUCT, IF, MAX, ONE, ZERO
from gamebook.engine.odds.symbolic.proof import Proof, raised_mean
from gamebook.engine.odds.symbolic.reachable import Reachable
from gamebook.engine.odds.symbolic.value_sets import ValueSets
from gamebook.engine.odds.symbolic.variables import whole
from gamebook.rules import dice
from gamebook.rules.steps import Assign, Begin, Branch, Contest, Decide, Enter, Mark, NoOp, Stop, Throw
from gamebook.support.graphs import distances


class Backups:
    """Each result is right for the states that a play can bring to its step."""

    def __init__(self, encoding: Encoding, sets: ValueSets, reachable: Reachable) -> None:
        self._encoding, self._sets, self._reachable = encoding, sets, reachable
        self._variables, self._steps = encoding.variables, encoding.variables.program.steps
        self._apply, self.proof = encoding.diagrams.apply, Proof()

    def before(self, index: int, values: Mapping[int, int]) -> int:
        """`values` has the diagram of each step that can follow."""
        step, exits, sets, encoding = self._steps[index], self._sets.exits[index], self._sets.at[index], self._encoding
        if isinstance(step, Stop):
            return ONE if step.outcome == "win" else ZERO
        if fight := self._sets.fights.get(index):
            states = self._reachable.among(encoding.tested_by(*[values[then] for then in exits]), index, fight.inputs)
            return before_fight(encoding, fight, sets, values, states, self.proof)
        after = [values[then] if then in exits else ZERO for then in step.exits]
        value, variables, apply = after[0], self._variables, self._apply
        if isinstance(step, NoOp | Begin) or after == [ZERO] * len(after):
            return value
        if isinstance(step, Enter):
            return self._entered(value, index)
        if isinstance(step, Mark):
            for flag in variables.of_mask(variables.flow.touched[index]):
                value = encoding.fixed(value, flag, step.gain >> flag & 1)
        elif isinstance(step, Assign | Throw):
            if not variables.flow.touched[index]:
                return value
            target = variables.flags + step.slot
            value = known = self._given(value, index, step.exits[0], [target])
            if isinstance(step, Assign):
                return encoding.assigned(value, target, step.value, sets)
            for sides in whole(variables.values(step.sides, sets)):
                totals = dice.totals(step.count, sides)
                mean = self._mean(zip(encoding.cases(known, target, totals), totals.values(), strict=True))
                value = apply(IF, encoding.equals(encoding.expression(step.sides, sets), sides), mean, value)
        elif isinstance(step, Contest):
            for lead in whole(variables.values(step.lead, sets)):
                mean = self._mean(zip(after, dice.contest_chances(step, lead), strict=True))
                value = apply(IF, encoding.equals(encoding.expression(step.lead, sets), lead), mean, value)
        elif isinstance(step, Branch | Decide):
            if len({values[then] for then in exits}) == 1:
                return values[exits[0]]
            if isinstance(step, Branch):
                return apply(IF, encoding.expression(step.conditions[0], sets), *after)
            value = ZERO
            for guard, then in zip(variables.flow.guards[index], after, strict=True):
                value = apply(MAX, value, apply(IF, encoding.expression(guard, sets), then, ZERO))
            if step.kind == "action":
                value = self._reachable.only(value, index, encoding.tested_by(value))
        else:
            assert_never(step)
        return value

    def before_doses(self, offered: Doses, value: int) -> int:
        """The diagram at a menu of these actions, from that after it: one pass for each, from the fewest doses up."""
        if value != ZERO:
            tested = self._encoding.tested_by(value)
            states = self._reachable.among(tested, offered.menu, [dose.variable for dose in offered.doses])
            for dose in offered.doses:
                value = self._before_dose(dose, value, states)
        return value

    def _before_dose(self, dose: Dose, value: int, states: int) -> int:
        encoding, apply, (variable, steps, left) = self._encoding, self._apply, dose

        def before_taking(diagram: int) -> int:
            for index in reversed(steps):
                diagram = self.before(index, {self._sets.exits[index][0]: diagram})
            return diagram

        others = changed_by(self._variables, steps) - {variable, encoding.axis}
        if not others or others.isdisjoint(encoding.tested_by(value)):  # then all that it does is move the cells
            cells, combined = np.arange(width := encoding.diagrams.width, dtype=float), encoding.diagrams.combined
            moves = combined([before_taking(encoding.diagrams.leaf(cells))], lambda to: (to - cells) % width + 1)
            return encoding.swept(value, variable, left, apply(IF, states, moves, ZERO))
        domain = encoding.domain[variable].tolist()
        cases = dict(zip(domain, encoding.cases(value, variable, domain), strict=True))
        for held, fewer in left.items():
            taken = apply(IF, encoding.fixed(states, variable, held), before_taking(cases[fewer]), ZERO)
            cases[held] = apply(MAX, cases[held], taken)
        return encoding.by_value(variable, list(cases.values()))

    def before_dropping(self, head: int, loop: DroppingLoop, value: int) -> int:
        members = [member for pack in loop.packs for member in pack.rooms]
        value, states = (self._given(own, head, loop.then, members) for own in (value, self._reachable.at[loop.then]))
        sets = self._sets.at[head], self._sets.at[loop.then]
        for pack in loop.packs:
            value = before_pack(self._encoding, pack, value, sets, states)
            states = self._encoding.whatever(states, pack.rooms) if pack is not loop.packs[-1] else states
        return value

    def _given(self, diagram: int, index: int, then: int, changed: Collection[int]) -> int:
        """A diagram at `then`, less the cases that only other ways to it need, such as those without Healing."""
        here, after = self._sets.at[index], self._sets.at[then]
        for variable in self._variables.of_mask(self._variables.flow.live[then]):
            if variable not in (*changed, self._encoding.axis) and len(here[variable]) == 1 < len(after[variable]):
                diagram = self._encoding.fixed(diagram, variable, min(here[variable]))
        return diagram

    def _entered(self, diagram: int, entry: int) -> int:
        """Less the cases for states that plays can bring to the next sections, but not to this one."""
        at, exits, steps = self._sets.at, self._sets.exits, self._steps
        onward = distances(exits[entry], lambda index: () if isinstance(steps[index], Enter) else exits[index])
        nexts = [at[index] for index in onward if isinstance(steps[index], Enter)]
        tested = self._encoding.tested_by(diagram)
        for variable in tested:
            if self._variables.flow.live[entry] >> variable & 1:
                values = at[entry][variable]
                if len(values) == 1 or any(sets.get(variable, values) - values for sets in nexts):
                    diagram = self._encoding.within(diagram, variable, values)
        return self._reachable.only(diagram, entry, [own for own in tested if len(at[entry].get(own, ())) > 1])

    def _mean(self, outcomes: Iterable[tuple[int, Fraction]]) -> int:
        chances: dict[int, Fraction] = defaultdict(Fraction)
        for diagram, chance in outcomes:
            if chance:
                chances[diagram] += chance
        if self.proof.is_raising and len(chances) > 1:
            return self._encoding.diagrams.combined(list(chances), partial(raised_mean, list(chances.values())))
        mean = ZERO
        for diagram, chance in chances.items():
            if chance == 1:
                return diagram
            mean = self._apply(ADD_PRODUCT, mean, diagram, self._encoding.number(float(chance)))
        return mean
