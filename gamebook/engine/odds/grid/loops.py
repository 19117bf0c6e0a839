"""Loops of nodes: solved by value iteration where that is quick and sure, and else as equations."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from gamebook.engine.odds.grid.layout import UnsuitedError
from gamebook.engine.odds.grid.rows import Rows
from gamebook.engine.odds.grid.schedule import Schedule, batches
from gamebook.support.graphs import sccs

_EXACT_ITERATIONS = 40  # past these, a change in the last digit is no reason to go on
_FEW_ITERATIONS, _MOST_ITERATIONS = 200, 3_000
# Of loops that are solved as equations. Fewer than a few states are not worth equations of their own.
_FEW_STATES, _PROVED_STATES = 20_000, 1_000_000


class Loops:
    """`is_proved` unless a loop that may have a rare way out was too big to solve as equations."""

    def __init__(self, rows: Rows, memory: int) -> None:
        self._rows, self._nodes = rows, rows.nodes
        self._memory, self._provable = memory, _PROVED_STATES
        self.is_proved, self.has_equations = True, False

    def loop_of(self, node: int) -> range | None:
        """The nodes that must be solved together with this one; None if it is in no loop that its plan cannot solve."""
        block, _, _, loop = self._nodes.all[node]
        return loop or (range(node, node + 1) if block.loop_heads and block in self._nodes.segments.rare else None)

    def solve(self, jobs: Schedule) -> None:
        is_rare = any(self._nodes.all[node].block in self._nodes.segments.rare for node in jobs)
        if not is_rare and self._iterate(jobs, _FEW_ITERATIONS):
            return
        from gamebook.engine.odds.grid.equations import Equations

        for part in self._parts(jobs):
            equations = Equations.within(self._memory, part, self._rows)
            if is_rare and equations and equations.states <= self._provable:
                self._provable -= equations.states
            elif self._iterate(part, _FEW_ITERATIONS if equations else _MOST_ITERATIONS):
                self.is_proved &= not is_rare
                continue
            elif not equations:
                raise UnsuitedError
            self.has_equations = True
            equations.solve()

    def _iterate(self, jobs: Schedule, laps: int) -> bool:
        """Whether the rows settle. A few columns are done at a time, so that they stay in the CPU's cache."""
        tasks = self._rows.tasks(list(batches(self._nodes, jobs)))
        for columns in _column_sccs(jobs, joins_like=True):
            picked, spans = np.flatnonzero(np.isin(tasks.jobs[:, 0], columns)), tasks.batches.copy()
            spans[:, 3:] = np.searchsorted(picked, spans[:, 3:])
            if not self._rows.settles(tasks._replace(batches=spans, jobs=tasks.jobs[picked]), laps, _EXACT_ITERATIONS):
                return False
        return True

    def _parts(self, jobs: Schedule) -> Iterator[Schedule]:
        """The jobs in parts that can be solved one after another."""
        points = Counter[int]()
        for wiring in jobs.values():
            points.update(dict(wiring.jobs[:, [0, 3]].tolist()))
        parts, states = list[list[int]](), _FEW_STATES
        for columns in _column_sccs(jobs, joins_like=False):
            if states >= _FEW_STATES:
                parts.append([])
                states = 0
            parts[-1] += columns
            states += self._rows.cells.size * sum(points[column] for column in columns)
        wirings = {id(wiring): wiring for wiring in jobs.values()}
        for columns in parts:
            own = {key: its._replace(jobs=its.jobs[np.isin(its.jobs[:, 0], columns)]) for key, its in wirings.items()}
            yield {node: own[id(wiring)] for node, wiring in jobs.items() if len(own[id(wiring)].jobs)}


def _column_sccs(jobs: Schedule, joins_like: bool) -> Iterator[list[int]]:
    """The jobs' columns in groups, each after those that it reads.

    If it `joins_like` columns, those with the same plans stay together, since they may find each other's rows.
    """
    plans: dict[int, set[int]] = defaultdict(set)
    reads: dict[int, set[int]] = defaultdict(set)
    for wiring in {id(wiring): wiring for wiring in jobs.values()}.values():
        read = wiring.inputs[:, 1].tolist()
        for column, plan, *_, first, count in wiring.jobs.tolist():
            plans[column].add(plan)
            reads[column].update(read[first : first + count])
    firsts: dict[frozenset[int], int] = {}
    for column, its in plans.items() if joins_like else ():
        reads[column].add(first := firsts.setdefault(frozenset(its), column))
        reads[first].add(column)
    return sccs(plans, lambda column: reads[column] & plans.keys())
