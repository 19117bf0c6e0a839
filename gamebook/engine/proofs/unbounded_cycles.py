"""Finds the loops that raise a counter for ever, and proves that the others cannot."""

import math
from collections import Counter, deque
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import pairwise

from gamebook.engine.budget import Budget, BudgetExhausted
from gamebook.engine.machine import Machine, SearchNode
from gamebook.engine.proofs.coverage import Coverage
from gamebook.engine.proofs.states import possible_states, reached, unfold
from gamebook.engine.search.refinement import Found
from gamebook.engine.static.intervals import YES, Interval, interval
from gamebook.model import expressions as e
from gamebook.rules.assembler import initial_of
from gamebook.rules.steps import Assign, Throw
from gamebook.support.graphs import sccs

_SEEDS = 5_000
_WORK = 60_000
_RETURNS = 80
_MANY_CYCLES = 10**9
_WORK_IN_ALL = 15 * _WORK


def unbounded_cycles(coverage: Coverage) -> Iterator[tuple[Assign, Found]]:
    """Each increment that is not proved bounded, with a play that goes once round its cycle, if one is found."""
    program, bounds = coverage.program, coverage.bounds
    counters = program.book.counters
    names = [c.name for c in counters if c.maximum is None] + [initial_of(c.name).name for c in counters]
    uncapped = {program.slots[name] for name in names}
    raises: dict[tuple[int, int], list[int]] = {}
    for index, step in enumerate(program.steps):
        is_raise = isinstance(step, Assign) and step.slot in uncapped and bounds.change(step).high > 0
        if is_raise and isinstance(step, Assign) and bounds.of(step.value).high == math.inf:
            raises.setdefault((id(step.source), step.slot), []).append(index)
    search = _CycleSearch(coverage)
    # One answer for each counter in each loop. A raise that stays in doubt must not hide one that is shown.
    answers: dict[tuple[int, frozenset[int]], tuple[Assign, Found]] = {}
    for copies in raises.values():
        step, in_loops = program.steps[copies[0]], [index for index in copies if index in search.loops]
        assert isinstance(step, Assign)
        if not in_loops or ((key := (step.slot, search.loops[in_loops[0]])) in answers and answers[key][1].play):
            continue
        found = search.find(in_loops, step.slot)
        if found.play or not found.proved:
            answers[key] = step, found
    return iter(answers.values())


