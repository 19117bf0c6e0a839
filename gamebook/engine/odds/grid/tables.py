"""The backward pass: computes the rows that some starting states need, from the endings back."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection, Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np

from gamebook.engine.machine import MachineState
from gamebook.engine.odds.grid import kernels
from gamebook.engine.odds.grid.binding import Binder, Wiring
from gamebook.engine.odds.grid.cells import Cells, Row
from gamebook.engine.odds.grid.layout import OutgrownError, UnsuitedError
from gamebook.engine.odds.grid.nodes import FAULT, LOST, WON, BlockNode, NodeGraph
from gamebook.engine.odds.grid.schedule import Schedule, schedule
from gamebook.engine.odds.grid.side_states import SideState
from gamebook.engine.odds.grid.store import FAULTY, NOTHING, new_store

_EXACT_ITERATIONS = 40  # past these, a change in the last digit is no reason to go on
_FEW_ITERATIONS, _MOST_ITERATIONS = 200, 3_000
_PROVED_STATES, _BYTES_A_STATE = 1_000_000, 500  # of loops that are solved as equations


class Rewards(NamedTuple):
    """The reward of a stop that is no win, and the discount factor of an option that could be repeated for ever."""

    loss: float
    discount: float


UNDISCOUNTED = Rewards(0.0, 1.0)
# For a policy: a tiny discount, and a tinier reward for any stop, so that looping for ever is never a best option.
DISCOUNT_RATE = 2e-13
DISCOUNTED = Rewards(1e-290, 1 - DISCOUNT_RATE)
Starts = Collection[MachineState]
Keeps = Callable[[BlockNode], bool]  # whether to keep a node's rows


class RowKey(NamedTuple):
    """A state without its axis counters. It selects a row of win probabilities, in which they select a cell."""

    step: int
    flags: int
    side: SideState


class Tables:
    """The rows for plays from some states, computed on first use. It `keeps` some, and computes others again if asked.

    `is_proved` unless a loop that may have a rare way out was too big to solve as equations.
    `_numbers[node, column]` is a row of the store, or -1.
    """

    def __init__(
        self, nodes: NodeGraph, binder: Binder, starts: Starts, rewards: Rewards, memory: int, keeps: Keeps
    ) -> None:
        self.nodes, self.binder, self.rewards, self._layout = nodes, binder, rewards, nodes.layout
        wanted: dict[int, int] = defaultdict(int)
        for key in map(self.row_key, starts):
            node = nodes.at(key.step, key.flags)
            wanted[node] |= 1 << self._column(node, key.side)
        self._starts, self._keeps, self._done = wanted, keeps, dict[int, int]()
        self._first_jobs: Schedule | None = (jobs := schedule(nodes, binder, wanted, self._done))
        sheets = [counters for _, _, counters in starts]
        ranges = self._layout.ranges(sheets, [*sheets, *binder.counters_in(_forms_of(jobs))])
        self.cells = Cells(self._layout, binder, ranges)
        memory -= nodes.size
        self.is_proved, self._most_states, self._provable = True, memory // _BYTES_A_STATE, _PROVED_STATES
        self.has_equations = False
        self.store = new_store(self.cells.size, memory, rewards.loss)
        self._numbers = np.zeros((0, 0), np.int32)

    def each(self, wanted: dict[int, int]) -> Iterator[int]:
        """Yield each wanted node while its `rows` in these columns (a mask) are at hand. It must be run to its end."""
        jobs, self._first_jobs = self._first_jobs or {}, None
        if jobs and any(columns & ~self._done.get(node, 0) for node, columns in wanted.items() if node > FAULT):
            jobs, self._done = {}, {}
        old = set() if jobs else set(self._done)
        both = {node: wanted.get(node, 0) | self._starts.get(node, 0) for node in (*wanted, *self._starts)}
        jobs = jobs or schedule(self.nodes, self.binder, both, self._done)
        dropped = {node for node in jobs.keys() - old - self._starts.keys() if not self._keeps(self.nodes.all[node])}
        yield from wanted.keys() - jobs.keys()
        yield from (node for node in self._fill(jobs, dropped) if node in wanted)
        for node in dropped:
            del self._done[node]

    def row_key(self, state: MachineState) -> RowKey:
        layout, live = self._layout, self._layout.flow.live[state[0]]
        return RowKey(state[0], state[1] & live & layout.story, self.binder.project(state[1:], live & layout.side))

    def value(self, state: MachineState) -> float:
        return float(self.store.rows[self.row_at(self.row_key(state)), self.cells.cell(state)])

    def row_at(self, key: RowKey) -> int:
        node = self.nodes.at(key.step, key.flags)
        return self.rows(node, [self._column(node, key.side)])[0]

    def rows(self, node: int, columns: list[int]) -> list[int]:
        if node < FAULT:
            return [node] * len(columns)
        if self._first_jobs is not None:
            deque(self.each({}), maxlen=0)
        if missing := sum({1 << column for column in columns}) & ~self._done.get(node, 0):
            deque(self._fill(schedule(self.nodes, self.binder, {node: missing}, self._done)), maxlen=0)
        return list(self._numbers[node, columns].tolist())

    def _column(self, node: int, side: SideState) -> int:
        if node == FAULT:
            raise UnsuitedError
        return self.binder.column(self.binder.project(side, self.nodes.all[node].live))

    def _fill(self, jobs: Schedule, dropped: Collection[int] = ()) -> Iterator[int]:
        """Do the jobs in order, and yield each node. The `dropped` nodes' rows are freed once no job will read them.

        This order keeps like nodes side by side, so that they find each other's rows. Depth first does thrice the work.
        """
        readers = Counter(child for node in jobs for child in self.nodes.all[node].children)
        try:
            self._make_room()
            self.cells.prepare(_forms_of(jobs))
            for _, group in groupby(jobs, key=lambda node: self.nodes.all[node].loop or node):
                members = {node: jobs[node] for node in group}
                block, _, _, loop = self.nodes.all[first := min(members)]
                if loop or (block.loop_heads and block in self.nodes.segments.rare):
                    self._solve_loop(members)
                else:
                    self._work(first, jobs[first])
                yield from members
                for child in [child for member in members for child in self.nodes.all[member].children]:
                    readers[child] -= 1
                    if not readers[child] and child in dropped:
                        kernels.forget(child, self.store, self._numbers)
        except UnsuitedError:
            self._done.clear()  # so that no row of the half-done work is trusted
            raise

    def _solve_loop(self, jobs: Schedule) -> None:
        """By value iteration where that is quick and sure, and else as equations."""
        states = self.cells.size * sum(int(wiring.jobs[:, 3].sum()) for wiring in jobs.values())
        is_rare = any(self.nodes.all[node].block in self.nodes.segments.rare for node in jobs)
        fits = states <= self._most_states
        if is_rare and fits and states <= self._provable:
            self._provable -= states
        elif self._iterate_loop(jobs, _FEW_ITERATIONS if fits else _MOST_ITERATIONS):
            self.is_proved &= not is_rare
            return
        elif not fits:
            raise UnsuitedError
        from gamebook.engine.odds.grid.equations import solved_rows

        self.has_equations = True
        for place, row in solved_rows(jobs, self.nodes, self.cells, self._known_row, self.rewards.discount):
            if not kernels.put(*place, row, self.store, self._numbers):
                raise OutgrownError

    def _known_row(self, node: int, column: int) -> Row:
        if node == FAULT:
            raise UnsuitedError
        return np.asarray(self.store.rows[self._numbers[node, column]])

    def _iterate_loop(self, jobs: Schedule, laps: int) -> bool:
        """Value iteration over a loop of nodes, from zero. Returns whether it came to where no row rises."""
        members = list(jobs)
        for member in members:
            self._numbers[member, jobs[member].jobs[:, 0]] = NOTHING
        readers = defaultdict(list)
        for member in members:
            for child in self.nodes.all[member].children:
                readers[child].append(member)
        stale = set(members)
        for iteration in range(laps):
            for member in members:
                if member in stale:
                    stale.remove(member)
                    if self._work(member, jobs[member], must_rise=iteration > _EXACT_ITERATIONS):
                        stale.update(readers[member])
            if not stale:
                return True
        return False

    def _work(self, node: int, wiring: Wiring, must_rise: bool = False) -> bool:
        children, terms, forms = self.nodes.all[node].children, self.binder.terms, self.cells.forms
        places = np.array((node, *children), np.int32)
        discount = self.rewards.discount
        outcome = kernels.work(places, *wiring[:2], terms, forms, self.store, self._numbers, discount, must_rise)
        if outcome == kernels.FAILED:
            raise OutgrownError if self.store.is_full() else UnsuitedError
        return outcome == kernels.CHANGED

    def _make_room(self) -> None:
        old, shape = self._numbers, (len(self.nodes.all), len(self.binder.columns))
        if shape[0] > old.shape[0] or shape[1] > old.shape[1]:
            if shape[0] * shape[1] * old.itemsize > self.store.rows.nbytes // 2 + 1_000_000:
                raise OutgrownError
            self._numbers = np.full((shape[0] + shape[0] // 8, shape[1] + shape[1] // 8), -1, np.int32)
            self._numbers[: old.shape[0], : old.shape[1]] = old
            self._numbers[[LOST, WON, FAULT]] = [[LOST], [WON], [FAULTY]]


def _forms_of(jobs: Schedule) -> frozenset[int]:
    return frozenset().union(*{wiring.forms for wiring in jobs.values()})
