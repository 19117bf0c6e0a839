"""Finds a cheapest real play to a goal, or proves that there is none, keeping track of as little as it can.

It plans with flags alone and tries the plan for real. Whenever a counter spoils a plan, it plans again with that
counter kept too. Every plan's cost is a lower bound, so the first one that works is proved cheapest.
"""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace

from gamebook.engine.flaggame import FlagGame
from gamebook.engine.flow import Flow
from gamebook.engine.follower import Follower, Plan
from gamebook.engine.guide import Guide
from gamebook.engine.machine import Machine, Trail, fault_at
from gamebook.engine.planner import plan
from gamebook.engine.search import Budget, GaveUp, Quest, cheapest
from gamebook.model.expressions import Number
from gamebook.model.statements import Change, Fight
from gamebook.rules.steps import Assign, Begin, Program

STATES = 600_000
_SECTION = 1 << 24  # one more section outweighs any number of fights
_WIDTH = 4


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
        self.machine = Machine(self.flow)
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
        if self.program.start in quest.avoid or self.game.within_reach(quest.avoid).isdisjoint(quest.goals):
            return Found(None, True)
        guide = Guide(self.game, quest)
        try:
            return Found(self._refine(quest, guide, budget or Budget(STATES)), True)
        except GaveUp:
            play = self._make_do(quest, guide)
            return Found(play, play is not None and not quest.costs)

    def prove(self, quest: Quest, budget: Budget) -> Trail | None:
        """Like `find`, but raises GaveUp where that would make do."""
        if self.game.within_reach(quest.avoid).isdisjoint(quest.goals):
            return None
        return self._refine(quest, Guide(self.game, quest), budget)

    def _refine(self, quest: Quest, guide: Guide, budget: Budget, rough: bool = False) -> Trail | None:
        formulas = self.flow.formulas
        waypoints = plan(self.game, quest, guide, budget, greedy=not guide.is_exact and (rough or not quest.costs))
        if waypoints is None:
            return None
        steps: Plan = [(step, None) for step in waypoints]
        kept = 0
        while not isinstance(outcome := self.follower.follow(steps, kept), Trail):
            blamed = outcome & ~self.game.flags & ~kept
            kept = self.flow.with_sources(kept | blamed) if blamed else formulas.everything
            # Most goals that counters rule out are ruled out whatever the flags, which is far quicker to show.
            with suppress(GaveUp):
                if not rough and not cheapest(Machine(self.flow, kept), replace(quest, costs={}), None, self._glance()):
                    return None
            tracked = kept | formulas.all_flags
            trail = cheapest(Machine(self.flow, tracked), quest, guide.estimate, budget, _WIDTH if rough else None)
            if trail is None or tracked == formulas.everything:
                return trail
            steps = [(at.step, at.counters) for at in trail.from_start() if at.step in self.game.waypoints]
        return outcome

    def _glance(self) -> Budget:
        return Budget(min(10 * len(self.program.steps), STATES // 10))

    def _make_do(self, quest: Quest, guide: Guide) -> Trail | None:
        """Any play to the goal: first the cheap way with few tries, then ways that are ever more sparing of counters."""
        drains = self._drains()
        thrifty = Finder(self.program, {*self.game.waypoints, *drains}, self.flow)
        for thrift in (0, 1, 16):
            costs = {step: thrift * amount * _SECTION for step, amount in drains.items() if thrift}
            sparing = replace(quest, costs=costs | dict.fromkeys(self.program.entries.values(), _SECTION))
            with suppress(GaveUp):
                if play := thrifty._refine(sparing, Guide(thrifty.game, sparing), Budget(STATES), rough=True):
                    return play
        return None

    def _drains(self) -> dict[int, int]:
        """The steps that take something off a fatal counter, with how much: 1 where that is not fixed."""
        fatal = {counter.name for counter in self.program.book.counters if counter.fatal}
        drains = {}
        for index, step in enumerate(self.program.steps):
            change = step.source
            if isinstance(step, Assign) and isinstance(change, Change) and change.operator == "-=":
                if change.counter.name in fatal:
                    drains[index] = max(0, int(change.value.value)) if isinstance(change.value, Number) else 1
        return drains
