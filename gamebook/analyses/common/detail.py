"""What becomes of a book's readers: the keys of `odds --detail`, from the traffic of a solver or a simulation."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TypedDict, TypeVar

from gamebook.analyses.common.result import SET_UP
from gamebook.engine.compiled import CompiledBook
from gamebook.engine.odds.contract import Chance, Traffic
from gamebook.engine.static.dataflow import Dataflow
from gamebook.model import statements as s
from gamebook.model.book import Book, Counter
from gamebook.model.expressions import Rational, exact
from gamebook.model.names import in_order
from gamebook.model.settings import find_name
from gamebook.rules.steps import OUTCOMES, Assign, Enter, Step, Stop, Throw
from gamebook.support.errors import LimitError, Problem

_LARGEST = 10**305  # for a float, with room to add
Names = Iterable[str] | str
Key = TypeVar("Key")


@dataclass(frozen=True)
class Length:
    """How many sections a play reads. `mean` is None if it is infinite, and `max` if plays have no longest."""

    mean: Chance | None
    min: int | None
    max: int | None
    distribution: dict[int, Chance]


@dataclass(frozen=True)
class Watch:
    """A counter at the stop. The means are over the plays that stop: all of them, and those at each ending."""

    mean: Chance | None
    distribution: dict[Rational, Chance]
    by_ending: dict[str, Chance]


@dataclass(frozen=True)
class Death:
    """`cause` is the foe, or else the ending's label or the section's title."""

    section: str
    cause: str
    chance: Chance


class Detail(TypedDict, total=False):
    outcomes: dict[str, Chance]
    endings: dict[str, Chance]
    deaths: list[Death]
    visits: dict[str, Chance | None]
    length: Length
    watch: dict[str, Watch]
    tally: dict[str, dict[Rational, Chance | None]]


class Survey:
    """What is to be recorded of a book's plays. Give `flow` to a solver and `noted` to its `traffic`."""

    def __init__(self, compiled: CompiledBook, watch: Names = (), tally: Names = (), exact: bool = False) -> None:
        self.program = program = compiled.program
        self.exact = exact
        self.watched, self.tallied = self._slots(watch), self._slots(tally)
        masks = [sum(map(compiled.flow.formulas.counter_bit, slots.values())) for slots in (self.watched, self.tallied)]
        self.flow = Dataflow(program, *masks) if any(masks) else compiled.flow
        self.noted = [
            index
            for index, step in enumerate(program.steps)
            if isinstance(step, Assign | Throw)
            and step.slot in self.tallied.values()
            and not isinstance(step.source, Counter)
        ]

    def detail(self, traffic: Traffic) -> Detail:
        """The fields of `Odds`. `watch` and `tally` are there only if they were asked for."""
        steps = [(self.program.steps[index], times) for index, times in sorted(traffic.passes.items()) if times]
        stops = [(step, chance) for step, chance in steps if isinstance(step, Stop)]
        outcomes = summed([*((stop.outcome, chance) for stop, chance in stops), ("endless", traffic.endless)])
        visits = summed((_where(step), times) for step, times in steps if isinstance(step, Enter))
        deaths = summed(((_where(x), self._cause(x)), chance) for x, chance in stops if x.outcome == "death")
        lengths = {n: self.number(chance) for n, chance in sorted((traffic.lengths or {}).items()) if chance}
        detail = Detail(
            outcomes={outcome: self.number(outcomes.get(outcome, 0)) for outcome in OUTCOMES},
            endings=self._by_section(summed((_where(stop), chance) for stop, chance in stops)),
            deaths=[Death(*key, self.number(deaths[key])) for key in sorted(deaths, key=lambda key: -deaths[key])],
            visits={section: self._finite(visits[section]) for section in in_order(visits)},
            length=Length(self._finite(sum(visits.values())), min(lengths, default=None), traffic.longest, lengths),
        )
        if self.watched:
            detail["watch"] = {name: self._watch(traffic, slot) for name, slot in self.watched.items()}
        if self.tallied:
            detail["tally"] = {name: self._tally(traffic, slot) for name, slot in self.tallied.items()}
        return detail

    def number(self, value: Chance) -> Chance:
        return Fraction(value) if self.exact else float(value)

    def _finite(self, value: Chance) -> Chance | None:
        return None if value == math.inf else self.number(value)

    def _by_section(self, values: Mapping[str, Chance]) -> dict[str, Chance]:
        return {section: self.number(values[section]) for section in in_order(values)}

    def _slots(self, names: Names) -> dict[str, int]:
        return {name: self.program.slots[name] for name in counter_names(self.program.book, names)}

    def _values(self, traffic: Traffic, slot: int) -> Iterator[tuple[int, Rational, Chance]]:
        for index, held in sorted(traffic.values):
            if held == slot:
                yield from ((index, exact(value), n) for value, n in sorted(traffic.values[index, slot].items()) if n)

    def _watch(self, traffic: Traffic, slot: int) -> Watch:
        steps = self.program.steps
        rows = [(_where(steps[i]), v, c) for i, v, c in self._values(traffic, slot) if isinstance(steps[i], Stop)]
        chances = summed((section, chance) for section, _, chance in rows)
        if not self.exact and any(max(value, -value) > _LARGEST for _, value, _ in rows):
            fix = "`odds --exact` works in fractions"
            raise LimitError(Problem("a watched counter grows too big to average", self.program.book.file, fix=fix))
        totals = summed((section, value * chance) for section, value, chance in rows)
        shares = summed((value, chance) for _, value, chance in rows)
        return Watch(
            self.number(sum(totals.values()) / sum(chances.values())) if rows else None,
            {value: self.number(shares[value]) for value in sorted(shares)},
            self._by_section({section: totals[section] / chances[section] for section in chances}),
        )

    def _tally(self, traffic: Traffic, slot: int) -> dict[Rational, Chance | None]:
        noted = set(self.noted)
        times = summed((value, n) for index, value, n in self._values(traffic, slot) if index in noted)
        return {value: self._finite(times[value]) for value in sorted(times)}

    def _cause(self, stop: Stop) -> str:
        if isinstance(stop.source, s.Fight):
            return " and ".join(foe.name for foe in stop.source.foes)
        section = self.program.book.sections.get(stop.section or "")
        return stop.label or (section.title if section else "")


