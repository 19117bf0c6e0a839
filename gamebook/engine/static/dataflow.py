"""What can be told from a program without playing it: its order, and which variables still matter where."""

from collections.abc import Collection, Iterable
from functools import cached_property
from heapq import heapify, heappop, heappush

from gamebook.engine.static.formulas import Formulas
from gamebook.model.expressions import Expr
from gamebook.rules.steps import Assign, Mark, Program, Stop, Throw
from gamebook.support.graphs import postorder


class Dataflow:
    """`watched` are the variables that are read when a play stops, `tallied` those read whenever they are set."""

    def __init__(self, program: Program, watched: int = 0, tallied: int = 0) -> None:
        self.program = program
        self.formulas = Formulas(program)
        self.watched, self.tallied = watched, tallied
        self.guards = [step.guards for step in program.steps]

    @cached_property
    def order(self) -> list[int]:
        steps = self.program.steps
        return postorder(self.program.start, lambda index: steps[index].exits)

    @cached_property
    def join_points(self) -> list[bool]:
        """For each step, whether a search should look for a like state there: where ways join, and between throws."""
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
        for index, step in enumerate(self.program.steps):
            if isinstance(step, Assign):
                found.setdefault((step.slot, step.value, True), []).append(index)
            elif isinstance(step, Throw):
                found.setdefault((step.slot, step.sides, False), []).append(index)
        return found

    @cached_property
    def live(self) -> list[int]:
        """For each step, the variables whose values there can still change what happens."""
        before, order = self.program.predecessors, self.order
        rank = {index: place for place, index in enumerate(order)}
        live = [0] * len(self.program.steps)
        pending = list(range(len(order)))
        heapify(pending)
        queued = set(order)
        while pending:
            index = order[heappop(pending)]
            queued.remove(index)
            mask = self._live_at(index, live)
            if mask != live[index]:
                live[index] = mask
                for earlier in before[index]:
                    if earlier not in queued and earlier in rank:
                        queued.add(earlier)
                        heappush(pending, rank[earlier])
        return live

    def _live_at(self, index: int, live: list[int]) -> int:
        step = self.program.steps[index]
        mask = self.tested[index]
        for following in step.exits:
            mask |= live[following]
        if isinstance(step, Assign | Throw):
            bit = self.formulas.counter_bit(step.slot)
            if (mask | self.tallied) & bit:
                return mask & ~bit | self.formulas.reads(step.value if isinstance(step, Assign) else step.sides)
        elif isinstance(step, Mark):
            return mask & ~(step.gain | step.lose)
        elif isinstance(step, Stop):
            return self.watched
        return mask

    def leading_to(self, goals: Iterable[int], barred: Collection[int] = ()) -> set[int]:
        """The goals, and the steps with a way to one that passes nothing barred."""
        before = self.program.predecessors
        found = set(goals)
        pending = list(found)
        while pending:
            for earlier in before[pending.pop()]:
                if earlier not in found and earlier not in barred:
                    found.add(earlier)
                    pending.append(earlier)
        return found

    def distances_to(self, goal: int, barred: Collection[int]) -> dict[int, int]:
        """Like `leading_to`, with how many steps away each is."""
        found, pending = {goal: 0}, [goal]
        for index in pending:
            for earlier in self.program.predecessors[index]:
                if earlier not in found and earlier not in barred:
                    found[earlier] = found[index] + 1
                    pending.append(earlier)
        return found

    def dependency_closure(self, variables: int) -> int:
        """These variables, and all that their values are worked out from."""
        while True:
            grown = variables
            for bit, sources in self._sources.items():
                if variables & bit:
                    grown |= sources
            if grown == variables:
                return variables
            variables = grown

    @cached_property
    def _sources(self) -> dict[int, int]:
        sources: dict[int, int] = {}
        for step in self.program.steps:
            if isinstance(step, Assign | Throw):
                bit = self.formulas.counter_bit(step.slot)
                value = step.value if isinstance(step, Assign) else step.sides
                sources[bit] = sources.get(bit, 0) | self.formulas.reads(value)
        return sources
