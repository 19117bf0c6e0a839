"""Finds a cheapest play, or proves there is none, by abstraction refinement (CEGAR; Clarke and others, 2000).

It plans in the flag abstraction and tries to concretize the plan. If counters make the plan spurious, it tracks them
too and plans again. Every plan's cost is a lower bound, so the first that concretizes is proved cheapest.
"""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial

from gamebook.engine.budget import Budget, BudgetExhausted
from gamebook.engine.flags.abstraction import FlagAbstraction
from gamebook.engine.flags.bit_blasting import bit_blasted, is_small, replayed
from gamebook.engine.machine import Machine, SearchNode, fault_at
from gamebook.engine.search.astar import Query, astar
from gamebook.engine.search.beam import BeamSearch
from gamebook.engine.search.concretizer import Concretizer
from gamebook.engine.search.greedy import GreedySearch
from gamebook.engine.search.heuristic import DistanceHeuristic
from gamebook.engine.search.local_search import LocalSearch
from gamebook.engine.search.planner import plan
from gamebook.engine.search.reserves import Reserves
from gamebook.engine.static.dataflow import Dataflow
from gamebook.engine.static.intervals import Bounds
from gamebook.model.statements import Fight
from gamebook.rules.steps import Begin, Program
from gamebook.rules.unknowns import assumptions
from gamebook.support.errors import LimitError

STATES = 400_000
_MAJOR, _MINOR = 1 << 48, 1 << 24  # one more section outweighs any number of fights, and a fight any assumptions
_BRIEF_SEARCH = 40_000
_NARROW, _WIDTHS = 2, (1, 4, 16)


@dataclass(frozen=True)
class Found:
    """A search's result. `proved` means that the play is a cheapest one or, if it is None, that there is no play."""

    play: SearchNode | None
    proved: bool


def fight_steps(program: Program) -> list[int]:
    return [i for i, step in enumerate(program.steps) if isinstance(step, Begin) and isinstance(step.source, Fight)]


