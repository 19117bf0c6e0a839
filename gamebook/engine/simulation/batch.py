"""Moves many plays through a program together: all those at one step take it at once."""

from collections.abc import Callable, Collection
from heapq import heappop, heappush
from typing import assert_never

import numpy as np

from gamebook.engine.machine import Machine, MachineState, fault_at
from gamebook.engine.simulation.sheets import Column, Plays, Sheets
from gamebook.engine.simulation.tallies import Tallies, frequencies
from gamebook.engine.static.dataflow import Dataflow
from gamebook.model import expressions as e
from gamebook.model.book import Counter
from gamebook.rules.steps import AnyStep, Assign, Begin, Branch, Contest, Decide, Enter, Mark, NoOp, Stop, Throw

Policy = Callable[[MachineState], int]
Groups = list[tuple[int, Plays]]
_FEW_EXITS = 8


class BatchProgram:
    """The tables that all batches share. A play is cut after `limit` sections, or that many rounds of one fight.

    `flow` says which counters are watched, and `solved` which variables a policy reads.
    """

    def __init__(self, flow: Dataflow, solved: Dataflow, noted: Collection[int], limit: int) -> None:
        self.flow, self.noted, self.limit = flow, frozenset(noted), limit
        self.steps = flow.program.steps
        self.machine = Machine(solved)
        self.rank = {index: -position for position, index in enumerate(flow.order)}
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
    """Many plays, held as NumPy columns. What they do is added to `tallies`; `won` says which of them won."""

    def __init__(self, program: BatchProgram, plays: int, random: np.random.Generator, tallies: Tallies) -> None:
        self.program, self.random, self.tallies = program, random, tallies
        self.sheets = Sheets(program.flow.formulas, plays)
        self.won = np.zeros(plays, bool)
        self._lengths, self._iterations = np.zeros((2, plays), np.int64)
        self._policy: Policy | None = None

    def roll_heroes(self) -> Plays:
        """Run the steps that declare the counters. Return the step that each play has then reached."""
        steps, at = self.program.steps, np.zeros(len(self.won), np.intp)
        pending = [(self.program.flow.program.start, np.arange(len(at)))]
        for index, who in pending:
            if isinstance(steps[index], Stop) or not isinstance(steps[index].source, Counter):
                at[who] = index
            else:
                pending += self._take(index, steps[index], who)
        return at

    def play(self, groups: Groups, policy: Policy | None, finished: Callable[[], object]) -> None:
        """Plays on until all have stopped. With no policy, the reader is the random one.

        Steps are swept in reverse postorder, so that plays that have parted meet again. Those that turn back
        wait for the next sweep; only a loop within a section, such as a fight, is gone round at once.
        """
        self._policy = policy
        steps, rank = self.program.steps, self.program.rank
        waiting = {index: [who] for index, who in groups}
        queue = sorted((0, rank[index], index) for index in waiting)
        while queue:
            sweep, here, index = heappop(queue)
            parts = waiting.pop(index)
            who = parts[0] if len(parts) == 1 else np.concatenate(parts)
            cut = self.tallies.cut
            for then, some in self._take(index, steps[index], who):
                if then in waiting:
                    waiting[then].append(some)
                    continue
                waiting[then] = [some]
                is_inner_loop = isinstance(steps[then], NoOp) and steps[then].section == steps[index].section
                heappush(queue, (sweep + (rank[then] <= here and not is_inner_loop), rank[then], then))
            if self.tallies.cut > cut or not steps[index].exits:
                finished()
        self._policy = None  # so that its solution can be freed

    def _take(self, index: int, step: AnyStep, who: Plays) -> Groups:
        """Run one step for the plays `who`. Return those that go on, grouped by their next step."""
        exits, sheets = self.program.exits[index], self.sheets
        match step:
            case Enter():
                who = self._within_limit(self._lengths, who)
                self._iterations[who] = 0
                self.tallies.passes[index] += len(who)
            case Decide():
                return _split(exits, who, self._decide(index, step, who))
            case Branch():
                return _split(exits, who, ~sheets.holds(step.conditions[0], who))
            case Contest(hero=hero, other=other):
                lead = sheets.number(hero.score, who) - sheets.number(other.score, who)
                margin = lead + self._dice(hero.count, hero.sides, who) - self._dice(other.count, other.sides, who)
                return _split(exits, who, (margin <= 0).astype(np.int8) + (margin < 0))
            case Assign() | Throw():
                if step.slot in self.program.kept:
                    self._set(index, step, who)
            case Mark():
                sheets.mark(who, step.gain, step.lose)
            case Begin():
                self.tallies.passes[index] += len(who)
            case Stop():
                self._stop(index, step, who)
                return []
            case NoOp():
                who = self._within_limit(self._iterations, who)
            case _:
                assert_never(step)
        return [(exits[0], who)] if len(who) else []

    def _within_limit(self, counts: Column, who: Plays) -> Plays:
        counts[who] = reached = counts[who] + 1
        if reached.max() <= self.program.limit:
            return who
        going = who[reached <= self.program.limit]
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
            (sheet,), _ = self.sheets.distinct(who[[longest]], self.program.flow.formulas.everything)
            self.program.machine.moves(index, *sheet)
        self.sheets.write(step.slot, who, values)
        if index in self.program.noted:
            self._note(index, [step.slot], who)

    def _stop(self, index: int, step: Stop, who: Plays) -> None:
        if step.outcome == "fault":
            raise fault_at(self.program.flow.program, step)
        self.won[who] = step.outcome == "win"
        self.tallies.lengths.update(frequencies(self._lengths[who]))
        self._note(index, self.program.watched, who)

    def _note(self, index: int, slots: list[int], who: Plays) -> None:
        self.tallies.passes[index] += len(who)
        for slot in slots:
            self.tallies.values[index, slot].update(frequencies(self.sheets.counters[slot][who]))

    def _decide(self, index: int, step: Decide, who: Plays) -> Column:
        """The option that each play takes."""
        if self._policy is not None:
            sheets, which = self.sheets.distinct(who, self.program.machine.flow.live[index])
            return np.array([self._policy((index, *sheet)) for sheet in sheets])[which]
        edges, all_open = self.program.menus[index]
        if len(edges) == 1:
            return edges
        if all_open:
            return edges[(self.random.random(len(who)) * len(edges)).astype(np.intp)]
        # Each open option draws a number below 1, plus its rank, and the lowest is taken.
        taken, lowest = np.full(len(who), edges[0]), np.full(len(who), np.inf)
        for edge in edges.tolist():
            option = step.options[edge]
            draws = self.random.random(len(who)) + np.where(self.sheets.holds(option.guard, who), option.rank, np.inf)
            taken[draws < lowest] = edge
            lowest = np.minimum(lowest, draws)
        return taken


def _menu(step: Decide) -> tuple[Column, bool]:
    """The options that the random reader may ever take, and whether they are always open."""
    worst = min((option.rank for option in step.options if option.guard == e.TRUE), default=np.inf)
    edges = [edge for edge, option in enumerate(step.options) if option.rank <= worst]
    return np.array(edges), all(step.options[edge].guard == e.TRUE for edge in edges)


def _split(exits: list[int], who: Plays, edges: Column) -> Groups:
    if len(edges) == 1:
        return [(exits[int(edges[0])], who)]
    taken = range(len(exits)) if len(exits) <= _FEW_EXITS else sorted(set(edges.tolist()))
    groups = [(exits[edge], who[edges == edge]) for edge in taken]
    return [group for group in groups if len(group[1])]
