"""What to take at each `choose` of the set-up, and what each option is worth."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cache

from gamebook.engine.machine import Machine, MachineState
from gamebook.engine.odds.contract import TIE, Chance, Hero
from gamebook.model.statements import Choose
from gamebook.rules.steps import Branch, Decide, Enter, Mark
from gamebook.support.graphs import distances

_Ends = dict[int, MachineState]  # by the mask of the flags that were taken
_Value = Callable[[MachineState], Chance]


@dataclass(frozen=True)
class Pick:
    """The best chance of winning with this option `taken`, and `without` it; None if it cannot be passed over."""

    name: str
    taken: Chance
    without: Chance | None


@dataclass(frozen=True)
class Picks:
    """One `choose`, for a reader who has made the best of those before it. The worthiest `options` come first.

    `best` is the best set to take whatever the dice have been, and `win` the chance with it. `win_by_dice` is that
    of a reader who picks to suit the dice; None if that is no better.
    """

    best: list[str]
    win: Chance
    win_by_dice: Chance | None
    options: list[Pick]


def picks(machine: Machine, hero: Hero, value: _Value) -> list[Picks]:
    """In the order of the set-up. `value` is the best reader's chance from a state in it."""
    steps, flow, value = machine.program.steps, machine.flow, cache(value)
    set_up = distances([machine.program.start], lambda at: () if isinstance(steps[at], Enter) else steps[at].exits)
    picking = {at for at in set_up if _is_picking(machine, at) and steps[at].section is None}
    ahead = flow.leading_to(picking, barred=set(machine.program.entries.values()))
    rank = {at: place for place, at in enumerate(flow.order)}
    waiting: dict[int, dict[MachineState, Fraction]] = defaultdict(lambda: defaultdict(Fraction))
    for state, share in hero.starts.items():
        waiting[state[0]][state] = share
    found = []
    while waiting:
        shares = waiting.pop(index := max(waiting, key=rank.__getitem__))
        onward: list[tuple[MachineState, Fraction]] = []
        if index in picking:
            ends = {state: _ends(machine, state) for state in shares}
            found.append(_compared(machine, index, ends, shares, value))
            onward = [(max(ends[state].values(), key=value), share) for state, share in shares.items()]
        for state, share in shares.items() if index in ahead and index not in picking else ():
            after = [machine.canonical(*move[1:]) for move in machine.moves(*state)]
            if isinstance(steps[index], Decide):
                onward.append((max(after, key=value), share))
            else:
                chances = machine.chances(*state, machine.moves(*state))
                onward += [(then, share * chance) for then, chance in zip(after, chances, strict=True) if chance]
        for state, share in onward:
            waiting[state[0]][state] += share
    return [own for own in found if own and any(option.without is not None for option in own.options)]


def _is_picking(machine: Machine, index: int) -> bool:
    step = machine.program.steps[index]
    return isinstance(step.source, Choose) and isinstance(step, Branch | Decide | Mark)


def _ends(machine: Machine, first: MachineState) -> _Ends:
    """The state after each set of options that the `choose` allows."""
    steps = machine.program.steps

    def is_within(index: int) -> bool:
        return _is_picking(machine, index) and steps[index].source is steps[first[0]].source

    def following(place: tuple[int, MachineState]) -> list[tuple[int, MachineState]]:
        taken, state = place
        taken |= step.gain if isinstance(step := steps[state[0]], Mark) else 0
        return [(taken, move[1:]) for move in machine.moves(*state)] if is_within(state[0]) else []

    places = distances([(0, first)], following)
    return {taken: machine.canonical(*state) for taken, state in places if not is_within(state[0])}


def _compared(
    machine: Machine,
    index: int,
    ends: Mapping[MachineState, _Ends],
    shares: Mapping[MachineState, Fraction],
    value: _Value,
) -> Picks | None:
    """What the dice may already have given is left out. None if they leave no one set open to every reader."""
    choose, bits, total = machine.program.steps[index].source, machine.program.flags, sum(shares.values())
    assert isinstance(choose, Choose)

    def best(name: str, is_taken: bool) -> Chance | None:
        """The mean, over the states before the `choose`, of the best that is allowed. None if in one nothing is."""
        mean: Chance = Fraction(0)
        for state, share in shares.items():
            chances = [value(end) for taken, end in ends[state].items() if bool(taken & bits[name]) == is_taken]
            if not chances:
                return None
            mean += share / total * max(chances)
        return mean

    options = [Pick(name, own, best(name, False)) for name in choose.flags if (own := best(name, True)) is not None]
    options.sort(key=lambda own: -round(float(own.taken - (own.without or 0)), 12))
    sets = [taken for taken in next(iter(ends.values())) if all(taken in own for own in ends.values())]
    wins = {taken: sum(share / total * value(ends[state][taken]) for state, share in shares.items()) for taken in sets}
    if not wins:
        return None
    top = max(wins.values())
    chosen = next(taken for taken, win in wins.items() if win >= top * (1 - TIE))
    suited = sum(share / total * max(map(value, ends[state].values())) for state, share in shares.items())
    names = [own.name for own in options if chosen & bits[own.name]]
    return Picks(names, wins[chosen], suited if suited * (1 - TIE) > top else None, options)
