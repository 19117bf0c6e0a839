"""One hero's game, solved, with the means to walk through it."""

from collections.abc import Iterator
from dataclasses import dataclass

from gamebook.analyses.common.result import Caveat
from gamebook.analyses.common.rolled import plain_stats, stats_text, with_typical_hero
from gamebook.engine.compiled import CompiledBook
from gamebook.engine.machine import Machine, MachineState, Move
from gamebook.engine.odds.contract import Chance, Hero, Reader, Solution
from gamebook.engine.odds.solvers import solver_for
from gamebook.rules.steps import Program


@dataclass(frozen=True)
class Solved:
    """`is_typical`: the book rolls the stats, and `hero` stands for all that it can roll."""

    compiled: CompiledBook
    machine: Machine
    hero: Hero
    solution: Solution
    is_typical: bool = False

    @property
    def program(self) -> Program:
        return self.machine.program

    def value(self, state: MachineState) -> Chance:
        return self.solution.value(self.machine.canonical(*state))

    def choose(self, state: MachineState) -> int:
        return self.solution.choose(self.machine.canonical(*state))

    def win_chances(self, state: MachineState, moves: list[Move]) -> Iterator[Chance]:
        """For each throw of the dice, the chance of making it and going on to win."""
        for move, chance in zip(moves, self.machine.chances(*state, moves), strict=True):
            yield chance * self.value(move[1:])

    def caveats(self, key: str) -> list[Caveat]:
        why = f"this is for a typical hero ({stats_text(plain_stats(self.hero.stats))}); --set gives your own"
        return [Caveat(key, why)] if self.is_typical else []


def solved(compiled: CompiledBook, memory: int, reader: Reader = "best", exact: bool = False) -> Solved:
    """For the book's one hero, or a typical one. The program is that of the book with this hero's stats fixed."""
    fixed = with_typical_hero(compiled)
    solution = solver_for(fixed.flow, reader, memory, exact).solve(fixed.heroes[0])
    return Solved(fixed, fixed.machine, fixed.heroes[0], solution, fixed is not compiled)
