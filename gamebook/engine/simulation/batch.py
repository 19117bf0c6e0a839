"""Moves many plays through a program together: all those at one step take it at once."""

from collections.abc import Callable, Collection
from heapq import heappop, heappush

import numpy as np

from gamebook.engine.machine import Machine, MachineState, fault_at
from gamebook.engine.simulation.sheets import Column, Plays, Sheets
from gamebook.engine.simulation.tallies import Tallies, frequencies
from gamebook.engine.static.dataflow import Dataflow
from gamebook.model import expressions as e
from gamebook.model.book import Counter
from gamebook.rules.steps import Assign, Begin, Branch, Contest, Decide, Enter, Mark, NoOp, Stop, Throw

Policy = Callable[[MachineState], int]
Groups = list[tuple[int, Plays]]
_FEW_EXITS = 8


class BatchProgram:
    """What is the same for every crowd. A play is cut after `limit` sections, or that many rounds of one fight.

    `flow` says what is watched, and `solved` what a policy must be told.
    """

    def __init__(self, flow: Dataflow, solved: Dataflow, noted: Collection[int], limit: int) -> None:
        self.flow, self.noted, self.limit = flow, frozenset(noted), limit
        self.steps = flow.program.steps
        self.machine = Machine(solved)
        self.rank = {index: -place for place, index in enumerate(flow.order)}
        self.watched = flow.formulas.slots_in(flow.watched)
        read = flow.watched
        for index, step in enumerate(self.steps):
            read |= flow.tested[index]
            if isinstance(step, Assign | Throw) and (index in self.noted or isinstance(step.source, Counter)):
                read |= flow.formulas.counter_bit(step.slot)
        self.kept = frozenset(flow.formulas.slots_in(flow.dependency_closure(read)))
        self.exits = [[self._first_to_matter(following) for following in step.exits] for step in self.steps]
        self.menus = {index: _menu(step) for index, step in enumerate(self.steps) if isinstance(step, Decide)}

    def _first_to_matter(self, index: int) -> int:
        while isinstance(self.steps[index], Begin) and index not in self.noted:
            index = self.steps[index].exits[0]
        return index


