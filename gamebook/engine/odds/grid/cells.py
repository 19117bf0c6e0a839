"""One grid, and the forms of the plans as runs of cells in it."""

import math
from collections.abc import Iterable
from functools import cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gamebook.engine.machine import MachineState
from gamebook.engine.odds.grid.kits import Kit, joined
from gamebook.engine.odds.grid.layout import Layout, UnsuitedError
from gamebook.engine.odds.grid.plans import Bound, Move, Weight
from gamebook.engine.odds.grid.readings import Reading
from gamebook.engine.odds.grid.recipes import Recipes, Whole, grown
from gamebook.model.expressions import Rational, exact

Row = NDArray[np.float64]
BELOW, LEVEL, ABOVE = 1, 2, 4
EVEN = -1  # in place of a run's weights, if all are 1
_ONE = np.float64(1).tobytes()
_FilledMove = tuple[tuple[int, Reading, Kit], ...]


class Forms(NamedTuple):
    """A form is a scale and a pattern. A pattern has, for each slab of the grid, a span of `runs`.

    A run is a first cell, the cell that it reads, a length, and a place in `weights`. `looks` says which slabs a
    pattern reads: BELOW, LEVEL or ABOVE. Its last column is for all the slabs together.
    """

    scales: Row
    patterns: Whole
    spans: Whole
    looks: Whole
    runs: Whole
    weights: Row


