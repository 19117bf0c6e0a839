"""A block's sums, for one kit and any grid: each point of it is worth the best of some weighted sums of others."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from gamebook.engine.odds.grid.blocks import Block, Kind, Op
from gamebook.engine.odds.grid.kits import Kit, Kits, with_counter
from gamebook.engine.odds.grid.layout import Layout, UnsuitedError
from gamebook.engine.odds.grid.readings import Reading
from gamebook.rules import dice
from gamebook.support.graphs import postorder, sccs

# In place of a hole: the block's own start, with some flags of the kit used up. That has a row of its own.
AGAIN = -1
_MOST_POINTS = 20_000
_MOST_PRODUCTS = 300  # in the paths that come to one fork; past that, it is a point of its own


@dataclass(eq=False, slots=True)
class Bound:
    """A reading, with the part of the kit that the plan knows. `open` is the part that it reads and does not know."""

    reading: Reading
    kit: Kit
    open: int


Move = tuple[tuple[int, Bound], ...]  # axes to set, in order
Product = tuple[float, tuple[tuple[Bound, Move], ...]]  # a number times some readings, each taken after a move
Weight = tuple[Product, ...]  # a sum
_ONE: Weight = ((1.0, ()),)


class Form(NamedTuple):
    """Takes each cell from where the move leads, times `weight`, over 1 less `stay`: the chance of a wasted lap."""

    move: Move
    weight: Weight
    stay: Weight


class Term(NamedTuple):
    """One addend of one of a point's ways. `source` counts the points and then the inputs.

    `part_end` is the place after the last term of the points that depend on each other; `is_inner` if the source is
    one of those, and `is_late` if it is also not worked out before this point.
    """

    point: int
    way: int
    source: int
    form: int
    is_tolled: bool
    part_end: int
    is_inner: bool
    is_late: bool


@dataclass(eq=False)
class Plan:
    """Point 0 is the block's start. `inputs` are holes, with what the block has made of the kit there."""

    points: int
    inputs: list[tuple[int, Kit]]
    terms: list[Term]
    forms: list[Form]


_Sum = dict[tuple[Move, int], Weight]  # by move and source; an input's number is inverted


class Planner:
    def __init__(self, layout: Layout, kits: Kits) -> None:
        self.layout, self.kits = layout, kits
        self.bound = cache(Bound)
        self.plan = cache(lambda block, kit: _Draft(self, block, kit).plan())


