"""Making room in a group, in one pass, where no member is ever better dropped than kept."""

from collections.abc import Collection
from functools import partial
from itertools import accumulate

from gamebook.engine.odds.symbolic.encoding import Encoding
from gamebook.engine.odds.symbolic.kernels import IF, MAX, ZERO
from gamebook.engine.odds.symbolic.variables import Sets
from gamebook.model import expressions as e
from gamebook.model.book import Group

_ROUNDING = 1 + 2.0**-40


def best_that_fits(encoding: Encoding, groups: Collection[Group], after: int, sets: Sets) -> int | None:
    """The diagram before the reader drops things until they fit, given that `after` it, where the `sets` hold.

    If more of a member never hurts, that is the best over all the parts of the inventory that fit. Members that make no
    difference go first, so it does not test them. None if more can hurt, or if it is not one plain group.
    """
    group, *others = groups
    variables, diagrams = encoding.variables, encoding.diagrams
    apply, least = diagrams.apply, {own.name: own.minimum for own in variables.program.book.counters}
    if others or not isinstance(group.maximum, e.Number) or any(least[name] != e.FALSE for name in group.counters):
        return None
    rooms = {variables.of_name(member): room for member, room in group.members}
    if encoding.axis in rooms:
        return None
    members = [own for own in encoding.tested_by(after) if own in rooms and own in sets]
    room, load = float(group.maximum.value), ZERO
    for member in reversed(members):
        # A value that no play has here leaves no room.
        loads = [n * rooms[member] if n in sets[member] else room + 1 for n in encoding.domain[member].tolist()]
        own = encoding.by_value(member, list(map(encoding.number, loads)))
        load = diagrams.combined([load, own], lambda a, b: (a + b).clip(max=room + 1))
    fits = diagrams.combined([load], lambda row: row <= room)
    best = apply(IF, fits, after, ZERO)
    for member in members:
        cases = encoding.cases(best, member, encoding.domain[member])
        best = encoding.by_value(member, list(accumulate(cases, partial(apply, MAX))))
    fitting = apply(IF, fits, best, ZERO)
    can_hurt = diagrams.combined([fitting, apply(IF, fits, after, ZERO)], lambda most, kept: most > kept * _ROUNDING)
    return best if can_hurt == ZERO else None
