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
        """A throw with thousands of totals is more than one state's work."""
        if len(moves) > _MANY_MOVES:
            self.spend(len(moves) // 16)
        return moves

    @contextmanager
    def attempt(self, most: int) -> Iterator["Budget"]:
        """A part of this budget, for something worth a try. If the part runs out, the block ends quietly."""
        part = Budget(allowed := min(most, self.left))
        with suppress(BudgetExhausted):
            yield part
        self.left -= allowed - part.left
