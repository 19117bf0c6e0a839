"""The product of sections, flags and counters, spelled out as a graph."""

from collections import defaultdict
from fractions import Fraction
from functools import cache
from typing import NamedTuple, Unpack

import networkx as nx

from gamebook.engine.machine import Machine, MachineState, fault_at
from gamebook.engine.markov.chains import mean_visits
from gamebook.engine.static.dataflow import Dataflow
from gamebook.model.book import Book
from gamebook.model.expressions import Rational
from gamebook.model.settings import Settings, configured
from gamebook.rules.lowering import lower
from gamebook.rules.steps import Enter, Mark, Stop
from gamebook.support.errors import LimitError, Problem
from gamebook.support.graphs import postorder

_SOURCE: MachineState = (-1, 0, ())  # stands for the start of a visit, since a section may lead back to itself
_WORK_PER_STATE = 20
_SPARE_WORK = 200_000


class State(NamedTuple):
    """A reader who is about to read `section`, with the flags and counters that can still matter."""

    section: str
    flags: tuple[str, ...]
    counters: tuple[tuple[str, Rational], ...]


def product_graph(
    book: Book, *, counters: bool = True, limit: int = 500_000, **settings: Unpack[Settings]
) -> nx.DiGraph:
    """A DiGraph of every (section, live flags, live counters) in which a play can enter a section.

    An edge's `chance` is the random reader's, as a Fraction; it is 0 where only another reader would go. A node's
    `stops` maps (outcome, section) to the chance of stopping before the next state, and the graph's `starts` and
    `stops` say how a play begins. With `counters=False`, dice and counters fall at will and every chance is None.
    Past `limit` states it raises LimitError.

    >>> import gamebook
    >>> trail = product_graph(gamebook.load("treasure-trail"))
    >>> [(state.section, *state.counters) for state in trail][:2]
    [('trail', ('rolls', 0)), ('trail', ('rolls', 1))]
    """
    return _Product(configured(book, **settings), counters, limit).graph()


def random_readers_graph(book: Book, limit: int) -> nx.DiGraph:
    """The part of the product graph that the random reader can come to."""
    return _Product(book, True, limit, any_reader=False).graph()


class _Product:
    def __init__(self, book: Book, counters: bool, limit: int, any_reader: bool = True) -> None:
        self.program = lower(book)
        self.flow = Dataflow(self.program)
        self.machine = Machine(self.flow, None if counters else self.flow.formulas.all_flags)
        self.counters, self.limit, self.any_reader = counters, limit, any_reader
        self.work = _WORK_PER_STATE * limit + _SPARE_WORK
        self._visit = cache(self._explore)
        self._touched = cache(self._flags_touched)
        self._slots = cache(self.flow.formulas.slots_in)
        self._names = cache(self._flag_names)

    def graph(self) -> nx.DiGraph:
        graph = nx.DiGraph(title=self.program.book.title)
        places = [self.machine.canonical(*self.machine.first[1:4])]
        states: dict[MachineState, State] = {}
        for number, place in enumerate(places):
            onward, stops = self._follow(place, is_setup=number == 0)
            for following in onward:
                if following not in states:
                    states[following] = self._state(following)
                    places.append(following)
            if len(states) > self.limit:
                raise self._too_big()
            if number == 0:
                graph.graph |= {"starts": {states[p]: chance for p, chance in onward.items()}, "stops": stops}
            else:
                graph.add_node(states[place], stops=stops)
                graph.add_edges_from((states[place], states[p], {"chance": chance}) for p, chance in onward.items())
        return graph

    def _follow(
        self, place: MachineState, is_setup: bool
    ) -> tuple[dict[MachineState, Fraction | None], dict[tuple[str, str], Fraction | None]]:
        """Most flags just ride through a section, so one visit is worked out for all that differ only in those."""
        step, flags, counters = place
        here = self.program.steps[step].section or self.program.book.start
        if is_setup and isinstance(self.program.steps[step], Enter):
            return {place: Fraction(1) if self.counters else None}, {}
        touched = self._touched(step)
        ends, endless = self._visit((step, flags & touched, counters))
        onward: dict[MachineState, Fraction] = defaultdict(Fraction)
        stops: dict[tuple[str, str], Fraction] = defaultdict(Fraction, {("endless", here): endless} if endless else {})
        for (index, changed, after), chance in ends.items():
            last = self.program.steps[index]
            if not isinstance(last, Stop):
                key = index, (flags & ~touched | changed) & self.flow.live[index], after
                onward[key] = onward[key] + chance if self.counters else chance
            elif last.outcome != "fault":
                stops[last.outcome, (last.outcome == "unmapped" and last.label) or here] += chance
            elif self.counters:
                raise fault_at(self.program, last)
        return (dict(onward), dict(stops)) if self.counters else (dict.fromkeys(onward), dict.fromkeys(stops))

    def _explore(self, first: MachineState) -> tuple[dict[MachineState, Fraction], Fraction]:
        """The chance of each next entry or stop, and of there being none."""
        rows: dict[MachineState, dict[MachineState, Fraction]] = {}
        ends: dict[MachineState, Fraction] = {}
        pending = [_SOURCE]
        seen = set()
        for node in pending:
            place = first if node is _SOURCE else node
            if node is not _SOURCE and isinstance(self.program.steps[node[0]], Enter | Stop):
                ends[node] = Fraction(0)
                continue
            moves = self.machine.moves(*place)
            self.work -= len(moves)
            if self.work < 0:
                raise self._too_big()
            row = rows[node] = defaultdict(Fraction)
            for move, chance in zip(moves, self.machine.chances(*place, moves), strict=True):
                if not chance and not self.any_reader:
                    continue
                row[after := self.machine.canonical(*move[1:])] += chance
                if after not in seen:
                    seen.add(after)
                    pending.append(after)
        if not self.counters:
            return ends, Fraction(0)
        visits, endless = mean_visits(rows, {_SOURCE: Fraction(1)})
        return {end: visits.get(end, Fraction(0)) for end in ends}, endless

    def _flags_touched(self, first: int) -> int:
        steps = self.program.steps
        visit = postorder(first, lambda i: () if i != first and isinstance(steps[i], Enter) else steps[i].exits)
        touched = 0
        for index in visit:
            step = steps[index]
            touched |= self.flow.tested[index] | (step.gain | step.lose if isinstance(step, Mark) else 0)
            for value in filter(None, (getattr(step, "value", None), getattr(step, "sides", None))):
                touched |= self.flow.formulas.reads(value)
        return touched

    def _state(self, place: MachineState) -> State:
        step, flags, counters = place
        names = list(self.program.slots)
        slots = self._slots(self.flow.live[step] & self.machine.tracked)
        values = sorted((names[slot].strip(), counters[slot]) for slot in slots)
        return State(self.program.steps[step].section or "", self._names(flags), tuple(values))

    def _flag_names(self, flags: int) -> tuple[str, ...]:
        return tuple(name.strip() for name, bit in self.program.flags.items() if flags & bit)

    def _too_big(self) -> LimitError:
        fix = "fix the hero with --set, or give counters a max; the library's product_graph can also leave counters out"
        if not self.any_reader:
            fix = "fix the hero with --set, or give counters a max; odds --detail gives the mean visits with no matrix"
        message = f"the product graph is too big: the limit is {self.limit:,} states"
        return LimitError(Problem(message, self.program.book.file, fix=fix if self.counters else "raise the limit"))
