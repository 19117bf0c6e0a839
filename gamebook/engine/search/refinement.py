"""Finds a cheapest play, or proves there is none, by abstraction refinement (CEGAR; Clarke and others, 2000).

It plans in the flag abstraction and tries to concretize the plan. If counters make the plan spurious, it tracks them
too and plans again. Every plan's cost is a lower bound, so the first that concretizes is proved cheapest.
"""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache, partial

from gamebook.engine.budget import Budget, BudgetExhausted
from gamebook.engine.flags.abstraction import FlagAbstraction
from gamebook.engine.machine import Machine, SearchNode, fault_at
from gamebook.engine.search.astar import Query, astar
from gamebook.engine.search.concretizer import Concretizer
from gamebook.engine.search.greedy import GreedySearch
from gamebook.engine.search.heuristic import DistanceHeuristic
from gamebook.engine.search.local_search import LocalSearch
from gamebook.engine.search.planner import plan
from gamebook.engine.static.dataflow import Dataflow
from gamebook.model.statements import Fight
from gamebook.rules.steps import Begin, Program
from gamebook.rules.unknowns import assumptions
from gamebook.support.errors import LimitError

STATES = 400_000
_MAJOR, _MINOR = 1 << 48, 1 << 24  # one more section outweighs any number of fights, and a fight any assumptions
_BRIEF_SEARCH = 40_000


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
        self._machine = lru_cache(maxsize=4)(partial(Machine, self.flow))
        self.machine = self._machine(self.flow.formulas.everything)
        self.fights = fight_steps(program)
        self.wins = program.stops("win")
        self.faults = program.stops("fault")
        self.assumptions = assumptions(program)
        goals = *self.fights, *self.wins, *self.faults, *self.assumptions, *landmarks
        self._landmarks = {*program.entries.values(), *goals}
        self.abstraction = FlagAbstraction(self.flow, self._landmarks)
        self.concretizer = Concretizer(self.machine, self.abstraction.waypoints)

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
        with suppress(BudgetExhausted):
            return Found(self.prove(query, budget or Budget(STATES)), True)
        return self._fall_back(query)

    def prove(self, query: Query, budget: Budget) -> SearchNode | None:
        """A cheapest play to a goal, or None if there is none. Raises BudgetExhausted."""
        if not self._might_reach(query, budget):
            return None
        heuristic = DistanceHeuristic(self.abstraction, query, budget)
        waypoints = plan(self.abstraction, query, heuristic, budget)
        if waypoints is None:
            return None
        size = len(self.program.steps)
        if query.hint and not query.costs:
            with budget.attempt(min(size, _BRIEF_SEARCH)) as brief:
                return LocalSearch(self.machine, query, heuristic.estimate, brief).play()
        outcome = self.concretizer.concretize([SearchNode(0, step, 0, (), None) for step in waypoints], 0, budget)
        if isinstance(outcome, SearchNode):
            return outcome
        if not query.hint and not query.costs:
            with budget.attempt(min(size, _BRIEF_SEARCH)) as brief:
                return LocalSearch(self.machine, query, heuristic.estimate, brief).play()
        # Often a meal or a short detour is all that the plan lacks.
        with budget.attempt(min(3 * size, _BRIEF_SEARCH)) as brief:
            return astar(self.machine, query, heuristic.estimate, brief)
        query = replace(query, least=query.cost(waypoints))
        return self._refine(query, heuristic, outcome & ~self.abstraction.flags, budget)

    def _refine(self, query: Query, heuristic: DistanceHeuristic, blamed: int, budget: Budget) -> SearchNode | None:
        """The refinement loop. A variable, flag or counter, is tracked only once it has been blamed for a failure."""
        formulas, culprits = self.flow.formulas, 0
        while True:
            culprits = culprits | blamed if blamed else formulas.everything
            tracked = self.flow.dependency_closure(culprits)
            try:
                play = self._abstract_play(query, heuristic, tracked, blamed > formulas.all_flags, budget)
            except LimitError:  # a number may have grown in a loop that an untracked variable would have ended
                if tracked == formulas.everything:
                    raise
                blamed = 0
                continue
            if play is None or tracked == formulas.everything:
                return play
            # A flag that is tracked only because some counter reads it is left free, until it too is blamed.
            followed = culprits | tracked & ~formulas.all_flags
            marks = {step for step, (gain, lose) in self.abstraction.marks.items() if (gain | lose) & followed}
            outcome = Concretizer(self.machine, self._landmarks | marks).concretize(play.from_start(), followed, budget)
            if isinstance(outcome, SearchNode):
                return outcome
            blamed = outcome & formulas.all_flags or outcome
            query = replace(query, least=max(query.least, query.cost(at.step for at in play.from_start())))

    def _abstract_play(
        self, query: Query, heuristic: DistanceHeuristic, tracked: int, has_new_counter: bool, budget: Budget
    ) -> SearchNode | None:
        machine = self._machine(tracked)
        if query.costs and has_new_counter:  # that counters rule a goal out is far quicker to show without costs
            with budget.attempt(min(10 * len(self.program.steps), _BRIEF_SEARCH)) as brief:
                if not astar(machine, replace(query, costs={}), None, brief):
                    return None
        return astar(machine, query, heuristic.projected(tracked), budget)

    def any_play(self, query: Query, budget: Budget) -> SearchNode | None:
        """A play by local search, or None if flags rule one out. The query has no costs. Raises BudgetExhausted."""
        heuristic = DistanceHeuristic(self.abstraction, query, budget)
        if heuristic.estimate(self.program.start, 0) is None:
            return None
        return LocalSearch(self.machine, query, heuristic.estimate, budget).play()

    def abstract_plan(self, query: Query, budget: Budget) -> list[int] | None:
        """The waypoints of a cheapest play in the flag abstraction, or None. No real play is cheaper."""
        if not self._might_reach(query, budget):
            return None
        return plan(self.abstraction, query, DistanceHeuristic(self.abstraction, query, budget), budget)

    def _might_reach(self, query: Query, budget: Budget) -> bool:
        budget.spend(len(self.abstraction.arcs) // 16)
        goals, avoid = query.goals, query.avoid
        return self.program.start not in avoid and not self.abstraction.within_reach(avoid).isdisjoint(goals)

    def _fall_back(self, query: Query) -> Found:
        """Any play to a goal: the cheapest that greedy search finds, or else one from a search without costs."""
        if plays := list(GreedySearch(self.machine, self.abstraction, query, Budget(STATES)).plays()):
            cheapest_seen = min(plays, key=lambda play: query.cost(at.step for at in play.from_start()))
            return Found(cheapest_seen, not query.costs)
        if query.costs:
            with suppress(BudgetExhausted):
                play = self.prove(replace(query, costs={}), Budget(STATES // 4))
                return Found(play, play is None)
        return Found(None, False)
