"""Finds the loops in which value iteration could stop too soon: those that may have a very rare way out.

A lap that changes no value by 1e-15 leaves an error of 1e-15 times the mean number of laps. This bounds that number
from the steps alone. A cycle of states keeps each monotone variable constant, so it passes no step that uses one up.
If no other variable is carried from throw to throw, it has one state at each, and their least chances give the bound.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from gamebook.engine.static.dataflow import Dataflow
from gamebook.engine.static.intervals import ANYTHING, Bounds, Interval, interval
from gamebook.model import expressions as e
from gamebook.rules.steps import Assign, Contest, Mark, Step, Throw
from gamebook.support.graphs import sccs

_Graph = dict[int, list[int]]
_Known = dict[e.Expr, e.Expr]
_MOST_LAPS = 10**6
_LOOK_BACK = 8  # steps
_MOST_CASES = 500  # for one loop, after which the rest are judged as they stand


class _Monotone(NamedTuple):
    """A variable that only moves one way. Each of the `steps` moves it, unless it is at its `end`."""

    variable: e.Expr
    steps: set[int]
    end: e.Rational | None


def with_rare_exits(flow: Dataflow) -> frozenset[int]:
    """The steps of every loop that dice might leave less than once in a million laps, at no cost in between."""
    finder = _Finder(flow)
    loops = finder.loops({at: list(flow.program.steps[at].exits) for at in flow.order})
    return frozenset().union(*map(finder.rare, loops))


class _Finder:
    def __init__(self, flow: Dataflow) -> None:
        self.flow, self.steps, self.bounds = flow, flow.program.steps, Bounds(flow.program)
        self._faces, self._change = cache(self._count_faces), cache(self._find_change)

    def loops(self, graph: _Graph, without: set[int] | None = None) -> Iterator[_Graph]:
        """The SCCs that throw dice."""
        for scc in sccs(graph, graph.__getitem__, without or ()):
            if len(scc) > 1 and any(self._faces(at) > 1 for at in scc):
                members = set(scc)
                yield {at: [then for then in graph[at] if then in members] for at in scc}

    def rare(self, loop: _Graph) -> set[int]:
        found: set[int] = set()
        cases: list[tuple[_Graph, _Known]] = [(loop, {})]
        for graph, known in cases:
            if math.prod(map(self._faces, graph)) <= _MOST_LAPS and not self._has_memory(graph):
                continue
            monotone = next((own for own in self._monotones(graph) if own.variable not in known), None)
            if ties := {at for at in graph if self._stays_only_on_a_tie(at, graph)}:
                cases += [(part, known) for part in self.loops(graph, ties)]
            elif monotone and len(cases) < _MOST_CASES:
                cases += [(part, known) for part in self.loops(graph, monotone.steps)]
                if monotone.end is not None:
                    ended = {**known, monotone.variable: e.Number(monotone.end)}
                    parts = self.loops({at: self._open(at, graph[at], ended) for at in graph})
                    cases += [(part, ended) for part in parts if not monotone.steps.isdisjoint(part)]
            else:
                found.update(graph)
        return found

    def _monotones(self, graph: _Graph) -> Iterator[_Monotone]:
        marks, (gained, lost) = self._marks(graph), self._moved_flags(graph)
        for name, bit in self.flow.program.flags.items() if gained ^ lost else ():
            if (gained ^ lost) & bit:
                steps = {at for at, mark in marks.items() if (mark.gain | mark.lose) & bit}
                yield _Monotone(e.Flag(name), steps, int(bool(gained & bit)))
        for slot, setters in self._setters(graph).items():
            for clamp, sign in (("max", -1), ("min", 1)):
                gains = {at: min(sign * self._change(at).low, sign * self._change(at).high) for at in setters}
                ends = {end for at in setters for end in self._clamps(at, clamp)}
                numbers = [end.value for end in ends if isinstance(end, e.Number)]
                if min(gains.values()) >= 0 and any(gains.values()) and len(numbers) == len(ends) <= 1:
                    counter = e.Count(list(self.flow.program.slots)[slot])
                    yield _Monotone(counter, {at for at in setters if gains[at]}, next(iter(numbers), None))

    def _stays_only_on_a_tie(self, at: int, graph: _Graph) -> bool:
        """Such a contest leaves the loop at least half the time."""
        step = self.steps[at]
        return isinstance(step, Contest) and self._faces(at) > 1 and not {step.exits[0], step.exits[2]} & {*graph[at]}

    def _open(self, at: int, exits: list[int], known: _Known) -> list[int]:
        def might_hold(guard: e.Expr) -> bool:
            given = e.substitute(guard, lambda leaf: known.get(leaf, leaf))
            return any(interval(given, lambda name: self.bounds.of(e.Count(name)))[:2])

        if not any(self.flow.tested[at] & self.flow.formulas.reads(variable) for variable in known):
            return exits
        guarded = zip(self.steps[at].exits, self.flow.guards[at], strict=True)
        return [then for then, guard in guarded if then in exits and might_hold(guard)]

    def _has_memory(self, graph: _Graph) -> bool:
        """Whether a variable that is live at a throw can go both up and down."""
        gained, lost = self._moved_flags(graph)
        varying = gained & lost
        for slot, setters in self._setters(graph).items():
            changes = list(map(self._change, setters))
            if any(change.low < 0 for change in changes) and any(change.high > 0 for change in changes):
                varying |= self.flow.formulas.counter_bit(slot)
        return any(self.flow.live[at] & varying for at in graph if self._faces(at) > 1)

    def _marks(self, graph: _Graph) -> dict[int, Mark]:
        return {at: step for at in graph if isinstance(step := self.steps[at], Mark)}

    def _moved_flags(self, graph: _Graph) -> tuple[int, int]:
        gained = lost = 0
        for mark in self._marks(graph).values():
            gained, lost = gained | mark.gain, lost | mark.lose
        return gained, lost

    def _setters(self, graph: _Graph) -> dict[int, list[int]]:
        found: dict[int, list[int]] = {}
        for at in graph:
            if isinstance(step := self.steps[at], Assign | Throw):
                found.setdefault(step.slot, []).append(at)
        return found

    def _find_change(self, at: int) -> Interval:
        step = self.steps[at]
        if not isinstance(step, Assign):
            return ANYTHING
        if self._empties(step):
            return Interval(-math.inf, -1)
        return self.bounds.change(replace(step, value=_at_least_one(step.value, self._positive_cells(at))))

    def _empties(self, step: Step) -> bool:
        return isinstance(step, Assign) and step.value == e.Number(0) and self.bounds.slots[step.slot].low == 0

    def _positive_cells(self, at: int) -> set[e.Expr]:
        """The tables' cells that were found to be above zero on the one way to this step, and have not changed."""
        found, changed, formulas = set[e.Expr](), 0, self.flow.formulas
        for _ in range(_LOOK_BACK):
            if len(before := self.flow.program.predecessors[at]) != 1:
                break
            step, then, at = self.steps[before[0]], at, before[0]
            changed |= formulas.counter_bit(step.slot) if isinstance(step, Assign | Throw) else 0
            changed |= step.gain | step.lose if isinstance(step, Mark) else 0
            match self.flow.guards[at][step.exits.index(then)]:
                case e.Op(">", (e.Lookup() as cell, e.Number(0))) if not formulas.reads(cell) & changed:
                    found.add(cell)
        return found

    def _clamps(self, at: int, clamp: str) -> list[e.Expr]:
        """The step's floors, for "max", or its caps, for "min"."""
        value, found = getattr(self.steps[at], "value", None), list[e.Expr]()
        while isinstance(value, e.Op) and value.op in ("max", "min"):
            found += value.args[1:] if value.op == clamp else ()
            value = value.args[0]
        return [e.Number(0)] if self._empties(self.steps[at]) else found

    def _count_faces(self, at: int) -> int:
        """In how many ways the step's dice can fall; past the most laps, just one more than that."""
        step, ways = self.steps[at], 1
        if isinstance(step, Throw):
            ways = int(min(max(self.bounds.of(step.sides).high, 1), _MOST_LAPS + 1)) ** step.count
        elif isinstance(step, Contest):
            ways = step.hero.sides**step.hero.count * step.other.sides**step.other.count
        return min(ways, _MOST_LAPS + 1)


def _at_least_one(expr: e.Expr, cells: set[e.Expr]) -> e.Expr:
    if cells and isinstance(expr, e.Op):
        return e.Op(expr.op, tuple(_at_least_one(arg, cells) for arg in expr.args))
    return e.Op("max", (expr, e.Number(1))) if expr in cells else expr
