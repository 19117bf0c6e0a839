"""The adventure sheet, read off a state of play from which nothing has been forgotten."""

from dataclasses import dataclass
from typing import Any

from gamebook.analyses.play.needs import needs
from gamebook.engine.machine import Machine, MachineState
from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.model.book import all_parts, state_words
from gamebook.model.hiding import visible
from gamebook.model.wording import number_text, unknowns_text
from gamebook.rules.assembler import Assembler, stashed


@dataclass(frozen=True)
class AdventureSheet:
    """`limits` has the max of each counter that has one."""

    counters: dict[str, e.Rational]
    limits: dict[str, e.Rational]
    carried: list[str]
    known: list[str]
    states: list[str]
    put_away: list[str]


class Clerk:
    """Answers in the book's own terms about the machine's states."""

    def __init__(self, machine: Machine) -> None:
        self._machine, self._program = machine, machine.program
        book = machine.program.book
        self._names = Assembler(book, list(machine.program.flags))
        self._names.slots = dict(machine.program.slots)
        gains = [part for _, part in all_parts(book) if isinstance(part, s.Gain)]
        self.learned = {flag for gain in gains if gain.learned for flag in gain.flags}
        self.states = state_words(book)

    def value(self, expr: e.Expr, state: MachineState) -> Any:
        self._names.section = self._program.steps[state[0]].section
        return self._machine.formulas.compile(self._names.resolve(expr))(*state[1:])

    def needs(self, part: s.Written | None, state: MachineState) -> str:
        def holds(condition: e.Expr) -> bool:
            try:
                return bool(self.value(e.possibly(condition), state))
            except ZeroDivisionError:  # play never works this part out, for an earlier one settles the matter
                return False

        return needs(self._program.book, part, holds, self.states)

    def hangs_on(self, guard: e.Expr, state: MachineState) -> str:
        """The words of the unknowns, if it is only by them that an open way is open."""
        return unknowns_text(guard) if e.unknowns(guard) and not self.value(e.surely(guard), state) else ""

    def sheet(self, state: MachineState) -> AdventureSheet:
        counters = [counter for counter in self._program.book.counters if self._program.shows(counter.name)]
        held = self._program.flag_names(state[1])
        return AdventureSheet(
            {c.name: e.exact(self.value(e.Count(c.name), state)) for c in counters},
            {c.name: e.exact(self.value(c.maximum, state)) for c in counters if c.maximum is not None},
            [name for name in held if name not in self.learned and name not in self.states],
            [name for name in held if name in self.learned and name not in self.states],
            [name for name in held if name in self.states],
            self._put_away(state),
        )

    def _put_away(self, state: MachineState) -> list[str]:
        book, flags, slots = self._program.book, self._program.flags, self._program.slots
        amounts = {name: state[2][slots[stashed(name)]] for name in visible(book, slots) if stashed(name) in slots}
        things = [name for name in visible(book, flags) if state[1] & flags.get(stashed(name), 0)]
        return things + [f"{number_text(amount)} {name}" for name, amount in amounts.items() if amount]
