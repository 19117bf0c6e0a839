"""One block played from one state: what each cell is worth, the best way at each point, and where readers go."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gamebook.engine.odds.grid import kernels
from gamebook.engine.odds.grid.blocks import Kind, Segment
from gamebook.engine.odds.grid.cells import Cells, Row
from gamebook.engine.odds.grid.layout import OutgrownError, UnsuitedError
from gamebook.engine.odds.grid.plans import AGAIN
from gamebook.engine.odds.grid.pushing import Ways, push
from gamebook.engine.odds.grid.recipes import Recipe, Whole
from gamebook.engine.odds.grid.tables import TOLL, Post, Tables


class _Verdict(NamedTuple):
    worth: Row
    ways: Ways


class Visit:
    """`exits` are the posts that the block leads to."""

    def __init__(self, tables: Tables, segment: Segment, post: Post) -> None:
        self.tables, self.cells, layout, only = tables, tables.cells, tables.cells.layout, tables.recipes.kits.only
        self.recipe, inputs = tables.recipes.of(segment.block, post.kit)
        self.cells.prepare(self.recipe.forms)
        self._has_picks = any(op.kind is Kind.PICK for op in segment.block.ops)
        self.exits: list[Post] = []
        for hole, kit in inputs:
            step, changed = (post.step, post.flags) if hole == AGAIN else segment.holes[hole]
            live = layout.flow.live[step]
            self.exits.append(Post(step, post.flags & segment.untouched & live | changed, only(kit, live)))

    @cached_property
    def verdict(self) -> _Verdict:
        tables, points = self.tables, self.recipe.plan.points
        where = np.array([0] * points + [tables.row_at(post) for post in self.exits], np.int32)
        found = _Verdict(np.zeros(self.cells.size), np.full((points, self.cells.size), -1, np.int16))
        terms, keep = _terms(self.cells, self.recipe), tables.stakes.keep
        if not kernels.decide(terms, points, where, self.cells.forms, tables.store, keep, TOLL / 8, *found):
            raise OutgrownError if tables.store.is_full() else UnsuitedError
        return found

    def carry(self, readers: Row) -> Row:
        """For each exit, the chance of coming to each of its cells. `readers` may be a stack of rows."""
        plan = self.recipe.plan
        ways = self.verdict.ways if self._has_picks else np.zeros((plan.points, self.cells.size), np.int16)
        return _pushed(self.cells, self.recipe, readers, ways, every_way=False)


def reach(cells: Cells, recipe: Recipe, reached: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """For each input of a recipe, the cells that some play can come to from these."""
    cells.prepare(recipe.forms)
    unseen = np.full((recipe.plan.points, cells.size), -1, np.int16)
    return _pushed(cells, recipe, reached[None].astype(float), unseen, every_way=True)[:, 0] > 0


def _pushed(cells: Cells, recipe: Recipe, readers: Row, ways: Ways, every_way: bool) -> Row:
    if recipe.is_copy:
        return readers[None]
    onward = np.empty((len(recipe.plan.inputs), *readers.shape))
    if not push(_terms(cells, recipe), cells.forms, ways, readers, onward, every_way):
        raise UnsuitedError
    return onward


def _terms(cells: Cells, recipe: Recipe) -> Whole:
    return cells.recipes.terms[slice(*recipe.span)]
