"""A fight's rounds, spelled out as a small Markov decision process over just the variables that they touch."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from itertools import product
from typing import NamedTuple, assert_never

import numpy as np

from gamebook.engine.odds.grid.compiled import kernel
from gamebook.engine.odds.grid.layout import UnsuitedError
from gamebook.engine.odds.symbolic.fight_inputs import changed_by, is_used, read_by, representatives
from gamebook.engine.odds.symbolic.kernels import Floats, Whole
from gamebook.engine.odds.symbolic.variables import Sets, Variables, whole
from gamebook.model.expressions import Expr
from gamebook.rules import dice
from gamebook.rules.steps import Assign, Begin, Branch, Contest, Decide, Enter, Mark, NoOp, Stop, Throw
from gamebook.support.graphs import postorder

_MOST_STARTS, _MOST_STATES, _MOST_LAPS, _MOST_TOTALS = 100_000, 400_000, 3_000, 100
# The first rows of a batch, whose columns are plays: the state that they left, by which way, and their chance.
_ORIGIN, _WAY, _CHANCE, _VARIABLES = range(4)


class Moves(NamedTuple):
    """State `n` has the moves from `spans[n]` to `spans[n + 1]`, in order of their ways."""

    spans: Whole
    ways: Whole
    targets: Whole
    chances: Floats


class FightStates:
    """The states at the loop heads and decisions of a region of steps, and those at its exits, which have no moves.

    `steps` and `held` describe each state; a variable that is not live holds 0. `alike` maps each value of the
    `inputs` to the one that is spelled out for it. For those, `starts` has the states at the `first` step: one for each
    of the axis's values in `sets`, in order. The `copies` follow from that.
    """

    def __init__(
        self,
        variables: Variables,
        members: Collection[int],
        first: int,
        sets: Sets,
        axis: int,
        copies: Mapping[int, Expr],
    ) -> None:
        self._variables, self._members, self._first, flow = variables, members, first, variables.flow
        self.changed = {axis, *copies, *changed_by(variables, members)}
        self.touched = sorted(self.changed | read_by(variables, members))
        self._rows = {variable: _VARIABLES + at for at, variable in enumerate(self.touched)}
        self._numbers: dict[tuple[int, bytes], int] = {}
        self._found: list[tuple[int, Floats]] = []
        self._fresh: list[tuple[int, Floats]] = []
        self.inputs = [own for own in self.touched if flow.live[first] >> own & 1 and own not in (axis, *copies)]
        self.cells = sorted(sets[axis]) if flow.live[first] >> axis & 1 else [0]
        if math.prod(len(sets[variable]) for variable in self.inputs) * len(self.cells) > _MOST_STARTS:
            raise UnsuitedError
        every = list(product(*[sorted(sets[variable]) for variable in self.inputs]))
        self.alike = representatives(variables, members, self.inputs, every)
        cases = list(dict.fromkeys(self.alike.values()))
        batch = np.zeros((_VARIABLES + len(self.touched), len(cases) * len(self.cells)))
        for at, variable in enumerate(self.inputs):
            batch[self._rows[variable]] = np.repeat([case[at] for case in cases], len(self.cells))
        batch[self._rows[axis]] = cells = np.tile(self.cells, len(cases))
        for variable, value in copies.items():
            batch[self._rows[variable]] = variables.column(value, {axis: cells})
        self.starts = dict(zip(cases, self._number(first, batch).reshape(len(cases), -1), strict=True))
        self.moves = self._explore()
        self.steps = np.concatenate([np.full(held.shape[1], step) for step, held in self._found])
        self.held = np.concatenate([held for _, held in self._found], axis=1).astype(np.int32)
        self.is_exit = ~np.isin(self.steps, list(members))
        del self._numbers, self._found

    def exits(self) -> Iterator[tuple[int, Sets]]:
        for step in np.unique(self.steps[self.is_exit]).tolist():
            held = self.held[:, self.steps == step]
            rows = zip(self.touched, held, strict=True)
            yield step, {variable: whole(set(row.tolist())) for variable, row in rows if variable in self.changed}

    def _number(self, step: int, batch: Floats) -> Whole:
        """The number of each play's state at this step. New ones are noted, to be explored."""
        held = self._live_part(step, batch)
        _, firsts, which = np.unique(_keys(held), return_index=True, return_inverse=True)
        held, known, numbers = held[:, firsts], len(self._numbers), self._numbers
        names = np.ascontiguousarray(held.T).view(f"V{8 * len(held)}").ravel().tolist()
        found = np.array([numbers.setdefault((step, name), len(numbers)) for name in names], np.int32)
        if len(numbers) > _MOST_STATES:
            raise UnsuitedError
        if len(numbers) > known:
            self._found.append((step, held := held[:, found >= known]))
            if step in self._members:
                origins = np.arange(known, len(numbers))
                self._fresh.append((step, np.vstack([origins, 0 * origins, 0 * origins + 1, held])))
        numbered: Whole = found[which]
        return numbered

    def _live_part(self, step: int, batch: Floats) -> Floats:
        live = self._variables.flow.live[step]
        is_live = np.array([[live >> variable & 1] for variable in self.touched], bool)
        return np.where(is_live, batch[_VARIABLES:] + 0.0, 0.0)

    def _explore(self) -> Moves:
        steps, members = self._variables.program.steps, self._members
        order = postorder(self._first, lambda at: steps[at].exits if at in members else ())
        rank, moves = {step: place for place, step in enumerate(order)}, []
        while self._fresh:
            waiting: dict[int, list[Floats]] = defaultdict(list)
            arrived: dict[int, list[Floats]] = defaultdict(list)
            for step, batch in self._fresh:
                waiting[step].append(batch)
            self._fresh = []
            while waiting:
                step = max(waiting, key=rank.__getitem__)
                for then, batch in self._take(step, _joined(waiting.pop(step))):
                    if batch.shape[1]:
                        is_state = then not in members or isinstance(steps[then], Decide) or rank[then] >= rank[step]
                        (arrived if is_state else waiting)[then].append(batch)
            for step, batches in arrived.items():
                batch = _joined(batches)
                moves.append(np.vstack([batch[:_VARIABLES], self._number(step, batch)]))
        every = _joined(moves)
        origins, ways, chances, targets = _merged(every, every[_VARIABLES:])
        spans = np.searchsorted(origins, np.arange(len(self._numbers) + 1))
        return Moves(spans.astype(np.int32), ways.astype(np.int32), targets.astype(np.int32), chances.copy())

    def _take(self, index: int, batch: Floats) -> Iterator[tuple[int, Floats]]:
        """The plays after one step, by the step that they come to. It may change the batch."""
        variables, rows = self._variables, self._rows
        step, columns = variables.program.steps[index], {variable: batch[row] for variable, row in rows.items()}
        if isinstance(step, Branch | Decide):
            for way, (then, guard) in enumerate(zip(step.exits, variables.flow.guards[index], strict=True)):
                taken = _where(variables.column(guard, columns) if len(step.exits) > 1 else 1, batch)
                if isinstance(step, Decide):
                    taken[_WAY] = way
                yield then, taken
        elif isinstance(step, Contest):
            leads = variables.column(step.lead, columns)
            for lead in whole(set(np.unique(leads).tolist())):
                for then, chance in zip(step.exits, dice.contest_chances(step, int(lead)), strict=True):
                    taken = _where((leads == lead) * bool(chance), batch)
                    taken[_CHANCE] *= float(chance)
                    yield then, taken
        elif isinstance(step, Throw) and variables.flags + step.slot in rows and is_used(variables, step):
            if batch[_CHANCE].min() < 1:  # or each throw would multiply the plays
                batch = _merged(batch, self._live_part(index, batch))
            all_sides = variables.column(step.sides, {variable: batch[row] for variable, row in rows.items()})
            for sides in whole(set(np.unique(all_sides).tolist())):
                taken = _where(all_sides == sides, batch)
                if sides * step.count > _MOST_TOTALS:
                    raise UnsuitedError
                for total, chance in dice.totals(step.count, int(sides)).items():
                    thrown = taken.copy()
                    thrown[rows[variables.flags + step.slot]] = total
                    thrown[_CHANCE] *= float(chance)
                    yield step.exits[0], thrown
        elif isinstance(step, Assign | Throw | Mark | NoOp | Begin | Enter | Stop):
            if isinstance(step, Assign) and is_used(variables, step):
                batch[rows[variables.flags + step.slot]] = variables.column(step.value, columns)
            for flag in variables.of_mask(step.gain | step.lose) if isinstance(step, Mark) else ():
                batch[rows[flag]] = getattr(step, "gain", 0) >> flag & 1
            yield step.exits[0], batch
        else:
            assert_never(step)


