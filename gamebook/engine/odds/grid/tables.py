"""The rows of one grid: which of them the starts need, and working those out from the last to the first."""

from collections import Counter
from collections.abc import Collection, Iterable
from heapq import heapify, heappop, heappush
from typing import NamedTuple

import numpy as np

from gamebook.engine.odds.grid import kernels
from gamebook.engine.odds.grid.cells import Cells, Row
from gamebook.engine.odds.grid.layout import UnsuitedError
from gamebook.engine.odds.grid.nodes import FAULT, LOST, WON, Nodes
from gamebook.engine.odds.grid.recipes import Recipes, Wiring

_MOST_LAPS = 3_000
_MOST_ROWS = 1 << 21
_HASH_SLOTS = 1 << 15


class Stakes(NamedTuple):
    """What a stop that is no win is worth, and what share of its worth a tolled way keeps."""

    loss: float
    keep: float


PLAIN = Stakes(0.0, 1.0)
# For a policy: going round again costs a trifle and stopping earns a smaller one, so that neither ties with circling.
TOLL = 2e-13
TOLLED = Stakes(1e-290, 1 - TOLL)
Agenda = dict[int, Wiring]


def agenda(nodes: Nodes, recipes: Recipes, wanted: dict[int, int], done: dict[int, int]) -> Agenda:
    """The jobs that the wanted columns of some nodes need, but for those that are done. Columns are masks."""
    wanted, found = dict(wanted), {}
    queue = [-node for node in wanted]
    heapify(queue)
    queued = set(wanted)
    while queue:
        queued.remove(node := -heappop(queue))
        block, children, _, _ = nodes.all[node]
        if node <= FAULT or not (columns := wanted[node] & ~done.get(node, 0)):
            continue
        found[node] = wiring = recipes.wiring(block, tuple([nodes.all[child].live for child in children]), columns)
        for child, read in zip(children, wiring.onward, strict=True):
            if read & ~wanted.get(child, 0):
                wanted[child] = wanted.get(child, 0) | read
                if child not in queued:
                    queued.add(child)
                    heappush(queue, -child)
    for node in found:
        done[node] = done.get(node, 0) | wanted[node]
    return dict(sorted(found.items()))


class Tables:
    """`numbers[node, column]` is a row of the store, or -1. `space` is the memory for the rows, and can be used again."""

    def __init__(self, nodes: Nodes, cells: Cells, stakes: Stakes, space: Row) -> None:
        self.nodes, self.cells, self.recipes, self.stakes = nodes, cells, cells.recipes, stakes
        count = min(len(space) // cells.size, _MOST_ROWS)
        if count <= kernels.RESERVED:
            raise UnsuitedError
        rows = space[: count * cells.size].reshape(count, cells.size)
        rows[LOST], rows[WON], rows[kernels.NOTHING] = stakes.loss, 1, 0
        self.store = kernels.Store(
            rows,
            holders=np.zeros(count, np.int32),
            stamps=np.zeros(count, np.int64),
            free=np.zeros(count, np.int32),
            counts=np.array([0, kernels.RESERVED, kernels.RESERVED]),
            by_content=np.zeros(_HASH_SLOTS, np.int32),
            by_recipe=np.zeros((_HASH_SLOTS, kernels.REMEMBERED_INPUTS + 3), np.int64),
        )
        self.store.holders[[LOST, WON]] = 1
        self.store.stamps[: kernels.RESERVED] = range(kernels.RESERVED)
        self.numbers = np.zeros((0, 0), np.int32)

    def row(self, node: int, column: int) -> int:
        self._make_room()
        return int(self.numbers[node, column])

    def fill(self, jobs: Agenda, kept: Collection[int] | None = None) -> None:
        """With `kept`, the rows of every other node are let go once nothing will read them."""
        self._make_room()
        self.cells.prepare(frozenset().union(*{wiring.forms for wiring in jobs.values()}))
        readers = Counter(child for node in jobs for child in self.nodes.all[node].children)
        finished = -1
        for node in jobs:
            if node <= finished:
                continue
            loop = self.nodes.all[node].loop
            members = [member for member in loop if member in jobs] if loop else [node]
            if loop:
                self._go_round(members, jobs)
            else:
                self._work(node, jobs[node])
            finished = members[-1]
            for member in members if kept is not None else ():
                for child in self.nodes.all[member].children:
                    readers[child] -= 1
                    if not readers[child] and child > FAULT and child not in (kept or ()):
                        kernels.forget(child, self.store, self.numbers)

    def _go_round(self, members: list[int], jobs: Agenda) -> None:
        """A loop's rows go up from zero until none of them rises."""
        for member in members:
            self.numbers[member, jobs[member].jobs[:, 0]] = kernels.NOTHING
        stale = set(members)
        for _ in range(_MOST_LAPS):
            for member in members:
                if member in stale:
                    stale.remove(member)
                    if self._work(member, jobs[member]):
                        stale.update(self._readers(member, members))
            if not stale:
                return
        raise UnsuitedError

    def _readers(self, node: int, among: Iterable[int]) -> list[int]:
        return [other for other in among if node in self.nodes.all[other].children]

    def _work(self, node: int, wiring: Wiring) -> bool:
        children, terms = np.array(self.nodes.all[node].children, np.int32), self.recipes.terms
        outcome = kernels.work(
            node,
            children,
            wiring.jobs,
            wiring.inputs,
            terms,
            self.cells.forms,
            self.store,
            self.numbers,
            self.stakes.keep,
        )
        if outcome == kernels.GAVE_UP:
            raise UnsuitedError
        return outcome == kernels.CHANGED

    def _make_room(self) -> None:
        old, shape = self.numbers, (len(self.nodes.all), len(self.recipes.columns))
        if shape[0] > old.shape[0] or shape[1] > old.shape[1]:
            if shape[0] * shape[1] * old.itemsize > self.store.rows.nbytes // 2 + 1_000_000:
                raise UnsuitedError
            self.numbers = np.full((shape[0] + shape[0] // 8, shape[1] + shape[1] // 8), -1, np.int32)
            self.numbers[: old.shape[0], : old.shape[1]] = old
            self.numbers[[LOST, WON, FAULT]] = [[LOST], [WON], [kernels.FAULTY]]
