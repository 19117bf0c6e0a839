"""What is needed in the alternative: the smallest sets of flags without all of which no play wins.

Such a set holds a flag that each win relies on, so only the hitting sets of the wins found so far are tried.
"""

from collections.abc import Sequence
from contextlib import suppress
from functools import reduce
from operator import or_
from typing import NamedTuple

from gamebook.analyses.common.reliance import relied_on, sources
from gamebook.analyses.common.retracing import retrace
from gamebook.engine.budget import Budget, BudgetExhausted
from gamebook.engine.flags.sets import bits
from gamebook.engine.machine import SearchNode
from gamebook.engine.search.astar import Query
from gamebook.engine.search.goals import without
from gamebook.engine.search.refinement import STATES, RefinementSearch
from gamebook.engine.static.dataflow import Dataflow

LARGEST = 3


class _Win(NamedTuple):
    """A win of the book without the `lacked` flags. It stays one without more, if it has `relied` on none of those."""

    play: SearchNode
    lacked: int
    relied: int


class Alternatives:
    """`found` are the sets of two or three of the `suspects`, as masks. Each is proved.

    None is missing that has up to `settled` flags. `wins` are real wins, at least one. No suspect is essential.
    """

    def __init__(self, search: RefinementSearch, suspects: int, wins: Sequence[SearchNode]) -> None:
        self.search, self.program, self.suspects = search, search.program, suspects
        self.found: list[int] = []
        self.settled = 0
        self._budget = Budget(STATES)
        self._sources = sources(self.program)
        self._searches: dict[int, RefinementSearch] = {}
        self._wins: list[_Win] = []
        with suppress(BudgetExhausted):
            for win in wins:
                self._learn_from(search, win)
            self._settle()
        if self.settled < 2:
            self._budget = Budget(STATES)
            held = reduce(or_, (at.flags for at in wins[0].from_start()))
            with suppress(BudgetExhausted):
                for flag in bits(suspects & held):
                    self._pair(flag, list(bits(suspects & ~flag)))

    def _pair(self, flag: int, others: list[int]) -> None:
        """Finds, by halving, each other flag that the delete relaxation needs once this one is banned."""
        abstraction, banned = self.search.abstraction, flag + sum(others)
        self._budget.spend(len(abstraction.arcs) // 4)
        if not others or not abstraction.within_reach(banned=banned).isdisjoint(self.search.wins):
            return
        if half := len(others) // 2:
            self._pair(flag, others[:half])
            self._pair(flag, others[half:])
        elif banned not in self.found:
            self.found.append(banned)

    def _settle(self) -> None:
        """A set that some win does without grows by each flag that the win relies on."""
        undecided: list[int] = []
        level = {0}
        for size in range(LARGEST + 1):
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
            self.settled = self.settled if undecided else size

    def _witness(self, banned: int) -> int | None:
        """The flags relied on by a known win that does without these; the fewest, if there are several."""
        fitting = (relied for _, lacked, relied in self._wins if not lacked & ~banned and not relied & banned)
        return min(fitting, key=int.bit_count, default=None)

    def _learn_from(self, search: RefinementSearch, win: SearchNode, lacked: int = 0) -> None:
        self._wins.append(_Win(win, lacked, relied_on(search, win, self.suspects & ~lacked, LARGEST, self._budget)))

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
        if self._wins_shunning(banned, nearest):
            return True
        self._budget.spend(len(self.program.steps))
        deprived = RefinementSearch(without(self.program, *self.program.flag_names(banned)))
        with self._budget.attempt(STATES // 4) as share:
            if win := deprived.prove(Query(deprived.wins, {}, hint=nearest.play), share):
                self._learn_from(deprived, win, banned)
            return win is not None
        return None

    def _wins_shunning(self, banned: int, nearest: _Win) -> bool:
        """Looks for a win that never picks the flags up, but for those that no reader can pass by.

        That is quicker than rewriting the book for each set. One that also shuns what `nearest` relied on settles more.
        """
        forced = sum(bit for bit in bits(banned) if not self._might_shun(self._shunning(0), bit))
        search, shunned = self._shunning(forced), banned & ~forced
        most = shunned
        for bit in bits(nearest.relied & ~banned):
            most |= bit if self._might_shun(search, most | bit) else 0
        for flags in dict.fromkeys((most, shunned)):
            with self._budget.attempt(STATES // 8) as share:
                if win := search.prove(Query(search.wins, {}, self._finds(flags), hint=nearest.play), share):
                    self._learn_from(search, win, forced)
                    return True
        return False

    def _might_shun(self, search: RefinementSearch, flags: int) -> bool:
        self._budget.spend(len(search.abstraction.arcs) // 16)
        return not search.abstraction.within_reach(self._finds(flags)).isdisjoint(search.wins)

    def _finds(self, flags: int) -> set[int]:
        return {step for bit in bits(flags) for step in self._sources[bit]}

    def _shunning(self, lacked: int) -> RefinementSearch:
        """A search of the book without these flags, which can avoid any step that gains a suspect."""
        if lacked not in self._searches:
            self._budget.spend(len(self.program.steps))
            flow = Dataflow(without(self.program, *self.program.flag_names(lacked))) if lacked else self.search.flow
            self._searches[lacked] = RefinementSearch(flow.program, self._finds(self.suspects & ~lacked), flow)
        return self._searches[lacked]
