"""A small part of the product, spelled out: the states of a few variables, over a few steps."""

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
    """What follows each state that the seeds lead to. A state outside the region is come to, but has no entry."""
    pending = list(dict.fromkeys(seeds))
    graph: dict[MachineState, list[MachineState]] = {}
    seen = set(pending)
    for place in pending:
        if place[0] in region:
            onward = graph[place] = [machine.canonical(*move[1:]) for move in machine.moves(*place)]
            budget.spend(len(onward))
            for after in onward:
                if after not in seen:
                    seen.add(after)
                    pending.append(after)
    return graph


def imaginable(
    machine: Machine, bounds: Bounds, steps: Iterable[int], most: int, pinned: Mapping[int, Rational] | None = None
) -> list[MachineState]:
    """Every state at these steps that the bounds allow, real or not. Raises BudgetExhausted past `most`."""
    places: list[MachineState] = []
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
        if len(places) + math.prod(map(len, values)) * 2 ** len(flags) > most:
            raise BudgetExhausted
        places += itertools.product([step], map(sum, itertools.product(*flags)), itertools.product(*values))
    return places


def reached(machine: Machine, steps: Collection[int], budget: Budget) -> list[MachineState]:
    """Every state at these steps that a play comes to, if the variables that are not tracked fall at will."""
    graph = unfold(machine, [machine.canonical(*machine.first[1:4])], machine.flow.leading_to(steps), budget)
    return [place for place in graph if place[0] in steps]