class Cells:
    """A slab is the cells that share a value of the outermost axis."""

    def __init__(self, layout: Layout, recipes: Recipes, ranges: tuple[range, ...]) -> None:
        self.layout, self.recipes, self.ranges = layout, recipes, ranges
        self.shape = tuple(map(len, ranges))
        self.size, self.slabs = math.prod(self.shape), self.shape[0] if ranges else 1
        self.width = self.size // self.slabs
        self._numbers = np.arange(self.size)
        edges = np.zeros((64, self.slabs + 1), np.int32)
        self.forms = Forms(
            np.zeros(64), np.zeros(64, np.int32), edges, edges.copy(), np.zeros((64, 4), np.int32), np.zeros(64)
        )
        self._ready: set[int] = set()
        self._patterns: dict[tuple[_FilledMove, bytes], int] = {}
        self._stretches: dict[bytes, int] = {}
        self._runs_used = self._weights_used = 0
        self._read = cache(self._read_all)
        self.values = cache(self._sort_cells)
        self._targets = cache(self._follow)

    def cell(self, place: MachineState) -> int | None:
        """Where a state is in a row; None if it is off the grid. An axis that is not live may hold anything."""
        cell, counters, live = 0, place[2], self.layout.flow.live[place[0]]
        for slot, values in zip(self.layout.axes, self.ranges, strict=True):
            value = counters[slot] if live & self.layout.flow.formulas.counter_bit(slot) else values.start
            if value.denominator != 1 or int(value) not in values:
                return None
            cell = cell * len(values) + int(value) - values.start
        return cell

    def prepare(self, forms: Iterable[int]) -> None:
        fresh = sorted(set(forms) - self._ready)
        room = len(self.recipes.forms)
        self.forms = self.forms._replace(
            scales=grown(self.forms.scales, room), patterns=grown(self.forms.patterns, room)
        )
        for number in fresh:
            form, kit = self.recipes.forms[number]
            weight = self._weigh(form.weight, kit)
            if form.stay:
                leave = 1 - self._weigh(form.stay, kit)
                # So close to 1, the subtraction has lost the digits that matter.
                if np.any((leave < 1e-5) & (weight > 0)):
                    raise UnsuitedError
                weight = weight / np.maximum(leave, 1e-5)
            is_even = isinstance(weight, float)
            pattern = self._pattern(self._filled(form.move, kit), None if is_even else weight)
            self.forms.scales[number], self.forms.patterns[number] = weight if is_even else 1, pattern
            self._ready.add(number)

    def _sort_cells(self, reading: Reading, kit: Kit) -> tuple[list[Rational], NDArray[np.intp]]:
        """A reading's exact values, and which of them it has in each cell."""
        values = self._exactly(reading, kit)
        which = np.broadcast_to(np.arange(values.size).reshape(values.shape), self.shape).reshape(-1)
        return list(map(exact, values.reshape(-1).tolist())), which

    def _weigh(self, weight: Weight, kit: Kit) -> Any:
        """A float, or one for each cell."""
        total: Any = 0.0
        for share, factors in weight:
            for bound, move in factors:
                value = self._read(bound.reading, self._kit(bound, kit))
                share = share * (value[self._targets(self._filled(move, kit))] if move else value)
            total = total + share
        return total

    def _kit(self, bound: Bound, kit: Kit) -> Kit:
        return joined(bound.kit, self.recipes.kits.only(kit, bound.open)) if bound.open else bound.kit

    def _filled(self, move: Move, kit: Kit) -> _FilledMove:
        return tuple([(slot, bound.reading, self._kit(bound, kit)) for slot, bound in move])

    def _read_all(self, reading: Reading, kit: Kit) -> Any:
        if not reading.reads & self.layout.gridded:
            return float(reading.formula(*kit))
        return np.broadcast_to(self._exactly(reading, kit).astype(float), self.shape).reshape(-1)

    def _exactly(self, reading: Reading, kit: Kit) -> NDArray[np.object_]:
        bit, counters = self.layout.flow.formulas.counter_bit, list(kit[1])
        axes = [
            values if reading.reads & bit(slot) else values[:1]
            for slot, values in zip(self.layout.axes, self.ranges, strict=True)
        ]
        found = []
        for point in product(*axes):
            for slot, value in zip(self.layout.axes, point, strict=True):
                counters[slot] = value
            found.append(reading.formula(kit[0], tuple(counters)))
        return np.array(found, object).reshape([len(values) for values in axes])

    def _follow(self, move: _FilledMove) -> NDArray[np.intp]:
        """The cell to which a move takes each cell."""
        if not move:
            return self._numbers
        cells, (slot, reading, kit) = self._targets(move[:-1]), move[-1]
        axis = self.layout.axes.index(slot)
        new = np.broadcast_to(self._read(reading, kit), self.size)[cells] - self.ranges[axis].start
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
        """A run goes on through cells of no weight, wherever they lead."""
        cells = np.flatnonzero(weights)
        slabs, reaches = cells // self.width, targets[cells] - cells
        firsts = np.flatnonzero(np.diff(reaches, prepend=self.size) | np.diff(slabs, prepend=-1))
        starts, ends = cells[firsts], cells[np.append(firsts[1:], len(cells))[: len(firsts)] - 1] + 1
        if len(starts) == len(set(slabs[firsts].tolist())):  # one that fills its slab needs no clearing first
            lows = slabs[firsts] * self.width
            fits = (lows + reaches[firsts] >= 0) & (lows + self.width + reaches[firsts] <= self.size)
            starts, ends = np.where(fits, lows, starts), np.where(fits, lows + self.width, ends)
        places = [self._stretch(weights[a:b]) for a, b in zip(starts.tolist(), ends.tolist(), strict=True)]
        first, self._runs_used = self._runs_used, self._runs_used + len(starts)
        count, forms = len(self._patterns), self.forms
        self.forms = forms = forms._replace(
            spans=grown(forms.spans, count), looks=grown(forms.looks, count), runs=grown(forms.runs, self._runs_used)
        )
        forms.runs[first : self._runs_used] = np.column_stack([starts, starts + reaches[firsts], ends - starts, places])
        forms.spans[count - 1] = first + np.searchsorted(slabs[firsts], np.arange(self.slabs + 1))
        sides = np.sign(targets[cells] // self.width - slabs)
        for side, look in zip((-1, 0, 1), (BELOW, LEVEL, ABOVE), strict=True):
            forms.looks[count - 1, slabs[sides == side]] |= look
        forms.looks[count - 1, -1] = np.bitwise_or.reduce(forms.looks[count - 1])

    def _stretch(self, weights: Row) -> int:
        """Where these weights are kept. Most slabs have the same ones, which then stay in the processor's cache."""
        key = weights.tobytes()
        if key == _ONE * len(weights):
            return EVEN
        if key not in self._stretches:
            self._stretches[key] = first = self._weights_used
            self._weights_used += len(weights)
            self.forms = self.forms._replace(weights=grown(self.forms.weights, self._weights_used))
            self.forms.weights[first : self._weights_used] = weights
        return self._stretches[key]
