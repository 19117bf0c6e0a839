"""The chance of coming to a wanted stop from each state, worked out as it is asked for."""

from collections.abc import Callable
from typing import Any

from gamebook.engine.odds.contract import TIE
from gamebook.engine.odds.explicit.policy_iteration import Policy, PolicyIteration
from gamebook.engine.odds.explicit.table import Table
from gamebook.engine.odds.explicit.ties import ways_out
from gamebook.rules.steps import Stop
from gamebook.support.graphs import sccs

_DRIFT = 1e-10


class Values:
    def __init__(self, table: Table, is_wanted: Callable[[Stop], bool]) -> None:
        self.table, self._is_wanted = table, is_wanted
        self._zero, self._one = table.number(0), table.number(1)
        self._nearly = self._one - (TIE if table.number is float else 0)
        self._values: dict[int, Any] = {}
        self._untied: dict[int, tuple[list[int], Policy]] = {}
        self._policy: Policy = {}

    def of(self, state: int) -> Any:
        if state not in self._values:
            for part in sccs([state], self.table.exits.__getitem__, self._values):
                if len(part) == 1:
                    self._values[part[0]] = self._alone(part[0])
                else:
                    self._solve(part)
        return self._values[state]

    def best_exit(self, state: int) -> int:
        """The first of the best that does not go round for ever."""
        self.of(state)
        if state in self._untied:
            self._break_ties(*self._untied[state])
        if state in self._policy:
            return self._policy[state]
        return next((way for way in self._tied(state) if self.table.exits[state][way] != state), 0)

    def _alone(self, state: int) -> Any:
        values, exits, chances = self._values, self.table.exits[state], self.table.chances[state]
        if chances is None:
            return max([values[after] for after in exits if after != state], default=self._zero)
        if not exits:
            stop = self.table.step(state)
            return self._one if isinstance(stop, Stop) and self._is_wanted(stop) else self._zero
        # Dividing by the chance of moving solves a loop of one state, and keeps a sure win at exactly 1.
        total = moving = self._zero
        for after, chance in zip(exits, chances, strict=True):
            if after != state:
                total += chance * values[after]
                moving += chance
        return total / moving if total else total

    def _solve(self, states: list[int]) -> None:
        part = PolicyIteration(self.table, states, self._values, self.table.number)
        part.solve()
        self._values |= {state: part.values[state] for state in states}
        self._untied |= dict.fromkeys(part.policy, (states, part.policy))

    def _tied(self, state: int) -> list[int]:
        worths = [self._values[after] for after in self.table.exits[state]]
        enough = max(worths) * self._nearly
        return [way for way, worth in enumerate(worths) if worth >= enough]

    def _break_ties(self, states: list[int], solved: Policy) -> None:
        policy = ways_out(self.table, states, {state: self._tied(state) for state in solved})
        if policy != solved and self.table.number is float and self._drifts(states, policy):
            policy = solved
        self._policy |= policy
        for state in solved:
            del self._untied[state]

    def _drifts(self, states: list[int], policy: Policy) -> bool:
        """A loss that is too small to tell from a tie can add up, lap after lap."""
        trial = PolicyIteration(self.table, states, self._values, float)
        trial.policy = policy
        trial.evaluate()
        return any(trial.values[state] < self._values[state] * (1 - _DRIFT) for state in states)
