"""Counts the work that a search may still do."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from gamebook.engine.machine import Move

_MANY_MOVES = 100


class BudgetExhausted(Exception):
    """The budget ran out before the question was settled."""


@dataclass
class Budget:
    """Work that may still be done. It is counted in states, not seconds, so that answers are repeatable."""

    left: int

    def spend(self, work: int = 1) -> None:
        self.left -= work
        if self.left < 0:
            raise BudgetExhausted

    def paying_for(self, moves: list[Move]) -> list[Move]:
        """Return the moves, after charging extra if there are many, as from a throw with thousands of totals."""
        if len(moves) > _MANY_MOVES:
            self.spend(len(moves) // 16)
        return moves

    @contextmanager
    def attempt(self, most: int) -> Iterator["Budget"]:
        """A sub-budget of at most `most`, charged to this one. If it runs out, the block ends without an error."""
        part = Budget(allowed := min(most, self.left))
        with suppress(BudgetExhausted):
            yield part
        self.left -= allowed - part.left
