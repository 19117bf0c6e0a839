"""Making room in a group, with one pass for each member in the place of value iteration."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from gamebook.engine.odds.symbolic.encoding import Encoding
from gamebook.engine.odds.symbolic.kernels import EXCEEDS, IF, ONE, ZERO
from gamebook.engine.odds.symbolic.value_sets import ValueSets
from gamebook.engine.odds.symbolic.variables import Sets, Variables
from gamebook.model import expressions as e
from gamebook.model.book import Group
from gamebook.support.graphs import postorder


class Pack(NamedTuple):
    """A group with a fixed `limit`, all of which can be dropped. `rooms` has the room that each variable takes."""

    rooms: dict[int, int]
    limit: float


class DroppingLoop(NamedTuple):
    """It makes room in `packs` that share no member, and goes on to `then`."""

    packs: list[Pack]
    then: int


def dropping_loops(variables: Variables, sets: ValueSets) -> dict[int, DroppingLoop]:
    """By their first steps."""
    steps, exits, found = variables.program.steps, sets.exits, {}
    for loop in set(sets.loops.values()):
        [head, *others] = [at for at in loop if not isinstance(steps[at].source, Group)] or [-1]
        if head in exits and not others:
            own = postorder(head, lambda at: [then for then in exits[at] if then in sets.loops.get(at, ())])
            outside = {then for at in own for then in exits[at]} - loop
            groups = {id(source): source for at in own if isinstance(source := steps[at].source, Group)}
            packs = _packs(variables, groups.values(), sets.axis)
            if packs and len(outside) == 1 and any(head in exits[at] for at in own):
                found[head] = DroppingLoop(packs, min(outside))
    return found


def _packs(variables: Variables, groups: Iterable[Group], axis: int) -> list[Pack]:
    """Empty unless they all are packs."""
    plain = {own.name for own in variables.program.book.counters if own.minimum == e.FALSE and not own.fatal}
    packs, taken = [], {axis}
    for group in groups:
        rooms, limit = {variables.of_name(member): room for member, room in group.members}, group.maximum
        if not isinstance(limit, e.Number) or limit.value < 0 or {*group.counters} - plain or taken & rooms.keys():
            return []
        packs.append(Pack(rooms, float(limit.value)))
        taken.update(rooms)
    return packs


def before_pack(encoding: Encoding, pack: Pack, after: int, sets: tuple[Sets, Sets], reachable: int) -> int:
    """The diagram before making room, from that after. `sets` hold before and after, and `reachable` after.

    If more of a member never hurts, the reader can keep the best of all the parts that fit. Members that make no
    difference go first, so the diagram does not test them. One that can hurt may be dropped only while the pack is too
    full, and that depends on them all.
    """
    apply = encoding.diagrams.apply
    members = [own for own in encoding.tested_by(after) if own in pack.rooms and own in sets[1]]
    fits = _fits(encoding, pack, members, sets[1])
    kept, possible = apply(IF, fits, after, ZERO), apply(IF, fits, reachable, ZERO)
    best, harmful = kept, []
    for member in members:
        fewer = _with_fewer(encoding, best, member, ONE)
        if apply(EXCEEDS, possible, fewer, kept) == ZERO:
            best = fewer
        else:
            harmful.append(member)
    overfull = apply(IF, _fits(encoding, pack, list(pack.rooms), sets[0]), ZERO, ONE) if harmful else ZERO
    # Whatever can be dropped in some order can be dropped with the bulkiest last.
    for member in sorted(harmful, key=pack.rooms.__getitem__, reverse=True):
        best = _with_fewer(encoding, best, member, overfull)
    return best


def _with_fewer(encoding: Encoding, diagram: int, member: int, allowed: int) -> int:
    """The best of dropping this member, one at a time, while that is allowed."""
    less = {more: fewer for fewer, more in pairwise(encoding.domain[member].tolist())}
    return encoding.swept(diagram, member, less, allowed)


def _fits(encoding: Encoding, pack: Pack, members: list[int], sets: Sets) -> int:
    """1 where these members are within the limit. A value that is not in its set never is."""
    load, too_much, combined = ZERO, pack.limit + 1, encoding.diagrams.combined
    for member in reversed(members):
        loads = [n * pack.rooms[member] if n in sets[member] else too_much for n in encoding.domain[member].tolist()]
        own = encoding.by_value(member, list(map(encoding.number, loads)))
        load = combined([load, own], lambda a, b: (a + b).clip(max=too_much))
    return combined([load], lambda row: row <= pack.limit)
