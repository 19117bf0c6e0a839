"""The Markov chain of one hero's plays, once every decision is settled."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cached_property
from typing import Any

from gamebook.engine.machine import MachineState, Move
from gamebook.engine.markov.chains import is_closed, mean_visits, pass_through
from gamebook.engine.markov.linear_systems import SccSystem, system_of
from gamebook.engine.odds.contract import Traffic
from gamebook.engine.odds.explicit.table import Table
from gamebook.model.expressions import exact
from gamebook.rules.steps import Assign, Enter, Stop, Throw
from gamebook.support.graphs import Worklist, reaching, sccs

StateChances = dict[int, Any]  # by state number

_TAIL = 1e-12
_LENGTH_WORK = 2_000_000
_LENGTH_PASSES = 20
_BITS_PER_WORK = 200
_MARGIN = 10


class InducedChain:
    """The absorbing Markov chain that the policy `best_exit` induces on the states reachable from `starts`."""

    def __init__(self, table: Table, starts: Mapping[MachineState, Any], best_exit: Callable[[int], int]) -> None:
        self.table, self._starts, self._best_exit = table, starts, best_exit
        self.first: StateChances = defaultdict(table.number)
        for state, chance in zip(table.add(starts), starts.values(), strict=True):
            self.first[state] += chance
        self.rows: dict[int, StateChances] = {}
        one, pending = table.number(1), list(self.first)
        while pending:
            if (state := pending.pop()) not in self.rows:
                decides = table.chances[state] is None
                self.rows[state] = {table.exits[state][best_exit(state)]: one} if decides else table.row(state)
                pending += self.rows[state]
        self._entries = {state for state in self.rows if isinstance(table.step(state), Enter)}
        self._stops = {state for state, row in self.rows.items() if not row}
        self._work = 0

    def traffic(self, noted: Collection[int]) -> Traffic:
        table = self.table
        visits, endless = mean_visits(self.rows, self.first)
        traffic = Traffic(endless=table.number(endless), longest=self._longest())
        traffic.lengths = self._lengths(visits, traffic.longest)
        watched = table.flow.formulas.slots_in(table.flow.watched)

        def count(index: int, mean: Any, slots: Iterable[int], counters: tuple[Any, ...]) -> None:
            traffic.passes[index] = traffic.passes.get(index, 0) + mean
            for slot in slots:
                spread, value = traffic.values.setdefault((index, slot), {}), exact(counters[slot])
                spread[value] = spread.get(value, 0) + mean

        def follow(index: int, first: Move, mean: Any) -> None:
            for passed, move in ((index, first), *table.run_through(first)):
                if passed in noted:
                    step = table.steps[passed]
                    count(passed, mean, [step.slot] if isinstance(step, Assign | Throw) else [], move[3])

        for start, chance in self._starts.items():
            follow(-1, (0, *start), chance)
        for state in self.rows:
            at, mean = table.states[state], visits.get(state, math.inf)
            if isinstance(step := table.step(state), Enter | Stop):
                count(at[0], mean, watched if isinstance(step, Stop) else [], at[2])
            if noted:
                moves, chances = table.moves(*at), table.chances[state]
                taken = [(moves[self._best_exit(state)], 1)] if chances is None else zip(moves, chances, strict=True)
                for move, chance in taken:
                    follow(at[0], move, mean * chance)
        return traffic

    def advance(self, entering: StateChances | None) -> tuple[StateChances, StateChances]:
        """The chances of the states that next enter a section, and of those that stop first. None is the start."""
        mass: StateChances = defaultdict(int, self.first if entering is None else {})
        for state, chance in (entering or {}).items():
            mass[self.table.exits[state][0]] += chance
        ordered, numbers = self._inner_sccs
        pending = Worklist(int, [numbers[state] for state in mass if state in numbers])
        for number in pending:
            scc, system = ordered[number]
            if system and is_closed(self.rows, scc):
                continue
            pass_through(self.rows, scc, system, mass)
            self._work += len(scc)
            for state in scc:
                for after in self.rows[state]:
                    if (later := numbers.get(after, number)) != number:
                        pending.add(later)
        return {s: c for s, c in mass.items() if s in self._entries}, {s: mass[s] for s in mass if s in self._stops}

    @cached_property
    def _inner_sccs(self) -> tuple[list[tuple[list[int], SccSystem | None]], dict[int, int]]:
        """The SCCs between section entries, in topological order, and the number of each state's SCC."""
        ends = self._entries | self._stops
        ordered = list(sccs(self.rows, self.rows.__getitem__, ends))[::-1]
        numbers = {state: number for number, scc in enumerate(ordered) for state in scc}
        return [(scc, system_of(self.rows, scc)) for scc in ordered], numbers

    @cached_property
    def _can_stop(self) -> set[int]:
        return set(reaching(self.rows, self._stops))

    def _longest(self) -> int | None:
        ahead: dict[int, int] = {}
        for scc in sccs(self.first, self.rows.__getitem__, self.rows.keys() - self._can_stop):
            enters = not self._entries.isdisjoint(scc)
            if enters and system_of(self.rows, scc):
                return None
            most = max((ahead[after] for state in scc for after in self.rows[state] if after in ahead), default=0)
            ahead.update(dict.fromkeys(scc, most + enters))
        return max((ahead[state] for state in self.first if state in ahead), default=None)

    def _lengths(self, visits: StateChances, longest: int | None) -> dict[int, Any] | None:
        """The chance of each length of play, or None if too costly. An infinite tail is cut once negligible."""
        lengths, length, entering = {}, 0, None
        stopping = sum(visits[state] for state in self._stops)
        self._work, budget = 0, _LENGTH_WORK + _LENGTH_PASSES * len(self.rows)
        if (mean := sum(visits[state] for state in self._entries & self._can_stop)) > budget:
            return None
        while self._work < budget:
            entering, stopped = self.advance(entering)
            if chance := sum(stopped.values()):
                lengths[length] = chance
            entering = {state: chance for state, chance in entering.items() if state in self._can_stop}
            going = sum(entering.values())
            if not entering or (longest is None and going <= _TAIL * stopping):
                return lengths
            bits = 0 if isinstance(going, float) else going.denominator.bit_length()
            self._work += (len(entering) + 5) * (1 + bits // _BITS_PER_WORK)
            length += 1
            if _MARGIN * self._work > budget and self._work * mean > _MARGIN * budget * length:
                break  # at this rate, even a play of mean length is far beyond the budget
        return None
