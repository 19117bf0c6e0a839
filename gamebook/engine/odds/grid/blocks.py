"""The program cut into blocks: the steps from one cut to the next, specialised to the story flags."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple, assert_never

from gamebook.engine.odds.contract import Reader
from gamebook.engine.odds.grid.layout import Layout, UnsuitedError
from gamebook.engine.odds.grid.operands import Operand, Operands
from gamebook.model.book import Scene
from gamebook.rules.steps import Assign, Begin, Branch, Contest, Decide, Enter, Mark, NoOp, Stop, Throw
from gamebook.support.graphs import postorder

_MOST_OPS = 20_000
_PART_BYTES = 250  # of an op, a segment or an exit, as measured
Location = tuple[int, int]  # a step, and the story's flags


class Kind(Enum):
    EXIT = auto()  # leaves the block by exit `number`
    SET = auto()  # sets the slot that has this `number`
    SPLIT = auto()  # likewise, from the axes: the operands are in pairs, of a case's condition and its value
    THROW = auto()  # likewise, to `detail[0]` dice
    MARK = auto()  # gains and loses the flags in `detail`
    CHANCE = auto()  # the operands are the chances of the exits
    CHOICE = auto()  # the operands say which exits are open; `detail` has their ways, `number` masks the discounted


class BlockOp(NamedTuple):
    """One operation of a block. `kept` masks the side variables that the block writes and that are live here."""

    kind: Kind
    exits: tuple[int, ...] = ()
    operands: tuple[Operand, ...] = ()
    number: int = 0
    detail: tuple[int, ...] = ()
    kept: int = 0


@dataclass(eq=False)
class Block:
    """A graph of ops that starts at op 0. Equal blocks are one object. `ranks` is their reverse postorder.

    `reads`, `written` and `fixed` mask the side state. `fixed` is what a plan is specialised to: the variables that the
    block writes, and those that it computes them from. `uses` masks all that it reads or `changes`, the axes too.
    """

    ops: tuple[BlockOp, ...]
    loop_heads: frozenset[int]
    ranks: list[int]
    reads: int
    written: int
    fixed: int
    is_free_choice: bool
    is_diceless: bool
    uses: int
    changes: int

    @cached_property
    def undiscounted(self) -> tuple[BlockOp, ...]:
        """Its ops, which are the same whether or not it is in a loop."""
        return tuple([op._replace(number=0) if op.kind is Kind.CHOICE else op for op in self.ops])

    def commutes(self, other: "Block") -> bool:
        return not (self.changes & other.uses or self.uses & other.changes)


class Segment(NamedTuple):
    """A block at one step. Each exit is a step, with the values there of the story flags that the block touches.

    `is_plain_menu`: it offers the best reader actions that throw no dice and leave the story flags alone.
    """

    block: Block
    exits: list[Location]
    untouched: int
    is_plain_menu: bool


class Segments:
    """Makes and caches segments. The cuts are at sections, stops, actions, plain choices and any `noted` steps."""

    def __init__(self, layout: Layout, reader: Reader) -> None:
        self.layout, self.flow, self.steps, self.reader = layout, layout.flow, layout.program.steps, reader
        self.operands = Operands(layout)
        self._cuts = {index for index in self.flow.order if self._is_cut(index)}
        self.rare: set[Block] = set()  # those with steps of `Layout.rare`
        self.size = 0  # in bytes
        self._blocks: dict[tuple[BlockOp, ...], Block] = {}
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
            self.size += _PART_BYTES * (1 + len(self._segments[key].exits))
        return self._segments[key]

    def free_choice(self, options: int) -> Block:
        """The block that only chooses the best of so many exits."""
        ways = tuple(range(options))
        choice = BlockOp(Kind.CHOICE, tuple(way + 1 for way in ways), (self.operands.always,) * options, detail=ways)
        return self._block([choice, *[BlockOp(Kind.EXIT, number=way) for way in ways]], [0] * (options + 1))

    def _is_cut(self, index: int) -> bool:
        step = self.steps[index]
        if isinstance(step, Decide):
            is_plain = step.kind == "choice" and not (isinstance(step.source, Scene) and index in self.layout.repeated)
            return is_plain and not self.flow.tested[index] & ~self.layout.story
        return isinstance(step, Enter | Stop) or (isinstance(step, NoOp) and step.source is None)

    def _cut_out(self, first: int, flags: int, noted: frozenset[int]) -> Segment:
        ops: list[BlockOp] = []
        lives: list[int] = []
        exits: list[Location] = []
        places: dict[tuple[Location, bool], int] = {}
        pending: list[tuple[int, list[Location]]] = []
        own: list[int] = []
        is_loop_head = isinstance(self.steps[first], NoOp)

        def place(index: int, flags: int, is_first: bool = False) -> int:
            passed = 0
            while True:
                is_cut = index in self._cuts and not (is_loop_head and index == first)
                is_exit = not is_first and (is_cut or index in noted)
                location = index, flags & self.flow.live[index]
                if (location, is_exit) in places:
                    return places[location, is_exit]
                op, onward = (BlockOp(Kind.EXIT, number=len(exits)), []) if is_exit else self._op(index, flags)
                if op is None and (passed := passed + 1) > len(self.steps):  # a loop of scenes that do nothing
                    op = BlockOp(Kind.CHANCE, (), (self.operands.always,))
                if op is not None:
                    break
                [(index, flags)], is_first = onward, False
            exits.extend([location] * is_exit)
            own.extend([index] * (not is_exit))
            places[location, is_exit] = len(ops)
            pending.append((len(ops), onward))
            ops.append(op)
            lives.append(self.flow.live[index])
            return len(ops) - 1

        place(first, flags, is_first=not isinstance(self.steps[first], Stop))
        for at, onward in pending:
            ops[at] = ops[at]._replace(exits=tuple([place(*location) for location in onward]))
            if len(ops) > _MOST_OPS:
                raise UnsuitedError
        block = self._block(ops, lives)
        if self.reader == "best" and not self.layout.rare.isdisjoint(own):
            self.rare.add(block)
        onward = [exit_ for exit_ in exits if getattr(self.steps[exit_[0]], "outcome", None) != "death"]
        is_plain_menu = is_loop_head and first in self._cuts and block.is_diceless and len(onward) == 1
        return Segment(block, exits, ~self.touched(first), is_plain_menu and self.reader == "best")

    def _op(self, index: int, flags: int) -> tuple[BlockOp | None, list[Location]]:
        """A step's op, or None if it changes at most the story flags; and the locations that can follow."""
        step, story, operands = self.steps[index], self.layout.story, self.operands
        assert not isinstance(step, Stop)  # a stop is always an exit of the block
        live, op = self.flow.live[step.exits[0]], None
        if isinstance(step, Branch | Contest | Decide):
            if len(step.exits) > 1:
                return self._branching(index, step, flags)
        elif isinstance(step, Mark):
            flags = flags & ~step.lose | step.gain & story
            if (step.gain | step.lose) & live & ~story:
                op = BlockOp(Kind.MARK, detail=(step.gain & live & ~story, step.lose & live & ~story))
        elif isinstance(step, Assign | Throw):
            if live & self.flow.formulas.counter_bit(step.slot):
                if isinstance(step, Assign) and (cases := operands.cases(step, flags)):
                    op = BlockOp(Kind.SPLIT, (), cases, step.slot)
                elif isinstance(step, Assign):
                    op = BlockOp(Kind.SET, (), (operands.of(step.value, flags),), step.slot)
                else:
                    op = BlockOp(Kind.THROW, (), (operands.of(step.sides, flags),), step.slot, (step.count,))
        elif not isinstance(step, NoOp | Enter | Begin):
            assert_never(step)
        return op, [(step.exits[0], flags)]

    def _branching(self, at: int, step: Branch | Contest | Decide, flags: int) -> tuple[BlockOp | None, list[Location]]:
        operands = self.operands
        if isinstance(step, Contest):
            weights = operands.chances(step, flags)
        elif isinstance(step, Decide) and self.reader == "random":
            weights = operands.random_chances(step, flags)
        else:
            weights = [operands.of(guard, flags) for guard in self.flow.guards[at]]
        ways = tuple([way for way, weight in enumerate(weights) if weight is not operands.never])
        op = BlockOp(Kind.CHANCE, (), tuple([weights[way] for way in ways]))
        if isinstance(step, Decide) and self.reader == "best":
            op = op._replace(kind=Kind.CHOICE, number=self._discounted(at, step), detail=ways)
        return op if len(ways) > 1 else None, [(step.exits[way], flags) for way in ways]

    def _discounted(self, index: int, decision: Decide) -> int:
        """A mask of the options to discount: those that a reader might repeat for ever."""
        if decision.is_finite:
            return 0
        ranks, exits = self.layout.ranks, decision.exits[:1] if decision.kind == "action" else decision.exits
        if index in self.layout.looping or any(ranks[index] == ranks[to] for to in exits):
            return -1
        return ~1 if decision.kind == "action" else 0

    def _block(self, ops: list[BlockOp], lives: Collection[int]) -> Block:
        changes = sources = uses = 0
        for op in ops:
            own = sum(op.detail) if op.kind is Kind.MARK else 0
            if op.kind in (Kind.SET, Kind.SPLIT, Kind.THROW):
                own = self.flow.formulas.counter_bit(op.number)
            changes |= own
            for operand in op.operands:
                uses |= operand.reads
                sources |= operand.reads if own & self.layout.side or op.kind is Kind.THROW else 0
        reads, written, fixed = (mask & self.layout.side for mask in (uses, changes, sources | changes))
        key = tuple([op._replace(kept=live & written) for op, live in zip(ops, lives, strict=True)] if written else ops)
        if key not in self._blocks:
            done = {at: place for place, at in enumerate(postorder(0, lambda at: ops[at].exits))}
            loop_heads = frozenset(to for at in done for to in ops[at].exits if done[to] >= done[at])
            is_free = (
                all(op.kind is Kind.EXIT for op in ops[1:])
                and not loop_heads
                and ops[0].kind in (Kind.CHOICE, Kind.EXIT)
            )
            is_free = is_free and all(operand is self.operands.always for operand in ops[0].operands)
            is_diceless = not any(op.kind is Kind.THROW or any(r.is_dice for r in op.operands) for op in ops)
            ranks = [-done[at] for at in range(len(ops))]
            self.size += _PART_BYTES * len(ops)
            self._blocks[key] = Block(
                key, loop_heads, ranks, reads, written, fixed, is_free, is_diceless, uses | changes, changes
            )
        return self._blocks[key]
