"""Markov chains in exact fractions."""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from fractions import Fraction
from typing import TypeVar

import networkx as nx

State = TypeVar("State", bound=Hashable)
Rows = Mapping[State, Mapping[State, Fraction]]


def mean_visits(rows: Rows[State], starts: Mapping[State, Fraction]) -> tuple[dict[State, Fraction], Fraction]:
    """How often each state is visited, on average, and the chance of never stopping.

    A state with no row is a stop, so its mean is the chance of stopping there. A state that is never left for good
    has no mean, and is left out.
    """
    graph = nx.DiGraph((state, after) for state, row in rows.items() for after, chance in row.items() if chance)
    graph.add_nodes_from(starts)
    parts = nx.condensation(graph)
    inflow: dict[State, Fraction] = defaultdict(Fraction, starts)
    visits: dict[State, Fraction] = {}
    endless = Fraction(0)
    for number in nx.topological_sort(parts):
        part = list(parts.nodes[number]["members"])
        if not parts.out_degree(number) and part[0] in rows:
            endless += sum(inflow[state] for state in part)
            continue
        visits |= _solve(rows, part, inflow)
        for state in part:
            for after, chance in rows.get(state, {}).items():
                inflow[after] += visits[state] * chance
    return visits, endless


def _solve(rows: Rows[State], part: list[State], inflow: Mapping[State, Fraction]) -> dict[State, Fraction]:
    """Each state's visits are its inflow, plus a share of those of the states that lead to it."""
    shares: dict[State, dict[State, Fraction]] = {state: {} for state in part}
    for state in part:
        for after, chance in rows.get(state, {}).items():
            if after in shares and chance:
                shares[after][state] = chance
    return solve_linear(shares, {state: inflow[state] for state in part})


def solve_linear(terms: dict[State, dict[State, Fraction]], constants: dict[State, Fraction]) -> dict[State, Fraction]:
    """Solves x = terms x + constants, by sparse elimination. Both arguments are used up."""
    users: dict[State, set[State]] = {state: set() for state in terms}
    for state, row in terms.items():
        for other in row:
            users[other].add(state)
    order = sorted(terms, key=lambda state: len(terms[state]) * len(users[state]))
    for state in order:
        row = terms[state]
        if loop := row.pop(state, 0):
            row = terms[state] = {other: share / (1 - loop) for other, share in row.items()}
            constants[state] /= 1 - loop
        for other in row:
            users[other].discard(state)
        for user in users.pop(state) - {state}:
            weight = terms[user].pop(state)
            constants[user] += weight * constants[state]
            for other, share in row.items():
                terms[user][other] = terms[user].get(other, 0) + weight * share
                users[other].add(user)
    for state in reversed(order):
        constants[state] += sum(share * constants[other] for other, share in terms[state].items())
    return constants
