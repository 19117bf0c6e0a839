"""One hero's game, solved, with the means to walk through it."""

from collections.abc import Iterator
from dataclasses import dataclass

from gamebook.analyses.common.memory import memory_bytes
from gamebook.analyses.common.result import Caveat
from gamebook.analyses.common.rolled import plain_stats, stats_text, typical
from gamebook.engine.machine import Machine, MachineState, Move
from gamebook.engine.odds.contract import Chance, Hero, Reader, Solution
from gamebook.engine.odds.heroes import heroes
from gamebook.engine.odds.solvers import solver_for
from gamebook.engine.static.dataflow import Dataflow
from gamebook.model.book import Book
from gamebook.model.settings import configured
from gamebook.rules.lowering import lower
from gamebook.rules.steps import Program


@dataclass(frozen=True)
class Solved:
    """`is_typical`: the book rolls the stats, and `hero` stands for all that it can roll."""

    machine: Machine
    hero: Hero
    solution: Solution
    is_typical: bool = False

    @property
    def program(self) -> Program:
        return self.machine.program

    def value(self, place: MachineState) -> Chance:
        return self.solution.value(self.machine.canonical(*place))

    def choose(self, place: MachineState) -> int:
        return self.solution.choose(self.machine.canonical(*place))

    def hopes(self, place: MachineState, moves: list[Move]) -> Iterator[Chance]:
        """For each throw of the dice, the chance of making it and going on to win."""
        for move, chance in zip(moves, self.machine.chances(*place, moves), strict=True):
            yield chance * self.value(move[1:])

    def caveats(self, key: str) -> list[Caveat]:
        why = f"this is for a typical hero ({stats_text(plain_stats(self.hero.stats))}); --set gives your own"
        return [Caveat(key, why)] if self.is_typical else []


def solved(book: Book, reader: Reader = "best", max_memory: int | str | None = None, exact: bool = False) -> Solved:
    """For the book's one hero, or a typical one. The program is that of the book with this hero's stats fixed."""
    memory = memory_bytes(max_memory)
    machine = Machine(Dataflow(lower(book)))
    found = heroes(machine)
    if is_typical := len(found) > 1:
        machine = Machine(Dataflow(lower(configured(book, set=typical(found).stats))))
        found = heroes(machine)
    return Solved(machine, found[0], solver_for(machine.flow, reader, memory, exact).solve(found[0]), is_typical)
