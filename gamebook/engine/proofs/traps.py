"""Finds the loops in which a play can never stop, and proves that the others can be left."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from functools import cache

from gamebook.engine.budget import Budget, BudgetExhausted
from gamebook.engine.flags.abstraction import FlagAbstraction
from gamebook.engine.flags.bit_blasting import replayed
from gamebook.engine.flags.sets import bits, within_memory
from gamebook.engine.machine import Machine, MachineState, SearchNode
from gamebook.engine.proofs.coverage import Coverage
from gamebook.engine.proofs.escapes import Escapes, Region
from gamebook.engine.proofs.inventories import able_to_reach, reachable
from gamebook.engine.proofs.states import possible_states, reached, unfold
from gamebook.engine.proofs.sure_exits import CappedMachine, able_to_leave
from gamebook.engine.search import goals
from gamebook.engine.search.astar import Query
from gamebook.engine.search.refinement import Found, RefinementSearch
from gamebook.engine.static.intervals import Bounds
from gamebook.model import expressions as e
from gamebook.model.statements import Fight
from gamebook.rules.steps import Assign, Mark, Program, Stop, Throw, is_arrival
from gamebook.support.graphs import reaching

_COUNTERS_TRIED = 4
_FEW_SEEDS, _SEEDS = 200, 20_000
_WORK, _WORK_A_SEED = 150_000, 10


def traps(coverage: Coverage) -> Iterator[tuple[list[str], Found]]:
    """The sections of each loop that is not proved safe, with a shortest play that is caught in it, if one is found."""
    search = _TrapSearch(coverage)
    loops = [loop for loop in search.escapes.candidate_loops() if not search.is_safe(loop, {})]
    if loops and not coverage.program.book.actions and (states := coverage.enumeration) and states.can_always_stop():
        return
    looping = {entry for loop in loops for entry in search.entries(loop)}
    for loop in [*loops, *filter(looping.isdisjoint, search.escapes.visits_with_endless_fights())]:
        found = search.find(loop)
        if found.play or not found.proved:
            yield list(dict.fromkeys(search.steps[entry].section or "" for entry in search.entries(loop))), found


class _TrapSearch:
    """Decides whether a loop is a trap, from its explicit state graph over as few variables as will do."""

    def __init__(self, coverage: Coverage) -> None:
        self.coverage, self.bounds, self.flow = coverage, coverage.bounds, coverage.flow
        self.program, self.steps = coverage.program, coverage.program.steps
        self.escapes = Escapes(coverage)
        self._machine = cache(lambda tracked: Machine(self.flow, tracked))

    def entries(self, region: Collection[int]) -> list[int]:
        return sorted(index for index in region if is_arrival(self.steps[index]))

    def is_safe(self, loop: Region, pinned: Mapping[int, e.Rational]) -> bool:
        """True if a reader who uses no action can provably leave or die, from any state with the `pinned` values."""
        for slot, (lowering, floor) in self.escapes.decreasing_counters(loop).items():
            if slot not in pinned:
                # A play that loops for ever either stops lowering this counter or has it at its min.
                spared = all(self.is_safe(inner, pinned) for inner in self.escapes.loops_in(loop - lowering))
                return spared and (floor is None or self.is_safe(loop, {**pinned, slot: floor}))
        sources = {index for index in loop if getattr(self.steps[index], "slot", None) not in pinned}
        for variables in self._abstractions(loop, sources):
            with suppress(BudgetExhausted):
                if left := self._surely_left(loop, variables, pinned):
                    return all(self.is_safe(inner, pinned) for inner in self.escapes.loops_in(loop - left))
        return False

    def _abstractions(self, loop: Region, sources: Collection[int]) -> list[int]:
        """Sets of variables to try, the cheapest first: flags, a counter alone or with the flags, then all."""
        lenient = self._variables([index for index in loop if not self.escapes.only_kills(index)], sources)
        flags = lenient & self.flow.formulas.all_flags
        counters = [self._closure(bit, sources) for bit in bits(lenient & ~flags)][:_COUNTERS_TRIED]
        both = [flags | counter for counter in counters]
        return list(dict.fromkeys([flags, *counters, *both, lenient, self._variables(loop, sources)]))

    def _surely_left(self, loop: Region, variables: int, pinned: Mapping[int, e.Rational]) -> set[int]:
        """The loop's sections and scenes from which these variables alone prove that every play can leave it."""
        machine = CappedMachine(self.flow, variables, loop, self.bounds)
        seeds = self._seeds(variables, machine.bounds, loop, pinned)
        fights = {at for at in loop if isinstance(self.steps[at].source, Fight) and self.escapes.only_kills(at)}
        plain = () if any(self._changes(index) & variables for index in fights) else fights
        free = able_to_leave(self._unfold(machine, seeds, loop), self.escapes, variables, plain)
        return set(self.entries(loop)) - {state[0] for state in seeds if state not in free}

    def find(self, loop: Region) -> Found:
        """A shortest play that is trapped in the loop. Tries ever finer abstractions until one fits its budget."""
        region = self.escapes.with_actions(loop)
        if not self._actions_matter(loop, region - loop):
            region = loop
        is_closed = all(region.issuperset(self.escapes.exits[index]) for index in region)
        variables = 0 if is_closed else self._variables(region, region)
        entries, is_small = self.entries(loop), self.coverage.search.can_bit_blast
        machine = self._machine(variables)
        with suppress(BudgetExhausted):
            seeds = self._seeds(variables, self.bounds, loop, {})
            if (found := self._witness(machine, self._trapped(machine, seeds, region))).proved or not is_small:
                return found
        with suppress(BudgetExhausted):
            if is_small:
                return self._bit_blasted(entries, region)
        with suppress(BudgetExhausted):
            machine = self._machine(self.flow.dependency_closure(variables))
            return self._witness(machine, self._trapped(machine, reached(machine, entries, Budget(_WORK)), region))
        with suppress(BudgetExhausted):
            machine = self.coverage.machine
            return self._witness(machine, self._trapped(machine, reached(machine, entries, Budget(_WORK)), region))
        with suppress(BudgetExhausted):
            machine, plays = self._machine(variables), self.coverage.plays
            seen = [machine.canonical(*plays[entry][1:4]) for entry in entries if entry in plays]
            return Found(self._witness(machine, self._trapped(machine, seen, region)).play, False)
        return Found(None, False)

    def _bit_blasted(self, entries: list[int], region: Region) -> Found:
        """A shortest play that is trapped at one of the `entries`, by BDDs of every state. Raises BudgetExhausted."""
        exact = self.coverage.search.bit_blasted
        ways = [(at, then) for at in region for then in self.steps[at].exits if then not in region]
        outside = {then for at, then in ways if not self.escapes.is_menu(at)}
        abstraction = FlagAbstraction(exact.flow, {*entries, *(then for _, then in ways)})
        held = reachable(abstraction)
        free = able_to_reach(abstraction, outside, held, {then for _, then in ways} - outside)
        with within_memory():
            trapped = {at: held[at] & ~free[at] for at in entries if at in held and held[at] != free[at]}
        if not trapped:
            return Found(None, True)
        found = self._shortest(exact.program, goals.stopping_among(exact.program, trapped))
        return Found(found.play and replayed(self.coverage.machine, found.play), found.proved)

    def _seeds(
        self, tracked: int, bounds: Bounds, loop: Region, pinned: Mapping[int, e.Rational]
    ) -> list[MachineState]:
        """The states in which a play might start a section or a scene of the loop. Raises BudgetExhausted."""
        flags, seeds = tracked & self.flow.formulas.all_flags, list[MachineState]()
        for entry in self.entries(loop):
            held = [state[1] for state in possible_states(self._machine(flags), bounds, [entry], _SEEDS)]
            counted = possible_states(self._machine(tracked & ~flags), bounds, [entry], _SEEDS, pinned)
            if len(held) * len(counted) > _FEW_SEEDS:
                held = [some for some in held if self._can_hold(entry, flags, some)]
            if len(seeds) + len(held) * len(counted) > _SEEDS:
                raise BudgetExhausted
            seeds += [(entry, some, state[2]) for some in held for state in counted]
        return seeds

    def _can_hold(self, step: int, known: int, flags: int) -> bool:
        """False only if no play comes to the step with just these of the `known` flags."""
        abstraction, held = self.coverage.search.abstraction, self.coverage.inventories
        known &= self.flow.live[step] & abstraction.flags
        alike = abstraction.sets.having(flags & known, known & ~flags)
        return not held or step not in held or held[step] & alike != abstraction.sets.none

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
        variables = 0
        for index in deciding:
            if not self.escapes.is_menu(index) or any(after in region for after in self.steps[index].exits[1:]):
                variables |= self.flow.tested[index]
        return self._closure(variables, region)

    def _closure(self, variables: int, region: Collection[int]) -> int:
        formulas, known = self.flow.formulas, -1
        while variables != known:
            known = variables
            for step in (self.steps[index] for index in region):
                if isinstance(step, Assign | Throw) and variables & formulas.counter_bit(step.slot):
                    variables |= formulas.reads(step.value if isinstance(step, Assign) else step.sides)
        return variables

    def _unfold(
        self, machine: Machine, seeds: list[MachineState], region: Region
    ) -> dict[MachineState, list[MachineState]]:
        return unfold(machine, seeds, region, Budget(_WORK + _WORK_A_SEED * len(seeds)))

    def _trapped(self, machine: Machine, seeds: list[MachineState], region: Region) -> list[MachineState]:
        """The states, as a section or a scene starts, from which no play can surely leave the region."""
        graph = self._unfold(machine, seeds, region)
        # An action is no exit from the loop, and nor is a death that rests on what is not tracked.
        sure = {at for at in region if not self.escapes.is_menu(at) and not self.flow.tested[at] & ~machine.tracked}
        free = reaching(graph, [at for at in graph if at[0] in sure and any(after not in graph for after in graph[at])])
        return [state for state in graph if state not in free and is_arrival(self.steps[state[0]])]

    def _witness(self, machine: Machine, trapped: list[MachineState]) -> Found:
        """A shortest real play to one of the `trapped` states."""
        if not trapped:
            return Found(None, True)
        cases: dict[int, list[e.Expr]] = {}
        for state in trapped:
            cases.setdefault(state[0], []).append(self._condition(machine, state))
        conditions = {step: e.apply("or", *some) for step, some in cases.items()}
        return self._shortest(self.program, goals.stopping(self.program, conditions))

    def _shortest(self, program: Program, rewritten: Program) -> Found:
        """A shortest win of the rewritten program, as a play of the plain one."""
        search = RefinementSearch(rewritten)
        found = search.find(Query(search.wins, dict.fromkeys(self.program.entries.values(), 1)))
        play: SearchNode | None = None
        for at in found.play.from_start() if found.play else ():
            if at.step < len(program.steps):  # the others were added for this search alone
                play = at._replace(before=play)
        return Found(play, found.proved)

    def _condition(self, machine: Machine, state: MachineState) -> e.Expr:
        step, flags, counters = state
        live = self.flow.live[step] & machine.tracked
        flag_names, counter_names = list(self.program.flags), list(self.program.slots)
        held = {bit: e.Flag(flag_names[bit.bit_length() - 1]) for bit in bits(live & machine.formulas.all_flags)}
        slots = machine.formulas.slots_in(live)
        values = [e.apply("=", e.Count(counter_names[slot]), counters[slot]) for slot in slots]
        return e.apply("and", *[flag if flags & bit else ~flag for bit, flag in held.items()], *values)
