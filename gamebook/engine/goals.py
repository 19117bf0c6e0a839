"""Rewrites a program so that it wins just where a question wants it to. The search then needs no special cases."""

from collections.abc import Sequence
from dataclasses import replace

from gamebook.model.expressions import TRUE, Count, Expr, Flag, apply
from gamebook.model.statements import Fight
from gamebook.rules.steps import Assign, Begin, Branch, Decide, Mark, Option, Program, Step, Stop, private

FIGHTS = Count(private("fights"))


def aimed(program: Program, to: str | None = None, via: Sequence[str] = (), condition: Expr = TRUE) -> Program:
    """To win is now to have entered all of `via`, and then to enter `to`, or else to win, with `condition` true."""
    if to is None and not via and condition == TRUE:
        return program
    new = _copy(program)
    passed = [Flag(private(f"via {section}")) for section in via]
    goal = apply("and", *passed, condition)
    for index in program.stops("win"):
        win = program.steps[index]
        near_miss = _add(new, Stop((), "end", section=win.section))
        exits = (_add(new, win) if to is None else near_miss, near_miss)
        new.steps[index] = Branch(exits, (goal, ~goal), section=win.section)
    if to is not None:
        arrive = _add(new, Stop((), "win", section=to))
        onward = new.steps[new.entries[to]].exits[0]
        _follow(new, new.entries[to], Decide((arrive, onward), "goal", (Option("Stop", goal), Option("Read on"))))
    for section, flag in zip(via, passed, strict=True):
        bit = new.flags[flag.name] = 1 << len(new.flags)
        _follow(new, new.entries[section], Mark(new.steps[new.entries[section]].exits, bit, 0))
    return new


def counting_fights(program: Program) -> Program:
    """The program with one more counter, FIGHTS."""
    new = _copy(program)
    slot = new.slots[FIGHTS.name] = len(new.slots)
    for index, step in enumerate(program.steps):
        if isinstance(step, Begin) and isinstance(step.source, Fight):
            _follow(new, index, Assign(step.exits, slot, FIGHTS + 1))
    return new


def _copy(program: Program) -> Program:
    return replace(program, steps=list(program.steps), flags=dict(program.flags), slots=dict(program.slots))


def _add(program: Program, step: Step) -> int:
    program.steps.append(step)
    return len(program.steps) - 1


def _follow(program: Program, index: int, step: Step) -> None:
    """Make `step` what follows the step at `index`."""
    step.section = program.steps[index].section
    program.steps[index] = replace(program.steps[index], exits=(_add(program, step),))
