"""A backward must-analysis: the story flags without which no play can win from a step."""

from gamebook.engine.odds.grid.layout import Layout
from gamebook.model import expressions as e
from gamebook.rules.steps import Mark, Stop
from gamebook.support.graphs import Worklist

_UNWINNABLE = -1


def required_flags(layout: Layout) -> dict[int, int]:
    """A mask of the required flags for each step; negative where no play wins. A fault counts as a win."""
    flow, program = layout.flow, layout.program
    rank = {index: place for place, index in enumerate(flow.order)}
    found = dict.fromkeys(rank, _UNWINNABLE)
    goals = [index for outcome in ("win", "fault") for index in program.stops(outcome) if index in rank]
    for index in (pending := Worklist(rank.__getitem__, goals)):
        step = program.steps[index]
        required = 0 if isinstance(step, Stop) else _UNWINNABLE
        if flow.tested[index] & layout.story:
            for after, guard in zip(step.exits, flow.guards[index], strict=True):
                required &= found[after] | _required_by(guard, program.flags) & layout.story
        else:
            for after in step.exits:
                required &= found[after]
        required &= ~step.gain if isinstance(step, Mark) else -1
        if required != found[index]:
            found[index] = required
            for earlier in program.predecessors[index]:
                if earlier in rank:
                    pending.add(earlier)
    return found


def _required_by(guard: e.Expr, bits: dict[str, int]) -> int:
    if isinstance(guard, e.Flag):
        return bits[guard.name]
    if not isinstance(guard, e.Op) or guard.op not in ("and", "or"):
        return 0
    mask = 0 if guard.op == "and" else -1
    for part in guard.args:
        mask = mask | _required_by(part, bits) if guard.op == "and" else mask & _required_by(part, bits)
    return mask
