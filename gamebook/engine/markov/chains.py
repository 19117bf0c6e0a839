"""Absorbing Markov chains, in floats or exact fractions, solved an SCC at a time. `rows` are sparse transitions."""

from collections.abc import Hashable, Mapping
from fractions import Fraction
from typing import Any, TypeVar

from gamebook.engine.markov.linear_systems import SccSystem, system_of
from gamebook.support.graphs import sccs

State = TypeVar("State", bound=Hashable)
Rows = Mapping[State, Mapping[State, Any]]


def is_closed(rows: Rows[State], scc: list[State]) -> bool:
    """Whether the SCC is a closed (recurrent) class: a play that enters it never leaves."""
    members = set(scc)
    return all(rows.get(state) and members.issuperset(rows[state]) for state in scc)


def pass_through(
    rows: Rows[State], scc: list[State], system: SccSystem | None, inflow: dict[State, Any]
) -> dict[State, Any]:
    """Move the SCC's `inflow`, in place, to the states that it leads to. Return its states' mean visits."""
    visits = {state: inflow.get(state, 0) for state in scc}
    if system:
        visits = system.visits(visits)
    for state, mean in visits.items():
        inflow.pop(state, None)
        for after, chance in rows.get(state, {}).items():
            if after not in visits:
                inflow[after] = inflow[after] + mean * chance if after in inflow else mean * chance
    return visits


def mean_visits(rows: Rows[State], starts: Mapping[State, Any]) -> tuple[dict[State, Any], Any]:
    """The mean visits to each state from the distribution `starts`, and the chance of never being absorbed.

    A state with no row is absorbing, so its mean is the chance of stopping there. Recurrent states have no finite mean,
    and are left out.
    """
    if not all(all(row.values()) for row in rows.values()):
        rows = {state: {after: chance for after, chance in row.items() if chance} for state, row in rows.items()}
    inflow = dict(starts)
    visits: dict[State, Any] = {}
    endless = Fraction(0)
    for scc in reversed(list(sccs(starts, lambda state: rows.get(state, ())))):
        system = system_of(rows, scc)
        if system and is_closed(rows, scc):
            endless += sum(inflow.get(state, 0) for state in scc)
        else:
            visits |= pass_through(rows, scc, system, inflow)
    return visits, endless


def mean_payoffs(rows: Rows[State], payoffs: dict[State, Any], zero: Any) -> None:
    """Set in `payoffs` the mean payoff of each state that has a row, from those of the absorbing states."""
    for scc in sccs(rows, lambda state: [after for after in rows[state] if after in rows]):
        payoffs.update(dict.fromkeys(scc, zero))
        direct = {state: sum([chance * payoffs[after] for after, chance in rows[state].items()]) for state in scc}
        system = system_of(rows, scc)
        payoffs.update(system.payoffs(direct) if system and any(direct.values()) else direct)
