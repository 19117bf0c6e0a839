"""The adventure sheet, read off a state of play from which nothing has been forgotten."""

from dataclasses import dataclass
from typing import Any

from gamebook.analyses.play.needs import needs
from gamebook.engine.machine import Machine, MachineState
from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.model.book import all_parts
from gamebook.rules.assembler import Assembler


@dataclass(frozen=True)
class AdventureSheet:
    """`limits` has the max of each counter that has one."""

    counters: dict[str, e.Rational]
    limits: dict[str, e.Rational]
    carried: list[str]
    known: list[str]


class Clerk:
    """Answers in the book's own terms about the machine's states."""

    def __init__(self, machine: Machine) -> None:
        self._machine, self._program = machine, machine.program
        book = machine.program.book
        self._names = Assembler(book, list(machine.program.flags))
        self._names.slots = dict(machine.program.slots)
        gains = [part for _, part in all_parts(book) if isinstance(part, s.Gain)]
        self.learned = {flag for gain in gains if gain.learned for flag in gain.flags}

    def value(self, expr: e.Expr, state: MachineState) -> Any:
        self._names.section = self._program.steps[state[0]].section
        return self._machine.formulas.compile(self._names.resolve(expr))(*state[1:])

    def needs(self, part: s.Written | None, state: MachineState) -> str:
        def holds(condition: e.Expr) -> bool:
            try:
                return bool(self.value(condition, state))
            except ZeroDivisionError:  # play never works this part out, for an earlier one settles the matter
                return False

        return needs(part, holds)

    def sheet(self, state: MachineState) -> AdventureSheet:
        counters, held = self._program.book.counters, self._program.flag_names(state[1])
        return AdventureSheet(
            {c.name: e.exact(self.value(e.Count(c.name), state)) for c in counters},
            {c.name: e.exact(self.value(c.maximum, state)) for c in counters if c.maximum is not None},
            [name for name in held if name not in self.learned],
            [name for name in held if name in self.learned],
        )
