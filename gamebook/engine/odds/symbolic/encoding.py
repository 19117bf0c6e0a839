"""Variables as the bits of diagrams: expressions, assignments and look-ups."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, partial, reduce
from typing import TypeVar

import numpy as np

from gamebook.engine.machine import MachineState
from gamebook.engine.odds.grid.layout import OutgrownError, UnsuitedError
from gamebook.engine.odds.symbolic.diagrams import MOST_CODES, Diagrams
from gamebook.engine.odds.symbolic.kernels import GATHER, IF, ONE, ZERO, Floats, Whole
from gamebook.engine.odds.symbolic.ordering import in_order
from gamebook.engine.odds.symbolic.value_sets import ValueSets
from gamebook.engine.odds.symbolic.variables import Sets, Values, Variables, is_folded, on_arrays
from gamebook.model import expressions as e

Result = TypeVar("Result")


class Encoding:
    """A value's code is its place in its variable's `domain`. That of the axis is a cell; the others are in bits.

    A diagram is right only for the states that `ValueSets` allows at its step. A flag counts only if none of its
    `rivals` is held, so that states which hold two are like those which hold one, and cost nothing.
    """

    def __init__(
        self, variables: Variables, sets: ValueSets, rivals: Mapping[int, list[int]], axis: int, memory: int
    ) -> None:
        self.variables, self._rivals, self.axis = variables, rivals, axis
        seen: dict[int, set[Values]] = defaultdict(set, {axis: {frozenset([0])}})
        for own in {id(own): own for own in sets.at.values()}.values():
            for variable, values in own.items():
                seen[variable].add(values)
        self.domain = {variable: np.array(sorted(frozenset().union(*every))) for variable, every in seen.items()}
        if max(map(len, self.domain.values())) > MOST_CODES:
            raise UnsuitedError
        self._levels: dict[int, range] = defaultdict(lambda: range(0))
        self._bits: list[tuple[int, int]] = [(axis, 0)]  # for each level: a variable, and a place in its code
        for variable in in_order(variables, seen.keys() - {axis}, rivals):
            count = (len(self.domain[variable]) - 1).bit_length()
            self._levels[variable] = range(len(self._bits), len(self._bits) + count)
            self._bits += [(variable, place) for place in reversed(range(count))]
        self.diagrams = Diagrams(len(self._bits), max(2, len(self.domain[axis])), memory)
        self.cells = np.resize(self.domain[axis], self.diagrams.width)
        self._known: dict[object, int] = {}
        self._code = cache(lambda variable, value: int(self.codes(variable, value)))

    def with_room(self, work: Callable[[], Result], kept: Callable[[], Iterable[int]]) -> Result:
        """It may free all diagrams but those `kept`. That cannot be done during the work, so it may be done twice."""
        try:
            self.diagrams.collect(lambda: [*kept(), *self._known.values()])
            return work()
        except OutgrownError:
            self._known.clear()
            if not self.diagrams.free(kept()):
                raise
        return work()

    def codes(self, variable: int, values: Floats | Whole | int) -> Whole:
        domain = self.domain[variable]
        codes: Whole = np.minimum(np.searchsorted(domain, values), len(domain) - 1)
        return codes

    def number(self, value: float) -> int:
        return self._kept(("number", value), lambda: self.diagrams.leaf(value))

    def expression(self, expr: e.Expr, sets: Sets) -> int:
        return self._kept(self.variables.key(expr, sets), lambda: self._expression(expr, sets))

    def equals(self, diagram: int, value: int) -> int:
        return self._kept(("=", diagram, value), lambda: self.diagrams.combined([diagram], lambda row: row == value))

    def somewhere(self, diagram: int) -> int:
        """1 where any cell is not 0."""
        return self._kept(("any", diagram), lambda: self.diagrams.combined([diagram], _any_cell))

    def holding(self, variable: int, value: int) -> int:
        """1 where the variable has this value."""
        cases = (ONE if own == value else ZERO for own in self.domain[variable])
        return self._kept(("holding", variable, value), lambda: self.by_value(variable, list(cases)))

    def variable(self, variable: int, values: Values) -> int:
        """Its value; or, where that is none of these, a near one that is."""

        def made() -> int:
            near = _nearest(values, self.cells if variable == self.axis else self.domain[variable])
            if variable == self.axis:
                return self.diagrams.leaf(near)
            found = self.by_value(variable, [self.number(float(value)) for value in near])
            for rival in self._rivals.get(variable, ()) if len(values) > 1 else ():
                for level in self._levels[rival]:
                    found = self.diagrams.apply(IF, self.diagrams.bit(level), ZERO, found)
            return found

        return self._kept(("variable", variable, values), made)

    def by_value(self, variable: int, cases: Sequence[int]) -> int:
        """The diagram that is one of these for each value in the variable's domain."""
        bits = [self.diagrams.bit(level) for level in self._levels[variable]]
        return self.diagrams.selected(bits, [cases[min(code, len(cases) - 1)] for code in range(1 << len(bits))])

    def tested_by(self, *diagrams: int) -> list[int]:
        """Their variables, from the top."""
        return list(dict.fromkeys(self._bits[level][0] for level in self.diagrams.levels(diagrams)))

    def whatever(self, diagram: int, variables: Iterable[int]) -> int:
        """The greatest of its cases for these variables."""
        return self.diagrams.greatest(diagram, [level for own in variables for level in self._levels[own]])

    def within(self, diagram: int, variable: int, values: Values) -> int:
        """The same for these values of the variable, and for each other the same as for a near one."""
        if len(values) == 1:
            return self.fixed(diagram, variable, min(values))
        return self._mapped(diagram, variable, _nearest(values, self.domain[variable]))

    def fixed(self, diagram: int, variable: int, value: int) -> int:
        """The diagram for when the variable has this value."""
        if variable == self.axis:
            return self.diagrams.apply(GATHER, diagram, self._coded(variable, self.number(value), None))
        levels = self._levels[variable]
        return self.diagrams.recoded(diagram, levels, (self._code(variable, value),)) if levels else diagram

    def swept(self, diagram: int, variable: int, less: Mapping[int, int], moves: int) -> int:
        """The best of making the variable `less` any number of times. `moves` is as for `Diagrams.swept`."""
        lower = [less.get(value, value) for value in self.domain[variable].tolist()]
        return self.diagrams.swept(diagram, self._levels[variable], self._recoding(variable, np.array(lower)), moves)

    def cases(self, diagram: int, variable: int, values: Iterable[int]) -> list[int]:
        """The diagram for each of these values of the variable."""
        return [self.fixed(diagram, variable, value) for value in values]

    def assigned(self, diagram: int, variable: int, expr: e.Expr, sets: Sets) -> int:
        """The diagram for before the variable is given this value."""
        if variable == self.axis:
            return self.diagrams.apply(GATHER, diagram, self._coded(variable, self.expression(expr, sets), None))
        if not (levels := self._levels[variable]):
            return diagram
        if len(values := self.variables.values(expr, sets)) == 1:
            return self.fixed(diagram, variable, min(values))
        if all(own == variable or len(sets[own]) == 1 for own in self.variables.read_by(expr)):
            columns = {own: min(sets[own]) for own in self.variables.read_by(expr)}
            columns[variable] = _nearest(sets[variable], self.domain[variable])
            return self._mapped(diagram, variable, self.variables.column(expr, columns))
        parts = self.cases(diagram, variable, self.domain[variable].tolist())
        parts += parts[-1:] * ((1 << len(levels)) - len(parts))
        if len(set(parts)) == 1:
            return diagram
        new = self.expression(expr, sets)
        return self.diagrams.selected([self._coded(variable, new, self._bits[at][1]) for at in levels], parts)

    def value(self, diagram: int, state: MachineState) -> float:
        def code(variable: int) -> int:
            return self._code(variable, self.variables.in_state(state, variable))

        return float(
            self.diagrams.row(diagram, lambda at: code(self._bits[at][0]) >> self._bits[at][1] & 1)[code(self.axis)]
        )

    def _mapped(self, diagram: int, variable: int, values: Floats) -> int:
        """For each value in the variable's domain, the diagram's case for one of these."""
        return self.diagrams.recoded(diagram, self._levels[variable], self._recoding(variable, values))

    def _recoding(self, variable: int, values: Floats) -> tuple[int, ...]:
        codes = self.codes(variable, values).tolist()
        return *codes, *codes[-1:] * ((1 << len(self._levels[variable])) - len(codes))

    def _coded(self, variable: int, value: int, place: int | None) -> int:
        """The variable's code for a diagram's values, or the bit at this place in it."""

        def part(rows: Floats) -> Whole:
            return self.codes(variable, rows) if place is None else self.codes(variable, rows) >> place & 1

        return self._kept(("code", variable, value, place), lambda: self.diagrams.combined([value], part))

    def _expression(self, expr: e.Expr, sets: Sets) -> int:
        if len(values := self.variables.values(expr, sets)) == 1:
            return self.number(float(min(values)))
        if isinstance(expr, e.Flag | e.Count):
            return self.variable(self.variables.of_name(expr), values)
        parts, operation = [self.expression(part, sets) for part in e.children(expr)], partial(on_arrays, expr)

        def combined(*parts: int) -> int:
            key = "combined", expr.op if isinstance(expr, e.Op) else id(expr), parts
            return self._kept(key, lambda: self.diagrams.combined(parts, operation))

        return reduce(combined, parts) if is_folded(expr) else combined(*parts)

    def _kept(self, key: object, make: Callable[[], int]) -> int:
        if key not in self._known:
            self._known[key] = make()
        return self._known[key]


def _any_cell(rows: Floats) -> Floats:
    return np.broadcast_to(rows.any(axis=1, keepdims=True), rows.shape)


def _nearest(values: Values, domain: Floats) -> Floats:
    """For each in the domain, the next of the values, or else the last."""
    allowed = np.array(sorted(values))
    near: Floats = allowed[np.minimum(np.searchsorted(allowed, domain), len(allowed) - 1)]
    return near
