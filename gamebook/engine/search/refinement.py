"""Finds a cheapest real play to a goal, or proves that there is none, keeping track of as little as it can.

It plans with flags alone and tries the plan for real. Whenever a counter spoils a plan, it plans again with that
counter kept too. Every plan's cost is a lower bound, so the first one that works is proved cheapest.
"""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache, partial

from gamebook.engine.budget import Budget, GaveUp
from gamebook.engine.flags.abstraction import FlagGame
from gamebook.engine.machine import Machine, Trail, fault_at
from gamebook.engine.search.astar import Quest, cheapest
from gamebook.engine.search.concretizer import Follower, Plan
from gamebook.engine.search.greedy import Scout
from gamebook.engine.search.heuristic import Guide
from gamebook.engine.search.planner import plan
from gamebook.engine.static.dataflow import Flow
from gamebook.model.statements import Fight
from gamebook.rules.steps import Begin, Program

STATES = 400_000
_SECTION = 1 << 24  # one more section outweighs any number of fights
_GLANCE = 40_000


@dataclass(frozen=True)
class Found:
    """`proved`: the play is a cheapest one, or, where there is no play, that there can be none."""

    play: Trail | None
    proved: bool


def fight_steps(program: Program) -> list[int]:
    return [i for i, step in enumerate(program.steps) if isinstance(step, Begin) and isinstance(step.source, Fight)]


class Finder:
    """Answers many quests on one program. Sections, fights and stops can be goals; so can the `landmarks`."""

    def __init__(self, program: Program, landmarks: Collection[int] = (), flow: Flow | None = None) -> None:
        self.program = program
        self.flow = flow or Flow(program)
        self._machine = lru_cache(maxsize=4)(partial(Machine, self.flow))
        self.machine = self._machine(self.flow.formulas.everything)
        self.fights = fight_steps(program)
        self.wins = program.stops("win")
        self.faults = program.stops("fault")
        self.game = FlagGame(self.flow, {*program.entries.values(), *self.fights, *self.wins, *self.faults, *landmarks})
        self.follower = Follower(self.machine, self.game.waypoints)

    def shortest(self, goals: Collection[int], avoid: Collection[int] = (), fights_first: bool = False) -> Quest:
        """The quest for the fewest sections and then the fewest fights, or the other way round."""
        section, fight = (1, _SECTION) if fights_first else (_SECTION, 1)
        costs = dict.fromkeys(self.program.entries.values(), section) | dict.fromkeys(self.fights, fight)
        return Quest(goals, costs, frozenset(avoid))

    def refuse_faults(self) -> bool:
        """Raise if a play can reach a fault in the book. Returns whether it is proved that none can."""
        found = self.find(Quest(self.faults, {})) if self.faults else Found(None, True)
        if found.play:
            raise fault_at(self.program, self.program.steps[found.play.step])
        return found.proved

    def find(self, quest: Quest, budget: Budget | None = None) -> Found:
        """If the budget runs out, it makes do with any play that it can find."""
        with suppress(GaveUp):
            return Found(self.prove(quest, budget or Budget(STATES)), True)
        return self._make_do(quest)

    def prove(self, quest: Quest, budget: Budget) -> Trail | None:
        """Like `find`, but raises GaveUp where that would make do."""
        if not self._might_reach(quest, budget):
            return None
        formulas, guide = self.flow.formulas, Guide(self.game, quest, budget)
        waypoints = plan(self.game, quest, guide, budget)
        if waypoints is None:
            return None
        steps: Plan = [(step, None) for step in waypoints]
        kept = 0
        while not isinstance(outcome := self.follower.follow(steps, kept, budget), Trail):
            if not kept:  # often a meal or a short way round is all that the plan lacks
                with budget.attempt(min(3 * len(self.program.steps), _GLANCE)) as glance:
                    return cheapest(self.machine, quest, guide.estimate, glance)
            blamed = outcome & ~self.game.flags & ~kept
            kept = self.flow.with_sources(kept | blamed) if blamed else formulas.everything
            # Most goals that counters rule out are ruled out whatever the flags, which is far quicker to show.
            with budget.attempt(min(10 * len(self.program.steps), _GLANCE)) as glance:
                if not cheapest(self._machine(kept), replace(quest, costs={}), None, glance):
                    return None
            tracked = kept | formulas.all_flags
            trail = cheapest(self._machine(tracked), quest, guide.estimate, budget)
            if trail is None or tracked == formulas.everything:
                return trail
            steps = [(at.step, at.counters) for at in trail.from_start() if at.step in self.game.waypoints]
        return outcome

    def sketch(self, quest: Quest, budget: Budget) -> list[int] | None:
        """The waypoints of a cheapest play if dice and counters fell at will. No real play is cheaper."""
        if not self._might_reach(quest, budget):
            return None
        return plan(self.game, quest, Guide(self.game, quest, budget), budget)

    def _might_reach(self, quest: Quest, budget: Budget) -> bool:
        budget.spend(len(self.game.arcs) // 16)
        return self.program.start not in quest.avoid and not self.game.within_reach(quest.avoid).isdisjoint(quest.goals)

    def _make_do(self, quest: Quest) -> Found:
        """Any play to the goal: the scout's cheapest, or else one that is planned with no thought of its cost."""
        if plays := list(Scout(self.machine, self.game, quest, Budget(STATES)).plays()):
            cheapest_seen = min(plays, key=lambda play: sum(quest.costs.get(at.step, 0) for at in play.from_start()))
            return Found(cheapest_seen, not quest.costs)
        if quest.costs:
            with suppress(GaveUp):
                play = self.prove(replace(quest, costs={}), Budget(STATES // 4))
                return Found(play, play is None)
        return Found(None, False)
