"""The odds of every hero that the dice can roll, worked out on every core when that is quicker."""

import gc
import time
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple, get_args

from gamebook.analyses.common.detail import Survey
from gamebook.engine.compiled import CompiledBook
from gamebook.engine.machine import Machine
from gamebook.engine.odds.contract import Chance, Hero, Reader, Solver, Traffic
from gamebook.engine.odds.heroes import heroes as roll_heroes
from gamebook.engine.odds.solvers import is_proved, solver_for
from gamebook.model.expressions import Rational
from gamebook.rules.registry import rules_are_importable
from gamebook.support import workers
from gamebook.support.errors import GamebookError, LimitError, Problem

Stats = dict[str, int | float]
# About what it takes to start a worker, and the least memory that is worth giving one.
_START_UP_SECONDS = 1.5
_WORKER_BYTES = 250 << 20
# A book is small if its heroes have about this many states between them.
_FEW_STATES = 4_000_000
_MOST_COUNTED = 100_000


@dataclass(frozen=True)
class HeroOdds:
    """One way to roll the stats: the `chance` of rolling it, and of going on to `win`."""

    stats: Stats
    chance: Chance
    win: Chance


@dataclass(frozen=True)
class Progress:
    """`done` of `total` heroes are solved. `known` has the "weakest", "typical" and "strongest", as they come.

    While the chance is being bounded, `bounds` has the closest so far.
    """

    done: int
    total: int
    known: dict[str, HeroOdds]
    bounds: tuple[float, float] | None = None


class Fate(NamedTuple):
    win: Chance
    traffic: Traffic | None = None
    is_proved: bool = True


