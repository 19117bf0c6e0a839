"""The product of sections, flags and counters, spelled out as a graph."""

from collections import defaultdict
from collections.abc import Iterable
from fractions import Fraction
from functools import cache
from typing import NamedTuple

import networkx as nx

from gamebook.engine.machine import Machine, MachineState, fault_at
from gamebook.engine.markov.chains import mean_visits
from gamebook.engine.static.dataflow import Dataflow
from gamebook.model.expressions import Rational
from gamebook.rules.steps import Enter, Mark, Stop
from gamebook.support.errors import LimitError, Problem
from gamebook.support.graphs import distances, postorder

_SOURCE: MachineState = (-1, 0, ())  # stands for the start of a visit, since a section may lead back to itself
_WORK_PER_STATE = 20
_SPARE_WORK = 200_000


class State(NamedTuple):
    """A reader who is about to read `section`, with the flags and counters that can still matter."""

    section: str
    flags: tuple[str, ...]
    counters: tuple[tuple[str, Rational], ...]


def product_graph(flow: Dataflow, limit: int, counters: bool = True, any_reader: bool = True) -> nx.DiGraph:
    """As `gamebook.product_graph` describes it. Without `any_reader`, only the random reader's states."""
    return _Product(flow, counters, limit, any_reader).graph()


class _Product:
    def __init__(self, flow: Dataflow, counters: bool, limit: int, any_reader: bool) -> None:
        self.program, self.flow = flow.program, flow
        self.machine = Machine(self.flow, None if counters else self.flow.formulas.all_flags)
        self.counters, self.limit, self.any_reader = counters, limit, any_reader
        self.work = _WORK_PER_STATE * limit + _SPARE_WORK
        self._visit = cache(self._explore)
        self._touched = cache(self._flags_touched)
        self._slots = cache(self.flow.formulas.slots_in)
        self._names = cache(self._flag_names)

    def graph(self) -> nx.DiGraph:
        graph = nx.DiGraph(title=self.program.book.title)
        reached = [self.machine.canonical(*self.machine.first[1:4])]
        states: dict[MachineState, State] = {}
        for number, at in enumerate(reached):
            onward, stops = self._follow(at, is_setup=number == 0)
            for following in onward:
                if following not in states:
                    states[following] = self._state(following)
                    reached.append(following)
            if len(states) > self.limit:
                raise self._too_big()
            if number == 0:
                graph.graph |= {"starts": {states[p]: chance for p, chance in onward.items()}, "stops": stops}
            else:
                graph.add_node(states[at], stops=stops)
                graph.add_edges_from((states[at], states[p], {"chance": chance}) for p, chance in onward.items())
        return graph

    def _follow(
        self, at: MachineState, is_setup: bool
    ) -> tuple[dict[MachineState, Fraction | None], dict[tuple[str, str], Fraction | None]]:
        """Where a visit leads. It is worked out once for all states that differ only in flags that it ignores."""
        step, flags, counters = at
        here = self.program.steps[step].section or self.program.book.start
        if is_setup and isinstance(self.program.steps[step], Enter):
            return {at: Fraction(1) if self.counters else None}, {}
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

        def expand(node: MachineState) -> Iterable[MachineState]:
            if node is not _SOURCE and isinstance(self.program.steps[node[0]], Enter | Stop):
                ends[node] = Fraction(0)
                return ()
            moves = self.machine.moves(*(at := first if node is _SOURCE else node))
            self.work -= len(moves)
            if self.work < 0:
                raise self._too_big()
            row = rows[node] = defaultdict(Fraction)
            for move, chance in zip(moves, self.machine.chances(*at, moves), strict=True):
                if chance or self.any_reader:
                    row[self.machine.canonical(*move[1:])] += chance
            return row

        distances([_SOURCE], expand)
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

    def _state(self, at: MachineState) -> State:
        step, flags, counters = at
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
