"""Flags of which no play holds two, such as the weapons of Weaponskill."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from gamebook.engine.machine import MachineState
from gamebook.engine.odds.symbolic.variables import Variables
from gamebook.rules.steps import Mark
from gamebook.support.graphs import distances


def earlier_rivals(
    variables: Variables, starts: Collection[MachineState], exits: Mapping[int, Sequence[int]], set_up: Collection[int]
) -> dict[int, list[int]]:
    """For each flag that is only ever gained, and only in the `set_up`, the lower such flags never held with it."""
    steps, changing = variables.program.steps, 0
    for index, step in enumerate(steps):
        if isinstance(step, Mark):
            changing |= step.lose | step.gain * (step.section is not None or (index in exits and index not in set_up))
    gains = {at: step.gain for at in set_up if isinstance(step := steps[at], Mark)}
    moments = {(step, flags) for step, flags, _ in starts}
    moments |= {(then, gained) for at, gained in gains.items() for then in exits[at]}
    together: dict[int, int] = defaultdict(int)
    for first, flags in moments:
        later = flags
        for at in distances([first], lambda at: exits[at] if at in set_up else ()):
            later |= gains.get(at, 0)
        for flag in variables.of_mask(flags & ~changing):
            together[flag] |= later
    return {
        flag: [low for low in sorted(together) if low < flag and not (own >> low & 1 or together[low] >> flag & 1)]
        for flag, own in together.items()
    }
