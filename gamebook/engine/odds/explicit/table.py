"""The Markov decision process of a book, as a table of numbered states with their successors."""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import cache
from operator import itemgetter
from typing import Any

from gamebook.engine.machine import Machine, MachineState, Move, fault_at
from gamebook.engine.odds.contract import Reader
from gamebook.engine.odds.limits import no_bound, too_big, too_wide
from gamebook.engine.static.dataflow import Dataflow
from gamebook.engine.static.formulas import Counters, Formula
from gamebook.rules.steps import AnyStep, Contest, Decide, Stop, Throw, is_arrival

# Bytes, with what solving and following them will take.
_STATE, _COUNTER, _MOVE, _FRACTION = 600, 8, 40, 300
_FIRST_CHECK = 20_000  # states, before it looks for a counter with no bound
_Check = Callable[["Table"], list[int]]


class Table:
    """Steps with one move are run through, so a state here is at an entry, a stop, some dice or a real decision.

    `states`, `exits` and `chances` are indexed by state number; `chances` is None where the best reader decides.
    `divergent` is asked now and then for the counters that would make the table grow for ever.
    """

    def __init__(
        self, flow: Dataflow, reader: Reader, memory_bytes: int, exact: bool, most_states: int | None, divergent: _Check
    ) -> None:
        self._divergent = divergent
        self.flow, self.reader, self.memory_bytes, self.most_states = flow, reader, memory_bytes, most_states
        self.machine, self.steps = Machine(flow), flow.program.steps
        self.number: type[Any] = Fraction if exact else float
        self.states: list[MachineState] = []
        self.exits: list[tuple[int, ...]] = []
        self.chances: list[tuple[Any, ...] | None] = []
        self._numbers: dict[MachineState, int] = {}
        self._state_bytes = _STATE + _COUNTER * len(flow.program.slots) + len(flow.program.flags) // 8
        self._state_bytes += _FRACTION * exact
        self._moves_held = 0
        self._halts = [is_arrival(step) or isinstance(step, Stop | Throw | Contest) for step in self.steps]
        self._projection = cache(self._live_counters)
        self._lead = cache(self._compiled_lead)
        self._known_chances: dict[tuple[int, Any], tuple[Any, ...]] = {}
        self._ranks = {
            index: [option.rank for option in step.options]
            for index, step in enumerate(self.steps)
            if reader == "random" and isinstance(step, Decide)
        }
        self.moves = self._random_moves if reader == "random" else self.machine.moves

    def add(self, starts: Iterable[MachineState]) -> list[int]:
        """Add all that `starts` can reach, and return their numbers. On LimitError or a fault, nothing is added."""
        size, moves_held = len(self.states), self._moves_held
        try:
            numbers = [self._state_after((0, *start)) for start in starts]
            self._expand()
        except BaseException:
            for machine_state in self.states[size:]:
                self._numbers.pop(machine_state, None)
            del self.states[size:], self.exits[size:], self.chances[size:]
            self._moves_held = moves_held
            raise
        return numbers

    def follow(self, policy: Callable[[MachineState], int]) -> None:
        """From now on, take only the exit that `policy` gives at each decision."""
        machine = self.machine

        def moves(index: int, flags: int, counters: Counters) -> list[Move]:
            found = machine.moves(index, flags, counters)
            if len(found) == 1 or not isinstance(self.steps[index], Decide):
                return found
            edge = policy(machine.canonical(index, flags, counters))
            return [move for move in found if move[0] == edge]

        self.moves = moves

    def step(self, state: int) -> AnyStep:
        return self.steps[self.states[state][0]]

    def row(self, state: int) -> dict[int, Any]:
        """The chance of each next state, where the best reader has no say."""
        row: dict[int, Any] = {}
        for after, chance in zip(self.exits[state], self.chances[state] or (), strict=True):
            row[after] = row[after] + chance if after in row else chance
        return row

    def run_through(self, move: Move) -> Iterator[tuple[int, Move]]:
        """The steps between a move and the next state, each with its one move."""
        while not self._halts[index := move[1]] and len(moves := self.moves(*move[1:])) == 1:
            move = moves[0]
            yield index, move

    def _expand(self) -> None:
        states, exits, state_after = self.states, self.exits, self._state_after
        next_check = 2 * len(states) + _FIRST_CHECK
        while len(exits) < len(states):
            machine_state = states[len(exits)]
            if isinstance(step := self.steps[machine_state[0]], Throw):
                self._check_room(step, machine_state)
            moves = self.moves(*machine_state)
            self.chances.append(self._chances(machine_state, moves))
            exits.append(tuple([state_after(move) for move in moves]))
            self._moves_held += len(moves)
            is_full = len(states) * self._state_bytes + self._moves_held * _MOVE > self.memory_bytes
            is_full |= self.most_states is not None and len(states) > self.most_states
            if is_full or len(states) > next_check:
                if slots := self._divergent(self):
                    raise no_bound(self.flow, self.reader, slots)
                if is_full:
                    raise too_big(self.flow, self.reader, states, self.memory_bytes)
                next_check *= 3

    def _check_room(self, throw: Throw, machine_state: MachineState) -> None:
        """Before the totals are listed: each takes a state, and a fraction as long as the number of ways to throw."""
        sides = int(self.flow.formulas.compile(throw.sides)(*machine_state[1:]))
        totals, fraction = throw.count * (sides - 1), _FRACTION + throw.count * sides.bit_length() // 4
        if totals * (self._state_bytes + fraction) > self.memory_bytes:
            raise too_wide(self.flow, self.reader, throw, sides, self.memory_bytes)
        if self.most_states is not None and totals > max(self.most_states, _FIRST_CHECK):
            raise too_big(self.flow, self.reader, self.states, self.memory_bytes)

    def _state_after(self, move: Move) -> int:
        halts, moves_from = self._halts, self.moves
        _, index, flags, counters = move
        while not halts[index] and len(moves := moves_from(index, flags, counters)) == 1:
            _, index, flags, counters = moves[0]
        live = self.flow.live[index]
        machine_state = index, flags & live, self._projection(index)((*counters, 0))
        state = self._numbers.setdefault(machine_state, len(self.states))
        if state == len(self.states):
            self.states.append(machine_state)
        return state

    def _live_counters(self, index: int) -> Callable[[Counters], Counters]:
        """Picks the live counters, and for each dead one the 0 that is put after them all."""
        live, size = self.flow.formulas.slots_in(self.flow.live[index]), len(self.flow.program.slots)
        if size < 2:
            return itemgetter(slice(0, size) if live else slice(1, 2))
        return itemgetter(*[slot if slot in live else size for slot in range(size)])

    def _random_moves(self, index: int, flags: int, counters: Counters) -> list[Move]:
        moves = self.machine.moves(index, flags, counters)
        if len(moves) > 1 and (ranks := self._ranks.get(index)):
            least = min([ranks[move[0]] for move in moves])
            return [move for move in moves if ranks[move[0]] == least]
        return moves

    def _chances(self, machine_state: MachineState, moves: list[Move]) -> tuple[Any, ...] | None:
        index, flags, counters = machine_state
        step = self.steps[index]
        if isinstance(step, Decide) and self.reader == "best":
            return None
        if isinstance(step, Stop) and step.outcome == "fault":
            raise fault_at(self.flow.program, step)
        key = index, self._lead(index)(flags, counters) if isinstance(step, Contest) else len(moves)
        if key not in self._known_chances:
            self._known_chances[key] = tuple(map(self.number, self.machine.chances(*machine_state, moves)))
        return self._known_chances[key]

    def _compiled_lead(self, index: int) -> Formula:
        contest = self.steps[index]
        assert isinstance(contest, Contest)
        return self.flow.formulas.compile(contest.lead)
