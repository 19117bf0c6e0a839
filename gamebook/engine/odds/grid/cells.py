"""The cells of one grid, and the plans' forms compiled to sparse matrices over them."""

import math
from collections.abc import Iterable
from functools import cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gamebook.engine.machine import MachineState
from gamebook.engine.odds.grid.binding import Binder, Whole, grown
from gamebook.engine.odds.grid.layout import Layout, UnsuitedError
from gamebook.engine.odds.grid.operands import Operand
from gamebook.engine.odds.grid.plans import BoundOperand, Move, Weight
from gamebook.engine.odds.grid.side_states import SideState, joined
from gamebook.model.expressions import Rational, exact

Row = NDArray[np.float64]
BELOW, LEVEL, ABOVE = 1, 2, 4
EVEN = -1  # in place of a run's weights, if all are 1
_ONE = np.float64(1).tobytes()
_FilledMove = tuple[tuple[int, Operand, SideState], ...]


class Forms(NamedTuple):
    """Each form as a sparse matrix: a scale and a pattern. A pattern has, for each slab, a span of `runs`.

    A run is a first cell, the cell that it reads, a length, and a place in `weights`. `reads` says which slabs a
    pattern reads: BELOW, LEVEL or ABOVE. Its last column is for all the slabs together.
    """

    scales: Row
    patterns: Whole
    spans: Whole
    reads: Whole
    runs: Whole
    weights: Row


class Cells:
    """A grid with one cell for each value of the axes. A slab is the cells that share a value of the outermost axis."""

    def __init__(self, layout: Layout, binder: Binder, ranges: tuple[range, ...]) -> None:
        self.layout, self.binder, self.ranges = layout, binder, ranges
        self.shape = tuple(map(len, ranges))
        self.size, self.slabs = math.prod(self.shape), self.shape[0] if ranges else 1
        self.width = self.size // self.slabs
        self._numbers = np.arange(self.size)
        spans, runs = np.zeros((64, self.slabs + 1), np.int32), np.zeros((64, 4), np.int32)
        self.forms = Forms(np.zeros(64), np.zeros(64, np.int32), spans, spans.copy(), runs, np.zeros(64))
        self._ready: set[int] = set()
        self._patterns: dict[tuple[_FilledMove, bytes], int] = {}
        self._weight_places: dict[bytes, int] = {}
        self._runs_used = self._weights_used = 0
        self._read = cache(self._read_all)
        self.values = cache(self._sort_cells)
        self._targets = cache(self._follow)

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
            is_even = isinstance(weight, float)
            pattern = self._pattern(self._filled(form.move, side), None if is_even else weight)
            self.forms.scales[number], self.forms.patterns[number] = weight if is_even else 1, pattern
            self._ready.add(number)

    def _sort_cells(self, operand: Operand, side: SideState) -> tuple[list[Rational], NDArray[np.intp]]:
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

    def _read_all(self, operand: Operand, side: SideState) -> Any:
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

    def _follow(self, move: _FilledMove) -> NDArray[np.intp]:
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

    def _pattern(self, move: _FilledMove, weights: Row | None) -> int:
        key = move, b"" if weights is None else weights.tobytes()
        if key not in self._patterns:
            self._patterns[key] = len(self._patterns)
            self._add_pattern(self._targets(move), np.ones(self.size) if weights is None else weights)
        return self._patterns[key]

    def _add_pattern(self, targets: NDArray[np.intp], weights: Row) -> None:
        """Append the runs of the matrix that reads each cell's target. A run may span cells of no weight."""
        cells = np.flatnonzero(weights)
        slabs, reaches = cells // self.width, targets[cells] - cells
        firsts = np.flatnonzero(np.diff(reaches, prepend=self.size) | np.diff(slabs, prepend=-1))
        starts, ends = cells[firsts], cells[np.append(firsts[1:], len(cells))[: len(firsts)] - 1] + 1
        if len(starts) == len(set(slabs[firsts].tolist())):  # one that fills its slab needs no clearing first
            lows = slabs[firsts] * self.width
            fits = (lows + reaches[firsts] >= 0) & (lows + self.width + reaches[firsts] <= self.size)
            starts, ends = np.where(fits, lows, starts), np.where(fits, lows + self.width, ends)
        places = [self._weights_at(weights[a:b]) for a, b in zip(starts.tolist(), ends.tolist(), strict=True)]
        first, self._runs_used = self._runs_used, self._runs_used + len(starts)
        count, forms = len(self._patterns), self.forms
        self.forms = forms = forms._replace(
            spans=grown(forms.spans, count), reads=grown(forms.reads, count), runs=grown(forms.runs, self._runs_used)
        )
        forms.runs[first : self._runs_used] = np.column_stack([starts, starts + reaches[firsts], ends - starts, places])
        forms.spans[count - 1] = first + np.searchsorted(slabs[firsts], np.arange(self.slabs + 1))
        sides = np.sign(targets[cells] // self.width - slabs)
        for sign, direction in zip((-1, 0, 1), (BELOW, LEVEL, ABOVE), strict=True):
            forms.reads[count - 1, slabs[sides == sign]] |= direction
        forms.reads[count - 1, -1] = np.bitwise_or.reduce(forms.reads[count - 1])

    def _weights_at(self, weights: Row) -> int:
        """The place of these weights in `forms.weights`, or EVEN. Equal ones are shared, to stay in the CPU cache."""
        key = weights.tobytes()
        if key == _ONE * len(weights):
            return EVEN
        if key not in self._weight_places:
            self._weight_places[key] = first = self._weights_used
            self._weights_used += len(weights)
            self.forms = self.forms._replace(weights=grown(self.forms.weights, self._weights_used))
            self.forms.weights[first : self._weights_used] = weights
        return self._weight_places[key]
