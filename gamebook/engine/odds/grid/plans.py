"""A block's sums, for one kit and any grid: each point of it is worth the best of some weighted sums of others."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from gamebook.engine.chains import strong_parts
from gamebook.engine.flow import postorder
from gamebook.engine.odds.grid.blocks import Block, Kind
from gamebook.engine.odds.grid.kits import Kit, Kits, with_counter
from gamebook.engine.odds.grid.layout import Layout, UnsuitedError
from gamebook.engine.odds.grid.readings import Reading
from gamebook.rules import dice

_MOST_POINTS = 20_000
_LONGEST_SUM = 64  # ops gone through in one sum, past which each fork is a point of its own


@dataclass(eq=False, slots=True)
class Bound:
    """A reading, with the part of the kit that the plan knows. `open` is the part that it reads and does not know."""

    reading: Reading
    kit: Kit
    open: int


Move = tuple[tuple[int, Bound], ...]  # axes to set, in order
Product = tuple[float, tuple[tuple[Bound, Move], ...]]  # a number times some readings, each taken after a move
Weight = tuple[Product, ...]  # a sum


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


_Sum = dict[tuple[Move, int], list[Product]]  # by move and source; an input's number is inverted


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
        self._point(0, kit)
        self.ways = [self._ways(*place) for place in self.places]  # which adds to the places

    def plan(self) -> Plan:
        terms: list[Term] = []
        forms: dict[Form, int] = {}
        for part in strong_parts([0], lambda point: self._sources(point, unmoved=False)):
            order, rows = self._in_order(part), []
            for point, place in order.items():
                tolls = self.block.ops[self.places[point][0]]
                for way, addends in self.ways[point].items():
                    stay = tuple(addends.get(((), point), ()))
                    is_tolled = tolls.kind is Kind.PICK and bool(tolls.number >> way & 1)
                    for (move, source), weight in addends.items():
                        # A way that only leads back to its point keeps a term, of no weight.
                        is_stay = (move, source) == ((), point)
                        if not is_stay or len(addends) == 1:
                            form = forms.setdefault(Form(move, () if is_stay else tuple(weight), stay), len(forms))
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
            return {0: self._sum(at, kit, (1.0, ()), is_start=True)}
        opened = [self._times((1.0, ()), guard, kit, ()) for guard in op.readings]
        ways = zip(op.detail, op.exits, opened, strict=True)
        return {way: self._sum(then, kit, product) for way, then, product in ways if product[0]}

    def _sum(self, at: int, kit: Kit, product: Product, is_start: bool = False) -> _Sum:
        found: _Sum = defaultdict(list)
        paths: list[tuple[int, Kit, Move, Product]] = [(at, kit, (), product)]
        for count, (at, kit, move, product) in enumerate(paths):
            op = self.block.ops[at]
            is_point = op.kind is Kind.PICK or at in self.block.laps
            is_point |= count > _LONGEST_SUM and op.kind in (Kind.FORK, Kind.THROW) and not self._is_settled(at)
            if op.kind is Kind.HOLE:
                found[move, ~self.inputs.setdefault((op.number, self.only(kit, op.kept)), len(self.inputs))].append(
                    product
                )
            elif is_point and not (is_start and count == 0):
                found[move, self._point(at, kit)].append(product)
            elif op.kind is Kind.FORK:
                shares = [self._times(product, reading, kit, move) for reading in op.readings]
                paths += [(then, kit, move, share) for then, share in zip(op.exits, shares, strict=True) if share[0]]
            elif op.kind is Kind.MARK:
                paths.append((op.exits[0], (kit[0] & ~op.detail[1] | op.detail[0], kit[1]), move, product))
            elif op.kind is Kind.THROW:
                sides = op.readings[0].formula(*kit)
                for total, chance in dice.totals(op.detail[0], int(sides)).items():
                    share = product[0] * float(chance), product[1]
                    paths.append((op.exits[0], with_counter(kit, op.number, total), move, share))
            elif op.number in self.planner.layout.axes:
                paths.append((op.exits[0], kit, (*move, (op.number, self._bound(op.readings[0], kit))), product))
            else:
                paths.append((op.exits[0], with_counter(kit, op.number, op.readings[0].formula(*kit)), move, product))
        return found

    def _is_settled(self, at: int) -> bool:
        """Whether it is a fork that has one way on, or leads out of the block on every way but one."""
        op = self.block.ops[at]
        if op.kind is not Kind.FORK or any(reading.is_dice for reading in op.readings):
            return False
        is_known = not any(reading.reads & ~self.block.steering for reading in op.readings)
        return is_known or sum(self.block.ops[then].kind is not Kind.HOLE for then in op.exits) < 2

    def _times(self, product: Product, reading: Reading, kit: Kit, move: Move) -> Product:
        if not reading.reads & ~self.block.steering:
            return product[0] * float(reading.formula(*kit)), product[1]
        is_moved = reading.reads & self.planner.layout.gridded
        return product[0], (*product[1], (self._bound(reading, kit), move if is_moved else ()))

    def _bound(self, reading: Reading, kit: Kit) -> Bound:
        unknown = reading.reads & self.planner.layout.kit & ~self.block.steering
        return self.planner.bound(reading, self.only(kit, reading.reads), unknown)
