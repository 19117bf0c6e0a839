"""Picks the solver that suits a book, and turns to the explicit one for whatever the grid cannot do."""

import gc
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING, TypeVar

from gamebook.engine.machine import MachineState
from gamebook.engine.odds.contract import Chance, Hero, Occupancy, Reader, Solution, Solver, Traffic
from gamebook.engine.odds.explicit import ExplicitSolver
from gamebook.engine.odds.grid.blocks import Segments
from gamebook.engine.odds.grid.layout import Layout, OutgrownError, UnsuitedError
from gamebook.engine.odds.grid.nodes import NodeGraph
from gamebook.engine.odds.limits import NoBoundError, too_many_things
from gamebook.engine.static.dataflow import Dataflow
from gamebook.support.errors import LimitError

if TYPE_CHECKING:  # slow to load
    from gamebook.engine.odds.grid.solver import GridSolver
    from gamebook.engine.odds.symbolic.solver import SymbolicValues

Answer = TypeVar("Answer")
# The grid takes as long to load as this many states take to enumerate.
_FEW_STATES = 30_000
# With so many things competing for room, the grid has too many inventories to list.
_MANY_THINGS = 8
# The bytes that a book's inventories take: when they are few, and when they are past what is quick to list.
_FEW_INVENTORIES, _MANY_INVENTORIES = 4 << 20, 100 << 20
_FEW_DIAGRAMS = 800 << 20  # bytes


def solver_for(flow: Dataflow, reader: Reader, memory_bytes: int, exact: bool = False) -> Solver:
    return ExplicitSolver(flow, reader, memory_bytes, exact) if exact else _Portfolio(flow, reader, memory_bytes)


def set_up_values(solver: Solver, hero: Hero, solution: Solution | None = None) -> Callable[[MachineState], Chance]:
    """The chance of winning from each state that the hero can come to before the first section."""
    diagrams = solver.diagrams(hero) if isinstance(solver, _Portfolio) else None
    return (diagrams or solution or solver.solve(hero)).value


def has_many_things(solver: Solver) -> bool:
    """Whether the book is one that the diagrams are made for."""
    return isinstance(solver, _Portfolio) and solver.has_many_things


def can_follow(solver: Solver, hero: Hero) -> bool:
    """False where only the diagrams cope with the inventories. They give chances, but no plays to follow."""
    if not isinstance(solver, _Portfolio) or not solver.has_many_things or not solver.diagrams(hero):
        return True
    return solver.fits(hero, _FEW_INVENTORIES)


def is_crowded(solver: Solver, hero: Hero) -> bool:
    """Whether the inventories are too many to list quickly, in a book that the diagrams are not made for."""
    return isinstance(solver, _Portfolio) and not solver.has_many_things and not solver.fits(hero, _MANY_INVENTORIES)


def is_proved(solver: Solver) -> bool:
    """False once a chance has come from iterating a loop that may have a very rare way out."""
    return not isinstance(solver, _Portfolio) or solver.is_proved()


def quick_wins(flow: Dataflow, heroes: Sequence[Hero], memory_bytes: int) -> tuple[Sequence[Chance], bool]:
    """The best reader's chances, and whether they are proved. Raises LimitError where that would not be quick."""
    solver = _Portfolio(flow, "best", memory_bytes, is_hasty=True)
    return solver.ask(lambda own: own.wins(heroes)), solver.is_proved()


def diagram_wins(flow: Dataflow, heroes: Sequence[Hero], memory_bytes: int) -> tuple[Sequence[Chance], bool]:
    """As `quick_wins`, but on the diagrams if the book is one that they are made for. That takes longer."""
    solver = _Portfolio(flow, "best", min(memory_bytes, _FEW_DIAGRAMS), is_hasty=True)
    if not solver.has_many_things:
        raise too_many_things(flow, memory_bytes)
    return solver.wins(heroes), solver.is_proved()


