"""Chooses among equally good ways in a loop, so that the reader does least and still gets out."""

from collections import defaultdict
from collections.abc import Sequence
from heapq import heappop, heappush
from itertools import count

from gamebook.engine.odds.explicit.table import Table
from gamebook.rules.steps import Decide


def ways_out(table: Table, part: list[int], tied: dict[int, list[int]]) -> dict[int, int]:
    """For each decision, the first of its `tied` exits that still leaves the part, given what the others take."""
    return _Ties(table, part, tied).broken()


class _Ties:
    def __init__(self, table: Table, part: list[int], tied: dict[int, list[int]]) -> None:
        self.table, self.part, self.tied = table, part, tied
        self.members = set(part)
        self.policy = {state: ways[0] for state, ways in tied.items()}

    def broken(self) -> dict[int, int]:
        turned = self._turn_outwards()
        while any([self._turn_back(state) for state in turned]):  # noqa: C419
            pass
        return self.policy

    def _turn_outwards(self) -> list[int]:
        """Works back from the ways out. Where it must change something, a turning costs less than a meal."""
        before = defaultdict(list)
        for state in self.part:
            exits = self.table.exits[state]
            for way in self.tied.get(state, range(len(exits))):
                before[exits[way]].append((state, way))
        turns: list[tuple[bool, int, int, int]] = []
        pending = [state for state in before if state not in self.members]
        out, turned, clock = set(pending), [], count()
        while pending or turns:
            if not pending:
                *_, state, way = heappop(turns)
                if state in out:
                    continue
                self.policy[state] = way
                turned.append(state)
                out.add(state)
                pending.append(state)
            for state, way in before[pending.pop()]:
                if state in out:
                    continue
                if self.policy.get(state, way) == way:
                    out.add(state)
                    pending.append(state)
                else:
                    step = self.table.step(state)
                    heappush(turns, (isinstance(step, Decide) and step.kind != "choice", next(clock), state, way))
        return turned

    def _turn_back(self, state: int) -> bool:
        """Takes an earlier way, if later turns have made one lead out."""
        for way in self.tied[state]:
            if way == self.policy[state]:
                break
            if self._gets_out(self.table.exits[state][way], avoiding=state):
                self.policy[state] = way
                return True
        return False

    def _gets_out(self, first: int, avoiding: int) -> bool:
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
