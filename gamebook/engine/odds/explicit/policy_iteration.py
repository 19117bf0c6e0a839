"""Policy iteration (Howard, 1960): the maximal chance of reaching a goal, in one SCC of a Markov decision process."""

from decimal import Context, Decimal, localcontext
from typing import Any

from gamebook.engine.markov.chains import mean_payoffs
from gamebook.engine.odds.contract import TIE
from gamebook.engine.odds.explicit.table import Table

Policy = dict[int, int]  # for each state at a decision, which of its exits to take

_FINE_DIGITS = 120
_FINE_TIE = Decimal("1e-100")


class PolicyIteration:
    """`solve` sets `policy` and `values` for the `states`, from the `known` values of their exits, as `number`s."""

    def __init__(self, table: Table, states: list[int], known: dict[int, Any], number: type[Any]) -> None:
        self.table, self.states, self._known, self._number = table, states, known, number
        self.policy: Policy = {state: 0 for state in states if table.chances[state] is None}
        self.values = {after: number(known.get(after, 0)) for state in states for after in table.exits[state]}
        self._nearly = 1 - (TIE if number is float else _FINE_TIE if number is Decimal else 0)
        self._dice = {state: self._row(state) for state in states if state not in self.policy}

    def solve(self) -> None:
        self._iterate()
        if self._number is float and self._has_doubtful_tie():
            # A gain that is too small for floats can still add up over very many iterations of a loop.
            with localcontext(Context(prec=_FINE_DIGITS)):
                fine = PolicyIteration(self.table, self.states, self._known, Decimal)
                fine.policy = self.policy
                fine.evaluate()
                fine._iterate(is_evaluated=True)
            self.values |= {state: float(fine.values[state]) for state in self.states}

    def evaluate(self) -> None:
        """Policy evaluation: set `values` to the exact solution under `policy`."""
        exits, one = self.table.exits, self._number(1)
        rows = self._dice | {state: {exits[state][edge]: one} for state, edge in self.policy.items()}
        mean_payoffs(rows, self.values, self._number(0))
        self.values |= {state: one for state in self.states if self.values[state] > 1}

    def _iterate(self, is_evaluated: bool = False) -> None:
        """Converge from below. An exit is changed only for a better one, so a free loop never looks good."""
        tried = {tuple(self.policy.values())} if is_evaluated else set()
        self._improve()
        while (trial := tuple(self.policy.values())) not in tried:
            tried.add(trial)
            self.evaluate()
            self._improve()

    def _improve(self) -> None:
        """Policy improvement, by a Gauss-Seidel sweep each way, so that one gain propagates far."""
        values, exits, policy = self.values, self.table.exits, self.policy
        changed = False
        for state in (*self.states, *reversed(self.states)) if policy else ():
            if state in policy:
                options = [values[after] for after in exits[state]]
                if max(options) * self._nearly > options[policy[state]]:
                    policy[state], changed = options.index(max(options)), True
                values[state] = options[policy[state]]
            elif changed or not values[state]:
                values[state] = sum([chance * values[after] for after, chance in self._dice[state].items()])

    def _has_doubtful_tie(self) -> bool:
        values, exits, inside = self.values, self.table.exits, set(self.states)
        most = max(value for state, value in values.items() if state not in inside) if len(values) > len(inside) else 0
        return any(len(row) > 1 for row in self._dice.values()) and any(
            after != exits[state][edge] and after in inside and values[after] >= values[state] * self._nearly
            for state, edge in self.policy.items()
            if values[state] < most * self._nearly
            for after in exits[state]
        )

    def _row(self, state: int) -> dict[int, Any]:
        row = self.table.row(state)
        if self._number is not Decimal:
            return row
        total = sum(map(Decimal, row.values()))
        return {after: Decimal(chance) / total for after, chance in row.items()}