class _Portfolio:
    """Tries in turn: the explicit solver briefly, if the book may be small; the grid; the explicit solver in full.

    Where the inventories are many, decision diagrams come first, for the best reader's chance from the set-up.
    """

    def __init__(self, flow: Dataflow, reader: Reader, memory_bytes: int, is_hasty: bool = False) -> None:
        self._layout, self._reader, self._memory, self._is_hasty = Layout(flow), reader, memory_bytes, is_hasty
        self._explicit = partial(ExplicitSolver, flow, reader, memory_bytes)
        is_small = self._layout.cells * len(flow.order) < 10 * _FEW_STATES
        self._brief = self._explicit(most_states=_FEW_STATES) if is_small else None
        things = sum(len(group.members) for group in flow.program.book.groups if group.maximum is not None)
        self._suits_diagrams = reader == "best" and bool(flow.program.slots)
        self.has_many_things = self._suits_diagrams and things >= _MANY_THINGS
        self._last: tuple[Hero, SymbolicValues] | None = None
        self._are_diagrams_proved = True
        self._outgrown = 0  # the most bytes that the inventories are known to need more than

    def is_proved(self) -> bool:
        return self._are_diagrams_proved and ("_grid" not in vars(self) or self._grid.is_proved)

    def groups(self, heroes: Sequence[Hero]) -> list[list[Hero]]:
        if heroes and self._is_symbolic(heroes[0]):
            return [[hero] for hero in heroes]
        return (self._brief or self._grid).groups(heroes)

    def wins(self, heroes: Sequence[Hero]) -> Sequence[Chance]:
        wins = []
        for hero in heroes:
            if not self.diagrams(hero):
                return self.ask(lambda solver: solver.wins(heroes))
            value = set_up_values(self, hero)
            wins.append(min(1.0, sum(float(share) * value(state) for state, share in hero.starts.items())))
            del value  # before the next takes its memory
        return wins

    def diagrams(self, hero: Hero) -> "SymbolicValues | None":
        if self._is_symbolic(hero) and (self._last is None or self._last[0] is not hero):
            from gamebook.engine.odds.symbolic.solver import SymbolicValues

            self._last = None
            gc.collect()  # its caches are cycles
            program = self._layout.flow.program
            fatal = [program.slots[counter.name] for counter in program.book.counters if counter.fatal]
            axis = [*fatal, *self._layout.axes, 0][0]  # every fight changes a fatal counter
            try:
                self._last = hero, SymbolicValues(self._layout.flow, hero.starts, axis, self._memory)
            except UnsuitedError as error:
                if isinstance(error, OutgrownError) and self.has_many_things and not self.fits(hero, _FEW_INVENTORIES):
                    raise too_many_things(self._layout.flow, self._memory) from None
                self._suits_diagrams = False
            if self._last and not self._last[1].is_proved and self._layout.rare:
                if self.fits(hero, _FEW_INVENTORIES):  # the grid solves such a loop as equations
                    self._last, self._suits_diagrams = None, False
                else:
                    self._are_diagrams_proved = False
        return self._last[1] if self._last else None

    def _is_symbolic(self, hero: Hero) -> bool:
        return self._suits_diagrams and (self.has_many_things or not self.fits(hero, _MANY_INVENTORIES))

    def fits(self, hero: Hero, size: int) -> bool:
        """Whether the grid's nodes for this hero take at most so many bytes. They are kept for the grid."""
        if size <= self._outgrown:
            return False
        nodes = self._nodes
        memory, nodes.memory = nodes.memory, min(size, nodes.memory)
        try:
            for step, flags, _ in hero.starts:
                nodes.at(step, flags)
        except UnsuitedError as error:
            self._outgrown = size if isinstance(error, OutgrownError) or self.has_many_things else 0
            return not self._outgrown
        finally:
            nodes.memory = memory
        return True

    def solve(self, hero: Hero) -> Solution:
        return _PortfolioSolution(self, hero)

    def traffic(self, solution: Solution, hero: Hero, noted: Collection[int]) -> Traffic:
        """The grid follows a loop lap by lap. For a slow one, the states that its policy comes to are spelled out."""
        if self._reader == "best" and solution.may_be_slow:
            solver = self._explicit(most_states=4 * _FEW_STATES)
            solver.table.follow(solution.choose)
            with suppress(LimitError):
                return solver.solve(hero).traffic(noted)
        return solution.traffic(noted)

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
            fallback = self._explicit(most_states=2 * _FEW_STATES)
        except UnsuitedError:
            fallback = self._explicit(most_states=4 * _FEW_STATES) if self._is_hasty else self._full
        return question(fallback)

    @cached_property
    def _nodes(self) -> NodeGraph:
        memory = min(self._memory, _MANY_INVENTORIES) if self._is_hasty else self._memory
        return NodeGraph(Segments(self._layout, self._reader), memory)

    @cached_property
    def _grid(self) -> "GridSolver":
        from gamebook.engine.odds.grid.solver import GridSolver

        return GridSolver(self._layout, self._reader, self._memory, self._nodes)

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

    @property
    def may_be_slow(self) -> bool:
        return self._ask(lambda solution: solution.may_be_slow)

    def value(self, state: MachineState) -> Chance:
        return self._ask(lambda solution: solution.value(state))

    def choose(self, state: MachineState) -> int:
        return self._ask(lambda solution: solution.choose(state))

    def traffic(self, noted: Collection[int] = ()) -> Traffic:
        return self._ask(lambda solution: self._portfolio.traffic(solution, self._hero, noted))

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
