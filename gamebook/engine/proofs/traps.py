"""Finds the loops in which a play can never stop, and proves that the others can be left."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from functools import cache

from gamebook.engine.budget import Budget, BudgetExhausted
from gamebook.engine.flags.sets import bits
from gamebook.engine.machine import Machine, MachineState, SearchNode
from gamebook.engine.proofs.coverage import Coverage
from gamebook.engine.proofs.escapes import Escapes, Region
from gamebook.engine.proofs.states import imaginable, reached, unfold
from gamebook.engine.search import goals
from gamebook.engine.search.astar import Query
from gamebook.engine.search.refinement import Found, RefinementSearch
from gamebook.engine.static.intervals import Bounds
from gamebook.model import expressions as e
from gamebook.rules.steps import Assign, Enter, Mark, Stop, Throw

_SEEDS = 2_000
_WORK = 150_000


def traps(coverage: Coverage, bounds: Bounds) -> Iterator[tuple[list[str], Found]]:
    """The sections of each loop that is not proved safe, with a shortest play that is caught in it, if one is found."""
    hunter = _Hunter(coverage, bounds)
    for loop in hunter.escapes.doubtful_loops():
        if not hunter.is_safe(loop, {}):
            found = hunter.hunt(loop)
            if found.play or not found.proved:
                yield [coverage.program.steps[entry].section or "" for entry in hunter.entries(loop)], found


class _Hunter:
    def __init__(self, coverage: Coverage, bounds: Bounds) -> None:
        self.coverage, self.bounds, self.flow = coverage, bounds, coverage.flow
        self.program, self.steps = coverage.program, coverage.program.steps
        self.escapes = Escapes(coverage, bounds)
        self._machine = cache(lambda tracked: Machine(self.flow, tracked))

    def entries(self, region: Collection[int]) -> list[int]:
        return sorted(index for index in region if isinstance(self.steps[index], Enter))

    def is_safe(self, loop: Region, pinned: Mapping[int, e.Rational]) -> bool:
        """Whether a reader who uses no action can always leave, or die, whatever they came with."""
        for slot, (wear, floor) in self.escapes.worn_down(loop).items():
            if slot not in pinned:
                # Circling for ever, a play either spares this counter or has none of it left.
                spared = all(self.is_safe(inner, pinned) for inner in self.escapes.loops_in(loop - wear))
                return spared and (floor is None or self.is_safe(loop, {**pinned, slot: floor}))
        steering = [index for index in loop if not self.escapes.only_kills(index)]
        sources = {index for index in loop if getattr(self.steps[index], "slot", None) not in pinned}
        lenient, exact = self._variables(steering, sources), self._variables(loop, sources)
        touched = any(self._changes(index) & lenient for index in loop if self.escapes.only_kills(index))
        for variables in dict.fromkeys((exact,) if touched else (lenient, exact)):
            with suppress(BudgetExhausted):
                machine = self._machine(variables)
                if not self._caught(
                    machine, imaginable(machine, self.bounds, self.entries(loop), _SEEDS, pinned), loop
                ):
                    return True
        return False

    def hunt(self, loop: Region) -> Found:
        region = self.escapes.with_actions(loop)
        if not self._actions_matter(loop, region - loop):
            region = loop
        is_closed = all(region.issuperset(self.escapes.exits[index]) for index in region)
        variables = 0 if is_closed else self._variables(region, region)
        entries = self.entries(loop)
        machine = self._machine(variables)
        with suppress(BudgetExhausted):
            return self._witness(
                machine, self._caught(machine, imaginable(machine, self.bounds, entries, _SEEDS), region)
            )
        with suppress(BudgetExhausted):
            machine = self._machine(self.flow.dependency_closure(variables))
            return self._witness(machine, self._caught(machine, reached(machine, entries, Budget(_WORK)), region))
        with suppress(BudgetExhausted):
            machine = self.coverage.machine
            return self._witness(machine, self._caught(machine, reached(machine, entries, Budget(_WORK)), region))
        with suppress(BudgetExhausted):
            machine = self._machine(variables)
            seen = [
                machine.canonical(*self.coverage.plays[entry][1:4]) for entry in entries if entry in self.coverage.plays
            ]
            return Found(self._witness(machine, self._caught(machine, seen, region)).play, False)
        return Found(None, False)

    def _actions_matter(self, loop: Region, actions: Region) -> bool:
        variables = self._variables(loop, loop)
        kills = any(isinstance(self.steps[after], Stop) for index in actions for after in self.steps[index].exits)
        return kills or any(self._changes(index) & variables for index in actions)

    def _changes(self, index: int) -> int:
        step = self.steps[index]
        if isinstance(step, Assign | Throw):
            return self.flow.formulas.counter_bit(step.slot)
        return step.gain | step.lose if isinstance(step, Mark) else 0

    def _variables(self, deciding: Collection[int], region: Collection[int]) -> int:
        """What the `deciding` steps test, and all that the region works it out from."""
        formulas, variables, known = self.flow.formulas, 0, -1
        for index in deciding:
            if not self.escapes.is_menu(index) or any(after in region for after in self.steps[index].exits[1:]):
                variables |= self.flow.tested[index]
        while variables != known:
            known = variables
            for step in (self.steps[index] for index in region):
                if isinstance(step, Assign | Throw) and variables & formulas.counter_bit(step.slot):
                    variables |= formulas.reads(step.value if isinstance(step, Assign) else step.sides)
        return variables

    def _caught(self, machine: Machine, seeds: list[MachineState], region: Region) -> list[MachineState]:
        """The states, on entering a section, from which no play is sure to be able to leave the region."""
        graph = unfold(machine, seeds, region, Budget(_WORK))
        sources: dict[MachineState, list[MachineState]] = {place: [] for place in graph}
        free = []
        for place, onward in graph.items():
            # An action is no way out of the loop, and nor is a death that rests on what is not tracked.
            is_sure = not self.escapes.is_menu(place[0]) and not self.flow.tested[place[0]] & ~machine.tracked
            for after in onward:
                if after in graph:
                    sources[after].append(place)
                elif is_sure:
                    free.append(place)
        for place in free:
            free += sources.pop(place, ())
        return [place for place in sources if isinstance(self.steps[place[0]], Enter)]

    def _witness(self, machine: Machine, caught: list[MachineState]) -> Found:
        if not caught:
            return Found(None, True)
        cases: dict[int, list[e.Expr]] = {}
        for place in caught:
            cases.setdefault(place[0], []).append(self._condition(machine, place))
        search = RefinementSearch(
            goals.stopping(self.program, {step: e.apply("or", *some) for step, some in cases.items()})
        )
        found = search.find(Query(search.wins, dict.fromkeys(self.program.entries.values(), 1)))
        play: SearchNode | None = None
        for at in found.play.from_start() if found.play else ():
            if at.step < len(self.steps):  # the others were added for this search alone
                play = at._replace(before=play)
        return Found(play, found.proved)

    def _condition(self, machine: Machine, place: MachineState) -> e.Expr:
        step, flags, counters = place
        live = self.flow.live[step] & machine.tracked
        flag_names, counter_names = list(self.program.flags), list(self.program.slots)
        held = {bit: e.Flag(flag_names[bit.bit_length() - 1]) for bit in bits(live & machine.formulas.all_flags)}
        values = [
            e.apply("=", e.Count(counter_names[slot]), counters[slot]) for slot in machine.formulas.slots_in(live)
        ]
        return e.apply("and", *[flag if flags & bit else ~flag for bit, flag in held.items()], *values)
