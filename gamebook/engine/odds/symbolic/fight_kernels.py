"""Compiled passes over the states of a fight."""

from typing import NamedTuple

import numpy as np

from gamebook.engine.odds.grid.compiled import inner, kernel
from gamebook.engine.odds.symbolic.kernels import Floats, Whole

_MOST_LAPS = 3_000


class Moves(NamedTuple):
    """State `n` has the moves from `spans[n]` to `spans[n + 1]`, in order of their ways."""

    spans: Whole
    ways: Whole
    targets: Whole
    chances: Floats


@kernel
def reached(moves: Moves, starts: Whole) -> tuple[Whole, Whole]:
    """The states that these lead to, in postorder; and for each state, its place among them."""
    count = len(moves.spans) - 1
    order, places = np.empty(count, np.int32), np.full(count, -1, np.int32)
    path, nexts, done = np.empty(count, np.int32), np.empty(count, np.int32), 0
    for start in starts:
        depth = 0 if places[start] < 0 else -1
        if not depth:
            path[0], nexts[0], places[start] = start, moves.spans[start], 0
        while depth >= 0:
            if nexts[depth] == moves.spans[path[depth] + 1]:
                order[done], places[path[depth]] = path[depth], done
                done, depth = done + 1, depth - 1
                continue
            target = moves.targets[nexts[depth]]
            nexts[depth] += 1
            if places[target] < 0:
                depth += 1
                path[depth], nexts[depth], places[target] = target, moves.spans[target], 0
    return order[:done], places


@kernel
def iterate(moves: Moves, order: Whole, places: Whole, values: Floats, factor: float) -> int:
    """Value iteration, for each column of `values`, which has a row for each place. Each mean is raised by `factor`.

    It returns the laps taken, which are one only if there is no cycle; or 0 if it does not settle.
    """
    working = np.zeros((2, values.shape[1]))
    for lap in range(1, _MOST_LAPS):
        has_cycle, has_risen = _lap(moves, order, places, values, factor, working)
        if not has_cycle or (lap > 1 and not has_risen):
            return lap
    return 0


@inner
def _lap(
    moves: Moves, order: Whole, places: Whole, values: Floats, factor: float, working: Floats
) -> tuple[bool, bool]:
    """Whether it met a cycle, and whether a value rose. No mean is raised above its best outcome: see `proof`."""
    spans, ways, targets, chances = moves
    total, top, width = working[0], working[1], values.shape[1]
    has_cycle, rises, noise = False, 0, 1 if factor > 1 else 1 + 1e-15
    for place in range(len(order)):
        own, end = values[place], spans[order[place] + 1]
        for move in range(spans[order[place]], end):
            target, chance = values[places[targets[move]]], chances[move]
            has_cycle |= places[targets[move]] >= place
            for column in range(width):
                total[column] += chance * target[column]
            for column in range(width if factor > 1 else 0):
                top[column] = max(top[column], target[column])
            if move + 1 == end or ways[move + 1] != ways[move]:
                for column in range(width if factor > 1 else 0):
                    total[column], top[column] = min(total[column] * factor, top[column]), 0
                for column in range(width):
                    old, new, total[column] = own[column], total[column], 0
                    rises += new > old * noise
                    own[column] = max(old, new)
    return has_cycle, rises > 0