def counter_names(book: Book, names: Names) -> tuple[str, ...]:
    """As the book spells them."""
    known = [counter.name for counter in book.counters]
    return tuple(find_name(book, name, known, "counter") for name in ([names] if isinstance(names, str) else names))


def _where(step: Step) -> str:
    return step.section or SET_UP


def summed(pairs: Iterable[tuple[Key, Chance]]) -> dict[Key, Chance]:
    totals: dict[Key, Chance] = {}
    for key, amount in pairs:
        totals[key] = totals.get(key, 0) + amount
    return totals


def mixed(parts: Sequence[tuple[Chance, Traffic]]) -> Traffic:
    """The traffic of several heroes together, each with its chance."""
    whole = Traffic(summed((step, share * n) for share, part in parts for step, n in part.passes.items()))
    values: dict[tuple[int, int], list[tuple[Rational, Chance]]] = defaultdict(list)
    for share, part in parts:
        whole.endless += share * part.endless
        for key, counts in part.values.items():
            values[key] += [(value, share * n) for value, n in counts.items()]
    whole.values = {key: summed(counts) for key, counts in values.items()}
    if all(part.lengths is not None for _, part in parts):
        whole.lengths = summed((n, share * c) for share, part in parts for n, c in (part.lengths or {}).items())
    if all(part.longest is not None for _, part in parts):
        whole.longest = max(part.longest or 0 for _, part in parts)
    return whole