class RefinementSearch:
    """Answers queries on one program. A goal may be a section's entry, a fight, a win, a fault or a landmark."""

    def __init__(self, program: Program, landmarks: Collection[int] = (), flow: Dataflow | None = None) -> None:
        self.program = program
        self.flow = flow or Dataflow(program)
        self.tracking = lru_cache(maxsize=4)(partial(Machine, self.flow))
        self.machine = self.tracking(self.flow.formulas.everything)
        self.fights = fight_steps(program)
        self.wins = program.stops("win")
        self.faults = program.stops("fault")
        self.assumptions = assumptions(program)
        goals = *self.fights, *self.wins, *self.faults, *self.assumptions, *landmarks
        self.landmarks = {*program.entries.values(), *goals}
        self.abstraction = FlagAbstraction(self.flow, self.landmarks)
        self.concretizer = Concretizer(self.machine, self.abstraction.waypoints)
        self.bounds = Bounds(program)
        self.reserves = Reserves(self.abstraction, self.bounds)
        self._last_heuristic: tuple[object, DistanceHeuristic] | None = None

    @cached_property
    def bit_blasted(self) -> "RefinementSearch":
        """The same search with every counter as flags. Only for a program that `can_bit_blast`."""
        return RefinementSearch(bit_blasted(self.flow, self.bounds), self.abstraction.waypoints)

    @cached_property
    def can_bit_blast(self) -> bool:
        return is_small(self.flow, self.bounds)

    def shortest(self, goals: Collection[int], avoid: Collection[int] = (), fights_first: bool = False) -> Query:
        """The query for the fewest sections and the fewest fights, or the other way round; then the least assumed."""
        section, fight = (_MINOR, _MAJOR) if fights_first else (_MAJOR, _MINOR)
        costs = dict.fromkeys(self.program.entries.values(), section) | dict.fromkeys(self.fights, fight)
        return Query(goals, costs | dict.fromkeys(self.assumptions, 1), frozenset(avoid))

    def refuse_faults(self) -> bool:
        """Raise if a play can reach a fault in the book. Returns whether it is proved that none can."""
        found = self.find(Query(self.faults, {})) if self.faults else Found(None, True)
        if found.play:
            raise fault_at(self.program, self.program.steps[found.play.step])
        return found.proved

    def find(self, query: Query, budget: Budget | None = None) -> Found:
        """A cheapest play to a goal, or no play if none exists. If `budget` runs out, any play that can be found.

        `proved` is false when the result may not be cheapest, or a play may have been missed.
        """
        refinement = _Refinement(self, query, budget or Budget(STATES))
        with suppress(BudgetExhausted):
            return Found(refinement.run(), True)
        return self._fall_back(refinement.query)

    def prove(self, query: Query, budget: Budget) -> SearchNode | None:
        """A cheapest play to a goal, or None if there is none. Raises BudgetExhausted."""
        return _Refinement(self, query, budget).run()

    def any_play(self, query: Query, budget: Budget) -> SearchNode | None:
        """A play by local search, or None if flags rule one out. The query has no costs. Raises BudgetExhausted."""
        heuristic = self.heuristic(query, budget)
        return LocalSearch(self.machine, query, heuristic.estimate, budget).play() if heuristic else None

    def cheap_play(self, query: Query, budget: Budget, width: int = _NARROW) -> SearchNode | None:
        """A play by beam search, which proves nothing. Raises BudgetExhausted."""
        heuristic = self.heuristic(query, budget)
        if not heuristic or not heuristic.is_exact:
            return None
        return BeamSearch(self.machine, heuristic, budget, width).play(query.least)

    def abstract_plan(self, query: Query, budget: Budget) -> list[int] | None:
        """The waypoints of a cheapest play in the flag abstraction, or None. No real play is cheaper."""
        heuristic = self.heuristic(query, budget)
        return plan(self.abstraction, query, heuristic, budget) if heuristic else None

    def heuristic(self, query: Query, budget: Budget) -> DistanceHeuristic | None:
        """None if flags alone rule out every goal. The last one made is kept. Raises BudgetExhausted."""
        asked = frozenset(query.goals), dict(query.costs), frozenset(query.avoid)
        if self._last_heuristic is None or self._last_heuristic[0] != asked:
            budget.spend(len(self.abstraction.arcs) // 16)
            if self.program.start in query.avoid or self.abstraction.within_reach(query.avoid).isdisjoint(query.goals):
                return None
            self._last_heuristic = asked, DistanceHeuristic(self.abstraction, Query(*asked), budget)
        heuristic = self._last_heuristic[1]
        return None if heuristic.estimate(self.program.start, 0) is None else heuristic

    def _fall_back(self, query: Query) -> Found:
        """The cheapest play that beam and greedy searches find, or else one from a search without costs."""

        def cost(play: SearchNode) -> int:
            return query.cost(at.step for at in play.from_start())

        plays: list[SearchNode] = []
        with Budget(STATES).attempt(STATES) as budget:
            for width in _WIDTHS:
                plays += filter(None, [self.cheap_play(query, budget, width)])
                if plays and cost(plays[-1]) <= query.least:
                    return Found(plays[-1], True)
        plays += GreedySearch(self.machine, self.abstraction, query, Budget(STATES)).plays()
        if plays:
            cheapest_seen = min(plays, key=cost)
            return Found(cheapest_seen, cost(cheapest_seen) <= query.least)
        if query.costs:
            with suppress(BudgetExhausted):
                play = self.prove(replace(query, costs={}, least=0), Budget(STATES // 4))
                return Found(play, play is None)
        return Found(None, False)


class _Refinement:
    """The search for one query. As it goes, it raises the `least` of `query` to what it has proved."""

    def __init__(self, search: RefinementSearch, query: Query, budget: Budget) -> None:
        self.search, self.query, self.budget = search, query, budget
        self.machine, self.abstraction, self.size = search.machine, search.abstraction, len(search.program.steps)
        self._culprits = self._blamed = 0

    def run(self) -> SearchNode | None:
        search, budget = self.search, self.budget
        if not (heuristic := search.heuristic(self.query, budget)):
            return None
        is_hinted = self.query.hint is not None and not self.query.costs
        if is_hinted and (play := self._guess(heuristic)):
            return play
        if (waypoints := plan(self.abstraction, self.query, heuristic, budget)) is None:
            return None
        outcome = search.concretizer.concretize([SearchNode(0, step, 0, (), None) for step in waypoints], 0, budget)
        if isinstance(outcome, SearchNode):
            return outcome
        self._raise_least(self.query.cost(waypoints))
        if search.reserves.rule_out(self.query, budget):
            return None
        if not is_hinted and (play := self._guess(heuristic)):
            return play
        # Often a meal or a short detour is all that the plan lacks.
        with budget.attempt(min(3 * self.size, _BRIEF_SEARCH)) as brief:
            return astar(self.machine, self.query, heuristic.estimate, brief)
        self._blamed = outcome & ~self.abstraction.flags
        if search.can_bit_blast:
            with budget.attempt(min(_BRIEF_SEARCH // 2, budget.left // 8)) as brief:
                return self._refine(heuristic, brief)
            with budget.attempt(budget.left * 3 // 4) as share:
                play = search.bit_blasted.prove(replace(self.query, hint=None), share)
                return play and replayed(self.machine, play)
        return self._refine(heuristic, budget)

    def _raise_least(self, cost: int) -> None:
        self.query = replace(self.query, least=max(self.query.least, cost))

    def _guess(self, heuristic: DistanceHeuristic) -> SearchNode | None:
        """A play that costs no more than the least, by a brief search that proves nothing if it fails."""
        with self.budget.attempt(min((2 if self.query.costs else 1) * self.size, _BRIEF_SEARCH)) as brief:
            if not self.query.costs:
                return LocalSearch(self.machine, self.query, heuristic.estimate, brief).play()
            if heuristic.is_exact:
                return BeamSearch(self.machine, heuristic, brief, _NARROW).play(self.query.least, self.query.least)
        return None

    def _refine(self, heuristic: DistanceHeuristic, budget: Budget) -> SearchNode | None:
        """The refinement loop. A variable, flag or counter, is tracked only once it has been blamed for a failure."""
        flow, formulas = self.search.flow, self.search.flow.formulas
        while True:
            self._culprits = culprits = self._culprits | self._blamed if self._blamed else formulas.everything
            tracked = flow.dependency_closure(culprits)
            try:
                play = self._abstract_play(heuristic, tracked, budget)
            except LimitError:  # a number may have grown in a loop that an untracked variable would have ended
                if tracked == formulas.everything:
                    raise
                self._blamed = 0
                continue
            if play is None or tracked == formulas.everything:
                return play
            self._raise_least(self.query.cost(at.step for at in play.from_start()))
            # A flag that is tracked only because some counter reads it is left free, until it too is blamed.
            followed = culprits | tracked & ~formulas.all_flags
            marks = {step for step, (gain, lose) in self.abstraction.marks.items() if (gain | lose) & followed}
            concretizer = Concretizer(self.machine, self.search.landmarks | marks)
            outcome = concretizer.concretize(play.from_start(), followed, budget)
            if isinstance(outcome, SearchNode):
                return outcome
            self._blamed = outcome & formulas.all_flags or outcome

    def _abstract_play(self, heuristic: DistanceHeuristic, tracked: int, budget: Budget) -> SearchNode | None:
        machine, query = self.search.tracking(tracked), self.query
        # That counters rule a goal out is far quicker to show without costs.
        if query.costs and self._blamed > machine.formulas.all_flags:
            with budget.attempt(min(10 * self.size, _BRIEF_SEARCH)) as brief:
                if not astar(machine, replace(query, costs={}), None, brief):
                    return None
        return astar(machine, query, heuristic.projected(tracked), budget)
