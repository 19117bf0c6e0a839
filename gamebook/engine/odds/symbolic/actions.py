"""Menus of actions that need no value iteration: where all can wait, and where each only uses up doses."""

from collections.abc import Iterable
from itertools import combinations
from typing import NamedTuple

from gamebook.engine.odds.symbolic.value_sets import ValueSets
from gamebook.engine.odds.symbolic.variables import Variables
from gamebook.model import expressions as e
from gamebook.rules.steps import Assign, Decide, Enter, Mark, Throw
from gamebook.support.graphs import distances, reaching


class Dose(NamedTuple):
    """An action whose `steps` have no branch or dice. `left` maps each value of the variable that allows it to less."""

    variable: int
    steps: list[int]
    left: dict[int, int]


class Doses(NamedTuple):
    """The reader takes these in any number and order. The sets at the step `menu` hold all the while."""

    menu: int
    doses: list[Dose]


class _Access(NamedTuple):
    """Masks of variables. A counter is only `raised` if a number is added to it, for such steps commute."""

    read: int = 0
    written: int = 0
    raised: int = 0

    def clashes(self, other: "_Access") -> bool:
        pairs = (self, other), (other, self)
        return any(a.written & (b.read | b.written | b.raised) or a.raised & b.read for a, b in pairs)


def idle_menus(variables: Variables, sets: ValueSets) -> set[int]:
    """The menus of actions from which every step that a play can take, up to the next menu, commutes with them."""
    steps, exits = variables.program.steps, sets.exits
    menus = {at for at in exits if isinstance(step := steps[at], Decide) and step.kind == "action"}
    acting = distances(menus, lambda at: set(exits[at]) - {steps[at].exits[0]} if at in menus else exits[at])
    if any(isinstance(steps[at], Enter) or getattr(steps[at], "outcome", "") == "win" for at in acting):
        return set()
    actions = _joined(_access(variables, sets, at) for at in acting)
    story = {at: exits[at] for at in exits if at not in menus}
    clashing = reaching(story, [at for at in story if actions.clashes(_access(variables, sets, at))])
    return {at for at in menus if steps[at].exits[0] not in clashing}


def doses_at(variables: Variables, sets: ValueSets, first: int) -> Doses | None:
    """If this step is a menu of doses that commute, or the first of enough offers of one dose to use it all up."""
    steps, menu, offers, doses = variables.program.steps, first, 1, []
    if not isinstance(step := steps[first], Decide) or step.kind not in ("action", "may"):
        return None
    while step.kind == "may" and isinstance(same := steps[step.exits[0]], Decide) and same.source == step.source:
        menu, step, offers = step.exits[0], same, offers + 1
    end = menu if step.kind == "action" else step.exits[0]
    if step.kind == "may" and (offers == 1 or menu not in sets.exits):
        return None
    for taken, guard in zip(step.exits[1:], step.guards[1:], strict=True):
        if taken in sets.exits[menu]:
            path = list(distances([taken], lambda at: sets.exits[at], barred=[end]))
            dose = _dose(variables, sets, menu, guard, path)
            if not dose or {*dose.left.values()} - sets.at[menu][dose.variable] or len(dose.left) > offers > 1:
                return None
            doses.append(dose)
    accesses = [_joined(_access(variables, sets, at) for at in dose.steps) for dose in doses]
    return Doses(menu, doses) if doses and not any(a.clashes(b) for a, b in combinations(accesses, 2)) else None


def _dose(variables: Variables, sets: ValueSets, menu: int, guard: e.Expr, path: list[int]) -> Dose | None:
    steps, read = variables.program.steps, variables.read_by(guard)
    if len(read) != 1 or any(len(sets.exits[at]) != 1 or isinstance(steps[at], Throw | Enter) for at in path):
        return None
    [variable] = read
    using = [steps[at] for at in path if any(mask >> variable & 1 for mask in _access(variables, sets, at))]
    if variable == sets.axis or any(at in sets.fights for at in path):
        return None
    allowed = [n for n in sorted(sets.at[menu][variable]) if any(variables.values(guard, {variable: frozenset([n])}))]
    match using:
        case [Mark() as mark] if not mark.gain >> variable & 1:
            left = dict.fromkeys(allowed, 0)
        case [Assign() as own] if variables.flags + own.slot == variable and variables.read_by(own.value) == read:
            left = {held: min(variables.values(own.value, {variable: frozenset([held])})) for held in allowed}
        case _:
            return None
    return Dose(variable, path, left) if all(fewer < held for held, fewer in left.items()) else None


def _joined(accesses: Iterable[_Access]) -> _Access:
    read = written = raised = 0
    for own in accesses:
        read, written, raised = read | own.read, written | own.written, raised | own.raised
    return _Access(read, written, raised)


def _access(variables: Variables, sets: ValueSets, index: int) -> _Access:
    flow, step = variables.flow, variables.program.steps[index]
    if index in sets.fights:
        return _Access(written=sum(1 << variable for variable in sets.fights[index].touched))
    if isinstance(step, Mark):
        return _Access(written=flow.touched[index])
    if not isinstance(step, Assign | Throw):
        return _Access(flow.tested[index] if len(sets.exits[index]) > 1 else 0)
    if not (bit := flow.touched[index]):
        return _Access()
    match value := step.value if isinstance(step, Assign) else step.sides:
        case e.Op("max", (e.Op("min", (e.Op("+", (own, e.Number(gain))), cap)), e.Number())) if gain >= 0:
            if isinstance(step, Assign) and own == e.Count(list(variables.program.slots)[step.slot]):
                return _Access(flow.formulas.reads(cap), raised=bit)
    return _Access(flow.formulas.reads(value), bit)
