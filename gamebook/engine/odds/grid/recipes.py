"""Plans made ready for the kernels: filled in with a whole kit, and wired to the rows that they read."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gamebook.engine.odds.grid.blocks import Block
from gamebook.engine.odds.grid.kits import Kit, Kits, joined
from gamebook.engine.odds.grid.layout import Layout, UnsuitedError
from gamebook.engine.odds.grid.plans import Bound, Form, Plan, Planner, Term
from gamebook.engine.static.formulas import Counters

Whole = NDArray[np.int32]
_FORM = Term._fields.index("form")
MOST_KITS = 5_000


@dataclass(eq=False)
class Recipe:
    """A plan for one kit. Its terms are `span` of `Recipes.terms`, and name the forms of `Recipes.forms`."""

    plan: Plan
    span: tuple[int, int]
    forms: list[int]
    is_copy: bool


class Wiring(NamedTuple):
    """What one block does for some kits. A job is a kit's column, its recipe, and its span of `inputs`.

    An input is a hole and a kit's column. `onward` has, for each hole and then AGAIN, the columns read, as a mask.
    """

    jobs: Whole
    inputs: Whole
    onward: list[int]
    forms: frozenset[int]


class Recipes:
    """Each kit met at a node gets a column, by which the tables hold its rows. None of this depends on the grid."""

    def __init__(self, layout: Layout) -> None:
        self.kits = Kits(layout.flow.formulas)
        self.planner = Planner(layout, self.kits)
        self.columns: list[Kit] = []
        self.forms: list[tuple[Form, Kit]] = []
        self.terms: Whole = np.zeros((1024, len(Term._fields)), np.int32)
        self._used = 0
        self._columns: dict[Kit, int] = {}
        self._forms: dict[tuple[Form, Kit], int] = {}
        self._template = cache(self._template_of)
        self._recipe = cache(self._make_recipe)
        self._job = cache(self._make_job)
        self.wiring = cache(self._wire)

    def column(self, kit: Kit) -> int:
        if kit not in self._columns:
            if len(self.columns) > MOST_KITS:
                raise UnsuitedError
            self._columns[kit] = len(self.columns)
            self.columns.append(kit)
        return self._columns[kit]

    def of(self, block: Block, kit: Kit) -> tuple[Recipe, list[tuple[int, Kit]]]:
        """The recipe, and for each of its inputs the hole and the whole kit there."""
        only = self.kits.only
        plan = self.planner.plan(block, only(kit, block.steering))
        recipe, rest = self._recipe(plan, only(kit, block.reads & ~block.steering)), only(kit, ~block.written)
        return recipe, [(hole, joined(rest, changed) if block.written else kit) for hole, changed in plan.inputs]

    def kits_in(self, forms: Iterable[int]) -> set[Counters]:
        """The counters that these forms read as they move about the grid."""
        moves = {(bound, self.forms[form][1]) for form in forms for _, bound in self.forms[form][0].move}
        return {joined(bound.kit, self.kits.only(kit, bound.open))[1] for bound, kit in moves}

    def _wire(self, block: Block, lives: tuple[int, ...], columns: int) -> Wiring:
        jobs: list[int] = []
        inputs: list[int] = []
        onward, recipes = [0] * len(lives), set()
        owns = [column for column, bit in enumerate(bin(columns)[:1:-1]) if bit == "1"]
        for own in sorted(owns, key=lambda column: self.columns[column][0]):  # AGAIN leads to fewer flags
            recipe, wires = self._job(block, lives, own)
            jobs += (own, *recipe.span, recipe.plan.points, recipe.is_copy, len(inputs) // 2, len(wires))
            recipes.add(recipe)
            for hole, column in wires:
                inputs += (hole, column)
                onward[hole] |= 1 << column
        forms = frozenset().union(*[recipe.forms for recipe in recipes])
        return Wiring(np.array(jobs, np.int32).reshape(-1, 7), np.array(inputs, np.int32).reshape(-1, 2), onward, forms)

    def _make_job(self, block: Block, lives: tuple[int, ...], column: int) -> tuple[Recipe, list[tuple[int, int]]]:
        recipe, inputs = self.of(block, self.columns[column])
        return recipe, [(hole, self.column(self.kits.only(kit, lives[hole]))) for hole, kit in inputs]

    def _template_of(self, plan: Plan) -> tuple[Whole, list[int]]:
        """The terms as an array, and for each form the part of the kit that it still has to read."""
        masks = [0] * len(plan.forms)
        for place, form in enumerate(plan.forms):
            for bound in bounds_in(form):
                masks[place] |= bound.open
        return np.array(plan.terms, np.int32).reshape(-1, len(Term._fields)), masks

    def _make_recipe(self, plan: Plan, kit: Kit) -> Recipe:
        template, masks = self._template(plan)
        forms = []
        for form, mask in zip(plan.forms, masks, strict=True):
            filled = form, self.kits.only(kit, mask)
            if filled not in self._forms:
                self._forms[filled] = len(self.forms)
                self.forms.append(filled)
            forms.append(self._forms[filled])
        first, self._used = self._used, self._used + len(template)
        self.terms = grown(self.terms, self._used)
        self.terms[first : self._used] = template
        self.terms[first : self._used, _FORM] = np.array(forms, np.int32)[template[:, _FORM]]
        is_copy = len(plan.terms) == len(plan.inputs) == 1 and plan.forms == [Form((), ((1.0, ()),), ())]
        return Recipe(plan, (first, self._used), forms, is_copy and not plan.terms[0].is_tolled)


def bounds_in(form: Form) -> Iterator[Bound]:
    factors = [factor for _, some in (*form.weight, *form.stay) for factor in some]
    yield from (bound for bound, _ in factors)
    yield from (bound for move in (form.move, *[move for _, move in factors]) for _, bound in move)


def grown(array: NDArray[Any], length: int) -> NDArray[Any]:
    """The array with room for this many rows."""
    if length <= len(array):
        return array
    return np.concatenate([array, np.zeros((max(length, len(array)), *array.shape[1:]), array.dtype)])
