"""Variables as the bits of diagrams: expressions, assignments and look-ups."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, partial, reduce

import numpy as np

from gamebook.engine.machine import MachineState
from gamebook.engine.odds.symbolic.diagrams import Diagrams
from gamebook.engine.odds.symbolic.kernels import GATHER, IF, ZERO, Floats, Whole
from gamebook.engine.odds.symbolic.value_sets import ValueSets
from gamebook.engine.odds.symbolic.variables import Sets, Values, Variables, is_folded, on_arrays
from gamebook.model import expressions as e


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
        self._levels: dict[int, list[tuple[int, int]]] = defaultdict(list)  # each a level, and its place in the code
        self._bits: list[tuple[int, int]] = [(axis, 0)]
        for variable in _in_order(variables, seen.keys() - {axis}):
            for place in reversed(range((len(self.domain[variable]) - 1).bit_length())):
                self._levels[variable].append((len(self._bits), place))
                self._bits.append((variable, place))
        self.diagrams = Diagrams(len(self._bits), max(2, len(self.domain[axis])), memory)
        self.cells = np.resize(self.domain[axis], self.diagrams.width)
        self.known: dict[object, int] = {}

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

    def variable(self, variable: int, values: Values) -> int:
        """Its value; or, where that is none of these, a near one that is."""

        def made() -> int:
            near = _nearest(values, self.cells if variable == self.axis else self.domain[variable])
            if variable == self.axis:
                return self.diagrams.leaf(near)
            found = self.by_value(variable, [self.number(float(value)) for value in near])
            for rival in self._rivals.get(variable, ()) if len(values) > 1 else ():
                for level, _ in self._levels[rival]:
                    found = self.diagrams.apply(IF, self.diagrams.bit(level), ZERO, found)
            return found

        return self._kept(("variable", variable, values), made)

    def by_value(self, variable: int, cases: Sequence[int]) -> int:
        """The diagram that is one of these for each value in the variable's domain."""
        bits = [self.diagrams.bit(level) for level, _ in self._levels[variable]]
        return self.diagrams.selected(bits, [cases[min(code, len(cases) - 1)] for code in range(1 << len(bits))])

    def tested_by(self, diagram: int) -> list[int]:
        """Its variables, from the top."""
        return list(dict.fromkeys(self._bits[level][0] for level in self.diagrams.levels(diagram)))

    def within(self, diagram: int, variable: int, values: Values) -> int:
        """The same for these values of the variable, and for each other the same as for a near one."""
        if len(values) == 1:
            return self.fixed(diagram, variable, min(values))
        return self.by_value(variable, self.cases(diagram, variable, _nearest(values, self.domain[variable])))

    def fixed(self, diagram: int, variable: int, value: int) -> int:
        """The diagram for when the variable has this value."""
        if variable == self.axis:
            return self.assigned(diagram, variable, lambda: self.number(value))
        code = int(self.codes(variable, value)) if self._levels[variable] else 0
        for level, place in self._levels[variable]:
            diagram = self.diagrams.restricted(diagram, level, code >> place & 1)
        return diagram

    def cases(self, diagram: int, variable: int, values: Iterable[int]) -> list[int]:
        """The diagram for each of these values of the variable."""
        if variable == self.axis:
            return [self.fixed(diagram, variable, value) for value in values]
        parts = self.diagrams.split(diagram, [level for level, _ in self._levels[variable]])
        return [parts[code] for code in self.codes(variable, np.array(list(values))).tolist()]

    def assigned(self, diagram: int, variable: int, value: Callable[[], int]) -> int:
        """The diagram for before the variable is given a value, which is made only if it matters."""

        def coded(new: int, place: int | None) -> int:
            def part(rows: Floats) -> Whole:
                return self.codes(variable, rows) if place is None else self.codes(variable, rows) >> place & 1

            return self._kept(("code", variable, new, place), lambda: self.diagrams.combined([new], part))

        if variable == self.axis:
            return self.diagrams.apply(GATHER, diagram, coded(value(), None))
        parts = self.diagrams.split(diagram, [level for level, _ in self._levels[variable]])
        if len(set(parts)) == 1:
            return diagram
        new = value()
        return self.diagrams.selected([coded(new, place) for _, place in self._levels[variable]], parts)

    def value(self, diagram: int, state: MachineState) -> float:
        @cache
        def code(variable: int) -> int:
            return int(self.codes(variable, int(self.variables.in_state(state, variable))))

        return float(
            self.diagrams.row(diagram, lambda at: code(self._bits[at][0]) >> self._bits[at][1] & 1)[code(self.axis)]
        )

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
        if key not in self.known:
            self.known[key] = make()
        return self.known[key]


def _nearest(values: Values, domain: Floats) -> Floats:
    """For each in the domain, the next of the values, or else the last."""
    allowed = np.array(sorted(values))
    near: Floats = allowed[np.minimum(np.searchsorted(allowed, domain), len(allowed) - 1)]
    return near


def _in_order(variables: Variables, wanted: Iterable[int]) -> list[int]:
    """At the top, where they are cheapest to fix, those that last only within a section. A group's stay together."""
    program, lasting = variables.program, 0
    for entry in program.entries.values():
        lasting |= variables.flow.live[entry]
    groups = {
        variables.of_name(member): place
        for place, group in enumerate(program.book.groups, 1)
        for member, _ in group.members
        if group.maximum is not None and (member.name in program.flags or member.name in program.slots)
    }
    return sorted(wanted, key=lambda own: (lasting >> own & 1, groups.get(own, 0), own))
