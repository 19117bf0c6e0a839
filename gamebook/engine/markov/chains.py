"""Markov chains, in floats or in exact fractions, a strongly connected part at a time."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from fractions import Fraction
from typing import Any, TypeVar

from gamebook.engine.markov.linear_systems import SccSystem, system_of
from gamebook.support.graphs import sccs

State = TypeVar("State", bound=Hashable)
Rows = Mapping[State, Mapping[State, Any]]


def is_closed(rows: Rows[State], part: list[State]) -> bool:
    """Whether a play that comes to this part goes round it for ever."""
    members = set(part)
    return all(rows.get(state) and members.issuperset(rows[state]) for state in part)


def pass_through(
    rows: Rows[State], part: list[State], loop: SccSystem | None, inflow: dict[State, Any]
) -> dict[State, Any]:
    """Moves the part's `inflow` on to the states that it leads to, and gives the mean visits on the way."""
    visits = {state: inflow.get(state, 0) for state in part}
    if loop:
        visits = loop.visits(visits)
    for state, mean in visits.items():
        inflow.pop(state, None)
        for after, chance in rows.get(state, {}).items():
            if after not in visits:
                inflow[after] = inflow[after] + mean * chance if after in inflow else mean * chance
    return visits


def mean_visits(rows: Rows[State], starts: Mapping[State, Any]) -> tuple[dict[State, Any], Any]:
    """How often each state is visited, on average, and the chance of never stopping.

    A state with no row is a stop, so its mean is the chance of stopping there. A state that is never left for good
    has no mean, and is left out.
    """
    if not all(all(row.values()) for row in rows.values()):
        rows = {state: {after: chance for after, chance in row.items() if chance} for state, row in rows.items()}
    inflow = dict(starts)
    visits: dict[State, Any] = {}
    endless = Fraction(0)
    for part in reversed(list(sccs(starts, lambda state: rows.get(state, ())))):
        loop = system_of(rows, part)
        if loop and is_closed(rows, part):
            endless += sum(inflow.get(state, 0) for state in part)
        else:
            visits |= pass_through(rows, part, loop, inflow)
    return visits, endless


def mean_payoffs(rows: Rows[State], payoffs: dict[State, Any], zero: Any) -> None:
    """Sets the mean payoff of each state that has a row, from those of the states that have none."""
    for part in sccs(rows, lambda state: [after for after in rows[state] if after in rows]):
        payoffs.update(dict.fromkeys(part, zero))
        direct = {state: sum([chance * payoffs[after] for after, chance in rows[state].items()]) for state in part}
        loop = system_of(rows, part)
        payoffs.update(loop.payoffs(direct) if loop and any(direct.values()) else direct)


def reaching(rows: Mapping[State, Iterable[State]], goals: Iterable[State]) -> set[State]:
    """The goals, and the states with a way to one."""
    before = defaultdict(list)
    for state, row in rows.items():
        for after in row:
            before[after].append(state)
    found = set(goals)
    pending = list(found)
    while pending:
        fresh = set(before.pop(pending.pop(), ())) - found
        found |= fresh
        pending += fresh
    return found
