"""Dataflow analysis of a program: the order of its steps, liveness, and backward reachability."""

from collections.abc import Callable, Collection, Iterable
from functools import cached_property, lru_cache
from itertools import chain, count
from typing import assert_never

from gamebook.engine.static.formulas import Formulas
from gamebook.model.expressions import Dice, Expr
from gamebook.rules.steps import (
    AnyStep,
    Assign,
    Begin,
    Branch,
    Contest,
    Decide,
    Enter,
    Mark,
    NoOp,
    Program,
    Stop,
    Throw,
    is_arrival,
    is_never,
)
from gamebook.support.graphs import distances, postorder, sccs


def setters(program: Program) -> dict[tuple[int, Expr], list[int]]:
    """The steps that set a counter, by its slot and the value, which for a throw is a `Dice`."""
    found: dict[tuple[int, Expr], list[int]] = {}
    for index, step in enumerate(program.steps):
        if isinstance(step, Assign | Throw):
            value = step.value if isinstance(step, Assign) else Dice(step.count, step.sides)
            found.setdefault((step.slot, value), []).append(index)
    return found


class Dataflow:
    """Order and liveness of a program. `watched` variables count as read at each stop, `tallied` ones when set."""

    def __init__(self, program: Program, watched: int = 0, tallied: int = 0) -> None:
        self.program = program
        self.formulas = Formulas(program)
        self.watched, self.tallied = watched, tallied
        self.guards = [step.guards for step in program.steps]
        self._forks: dict[int, list[tuple[int, int]]] = {}
        # Each search that one query takes asks for the same.
        self._leading_to = lru_cache(maxsize=1)(
            lambda goals, barred: distances(goals, program.predecessors.__getitem__, barred)
        )

    @cached_property
    def order(self) -> list[int]:
        steps = self.program.steps
        return postorder(self.program.start, lambda index: steps[index].exits)

    @cached_property
    def join_points(self) -> list[bool]:
        """For each step, whether a search should check for a duplicate state there: at joins and at throws."""
        steps, before = self.program.steps, self.program.predecessors
        return [len(before[index]) > 1 or isinstance(step, Throw) for index, step in enumerate(steps)]

    @cached_property
    def tested(self) -> list[int]:
        """For each step, the variables that its guards read."""
        reads = self.formulas.reads
        masks = []
        for guards in self.guards:
            mask = 0
            for guard in guards if len(guards) > 1 else ():
                mask |= reads(guard)
            masks.append(mask)
        return masks

    @cached_property
    def touched(self) -> list[int]:
        """For each step, the variables that it tests, or sets while they are live."""
        masks = list(self.tested)
        for index, step in enumerate(self.program.steps):
            if isinstance(step, Mark):
                masks[index] = (step.gain | step.lose) & self.live[step.exits[0]]
            elif isinstance(step, (Assign, Throw)):
                masks[index] = self.formulas.counter_bit(step.slot) & self.live[step.exits[0]]
        return masks

    def ways(self, index: int) -> list[tuple[int, int]]:
        """The edge and the next step of each exit whose guard is not plainly false."""
        exits = self.program.steps[index].exits
        if len(exits) == 1:
            return [(0, exits[0])]
        if index not in self._forks:
            guards = enumerate(self.guards[index])
            self._forks[index] = [(edge, exits[edge]) for edge, guard in guards if not is_never(guard)]
        return self._forks[index]

    @cached_property
    def ranks(self) -> dict[int, int]:
        """Each step's place in a topological order, where a loop within a section comes whole, before its exits."""
        steps, place = self.program.steps, {index: -place for place, index in enumerate(self.order)}

        def ordered(indexes: Iterable[int], following: Callable[[int], Iterable[int]]) -> list[list[int]]:
            return [sorted(scc, key=place.__getitem__) for scc in sccs(indexes, following)][::-1]

        ranked: list[int] = []
        for loop in ordered([self.program.start], lambda index: steps[index].exits):
            inner = {index for index in loop if not is_arrival(steps[index])} if len(loop) > 1 else set()
            ranked += [index for index in loop if index not in inner]
            within = {index: inner.intersection(steps[index].exits) for index in loop if index in inner}
            ranked += chain(*ordered(within, within.__getitem__)) if within else ()
        return {index: rank for rank, index in enumerate(ranked)}

    @cached_property
    def counter_guards(self) -> dict[Expr, list[tuple[int, int]]]:
        """The guards where a counter is tested, each with its steps and their exits. A long book repeats a few."""
        found: dict[Expr, list[tuple[int, int]]] = {}
        for index, step in enumerate(self.program.steps):
            if self.tested[index] > self.formulas.all_flags:
                for then, guard in zip(step.exits, self.guards[index], strict=True):
                    found.setdefault(guard, []).append((index, then))
        return found

    @cached_property
    def assignments(self) -> dict[tuple[int, Expr, bool], list[int]]:
        """The steps that set a counter: by its slot, and the value (True) or the sides of the dice (False)."""
        found: dict[tuple[int, Expr, bool], list[int]] = {}
        for (slot, value), steps in setters(self.program).items():
            key = (slot, value.sides, False) if isinstance(value, Dice) else (slot, value, True)
            found.setdefault(key, []).extend(steps)
        return found

    @cached_property
    def live(self) -> list[int]:
        """Liveness (Kildall, 1973): for each step, a mask of the variables whose values can still affect the play."""
        steps, before, order = self.program.steps, self.program.predecessors, self.order
        live, read, rank = [0] * len(steps), list(self.tested), dict(zip(order, count()))
        for index, step in enumerate(steps) if self.watched else ():
            read[index] |= self.watched if isinstance(step, Stop) else 0
        writes = [self._writes(step) for step in steps]
        # It sweeps the steps in postorder, again and again, but looks only at those whose successors have changed.
        is_stale, place = bytearray([1]) * len(order), 0
        while (place := is_stale.find(1, place)) >= 0 or (place := is_stale.find(1)) >= 0:
            is_stale[place] = 0
            mask = read[index := order[place]]
            for following in steps[index].exits:
                mask |= live[following]
            written, sources = writes[index]
            if written and (mask | self.tallied) & written:
                mask = mask & ~written | sources
            if mask != live[index]:
                live[index] = mask
                for earlier in before[index]:
                    if earlier in rank:
                        is_stale[rank[earlier]] = 1
        return live

    def _writes(self, step: AnyStep) -> tuple[int, int]:
        """The variables that a step sets, and those from which it works out their values."""
        if isinstance(step, Assign):
            return self.formulas.counter_bit(step.slot), self.formulas.reads(step.value)
        if isinstance(step, (Begin, Decide, Enter, NoOp, Branch, Contest, Stop)):
            return 0, 0
        if isinstance(step, Mark):
            return step.gain | step.lose, 0
        if isinstance(step, Throw):
            return self.formulas.counter_bit(step.slot), self.formulas.reads(step.sides)
        assert_never(step)

    def leading_to(self, goals: Iterable[int], barred: Collection[int] = ()) -> dict[int, int]:
        """The steps with a path to a goal that passes nothing barred, each with its length. Do not change it."""
        return self._leading_to(frozenset(goals), frozenset(barred))

    def dependency_closure(self, variables: int) -> int:
        """These variables, and all from which their values are computed, directly or not."""
        known = 0
        while known != variables:
            known = variables
            for bit, sources in self._sources.items():
                variables |= sources if variables & bit else 0
        return variables

    @cached_property
    def _sources(self) -> dict[int, int]:
        sources: dict[int, int] = {}
        for slot, value in setters(self.program):
            bit = self.formulas.counter_bit(slot)
            sources[bit] = sources.get(bit, 0) | self.formulas.reads(value)
        return sources
