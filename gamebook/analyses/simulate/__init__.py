"""`simulate`: the odds estimated from many plays with seeded dice."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from statistics import NormalDist

from gamebook.analyses.common.caveats import book_caveats, unmapped_caveats
from gamebook.analyses.common.result import Caveat
from gamebook.analyses.common.rolled import HeroOdds, Question, plain_stats
from gamebook.analyses.odds import Odds
from gamebook.engine.odds.solvers import solver_for
from gamebook.engine.simulation.plays import play_many
from gamebook.engine.simulation.tallies import Tallies
from gamebook.model.book import Book
from gamebook.model.wording import counted
from gamebook.rules.registry import stat_names
from gamebook.support.errors import GamebookError, Problem

PLAYS = 10_000
_LENGTH, _LENGTH_PER_SECTION = 1000, 5
_Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True, kw_only=True)
class Simulation(Odds):
    """The fields of `Odds`, estimated. `interval` is the 95% interval for `win`.

    >>> import gamebook
    >>> gamebook.simulate(gamebook.parse("section 1 -> 2, 3\\nsection 2 death\\nsection 3 win"), plays=100).win
    1.0
    """

    plays: int
    seed: int
    interval: tuple[float, float]


def simulate(
    question: Question,
    plays: int = PLAYS,
    seed: int = 0,
    max_length: int | None = None,
    progress: Callable[[float], object] | None = None,
) -> Simulation:
    book, reader, survey = question.compiled.book, question.reader, question.survey
    limit = max(_LENGTH, _LENGTH_PER_SECTION * len(book.sections)) if max_length is None else max_length
    for option, value, least in (("plays", plays, 1), ("seed", seed, 0), ("max-length", limit, 1)):
        if not isinstance(value, int) or value < least:
            raise GamebookError(Problem(f"--{option} cannot be {value!r}", fix=f"give a whole number, {least} or more"))
    # The policy has no need of what is only watched, which might have no bound.
    bare = question.compiled.flow
    solver = solver_for(bare, reader, question.memory) if reader == "best" else None
    tallies = play_many(survey.flow, plays, seed, limit, survey.noted, solver, progress or (lambda share: None), bare)
    wins = tallies.won.total()
    return Simulation(
        reader,
        wins / plays,
        heroes=_heroes(book, tallies),
        **survey.detail(tallies.traffic()),
        caveats=[*_caveats(plays, tallies.cut, limit), *book_caveats(book), *unmapped_caveats(survey.flow)],
        plays=plays,
        seed=seed,
        interval=(wilson(wins, plays)[0], wilson(wins + tallies.cut, plays)[1]),
    )


def wilson(wins: int, plays: int) -> tuple[float, float]:
    """Wilson's score interval, which stays sound when wins are few or none."""
    middle, spread = wins + _Z**2 / 2, _Z * math.sqrt(wins * (plays - wins) / plays + _Z**2 / 4)
    low, high = ((middle + side * spread) / (plays + _Z**2) for side in (-1, 1))
    return low if wins else 0.0, high if wins < plays else 1.0


def _heroes(book: Book, tallies: Tallies) -> list[HeroOdds] | None:
    names, plays = stat_names(book), tallies.rolled.total()
    found = [
        HeroOdds(plain_stats(dict(zip(names, stats, strict=True))), count / plays, tallies.won[stats] / count)
        for stats, count in sorted(tallies.rolled.items())
    ]
    return found if len(found) > 1 else None


def _caveats(plays: int, cut: int, limit: int) -> list[Caveat]:
    caveats = [Caveat("plays", f"every figure is an estimate, from {counted(plays, 'play')}")]
    if cut:
        why = (
            f"{counted(cut, 'play')} had not stopped after {counted(limit, 'section')}, or that many rounds of a fight."
            " They count as endless, visits and length go only as far as the cut, and the interval allows that they"
            " might have won; --max-length moves the cut"
        )
        caveats.append(Caveat("outcomes", why))
    return caveats
