"""Lets a search with few variables pass in one move over the steps that neither read nor change them (slicing)."""

from collections.abc import Collection

from gamebook.engine.machine import Machine, Move, SearchNode
from gamebook.engine.static.formulas import Counters
from gamebook.rules.steps import Assign, Enter, Mark, Throw


class Shortcuts:
    """The moves of a machine from one step that matters to the next, within the `useful` steps.

    A step matters if it is `kept`, enters a section, or reads or changes a tracked variable.
    """

    def __init__(self, machine: Machine, useful: Collection[int], kept: Collection[int]) -> None:
        self.machine, self.useful, self.kept = machine, useful, kept
        self._paths: dict[int, dict[int, tuple[int, int]]] = {}
        self._targets: dict[int, list[int]] = {}

    def moves(self, step: int, flags: int, counters: Counters) -> list[Move]:
        """Each has the edge by which it leaves `step`."""
        return [
            (edge, target, held, counts)
            for edge, then, held, counts in self.machine.moves(step, flags, counters)
            for target in self._targets.get(then) or self._explore(then)
        ]

    def expanded(self, play: SearchNode) -> SearchNode:
        """The play with the steps that its moves passed over."""
        whole, *rest = play.from_start()
        for at in rest:
            first = next(move[1] for move in self.machine.moves(*whole[1:4]) if move[0] == at.edge)
            path, step = [], at.step
            while step != first:
                edge, earlier = self._paths[first][step]
                path.append((edge, step))
                step = earlier
            for edge, step in [(at.edge, first), *reversed(path)]:
                whole = SearchNode(edge, step, at.flags, at.counters, whole)
        return whole

    def _explore(self, first: int) -> list[int]:
        """The first step that matters on each path from this one, in depth-first order."""
        if first not in self._targets:
            paths, targets = self._paths[first], self._targets[first] = {}, []
            stack = [(0, first, first)]
            while stack:
                edge, step, earlier = stack.pop()
                if step in self.useful and step not in paths:
                    paths[step] = edge, earlier
                    if self._matters(step):
                        targets.append(step)
                    else:
                        stack += [(edge, then, step) for edge, then in reversed(self._exits(step))]
        return self._targets[first]

    def _exits(self, index: int) -> list[tuple[int, int]]:
        exits = self.machine.program.steps[index].exits
        if len(exits) == 1:
            return [(0, exits[0])]
        return [move[:2] for move in self.machine.moves(index, 0, self.machine.first.counters)]

    def _matters(self, index: int) -> bool:
        flow, step = self.machine.flow, self.machine.program.steps[index]
        touched = flow.tested[index]
        if isinstance(step, Mark):
            touched = (step.gain | step.lose) & flow.live[step.exits[0]]
        elif isinstance(step, Assign | Throw):
            touched = flow.formulas.counter_bit(step.slot) & flow.live[step.exits[0]]
        return index in self.kept or isinstance(step, Enter) or bool(touched & self.machine.tracked)
