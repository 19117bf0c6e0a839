"""Monte Carlo simulation: rolls heroes and plays the book with each, a batch at a time."""

from collections.abc import Callable, Collection, Iterator
from functools import lru_cache

import numpy as np

from gamebook.engine.machine import Machine
from gamebook.engine.odds.contract import Solver
from gamebook.engine.odds.heroes import heroes
from gamebook.engine.simulation.batch import Batch, BatchProgram, Groups, Policy
from gamebook.engine.simulation.sheets import Plays
from gamebook.engine.simulation.tallies import Tallies
from gamebook.engine.static.dataflow import Dataflow
from gamebook.model.expressions import Rational
from gamebook.rules.registry import stat_names

Stats = tuple[Rational, ...]

_BATCH_PLAYS = 1_000_000
_BATCH_BYTES = 100_000_000
_CACHED_DECISIONS = 200_000


def play_many(
    flow: Dataflow,
    plays: int,
    seed: int,
    limit: int,
    noted: Collection[int] = (),
    best: Solver | None = None,
    progress: Callable[[float], object] = lambda share: None,
    solved: Dataflow | None = None,
) -> Tallies:
    """The tallies of seeded plays by the reader that `best` solves for or, without it, by the random reader.

    `progress` is told what share of the plays have stopped. `solved` is the solver's flow, if not `flow`.
    """
    program, shared, tallies = flow.program, BatchProgram(flow, solved or flow, noted, limit), Tallies()
    random = np.random.default_rng(seed)
    slots = [program.slots[name] for name in stat_names(program.book)]
    policies = _Policies(best, shared.machine) if best else None
    most = min(_BATCH_PLAYS, _BATCH_BYTES // (8 * len(program.slots) + len(program.flags) // 8 + 80) + 1)

    def finished() -> None:
        progress((tallies.lengths.total() + tallies.cut) / plays)

    for first in range(0, plays, most):
        batch = Batch(shared, min(most, plays - first), random, tallies)
        at = batch.roll_heroes()
        everyone = np.arange(len(at))
        sheets, which = batch.sheets.distinct(everyone, sum(map(flow.formulas.counter_bit, slots)))
        stats = [tuple(counters[slot] for slot in slots) for _, counters in sheets]
        if policies is None:
            batch.play(_by_step(at, everyone), None, finished)
        else:
            for hero in policies.in_order(stats):
                batch.play(_by_step(at, everyone[which == hero]), policies.of(stats[hero]), finished)
        for totals, counted in ((tallies.rolled, which), (tallies.won, which[batch.won])):
            totals.update(dict(zip(stats, np.bincount(counted, minlength=len(stats)).tolist(), strict=True)))
    return tallies


def _by_step(at: Plays, who: Plays) -> Groups:
    return [(index, who[at[who] == index]) for index in np.unique(at[who]).tolist()]


class _Policies:
    """The best reader's policy for each hero. A solution can be large, so only the latest is kept."""

    def __init__(self, solver: Solver, machine: Machine) -> None:
        self._solver = solver
        self._heroes = {tuple(hero.stats.values()): hero for group in solver.groups(heroes(machine)) for hero in group}
        self._latest: dict[Stats, Policy] = {}

    def in_order(self, rolled: list[Stats]) -> Iterator[int]:
        positions = {stats: position for position, stats in enumerate(rolled)}
        return (positions[stats] for stats in self._heroes if stats in positions)

    def of(self, stats: Stats) -> Policy:
        if stats not in self._latest:
            self._latest.clear()
            self._latest[stats] = lru_cache(_CACHED_DECISIONS)(self._solver.solve(self._heroes[stats]).choose)
        return self._latest[stats]
