"""A block's Bellman equations, for any grid: each point's value is the greatest of some weighted sums of others."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from gamebook.engine.odds.grid.blocks import Block, BlockOp, Kind
from gamebook.engine.odds.grid.layout import Layout, UnsuitedError
from gamebook.engine.odds.grid.operands import Operand
from gamebook.engine.odds.grid.side_states import SideState, projector, with_counter
from gamebook.rules import dice
from gamebook.support.graphs import postorder, sccs

# In place of an exit: the block's own start, with some side flags used up. That has a row of its own.
AGAIN = -1
_MOST_POINTS = 20_000
_MOST_PRODUCTS = 300  # in the paths that come to one chance op; past that, it is a point of its own


@dataclass(eq=False, slots=True)
class BoundOperand:
    """An operand with the plan's part of the side state filled in. `open` masks the part that it has yet to get."""

    operand: Operand
    side: SideState
    open: int


Move = tuple[tuple[int, BoundOperand], ...]  # axes to set, in order
Product = tuple[float, tuple[tuple[BoundOperand, Move], ...]]  # a number times some operands, each taken after a move
Weight = tuple[Product, ...]  # a sum
_ONE: Weight = ((1.0, ()),)


class Form(NamedTuple):
    """A linear map on rows: each cell gets its `move`'s target times `weight / (1 - stay)`; `stay` is a self-loop."""

    move: Move
    weight: Weight
    stay: Weight


class Term(NamedTuple):
    """One addend of one way (option) of a point: a form applied to `source`, which counts points and then inputs.

    `scc_end` is the index after the last term of the point's SCC. `is_inner` if the source is in that SCC, and
    `is_late` if it is also not computed before this point.
    """

    point: int
    way: int
    source: int
    form: int
    is_discounted: bool
    scc_end: int
    is_inner: bool
    is_late: bool


@dataclass(eq=False)
class Plan:
    """The equations of a block. A point is an unknown row; point 0 is the start. An input is an exit and side state."""

    points: int
    inputs: list[tuple[int, SideState]]
    terms: list[Term]
    forms: list[Form]


_Sum = dict[tuple[Move, int], Weight]  # by move and source; an input's number is inverted


class Planner:
    def __init__(self, layout: Layout) -> None:
        self.layout, self.project = layout, projector(layout.flow.formulas)
        self.bound = cache(BoundOperand)
        self.plan = cache(lambda block, side: _PlanBuilder(self, block, side).plan())


