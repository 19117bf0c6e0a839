"""Bounds on the best reader's chances, from programs that are quicker to solve than the book."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import zip_longest
from typing import NamedTuple

from gamebook.engine.machine import Machine
from gamebook.engine.odds.bounds.relaxation import freeable, relaxed
from gamebook.engine.odds.bounds.walkthrough import Walkthrough
from gamebook.engine.odds.contract import Chance, Hero
from gamebook.engine.odds.heroes import heroes
from gamebook.engine.odds.solvers import diagram_wins, quick_wins
from gamebook.engine.search.refinement import RefinementSearch
from gamebook.engine.static.dataflow import Dataflow
from gamebook.rules.steps import Program
from gamebook.support.errors import LimitError

_Wins = tuple[list[float], bool]
_Solve = Callable[[Dataflow, Sequence[Hero], int], tuple[Sequence[Chance], bool]]
_FEWEST = 4  # flags that are tracked, or decisions that are left free, in the second round


class HeroBounds(NamedTuple):
    """For each hero, a chance that a strategy reaches, and one that none can pass. `is_proved` is as for a solver."""

    lows: Sequence[float]
    highs: Sequence[float]
    is_proved: bool = True


def closing_bounds(search: RefinementSearch, count: int, memory: int) -> Iterator[HeroBounds]:
    """Ever closer bounds for the `count` heroes. Each round solves more of the book, until that is no longer quick."""
    found = search.find(search.shortest(search.wins))
    lows, highs = [0.0] * count, [0.0 if found.proved and not found.play else 1.0] * count
    if not any(highs):
        yield HeroBounds(lows, highs)
        return
    below = _from_below(Walkthrough(search.flow, found.play), count, memory) if found.play else iter(())
    is_proved = True
    for low, high in zip_longest(below, _solved(_ever_stricter(search.flow), memory)):
        if low:  # iteration comes from below, so this holds even if it is not proved
            lows = list(map(max, lows, low[0]))
        if high and any(new < old for new, old in zip(high[0], highs, strict=True)):
            highs, is_proved = list(map(min, highs, high[0])), is_proved and high[1]
        yield HeroBounds(lows, list(map(max, lows, highs)), is_proved)  # rounding could put them out of order


def _from_below(walkthrough: Walkthrough, count: int, memory: int) -> Iterator[_Wins]:
    yield from _solved(_ever_freer(walkthrough), memory)
    if count == 1 and walkthrough.first_picks:  # the diagrams take too long for many heroes
        yield from _solved([walkthrough.kept_to(walkthrough.first_picks)], memory, diagram_wins)


def _ever_freer(walkthrough: Walkthrough) -> Iterator[Program]:
    yield walkthrough.kept_to(None)
    total = len(walkthrough.decisions)
    yield from (walkthrough.kept_to(total - free) for free in _rising(total))


def _ever_stricter(flow: Dataflow) -> Iterator[Program]:
    flags = freeable(flow)
    yield from (relaxed(flow, sum(flags[tracked:])) for tracked in [0, *_rising(len(flags))] if flags)


def _rising(total: int) -> Iterator[int]:
    """Numbers under the total. The work can double with each one more, so they rise by just a half."""
    number = _FEWEST
    while number < total:
        yield number
        number += number // 2


def _solved(programs: Iterable[Program], memory: int, solve: _Solve = quick_wins) -> Iterator[_Wins]:
    """Each program's chances and whether they are proved, up to the first program that is too big."""
    with suppress(LimitError):
        for flow in map(Dataflow, programs):
            wins, is_proved = solve(flow, heroes(Machine(flow)), memory)
            yield list(map(float, wins)), is_proved
