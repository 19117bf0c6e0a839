"""The contract's Solver and Solution, over one table of states that all heroes share."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cached_property

from gamebook.engine.machine import MachineState
from gamebook.engine.odds.contract import Chance, Hero, Reader, Traffic
from gamebook.engine.odds.explicit.divergent_counters import divergent_counters
from gamebook.engine.odds.explicit.plays import InducedChain, StateChances
from gamebook.engine.odds.explicit.table import Table
from gamebook.engine.odds.explicit.values import Values
from gamebook.engine.static.dataflow import Dataflow
from gamebook.rules.steps import Assign, Enter, Throw
from gamebook.support.graphs import postorder


class ExplicitSolver:
    """A Solver that enumerates states. `most_states` is a further limit, for a caller with another solver to try."""

    def __init__(
        self, flow: Dataflow, reader: Reader, memory_bytes: int, exact: bool = False, most_states: int | None = None
    ) -> None:
        self.table = Table(flow, reader, memory_bytes, exact, most_states, divergent_counters)
        self.exact = exact
        self.winning = Values(self.table, lambda stop: stop.outcome == "win")
        self._stopping = Values(self.table, lambda stop: True)

    def groups(self, heroes: Sequence[Hero]) -> list[list[Hero]]:
        """One group, since heroes who have been hurt are in the same states as weaker ones."""
        return [list(heroes)] if heroes else []

    def wins(self, heroes: Sequence[Hero]) -> list[Chance]:
        return [self.solve(hero).win for hero in heroes]

    def solve(self, hero: Hero) -> "ExplicitSolution":
        return ExplicitSolution(self, hero)

    def best_exit(self, state: int) -> int:
        """A reader with no chance left does what is likeliest to end the play."""
        return (self.winning if self.winning.of(state) else self._stopping).best_exit(state)


class ExplicitSolution:
    """One hero's Solution. Making it adds the hero's states to the solver's table, and may raise LimitError."""

    may_be_slow = False  # its loops are followed as equations

    def __init__(self, solver: ExplicitSolver, hero: Hero) -> None:
        self._solver, self._table, self._hero = solver, solver.table, hero
        self._starts = {start: self._table.number(chance) for start, chance in hero.starts.items()}
        self._firsts = self._table.add(self._starts)

    @cached_property
    def win(self) -> Chance:
        shares = zip(self._firsts, self._starts.values(), strict=True)
        win: Chance = sum(c * self._solver.winning.of(state) for state, c in shares) / sum(self._starts.values())
        return win

    def value(self, state: MachineState) -> Chance:
        chance: Chance = self._solver.winning.of(*self._table.add([state]))
        return chance

    def choose(self, state: MachineState) -> int:
        moves = self._table.moves(*state)
        if len(moves) == 1 or self._table.reader == "random":
            return moves[0][0]
        return moves[self._solver.best_exit(*self._table.add([state]))][0]

    def traffic(self, noted: Collection[int] = ()) -> Traffic:
        table, flow = self._table, self._table.flow
        needed = {
            index: flow.formulas.reads(step.value if isinstance(step, Assign) else step.sides)
            for index in set(noted).intersection(flow.order)
            if isinstance(step := table.steps[index], Assign | Throw)
        }
        if not any(inputs & ~flow.live[index] for index, inputs in needed.items()):
            return self._chain.traffic(frozenset(noted))
        # A value that nothing goes on to read was never worked out, so this takes states that remember more.
        finer = Dataflow(flow.program, flow.watched)
        finer.tested = [mask | needed.get(index, 0) for index, mask in enumerate(flow.tested)]
        solver = ExplicitSolver(finer, table.reader, table.memory_bytes, self._solver.exact, table.most_states)
        return solver.solve(self._hero).traffic(noted)

    def section_values(self) -> dict[str, Chance]:
        table = self._table
        if table.reader == "random":
            table = Table(table.flow, "best", table.memory_bytes, False, table.most_states, divergent_counters)
        firsts = table.add(self._starts)
        best: dict[str, Chance] = {}
        for state in postorder(-1, lambda state: firsts if state < 0 else table.exits[state])[:-1]:
            if isinstance(step := table.step(state), Enter) and step.section is not None:
                chance = self._solver.winning.of(state) if table is self._table else self.value(table.states[state])
                best[step.section] = max(chance, best.get(step.section, chance))
        return best

    def onward(self, occupancy: StateChances | None) -> tuple[dict[str, StateChances], Chance]:
        entering, stopped = self._chain.advance(occupancy)
        by_section: dict[str, StateChances] = defaultdict(dict)
        for state, chance in entering.items():
            by_section[self._table.step(state).section or ""][state] = chance
        return dict(by_section), self.win_from(stopped)

    def win_from(self, occupancy: StateChances) -> Chance:
        zero: Chance = self._table.number(0)
        return sum((chance * self._solver.winning.of(state) for state, chance in occupancy.items()), zero)

    @cached_property
    def _chain(self) -> InducedChain:
        return InducedChain(self._table, self._starts, self._solver.best_exit)
