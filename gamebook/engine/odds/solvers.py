"""Picks the solver that suits a book, and turns to the explicit one for whatever the grid cannot do."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import TypeVar

from gamebook.engine.machine import MachineState
from gamebook.engine.odds.contract import Chance, Hero, Occupancy, Reader, Solution, Solver, Traffic
from gamebook.engine.odds.explicit import ExplicitSolver
from gamebook.engine.odds.grid.layout import Layout, OutgrownError, UnsuitedError
from gamebook.engine.odds.limits import NoBoundError
from gamebook.engine.static.dataflow import Dataflow
from gamebook.support.errors import LimitError

Answer = TypeVar("Answer")
# The grid takes as long to load as this many states take to enumerate.
_FEW_STATES = 30_000


def solver_for(flow: Dataflow, reader: Reader, memory_bytes: int, exact: bool = False) -> Solver:
    return ExplicitSolver(flow, reader, memory_bytes, exact) if exact else _Portfolio(flow, reader, memory_bytes)


class _Portfolio:
    """Tries in turn: the explicit solver briefly, if the book may be small; the grid; the explicit solver in full."""

    def __init__(self, flow: Dataflow, reader: Reader, memory_bytes: int) -> None:
        self._layout, self._reader, self._memory = Layout(flow), reader, memory_bytes
        self._explicit = partial(ExplicitSolver, flow, reader, memory_bytes)
        is_small = self._layout.cells * len(flow.order) < 10 * _FEW_STATES
        self._brief = self._explicit(most_states=_FEW_STATES) if is_small else None

    def groups(self, heroes: Sequence[Hero]) -> list[list[Hero]]:
        return (self._brief or self._grid).groups(heroes)

    def wins(self, heroes: Sequence[Hero]) -> Sequence[Chance]:
        return self.ask(lambda solver: solver.wins(heroes))

    def solve(self, hero: Hero) -> Solution:
        return _PortfolioSolution(self, hero)

    def ask(self, question: Callable[[Solver], Answer]) -> Answer:
        if self._brief:
            try:
                return question(self._brief)
            except NoBoundError:
                raise
            except LimitError:
                self._brief = None
        try:
            return question(self._grid)
        except OutgrownError:  # a sample of the states is enough to lay the blame
            fallback = self._explicit(most_states=4 * _FEW_STATES)
        except UnsuitedError:
            fallback = self._full
        return question(fallback)

    @cached_property
    def _grid(self) -> Solver:
        from gamebook.engine.odds.grid.solver import GridSolver

        return GridSolver(self._layout, self._reader, self._memory)

    @cached_property
    def _full(self) -> ExplicitSolver:
        return self._explicit()


class _PortfolioSolution:
    """Solvers may break ties differently, so this keeps to the last that answered. An occupancy keeps to its own."""

    def __init__(self, portfolio: _Portfolio, hero: Hero) -> None:
        self._portfolio, self._hero = portfolio, hero
        self._last: tuple[Solver, Solution] | None = None

    def _ask(self, question: Callable[[Solution], Answer]) -> Answer:
        def put_to(solver: Solver) -> Answer:
            solution = self._last[1] if self._last and self._last[0] is solver else solver.solve(self._hero)
            answer, self._last = question(solution), (solver, solution)
            return answer

        if self._last and isinstance(self._last[0], ExplicitSolver):
            with suppress(LimitError):
                return question(self._last[1])
        return self._portfolio.ask(put_to)

    @cached_property
    def win(self) -> Chance:
        return self._portfolio.wins([self._hero])[0]

    def value(self, state: MachineState) -> Chance:
        return self._ask(lambda solution: solution.value(state))

    def choose(self, state: MachineState) -> int:
        return self._ask(lambda solution: solution.choose(state))

    def traffic(self, noted: Collection[int] = ()) -> Traffic:
        return self._ask(lambda solution: solution.traffic(noted))

    def section_values(self) -> dict[str, Chance]:
        return self._ask(lambda solution: solution.section_values())

    def onward(self, occupancy: Occupancy | None) -> tuple[dict[str, Occupancy], Chance]:
        def step(solution: Solution, own: Occupancy | None) -> tuple[dict[str, Occupancy], Chance]:
            entering, won = solution.onward(own)
            return {section: (solution, some) for section, some in entering.items()}, won

        return step(*occupancy) if occupancy else self._ask(lambda solution: step(solution, None))

    def win_from(self, occupancy: Occupancy) -> Chance:
        solution: Solution = occupancy[0]
        return solution.win_from(occupancy[1])