class _Draft:
    def __init__(self, planner: Planner, block: Block, kit: Kit) -> None:
        self.planner, self.block, self.only = planner, block, planner.kits.only
        self.places: list[tuple[int, Kit]] = []
        self.points: dict[tuple[int, Kit], int] = {}
        self.inputs: dict[tuple[int, Kit], int] = {}
        self.flags = self.places[self._point(0, kit)][1][0]
        self.ways = [self._ways(*place) for place in self.places]  # which adds to the places

    def plan(self) -> Plan:
        terms: list[Term] = []
        forms: dict[Form, int] = {}
        for part in sccs([0], lambda point: self._sources(point, unmoved=False)):
            order, rows = self._in_order(part), []
            for point, place in order.items():
                tolls = self.block.ops[self.places[point][0]]
                for way, addends in self.ways[point].items():
                    stay = addends.get(((), point), ())
                    is_tolled = tolls.kind is Kind.PICK and bool(tolls.number >> way & 1)
                    for (move, source), weight in addends.items():
                        # A way that only leads back to its point keeps a term, of no weight.
                        is_stay = (move, source) == ((), point)
                        if not is_stay or len(addends) == 1:
                            form = forms.setdefault(Form(move, () if is_stay else weight, stay), len(forms))
                            number = source if source >= 0 else len(self.places) + ~source
                            rows.append(
                                (point, way, number, form, is_tolled, source in order, order.get(source, -1) >= place)
                            )
            terms += [Term(*row[:5], len(terms) + len(rows), *row[5:]) for row in rows]
        return Plan(len(self.places), list(self.inputs), terms, list(forms))

    def _sources(self, point: int, unmoved: bool) -> list[int]:
        sums = self.ways[point].values()
        return [source for addends in sums for move, source in addends if source >= 0 and not (unmoved and move)]

    def _in_order(self, part: list[int]) -> dict[int, int]:
        """Each point after those that it reads at its own cell, as far as can be."""
        members = set(part)
        order = postorder(-1, lambda p: part if p < 0 else [q for q in self._sources(p, unmoved=True) if q in members])
        return {point: place for place, point in enumerate(order[:-1])}

    def _point(self, at: int, kit: Kit) -> int:
        place = at, self.only(kit, self.block.ops[at].kept | ~self.block.written)
        if place not in self.points:
            if len(self.places) > _MOST_POINTS:
                raise UnsuitedError
            self.points[place] = len(self.places)
            self.places.append(place)
        return self.points[place]

    def _ways(self, at: int, kit: Kit) -> dict[int, _Sum]:
        op = self.block.ops[at]
        if op.kind is not Kind.PICK:
            return {0: self._sum(at, kit, _ONE, is_start=True)}
        ways = zip(op.detail, op.exits, [self._times(_ONE, guard, kit, ()) for guard in op.readings], strict=True)
        return {way: self._sum(then, kit, weight) for way, then, weight in ways if weight}

    def _sum(self, first: int, kit: Kit, weight: Weight, is_start: bool = False) -> _Sum:
        """Follows chance from an op as far as points and holes. Paths that meet again go on as one."""
        found: _Sum = defaultdict(tuple)
        ops, ranks = self.block.ops, self.block.ranks
        waiting: dict[int, dict[tuple[Kit, Move], Weight]] = {first: {(kit, ()): weight}}
        while waiting:
            paths = waiting.pop(at := min(waiting, key=ranks.__getitem__))
            op = ops[at]
            is_tangled = op.kind in (Kind.FORK, Kind.THROW) and sum(map(len, paths.values())) > _MOST_PRODUCTS
            is_point = not is_start and (op.kind is Kind.PICK or at in self.block.laps or is_tangled)
            is_start = False
            for (kit, move), weight in paths.items():
                if op.kind is Kind.HOLE:
                    source = self.inputs.setdefault((op.number, self.only(kit, op.kept)), len(self.inputs))
                    found[move, ~source] += weight
                elif is_point and at == 0 and kit[0] != self.flags and kit[0] | self.flags == self.flags:
                    found[move, ~self.inputs.setdefault((AGAIN, self.only(kit, op.kept)), len(self.inputs))] += weight
                elif is_point:
                    found[move, self._point(at, kit)] += weight
                else:
                    for then, kit_then, move_then, share in self._step(op, kit, move, weight):
                        if ops[then].kept != op.kept:
                            kit_then = self.only(kit_then, ops[then].kept | ~self.block.written)
                        onward = waiting.setdefault(then, {})
                        onward[kit_then, move_then] = onward.get((kit_then, move_then), ()) + share
        return found

    def _step(self, op: Op, kit: Kit, move: Move, weight: Weight) -> list[tuple[int, Kit, Move, Weight]]:
        then = op.exits[0]
        if op.kind is Kind.FORK:
            shares = [self._times(weight, reading, kit, move) for reading in op.readings]
            return [(then, kit, move, share) for then, share in zip(op.exits, shares, strict=True) if share]
        if op.kind is Kind.MARK:
            return [(then, (kit[0] & ~op.detail[1] | op.detail[0], kit[1]), move, weight)]
        if op.kind is Kind.THROW:
            totals = dice.totals(op.detail[0], int(op.readings[0].formula(*kit))).items()
            return [(then, with_counter(kit, op.number, n), move, _scaled(weight, float(share))) for n, share in totals]
        if op.number in self.planner.layout.axes:
            return [(then, kit, (*move, (op.number, self._bound(op.readings[0], kit))), weight)]
        return [(then, with_counter(kit, op.number, op.readings[0].formula(*kit)), move, weight)]

    def _times(self, weight: Weight, reading: Reading, kit: Kit, move: Move) -> Weight:
        if not reading.reads & ~self.block.steering:
            return _scaled(weight, float(reading.formula(*kit)))
        factor = self._bound(reading, kit), move if reading.reads & self.planner.layout.gridded else ()
        return tuple([(share, (*factors, factor)) for share, factors in weight])

    def _bound(self, reading: Reading, kit: Kit) -> Bound:
        unknown = reading.reads & self.planner.layout.kit & ~self.block.steering
        return self.planner.bound(reading, self.only(kit, reading.reads), unknown)


def _scaled(weight: Weight, scale: float) -> Weight:
    if scale == 1:
        return weight
    return tuple([(share * scale, factors) for share, factors in weight]) if scale else ()