class _PlanBuilder:
    def __init__(self, planner: Planner, block: Block, side: SideState) -> None:
        self.planner, self.block, self.project = planner, block, planner.project
        self.places: list[tuple[int, SideState]] = []
        self.points: dict[tuple[int, SideState], int] = {}
        self.inputs: dict[tuple[int, SideState], int] = {}
        self.flags = self.places[self._point(0, side)][1][0]
        self.ways = [self._ways(*place) for place in self.places]  # which adds to the places

    def plan(self) -> Plan:
        terms: list[Term] = []
        forms: dict[Form, int] = {}
        for scc in sccs([0], lambda point: self._sources(point, unmoved=False)):
            order, rows = self._in_order(scc), []
            for point, place in order.items():
                op = self.block.ops[self.places[point][0]]
                for way, addends in self.ways[point].items():
                    stay = addends.get(((), point), ())
                    is_discounted = op.kind is Kind.CHOICE and bool(op.number >> way & 1)
                    for (move, source), weight in addends.items():
                        # A way that only leads back to its point keeps a term, of no weight.
                        is_stay = (move, source) == ((), point)
                        if not is_stay or len(addends) == 1:
                            form = forms.setdefault(Form(move, () if is_stay else weight, stay), len(forms))
                            number = source if source >= 0 else len(self.places) + ~source
                            is_late = order.get(source, -1) >= place
                            rows.append((point, way, number, form, is_discounted, source in order, is_late))
            terms += [Term(*row[:5], len(terms) + len(rows), *row[5:]) for row in rows]
        return Plan(len(self.places), list(self.inputs), terms, list(forms))

    def _sources(self, point: int, unmoved: bool) -> list[int]:
        sums = self.ways[point].values()
        return [source for addends in sums for move, source in addends if source >= 0 and not (unmoved and move)]

    def _in_order(self, scc: list[int]) -> dict[int, int]:
        """A position for each point of an SCC: as far as can be, after those that it reads at its own cell."""
        members = set(scc)
        order = postorder(-1, lambda p: scc if p < 0 else [q for q in self._sources(p, unmoved=True) if q in members])
        return {point: place for place, point in enumerate(order[:-1])}

    def _point(self, at: int, side: SideState) -> int:
        place = at, self.project(side, self.block.ops[at].kept | ~self.block.written)
        if place not in self.points:
            if len(self.places) > _MOST_POINTS:
                raise UnsuitedError
            self.points[place] = len(self.places)
            self.places.append(place)
        return self.points[place]

    def _ways(self, at: int, side: SideState) -> dict[int, _Sum]:
        op = self.block.ops[at]
        if op.kind is not Kind.CHOICE:
            return {0: self._sum(at, side, _ONE, is_start=True)}
        ways = zip(op.detail, op.exits, [self._times(_ONE, guard, side, ()) for guard in op.operands], strict=True)
        return {way: self._sum(then, side, weight) for way, then, weight in ways if weight}

    def _sum(self, first: int, side: SideState, weight: Weight, is_start: bool = False) -> _Sum:
        """The weighted sum of the points and inputs that chance leads to from an op. Paths that meet are merged."""
        found: _Sum = defaultdict(tuple)
        ops, ranks = self.block.ops, self.block.ranks
        waiting: dict[int, dict[tuple[SideState, Move], Weight]] = {first: {(side, ()): weight}}
        while waiting:
            paths = waiting.pop(at := min(waiting, key=ranks.__getitem__))
            op = ops[at]
            is_too_big = op.kind in (Kind.CHANCE, Kind.THROW) and sum(map(len, paths.values())) > _MOST_PRODUCTS
            is_point = not is_start and (op.kind is Kind.CHOICE or at in self.block.loop_heads or is_too_big)
            is_start = False
            for (side, move), weight in paths.items():
                if op.kind is Kind.EXIT:
                    source = self.inputs.setdefault((op.number, self.project(side, op.kept)), len(self.inputs))
                    found[move, ~source] += weight
                elif is_point and at == 0 and side[0] != self.flags and side[0] | self.flags == self.flags:
                    source = self.inputs.setdefault((AGAIN, self.project(side, op.kept)), len(self.inputs))
                    found[move, ~source] += weight
                elif is_point:
                    found[move, self._point(at, side)] += weight
                else:
                    for then, side_then, move_then, share in self._step(op, side, move, weight):
                        if ops[then].kept != op.kept:
                            side_then = self.project(side_then, ops[then].kept | ~self.block.written)
                        onward = waiting.setdefault(then, {})
                        onward[side_then, move_then] = onward.get((side_then, move_then), ()) + share
        return found

    def _step(
        self, op: BlockOp, side: SideState, move: Move, weight: Weight
    ) -> list[tuple[int, SideState, Move, Weight]]:
        then = op.exits[0]
        if op.kind is Kind.CHANCE:
            shares = [self._times(weight, operand, side, move) for operand in op.operands]
            return [(then, side, move, share) for then, share in zip(op.exits, shares, strict=True) if share]
        if op.kind is Kind.MARK:
            return [(then, (side[0] & ~op.detail[1] | op.detail[0], side[1]), move, weight)]
        if op.kind is Kind.THROW:
            count, sides = op.detail[0], int(op.operands[0].formula(*side))
            if count * (sides - 1) > _MOST_POINTS:
                raise UnsuitedError
            totals = dice.totals(count, sides).items()
            return [
                (then, with_counter(side, op.number, n), move, _scaled(weight, float(share))) for n, share in totals
            ]
        if op.kind is Kind.SPLIT:
            return [
                (then, with_counter(side, op.number, value.formula(*side)), move, self._times(weight, case, side, move))
                for case, value in zip(op.operands[::2], op.operands[1::2], strict=True)
            ]
        if op.number in self.planner.layout.axes:
            return [(then, side, (*move, (op.number, self._bound(op.operands[0], side))), weight)]
        return [(then, with_counter(side, op.number, op.operands[0].formula(*side)), move, weight)]

    def _times(self, weight: Weight, operand: Operand, side: SideState, move: Move) -> Weight:
        if not operand.reads & ~self.block.fixed:
            return _scaled(weight, float(operand.formula(*side)))
        factor = self._bound(operand, side), move if operand.reads & self.planner.layout.gridded else ()
        return tuple([(share, (*factors, factor)) for share, factors in weight])

    def _bound(self, operand: Operand, side: SideState) -> BoundOperand:
        unknown = operand.reads & self.planner.layout.side & ~self.block.fixed
        return self.planner.bound(operand, self.project(side, operand.reads), unknown)


def _scaled(weight: Weight, scale: float) -> Weight:
    if scale == 1:
        return weight
    return tuple([(share * scale, factors) for share, factors in weight]) if scale else ()
