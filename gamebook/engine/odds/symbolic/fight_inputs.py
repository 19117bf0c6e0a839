"""What the steps of a fight read and change, and which values of its inputs come to the same."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np

from gamebook.engine.odds.symbolic.variables import Variables
from gamebook.model import expressions as e
from gamebook.rules.steps import Assign, Contest, Mark, Throw

Case = tuple[int, ...]  # a value for each input


def changed_by(variables: Variables, members: Collection[int]) -> set[int]:
    changed: set[int] = set()
    for step in [variables.program.steps[index] for index in members]:
        if isinstance(step, Mark):
            changed.update(variables.of_mask(step.gain | step.lose))
        elif isinstance(step, Assign | Throw) and is_used(variables, step):
            changed.add(variables.flags + step.slot)
    return changed


def changed_in_sections(variables: Variables) -> set[int]:
    """The other variables are constants, once the hero is set up."""
    return changed_by(variables, [at for at in variables.flow.order if variables.program.steps[at].section is not None])


def read_by(variables: Variables, members: Collection[int]) -> set[int]:
    return {variable for expr in _expressions(variables, members) for variable in variables.read_by(expr)}


def read_first(variables: Variables, path: Sequence[int]) -> set[int]:
    """What these steps, taken in turn, read before they have changed it."""
    return {
        own for at, index in enumerate(path) for own in read_by(variables, [index]) - changed_by(variables, path[:at])
    }


def is_used(variables: Variables, step: Assign | Throw) -> bool:
    return bool(variables.flow.live[step.exits[0]] >> variables.flags + step.slot & 1)


def representatives(
    variables: Variables, members: Collection[int], inputs: Sequence[int], cases: Sequence[Case]
) -> dict[Case, Case]:
    """For each case, the first that these steps cannot tell from it: say, a skill and a bonus with the same sum."""
    columns = dict(zip(inputs, np.array(cases, float).T, strict=True))
    constant = set(inputs) - changed_by(variables, members)

    def constant_parts(expr: e.Expr) -> list[e.Expr]:
        if constant.issuperset(read := variables.read_by(expr)):
            return [expr] if read else []
        return [part for child in e.children(expr) for part in constant_parts(child)]

    parts = {part: None for expr in _expressions(variables, members) for part in constant_parts(expr)}
    seen = [variables.column(part, columns) for part in parts] + [columns[own] for own in set(inputs) - constant]
    firsts: dict[tuple[float, ...], Case] = {}
    return {case: firsts.setdefault(tuple(own[at] for own in seen), case) for at, case in enumerate(cases)}


def _expressions(variables: Variables, members: Collection[int]) -> Iterator[e.Expr]:
    for index in members:
        step = variables.program.steps[index]
        if isinstance(step, Assign | Throw) and is_used(variables, step):
            yield step.value if isinstance(step, Assign) else step.sides
        elif isinstance(step, Contest):
            yield step.lead
        elif len(step.exits) > 1:
            yield from variables.flow.guards[index]
