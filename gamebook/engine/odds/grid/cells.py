"""The cells of one grid, and the weight and the target that each of the plans' forms gives to each cell."""

import math
from collections.abc import Callable, Iterable
from itertools import product
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from gamebook.engine.machine import MachineState
from gamebook.engine.odds.grid.binding import Binder, grown
from gamebook.engine.odds.grid.forms import Row, no_forms, with_pattern
from gamebook.engine.odds.grid.layout import Layout, UnsuitedError
from gamebook.engine.odds.grid.operands import Operand
from gamebook.engine.odds.grid.plans import BoundOperand, Move, Weight
from gamebook.engine.odds.grid.side_states import SideState, joined
from gamebook.model.expressions import Rational, exact

_FilledMove = tuple[tuple[int, Operand, SideState], ...]
_Method = TypeVar("_Method", bound=Callable[..., Any])


def _cached(method: _Method) -> _Method:
    """Caches in the instance. Unlike `functools.cache` it makes no cycle, so a grid's arrays go as soon as it does."""

    def recall(cells: "Cells", *arguments: object) -> Any:
        if (found := cells._known.get(key := (method, arguments))) is None:
            found = cells._known[key] = method(cells, *arguments)
        return found

    return cast(_Method, recall)


class Cells:
    """A grid with one cell for each value of the axes. A slab is the cells that share a value of the outermost axis."""

    def __init__(self, layout: Layout, binder: Binder, ranges: tuple[range, ...]) -> None:
        self.layout, self.binder, self.ranges = layout, binder, ranges
        self.shape = tuple(map(len, ranges))
        self.size, self.slabs = math.prod(self.shape), self.shape[0] if ranges else 1
        self.width = self.size // self.slabs
        self._numbers = np.arange(self.size)
        self.forms = no_forms(self.slabs)
        self._ready: set[int] = set()
        self._patterns, self._known = 0, dict[object, Any]()

    def cell(self, state: MachineState) -> int | None:
        """A state's index in a row; None if it is off the grid. An axis that is not live may hold anything."""
        cell, counters, live = 0, state[2], self.layout.flow.live[state[0]]
        for slot, values in zip(self.layout.axes, self.ranges, strict=True):
            value = counters[slot] if live & self.layout.flow.formulas.counter_bit(slot) else values.start
            if value.denominator != 1 or int(value) not in values:
                return None
            cell = cell * len(values) + int(value) - values.start
        return cell

    def prepare(self, forms: Iterable[int]) -> None:
        fresh = sorted(set(forms) - self._ready)
        room, old = len(self.binder.forms), self.forms
        self.forms = old._replace(scales=grown(old.scales, room), patterns=grown(old.patterns, room))
        for number in fresh:
            form, side = self.binder.forms[number]
            weight = self._weigh(form.weight, side)
            if form.stay:
                leave = 1 - self._weigh(form.stay, side)
                # So close to 1, the subtraction has lost the digits that matter.
                if np.any((leave < 1e-5) & (weight > 0)):
                    raise UnsuitedError
                weight = weight / np.maximum(leave, 1e-5)
            is_even, move = isinstance(weight, float), self._filled(form.move, side)
            pattern = self._even_pattern(move) if is_even else self._pattern(move, weight)
            self.forms.scales[number], self.forms.patterns[number] = weight if is_even else 1, pattern
            self._ready.add(number)

    @_cached
    def values(self, operand: Operand, side: SideState) -> tuple[list[Rational], NDArray[np.intp]]:
        """An operand's exact values, and for each cell the index of its value."""
        values = self._exactly(operand, side)
        which = np.broadcast_to(np.arange(values.size).reshape(values.shape), self.shape).reshape(-1)
        return list(map(exact, values.reshape(-1).tolist())), which

    def _weigh(self, weight: Weight, side: SideState) -> Any:
        """The weight's value: one float if it is the same in all cells, else an array."""
        total: Any = 0.0
        for share, factors in weight:
            for bound, move in factors:
                value = self._read(bound.operand, self._side(bound, side))
                share = share * (value[self._targets(self._filled(move, side))] if move else value)
            total = total + share
        return total

    def _side(self, bound: BoundOperand, side: SideState) -> SideState:
        return joined(bound.side, self.binder.project(side, bound.open)) if bound.open else bound.side

    def _filled(self, move: Move, side: SideState) -> _FilledMove:
        return tuple([(slot, bound.operand, self._side(bound, side)) for slot, bound in move])

    @_cached
    def _read(self, operand: Operand, side: SideState) -> Any:
        if not operand.reads & self.layout.gridded:
            return float(operand.formula(*side))
        return np.broadcast_to(self._exactly(operand, side).astype(float), self.shape).reshape(-1)

    def _exactly(self, operand: Operand, side: SideState) -> NDArray[np.object_]:
        bit, counters = self.layout.flow.formulas.counter_bit, list(side[1])
        axes = [
            values if operand.reads & bit(slot) else values[:1]
            for slot, values in zip(self.layout.axes, self.ranges, strict=True)
        ]
        found = []
        for point in product(*axes):
            for slot, value in zip(self.layout.axes, point, strict=True):
                counters[slot] = value
            found.append(operand.formula(side[0], tuple(counters)))
        return np.array(found, object).reshape([len(values) for values in axes])

    @_cached
    def _targets(self, move: _FilledMove) -> NDArray[np.intp]:
        """The cell to which a move takes each cell."""
        if not move:
            return self._numbers
        cells, (slot, operand, side) = self._targets(move[:-1]), move[-1]
        axis = self.layout.axes.index(slot)
        new = np.broadcast_to(self._read(operand, side), self.size)[cells] - self.ranges[axis].start
        if new.min() < 0 or new.max() >= self.shape[axis] or np.any(new % 1):
            raise UnsuitedError
        stride = math.prod(self.shape[axis + 1 :])
        moved: NDArray[np.intp] = cells + (new.astype(np.intp) - cells // stride % self.shape[axis]) * stride
        return moved

    @_cached
    def _even_pattern(self, move: _FilledMove) -> int:
        return self._pattern(move, np.ones(self.size))

    def _pattern(self, move: _FilledMove, weights: Row) -> int:
        self.forms = with_pattern(self.forms, self._patterns, self._targets(move), np.array(weights))
        self._patterns += 1
        return self._patterns - 1
