"""Lists every state that a play can reach, which settles all questions of reach at once where the states are few."""

from collections import deque
from collections.abc import Callable, Hashable
from functools import cache
from operator import itemgetter

from gamebook.engine.budget import Budget
from gamebook.engine.machine import Machine, SearchNode
from gamebook.engine.static.formulas import Counters
from gamebook.rules.steps import Enter, Stop
from gamebook.support.graphs import distances


class Enumeration:
    """Breadth-first search by sections read, with dead variables dropped. It stops when the budget is spent.

    `plays` has a shortest play to each step that it met, with its length. If it `is_whole`, no play meets another.
    """

    def __init__(self, machine: Machine, budget: Budget) -> None:
        self.machine = machine
        self.plays: dict[int, tuple[SearchNode, int]] = {}
        self.is_whole = False
        self._sources: list[list[int]] = [[]]  # for each state at a join, the states that lead to it
        self._stopping: set[int] = set()
        with budget.attempt(budget.left) as share:
            self._search(share)
            self.is_whole = True

    def can_always_stop(self) -> bool:
        """True only if every play, however far it has gone, can still come to a stop."""
        return self.is_whole and len(distances(self._stopping, self._sources.__getitem__)) == len(self._sources)

    def _search(self, budget: Budget) -> None:
        machine, plays, sources = self.machine, self.plays, self._sources
        steps, live, join_points = machine.program.steps, machine.flow.live, machine.flow.join_points
        is_entry = [isinstance(step, Enter) for step in steps]

        @cache
        def live_counters(mask: int) -> Callable[[Counters], Hashable]:
            return itemgetter(*slots) if (slots := machine.formulas.slots_in(mask)) else len

        numbers: dict[Hashable, int] = {}
        pending = deque([(machine.first, int(is_entry[machine.first.step]), 0)])
        while pending:
            node, length, source = pending.popleft()
            _, step, flags, counters, _ = node
            if step not in plays:
                plays[step] = node, length
            if join_points[step] or is_entry[step]:
                key = step, flags & live[step], live_counters(live[step])(counters)
                if (number := numbers.setdefault(key, len(sources))) < len(sources):
                    sources[number].append(source)
                    continue
                sources.append([source])
                source = number
            if isinstance(steps[step], Stop):
                self._stopping.add(source)
            moves = machine.moves(step, flags, counters)
            budget.spend(len(moves))
            for move in moves:
                if is_entry[move[1]]:
                    pending.append((SearchNode(*move, node), length + 1, source))
                else:
                    pending.appendleft((SearchNode(*move, node), length, source))
