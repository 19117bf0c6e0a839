"""The speed of `simulate`, beside making the same plays one at a time."""

import random
import time
from collections.abc import Iterator

import gamebook
from benchmarks.harness import BOOKS, Figure, run_gamebook
from gamebook.engine.machine import Machine, MachineState
from gamebook.engine.static.dataflow import Dataflow
from gamebook.rules.lowering import lower

_PLAYS, _BASELINE_PLAYS, _SECONDS = 100_000, 5_000, 3
_RANDOM = ("--reader", "random", "--json")


def simulate() -> Iterator[Figure]:
    run = run_gamebook("simulate", "deathtrap-dungeon", "--plays", str(_PLAYS), *_RANDOM)
    plain = _one_at_a_time("deathtrap-dungeon", _BASELINE_PLAYS) * _PLAYS / _BASELINE_PLAYS
    yield Figure(
        f"{_PLAYS:,} random plays of deathtrap-dungeon",
        f"{run.seconds:.2f} s, {run.megabytes:.0f} MB",
        f"one at a time: {plain:.0f} s, scaled from {_BASELINE_PLAYS:,} plays",
        f"< {_SECONDS} s",
        run.seconds < _SECONDS,
    )
    run = run_gamebook("simulate", str(BOOKS / "open-world-400.book"), *_RANDOM, repeats=1)
    yield Figure("10,000 random plays of open-world-400", f"{run.seconds:.2f} s, {run.megabytes:.0f} MB")


def _one_at_a_time(name: str, plays: int) -> float:
    machine, dice = Machine(Dataflow(lower(gamebook.load(name)))), random.Random(0)
    started = time.perf_counter()
    for _ in range(plays):
        place: MachineState = machine.first[1:4]
        while moves := machine.moves(*place):
            if len(moves) > 1:
                moves = dice.choices(moves, list(map(float, machine.chances(*place, moves))))
            place = moves[0][1:]
    return time.perf_counter() - started
