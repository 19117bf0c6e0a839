"""Composes runs of primitive steps into guarded commands, so that the model has as few states as it can.

A command is at most one decision, then at most one throw of dice, with all the bookkeeping before and after.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import assert_never

from gamebook.engine.flags.sets import bits
from gamebook.engine.machine import Machine
from gamebook.engine.static.dataflow import Dataflow
from gamebook.engine.static.ranges import Ranges
from gamebook.engine.static.spans import span
from gamebook.model import expressions as e
from gamebook.model.book import problem_at
from gamebook.render.prism.contests import ContestOdds, contest_odds
from gamebook.render.prism.corridors import past_corridors
from gamebook.render.prism.tidy import tidy
from gamebook.rules import dice
from gamebook.rules.steps import Assign, Begin, Branch, Contest, Decide, Enter, Mark, NoOp, Stop, Throw
from gamebook.support import limits
from gamebook.support.errors import LimitError

Variable = e.Flag | e.Count
# Past these a command ends, or commands would grow exponentially.
_MOST_CONDITIONS, _LONGEST_VALUE = 4, 24
_MOST_TOTALS = 50_000


@dataclass(frozen=True)
class Run:
    """A symbolic execution up to `step`. Its expressions read the variables as they were where the command began."""

    step: int
    conditions: tuple[e.Expr, ...] = ()
    values: Mapping[e.Expr, e.Expr] = field(default_factory=dict)
    labels: tuple[str, ...] = ()
    entered: str | None = None
    decided: bool = False
    thrown: bool = False


@dataclass(frozen=True)
class Command:
    """A guarded command. `opening` leads up to the dice; each result has its chance where its own conditions hold."""

    opening: Run
    results: list[tuple[Fraction | ContestOdds, Run]]


class Composer:
    def __init__(self, flow: Dataflow, ranges: Ranges) -> None:
        self.flow, self.steps, self.ranges = flow, flow.program.steps, ranges
        self.bits: dict[Variable, int] = {
            **{e.Count(name): flow.formulas.counter_bit(slot) for name, slot in flow.program.slots.items()},
            **{e.Flag(name): bit for name, bit in flow.program.flags.items()},
        }
        self._machine = Machine(flow)
        self._counters = [e.Count(name) for name in flow.program.slots]
        self._flags = {bit: e.Flag(name) for name, bit in flow.program.flags.items()}

    def places(self) -> dict[int, list[Command]]:
        """The commands at each step where one can begin, endings aside."""
        found: dict[int, list[Command]] = {}
        pending = [self.flow.program.start]
        while pending:
            place = pending.pop()
            if place not in found and not isinstance(self.steps[place], Stop):
                found[place] = [command for command in self._commands(place) if command.results]
                pending += [run.step for command in found[place] for _, run in command.results]
        return found

    def _commands(self, place: int) -> Iterator[Command]:
        first = Run(place)
        for run in [first] if self._is_dice(first) else self._to_command_end(self._advance(first)):
            if run is not first and (not self._is_dice(run) or self._is_full(run)):
                yield Command(run, [(Fraction(1), replace(run, conditions=()))])
                continue
            for opening, throws in self._throws(run):
                yield Command(opening, [(odds, end) for odds, throw in throws for end in self._to_command_end([throw])])

    def _to_command_end(self, runs: list[Run]) -> Iterator[Run]:
        pending = runs[::-1]
        while pending:
            run = pending.pop()
            if self._ends_command(run):
                step, passed = past_corridors(self.steps, run.step)
                yield replace(run, step=step, labels=(*run.labels, *(f"on through {section}" for section in passed)))
            else:
                pending += self._advance(run)[::-1]

    def _ends_command(self, run: Run) -> bool:
        step, has_moved = self.steps[run.step], run.decided or run.thrown
        if isinstance(step, Stop | NoOp) or self._is_dice(run):  # a NoOp heads a loop
            return True
        if isinstance(step, Enter):
            is_ending = isinstance(self.steps[step.exits[0]], Stop)
            return not is_ending and (has_moved or run.entered is not None or not run.labels)
        if isinstance(step, Decide) and has_moved and len(self._advance(run)) > 1:
            return True
        return (len(step.exits) > 1 or isinstance(step, Assign)) and self._is_full(run)

    def _is_full(self, run: Run) -> bool:
        return len(run.conditions) >= _MOST_CONDITIONS or any(
            isinstance(value, e.Op) and len(list(e.walk(value))) > _LONGEST_VALUE for value in run.values.values()
        )

    def _is_dice(self, run: Run) -> bool:
        step = self.steps[run.step]
        return isinstance(step, Contest) or (isinstance(step, Throw) and self._matters(step))

    def _matters(self, step: Assign | Throw) -> bool:
        return bool(self.flow.live[step.exits[0]] & self.flow.formulas.counter_bit(step.slot))

    def _advance(self, run: Run) -> list[Run]:
        """The runs one step further on, for a step that throws no dice that matter."""
        step = self.steps[run.step]
        if isinstance(step, Assign) and self._matters(step):
            run = replace(run, values={**run.values, self._counters[step.slot]: self._read(step.value, run)})
        elif isinstance(step, Mark):
            marks = [(self._flags[bit], e.Number(int(step.gain & bit > 0))) for bit in bits(step.gain | step.lose)]
            run = replace(run, values={**run.values, **dict(marks)})
        elif isinstance(step, Enter):
            run = run if run.decided else replace(run, entered=run.entered or step.section)
        elif not isinstance(step, (Branch, Decide, Begin, NoOp, Assign, Throw, Contest, Stop)):
            assert_never(step)
        runs, ways = [], self._ways(run, among=self._open_ways(run))
        for way in ways:
            onward = self._given(run, self.flow.guards[run.step][way]) if len(ways) > 1 else run
            if onward and isinstance(step, Decide):
                # Going on without an action changes nothing, so the section's own first decision can join it.
                is_idle = step.kind == "action" and way == 0
                labels = *run.labels, step.options[way].label
                onward = replace(onward, labels=labels, decided=run.decided or not is_idle)
            if onward:
                runs.append(replace(onward, step=step.exits[way]))
        return runs

    def _throws(self, run: Run) -> Iterator[tuple[Run, list[tuple[Fraction | ContestOdds, Run]]]]:
        """Yield an opening and the dice's results. A die whose sides vary has one opening for each size."""
        step, thrown = self.steps[run.step], replace(run, conditions=(), thrown=True)
        if isinstance(step, Contest):
            lead = self._read(step.lead, run)
            chances = [(contest_odds(step, way, lead, self.ranges.counters), way) for way in self._ways(run)]
            yield run, [(odds, replace(thrown, step=step.exits[way])) for odds, way in chances if odds]
            return
        assert isinstance(step, Throw)
        low, high, _ = span(self._read(step.sides, run), self.ranges.counters)
        counter, thrown = self._counters[step.slot], replace(thrown, step=step.exits[0])
        sizes = range(int(max(low, 1)), int(min(high, limits.DIE_SIDES)) + 1)
        if step.count * sum(sizes) > _MOST_TOTALS:
            message = f"a PRISM model must list every total of these dice, and over {_MOST_TOTALS:,} is too many"
            raise LimitError(problem_at(self.flow.program.book, step.source, message, "use fewer dice, or fewer sides"))
        for sides in sizes:
            if opening := self._given(run, e.apply("=", step.sides, sides)):
                totals = dice.totals(step.count, sides).items()
                yield opening, [(p, replace(thrown, values={**run.values, counter: e.Number(n)})) for n, p in totals]

    def _ways(self, run: Run, among: Iterable[int] | None = None) -> list[int]:
        ways = range(len(self.steps[run.step].exits)) if among is None else among
        return [way for way in ways if (run.step, way) in self.ranges.ways]

    def _open_ways(self, run: Run) -> list[int] | None:
        """The open exits if the run has fixed all that is tested, which is quick on a long table; or None."""
        known, flags, counters = 0, 0, list[e.Rational](self._machine.first.counters)
        for variable, value in run.values.items() if self.flow.tested[run.step] else ():
            if isinstance(value, e.Number) and isinstance(variable, Variable):
                known |= self.bits[variable]
                if isinstance(variable, e.Count):
                    counters[self.flow.program.slots[variable.name]] = value.value
                elif value.value:
                    flags |= self.bits[variable]
        if known and not self.flow.tested[run.step] & ~known and len(self._ways(run)) > 1:
            with suppress(ZeroDivisionError):  # in a run that no play makes
                return [move[0] for move in self._machine.moves(run.step, flags, tuple(counters))]
        return None

    def _read(self, expr: e.Expr, run: Run) -> e.Expr:
        return tidy(e.substitute(expr, lambda leaf: run.values.get(leaf, leaf)), self.ranges.counters)

    def _given(self, run: Run, condition: e.Expr) -> Run | None:
        """The run where this holds too; None if it cannot."""
        holds = self._read(condition, run)
        if holds == e.FALSE or tidy(~holds, self.ranges.counters) in run.conditions:
            return None
        is_known = isinstance(holds, e.Number) or holds in run.conditions
        return run if is_known else replace(run, conditions=(*run.conditions, holds))
