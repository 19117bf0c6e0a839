"""The explicit-state solver: it enumerates a Markov decision process and solves it, in floats or in fractions."""

from gamebook.engine.odds.explicit.solver import ExplicitSolver

__all__ = ["ExplicitSolver"]
