"""The flags that a reader must hold at each step to have any chance left."""

from heapq import heapify, heappop, heappush

from gamebook.engine.odds.grid.layout import Layout
from gamebook.model import expressions as e
from gamebook.rules.steps import Mark, Stop

_HOPELESS = -1


def needs(layout: Layout) -> dict[int, int]:
    """A mask of the story's flags for each step, negative where nothing will do. A fault counts as a goal."""
    flow, program = layout.flow, layout.program
    order = flow.order
    rank = {index: place for place, index in enumerate(order)}
    found = dict.fromkeys(order, _HOPELESS)
    pending = [rank[index] for outcome in ("win", "fault") for index in program.stops(outcome) if index in rank]
    queued = set(pending)
    heapify(pending)
    while pending:
        queued.remove(place := heappop(pending))
        step = program.steps[index := order[place]]
        need = 0 if isinstance(step, Stop) else _HOPELESS
        if flow.tested[index] & layout.story:
            for after, guard in zip(step.exits, flow.guards[index], strict=True):
                need &= found[after] | _demanded(guard, program.flags) & layout.story
        else:
            for after in step.exits:
                need &= found[after]
        need &= ~step.gain if isinstance(step, Mark) else -1
        if need != found[index]:
            found[index] = need
            for earlier in program.predecessors[index]:
                if earlier in rank and rank[earlier] not in queued:
                    queued.add(rank[earlier])
                    heappush(pending, rank[earlier])
    return found


def _demanded(guard: e.Expr, bits: dict[str, int]) -> int:
    if isinstance(guard, e.Flag):
        return bits[guard.name]
    if not isinstance(guard, e.Op) or guard.op not in ("and", "or"):
        return 0
    mask = 0 if guard.op == "and" else -1
    for part in guard.args:
        mask = mask | _demanded(part, bits) if guard.op == "and" else mask & _demanded(part, bits)
    return mask
