"""The chance of coming to a wanted stop from each state, worked out as it is asked for."""

from collections.abc import Callable
from typing import Any

from gamebook.engine.odds.contract import TIE
from gamebook.engine.odds.explicit.policy_iteration import Policy, PolicyIteration
from gamebook.engine.odds.explicit.table import Table
from gamebook.engine.odds.explicit.ties import TieBreaker
from gamebook.rules.steps import Stop
from gamebook.support.graphs import sccs

_DRIFT = 1e-10


class Values:
    """The value function of a table, solved lazily, an SCC at a time in reverse topological order."""

    def __init__(self, table: Table, is_wanted: Callable[[Stop], bool]) -> None:
        self.table, self._is_wanted = table, is_wanted
        self._zero, self._one = table.number(0), table.number(1)
        self._nearly = self._one - (TIE if table.number is float else 0)
        self._values: dict[int, Any] = {}
        self._untied: dict[int, tuple[list[int], Policy]] = {}
        self._policy: Policy = {}

    def of(self, state: int) -> Any:
        if state not in self._values:
            for scc in sccs([state], self.table.exits.__getitem__, self._values):
                if len(scc) == 1:
                    self._values[scc[0]] = self._single_state(scc[0])
                else:
                    self._solve(scc)
        return self._values[state]

    def best_exit(self, state: int) -> int:
        """The first optimal exit of a decision that does not loop for ever."""
        self.of(state)
        if state in self._untied:
            self._break_ties(*self._untied[state])
        if state in self._policy:
            return self._policy[state]
        return next((edge for edge in self._tied(state) if self.table.exits[state][edge] != state), 0)

    def _single_state(self, state: int) -> Any:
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
        iteration = PolicyIteration(self.table, states, self._values, self.table.number)
        iteration.solve()
        self._values |= {state: iteration.values[state] for state in states}
        self._untied |= dict.fromkeys(iteration.policy, (states, iteration.policy))

    def _tied(self, state: int) -> list[int]:
        options = [self._values[after] for after in self.table.exits[state]]
        enough = max(options) * self._nearly
        return [edge for edge, value in enumerate(options) if value >= enough]

    def _break_ties(self, states: list[int], solved: Policy) -> None:
        policy = TieBreaker(self.table, states, {state: self._tied(state) for state in solved}).solve()
        if policy != solved and self.table.number is float and self._drifts(states, policy):
            policy = solved
        self._policy |= policy
        for state in solved:
            del self._untied[state]

    def _drifts(self, states: list[int], policy: Policy) -> bool:
        """Whether the policy loses value: a loss too small to tell from a tie can add up round a loop."""
        trial = PolicyIteration(self.table, states, self._values, float)
        trial.policy = policy
        trial.evaluate()
        return any(trial.values[state] < self._values[state] * (1 - _DRIFT) for state in states)
