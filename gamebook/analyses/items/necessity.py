"""What no win can do without: the essential flags and the required doors. One real win rules most of them out."""

from collections.abc import Callable, Collection
from contextlib import suppress

from gamebook.analyses.common.reliance import own_flags, relied_on, sources
from gamebook.engine.budget import Budget, BudgetExhausted
from gamebook.engine.flags.sets import bits
from gamebook.engine.machine import SearchNode
from gamebook.engine.search.astar import Query
from gamebook.engine.search.goals import without
from gamebook.engine.search.refinement import STATES, RefinementSearch


class Necessity:
    """Sorts the flags, as a mask, and the `gates`, as steps, into the needed and those left undecided.

    `win` is a real win. With none, the needed are those that a win would need if there were one.
    `wins` are the real wins that it has met.
    """

    def __init__(self, search: RefinementSearch, gates: Collection[int], win: SearchNode | None) -> None:
        self.search, self.program = search, search.program
        self.essential, self.required = 0, set[int]()
        self.undecided_flags = own_flags(self.program)
        self.undecided_gates = set(gates)
        self.wins: list[SearchNode] = []
        self._budget = Budget(2 * STATES)
        if win is not None:
            self._learn_from(win)
        with suppress(BudgetExhausted):
            self._settle_on_the_map()
            if win is not None:
                self._settle_gates()
                self._settle_flags()

    def _learn_from(self, win: SearchNode) -> None:
        self.wins.append(win)
        self.undecided_gates.intersection_update(at.step for at in win.from_start())
        self.undecided_flags &= relied_on(self.search, win, self.undecided_flags)

    def _settle_on_the_map(self) -> None:
        """Most are needed even by a reader who could walk everywhere and keep everything."""
        for bit in bits(self.undecided_flags & self.search.abstraction.flags):
            if not self._might_win(banned=bit):
                self.essential |= bit
                self.undecided_flags &= ~bit
        for gate in sorted(self.undecided_gates):
            if not self._might_win({gate}):
                self.required.add(gate)
                self.undecided_gates.remove(gate)

    def _might_win(self, avoid: Collection[int] = (), banned: int = 0) -> bool:
        self._budget.spend(len(self.search.abstraction.arcs) // 4)
        return not self.search.abstraction.within_reach(avoid, banned).isdisjoint(self.search.wins)

    def _settle_gates(self) -> None:
        self._shun(lambda: {gate: {gate} for gate in sorted(self.undecided_gates)})
        for gate in sorted(self.undecided_gates):
            if gate in self.undecided_gates:
                with self._budget.attempt(STATES // 4) as share:
                    if not self._wins_avoiding({gate}, share):
                        self.required.add(gate)
                        self.undecided_gates.remove(gate)

    def _settle_flags(self) -> None:
        # A win that never picks a flag up is quicker to look for than one in a rewritten book.
        finds = {bit: self.search.abstraction.waypoints.intersection(at) for bit, at in sources(self.program).items()}
        self._shun(lambda: {bit: finds[bit] for bit in bits(self.undecided_flags)})
        for name in self.program.flag_names(self.undecided_flags):
            self._budget.spend(len(self.program.steps))
            with self._budget.attempt(STATES // 4) as share:
                deprived, bit = RefinementSearch(without(self.program, name)), self.program.flags[name]
                self.essential |= 0 if deprived.prove(Query(deprived.wins, {}, hint=self.wins[-1]), share) else bit
                self.undecided_flags &= ~bit

    def _shun(self, undecided: Callable[[], dict[int, set[int]]]) -> None:
        """Look for wins that avoid the steps of many open questions at once, halving a batch that has none."""
        batches = [list(undecided())]
        while batches:
            steps, together, rest, avoid = undecided(), list[int](), list[int](), set[int]()
            for question in filter(steps.__contains__, batches.pop()):
                fits = self._might_win(avoid | steps[question])
                (together if fits else rest).append(question)
                avoid |= steps[question] if fits else set()
            if together:
                batches.append(rest)
                with self._budget.attempt(STATES // 8) as share:
                    if not self._wins_avoiding(avoid, share) and (half := len(together) // 2):
                        batches += [together[:half], together[half:]]

    def _wins_avoiding(self, steps: set[int], budget: Budget) -> bool:
        if win := self.search.prove(Query(self.search.wins, {}, steps, hint=self.wins[-1]), budget):
            self._learn_from(win)
        return win is not None
