"""What no win can do without: the essential flags and the required doors. One real win rules most of them out."""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from itertools import pairwise

from gamebook.engine.budget import Budget, BudgetExhausted
from gamebook.engine.flags.sets import bits
from gamebook.engine.machine import SearchNode
from gamebook.engine.search.astar import Query
from gamebook.engine.search.goals import without
from gamebook.engine.search.refinement import STATES, RefinementSearch
from gamebook.model.statements import Choose
from gamebook.rules.steps import Assign, Mark, Program, Throw, is_private


class Necessity:
    """Sorts the flags, as a mask, and the `gates`, as steps, into the needed and those left undecided.

    `win` is a real win. With none, the needed are those that a win would need if there were one.
    """

    def __init__(self, search: RefinementSearch, gates: Collection[int], win: SearchNode | None) -> None:
        self.search, self.program = search, search.program
        self.essential, self.required = 0, set[int]()
        self.undecided_flags = sum(bit for name, bit in self.program.flags.items() if not is_private(name))
        self.undecided_gates = set(gates)
        self._budget = Budget(2 * STATES)
        if win is not None:
            self._learn_from(win)
        with suppress(BudgetExhausted):
            self._settle_on_the_map()
            if win is not None:
                self._settle_gates()
                self._settle_flags()

    def _learn_from(self, win: SearchNode) -> None:
        self.undecided_gates.intersection_update(at.step for at in win.from_start())
        self.undecided_flags &= sum({bit for _, bit in uses(self.search, win, self.undecided_flags)})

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
                self.essential |= 0 if deprived.prove(Query(deprived.wins, {}), share) else bit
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
        if win := self.search.prove(Query(self.search.wins, {}, steps), budget):
            self._learn_from(win)
        return win is not None


def sources(program: Program) -> dict[int, list[int]]:
    """For each flag's bit, the steps that gain it."""
    found: dict[int, list[int]] = {bit: [] for bit in program.flags.values()}
    for index, step in enumerate(program.steps):
        for bit in bits(step.gain if isinstance(step, Mark) else 0):
            found[bit].append(index)
    return found


def uses(search: RefinementSearch, play: SearchNode, flags: int) -> Iterator[tuple[SearchNode, int]]:
    """Each moment at which the play would have gone otherwise if it had never gained one of these flags."""
    steps, reads = search.program.steps, search.flow.formulas.reads
    for at, after in pairwise(play.from_start()):
        step = steps[at.step]
        if isinstance(step.source, Choose):
            yield from ((at, bit) for bit in bits(step.gain & flags if isinstance(step, Mark) else 0))
        elif isinstance(step, Assign | Throw):
            read = reads(step.value if isinstance(step, Assign) else step.sides)
            yield from ((at, bit) for bit in bits(read & at.flags & flags))
        else:
            for bit in bits(search.flow.tested[at.step] & at.flags & flags):
                if all(move[1] != after.step for move in search.machine.moves(at.step, at.flags & ~bit, at.counters)):
                    yield at, bit
