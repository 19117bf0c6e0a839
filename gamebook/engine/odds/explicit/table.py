"""Every state at which something can go more than one way, numbered, with the ways on from each."""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import cache
from operator import itemgetter
from typing import Any

from gamebook.engine.machine import Machine, MachineState, Move, fault_at
from gamebook.engine.odds.contract import Reader
from gamebook.engine.odds.explicit.divergent_counters import divergent_counters
from gamebook.engine.odds.limits import no_bound, too_big
from gamebook.engine.static.dataflow import Dataflow
from gamebook.engine.static.formulas import Counters, Formula
from gamebook.rules.steps import Contest, Decide, Enter, Step, Stop, Throw

# Bytes, with what solving and following them will take.
_STATE, _COUNTER, _MOVE, _FRACTION = 600, 8, 40, 300
_FIRST_LOOK = 20_000  # states, before it looks for a counter with no bound


class Table:
    """Steps with one move are run through, so a state here is at an entry, a stop, some dice or a real decision.

    `chances` goes with `exits`, and is None where the best reader decides.
    """

    def __init__(self, flow: Dataflow, reader: Reader, memory_bytes: int, exact: bool, most_states: int | None) -> None:
        self.flow, self.reader, self.memory_bytes, self.most_states = flow, reader, memory_bytes, most_states
        self.machine, self.steps = Machine(flow), flow.program.steps
        self.number: type[Any] = Fraction if exact else float
        self.places: list[MachineState] = []
        self.exits: list[tuple[int, ...]] = []
        self.chances: list[tuple[Any, ...] | None] = []
        self._numbers: dict[MachineState, int] = {}
        self._state_bytes = _STATE + _COUNTER * len(flow.program.slots) + len(flow.program.flags) // 8
        self._state_bytes += _FRACTION * exact
        self._moves_held = 0
        self._halts = [isinstance(step, Enter | Stop | Throw | Contest) for step in self.steps]
        self._keeper = cache(self._live_counters)
        self._lead = cache(self._compiled_lead)
        self._known_chances: dict[tuple[int, Any], tuple[Any, ...]] = {}
        self._ranks = {
            index: [option.rank for option in step.options]
            for index, step in enumerate(self.steps)
            if reader == "random" and isinstance(step, Decide)
        }
        self.moves = self._random_moves if reader == "random" else self.machine.moves

    def add(self, places: Iterable[MachineState]) -> list[int]:
        """The states that these places come to. They, and all that can follow them, are now in the table."""
        size, moves_held = len(self.places), self._moves_held
        try:
            states = [self._state_after((0, *place)) for place in places]
            self._spell_out()
        except BaseException:
            for place in self.places[size:]:
                self._numbers.pop(place, None)
            del self.places[size:], self.exits[size:], self.chances[size:]
            self._moves_held = moves_held
            raise
        return states

    def step(self, state: int) -> Step:
        return self.steps[self.places[state][0]]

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

    def _spell_out(self) -> None:
        places, exits, state_after = self.places, self.exits, self._state_after
        next_look = 2 * len(places) + _FIRST_LOOK
        while len(exits) < len(places):
            place = places[len(exits)]
            moves = self.moves(*place)
            self.chances.append(self._chances(place, moves))
            exits.append(tuple([state_after(move) for move in moves]))
            self._moves_held += len(moves)
            is_full = len(places) * self._state_bytes + self._moves_held * _MOVE > self.memory_bytes
            is_full |= self.most_states is not None and len(places) > self.most_states
            if is_full or len(places) > next_look:
                if slots := divergent_counters(self):
                    raise no_bound(self.flow, self.reader, slots)
                if is_full:
                    raise too_big(self.flow, self.reader, places, self.memory_bytes)
                next_look *= 3

    def _state_after(self, move: Move) -> int:
        halts, moves_from = self._halts, self.moves
        _, index, flags, counters = move
        while not halts[index] and len(moves := moves_from(index, flags, counters)) == 1:
            _, index, flags, counters = moves[0]
        live = self.flow.live[index]
        place = index, flags & live, self._keeper(index)((*counters, 0))
        state = self._numbers.setdefault(place, len(self.places))
        if state == len(self.places):
            self.places.append(place)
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

    def _chances(self, place: MachineState, moves: list[Move]) -> tuple[Any, ...] | None:
        index, flags, counters = place
        step = self.steps[index]
        if isinstance(step, Decide) and self.reader == "best":
            return None
        if isinstance(step, Stop) and step.outcome == "fault":
            raise fault_at(self.flow.program, step)
        key = index, self._lead(index)(flags, counters) if isinstance(step, Contest) else len(moves)
        if key not in self._known_chances:
            self._known_chances[key] = tuple(map(self.number, self.machine.chances(*place, moves)))
        return self._known_chances[key]

    def _compiled_lead(self, index: int) -> Formula:
        contest = self.steps[index]
        assert isinstance(contest, Contest)
        return self.flow.formulas.compile(contest.lead)
