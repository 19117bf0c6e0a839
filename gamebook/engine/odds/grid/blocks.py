"""The program cut into blocks. A block runs from one cut to the next ones, and reads none of the story's flags."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from gamebook.engine.odds.contract import Reader
from gamebook.engine.odds.grid.layout import Layout, UnsuitedError
from gamebook.engine.odds.grid.readings import Reading, Readings
from gamebook.rules.steps import Assign, Contest, Decide, Enter, Mark, NoOp, Stop, Throw
from gamebook.support.graphs import postorder

_MOST_OPS = 20_000
Spot = tuple[int, int]  # a step, and the story's flags


class Kind(Enum):
    HOLE = auto()  # the way out of the block that has this `number`
    SET = auto()  # sets the slot that has this `number`
    THROW = auto()  # likewise, to `detail[0]` dice
    MARK = auto()  # gains and loses the flags in `detail`
    FORK = auto()  # the readings are the chances of the exits
    PICK = auto()  # the readings say which exits are open, and `detail` has their ways; `number` masks the tolled


class Op(NamedTuple):
    """`kept` are the variables that the block changes, and that still matter here."""

    kind: Kind
    exits: tuple[int, ...] = ()
    readings: tuple[Reading, ...] = ()
    number: int = 0
    detail: tuple[int, ...] = ()
    kept: int = 0


@dataclass(eq=False)
class Block:
    """Equal ones are one object. The first op comes first; `laps` are those at which a loop comes round.
    `ranks` rise along the block, loops aside.

    `steering` is the part of the kit that a plan must know: what the block changes, and works that out from.
    """

    ops: tuple[Op, ...]
    laps: frozenset[int]
    ranks: list[int]
    reads: int
    written: int
    steering: int
    is_free_choice: bool
    is_sure: bool


class Segment(NamedTuple):
    """A block in its place. Each hole is a step, with what the flags that the block touches are there.

    A plain menu offers the best reader actions that throw no dice and leave the story's flags alone.
    """

    block: Block
    holes: list[Spot]
    untouched: int
    is_plain_menu: bool


class Segments:
    """The cuts are at sections, stops, actions and plain choices, and at the `noted` steps."""

    def __init__(self, layout: Layout, reader: Reader) -> None:
        self.layout, self.flow, self.steps, self.reader = layout, layout.flow, layout.program.steps, reader
        self.readings = Readings(layout)
        self._cuts = {index for index in self.flow.order if self._is_cut(index)}
        self._blocks: dict[tuple[Op, ...], Block] = {}
        self._touched: dict[int, int] = {}
        self._segments: dict[tuple[int, int, frozenset[int]], Segment] = {}

    def touched(self, first: int) -> int:
        """The story's flags that the block from this step can test or change."""
        if first not in self._touched:
            mask = 0
            for index in postorder(first, lambda at: [to for to in self.steps[at].exits if to not in self._cuts]):
                step = self.steps[index]
                mask |= step.gain | step.lose if isinstance(step, Mark) else self.flow.tested[index]
                if isinstance(step, Assign | Throw):
                    mask |= self.flow.formulas.reads(step.value if isinstance(step, Assign) else step.sides)
            self._touched[first] = mask & self.layout.story
        return self._touched[first]

    def at(self, first: int, flags: int, noted: frozenset[int] = frozenset()) -> Segment:
        key = first, flags & self.touched(first), noted
        if key not in self._segments:
            self._segments[key] = self._cut_out(*key)
        return self._segments[key]

    def free_choice(self, options: int) -> Block:
        """The best of some holes."""
        ways = tuple(range(options))
        pick = Op(Kind.PICK, tuple(way + 1 for way in ways), (self.readings.always,) * options, detail=ways)
        return self._block([pick, *[Op(Kind.HOLE, number=way) for way in ways]], [0] * (options + 1))

    def _is_cut(self, index: int) -> bool:
        step = self.steps[index]
        if isinstance(step, Decide):
            return step.kind == "choice" and not self.flow.tested[index] & ~self.layout.story
        return isinstance(step, Enter | Stop) or (isinstance(step, NoOp) and step.source is None)

    def _cut_out(self, first: int, flags: int, noted: frozenset[int]) -> Segment:
        ops: list[Op] = []
        lives: list[int] = []
        holes: list[Spot] = []
        places: dict[tuple[Spot, bool], int] = {}
        pending: list[tuple[int, list[Spot]]] = []
        comes_round = isinstance(self.steps[first], NoOp)

        def place(index: int, flags: int, is_first: bool = False) -> int:
            while True:
                is_hole = not is_first and (
                    index in noted or (index in self._cuts and not (comes_round and index == first))
                )
                spot = index, flags & self.flow.live[index]
                if (spot, is_hole) in places:
                    return places[spot, is_hole]
                op, onward = (Op(Kind.HOLE, number=len(holes)), []) if is_hole else self._op(index, flags)
                if op is not None:
                    break
                [(index, flags)], is_first = onward, False
            holes.extend([spot] * is_hole)
            places[spot, is_hole] = len(ops)
            pending.append((len(ops), onward))
            ops.append(op)
            lives.append(self.flow.live[index])
            return len(ops) - 1

        place(first, flags, is_first=not isinstance(self.steps[first], Stop))
        for at, onward in pending:
            ops[at] = ops[at]._replace(exits=tuple([place(*spot) for spot in onward]))
            if len(ops) > _MOST_OPS:
                raise UnsuitedError
        block = self._block(ops, lives)
        onward = [hole for hole in holes if getattr(self.steps[hole[0]], "outcome", None) != "death"]
        is_plain_menu = comes_round and first in self._cuts and block.is_sure and len(onward) == 1
        return Segment(block, holes, ~self.touched(first), is_plain_menu and self.reader == "best")

    def _op(self, index: int, flags: int) -> tuple[Op | None, list[Spot]]:
        """What a step does, or None if that is nothing but to the story's flags; and where it can lead."""
        step, story, readings = self.steps[index], self.layout.story, self.readings
        if len(step.exits) == 1:
            live, op = self.flow.live[step.exits[0]], None
            if isinstance(step, Mark):
                flags = flags & ~step.lose | step.gain & story
                if (step.gain | step.lose) & live & ~story:
                    op = Op(Kind.MARK, detail=(step.gain & live & ~story, step.lose & live & ~story))
            elif isinstance(step, Assign) and live & self.flow.formulas.counter_bit(step.slot):
                op = Op(Kind.SET, (), (readings.of(step.value, flags),), step.slot)
            elif isinstance(step, Throw) and live & self.flow.formulas.counter_bit(step.slot):
                op = Op(Kind.THROW, (), (readings.of(step.sides, flags),), step.slot, (step.count,))
            return op, [(step.exits[0], flags)]
        if isinstance(step, Contest):
            weights = readings.chances(step, flags)
        elif isinstance(step, Decide) and self.reader == "random":
            weights = readings.whims(step, flags)
        else:
            weights = [readings.of(guard, flags) for guard in self.flow.guards[index]]
        ways = tuple([way for way, weight in enumerate(weights) if weight is not readings.never])
        op = Op(Kind.FORK, (), tuple([weights[way] for way in ways]))
        if isinstance(step, Decide) and self.reader == "best":
            op = op._replace(kind=Kind.PICK, number=self._tolled(index, step), detail=ways)
        return op if len(ways) > 1 else None, [(step.exits[way], flags) for way in ways]

    def _tolled(self, index: int, decision: Decide) -> int:
        """The ways by which a reader might go round for ever, as a mask."""
        if decision.kind == "luck":
            return 0
        if index in self.layout.looping or self.layout.ranks[index] == self.layout.ranks[decision.exits[0]]:
            return -1
        return ~1 if decision.kind == "action" else 0

    def _block(self, ops: list[Op], lives: Collection[int]) -> Block:
        written = steering = reads = 0
        for op in ops:
            changes = sum(op.detail) if op.kind is Kind.MARK else 0
            if op.kind in (Kind.SET, Kind.THROW):
                changes = self.flow.formulas.counter_bit(op.number) & self.layout.kit
            written |= changes
            for reading in op.readings:
                reads |= reading.reads & self.layout.kit
                steering |= reading.reads & self.layout.kit if changes or op.kind is Kind.THROW else 0
        key = tuple([op._replace(kept=live & written) for op, live in zip(ops, lives, strict=True)] if written else ops)
        if key not in self._blocks:
            done = {at: place for place, at in enumerate(postorder(0, lambda at: ops[at].exits))}
            laps = frozenset(to for at in done for to in ops[at].exits if done[to] >= done[at])
            is_free = all(op.kind is Kind.HOLE for op in ops[1:]) and not laps and ops[0].kind in (Kind.PICK, Kind.HOLE)
            is_free = is_free and all(reading is self.readings.always for reading in ops[0].readings)
            is_sure = not any(op.kind is Kind.THROW or any(r.is_dice for r in op.readings) for op in ops)
            self._blocks[key] = Block(
                key, laps, [-done[at] for at in range(len(ops))], reads, written, steering | written, is_free, is_sure
            )
        return self._blocks[key]
