"""Rules out a goal because every way to it does more damage than any hero can take and heal (a resource bound)."""

import math
from collections.abc import Iterator
from functools import cache, cached_property

from gamebook.engine.budget import Budget
from gamebook.engine.flags.abstraction import FlagAbstraction
from gamebook.engine.search.astar import Query
from gamebook.engine.search.heuristic import DistanceHeuristic
from gamebook.engine.static.intervals import Bound, Bounds, Interval, interval, unclamped
from gamebook.model import expressions as e
from gamebook.rules.steps import Assign, Branch, Enter, Mark, Stop, Throw
from gamebook.support.graphs import sccs


class Reserves:
    """A fatal counter's reserve is the most that a play can add to it in all: at the start, and by healing.

    Healing in a loop must use up a supply, such as a meal or a potion. It is counted where the supply is gained.
    """

    def __init__(self, abstraction: FlagAbstraction, bounds: Bounds) -> None:
        self.abstraction, self.flow, self.program = abstraction, abstraction.flow, abstraction.program
        self.steps, self.bounds, self.names = self.program.steps, bounds, list(self.program.slots)
        self._change = cache(self._most_change)

    def rule_out(self, query: Query, budget: Budget) -> bool:
        """True only if no hero lives to reach a goal. Raises BudgetExhausted."""
        if all(isinstance(self.steps[goal], Enter) or self._outcome(goal) == "win" for goal in query.goals):
            for damage, reserve in self._limits:
                heuristic = DistanceHeuristic(self.abstraction, Query(query.goals, damage, query.avoid), budget)
                if (least := heuristic.estimate(self.program.start, 0)) is None or least > reserve:
                    return True
        return False

    @cached_property
    def _limits(self) -> list[tuple[dict[int, int], Bound]]:
        """For each fatal counter that the book could exhaust: the least that each step takes, and the reserve."""
        damages: dict[int, dict[int, int]] = {}
        for index in self.abstraction.damage:
            step = self.steps[index]
            if isinstance(step, Assign) and self._is_fatal(step) and (most := self._most_added(index)) <= -1:
                damages.setdefault(step.slot, {})[index] = math.floor(-most)
        limits = [(damage, self._reserve(slot) - self.bounds.slots[slot].low) for slot, damage in damages.items()]
        return [(damage, reserve) for damage, reserve in limits if sum(damage.values()) > reserve]

    def _reserve(self, slot: int) -> Bound:
        """The longest path through the SCCs, where a step is as long as the healing that it gives or pays for."""
        parts = list(sccs([self.program.start], lambda index: self.steps[index].exits))
        looping = {index for part in parts if len(part) > 1 for index in part}
        gains = self._raises(self.flow.formulas.counter_bit(slot))
        worth: dict[int, Bound] = {}
        for index in looping.intersection(gains):
            if index in gains:
                guard, run = self._run_through(index)
                if not (supply := next(self._used_up(guard, run), 0)):
                    return math.inf
                worth[supply] = max(worth.get(supply, 0), sum(gains.pop(own, 0) for own in run))
        for supply, each in worth.items():
            for index, amount in self._raises(supply).items():
                gains[index] = gains.get(index, 0) + (math.inf if index in looping else each * amount)
        ahead: dict[int, Bound] = {}
        for part in parts:
            beyond = max([ahead.get(then, 0) for index in part for then in self.steps[index].exits], default=0)
            ahead |= dict.fromkeys(part, beyond + sum([gains.get(index, 0) for index in part]))
        return ahead[self.program.start]

    def _raises(self, variable: int) -> dict[int, Bound]:
        """The steps that can raise a counter or gain a flag, each with the most that it adds."""
        if variable <= self.flow.formulas.all_flags:
            return {at: 1 for at, step in enumerate(self.steps) if isinstance(step, Mark) and step.gain & variable}
        [slot] = self.flow.formulas.slots_in(variable)
        setting = [at for (own, _, _), steps in self.flow.assignments.items() if own == slot for at in steps]
        return {index: most for index in setting if (most := self._most_added(index)) > 0}

    def _run_through(self, index: int) -> tuple[e.Expr, list[int]]:
        """The steps that a living hero always takes together with this one, and the guard on the way into them."""
        before, run = self.program.predecessors, [index]
        while len(before[run[0]]) == 1 and self._onward(before[run[0]][0]) == run[0]:
            run.insert(0, before[run[0]][0])
        while (then := self._onward(run[-1])) is not None and len(before[then]) == 1:
            run.append(then)
        if len(before[run[0]]) != 1 or len(exits := self.steps[fork := before[run[0]][0]].exits) == 1:
            return e.TRUE, run
        return self.flow.guards[fork][exits.index(run[0])], run

    def _onward(self, index: int) -> int | None:
        step = self.steps[index]
        is_plain = len(step.exits) == 1 or (isinstance(step, Branch) and self._outcome(step.exits[1]) == "death")
        return step.exits[0] if is_plain and not isinstance(step, Enter) and index != self.program.start else None

    def _used_up(self, guard: e.Expr, run: list[int]) -> Iterator[int]:
        """Each variable of which the guard asks for at least one, and the steps then take one."""
        match guard:
            case e.Op("and", args):
                yield from (supply for arg in args for supply in self._used_up(arg, run))
            case e.Flag(name):
                bit = self.program.flags[name]
                if any(isinstance(step := self.steps[at], Mark) and step.lose & bit for at in run):
                    yield bit
            case e.Op(">" | ">=" as op, (e.Count(name), e.Number(least))):
                slot = self.program.slots[name]
                low, _, is_whole = self.bounds.slots[slot]
                spent = least if op == ">" else least - 1
                if is_whole and low >= 0 and any(self._takes_one(at, slot, spent) for at in run):
                    yield self.flow.formulas.counter_bit(slot)

    def _takes_one(self, index: int, slot: int, spent: e.Rational) -> bool:
        """Whether the step takes at least one from a counter that is above `spent`."""
        step = self.steps[index]
        if not isinstance(step, Assign) or step.slot != slot or not isinstance(least := _clamp(step), e.Number):
            return False
        return least.value <= spent and self._most_added(index) <= -1

    def _is_fatal(self, step: Assign) -> bool:
        """Whether the hero dies if the counter would fall to its min, so that one who lives has lost the whole."""
        test, least = self.steps[step.exits[0]], _clamp(step)
        if not isinstance(test, Branch) or least is None or self._outcome(test.exits[1]) != "death":
            return False
        return test.conditions[0] == (e.Count(self.names[step.slot]) > least)

    def _most_added(self, index: int) -> Bound:
        """The most by which a step can raise its counter, if its min is no bar."""
        step, before = self.steps[index], self.program.predecessors[index]
        if not isinstance(step, Assign):
            return math.inf
        throw = self.steps[before[0]] if len(before) == 1 else None
        thrown = (throw.slot, throw.count, throw.sides) if isinstance(throw, Throw) else None
        return self._change(step.slot, step.value, thrown)

    def _most_change(self, slot: int, value: e.Expr, thrown: tuple[int, int, e.Expr] | None) -> Bound:
        bounds, own = self.bounds, e.Count(self.names[slot])

        def of_counter(name: str) -> Interval:
            if thrown and thrown[0] == self.program.slots[name]:
                return Interval(thrown[1], thrown[1] * bounds.of(thrown[2]).high)
            return bounds.slots[self.program.slots[name]]

        match unclamped(value):
            case e.Op("+", (first, *others)) if first == own:
                return interval(e.apply("+", *others), of_counter).high
            case bare if bare == own:
                return 0
        return interval(value, of_counter).high - bounds.slots[slot].low

    def _outcome(self, index: int) -> str:
        return step.outcome if isinstance(step := self.steps[index], Stop) else ""


def _clamp(step: Assign) -> e.Expr | None:
    """The counter's min."""
    return step.value.args[1] if isinstance(step.value, e.Op) and step.value.op == "max" else None