@dataclass(frozen=True)
class Question:
    """The options of `odds`, checked. A worker calls it with a group of heroes, and whether their traffic is wanted."""

    compiled: CompiledBook
    reader: Reader
    memory: int
    exact: bool = False
    watch: tuple[str, ...] = ()
    tally: tuple[str, ...] = ()
    at_least: Fraction | None = None
    detail: bool = False
    all_heroes: bool = False
    within: Fraction | None = None

    def __post_init__(self) -> None:
        if self.reader not in get_args(Reader):
            raise GamebookError(Problem(f"there is no reader called {self.reader!r}", fix="give best or random"))
        if self.within is not None and (self.exact or self.reader != "best"):
            other = "--exact" if self.exact else "--reader random"
            raise GamebookError(Problem(f"--within cannot be used with {other}", fix="leave out one of them"))

    @property
    def wants_traffic(self) -> bool:
        return bool(self.detail or self.watch or self.tally)

    @cached_property
    def heroes(self) -> list[Hero]:
        """Their starting states keep what is watched, too."""
        return roll_heroes(Machine(self.survey.flow)) if self.watch or self.tally else self.compiled.heroes

    @cached_property
    def survey(self) -> Survey:
        return Survey(self.compiled, self.watch, self.tally, self.exact)

    @cached_property
    def solver(self) -> Solver:
        return solver_for(self.survey.flow, self.reader, self.memory, self.exact)

    def __call__(self, job: tuple[Sequence[Hero], bool]) -> list[Fate]:
        group, with_traffic = job
        found: list[tuple[Chance, Traffic | None]]
        if with_traffic:
            found = [(own.win, own.traffic(self.survey.noted)) for own in map(self.solver.solve, group)]
        else:
            found = [(win, None) for win in self.solver.wins(group)]
        return [Fate(*own, is_proved(self.solver)) for own in found]

    def hand_over(self, ways: int) -> "Question":
        """A copy for each of so many workers. They get the memory, so this one's solver is dropped."""
        if vars(self).pop("solver", None):
            gc.collect()  # its caches are cycles
        return replace(self, memory=self.memory // ways)

    def odds_of(self, hero: Hero, win: Chance) -> HeroOdds:
        return HeroOdds(plain_stats(hero.stats), self.survey.number(hero.chance), self.survey.number(win))


def plain_stats(stats: Mapping[str, Rational]) -> Stats:
    return {name: int(value) if value.denominator == 1 else float(value) for name, value in stats.items()}


def stats_text(stats: Stats) -> str:
    return ", ".join(f"{name} {value}" for name, value in stats.items())


def typical(heroes: Sequence[Hero]) -> Hero:
    """The hero nearest to the mean of every stat; of several, the strongest."""
    means = {name: sum(hero.chance * hero.stats[name] for hero in heroes) for name in heroes[0].stats}

    def distance(hero: Hero) -> Fraction:
        return sum((abs(Fraction(hero.stats[name] - mean)) for name, mean in means.items()), Fraction(0))

    return min(reversed(heroes), key=distance)


def with_typical_hero(compiled: CompiledBook) -> CompiledBook:
    """The book with a typical hero's stats fixed; or the book itself, if it rolls none."""
    return compiled.with_values(typical(compiled.heroes).stats) if len(compiled.heroes) > 1 else compiled


def landmarks(heroes: Sequence[Hero]) -> dict[str, Hero]:
    return {"weakest": heroes[0], "typical": typical(heroes), "strongest": heroes[-1]}


def least(heroes: Sequence[HeroOdds]) -> list[HeroOdds]:
    """Of heroes in rising order, those that no other is below in every stat."""
    found: list[HeroOdds] = []
    for hero in heroes:
        if not any(all(value <= hero.stats[name] for name, value in other.stats.items()) for other in found):
            found.append(hero)
    return found


def is_small(question: Question, heroes: Sequence[Hero]) -> bool:
    """Whether every hero's traffic is cheap. It counts states, not seconds, so that the answer is repeatable."""
    machine, most = Machine(question.survey.flow), min(_FEW_STATES // len(heroes), _MOST_COUNTED)
    pending = list(typical(heroes).starts)
    seen = set(pending)
    while pending and len(seen) <= most:
        fresh = {machine.canonical(*move[1:]) for move in machine.moves(*pending.pop())} - seen
        seen |= fresh
        pending += fresh
    return len(seen) <= most


def fates(
    question: Question, heroes: Sequence[Hero], with_traffic: bool, progress: Callable[[Progress], object] | None
) -> list[Fate]:
    """In the order of `heroes`. The early answers are only for `progress`, so that it cannot change the result."""
    early = list(landmarks(heroes).items()) if progress else []
    groups = question.solver.groups(heroes)
    jobs = [([hero], False) for _, hero in early] + [(group, with_traffic) for group in groups]
    known: dict[str, HeroOdds] = {}
    found: dict[tuple[Rational, ...], Fate] = {}
    if progress:
        progress(Progress(0, len(heroes), {}))
    with closing(_answers(question, dict(enumerate(jobs)), len(groups))) as answers:
        for number, answer in answers:
            if number < len(early):
                name, hero = early[number]
                known[name] = question.odds_of(hero, answer[0].win)
            else:
                found |= {tuple(hero.stats.values()): fate for hero, fate in zip(jobs[number][0], answer, strict=True)}
            if progress:
                progress(Progress(len(found), len(heroes), dict(known)))
    return [found[tuple(hero.stats.values())] for hero in heroes]


def _answers(
    question: Question, jobs: dict[int, tuple[list[Hero], bool]], most_workers: int
) -> Generator[tuple[int, list[Fate]], None, None]:
    """Works alone until that proves slow. What processes cannot do with a share of the memory, fewer try again."""
    processes = (
        min(workers.cores(), question.memory // _WORKER_BYTES, most_workers)
        if rules_are_importable(question.compiled.book)
        else 1
    )
    began, total = time.perf_counter(), len(jobs)
    while jobs:
        spent, processes = time.perf_counter() - began, min(processes, len(jobs))
        ahead = spent * len(jobs) / max(total - len(jobs), 1)
        if processes > 1 and ahead * (1 - 1 / processes) > 2 * _START_UP_SECONDS and spent > _START_UP_SECONDS:
            answers = workers.shared(question.hand_over(processes), dict(jobs), processes - 1, joins_in=True)
            with suppress(LimitError), closing(answers):
                for number, answer in answers:
                    del jobs[number]
                    yield number, answer
            processes //= 2
        else:
            number = next(iter(jobs))
            yield number, question(jobs.pop(number))
