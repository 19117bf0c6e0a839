"""The solver that spells out every state. It answers any book that is small enough, in floats or in fractions."""

from gamebook.engine.odds.explicit.solver import ExplicitSolver

__all__ = ["ExplicitSolver"]
