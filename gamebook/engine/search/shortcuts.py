"""Lets a search with few variables pass in one move over the steps that neither read nor change them (slicing)."""

from collections.abc import Collection, Iterable

from gamebook.engine.machine import Machine, Move, SearchNode
from gamebook.engine.static.formulas import Counters
from gamebook.rules.steps import Enter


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
        moves = []
        for edge, then, held, counts in self.machine.moves(step, flags, counters):
            for target in self._targets.get(then) or self.targets(then):
                moves.append((edge, target, held, counts))
        return moves

    def replayed(self, moves: Iterable[tuple[int, int]]) -> SearchNode:
        """The play that makes these moves, each an edge and a target, with the steps that they pass over."""
        play = self.machine.first
        for edge, target in moves:
            play, edges = self.machine.after(play, edge), []
            paths = self._paths[play.step]
            while target != play.step:
                edge, target = paths[target]
                edges.append(edge)
            for edge in reversed(edges):
                play = self.machine.after(play, edge)
        return play

    def targets(self, first: int) -> list[int]:
        """The first step that matters on each path from this one, in depth-first order."""
        if first not in self._targets:
            machine, steps, touched = self.machine, self.machine.program.steps, self.machine.flow.touched
            paths, targets = self._paths[first], self._targets[first] = {}, []
            stack = [(0, first, first)]
            while stack:
                edge, step, earlier = stack.pop()
                if step in self.useful and step not in paths:
                    paths[step] = edge, earlier
                    if touched[step] & machine.tracked or step in self.kept or isinstance(steps[step], Enter):
                        targets.append(step)
                    else:
                        stack += [(edge, then, step) for edge, then in reversed(machine.flow.ways(step))]
        return self._targets[first]
