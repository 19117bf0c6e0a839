"""A reader's adventure sheet, given in the book's own terms, as a state of play."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypedDict

from gamebook.analyses.common.detail import Names
from gamebook.engine.machine import Machine, MachineState
from gamebook.engine.static.formulas import Counters
from gamebook.model import expressions as e
from gamebook.model.book import Book, Counter, fault
from gamebook.model.settings import Amount, Ids, as_number, find_name, find_sections
from gamebook.model.wording import listed, number_text
from gamebook.rules.assembler import Assembler, initial_of, visited, word
from gamebook.rules.steps import Assign, Stop, Throw, is_private

_WORDS = ("roll", "lucky", "passed", "rounds", "hits", "wounds", "foe_roll", "slain")
_OPPOSITES = {"lucky": "unlucky", "passed": "failed"}


class Held(TypedDict, total=False):
    """An adventure sheet, as the keywords of a `Policy`'s questions."""

    items: Names
    counters: Mapping[str, Amount]
    initial: Mapping[str, Amount]
    visited: Ids
    words: Mapping[str, Amount]


@dataclass
class Situation:
    """`unknown` are the variables that were not given and have no one starting value."""

    machine: Machine
    flags: int
    counters: list[e.Rational]
    unknown: int

    def at(self, index: int) -> MachineState:
        """Raises if something that still matters at this step is not known."""
        program, formulas = self.machine.program, self.machine.formulas
        if missing := self.machine.flow.live[index] & self.unknown:
            bits = program.flags | {name: formulas.counter_bit(slot) for name, slot in program.slots.items()}
            names = dict.fromkeys(_asked_as(program.book, name) for name, bit in bits.items() if missing & bit)
            raise fault(program.book, None, f"the answer depends on {listed(names)}, which must be given")
        return index, self.flags, tuple(self.counters)

    def put(self, name: str, value: e.Rational) -> None:
        """Sets a flag or counter of the program, if it has that one."""
        program = self.machine.program
        if name in program.slots:
            self.counters[program.slots[name]] = value
            self.unknown &= ~self.machine.formulas.counter_bit(program.slots[name])
        elif bit := program.flags.get(name, 0):
            self.flags = self.flags | bit if value else self.flags & ~bit
            self.unknown &= ~bit

    def get(self, name: str) -> e.Rational | None:
        slot = self.machine.program.slots[name]
        return None if self.unknown & self.machine.formulas.counter_bit(slot) else self.counters[slot]


def situation(machine: Machine, held: Held) -> Situation:
    if strange := held.keys() - Held.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {min(strange)!r}")
    program, book = machine.program, machine.program.book
    counters, rolled = _declared(machine)
    words = machine.formulas.reads(e.Op("+", tuple(w for w in map(word, (*_WORDS, "failed")) if _has(machine, w))))
    found = Situation(machine, 0, list(counters), rolled | words)
    items, flags = held.get("items", ()), [name for name in program.flags if not is_private(name)]
    for item in [items] if isinstance(items, str) else items:
        found.put(find_name(book, item, flags, "item"), 1)
    for section in find_sections(book, held.get("visited")):
        found.put(visited(section).name, 1)
    declared = [counter.name for counter in book.counters]
    for name, value in numbers(book, held.get("initial"), declared, "counter").items():
        found.put(initial_of(name).name, value)
        found.put(name, value)
    for name, value in numbers(book, held.get("counters"), declared, "counter").items():
        found.put(name, value)
    for name, value in numbers(book, held.get("words"), list(_WORDS), "word").items():
        found.put(word(name).name, value)
        if name in _OPPOSITES:
            found.put(word(_OPPOSITES[name]).name, not value)
    for counter in book.counters:
        _check_limits(found, counter)
    return found


def numbers(book: Book, given: Mapping[str, Amount] | None, known: list[str], what: str) -> dict[str, e.Rational]:
    found = {}
    for name, amount in (given or {}).items():
        try:
            found[find_name(book, name, known, what)] = as_number(int(amount) if isinstance(amount, bool) else amount)
        except ValueError:
            raise fault(book, None, f"{name} cannot be {amount!r}", "give a number") from None
    return found


def _has(machine: Machine, variable: e.Flag | e.Count) -> bool:
    return variable.name in machine.program.flags or variable.name in machine.program.slots


def _asked_as(book: Book, name: str) -> str:
    if name in book.unseen:
        return "a hidden counter"
    if not is_private(name):
        return f"counters[{name!r}]"
    kind, _, counter = name.strip().partition(" ")
    return f"initial[{counter!r}]" if kind == "initial" else f"words[{name.strip().replace('failed', 'passed')!r}]"


def _declared(machine: Machine) -> tuple[Counters, int]:
    """The counters as they are declared, and those of them that dice decide."""
    formulas, rolled = machine.formulas, 0
    index, flags, counters = machine.first[1:4]
    while isinstance((step := machine.program.steps[index]).source, Counter) and not isinstance(step, Stop):
        if isinstance(step, Assign | Throw):
            is_rolled = isinstance(step, Throw) or formulas.reads(step.value) & rolled
            rolled |= formulas.counter_bit(step.slot) if is_rolled else 0
        _, index, flags, counters = machine.moves(index, flags, counters)[0]
    return counters, rolled


def _check_limits(found: Situation, counter: Counter) -> None:
    book, value = found.machine.program.book, found.get(counter.name)
    if value is None:
        return
    constants = Assembler(book, [])
    low, high = (constants.resolve(limit or counter.minimum) for limit in (counter.minimum, counter.maximum))
    top = high.value if counter.maximum and isinstance(high, e.Number) else None
    fix = ""
    if isinstance(counter.maximum, e.Initial):
        top, fix = found.get(initial_of(counter.name).name), "set= gives another hero, and initial= a raised limit"
    told = f"{counter.name} cannot be {number_text(value)}"
    if top is not None and value > top:
        raise fault(book, None, f"{told}: its max is {number_text(top)}", fix)
    if isinstance(low, e.Number) and (value < low.value or (counter.fatal and value == low.value)):
        why = "is a death" if value == low.value else f"is under its min of {number_text(low.value)}"
        raise fault(book, None, f"{told}: that {why}")
