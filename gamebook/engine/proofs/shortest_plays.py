"""A shortest play to every section at once. Each one that is proved shortest helps to prove those beyond it."""

from heapq import heappop, heappush
from typing import NamedTuple

from gamebook.engine.budget import Budget
from gamebook.engine.machine import SearchNode
from gamebook.engine.proofs.coverage import Coverage
from gamebook.engine.search.astar import Query
from gamebook.engine.search.refinement import STATES
from gamebook.rules.steps import Enter
from gamebook.support.graphs import postorder

_WORK = STATES


class ShortestPlay(NamedTuple):
    play: SearchNode
    length: int
    proved: bool


class ShortestPlays:
    """Finds shortest plays to the sections' entry steps, each of which must be a group of the coverage."""

    def __init__(self, coverage: Coverage) -> None:
        self._coverage, self._program = coverage, coverage.program
        self._costs = dict.fromkeys(self._program.entries.values(), 1)
        self._budget = Budget(_WORK)

    def shortest(self) -> dict[int, ShortestPlay]:
        """A play to each reached entry. Dijkstra gives lower bounds; a play above its bound is searched for."""
        coverage, bounds = self._coverage, dict[int, int]()
        start = self._program.start
        pending = sorted((1, False, entry) for entry in ([start] if start in self._costs else self._next(start)))
        while pending:
            bound, searched, entry = heappop(pending)
            if entry in bounds or entry in coverage.ruled_out:
                continue
            if not searched and coverage.lengths.get(entry, 0) > bound and self._search(entry):
                heappush(pending, (coverage.lengths[entry], True, entry))
                continue
            bounds[entry] = bound
            for following in self._next(entry):
                heappush(pending, (bound + 1, False, following))
        return {
            entry: ShortestPlay(coverage.plays[entry], coverage.lengths[entry], coverage.lengths[entry] == bound)
            for entry, bound in bounds.items()
            if entry in coverage.plays
        }

    def _search(self, entry: int) -> bool:
        """Whether the coverage now has a play to this section that is proved shortest."""
        if self._budget.left > 0:
            with self._budget.attempt(_WORK // 3) as share:
                play = self._coverage.search.prove(Query([entry], self._costs), share)
                assert play
                self._coverage.learn(play)
                return True
        return False

    def _next(self, first: int) -> list[int]:
        """The sections that the flag abstraction can enter next."""
        arcs, steps = self._coverage.search.abstraction.arcs, self._program.steps
        between = postorder(first, lambda at: [to for _, to in arcs[at] if not isinstance(steps[to], Enter)])
        return [to for at in between for _, to in arcs[at] if isinstance(steps[to], Enter)]
