"""Beam search over states that each hold a set of inventories, as a BDD, and one value of each counter.

States of equal estimate are taken in topological order, so that all the ways to pick and carry things meet again as one
state. Nothing is picked until a goal is reached, so a last fight gets every bonus that it needs, wherever they lie.
"""

import math
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from functools import cache
from heapq import heappop, heappush
from operator import itemgetter

from gamebook.engine.budget import Budget
from gamebook.engine.flags.moves import SetMachine, SetMove
from gamebook.engine.flags.sets import FlagSet, charge, within_memory
from gamebook.engine.machine import Machine, SearchNode
from gamebook.engine.search.dominance import LESS, ClosedSet
from gamebook.engine.search.heuristic import DistanceHeuristic
from gamebook.engine.search.shortcuts import Shortcuts
from gamebook.engine.static.formulas import Counters
from gamebook.model.book import Counter
from gamebook.model.expressions import Rational
from gamebook.model.statements import Fight
from gamebook.rules.steps import Contest, Throw, is_arrival

_LAPS_OF_A_LOOP = 64


@dataclass(slots=True, eq=False)
class _State:
    """`ways` has each move into it: the earlier state, the edge, and the inventories that took it."""

    step: int
    held: FlagSet
    counters: Counters
    cost: int
    ways: list[tuple["_State", int, FlagSet]]


class BeamSearch:
    """Looks for a cheap play to a goal of the heuristic's query. It may miss the cheapest, or every play.

    It takes the best dice for the hero's stats and in fights. An inventory enters a section only with the best counters
    that it comes with, and at most `width` states enter with each estimate.
    """

    def __init__(self, machine: Machine, heuristic: DistanceHeuristic, budget: Budget, width: int) -> None:
        self.machine, self.flow, self.steps, self.budget = machine, machine.flow, machine.program.steps, budget
        self.query, self.layers, self.sets = heuristic.query, heuristic.layers, heuristic.abstraction.sets
        self.goals = frozenset(self.query.goals).difference(self.query.avoid)
        useful = self.flow.leading_to(self.goals, self.query.avoid)
        self.arrivals = {index for index in useful if is_arrival(self.steps[index])}
        self.closed = ClosedSet(machine, useful)
        self._estimated = {*self.arrivals, *self.goals, *self.query.costs} & self.layers.keys()
        self._shortcuts = Shortcuts(machine, useful, self._estimated | self.arrivals)
        self._set_machine = SetMachine(machine, self.sets)
        self._loop_heads = set(self.arrivals)
        self._live_counters = cache(self._getter)
        self._width, self._passed = width, dict[tuple[int, int], tuple[int, FlagSet]]()
        self._heap: list[tuple[int, bool, int, int]] = []
        self._pending: dict[tuple[int, int], dict[Hashable, _State]] = {}

    def play(self, least: int = 0, most: float = math.inf) -> SearchNode | None:
        """A play that costs at most `most`, or None. Those up to `least` count as equal. Raises BudgetExhausted."""
        self.budget.spend(len(self.steps) // 8)  # for setting up
        with within_memory():
            first = self.machine.first
            self._push(least, _State(first.step, self._set_machine.first, first.counters, 0, []))
            while self._heap and self._heap[0][0] <= most:
                bound, _, _, step = heappop(self._heap)
                for state in self._admitted(bound, step, list(self._pending.pop((bound, step)).values())):
                    if step in self.goals:
                        return self._traced(state)
                    self._expand(bound, state)
        return None

    def _admitted(self, bound: int, step: int, states: list[_State]) -> list[_State]:
        """The states to expand, each cut down to the inventories that are within the bound."""
        if step in self._estimated:
            for state in states:
                self._defer(bound, state)
            states = [state for state in states if state.held != self.sets.none]
        return list(self._best(bound, step, states)) if step in self._loop_heads else states

    def _best(self, bound: int, step: int, states: list[_State]) -> Iterator[_State]:
        count, seen = self._passed.get((bound, step), (0, self.sets.none))
        is_arrival = step in self.arrivals
        for state in sorted(states, key=self._merit, reverse=True):
            if count == self._width * (1 if is_arrival else _LAPS_OF_A_LOOP):
                break
            state.held = self.closed.add_all(step, state.held, state.counters, state.cost)
            self.budget.spend(self.closed.work())
            if is_arrival:
                state.held, seen = seen.imp_strict(state.held), seen | state.held
            if state.held != self.sets.none:
                count += 1
                yield state
        self._passed[bound, step] = count, seen

    def _merit(self, state: _State) -> tuple[Rational, int]:
        """The sum of the counters, less those of which less is better."""
        live, directions = self.flow.live[state.step] & self.machine.tracked, self.closed.directions
        slots = self._live_counters(live)[0]
        return sum([state.counters[slot] * (-1 if directions[slot] == LESS else 1) for slot in slots]), -state.cost

    def _defer(self, bound: int, state: _State) -> None:
        """Move the inventories whose estimate is above the bound to a state of their own."""
        none, layers = self.sets.none, self.layers[state.step]
        within = next((some for rest, some in reversed(layers) if state.cost + rest <= bound), none)
        state.held, others = state.held & within, within.imp_strict(state.held)
        if others != none and layers and (others := others & layers[-1][1]) != none:
            later = (state.cost + rest for rest, some in layers if state.cost + rest > bound and some & others != none)
            self._push(next(later), _State(state.step, others, state.counters, state.cost, list(state.ways)))

    def _expand(self, bound: int, state: _State) -> None:
        step, ranks = state.step, self.flow.ranks
        charge(self.budget, state.held)
        cost = state.cost + self.query.costs.get(step, 0)
        for edge, then, taking, counters in self._moves(state):
            for target in self._shortcuts.targets(then):
                if ranks[target] <= ranks[step]:
                    self._loop_heads.add(target)
                held = self._set_machine.image(step, taking, target)
                self._push(bound, _State(target, held, counters, cost, [(state, edge, taking)]))

    def _moves(self, state: _State) -> list[SetMove]:
        moves = self._set_machine.mover(state.step)(state.held, state.counters)
        self.budget.spend(len(moves) // 4)
        step = self.steps[state.step]
        is_luck = isinstance(step, (Throw, Contest)) and isinstance(step.source, (Fight, Counter))
        return [move for move in moves if move[0] == moves[0][0]] if is_luck else moves

    def _push(self, bound: int, state: _State) -> None:
        step = state.step
        if (alike := self._pending.get((bound, step))) is None:
            alike = self._pending[bound, step] = {}
            heappush(self._heap, (bound, step in self.arrivals, self.flow.ranks[step], step))
        key = self._live_counters(self.flow.live[step] & self.machine.tracked)[1](state.counters), state.cost
        if (known := alike.setdefault(key, state)) is not state:
            known.held |= state.held
            known.ways += state.ways

    def _getter(self, live: int) -> tuple[list[int], Callable[[Counters], Hashable]]:
        slots = self.flow.formulas.slots_in(live)
        return slots, itemgetter(*slots) if slots else len

    def _traced(self, state: _State) -> SearchNode:
        """Works back to the start, with the inventories that can make all the later moves."""
        moves, wanted = [], state.held
        while state.ways:
            for earlier, edge, taking in state.ways:
                if (able := taking & self._set_machine.preimage(earlier.step, wanted)) != self.sets.none:
                    moves.append((edge, state.step))
                    state, wanted = earlier, able
                    break
            else:
                raise AssertionError("every inventory of a state came by one of its ways")
        return self._shortcuts.replayed(reversed(moves))
