"""The rows of one grid: which of them the starts need, and working those out from the last to the first."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from typing import NamedTuple

import numpy as np

from gamebook.engine.machine import MachineState
from gamebook.engine.odds.grid import kernels
from gamebook.engine.odds.grid.agenda import Agenda, agenda
from gamebook.engine.odds.grid.cells import Cells
from gamebook.engine.odds.grid.kits import Kit
from gamebook.engine.odds.grid.layout import OutgrownError, UnsuitedError
from gamebook.engine.odds.grid.nodes import FAULT, LOST, WON, Node, Nodes
from gamebook.engine.odds.grid.recipes import Recipes, Wiring
from gamebook.engine.odds.grid.store import FAULTY, NOTHING, new_store

_EXACT_LAPS, _MOST_LAPS = 40, 3_000  # past the first, a change in the last digit is no reason to go on


class Stakes(NamedTuple):
    """What a stop that is no win is worth, and what share of its worth a tolled way keeps."""

    loss: float
    keep: float


PLAIN = Stakes(0.0, 1.0)
# For a policy: going round again costs a trifle and stopping earns a smaller one, so that neither ties with circling.
TOLL = 2e-13
TOLLED = Stakes(1e-290, 1 - TOLL)


Keeps = Callable[[Node], bool]


class Post(NamedTuple):
    """A state but for its cell."""

    step: int
    flags: int
    kit: Kit


class Tables:
    """The rows for plays from some states. It `keeps` those of some nodes, and works out others again if asked.

    `_numbers[node, column]` is a row of the store, or -1.
    """

    def __init__(
        self,
        nodes: Nodes,
        recipes: Recipes,
        starts: Collection[MachineState],
        stakes: Stakes,
        memory: int,
        keeps: Keeps,
    ) -> None:
        self.nodes, self.recipes, self.stakes, self._layout = nodes, recipes, stakes, nodes.layout
        wanted: dict[int, int] = defaultdict(int)
        for post in map(self.post, starts):
            node = nodes.at(post.step, post.flags)
            wanted[node] |= 1 << self._column(node, post.kit)
        self._done: dict[int, int] = {}
        jobs = agenda(nodes, recipes, wanted, self._done)
        sheets = [counters for _, _, counters in starts]
        ranges = self._layout.ranges(sheets, [*sheets, *recipes.kits_in(_forms_of(jobs))])
        self.cells = Cells(self._layout, recipes, ranges)
        self.store = new_store(self.cells.size, memory, stakes.loss)
        self._numbers = np.zeros((0, 0), np.int32)
        unwanted = [node for node in jobs if node not in wanted and not keeps(nodes.all[node])]
        self._dropped = {node: self._done.pop(node) for node in unwanted}
        self._fill(jobs, self._dropped)

    def restore(self) -> None:
        """Work out again all that was let go, which is quicker than a row at a time."""
        self._add(self._dropped)

    def post(self, place: MachineState) -> Post:
        live = self._layout.flow.live[place[0]]
        return Post(
            place[0], place[1] & live & self._layout.story, self.recipes.kits.only(place[1:], live & self._layout.kit)
        )

    def worth(self, place: MachineState) -> float:
        return float(self.store.rows[self.row_at(self.post(place)), self.cells.cell(place)])

    def row_at(self, post: Post) -> int:
        node = self.nodes.at(post.step, post.flags)
        return self.rows(node, [self._column(node, post.kit)])[0]

    def rows(self, node: int, columns: list[int]) -> list[int]:
        if node < FAULT:
            return [node] * len(columns)
        if missing := sum({1 << column for column in columns}) & ~self._done.get(node, 0):
            self._add({node: missing})
        return list(self._numbers[node, columns].tolist())

    def _add(self, wanted: dict[int, int]) -> None:
        try:
            self._fill(agenda(self.nodes, self.recipes, wanted, self._done))
        except UnsuitedError:
            self._done.clear()  # so that no row of the half-done work is trusted
            raise

    def _column(self, node: int, kit: Kit) -> int:
        if node == FAULT:
            raise UnsuitedError
        return self.recipes.column(self.recipes.kits.only(kit, self.nodes.all[node].live))

    def _fill(self, jobs: Agenda, dropped: Collection[int] = ()) -> None:
        """The rows of the `dropped` nodes are let go once nothing will read them."""
        self._make_room()
        self.cells.prepare(_forms_of(jobs))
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
            for member in members:
                for child in self.nodes.all[member].children:
                    readers[child] -= 1
                    if not readers[child] and child in dropped:
                        kernels.forget(child, self.store, self._numbers)

    def _go_round(self, members: list[int], jobs: Agenda) -> None:
        """A loop's rows go up from zero until none of them rises."""
        for member in members:
            self._numbers[member, jobs[member].jobs[:, 0]] = NOTHING
        readers = defaultdict(list)
        for member in members:
            for child in self.nodes.all[member].children:
                readers[child].append(member)
        stale = set(members)
        for lap in range(_MOST_LAPS):
            for member in members:
                if member in stale:
                    stale.remove(member)
                    if self._work(member, jobs[member], must_rise=lap > _EXACT_LAPS):
                        stale.update(readers[member])
            if not stale:
                return
        raise UnsuitedError

    def _work(self, node: int, wiring: Wiring, must_rise: bool = False) -> bool:
        children, terms, forms = self.nodes.all[node].children, self.recipes.terms, self.cells.forms
        places = np.array((node, *children), np.int32)
        outcome = kernels.work(
            places, *wiring[:2], terms, forms, self.store, self._numbers, self.stakes.keep, must_rise
        )
        if outcome == kernels.GAVE_UP:
            raise OutgrownError if self.store.is_full() else UnsuitedError
        return outcome == kernels.CHANGED

    def _make_room(self) -> None:
        old, shape = self._numbers, (len(self.nodes.all), len(self.recipes.columns))
        if shape[0] > old.shape[0] or shape[1] > old.shape[1]:
            if shape[0] * shape[1] * old.itemsize > self.store.rows.nbytes // 2 + 1_000_000:
                raise OutgrownError
            self._numbers = np.full((shape[0] + shape[0] // 8, shape[1] + shape[1] // 8), -1, np.int32)
            self._numbers[: old.shape[0], : old.shape[1]] = old
            self._numbers[[LOST, WON, FAULT]] = [[LOST], [WON], [FAULTY]]


def _forms_of(jobs: Agenda) -> frozenset[int]:
    return frozenset().union(*{wiring.forms for wiring in jobs.values()})
