"""Proves, with only a few of a loop's variables, that a play can leave it."""

import math
from collections.abc import Collection
from copy import copy

from gamebook.engine.machine import Machine, MachineState
from gamebook.engine.proofs.escapes import Escapes, Region
from gamebook.engine.search.dominance import MORE, helpful_directions
from gamebook.engine.static.dataflow import Dataflow
from gamebook.engine.static.formulas import Counters
from gamebook.engine.static.intervals import Bounds
from gamebook.model import expressions as e


class CappedMachine(Machine):
    """Forgets the excess of each unbounded counter of which more never closes a way in the loop, or out of it.

    So a real play can do in the loop all that its capped state can. `bounds` are those of the capped states.
    """

    def __init__(self, flow: Dataflow, tracked: int, loop: Region, bounds: Bounds) -> None:
        super().__init__(flow, tracked)
        self.bounds, self._caps = copy(bounds), dict[int, int]()
        if unbounded := [slot for slot in self.formulas.slots_in(tracked) if bounds.slots[slot].high == math.inf]:
            # The guards are read whole, for an untracked variable can hide that more of a counter closes a way.
            directions = helpful_directions(Machine(flow), loop.union(*(self.program.steps[at].exits for at in loop)))
            for slot in unbounded:
                guards = [guard for at in loop for guard in flow.guards[at] if self._reads(guard, slot)]
                marks = {node.value for guard in guards for node in e.walk(guard) if isinstance(node, e.Number)}
                if not directions[slot] & ~MORE:
                    self._caps[slot] = math.ceil(sum(max(mark, -mark) for mark in marks)) + 1
        self.bounds.slots = [own._replace(high=self._caps.get(slot, own.high)) for slot, own in enumerate(bounds.slots)]

    def canonical(self, step: int, flags: int, counters: Counters) -> MachineState:
        for slot, cap in self._caps.items():
            if counters[slot] > cap:
                counters = (*counters[:slot], cap, *counters[slot + 1 :])
        return super().canonical(step, flags, counters)

    def _reads(self, guard: e.Expr, slot: int) -> bool:
        return bool(self.formulas.reads(guard) & self.formulas.counter_bit(slot))


def able_to_leave(
    graph: dict[MachineState, list[MachineState]], escapes: Escapes, tracked: int, plain: Collection[int]
) -> set[MachineState]:
    """The states from which a play with no action can leave the graph, whatever the untracked variables hold.

    It is the attractor of a two-player game: a state is in it if a move that is surely open leads into it, or if every
    move does. The `plain` steps are those of fights that end in death or in one same state, so any move will do there.
    """
    steps, flow = escapes.steps, escapes.flow
    sure: dict[int, set[int]] = {}
    for index in {state[0] for state in graph}:
        ways = zip(steps[index].exits, flow.guards[index], strict=True)
        sure[index] = {then for then, guard in ways if not flow.formulas.reads(guard) & ~tracked}
    waiting: dict[MachineState, int] = {}
    before: dict[MachineState, list[MachineState]] = {}
    for state, successors in graph.items():
        onward = set(successors[:1] if escapes.is_menu(state[0]) else successors)
        waiting[state] = len(onward)
        for after in onward:
            before.setdefault(after, []).append(state)
    pending = [state for state in before if state not in graph]
    free = set(pending)
    for after in pending:
        for state in before.get(after, ()):
            waiting[state] -= 1
            is_open = after[0] in sure[state[0]] or (state[0] in plain and after in graph)
            if state not in free and (is_open or not waiting[state]):
                free.add(state)
                pending.append(state)
    return free
