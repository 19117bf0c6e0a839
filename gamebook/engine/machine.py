"""Runs a program one step at a time. Every engine that holds states of play moves through this."""

from collections.abc import Callable
from fractions import Fraction
from functools import cache, partial
from typing import NamedTuple, assert_never

from gamebook.engine.static.dataflow import Dataflow
from gamebook.engine.static.formulas import Counters
from gamebook.model import expressions as e
from gamebook.model.book import fault, problem_at
from gamebook.rules import dice, steps
from gamebook.support import limits
from gamebook.support.errors import GamebookError, LimitError

# The edge taken (which exit, or the total thrown), then the state that it leads to: step, flags, counters.
Move = tuple[int, int, int, Counters]
MachineState = tuple[int, int, Counters]
_Mover = Callable[[int, Counters], list[Move]]
_MOST_BITS = limits.DIGITS * 10 // 3


class SearchNode(NamedTuple):
    """A state, the `edge` that led to it, and its parent. The chain of parents is a play from the start."""

    edge: int
    step: int
    flags: int
    counters: Counters
    before: "SearchNode | None"

    def from_start(self) -> list["SearchNode"]:
        path = [self]
        while (parent := path[-1].before) is not None:
            path.append(parent)
        return path[::-1]


# Makes a node of a plain tuple, twice as quickly as calling the class does.
as_node: Callable[[tuple[int, int, int, Counters, SearchNode]], SearchNode] = partial(tuple.__new__, SearchNode)


class Machine:
    """The successor function, over the `tracked` variables (a mask; by default, all).

    Tracking fewer over-approximates the book: a guard holds if some value of the other variables would satisfy it.
    """

    def __init__(self, flow: Dataflow, tracked: int | None = None) -> None:
        self.flow, self.program, self.formulas = flow, flow.program, flow.formulas
        self.tracked = flow.formulas.everything if tracked is None else tracked
        self.first = SearchNode(0, self.program.start, 0, (0,) * len(self.program.slots), None)
        self._slots = cache(self.formulas.slots_in)
        self._movers: list[_Mover | None] = [None] * len(self.program.steps)

    def moves(self, index: int, flags: int, counters: Counters) -> list[Move]:
        """The successors of a state, the best dice first. Raises LimitError if a number grows too long."""
        mover = self._movers[index]
        if mover is None:
            mover = self._movers[index] = self._mover(index)
        return mover(flags, counters)

    def successors(self, node: SearchNode) -> list[SearchNode]:
        """The plays that are one move longer, in the order of `moves`."""
        return [as_node((*move, node)) for move in self.moves(node[1], node[2], node[3])]

    def after(self, node: SearchNode, edge: int) -> SearchNode:
        """The play that goes on by this edge; or by the first, where a dead throw has no edge of its own."""
        moves = self.moves(*node[1:4])
        return SearchNode(*next((move for move in moves if move[0] == edge), moves[0]), node)

    def canonical(self, step: int, flags: int, counters: Counters) -> MachineState:
        """The state with its dead and untracked variables zeroed, so that equivalent states are equal."""
        live = self.flow.live[step] & self.tracked
        kept: list[e.Rational] = [0] * len(counters)
        for slot in self._slots(live):
            kept[slot] = counters[slot]
        return step, flags & live, tuple(kept)

    def chances(self, index: int, flags: int, counters: Counters, moves: list[Move]) -> list[Fraction]:
        """The chance of each of these moves. Decisions are the random reader's."""
        step = self.program.steps[index]
        if isinstance(step, steps.Contest) and len(moves) > 1 and not self.flow.tested[index] & ~self.tracked:
            by_exit = dice.contest_chances(step, self.formulas.compile(step.lead)(flags, counters))
            return [by_exit[move[0]] for move in moves]
        if isinstance(step, steps.Throw) and len(moves) > 1:
            by_total = dice.totals(step.count, int(self.formulas.compile(step.sides)(flags, counters)))
            return [by_total[move[0]] for move in moves]
        ranks = [step.options[move[0]].rank if isinstance(step, steps.Decide) else 0 for move in moves]
        least = min(ranks, default=0)
        even = ranks.count(least)
        return [Fraction(rank == least, even) for rank in ranks]

    def guards(self, index: int) -> list[e.Expr]:
        return [self.formulas.weaken(guard, self.tracked) for guard in self.flow.guards[index]]

    def _mover(self, index: int) -> _Mover:
        step: steps.AnyStep = self.program.steps[index]
        match step:
            case steps.Mark():
                then, gain, keep = step.exits[0], step.gain & self.tracked, ~step.lose
                return lambda f, c: [(0, then, f & keep | gain, c)]
            case steps.Assign() | steps.Throw():
                if self.tracked & self.formulas.counter_bit(step.slot):
                    return self._assigner(step) if isinstance(step, steps.Assign) else self._thrower(step)
            case steps.Branch() | steps.Contest() | steps.Decide() | steps.Stop():
                if len(step.exits) != 1:
                    return self._brancher(index, step)
            case steps.NoOp() | steps.Enter() | steps.Begin():
                pass
            case _:
                assert_never(step)
        then = step.exits[0]
        return lambda f, c: [(0, then, f, c)]

    def _brancher(self, index: int, step: steps.Step) -> _Mover:
        edges = [
            (edge, step.exits[edge], None if guard == e.TRUE else self.formulas.compile(guard))
            for edge, guard in enumerate(self.guards(index))
            if not steps.is_never(guard)
        ]
        return lambda f, c: [(edge, then, f, c) for edge, then, holds in edges if holds is None or holds(f, c)]

    def _assigner(self, step: steps.Assign) -> _Mover:
        then, slot, value = step.exits[0], step.slot, self.formulas.compile(step.value)
        if not any(isinstance(node, e.Op) and node.op in ("*", "inv") for node in e.walk(step.value)):
            return lambda f, c: [(0, then, f, (*c[:slot], value(f, c), *c[slot + 1 :]))]

        def multiply(f: int, c: Counters) -> list[Move]:
            number = e.exact(value(f, c))
            if max(number.numerator.bit_length(), number.denominator.bit_length()) > _MOST_BITS:
                message = f"this number grows past {limits.DIGITS:,} digits, which is the limit"
                raise LimitError(problem_at(self.program.book, step.source, message, "give the counter a max"))
            return [(0, then, f, (*c[:slot], number, *c[slot + 1 :]))]

        return multiply

    def _thrower(self, step: steps.Throw) -> _Mover:
        then, slot, sides = step.exits[0], step.slot, self.formulas.compile(step.sides)

        def throw(f: int, c: Counters) -> list[Move]:
            totals = range(step.count, step.count * int(sides(f, c)) + 1)
            ordered = totals if step.low_is_good else reversed(totals)
            return [(total, then, f, (*c[:slot], total, *c[slot + 1 :])) for total in ordered]

        return throw


def fault_at(program: steps.Program, step: steps.Step) -> GamebookError:
    """The error for a play that reaches a "fault" stop."""
    assert isinstance(step, steps.Stop)
    return fault(program.book, step.source, f"a play can get here, and then {step.label}")
