"""The heroes that a book's dice can roll."""

from collections import defaultdict
from fractions import Fraction

from gamebook.engine.machine import Machine, MachineState
from gamebook.engine.odds.contract import Hero
from gamebook.model.book import Book, Counter
from gamebook.model.expressions import Rational
from gamebook.rules.registry import stat_names
from gamebook.rules.steps import Stop, Throw
from gamebook.support.errors import LimitError, Problem

_MOST_STARTS = 200_000


def heroes(machine: Machine) -> list[Hero]:
    """Every hero, in rising order of stats; just one if no stat is rolled. Raises LimitError if there are too many."""
    program = machine.program
    stats = {name: program.slots[name] for name in stat_names(program.book)}
    sheets: dict[tuple[Rational, ...], dict[MachineState, Fraction]] = defaultdict(lambda: defaultdict(Fraction))
    layer: dict[MachineState, Fraction] = {machine.first[1:4]: Fraction(1)}
    while layer:
        following: dict[MachineState, Fraction] = defaultdict(Fraction)
        for state, chance in layer.items():
            step = program.steps[state[0]]
            if isinstance(step, Stop) or not isinstance(step.source, Counter):
                sheets[tuple(state[2][slot] for slot in stats.values())][machine.canonical(*state)] += chance
                continue
            if isinstance(step, Throw) and step.count * machine.formulas.compile(step.sides)(*state[1:]) > _MOST_STARTS:
                raise _too_many(program.book)
            moves = machine.moves(*state)
            for move, share in zip(moves, machine.chances(*state, moves), strict=True):
                following[move[1:]] += chance * share
            if len(following) > _MOST_STARTS:
                raise _too_many(program.book)
        layer = following
    found = []
    for values, starts in sorted(sheets.items()):
        total = sum(starts.values(), Fraction(0))
        found.append(Hero(dict(zip(stats, values, strict=True)), total, {p: c / total for p, c in starts.items()}))
    return found


def _too_many(book: Book) -> LimitError:
    message = f"the counters can start in over {_MOST_STARTS:,} ways, which is the limit"
    return LimitError(Problem(message, book.file, fix="fix some of them with --set"))
