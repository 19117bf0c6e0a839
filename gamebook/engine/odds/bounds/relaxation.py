"""A program that is quicker to solve than the book, and no harder to win: its chance is an upper bound."""

from collections import Counter
from dataclasses import replace

from gamebook.engine.flags.sets import bits
from gamebook.engine.static.action_flags import action_only_flags
from gamebook.engine.static.dataflow import Dataflow
from gamebook.rules.steps import AnyStep, Contest, Decide, Option, Program, Stop, is_private


def relaxed(flow: Dataflow, free: int) -> Program:
    """The program in which the reader settles each test of the `free` flags, which must be among `freeable(flow)`."""
    known = flow.formulas.everything & ~free

    def relax(index: int, step: AnyStep) -> AnyStep:
        if isinstance(step, Stop) and step.outcome == "fault":  # perhaps no true play gets here
            return replace(step, outcome="win")
        if not flow.tested[index] & free:
            return step
        options = tuple(Option("", flow.formulas.weaken(guard, known)) for guard in step.guards)
        kind = step.kind if isinstance(step, Decide) else "choice"
        return Decide(step.exits, kind, options, section=step.section, source=step.source)

    return replace(flow.program, steps=[relax(index, step) for index, step in enumerate(flow.program.steps)])


def freeable(flow: Dataflow) -> list[int]:
    """The story's flags that only guards read, each as a mask. Those that the most guards read come first."""
    program, formulas, kept = flow.program, flow.formulas, action_only_flags(flow.program.book)
    mask = sum(bit for name, bit in program.flags.items() if name not in kept and not _is_a_result(name))
    mask &= ~flow.dependency_closure(formulas.everything & ~formulas.all_flags)
    for index in flow.order:
        mask &= ~flow.tested[index] if isinstance(program.steps[index], Contest) else -1
    return [bit for bit, _ in Counter(b for at in flow.order for b in bits(flow.tested[at] & mask)).most_common()]


def _is_a_result(name: str) -> bool:
    """Such as `lucky`. It is soon forgotten, so it costs little, and to free it would settle the dice."""
    return is_private(name) and " " not in name
