"""More winning plays, each made by sending a known one through a section beside it."""

from collections import deque
from collections.abc import Collection, Iterable
from functools import cached_property

from gamebook.analyses.common.walkthrough import sections_of
from gamebook.engine.budget import Budget
from gamebook.engine.compiled import CompiledBook
from gamebook.engine.machine import SearchNode
from gamebook.engine.search.astar import Estimate, Query
from gamebook.engine.search.heuristic import DistanceHeuristic
from gamebook.engine.search.local_search import LocalSearch

_ONE_DETOUR, _CHEAP_WIN = 6_000, 20_000


class Detours:
    """It is far cheaper than a search for each section, but proves nothing of those that it fails to pass."""

    def __init__(self, compiled: CompiledBook, budget: Budget) -> None:
        self.compiled, self.budget = compiled, budget

    def around(self, win: SearchNode, passed: list[str], sections: Iterable[str], cost: int) -> list[list[str]]:
        """Wins that each pass some more of these sections. `win` may be a play of a program that extends the book's.

        There are none if the `cost` of finding that win was so low that more may as well be found in the same way.
        """
        if cost < _CHEAP_WIN:
            return []
        program, wanted = self.compiled.program, set(sections).difference(passed)
        pending, tried, wins = deque([(win, passed)]), set[str](), []
        while pending:
            hint, passed = pending.popleft()
            for section in (beside for own in passed for beside in self.compiled.graph[own]):
                if section in wanted and section not in tried and self.budget.left > 0:
                    tried.add(section)
                    found = self._through(section, hint)
                    if found and wanted.intersection(path := sections_of(program, found)):
                        wanted.difference_update(path)
                        pending.append((found, path))
                        wins.append(path)
        return wins

    def _through(self, section: str, hint: SearchNode) -> SearchNode | None:
        program, search = self.compiled.program, self.compiled.search

        def towards(goals: Collection[int], estimate: Estimate, share: Budget) -> LocalSearch:
            return LocalSearch(search.machine, Query(goals, {}, hint=hint), estimate, share)

        if estimate := self._estimate:
            with self.budget.attempt(_ONE_DETOUR) as share:
                # Just past the entry, so that only a reader who can still win has got there.
                there = towards(program.steps[program.entries[section]].exits, estimate, share).play()
                return towards(search.wins, estimate, share).play(there)
        return None

    @cached_property
    def _estimate(self) -> Estimate | None:
        """It rules out the inventories with which no win is left."""
        search = self.compiled.search
        with self.budget.attempt(self.budget.left) as share:
            return DistanceHeuristic(search.abstraction, Query(search.wins, {}), share).estimate
        return None
