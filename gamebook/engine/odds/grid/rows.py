"""The rows that nodes have, and the calls to the kernels that compute them."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from gamebook.engine.odds.grid import kernels
from gamebook.engine.odds.grid.binding import Whole
from gamebook.engine.odds.grid.cells import Cells
from gamebook.engine.odds.grid.forms import Row
from gamebook.engine.odds.grid.instructions import INSTRUCTION, LENGTH, new_code
from gamebook.engine.odds.grid.layout import OutgrownError, UnsuitedError
from gamebook.engine.odds.grid.nodes import FAULT, LOST, WON, NodeGraph
from gamebook.engine.odds.grid.schedule import Batch
from gamebook.engine.odds.grid.store import FAULTY, NOTHING, new_store

_FEW_INSTRUCTIONS = 4_000


class Rewards(NamedTuple):
    """The reward of a stop that is no win, and the discount factor of an option that could be repeated for ever."""

    loss: float
    discount: float


class Tasks(NamedTuple):
    """Some batches, as `kernels.work` takes them."""

    batches: Whole
    slots: Whole
    jobs: Whole
    inputs: Whole


class Rows:
    """A node has a slot while it has rows. `_numbers[slot, column]` is a row of the store; at first, one of zeros."""

    def __init__(self, nodes: NodeGraph, cells: Cells, rewards: Rewards, memory: int) -> None:
        self.nodes, self.cells, self.rewards, self._memory = nodes, cells, rewards, memory
        self.store = new_store(cells.size, memory, rewards.loss)
        self._slots, self._free = {ending: ending for ending in (LOST, WON, FAULT)}, list[int]()
        self._numbers, self._changes = np.zeros((0, 0), np.int32), np.zeros(0, np.int32)
        self._code, self._most_terms = new_code(_FEW_INSTRUCTIONS, 0), 0

    def of(self, node: int, columns: Whole | int) -> Whole:
        """The store's row for each of these columns, which must have been computed."""
        [slot] = self._slots_of([node])
        return np.asarray(self._numbers[slot][columns])

    def number(self, node: int, column: int) -> int:
        if node == FAULT:
            raise UnsuitedError
        return int(self.of(node, column))

    def put(self, node: int, column: int, values: Row) -> None:
        [slot] = self._slots_of([node])
        if not kernels.put(slot, column, values, self.store, self._numbers):
            raise OutgrownError

    def forget(self, nodes: Iterable[int]) -> None:
        if slots := [self._slots.pop(node) for node in nodes]:
            kernels.forget(np.array(slots, np.int32), self.store, self._numbers)
            self._free += slots

    def tasks(self, batches: Sequence[Batch]) -> Tasks:
        wirings, nodes = {id(wiring): wiring for wiring, _ in batches}, self.nodes.all
        jobs = np.concatenate([wiring.jobs for wiring in wirings.values()])
        spans, first, inputs = {}, 0, 0
        for key, wiring in wirings.items():
            spans[key] = first, first + len(wiring.jobs)
            jobs[slice(*spans[key]), 5] += inputs
            first, inputs = spans[key][1], inputs + len(wiring.inputs)
        listed: list[int] = []
        table = []
        for wiring, members in batches:
            first = len(listed)
            for member in members:
                listed += (member, *nodes[member].children)
            table.append((first, len(listed), (len(listed) - first) // len(members), *spans[id(wiring)]))
        read = np.concatenate([wiring.inputs for wiring in wirings.values()])
        return Tasks(np.array(table, np.int32), np.array(self._slots_of(listed), np.int32), jobs, read)

    def work(self, tasks: Tasks, lap: int = 0, must_rise: bool = False) -> None:
        """Do the jobs. After lap 0, only those are done whose inputs may have changed. `must_rise` ignores rounding."""
        self.run(kernels.work, *tasks, self.cells.binder.terms, self._numbers, self._changes, lap, must_rise)

    def settles(self, tasks: Tasks, laps: int, exact_laps: int) -> bool:
        """Repeat the jobs, for at most so many laps. Returns whether they came to where no row rises."""
        self._changes[:] = -1
        for lap in range(laps):
            self.work(tasks, lap, must_rise=lap > exact_laps)
            if self._changes.max() < lap:
                return True
        return False

    def run(self, kernel: Callable[..., bool], *arguments: object) -> None:
        """Call a kernel that runs plans, and again if its code needs more room."""
        if self._most_terms < self.cells.binder.most_terms:
            self._most_terms = self.cells.binder.most_terms
            self._code = new_code(len(self._code.instructions), self._most_terms)
        while not kernel(*arguments, self.cells.forms, self._code, self.store, self.rewards.discount):
            needed = int(self._code.counts[LENGTH])
            if needed <= len(self._code.instructions):
                raise OutgrownError if self.store.is_full() else UnsuitedError
            if needed * INSTRUCTION.itemsize > self._memory // 8:
                raise OutgrownError
            self._code = new_code(2 * needed, self._most_terms)

    def _slots_of(self, nodes: Sequence[int]) -> list[int]:
        for node in nodes:
            if node not in self._slots:
                self._slots[node] = self._free.pop() if self._free else len(self._slots)
        old, shape = self._numbers, (len(self._slots), len(self.cells.binder.columns))
        if shape[0] > old.shape[0] or shape[1] > old.shape[1]:
            room = [had if size <= had else size + size // 4 for size, had in zip(shape, old.shape, strict=True)]
            if room[0] * room[1] * old.itemsize > self._memory // 2:
                raise OutgrownError
            self._numbers, self._changes = np.full(room, NOTHING, np.int32), np.zeros(room[0], np.int32)
            self._numbers[: old.shape[0], : old.shape[1]] = old
            self._numbers[[LOST, WON, FAULT]] = [[LOST], [WON], [FAULTY]]
        return [self._slots[node] for node in nodes]
