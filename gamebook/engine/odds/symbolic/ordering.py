"""The order of the variables in a diagram, on which its size depends."""

from collections import Counter
from collections.abc import Iterable, Mapping

from gamebook.engine.odds.symbolic.fight_inputs import changed_in_sections, read_by
from gamebook.engine.odds.symbolic.variables import Variables
from gamebook.rules.assembler import stashed
from gamebook.rules.steps import Assign

_MANY_SUMS = 10


def in_order(variables: Variables, wanted: Iterable[int], rivals: Mapping[int, list[int]]) -> list[int]:
    """At the top, where they are cheapest to fix, those that last only within a section. A group's stay together.

    In a group, those that few steps read come first: they often only take up room, and then share the cases below.
    A stashed thing is beside the thing itself. At the bottom are the constants that many sums read, such as a bonus.
    Each has a leaf for each of its values wherever it is, and there it does not multiply the other variables' nodes.
    """
    program, flow, steps = variables.program, variables.flow, variables.program.steps
    groups = {
        variables.of_name(member): place
        for place, group in enumerate(program.book.groups, 1)
        for member, _ in group.members
        if group.maximum is not None and (member.name in program.flags or member.name in program.slots)
    }
    readers = Counter(own for index in flow.order for own in variables.of_mask(flow.tested[index]) if own in groups)
    sums = Counter(own for at in flow.order if isinstance(steps[at], Assign) for own in read_by(variables, [at]))
    exclusive = {own for flag, earlier in rivals.items() if earlier for own in (flag, *earlier)}
    constants = sums.keys() - changed_in_sections(variables)
    last = {own for own in constants - exclusive - groups.keys() if sums[own] >= _MANY_SUMS}
    numbers = {name: number for number, name in enumerate([*program.flags, *program.slots])}
    things = {numbers[stashed(name)]: number for name, number in numbers.items() if stashed(name) in numbers}

    def place(own: int) -> tuple[int, ...]:
        thing = things.get(own, own)
        return variables.lasting >> own & 1, thing in last, groups.get(thing, 0), readers[thing], thing, own

    return sorted(wanted, key=place)
