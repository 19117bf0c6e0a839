"""Explicit state graphs over a few variables and a few steps. Each function may raise BudgetExhausted."""

import itertools
import math
from collections.abc import Collection, Iterable, Mapping

from gamebook.engine.budget import Budget, BudgetExhausted
from gamebook.engine.flags.sets import bits
from gamebook.engine.machine import Machine, MachineState
from gamebook.engine.static.intervals import Bounds
from gamebook.model.expressions import Rational


def unfold(
    machine: Machine, seeds: Iterable[MachineState], region: Collection[int], budget: Budget
) -> dict[MachineState, list[MachineState]]:
    """The successors of each state reachable from the seeds. A state outside the region is not expanded."""
    pending = list(dict.fromkeys(seeds))
    graph: dict[MachineState, list[MachineState]] = {}
    seen = set(pending)
    for state in pending:
        if state[0] in region:
            successors = graph[state] = [machine.canonical(*move[1:]) for move in machine.moves(*state)]
            budget.spend(len(successors))
            for after in successors:
                if after not in seen:
                    seen.add(after)
                    pending.append(after)
    return graph


def possible_states(
    machine: Machine, bounds: Bounds, steps: Iterable[int], most: int, pinned: Mapping[int, Rational] | None = None
) -> list[MachineState]:
    """Every state at these steps that the bounds allow, real or not. Raises BudgetExhausted past `most`."""
    states: list[MachineState] = []
    for step in steps:
        live = machine.flow.live[step] & machine.tracked
        values: list[Collection[Rational]] = [[0]] * len(bounds.slots)
        for slot in machine.formulas.slots_in(live):
            low, high, whole = bounds.slots[slot]
            if pinned and slot in pinned:
                values[slot] = [pinned[slot]]
            elif whole and high - low < most:
                values[slot] = range(int(low), int(high) + 1)
            else:
                raise BudgetExhausted
        flags = [(0, bit) for bit in bits(live & machine.formulas.all_flags)]
        if len(states) + math.prod(map(len, values)) * 2 ** len(flags) > most:
            raise BudgetExhausted
        states += itertools.product([step], map(sum, itertools.product(*flags)), itertools.product(*values))
    return states


def reached(machine: Machine, steps: Collection[int], budget: Budget) -> list[MachineState]:
    """Every state at these steps that the machine can reach from the start."""
    graph = unfold(machine, [machine.canonical(*machine.first[1:4])], machine.flow.leading_to(steps), budget)
    return [state for state in graph if state[0] in steps]
