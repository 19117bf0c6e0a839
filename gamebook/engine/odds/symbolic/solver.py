"""The backward pass: each step's diagram from those of its exits."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from fractions import Fraction
from functools import partial
from typing import assert_never

from gamebook.engine.machine import MachineState
from gamebook.engine.odds.grid.layout import UnsuitedError
from gamebook.engine.odds.symbolic.dropping import best_that_fits
from gamebook.engine.odds.symbolic.encoding import Encoding
from gamebook.engine.odds.symbolic.exclusive import earlier_rivals
from gamebook.engine.odds.symbolic.fight_values import before_fight
from gamebook.engine.odds.symbolic.kernels import ADD_PRODUCT, IF, MAX, ONE, ZERO
from gamebook.engine.odds.symbolic.value_sets import ValueSets
from gamebook.engine.odds.symbolic.variables import Variables, whole
from gamebook.engine.static.dataflow import Dataflow
from gamebook.model.book import Group
from gamebook.rules import dice
from gamebook.rules.steps import Assign, Begin, Branch, Contest, Decide, Enter, Mark, NoOp, Stop, Throw
from gamebook.support.graphs import Worklist, distances, postorder, sccs

_MOST_LAPS = 3_000


class SymbolicValues:
    """The best reader's chances from some starts, and through the set-up. Raises UnsuitedError if it cannot tell."""

    def __init__(self, flow: Dataflow, starts: Collection[MachineState], axis_slot: int, memory: int) -> None:
        self._variables, self._steps = Variables(flow), flow.program.steps
        axis = self._variables.flags + axis_slot
        self._sets = sets = ValueSets(self._variables, starts, axis)
        firsts = {state[0] for state in starts}
        set_up = distances(firsts, lambda at: () if isinstance(self._steps[at], Enter) else sets.exits[at])
        rivals = earlier_rivals(self._variables, starts, sets.exits, set_up)
        self._encoding = Encoding(self._variables, sets, rivals, axis, memory * 2 // 3)
        self._diagrams, self._values = self._encoding.diagrams, dict[int, int]()
        readers = Counter(then for exits in sets.exits.values() for then in exits)
        for scc in sccs(firsts, sets.exits.__getitem__):
            if len(scc) == 1 and scc[0] not in sets.exits[scc[0]]:
                self._values[scc[0]] = self._worked_out(scc[0])
            else:
                self._iterate(scc)
            for then in [then for index in scc for then in sets.exits[index]]:
                readers[then] -= 1
                if not readers[then] and then not in set_up:
                    del self._values[then]
        sets.fights.clear()

    def value(self, state: MachineState) -> float:
        """For a state that a play from the starts can come to, up to its first section."""
        return min(1.0, self._encoding.value(self._values[state[0]], state))

    def _iterate(self, scc: list[int]) -> None:
        """Value iteration over one loop of steps, from below."""
        exits, members, values = self._sets.exits, set(scc), self._values
        order = postorder(scc[-1], lambda at: [then for then in exits[at] if then in members])
        is_dropping = self._is_dropping(scc[0]) and members <= self._sets.loops[scc[0]]
        outside = {then for index in scc for then in exits[index] if then not in members}
        if is_dropping and len(outside) == 1:
            groups = {id(own): own for at in scc if isinstance(own := self._steps[at].source, Group)}
            best = best_that_fits(self._encoding, groups.values(), values[min(outside)], self._sets.at[min(outside)])
            if best is not None:
                values |= dict.fromkeys(scc, best)
                return
        # Dropping must come to an end, so any start leads to the one answer, and this one is often the answer itself.
        values |= dict.fromkeys(scc, values[min(outside)] if is_dropping and outside else ZERO)
        rank, before, laps = {at: place for place, at in enumerate(order)}, defaultdict(list), Counter[int]()
        for index in scc:
            for then in exits[index]:
                before[then].append(index)
        for index in (pending := Worklist(rank.__getitem__, scc)):
            value = self._worked_out(index)
            if not is_dropping and any(rank[earlier] <= rank[index] for earlier in before[index]):
                value = self._diagrams.apply(MAX, values[index], value)  # so that rounding cannot go to and fro
            if value != values[index]:
                values[index] = value
                laps[index] += 1
                if laps[index] > _MOST_LAPS:
                    raise UnsuitedError
                for earlier in before[index]:
                    pending.add(earlier)

    def _is_dropping(self, index: int) -> bool:
        """Whether the step is in a loop that only makes room in groups."""
        steps = [self._steps[at] for at in self._sets.loops.get(index, ())]
        return sum(not isinstance(step.source, Group) for step in steps) == 1 < len(steps)

    def _worked_out(self, index: int) -> int:
        step, sets, encoding, apply = self._steps[index], self._sets.at[index], self._encoding, self._diagrams.apply
        if isinstance(step, Stop):
            return ONE if step.outcome == "win" else ZERO
        if index in self._sets.fights:
            return before_fight(encoding, self._sets.fights[index], sets, self._values)
        after = [self._values[then] if then in self._sets.exits[index] else ZERO for then in step.exits]
        if isinstance(step, Enter):
            return self._narrowed(after[0], index)
        if isinstance(step, NoOp | Begin) or after == [ZERO] * len(after):
            return after[0]
        self._diagrams.collect(lambda: [*self._values.values(), *encoding.known.values()])
        value, variables = after[0], self._variables
        if isinstance(step, Mark):
            for flag in variables.of_mask((step.gain | step.lose) & variables.flow.live[step.exits[0]]):
                value = encoding.fixed(value, flag, step.gain >> flag & 1)
        elif isinstance(step, Assign | Throw):
            if not variables.flow.live[step.exits[0]] >> (target := variables.flags + step.slot) & 1:
                return value
            if isinstance(step, Assign):
                return encoding.assigned(value, target, partial(encoding.expression, step.value, sets))
            for sides in whole(variables.values(step.sides, sets)):
                totals = dice.totals(step.count, sides)
                mean = self._mean(zip(encoding.cases(after[0], target, totals), totals.values(), strict=True))
                value = apply(IF, encoding.equals(encoding.expression(step.sides, sets), sides), mean, value)
        elif isinstance(step, Contest):
            for lead in whole(variables.values(step.lead, sets)):
                mean = self._mean(zip(after, dice.contest_chances(step, lead), strict=True))
                value = apply(IF, encoding.equals(encoding.expression(step.lead, sets), lead), mean, value)
        elif isinstance(step, Branch | Decide):
            if len({self._values[then] for then in self._sets.exits[index]}) == 1:
                return self._values[self._sets.exits[index][0]]
            if isinstance(step, Branch):
                return apply(IF, encoding.expression(step.conditions[0], sets), *after)
            value = ZERO
            for guard, then in zip(variables.flow.guards[index], after, strict=True):
                value = apply(MAX, value, apply(IF, encoding.expression(guard, sets), then, ZERO))
        else:
            assert_never(step)
        return value

    def _narrowed(self, diagram: int, entry: int) -> int:
        """Less the cases for values that plays can bring to the next sections, but not to this one."""
        at, exits, steps = self._sets.at, self._sets.exits, self._steps
        onward = distances(exits[entry], lambda index: () if isinstance(steps[index], Enter) else exits[index])
        nexts = [at[index] for index in onward if isinstance(steps[index], Enter)]
        for variable in self._encoding.tested_by(diagram):
            if self._variables.flow.live[entry] >> variable & 1:
                values = at[entry][variable]
                if len(values) == 1 or any(sets.get(variable, values) - values for sets in nexts):
                    diagram = self._encoding.within(diagram, variable, values)
        return diagram

    def _mean(self, outcomes: Iterable[tuple[int, Fraction]]) -> int:
        chances: dict[int, Fraction] = defaultdict(Fraction)
        for diagram, chance in outcomes:
            chances[diagram] += chance
        mean = ZERO
        for diagram, chance in chances.items():
            if chance == 1:
                return diagram
            mean = self._diagrams.apply(ADD_PRODUCT, mean, diagram, self._encoding.number(float(chance)))
        return mean
