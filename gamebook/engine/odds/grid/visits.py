"""One block entered at one row key: each cell's value, the best policy, and where probability mass goes."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gamebook.engine.odds.grid import kernels
from gamebook.engine.odds.grid.binding import BoundPlan, Whole
from gamebook.engine.odds.grid.blocks import Kind, Segment
from gamebook.engine.odds.grid.cells import Cells
from gamebook.engine.odds.grid.forms import Row
from gamebook.engine.odds.grid.forward import Ways, forward
from gamebook.engine.odds.grid.layout import UnsuitedError
from gamebook.engine.odds.grid.plans import AGAIN
from gamebook.engine.odds.grid.tables import DISCOUNT_RATE, RowKey, Tables


class _Policy(NamedTuple):
    value: Row
    ways: Ways


class Visit:
    """A block bound to a row key. `exits` are the row keys that it leads to, one for each input of its plan."""

    def __init__(self, tables: Tables, segment: Segment, key: RowKey) -> None:
        self.tables, self.cells, layout, project = tables, tables.cells, tables.cells.layout, tables.binder.project
        self.bound, inputs = tables.binder.of(segment.block, key.side)
        self.cells.prepare(self.bound.forms)
        self._has_choices = any(op.kind is Kind.CHOICE for op in segment.block.ops)
        self.exits: list[RowKey] = []
        for exit_, side in inputs:
            step, changed = (key.step, key.flags) if exit_ == AGAIN else segment.exits[exit_]
            live = layout.flow.live[step]
            self.exits.append(RowKey(step, key.flags & segment.untouched & live | changed, project(side, live)))

    @cached_property
    def policy(self) -> _Policy:
        tables, points = self.tables, self.bound.plan.points
        inputs = np.array([tables.row_at(key) for key in self.exits], np.int32)
        found = _Policy(np.zeros(self.cells.size), np.full((points, self.cells.size), -1, np.int16))
        tables.rows.run(kernels.decide, _terms(self.cells, self.bound), inputs, DISCOUNT_RATE / 8, *found)
        return found

    def carry(self, readers: Row) -> Row:
        """For each exit, the chance of coming to each of its cells. `readers` may be a stack of rows."""
        plan = self.bound.plan
        ways = self.policy.ways if self._has_choices else np.zeros((plan.points, self.cells.size), np.int16)
        return _forward(self.cells, self.bound, readers, ways, every_way=False)


def reach(cells: Cells, bound: BoundPlan, reached: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """For each input of a bound plan, the cells that some play can come to from these."""
    cells.prepare(bound.forms)
    unseen = np.full((bound.plan.points, cells.size), -1, np.int16)
    return _forward(cells, bound, reached[None].astype(float), unseen, every_way=True)[:, 0] > 0


def _forward(cells: Cells, bound: BoundPlan, readers: Row, ways: Ways, every_way: bool) -> Row:
    if bound.is_copy:
        return readers[None]
    onward = np.empty((len(bound.plan.inputs), *readers.shape))
    if not forward(_terms(cells, bound), cells.forms, ways, readers, onward, every_way):
        raise UnsuitedError
    return onward


def _terms(cells: Cells, bound: BoundPlan) -> Whole:
    return cells.binder.terms[slice(*bound.span)]
