"""Goal rewriting: copies of a program that win exactly where a question asks, so the search has no special cases."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cache

from gamebook.engine.flags.sets import FlagSet
from gamebook.engine.search.refinement import fight_steps
from gamebook.model.expressions import TRUE, Count, Expr, Flag, apply, substitute
from gamebook.model.statements import Choose
from gamebook.rules.steps import AnyStep, Assign, Branch, Decide, Enter, Mark, NoOp, Option, Program, Stop, private
from gamebook.support.graphs import postorder

FIGHTS = Count(private("fights"))


def aimed(program: Program, to: str | None = None, via: Sequence[str] = (), condition: Expr = TRUE) -> Program:
    """A program won by entering all of `via`, and then entering `to` (or else winning) with `condition` true."""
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
        _insert_after(new, new.entries[to], Decide((arrive, onward), "goal", (Option("Stop", goal), Option("Read on"))))
    for section, flag in zip(via, passed, strict=True):
        bit = new.flags[flag.name] = 1 << len(new.flags)
        _insert_after(new, new.entries[section], Mark(new.steps[new.entries[section]].exits, bit, 0))
    return new


def through_any(program: Program, sections: Collection[str]) -> tuple[Program, dict[str, int]]:
    """A program won only after an optional step in one of these sections, and that step for each section."""
    passed = Flag(private("via any"))
    new, marks = aimed(program, condition=passed), {}
    bit = new.flags[passed.name] = 1 << len(new.flags)
    for section in sections:
        onward = new.steps[new.entries[section]].exits[0]
        marks[section] = _add(new, Mark((onward,), bit, 0, section=section))
        options = Option("Count it"), Option("Read on")
        _insert_after(new, new.entries[section], Decide((marks[section], onward), "goal", options))
    return new, marks


def stopping(program: Program, conditions: Mapping[int, Expr]) -> Program:
    """A program won only by reaching one of these steps with its condition true."""
    new = _copy(program)
    for index in program.stops("win"):
        new.steps[index] = Stop((), "end")
    for index, condition in conditions.items():
        exits = (_add(new, Stop((), "win")), new.steps[index].exits[0])
        _insert_after(new, index, Decide(exits, "goal", (Option("Stop", condition), Option("Read on"))))
    return new


def stopping_among(program: Program, inventories: Mapping[int, FlagSet]) -> Program:
    """A program won only by reaching one of these steps with one of its inventories. Each BDD node is a branch."""
    new, flags = stopping(program, {}), list(map(Flag, program.flags))
    win, miss = _add(new, Stop((), "win")), _add(new, Stop((), "end"))

    @cache
    def test(some: FlagSet) -> int:
        if not (halves := some.cofactors()):
            return win if some.valid() else miss
        flag = flags[some.node_var() or 0]
        return _add(new, Branch((test(halves[0]), test(halves[1])), (flag, ~flag)))

    for index, some in inventories.items():
        exits = test(some), new.steps[index].exits[0]
        _insert_after(new, index, Decide(exits, "goal", (Option("Stop"), Option("Read on"))))
    return new


def probing(program: Program, conditions: Mapping[int, Expr]) -> tuple[Program, dict[int, int]]:
    """A program with a probe before each of these steps, passed only if its condition holds; and the probes."""
    new, probes = _copy(program), {}
    for index, condition in conditions.items():
        step = program.steps[index]
        moved = _add(new, step)
        probes[index] = _add(new, NoOp((moved,), section=step.section))
        new.steps[index] = Branch((probes[index], moved), (condition, ~condition), section=step.section)
    return new, probes


def counting_fights(program: Program) -> Program:
    """The program with one more counter, FIGHTS."""
    new = _copy(program)
    slot = new.slots[FIGHTS.name] = len(new.slots)
    for index in fight_steps(program):
        _insert_after(new, index, Assign(program.steps[index].exits, slot, FIGHTS + 1))
    return new


def without(program: Program, *flags: str) -> Program:
    """The program in which these flags can never be gained. A `choose` no longer offers them."""
    new, banned, leaves = _copy(program), sum(program.flags[flag] for flag in flags), set(map(Flag, flags))

    def as_if_taken(guard: Expr) -> Expr:
        return substitute(guard, lambda leaf: TRUE if leaf in leaves else leaf)

    for index, step in enumerate(program.steps):
        if isinstance(step, Mark) and step.gain & banned:
            new.steps[index] = replace(step, gain=step.gain & ~banned)
        elif isinstance(step, Branch) and is_offer(program, step):
            yes, no = map(as_if_taken, step.conditions)
            new.steps[index] = replace(step, conditions=(yes, no))
        elif isinstance(step, Decide) and is_offer(program, step):
            options = tuple(replace(option, guard=as_if_taken(option.guard)) for option in step.options)
            new.steps[index] = replace(step, options=options)
    return new


def is_offer(program: Program, step: AnyStep) -> bool:
    """Whether the step is a pick of a `choose`, or asks if any pick is left. Making room afterwards is neither."""
    if not isinstance(step.source, Choose):
        return False
    pick = program.steps[step.exits[0]] if isinstance(step, Branch) else step
    return isinstance(pick, Decide) and pick.kind == "choose" and (pick is step or step.guards[0] == _any_open(pick))


def _any_open(pick: Decide) -> Expr:
    return apply("or", *pick.guards)


def with_gates(program: Program, links: Collection[tuple[str, str]]) -> tuple[Program, dict[tuple[str, str], int]]:
    """The program with a step on each of these links, which a play passes just when it takes the link."""
    new, sources = _copy(program), {source for source, _ in links}
    gates: dict[tuple[str, str], int] = {}

    def gated(source: str, then: int) -> int:
        if program.steps[then].section == source and not isinstance(program.steps[then], Enter):
            return then
        link = source, _next_section(program, then)
        if link in links and link not in gates:
            gates[link] = _add(new, NoOp((then,), section=source))
        return gates.get(link, then)

    for index, step in enumerate(program.steps):
        if step.section in sources:
            new.steps[index] = replace(step, exits=tuple(gated(step.section, then) for then in step.exits))
    return new, gates


def _next_section(program: Program, first: int) -> str:
    """Where a step between two sections leads, past any actions."""
    ahead = postorder(first, lambda at: () if isinstance(program.steps[at], Enter) else program.steps[at].exits)
    return next((program.steps[at].section or "" for at in ahead if isinstance(program.steps[at], Enter)), "")


def _copy(program: Program) -> Program:
    return replace(program, steps=list(program.steps), flags=dict(program.flags), slots=dict(program.slots))


def _add(program: Program, step: AnyStep) -> int:
    program.steps.append(step)
    return len(program.steps) - 1


def _insert_after(program: Program, index: int, step: AnyStep) -> None:
    """Make `step` what follows the step at `index`."""
    step.section = program.steps[index].section
    program.steps[index] = replace(program.steps[index], exits=(_add(program, step),))
