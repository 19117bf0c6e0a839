"""Breaks ties among optimal exits in an SCC, so that the reader does least and the policy still leaves the SCC."""

from collections import defaultdict
from collections.abc import Sequence
from heapq import heappop, heappush
from itertools import count

from gamebook.engine.odds.explicit.table import Table
from gamebook.rules.steps import Decide


class TieBreaker:
    """`solve` gives each decision the first of its `tied` exits that leaves the SCC, given what the others take."""

    def __init__(self, table: Table, scc: list[int], tied: dict[int, list[int]]) -> None:
        self.table, self.scc, self.tied = table, scc, tied
        self.members = set(scc)
        self.policy = {state: edges[0] for state, edges in tied.items()}

    def solve(self) -> dict[int, int]:
        switched = self._attract()
        while any([self._restore(state) for state in switched]):  # noqa: C419
            pass
        return self.policy

    def _attract(self) -> list[int]:
        """Work back from the SCC's exits, switching decisions (choices before actions). Return those switched."""
        before = defaultdict(list)
        for state in self.scc:
            exits = self.table.exits[state]
            for edge in self.tied.get(state, range(len(exits))):
                before[exits[edge]].append((state, edge))
        switches: list[tuple[bool, int, int, int]] = []
        pending = [state for state in before if state not in self.members]
        out, switched, clock = set(pending), [], count()
        while pending or switches:
            if not pending:
                *_, state, edge = heappop(switches)
                if state in out:
                    continue
                self.policy[state] = edge
                switched.append(state)
                out.add(state)
                pending.append(state)
            for state, edge in before[pending.pop()]:
                if state in out:
                    continue
                if self.policy.get(state, edge) == edge:
                    out.add(state)
                    pending.append(state)
                else:
                    step = self.table.step(state)
                    heappush(switches, (isinstance(step, Decide) and step.kind != "choice", next(clock), state, edge))
        return switched

    def _restore(self, state: int) -> bool:
        """Switch to an earlier exit, if later switches have made one lead out. Return whether it did."""
        for edge in self.tied[state]:
            if edge == self.policy[state]:
                break
            if self._can_leave(self.table.exits[state][edge], avoiding=state):
                self.policy[state] = edge
                return True
        return False

    def _can_leave(self, first: int, avoiding: int) -> bool:
        seen, pending = {avoiding}, [first]
        for state in pending:
            if state not in self.members:
                return True
            if state not in seen:
                seen.add(state)
                pending += self._following(state)
        return False

    def _following(self, state: int) -> Sequence[int]:
        exits = self.table.exits[state]
        return [exits[self.policy[state]]] if state in self.policy else exits
