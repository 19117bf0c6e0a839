"""Binds plans to whole side states, and lists the rows that each reads, as arrays for the kernels."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gamebook.engine.odds.grid.blocks import Block
from gamebook.engine.odds.grid.layout import Layout, UnsuitedError
from gamebook.engine.odds.grid.plans import BoundOperand, Form, Plan, Planner, Term
from gamebook.engine.odds.grid.side_states import SideState, joined
from gamebook.engine.static.formulas import Counters

Whole = NDArray[np.int32]
_FORM = Term._fields.index("form")
MOST_COLUMNS = 5_000
_JOB_BYTES, _TERM_BYTES = 900, 400  # as measured


@dataclass(eq=False)
class BoundPlan:
    """A plan for one side state. Its terms are `span` of `Binder.terms`, where equal ones are kept once."""

    plan: Plan
    span: tuple[int, int]
    forms: list[int]
    is_copy: bool


class Wiring(NamedTuple):
    """The jobs of one block, a job for each row to compute: its column, its bound plan and its span of `inputs`.

    An input is an exit and a column. `onward` has, for each exit and then AGAIN, a mask of the columns read.
    """

    jobs: Whole
    inputs: Whole
    onward: list[int]
    forms: frozenset[int]


class Binder:
    """Makes and caches bound plans, for any grid. It numbers the side states: each is a column of the tables."""

    def __init__(self, layout: Layout) -> None:
        self.planner = Planner(layout)
        self.project = self.planner.project
        self.columns: list[SideState] = []
        self.forms: list[tuple[Form, SideState]] = []
        self.terms: Whole = np.zeros((1024, len(Term._fields)), np.int32)
        self._used, self.size = 0, 0  # in terms, and in bytes
        self.most_terms = 0  # of any one plan
        self._columns: dict[SideState, int] = {}
        self._forms: dict[tuple[Form, SideState], int] = {}
        self._spans: dict[bytes, tuple[int, int]] = {}
        self._template = cache(self._template_of)
        self._bound = cache(self._bind)
        self._job = cache(self._make_job)
        self.wiring = cache(self._wire)

    def column(self, side: SideState) -> int:
        if side not in self._columns:
            if len(self.columns) > MOST_COLUMNS:
                raise UnsuitedError
            self._columns[side] = len(self.columns)
            self.columns.append(side)
        return self._columns[side]

    def of(self, block: Block, side: SideState) -> tuple[BoundPlan, list[tuple[int, SideState]]]:
        """The block's bound plan, and for each of its inputs the exit and the whole side state there."""
        project = self.project
        plan = self.planner.plan(block, project(side, block.fixed))
        bound, rest = self._bound(plan, project(side, block.reads & ~block.fixed)), project(side, ~block.written)
        return bound, [(exit_, joined(rest, changed) if block.written else side) for exit_, changed in plan.inputs]

    def counters_in(self, forms: Iterable[int]) -> set[Counters]:
        """The side counters with which these forms compute their moves."""
        moves = {(bound, self.forms[form][1]) for form in forms for _, bound in self.forms[form][0].move}
        return {joined(bound.side, self.project(side, bound.open))[1] for bound, side in moves}

    def _wire(self, block: Block, lives: tuple[int, ...], columns: int) -> Wiring:
        jobs: list[int] = []
        inputs: list[int] = []
        onward, used = [0] * len(lives), set()
        owns = [column for column, bit in enumerate(bin(columns)[:1:-1]) if bit == "1"]
        made = {own: self._job(block, lives, own) for own in owns}
        # AGAIN leads to fewer flags. Jobs with the same plan share its instructions, if they are side by side.
        for own in sorted(owns, key=lambda own: (self.columns[own][0] & block.written, made[own][0].span)):
            bound, wires = made[own]
            jobs += (own, *bound.span, bound.plan.points, bound.is_copy, len(inputs) // 2, len(wires))
            used.add(bound)
            for exit_, column in wires:
                inputs += (exit_, column)
                onward[exit_] |= 1 << column
        forms = frozenset().union(*[bound.forms for bound in used])
        return Wiring(np.array(jobs, np.int32).reshape(-1, 7), np.array(inputs, np.int32).reshape(-1, 2), onward, forms)

    def _make_job(self, block: Block, lives: tuple[int, ...], column: int) -> tuple[BoundPlan, list[tuple[int, int]]]:
        bound, inputs = self.of(block, self.columns[column])
        self.size += _JOB_BYTES
        return bound, [(exit_, self.column(self.project(side, lives[exit_]))) for exit_, side in inputs]

    def _template_of(self, plan: Plan) -> tuple[Whole, list[int]]:
        """The terms as an array, and for each form a mask of the side state that it has yet to get."""
        masks = [0] * len(plan.forms)
        self.size += _TERM_BYTES * len(plan.terms)
        self.most_terms = max(self.most_terms, len(plan.terms))
        for place, form in enumerate(plan.forms):
            for bound in operands_in(form):
                masks[place] |= bound.open
        return np.array(plan.terms, np.int32).reshape(-1, len(Term._fields)), masks

    def _bind(self, plan: Plan, side: SideState) -> BoundPlan:
        template, masks = self._template(plan)
        forms = []
        for form, mask in zip(plan.forms, masks, strict=True):
            filled = form, self.project(side, mask)
            if filled not in self._forms:
                self._forms[filled] = len(self.forms)
                self.forms.append(filled)
            forms.append(self._forms[filled])
        terms = template.copy()
        terms[:, _FORM] = np.array(forms, np.int32)[template[:, _FORM]]
        if (key := terms.tobytes()) not in self._spans:
            self._spans[key] = first, self._used = self._used, self._used + len(terms)
            self.terms = grown(self.terms, self._used)
            self.terms[first : self._used] = terms
        is_copy = len(plan.terms) == len(plan.inputs) == 1 and plan.forms == [Form((), ((1.0, ()),), ())]
        return BoundPlan(plan, self._spans[key], forms, is_copy and not plan.terms[0].is_discounted)


def operands_in(form: Form) -> Iterator[BoundOperand]:
    factors = [factor for _, some in (*form.weight, *form.stay) for factor in some]
    yield from (bound for bound, _ in factors)
    yield from (bound for move in (form.move, *[move for _, move in factors]) for _, bound in move)


def grown(array: NDArray[Any], length: int) -> NDArray[Any]:
    """The array with room for this many rows."""
    if length <= len(array):
        return array
    return np.concatenate([array, np.zeros((max(length, len(array)), *array.shape[1:]), array.dtype)])