class Batch:
    def __init__(self, course: BatchProgram, plays: int, random: np.random.Generator, tallies: Tallies) -> None:
        self.course, self.random, self.tallies = course, random, tallies
        self.sheets = Sheets(course.flow.formulas, plays)
        self.won = np.zeros(plays, bool)
        self._lengths, self._laps = np.zeros((2, plays), np.int64)
        self._policy: Policy | None = None

    def roll_up(self) -> Plays:
        """Declares every counter. Returns the step that each play has then come to."""
        steps, at = self.course.steps, np.zeros(len(self.won), np.intp)
        pending = [(self.course.flow.program.start, np.arange(len(at)))]
        for index, who in pending:
            if isinstance(steps[index], Stop) or not isinstance(steps[index].source, Counter):
                at[who] = index
            else:
                pending += self._take(index, who)
        return at

    def play(self, groups: Groups, policy: Policy | None, finished: Callable[[], object]) -> None:
        """Plays on until all have stopped. With no policy, the reader is the random one.

        Steps are swept in the order of the flow, so that plays that have parted meet again. Those that turn back
        wait for the next sweep; only a loop within a section, such as a fight, is gone round at once.
        """
        self._policy = policy
        steps, rank = self.course.steps, self.course.rank
        waiting = {index: [who] for index, who in groups}
        queue = sorted((0, rank[index], index) for index in waiting)
        while queue:
            sweep, here, index = heappop(queue)
            parts = waiting.pop(index)
            who = parts[0] if len(parts) == 1 else np.concatenate(parts)
            cut = self.tallies.cut
            for then, some in self._take(index, who):
                if then in waiting:
                    waiting[then].append(some)
                    continue
                waiting[then] = [some]
                is_lap = isinstance(steps[then], NoOp) and steps[then].section == steps[index].section
                heappush(queue, (sweep + (rank[then] <= here and not is_lap), rank[then], then))
            if self.tallies.cut > cut or not steps[index].exits:
                finished()
        self._policy = None  # so that its solution can be freed

    def _take(self, index: int, who: Plays) -> Groups:
        step, exits, sheets = self.course.steps[index], self.course.exits[index], self.sheets
        match step:
            case Enter():
                who = self._within_limit(self._lengths, who)
                self._laps[who] = 0
                self.tallies.passes[index] += len(who)
            case Decide():
                return _parted(exits, who, self._decide(index, step, who))
            case Branch():
                return _parted(exits, who, ~sheets.holds(step.conditions[0], who))
            case Contest(hero=hero, other=other):
                lead = sheets.number(hero.score, who) - sheets.number(other.score, who)
                margin = lead + self._dice(hero.count, hero.sides, who) - self._dice(other.count, other.sides, who)
                return _parted(exits, who, (margin <= 0).astype(np.int8) + (margin < 0))
            case Assign() | Throw():
                if step.slot in self.course.kept:
                    self._set(index, step, who)
            case Mark():
                sheets.mark(who, step.gain, step.lose)
            case Begin():
                self.tallies.passes[index] += len(who)
            case Stop():
                self._stop(index, step, who)
                return []
            case _:
                who = self._within_limit(self._laps, who)
        return [(exits[0], who)] if len(who) else []

    def _within_limit(self, counts: Column, who: Plays) -> Plays:
        counts[who] = reached = counts[who] + 1
        if reached.max() <= self.course.limit:
            return who
        going = who[reached <= self.course.limit]
        self.tallies.cut += len(who) - len(going)
        return going

    def _dice(self, count: int, sides: int | Column, who: Plays) -> Column:
        total: Column = self.random.integers(1, sides, (count, len(who)), endpoint=True).sum(axis=0)
        return total

    def _set(self, index: int, step: Assign | Throw, who: Plays) -> None:
        if isinstance(step, Throw):
            values = self._dice(step.count, self.sheets.number(step.sides, who).astype(np.int64), who)
        elif (values := self.sheets.number(step.value, who)).dtype == object:
            # The machine knows the limit on a number's digits, and raises the error.
            longest = np.argmax([max(abs(value.numerator), value.denominator).bit_length() for value in values])
            (sheet,), _ = self.sheets.distinct(who[[longest]], self.course.flow.formulas.everything)
            self.course.machine.moves(index, *sheet)
        self.sheets.write(step.slot, who, values)
        if index in self.course.noted:
            self._note(index, [step.slot], who)

    def _stop(self, index: int, step: Stop, who: Plays) -> None:
        if step.outcome == "fault":
            raise fault_at(self.course.flow.program, step)
        self.won[who] = step.outcome == "win"
        self.tallies.lengths.update(frequencies(self._lengths[who]))
        self._note(index, self.course.watched, who)

    def _note(self, index: int, slots: list[int], who: Plays) -> None:
        self.tallies.passes[index] += len(who)
        for slot in slots:
            self.tallies.values[index, slot].update(frequencies(self.sheets.counters[slot][who]))

    def _decide(self, index: int, step: Decide, who: Plays) -> Column:
        """The option that each play takes."""
        if self._policy is not None:
            sheets, which = self.sheets.distinct(who, self.course.machine.flow.live[index])
            return np.array([self._policy((index, *sheet)) for sheet in sheets])[which]
        ways, all_open = self.course.menus[index]
        if len(ways) == 1:
            return ways
        if all_open:
            return ways[(self.random.random(len(who)) * len(ways)).astype(np.intp)]
        # Each open option draws a lot, and the lowest wins; a rank outweighs any lot.
        taken, lowest = np.full(len(who), ways[0]), np.full(len(who), np.inf)
        for way in ways.tolist():
            option = step.options[way]
            lots = self.random.random(len(who)) + np.where(self.sheets.holds(option.guard, who), option.rank, np.inf)
            taken[lots < lowest] = way
            lowest = np.minimum(lowest, lots)
        return taken


def _menu(step: Decide) -> tuple[Column, bool]:
    """The options that the random reader may ever take, and whether they are always open."""
    worst = min((option.rank for option in step.options if option.guard == e.TRUE), default=np.inf)
    ways = [way for way, option in enumerate(step.options) if option.rank <= worst]
    return np.array(ways), all(step.options[way].guard == e.TRUE for way in ways)


def _parted(exits: list[int], who: Plays, ways: Column) -> Groups:
    if len(ways) == 1:
        return [(exits[int(ways[0])], who)]
    taken = range(len(exits)) if len(exits) <= _FEW_EXITS else sorted(set(ways.tolist()))
    groups = [(exits[way], who[ways == way]) for way in taken]
    return [group for group in groups if len(group[1])]
