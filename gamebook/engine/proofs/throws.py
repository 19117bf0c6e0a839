"""Rules out a step from the throw just before it, without asking how a play came there."""

from gamebook.engine.flags.sets import bits
from gamebook.engine.machine import Machine
from gamebook.rules.steps import Assign, Mark, Throw

_MOST_STEPS = 24
_MOST_FLAGS = 6
_MOST_STATES = 2_000


def no_throw_reaches(machine: Machine, goal: int) -> bool:
    """True only if no total of the dice leads to `goal`, whatever flags are held. The machine must track everything."""
    found = _path_from_throw(machine, goal)
    if found is None:
        return False
    path, flags = found
    inventories = [0]
    for bit in bits(flags):
        inventories += [held | bit for held in inventories]
    states = {(held, machine.first.counters) for held in inventories}
    for step, following in zip(path, [*path[1:], goal], strict=True):
        after = set()
        for state in states:
            after |= {(held, counters) for _, to, held, counters in machine.moves(step, *state) if to == following}
            if len(after) > _MOST_STATES:
                return False
        states = after
    return not states


def _path_from_throw(machine: Machine, goal: int) -> tuple[list[int], int] | None:
    """The only path to the goal from a throw before which no counter matters, and the flags it reads; or None."""
    program, formulas = machine.program, machine.formulas
    path, needed = [goal], 0
    while len(path) < _MOST_STEPS and path[0] != program.start and len(set(program.predecessors[path[0]])) == 1:
        path.insert(0, program.predecessors[path[0]][0])
        step = program.steps[path[0]]
        if isinstance(step, Assign | Throw):
            needed &= ~formulas.counter_bit(step.slot)
            needed |= formulas.reads(step.value if isinstance(step, Assign) else step.sides)
        elif isinstance(step, Mark):
            needed &= ~(step.gain | step.lose)
        needed |= machine.flow.tested[path[0]]
        if isinstance(step, Throw) and not needed & ~formulas.all_flags:
            return (path[:-1], needed) if needed.bit_count() <= _MOST_FLAGS else None
    return None
