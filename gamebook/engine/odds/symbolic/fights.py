"""A fight's rounds, spelled out as a small Markov decision process over just the variables that they touch."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain, pairwise, product
from typing import assert_never

import numpy as np

from gamebook.engine.odds.grid.layout import OutgrownError, UnsuitedError
from gamebook.engine.odds.symbolic.fight_inputs import changed_by, is_used, read_by, read_first, representatives
from gamebook.engine.odds.symbolic.fight_kernels import Moves
from gamebook.engine.odds.symbolic.kernels import Floats, Whole
from gamebook.engine.odds.symbolic.variables import Sets, Variables, whole
from gamebook.model.expressions import Expr
from gamebook.rules.dice import contest_chances, totals
from gamebook.rules.steps import Assign, Begin, Branch, Contest, Decide, Enter, Mark, NoOp, Stop, Throw
from gamebook.support.graphs import postorder

_MOST_STARTS, _MOST_STATES, _MOST_TOTALS = 100_000, 400_000, 100
_BYTES_A_STATE, _COPIES = 200, 4  # while exploring: a state's name; and a batch's, as it is joined and sorted
# The first rows of a batch, whose columns are plays: the state that they left, by which way, and their chance.
_ORIGIN, _WAY, _CHANCE, _VARIABLES = range(4)


class FightStates:
    """The states at the loop heads and decisions of a region of steps, and those at its exits, which have no moves.

    `steps` and `held` describe each state; a variable that is not live holds 0. `alike` maps each value of the
    `inputs` to the one that is spelled out for it. For those, `starts` has the states at the `first` step: one for each
    of the axis's values in `sets`, in order. The `copies` follow from that. The steps of `dice` come first.
    """

    def __init__(
        self,
        variables: Variables,
        members: Collection[int],
        first: int,
        sets: Sets,
        axis: int,
        copies: Mapping[int, Expr],
        dice: Sequence[int],
        memory: int,
    ) -> None:
        flow, thrown = variables.flow, changed_by(variables, dice)
        given = {*variables.of_mask(flow.live[first])} - thrown | read_first(variables, dice)
        self._live = {at: given | changed_by(variables, dice[:place]) for place, at in enumerate(dice)}
        self._exits = {at: flow.program.steps[at].exits for at in members}
        self._exits |= {at: (then,) for at, then in pairwise([*dice, first])}
        self._spent = read_first(variables, dice) - read_by(variables, members) - changed_by(variables, members)
        members, first = self._exits.keys(), [*dice, first][0]
        self._variables, self._first, self._memory = variables, first, memory
        self.changed = {axis, *copies, *changed_by(variables, members)}
        self.touched = sorted(self.changed | read_by(variables, members))
        self._rows = {variable: _VARIABLES + at for at, variable in enumerate(self.touched)}
        self._numbers: dict[tuple[int, bytes], int] = {}
        self._found: list[tuple[int, Floats]] = []
        self._fresh: list[tuple[int, Floats]] = []
        self.inputs = [own for own in self.touched if own in given and own not in (axis, *copies)]
        self.cells = sorted(sets[axis]) if axis in given else [0]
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
        self.size = sum(own.nbytes for own in (*self.moves, self.steps, self.held, self.is_exit))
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
            if step in self._exits:
                origins = np.arange(known, len(numbers))
                self._fresh.append((step, np.vstack([origins, 0 * origins, 0 * origins + 1, held])))
        numbered: Whole = found[which]
        return numbered

    def _live_part(self, step: int, batch: Floats) -> Floats:
        live = self._live.get(step) or {*self._variables.of_mask(self._variables.flow.live[step])} - self._spent
        return np.where([[variable in live] for variable in self.touched], batch[_VARIABLES:] + 0.0, 0.0)

    def _explore(self) -> Moves:
        steps, members = self._variables.program.steps, self._exits
        order = postorder(self._first, lambda at: members.get(at, ()))
        rank, moves = {step: place for place, step in enumerate(order)}, list[Floats]()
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
                self._check_room(chain(moves, *waiting.values(), *arrived.values()))
            for step, batches in arrived.items():
                batch = _joined(batches)
                moves.append(np.vstack([batch[:_VARIABLES], self._number(step, batch)]))
        every = _joined(moves)
        origins, ways, chances, targets = _merged(every, every[_VARIABLES:])
        spans = np.searchsorted(origins, np.arange(len(self._numbers) + 1))
        return Moves(spans.astype(np.int32), ways.astype(np.int32), targets.astype(np.int32), chances.copy())

    def _check_room(self, batches: Iterable[Floats]) -> None:
        states = len(self._numbers) * (_BYTES_A_STATE + 16 * len(self.touched))
        if states + _COPIES * sum(batch.nbytes for batch in batches) > self._memory:
            raise OutgrownError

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
                for then, chance in zip(step.exits, contest_chances(step, int(lead)), strict=True):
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
                for total, chance in totals(step.count, int(sides)).items():
                    thrown = taken.copy()
                    thrown[rows[variables.flags + step.slot]] = total
                    thrown[_CHANCE] *= float(chance)
                    yield self._exits[index][0], thrown
        elif isinstance(step, Assign | Throw | Mark | NoOp | Begin | Enter | Stop):
            if isinstance(step, Assign) and is_used(variables, step):
                batch[rows[variables.flags + step.slot]] = variables.column(step.value, columns)
            for flag in variables.of_mask(step.gain | step.lose) if isinstance(step, Mark) else ():
                batch[rows[flag]] = getattr(step, "gain", 0) >> flag & 1
            yield self._exits[index][0], batch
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
