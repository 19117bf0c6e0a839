"""The backward pass: the order in which steps are backed up, and value iteration over their loops."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from functools import partial

from gamebook.engine.machine import Machine, MachineState
from gamebook.engine.odds.grid.layout import UnsuitedError
from gamebook.engine.odds.symbolic.actions import doses_at, idle_menus
from gamebook.engine.odds.symbolic.backups import Backups
from gamebook.engine.odds.symbolic.dropping import dropping_loops
from gamebook.engine.odds.symbolic.encoding import Encoding
from gamebook.engine.odds.symbolic.exclusive import earlier_rivals
from gamebook.engine.odds.symbolic.kernels import MAX, ZERO
from gamebook.engine.odds.symbolic.proof import are_apart
from gamebook.engine.odds.symbolic.reachable import Reachable
from gamebook.engine.odds.symbolic.value_sets import ValueSets
from gamebook.engine.odds.symbolic.variables import Variables
from gamebook.engine.static.dataflow import Dataflow
from gamebook.rules.steps import Contest, Decide, Enter, Stop, Throw
from gamebook.support.graphs import Worklist, distances, postorder, sccs

_MOST_LAPS, _MORE_LAPS = 3_000, 50


class SymbolicValues:
    """The best reader's chances from some starts, and through the set-up. Raises UnsuitedError if it cannot tell."""

    def __init__(self, flow: Dataflow, starts: Collection[MachineState], axis_slot: int, memory: int) -> None:
        variables, steps, firsts = Variables(flow), flow.program.steps, {state[0] for state in starts}
        axis, self._machine = variables.flags + axis_slot, Machine(flow)
        memory = memory * 2 // 3  # the rest is for arrays that last one step
        self._sets = sets = ValueSets(variables, starts, axis, memory)
        sets.exits |= {at: [steps[at].exits[0]] for at in idle_menus(variables, sets)}
        set_up = distances(firsts, lambda at: () if isinstance(steps[at], Enter) else sets.exits[at])
        rivals = earlier_rivals(variables, starts, sets.exits, set_up)
        self._encoding = Encoding(variables, sets, rivals, axis, memory - sets.size)
        self._reachable = Reachable(self._encoding, sets, starts)
        self._backups = Backups(self._encoding, sets, self._reachable)
        self._values: dict[int, int] = {}
        self._lower: dict[int, int] = {}  # the values at a loop's entries, while they are being raised
        # Each of these is taken as one step.
        self._doses = {at: own for at in sets.exits if (own := doses_at(variables, sets, at))}
        self._dropping = dropping_loops(variables, sets)
        exits = sets.exits | {at: [steps[own.menu].exits[0]] for at, own in self._doses.items()}
        exits |= {at: [loop.then] for at, loop in self._dropping.items()}
        components = list(sccs(firsts, exits.__getitem__))
        readers = Counter(then for scc in components for index in scc for then in exits[index])
        for scc in components:
            read = [then for index in scc for then in exits[index]]
            readers.subtract(read)
            if len(scc) == 1 and scc[0] not in exits[scc[0]]:
                self._values[scc[0]] = self._backed_up(scc[0])
            else:
                self._solve_loop(scc, exits, [at for at in scc if readers[at] or at in set_up])
            for then in {then for then in read if not readers[then] and then not in set_up}:
                del self._values[then]
        sets.fights.clear()

    def value(self, state: MachineState) -> float:
        """For a state that a play from the starts can come to, up to its first section."""
        if state[0] in self._values:
            return min(1.0, self._encoding.value(self._values[state[0]], state))
        # It is within a part that was taken as one step.
        moves = self._machine.moves(*state)
        after = [self.value(self._machine.canonical(*move[1:])) for move in moves]
        if isinstance(step := self._machine.program.steps[state[0]], Decide | Stop):
            return max(after, default=float(getattr(step, "outcome", "") == "win"))
        return sum(float(chance) * own for chance, own in zip(self._machine.chances(*state, moves), after, strict=True))

    @property
    def is_proved(self) -> bool:
        """Whether the chances in every loop are known to be close to upper bounds."""
        return self._backups.proof.holds

    def _backed_up(self, index: int) -> int:
        return self._encoding.with_room(partial(self._before, index), self._kept)

    def _before(self, index: int) -> int:
        if doses := self._doses.get(index):
            return self._backups.before_doses(doses, self._values[self._sets.exits[doses.menu][0]])
        if loop := self._dropping.get(index):
            return self._backups.before_dropping(index, loop, self._values[loop.then])
        return self._backups.before(index, self._values)

    def _kept(self) -> list[int]:
        return [*self._values.values(), *self._lower.values(), *self._reachable.at.values()]

    def _solve_loop(self, scc: list[int], exits: Mapping[int, list[int]], entries: list[int]) -> None:
        values, proof, steps = self._values, self._backups.proof, self._machine.program.steps
        values |= dict.fromkeys(scc, ZERO)
        if (laps := self._iterate(scc, exits, _MOST_LAPS)) > _MOST_LAPS:
            raise UnsuitedError
        if proof.holds and any(at in self._sets.fights or isinstance(steps[at], Throw | Contest) for at in scc):
            self._lower, proof.is_raising, most = {at: values[at] for at in entries}, True, laps + _MORE_LAPS
            has_settled = self._iterate(scc, exits, most) <= most
            proof.holds &= has_settled and not any(map(self._has_risen, entries))
            values |= self._lower
            self._lower, proof.is_raising = {}, False

    def _has_risen(self, index: int) -> bool:
        gap = partial(self._encoding.diagrams.combined, [self._lower[index], self._values[index]], are_apart)
        return self._encoding.with_room(gap, self._kept) != ZERO

    def _iterate(self, scc: list[int], exits: Mapping[int, list[int]], most_laps: int) -> int:
        """Value iteration over one loop of steps. It returns the laps taken, and gives up after the most."""
        members, values = set(scc), self._values
        order = postorder(scc[-1], lambda at: [then for then in exits[at] if then in members])
        rank, before, laps = {at: place for place, at in enumerate(order)}, defaultdict(list), Counter[int]()
        for index in scc:
            for then in exits[index]:
                before[then].append(index)
        for index in (pending := Worklist(rank.__getitem__, scc)):
            value = self._backed_up(index)
            if any(rank[earlier] <= rank[index] for earlier in before[index]):
                value = self._encoding.diagrams.apply(MAX, values[index], value)  # or rounding could go to and fro
            if value != values[index]:
                values[index] = value
                laps[index] += 1
                if laps[index] > most_laps:
                    break
                for earlier in before[index]:
                    pending.add(earlier)
        return max(laps.values(), default=0)
