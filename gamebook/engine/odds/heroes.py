"""The heroes that a book's dice can roll."""

from collections import defaultdict
from fractions import Fraction

from gamebook.engine.machine import Machine, MachineState
from gamebook.engine.odds.contract import Hero
from gamebook.model.book import Counter
from gamebook.model.expressions import Rational
from gamebook.rules.registry import stat_names
from gamebook.rules.steps import Stop
from gamebook.support.errors import LimitError, Problem

_SHEETS = 200_000


def heroes(machine: Machine) -> list[Hero]:
    """In rising order of their stats. A book with no rules, or with its stats fixed, has one."""
    program = machine.program
    stats = {name: program.slots[name] for name in stat_names(program.book)}
    sheets: dict[tuple[Rational, ...], dict[MachineState, Fraction]] = defaultdict(lambda: defaultdict(Fraction))
    front: dict[MachineState, Fraction] = {machine.first[1:4]: Fraction(1)}
    while front:
        following: dict[MachineState, Fraction] = defaultdict(Fraction)
        for place, chance in front.items():
            step = program.steps[place[0]]
            if isinstance(step, Stop) or not isinstance(step.source, Counter):
                sheets[tuple(place[2][slot] for slot in stats.values())][machine.canonical(*place)] += chance
                continue
            moves = machine.moves(*place)
            for move, share in zip(moves, machine.chances(*place, moves), strict=True):
                following[move[1:]] += chance * share
        if len(front := following) > _SHEETS:
            message = f"the counters can start in over {_SHEETS:,} ways, which is the limit"
            raise LimitError(Problem(message, program.book.file, fix="fix some of them with --set"))
    found = []
    for values, starts in sorted(sheets.items()):
        total = sum(starts.values(), Fraction(0))
        found.append(Hero(dict(zip(stats, values, strict=True)), total, {p: c / total for p, c in starts.items()}))
    return found
