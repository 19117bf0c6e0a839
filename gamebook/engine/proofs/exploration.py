"""A quick exploration with real dice, which meets most of the steps that a play can reach. It proves nothing."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from heapq import heappop, heappush
from itertools import count

from gamebook.engine.flags.abstraction import FlagAbstraction
from gamebook.engine.machine import Machine, SearchNode
from gamebook.model.expressions import Rational
from gamebook.model.statements import Fight
from gamebook.rules.assembler import initial_of
from gamebook.rules.steps import Contest, Decide, Enter, Throw
from gamebook.support import limits
from gamebook.support.graphs import sccs

_RETURNS_IN_A_VISIT = 24
_RETURNS_ONCE_KNOWN = 3  # once a way out is found
_TOTALS_IN_A_VISIT = 1_000  # of one throw: every mix of many throws would be too many
_VISITS_TO_A_SECTION = 40


class _Novelty:
    """For each step, which flags have been seen held there, and which have been seen not held."""

    def __init__(self) -> None:
        self._seen: dict[int, tuple[int, int]] = {}

    def add(self, step: int, flags: int, live: int) -> bool:
        """Note the values of the `live` flags, and return whether any is new at this step."""
        held, lacked = before = self._seen.get(step, (0, 0))
        now = self._seen[step] = held | flags & live, lacked | ~flags & live
        return now != before


class Exploration:
    """Novelty search. `plays` has the shortest play so far to each step, and `lengths` the sections that it reads."""

    def __init__(self, machine: Machine, abstraction: FlagAbstraction) -> None:
        self.machine, self.abstraction, self.program = machine, abstraction, machine.program
        self.plays: dict[int, SearchNode] = {}
        self.lengths: dict[int, int] = {}
        self._live = [mask & abstraction.flags for mask in machine.flow.live]
        self._is_entry = [isinstance(step, Enter) for step in self.program.steps]
        self._novelty = _Novelty()
        self._arrivals: dict[int, tuple[int, int]] = {}  # the shortest length, and how many there have been
        self._health = [
            (self.program.slots[counter.name], self.program.slots[initial_of(counter.name).name])
            for counter in self.program.book.counters
            if counter.fatal
        ]

    @cached_property
    def has_many_states(self) -> bool:
        """Whether some fight throws dice. Its rounds multiply the states past all listing."""
        return any(isinstance(step.source, Fight) and isinstance(step, (Throw, Contest)) for step in self.program.steps)

    def record(self, node: SearchNode, length: int) -> None:
        if length < self.lengths.get(node.step, length + 1):
            self.plays[node.step], self.lengths[node.step] = node, length

    def learn(self, play: SearchNode) -> None:
        """Record each step of a play, and explore on from its end."""
        length = 0
        for at in play.from_start():
            length += self._is_entry[at.step]
            self.record(at, length)
        self._explore(play, length - self._is_entry[play.step])

    def _explore(self, first: SearchNode, length: int) -> None:
        """Enter a section again only with a new value of a flag, or by a shorter play."""
        order = count()
        pending = [(0, 0, length, next(order), first)]
        while pending:
            *_, length, _, node = heappop(pending)
            if self._is_entry[node.step]:
                length += 1
                if node is not first and not self._is_new(node, length):
                    continue
            for after in self._visit(node, length):
                held = (after.flags & self.machine.flow.live[after.step]).bit_count()
                heappush(pending, (self._depths[after.step], -held, length, next(order), after))

    def _is_new(self, node: SearchNode, length: int) -> bool:
        shortest, visits = self._arrivals.get(node.step, (length + 1, 0))
        is_novel = self._novelty.add(node.step, node.flags, self._live[node.step])
        if length >= shortest and (not is_novel or visits >= _VISITS_TO_A_SECTION):
            return False
        self._arrivals[node.step] = min(shortest, length), visits + 1
        return True

    def _visit(self, first: SearchNode, length: int) -> Iterable[SearchNode]:
        """Record the steps of one section. Return, for each exit, the healthiest of the first few plays to it."""
        steps, before, live, is_entry = self.program.steps, self.program.predecessors, self._live, self._is_entry
        successors, lengths = self.machine.successors, self.lengths
        exits: dict[tuple[int, int], SearchNode] = {}
        novelty, returns, thrown = _Novelty(), defaultdict[int, int](int), defaultdict[int, int](int)
        stack, is_known = [first], self._arrivals.get(first.step, (0, 0))[1] > 1
        while stack:
            node = stack.pop()
            step = steps[index := node[1]]
            if is_entry[index] and node is not first:
                key = index, node.flags & live[index]
                if key not in exits or self._wounds(node) < self._wounds(exits[key]):
                    exits[key] = node
                continue
            if len(before[index]) > 1 and not novelty.add(index, node[2], live[index]):
                returns[index] += 1
                most = max(_RETURNS_IN_A_VISIT, len(step.exits))  # a long table needs a roll for each of its rows
                if exits and is_known and (isinstance(step.source, Fight) or not self.has_many_states):
                    most = _RETURNS_ONCE_KNOWN
                if returns[index] > most:
                    continue
            if index not in lengths or length < lengths[index]:
                self.record(node, length)
            if isinstance(step, Throw):
                if thrown[index] <= _TOTALS_IN_A_VISIT:
                    totals = self._totals(node)
                    thrown[index] += len(totals)
                    stack += totals[::-1]
            elif isinstance(step, Decide) and step.is_optional_help and length > 1 and not self._wounds(node):
                stack.append(successors(node)[0])
            else:
                stack += successors(node)[::-1]
        return exits.values()

    def _totals(self, node: SearchNode) -> list[SearchNode]:
        moves = self.machine.moves(*node[1:4])
        moves = [*moves[: -1 : 1 + (len(moves) - 1) // limits.DIE_SIDES], moves[-1]]
        if self.program.steps[node.step].section is None:
            moves = [*moves[1:], moves[0]]  # a hero just short of the best can both pass a test and fail it
        return [SearchNode(*move, node) for move in moves]

    def _wounds(self, node: SearchNode) -> Rational:
        """How far the hero is below half health."""
        wounds: Rational = 0
        for now, full in self._health:
            wounds += max(0, node.counters[full] // 2 - node.counters[now])
        return wounds

    @cached_property
    def _depths(self) -> dict[int, int]:
        """The rank of each node's SCC in a topological order."""
        arcs = self.abstraction.arcs
        parts = sccs([self.program.start], lambda node: [target for _, target in arcs[node]])
        return {node: -rank for rank, part in enumerate(parts) for node in part}