def _keys(held: Floats) -> Floats:
    """A number for each column, in the order of the last row, then of the one before it, and so on."""
    lows = held.min(axis=1, keepdims=True)
    sizes = (held.max(axis=1) - lows[:, 0] + 1).tolist()
    if math.prod(sizes) > 2**52 or np.abs(lows).max() + max(sizes) > 2**30 or np.any(held != np.rint(held)):
        raise UnsuitedError
    keys: Floats = np.einsum("i,ij->j", np.cumprod([1.0, *sizes[:-1]]), held - lows)
    return keys


def _merged(batch: Floats, held: Floats) -> Floats:
    """One play for all that have the same origin, way and column of `held`, in that order."""
    keys = _keys(np.vstack([held, batch[_WAY], batch[_ORIGIN]]))
    order = np.argsort(keys, kind="stable")
    firsts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    merged = batch[:, order[firsts]]
    merged[_CHANCE] = np.add.reduceat(batch[_CHANCE, order], firsts)
    return np.ascontiguousarray(merged)


def _joined(batches: list[Floats]) -> Floats:
    return batches[0] if len(batches) == 1 else np.concatenate(batches, axis=1)


def _where(holds: Floats | int, batch: Floats) -> Floats:
    return np.compress(np.broadcast_to(holds, batch.shape[1]) != 0, batch, axis=1)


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
def iterate(moves: Moves, order: Whole, places: Whole, values: Floats) -> bool:
    """Value iteration, for each column of `values`, which has a row for each place. False if it does not settle."""
    total, best = np.zeros(values.shape[1]), np.zeros(values.shape[1])
    for _ in range(_MOST_LAPS):
        has_cycle = has_risen = False
        for place in range(len(order)):
            first, end = moves.spans[order[place]], moves.spans[order[place] + 1]
            for move in range(first, end):
                target, chance = places[moves.targets[move]], moves.chances[move]
                has_cycle |= target >= place
                for column in range(len(total)):
                    total[column] += chance * values[target, column]
                if move + 1 == end or moves.ways[move + 1] != moves.ways[move]:
                    for column in range(len(total)):
                        best[column], total[column] = max(best[column], total[column]), 0
            for column in range(len(total) if end > first else 0):
                has_risen |= best[column] > values[place, column] * (1 + 1e-15)
                values[place, column], best[column] = best[column], 0
        if not (has_cycle and has_risen):
            return True
    return False