class _CycleSearch:
    """Looks for a self-covering path (Karp and Miller, 1969): a cycle that can be repeated, each time for a gain."""

    def __init__(self, coverage: Coverage) -> None:
        self.coverage, self.bounds, self.flow = coverage, coverage.bounds, coverage.flow
        self.steps, self._budget = coverage.program.steps, Budget(_WORK_IN_ALL)

    @cached_property
    def loops(self) -> dict[int, frozenset[int]]:
        """The SCC of each step that lies on a cycle, leaving out the steps proved unreachable."""
        found = sccs(self.flow.order, lambda index: self.steps[index].exits, self.coverage.ruled_out)
        cyclic = [frozenset(scc) for scc in found if len(scc) > 1]
        return {index: scc for scc in cyclic for index in scc}

    def find(self, raises: list[int], slot: int) -> Found:
        """A play round a cycle that raises the counter at one of the `raises` without bound, or a proof of none."""
        region = frozenset().union(*{self.loops[index] for index in raises})
        if self._is_reset(raises, slot, region):
            return Found(None, True)
        if self._cannot_repeat(raises, region, self._nearest_tests(raises, region)):
            return Found(None, True)
        machine = self.coverage.machine
        if self.coverage.happens(raises):
            first = self.coverage.plays[self.coverage.nearest(raises)]
            for deep in (False, True):
                with self._budget.attempt(_WORK // 4) as share:
                    if play := self._search(first, raises, slot, region, share, deep):
                        return Found(play, True)
        tested = 0
        for index in region:
            tested |= self.flow.tested[index]
        if self._cannot_repeat(raises, region, tested):
            return Found(None, True)
        with self._budget.attempt(_WORK) as share:
            return Found(self._search(machine.first, raises, slot, self.flow.leading_to(raises), share), True)
        return Found(None, False)

    def _is_reset(self, raises: list[int], slot: int, region: Collection[int]) -> bool:
        """Whether every cycle through these steps also sets the counter to a bounded value."""
        kept = {
            index
            for index in region
            if not isinstance(step := self.steps[index], Assign)
            or step.slot != slot
            or self.bounds.of(step.value).high == math.inf
        }
        cycles = sccs(raises, lambda index: kept.intersection(self.steps[index].exits))
        return all(len(scc) == 1 or set(scc).isdisjoint(raises) for scc in cycles)

    def _nearest_tests(self, raises: list[int], region: Collection[int]) -> int:
        """The variables that the last condition on each path to these steps reads."""
        tested, seen, pending = 0, set(raises), list(raises)
        for index in pending:
            for earlier in self.coverage.program.predecessors[index]:
                if earlier in region:
                    guard = self.flow.guards[earlier][self.steps[earlier].exits.index(index)]
                    tested |= self.flow.formulas.reads(guard)
                    if guard == e.TRUE and earlier not in seen:
                        seen.add(earlier)
                        pending.append(earlier)
        return tested

    def _cannot_repeat(self, raises: list[int], region: Collection[int], variables: int) -> bool:
        """Whether these variables alone keep any play from coming back to a raise as it was before."""
        machine = Machine(self.flow, self.flow.dependency_closure(variables))
        seeds = None
        with self._budget.attempt(_WORK) as share:
            try:
                seeds = possible_states(machine, self.bounds, raises, _SEEDS)
            except BudgetExhausted:
                seeds = reached(machine, frozenset(raises), share)
        if seeds is None:
            return False
        with self._budget.attempt(_WORK) as share:
            graph = unfold(machine, seeds, region, share)
            repeated = {at[0] for scc in sccs(graph, lambda at: graph.get(at, ())) if len(scc) > 1 for at in scc}
            return repeated.isdisjoint(raises)
        return False

    def _search(
        self,
        first: SearchNode,
        raises: list[int],
        slot: int,
        region: Collection[int],
        budget: Budget,
        deep: bool = False,
    ) -> SearchNode | None:
        """A play that ends in an unbounded cycle, or None: breadth first or, if `deep`, along a few long plays."""
        machine, formulas = self.coverage.machine, self.flow.formulas
        watched = formulas.slots_in(self.flow.dependency_closure(formulas.counter_bit(slot)))
        pending, seen, goals = deque([first]), set(), frozenset(raises)
        returns: Counter[int] = Counter()
        while pending:
            node = pending.pop() if deep else pending.popleft()
            key = machine.canonical(*node[1:4]), *[node.counters[kept] for kept in watched]
            returns[node.step] += 1
            if key in seen or node.step not in region or (deep and returns[node.step] > _RETURNS):
                continue
            seen.add(key)
            budget.spend()
            if node.step in goals:
                play = node.from_start()
                budget.spend(len(play) // 32)
                earlier = [position for position, at in enumerate(play[:-1]) if at.step == node.step]
                if any(self._gains_for_ever(play[position:], slot, watched) for position in earlier[:-9:-1]):
                    return node
            moves = machine.moves(*node[1:4])
            pending += [SearchNode(*move, node) for move in (reversed(moves) if deep else moves)]
        return None

    def _gains_for_ever(self, cycle: Sequence[SearchNode], slot: int, watched: list[int]) -> bool:
        """Whether the cycle changes nothing but to raise some counters, and stays open however high they get."""
        machine, first, last = self.coverage.machine, cycle[0], cycle[-1]
        live = self.flow.live[first.step]
        slots = {*watched, *machine.formulas.slots_in(live)}
        gains = {kept: last.counters[kept] - first.counters[kept] for kept in slots}
        if gains[slot] <= 0 or min(gains.values()) < 0 or (first.flags ^ last.flags) & live:
            return False
        growing = {kept for kept, gain in gains.items() if gain}
        advanced = tuple(value + _MANY_CYCLES * gains.get(kept, 0) for kept, value in enumerate(first.counters))
        counters = advanced
        for at, after in pairwise(cycle):
            moves = [move for move in machine.moves(at.step, at.flags, counters) if move[0] == after.edge]
            if not moves or not (isinstance(self.steps[at.step], Throw) or self._stays_open(at, after.edge, growing)):
                return False
            counters = moves[0][3]
        return all(counters[kept] - advanced[kept] >= gain for kept, gain in gains.items())

    def _stays_open(self, at: SearchNode, edge: int, growing: Collection[int]) -> bool:
        program = self.coverage.program

        def of_counter(name: str) -> Interval:
            value = at.counters[program.slots[name]]
            return Interval(value, math.inf if program.slots[name] in growing else value)

        def known(leaf: e.Expr) -> e.Expr:
            if isinstance(leaf, e.Count) and program.slots[leaf.name] not in growing:
                return e.Number(at.counters[program.slots[leaf.name]])
            return e.Number(int(bool(at.flags & program.flags[leaf.name]))) if isinstance(leaf, e.Flag) else leaf

        return interval(e.substitute(self.flow.guards[at.step][edge], known), of_counter) == YES
