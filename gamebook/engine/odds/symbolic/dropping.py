"""Making room in a group, in one pass, where no member is ever better dropped than kept."""

from functools import partial
from itertools import accumulate
from typing import NamedTuple

from gamebook.engine.odds.symbolic.encoding import Encoding
from gamebook.engine.odds.symbolic.kernels import IF, MAX, ZERO
from gamebook.engine.odds.symbolic.value_sets import ValueSets
from gamebook.engine.odds.symbolic.variables import Sets, Variables
from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.model.book import Group
from gamebook.support.graphs import postorder

_ROUNDING = 1 + 2.0**-38


class DroppingLoop(NamedTuple):
    """The `steps`, the last of which is their head, make room in the `groups`, and go on to `then`.

    `nearly_fits` holds whenever a play is at the head, since everything fitted before the last gain.
    """

    steps: list[int]
    groups: list[Group]
    then: int
    nearly_fits: e.Expr


def dropping_loops(variables: Variables, sets: ValueSets) -> dict[int, DroppingLoop]:
    """By their heads."""
    steps, exits, found = variables.program.steps, sets.exits, {}
    for loop in set(sets.loops.values()):
        [head, *others] = [at for at in loop if not isinstance(steps[at].source, Group)] or [-1]
        if head in exits and not others:
            own = postorder(head, lambda at: [then for then in exits[at] if then in sets.loops.get(at, ())])
            outside = {then for at in own for then in exits[at]} - loop
            groups = list({id(source): source for at in own if isinstance(source := steps[at].source, Group)}.values())
            if len(outside) == 1 and any(head in exits[at] for at in own):
                found[head] = DroppingLoop(
                    own, groups, min(outside), _nearly_fits(variables, groups, steps[head].source)
                )
    return found


def _nearly_fits(variables: Variables, groups: list[Group], gain: object) -> e.Expr:
    rooms, total = dict(groups[0].members), groups[0].total
    match gain, _limit(variables, groups):
        case s.Gain(flags), e.Number(limit):
            return total <= limit + sum(rooms.get(e.Flag(flag), 0) for flag in flags)
        case s.Change(e.Count() as counter, "+=", e.Number(count)), e.Number(limit) if count > 0:
            return total <= limit + rooms.get(counter, 0) * count
    return e.TRUE


def _limit(variables: Variables, groups: list[Group]) -> e.Number | None:
    """If it is one group, all of which can be dropped, and its limit is a number."""
    least = {own.name: own.minimum for own in variables.program.book.counters}
    is_plain = len(groups) == 1 and all(least[name] == e.FALSE for name in groups[0].counters)
    return limit if is_plain and isinstance(limit := groups[0].maximum, e.Number) and limit.value >= 0 else None


def best_that_fits(encoding: Encoding, groups: list[Group], after: int, sets: Sets, reachable: int) -> int | None:
    """The diagram before the reader drops things until they fit, given that `after` it, where the `sets` hold.

    If more of a member never hurts, that is the best over all the parts of the inventory that fit. Members that make no
    difference go first, so it does not test them.
    None if more can hurt in a `reachable` state, or if it is not one plain group.
    """
    variables, diagrams, apply, group = encoding.variables, encoding.diagrams, encoding.diagrams.apply, groups[0]
    if (limit := _limit(variables, groups)) is None:
        return None
    rooms = {variables.of_name(member): room for member, room in group.members}
    if encoding.axis in rooms:
        return None
    members = [own for own in encoding.tested_by(after) if own in rooms and own in sets]
    room, load = float(limit.value), ZERO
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
    return best if apply(IF, reachable, can_hurt, ZERO) == ZERO else None
