"""The linear equations of one transient SCC of a Markov chain."""

import math
from collections.abc import Callable, Mapping
from decimal import Decimal
from functools import cached_property
from heapq import heapify, heappop, heappush
from typing import Any

from gamebook.support.errors import LimitError, Problem

Amounts = dict[Any, Any]

_BIG = 300
# LU loses about as many digits as the mean stay in the loop has.
_LONGEST_STAY = 1e5
_SMALLEST = 1e-140  # the product of two such chances is still a float


def system_of(rows: Mapping[Any, Mapping[Any, Any]], scc: list[Any]) -> "SccSystem | None":
    """The SCC's equations, or None for a lone state that does not lead to itself."""
    return SccSystem(rows, scc) if len(scc) > 1 or scc[0] in rows.get(scc[0], ()) else None


class SccSystem:
    """Solves (I - Q) x = b, and its transpose, for an SCC that has an exit: by state elimination, or by LU if big.

    Floats keep their relative precision, however small. An amount may be a NumPy array, to solve for many at once.
    Raises LimitError if a result overflows a float.
    """

    def __init__(self, rows: Mapping[Any, Mapping[Any, Any]], scc: list[Any]) -> None:
        self.rows, self.scc = rows, scc

    def payoffs(self, direct: Amounts) -> Amounts:
        """Each state's mean payoff, given what it gets by leaving the loop at once."""
        if self._factors is not None:
            return self._solved(direct, "N")
        if self._eliminated is None:
            return self._in_decimals(SccSystem.payoffs, direct)
        found = dict(direct)
        for state, leaving, _, sources in self._eliminated:
            found[state] /= leaving
            for source, share in sources:
                found[source] += share * found[state]
        for state, _, row, _ in reversed(self._eliminated):
            found[state] += sum([share * found[after] for after, share in row])
        return found

    def visits(self, inflow: Amounts) -> Amounts:
        """The mean visits to each state, given what comes to each from outside."""
        if self._factors is not None:
            return self._solved(inflow, "T")
        if self._eliminated is None:
            return self._in_decimals(SccSystem.visits, inflow)
        found = dict(inflow)
        for state, _, row, _ in self._eliminated:
            for after, share in row:
                found[after] += share * found[state]
        for state, leaving, _, sources in reversed(self._eliminated):
            found[state] = (found[state] + sum([share * found[source] for source, share in sources])) / leaving
        return found

    @cached_property
    def _eliminated(self) -> list[tuple[Any, Any, list[tuple[Any, Any]], list[tuple[Any, Any]]]] | None:
        """Each state in order of elimination, with its chance of moving, its row and its column; None on underflow.

        The chance of moving is a sum, never 1 less something, so nothing cancels (Grassmann, Taksar and Heyman, 1985).
        """
        outside = len(self.scc)
        numbers = {state: number for number, state in enumerate(self.scc)}
        rows: list[Amounts] = [{} for _ in self.scc]
        sources: list[set[int]] = [set() for _ in range(outside + 1)]
        for number, state in enumerate(self.scc):
            for after, chance in self.rows[state].items():
                if (other := numbers.get(after, outside)) != number:
                    rows[number][other] = rows[number].get(other, 0) + chance
                    sources[other].add(number)
        queue = [(len(rows[number]) * len(sources[number]), number) for number in range(outside)]
        heapify(queue)
        eliminated = []
        while queue:
            queued_cost, number = heappop(queue)
            if (cost := len(rows[number]) * len(sources[number])) > queued_cost:
                heappush(queue, (cost, number))
                continue
            chances = [*rows[number].values(), *(rows[source][number] for source in sources[number])]
            if isinstance(least := min(chances), float) and least < _SMALLEST:
                return None
            leaving = sum(rows[number].values())
            row = [(other, chance / leaving) for other, chance in rows[number].items()]
            column = [(source, rows[source].pop(number)) for source in sources[number]]
            for other, share in row:
                sources[other].discard(number)
                for source, weight in column:
                    if source != other:
                        rows[source][other] = rows[source].get(other, 0) + weight * share
                        sources[other].add(source)
            named = ([(self.scc[n], share) for n, share in line if n != outside] for line in (row, column))
            eliminated.append((self.scc[number], leaving, next(named), next(named)))
        return eliminated

    @cached_property
    def _factors(self) -> Any:
        """SciPy's LU factors, for a big loop in floats where they are precise enough."""
        if len(self.scc) < _BIG or not any(isinstance(c, float) for s in self.scc for c in self.rows[s].values()):
            return None
        import numpy as np
        from scipy.sparse import csc_array, identity
        from scipy.sparse.linalg import splu

        size, numbers = len(self.scc), {state: number for number, state in enumerate(self.scc)}
        cells = [(c, numbers[s], numbers[a]) for s in self.scc for a, c in self.rows[s].items() if a in numbers]
        chances, sources, targets = zip(*cells, strict=True)
        staying = csc_array((chances, (sources, targets)), shape=(size, size), dtype=float)
        try:
            # With pivots on the diagonal, every other sum is of terms of one sign.
            factors = splu(
                csc_array(identity(size) - staying), "COLAMD", diag_pivot_thresh=0, options={"SymmetricMode": True}
            )
        except RuntimeError:  # the chance of leaving is too small for floats
            return None
        stays = factors.solve(np.ones(size))
        return factors if stays.min() > 0 and stays.max() < _LONGEST_STAY else None

    @cached_property
    def _decimal_system(self) -> "SccSystem":
        return SccSystem({s: {after: Decimal(c) for after, c in self.rows[s].items()} for s in self.scc}, self.scc)

    def _in_decimals(self, solve: Callable[["SccSystem", Amounts], Amounts], amounts: Amounts) -> Amounts:
        """Solve in Decimals, which are slower than floats but do not underflow."""
        import numpy as np

        widen, narrow = np.frompyfunc(Decimal, 1, 1), np.frompyfunc(float, 1, 1)
        solved = solve(self._decimal_system, {state: widen(amount) for state, amount in amounts.items()})
        with np.errstate(over="ignore"):
            found = {state: narrow(amount) for state, amount in solved.items()}
        if any(np.any(amount == math.inf) for amount in found.values()):
            raise LimitError(Problem("a loop has too many laps to count in floats", fix="use odds --exact"))
        return found

    def _solved(self, amounts: Amounts, transposed: str) -> Amounts:
        import numpy as np

        solved = self._factors.solve(np.array([amounts[state] for state in self.scc], dtype=float), transposed)
        return dict(zip(self.scc, solved.tolist(), strict=True))
