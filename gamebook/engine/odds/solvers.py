"""Picks the solver that suits a book."""

from gamebook.engine.flow import Flow
from gamebook.engine.odds.contract import Reader, Solver
from gamebook.engine.odds.explicit import ExplicitSolver


def solver_for(flow: Flow, reader: Reader, memory_bytes: int, exact: bool = False) -> Solver:
    return ExplicitSolver(flow, reader, memory_bytes, exact)
