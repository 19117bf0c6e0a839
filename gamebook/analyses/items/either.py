"""What is needed in the alternative: the smallest sets of flags without all of which no play wins.

Such a set holds a flag that each win relies on, so only the hitting sets of the wins found so far are tried.
"""

from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from gamebook.analyses.common.reliance import relied_on, sources
from gamebook.analyses.common.retracing import retrace
from gamebook.engine.budget import Budget, BudgetExhausted
from gamebook.engine.flags.sets import bits
from gamebook.engine.machine import SearchNode
from gamebook.engine.search.astar import Query
from gamebook.engine.search.goals import without
from gamebook.engine.search.refinement import STATES, RefinementSearch

_LARGEST = 3


class _Win(NamedTuple):
    """A win of the book without the `lacked` flags. It stays one without more, if it has `relied` on none of those."""

    play: SearchNode
    lacked: int
    relied: int


class Alternatives:
    """`found` are the sets of two or three of the `suspects`, as masks. Each is proved; `complete` if that is all.

    `wins` are real wins, at least one. No suspect is essential.
    """

    def __init__(self, search: RefinementSearch, suspects: int, wins: Iterable[SearchNode]) -> None:
        self.search, self.program, self.suspects = search, search.program, suspects
        self.found: list[int] = []
        self.complete = False
        self._budget = Budget(STATES)
        self._sources = sources(self.program)
        self._wins: list[_Win] = []
        with suppress(BudgetExhausted):
            for win in wins:
                self._learn_from(search, win)
            self._settle()

    def _settle(self) -> None:
        """A set that some win does without grows by each flag that the win relies on."""
        undecided: list[int] = []
        level = {0}
        for _ in range(_LARGEST + 1):
            larger: set[int] = set()
            for banned in sorted(level):
                self._budget.spend(1 + (len(self._wins) + len(self.found)) // 16)
                if any(smaller & banned == smaller for smaller in (*self.found, *undecided)):
                    continue
                if self._witness(banned) is None:
                    winnable = self._wins_without(banned)
                    if not winnable:
                        (undecided if winnable is None else self.found).append(banned)
                        continue
                larger.update(banned | bit for bit in bits(self._witness(banned) or 0))
            level = larger
        self.complete = not undecided

    def _witness(self, banned: int) -> int | None:
        """The flags relied on by a known win that does without these; the fewest, if there are several."""
        fitting = (relied for _, lacked, relied in self._wins if not lacked & ~banned and not relied & banned)
        return min(fitting, key=int.bit_count, default=None)

    def _learn_from(self, search: RefinementSearch, win: SearchNode, lacked: int = 0) -> None:
        self._wins.append(_Win(win, lacked, relied_on(search, win, self.suspects & ~lacked, _LARGEST, self._budget)))

    def _wins_without(self, banned: int) -> bool | None:
        """None if the search gives up."""
        nearest = min(self._wins, key=lambda win: ((win.relied & banned).bit_count(), win.relied.bit_count()))
        if retraced := retrace(self.search, nearest.play, banned, self._budget):
            self._learn_from(self.search, *retraced)
            return True
        abstraction = self.search.abstraction
        self._budget.spend(len(abstraction.arcs) // 4)
        if abstraction.within_reach(banned=banned).isdisjoint(self.search.wins):
            return False
        # A win that never picks the flags up is quicker to look for than one in a rewritten book, and tells more.
        finds = {step for bit in bits(banned) for step in self._sources[bit]}
        with self._budget.attempt(STATES // 8) as share:
            if win := self._shunning.prove(Query(self.search.wins, {}, finds), share):
                self._learn_from(self._shunning, win)
                return True
        self._budget.spend(len(self.program.steps))
        deprived = RefinementSearch(without(self.program, *self.program.flag_names(banned)))
        with self._budget.attempt(STATES // 4) as share:
            if win := deprived.prove(Query(deprived.wins, {}), share):
                self._learn_from(deprived, win, banned)
            return win is not None
        return None

    @cached_property
    def _shunning(self) -> RefinementSearch:
        """A search that can avoid any step that gains a suspect."""
        finds = [step for bit in bits(self.suspects) for step in self._sources[bit]]
        return RefinementSearch(self.program, finds, self.search.flow)
