"""Compiled code that runs a bound plan forwards, from probability mass at its start to mass at its inputs."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from gamebook.engine.odds.grid.binding import Whole
from gamebook.engine.odds.grid.compiled import inner, kernel
from gamebook.engine.odds.grid.forms import BELOW, EVEN, Forms, Row
from gamebook.engine.odds.grid.translation import FORM, INNER, POINT, SCC_END, SOURCE, WAY, slabs_read
from gamebook.engine.odds.grid.value_iteration import MOST_ITERATIONS

Ways = NDArray[np.int16]
_U = np.uint64  # an index with no sign needs no check
_NEGLIGIBLE = 1e-19


@partial(inner, fastmath={"reassoc"})  # so that its sums can be vectorised
def _iterate(terms: Whole, forms: Forms, ways: Ways, mass: Row, moving: Row, every_way: bool) -> float:
    """Move all the mass at the points of one SCC on by one term, and return how much moved."""
    slabs, moved = forms.spans.shape[1] - 1, 0.0
    width, is_falling = mass.shape[1] // slabs, slabs_read(terms, forms, INNER, slabs) & BELOW
    for step in range(slabs):
        slab, point, here = slabs - 1 - step if is_falling else step, _U(len(mass)), 0.0
        for term in range(len(terms) - 1, -1, -1):
            if _U(terms[term, POINT]) != point:
                point, here = _U(terms[term, POINT]), 0.0
                cells = range(_U(slab * width), _U((slab + 1) * width))
                for cell in cells:
                    here += mass[point, cell]
                for cell in cells if here else range(_U(0), _U(0)):
                    moving[cell], mass[point, cell] = mass[point, cell], 0.0
                if every_way and here:
                    here = 0.0
                    for cell in cells:
                        is_new = (moving[cell] > 0) & (ways[point, cell] < 0)
                        moving[cell], ways[point, cell] = is_new, ways[point, cell] + is_new
                        here += is_new
                moved += here
            pattern, scale = forms.patterns[terms[term, FORM]], forms.scales[terms[term, FORM]]
            source, way = _U(terms[term, SOURCE]), terms[term, WAY]
            for run in range(forms.spans[pattern, slab], forms.spans[pattern, slab + 1] if here else 0):
                to, start, weights = _U(forms.runs[run, 0]), _U(forms.runs[run, 1]), _U(forms.runs[run, 3])
                is_even = forms.runs[run, 3] == EVEN
                for i in range(_U(forms.runs[run, 2]) * _U(is_even)):
                    mass[source, start + i] += scale * moving[to + i] * (every_way | (ways[point, to + i] == way))
                for i in range(_U(forms.runs[run, 2]) * _U(not is_even)):
                    share = scale * forms.weights[weights + i] * moving[to + i]
                    mass[source, start + i] += share * (every_way | (ways[point, to + i] == way))
    return moved


@kernel
def forward(terms: Whole, forms: Forms, ways: Ways, readers: Row, onward: Row, every_way: bool) -> bool:
    """Fill `onward[input]` from each row of `readers`, who follow the policy `ways`. False if a loop never drains.

    With `every_way` it only marks the cells that can be reached, and uses `ways` for those that it has seen.
    """
    points, size = ways.shape
    mass, moving = np.zeros((points + len(onward), size)), np.zeros(size)
    for row in range(len(readers)):
        total, end = 0.0, len(terms)
        for cell in range(size):
            mass[0, cell] = readers[row, cell]
            total += readers[row, cell]
        while end and total:
            first, iterations = end - 1, 0
            while first and terms[first - 1, SCC_END] == end:
                first -= 1
            is_loop = slabs_read(terms[first:end], forms, INNER, forms.spans.shape[1] - 1)
            scc, negligible = terms[first:end], total * _NEGLIGIBLE
            while _iterate(scc, forms, ways, mass, moving, every_way) > negligible * (iterations > 8) and is_loop:
                iterations += 1
                if iterations > MOST_ITERATIONS:
                    return False
            end = first
        for source in range(len(onward)):
            for cell in range(size):
                onward[source, row, cell], mass[points + source, cell] = mass[points + source, cell], 0.0
    return True
