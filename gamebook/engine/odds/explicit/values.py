"""The chance of coming to a wanted stop from each state, worked out as it is asked for."""

from collections.abc import Callable
from typing import Any

from gamebook.engine.chains import mean_payoffs, strong_parts
from gamebook.engine.odds.contract import TIE
from gamebook.engine.odds.explicit.table import Table
from gamebook.engine.odds.explicit.ties import ways_out
from gamebook.rules.steps import Stop

Policy = dict[int, int]  # for each state at a decision, which of its exits to take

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
            for part in strong_parts([state], self.table.exits.__getitem__, self._values):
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

    def _solve(self, part: list[int]) -> None:
        """Policy iteration from below. A way is changed only for a better one, so a free loop never looks good."""
        self._values.update(dict.fromkeys(part, self._zero))
        policy = {state: 0 for state in part if self.table.chances[state] is None}
        tried = set()
        try:
            self._improve(part, policy)
            while (trial := tuple(policy.values())) not in tried:
                tried.add(trial)
                self._evaluate(part, policy)
                self._improve(part, policy)
        except BaseException:
            for state in part:
                del self._values[state]
            raise
        self._untied.update(dict.fromkeys(policy, (part, policy)))

    def _evaluate(self, part: list[int], policy: Policy) -> None:
        table, values = self.table, self._values
        rows = {s: {table.exits[s][policy[s]]: self._one} if s in policy else table.row(s) for s in part}
        mean_payoffs(rows, values, self._zero)
        values.update({state: self._one for state in part if values[state] > 1})

    def _improve(self, part: list[int], policy: Policy) -> None:
        """There and back, using each gain at once, so that news of a better way travels far."""
        values, exits = self._values, self.table.exits
        for sweep in (part, reversed(part)) if policy else ():
            changed = False
            for state in sweep:
                if state in policy:
                    worths = [values[after] for after in exits[state]]
                    if max(worths) * self._nearly > worths[policy[state]]:
                        policy[state], changed = worths.index(max(worths)), True
                    values[state] = worths[policy[state]]
                elif changed or not values[state]:
                    values[state] = self._alone(state)

    def _tied(self, state: int) -> list[int]:
        worths = [self._values[after] for after in self.table.exits[state]]
        enough = max(worths) * self._nearly
        return [way for way, worth in enumerate(worths) if worth >= enough]

    def _break_ties(self, part: list[int], solved: Policy) -> None:
        policy = ways_out(self.table, part, {state: self._tied(state) for state in solved})
        if policy != solved and self.table.number is float:
            # A loss that is too small to tell from a tie can add up, lap after lap.
            best = {state: self._values[state] for state in part}
            self._evaluate(part, policy)
            if any(self._values[state] < value * (1 - _DRIFT) for state, value in best.items()):
                policy = solved
            self._values.update(best)
        self._policy.update(policy)
        for state in solved:
            del self._untied[state]
