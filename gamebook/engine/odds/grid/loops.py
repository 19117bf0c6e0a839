"""Loops of nodes: solved by value iteration where that is quick and sure, and else as equations."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from gamebook.engine.odds.grid.layout import UnsuitedError
from gamebook.engine.odds.grid.rows import Rows, Tasks
from gamebook.engine.odds.grid.schedule import Schedule, batches
from gamebook.support.graphs import sccs

_EXACT_ITERATIONS = 40  # past these, a change in the last digit is no reason to go on
_FEW_ITERATIONS, _MOST_ITERATIONS = 200, 3_000
_PROVED_STATES, _BYTES_A_STATE = 1_000_000, 500  # of loops that are solved as equations


class Loops:
    """`is_proved` unless a loop that may have a rare way out was too big to solve as equations."""

    def __init__(self, rows: Rows, memory: int) -> None:
        self._rows, self._nodes = rows, rows.nodes
        self._most_states, self._provable = memory // _BYTES_A_STATE, _PROVED_STATES
        self.is_proved, self.has_equations = True, False

    def loop_of(self, node: int) -> range | None:
        """The nodes that must be solved together with this one; None if it is in no loop that its plan cannot solve."""
        block, _, _, loop = self._nodes.all[node]
        return loop or (range(node, node + 1) if block.loop_heads and block in self._nodes.segments.rare else None)

    def solve(self, jobs: Schedule) -> None:
        rows, nodes = self._rows, self._nodes
        states = rows.cells.size * sum(int(wiring.jobs[:, 3].sum()) for wiring in jobs.values())
        is_rare = any(nodes.all[node].block in nodes.segments.rare for node in jobs)
        fits = states <= self._most_states
        if is_rare and fits and states <= self._provable:
            self._provable -= states
        elif self._iterate(jobs, _FEW_ITERATIONS if fits else _MOST_ITERATIONS):
            self.is_proved &= not is_rare
            return
        elif not fits:
            raise UnsuitedError
        from gamebook.engine.odds.grid.equations import solved_rows

        self.has_equations = True
        for place, row in solved_rows(jobs, nodes, rows.cells, rows.values, rows.rewards.discount):
            rows.put(*place, row)

    def _iterate(self, jobs: Schedule, laps: int) -> bool:
        tasks = self._rows.tasks(list(batches(self._nodes, jobs)))
        return all(self._rows.settles(some, laps, _EXACT_ITERATIONS) for some in _by_columns(tasks))


def _by_columns(tasks: Tasks) -> Iterator[Tasks]:
    """The tasks in parts that can settle one after another, so that a part's rows stay in the CPU's cache.

    Columns that have the same plans stay together, since they may find each other's rows.
    """
    plans: dict[int, set[int]] = defaultdict(set)
    reads: dict[int, set[int]] = defaultdict(set)
    read = tasks.inputs[:, 1].tolist()
    for column, plan, *_, first, count in tasks.jobs.tolist():
        plans[column].add(plan)
        reads[column].update(read[first : first + count])
    firsts: dict[frozenset[int], int] = {}
    for column, its in plans.items():
        reads[column].add(first := firsts.setdefault(frozenset(its), column))
        reads[first].add(column)
    for columns in sccs(plans, lambda column: reads[column] & plans.keys()):
        picked, spans = np.flatnonzero(np.isin(tasks.jobs[:, 0], columns)), tasks.batches.copy()
        spans[:, 3:] = np.searchsorted(picked, spans[:, 3:])
        yield tasks._replace(batches=spans, jobs=tasks.jobs[picked])
