"""The backward pass: computes the rows that some starting states need, from the endings back."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection, Iterator
from itertools import groupby
from typing import NamedTuple

from gamebook.engine.machine import MachineState
from gamebook.engine.odds.grid.binding import Binder
from gamebook.engine.odds.grid.cells import Cells
from gamebook.engine.odds.grid.layout import UnsuitedError
from gamebook.engine.odds.grid.loops import Loops
from gamebook.engine.odds.grid.nodes import FAULT, BlockNode, NodeGraph
from gamebook.engine.odds.grid.rows import Rewards, Rows
from gamebook.engine.odds.grid.schedule import Schedule, batches, schedule
from gamebook.engine.odds.grid.side_states import SideState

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
    """The rows for plays from some states, computed on first use. It `keeps` some, and computes others again."""

    def __init__(
        self, nodes: NodeGraph, binder: Binder, starts: Starts, rewards: Rewards, memory: int, keeps: Keeps
    ) -> None:
        self.nodes, self.binder, self._layout = nodes, binder, nodes.layout
        wanted: dict[int, int] = defaultdict(int)
        for key in map(self.row_key, starts):
            node = nodes.at(key.step, key.flags)
            wanted[node] |= 1 << self._column(node, key.side)
        self._starts, self._keeps, self._done = wanted, keeps, dict[int, int]()
        self._first_jobs: Schedule | None = (jobs := schedule(nodes, binder, wanted, self._done))
        sheets = [counters for _, _, counters in starts]
        ranges = self._layout.ranges(sheets, [*sheets, *binder.counters_in(_forms_of(jobs))])
        self.cells = Cells(self._layout, binder, ranges)
        self.rows = Rows(nodes, self.cells, rewards, memory - nodes.size)
        self.loops = Loops(self.rows, memory - nodes.size)

    def each(self, wanted: dict[int, int]) -> Iterator[int]:
        """Yield each wanted node while its rows in these columns (a mask) are at hand. It must be run to its end."""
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
        return float(self.rows.store.rows[self.row_at(self.row_key(state)), self.cells.cell(state)])

    def row_at(self, key: RowKey) -> int:
        """Its number in the store."""
        node = self.nodes.at(key.step, key.flags)
        column = self._column(node, key.side)
        if node < FAULT:
            return node
        if self._first_jobs is not None:
            deque(self.each({}), maxlen=0)
        if not self._done.get(node, 0) >> column & 1:
            deque(self._fill(schedule(self.nodes, self.binder, {node: 1 << column}, self._done)), maxlen=0)
        return self.rows.number(node, column)

    def _column(self, node: int, side: SideState) -> int:
        if node == FAULT:
            raise UnsuitedError
        return self.binder.column(self.binder.project(side, self.nodes.all[node].live))

    def _fill(self, jobs: Schedule, dropped: Collection[int] = ()) -> Iterator[int]:
        """Do the jobs in order, and yield each node. The `dropped` nodes' rows are freed once no job will read them.

        This order keeps like nodes side by side, so that they find each other's rows. Depth first does thrice the work.
        """
        nodes = self.nodes.all
        readers = Counter(child for node in jobs for child in nodes[node].children if child in dropped)
        try:
            self.cells.prepare(_forms_of(jobs))
            for members in self._computed(jobs):
                yield from members
                read = [child for member in members for child in nodes[member].children if child in dropped]
                readers.subtract(read)
                self.rows.forget([child for child in set(read) if not readers[child]])
        except UnsuitedError:
            self._done.clear()  # so that no row of the half-done work is trusted
            raise

    def _computed(self, jobs: Schedule) -> Iterator[list[int]]:
        """Do the jobs a batch or a loop at a time, and yield its nodes."""
        for loop, group in groupby(jobs, key=self.loops.loop_of):
            some = {node: jobs[node] for node in group}
            if loop:
                self.loops.solve(some)
                yield list(some)
            for batch in () if loop else batches(self.nodes, some):
                self.rows.work(self.rows.tasks([batch]))
                yield batch[1]


def _forms_of(jobs: Schedule) -> frozenset[int]:
    return frozenset().union(*{wiring.forms for wiring in jobs.values()})
