"""`odds`: the chance of winning a book, and what else becomes of its readers."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Literal

from gamebook.analyses.common.caveats import book_caveats, loop_caveats, unmapped_caveats
from gamebook.analyses.common.detail import Death, Length, Watch, mixed
from gamebook.analyses.common.result import OPTIONAL, Caveat, Result
from gamebook.analyses.common.rolled import HeroOdds, Progress, Question, fates, is_small, landmarks, least, typical
from gamebook.analyses.common.solved import Solved
from gamebook.analyses.odds.closing import Closing
from gamebook.analyses.odds.picks import Picks, picks
from gamebook.analyses.odds.strategy import Tip, strategy
from gamebook.analyses.odds.thresholds import ACCURACY, reaches
from gamebook.analyses.route import route
from gamebook.engine.compiled import CompiledBook
from gamebook.engine.machine import Machine
from gamebook.engine.odds.contract import Chance, Hero, Reader, Traffic
from gamebook.engine.odds.limits import TooBigError, TooManyThingsError
from gamebook.engine.odds.solvers import can_follow, is_crowded, is_proved, set_up_values
from gamebook.model.book import Book
from gamebook.model.expressions import Rational
from gamebook.model.readings import bounding
from gamebook.support.errors import LimitError, Problem

_SAMPLE_PLAYS, _SAMPLE_SECTIONS = 2_000, 10_000


@dataclass(frozen=True)
class Odds(Result):
    """The chance that a reader wins. A field that was not asked for, or does not apply, is None.

    Where stats are rolled, `win` is the mean over `heroes`, `even_odds` are the least of them that win half the
    time, and `detail_for` says whether the fields from `outcomes` on are for all of them or the typical one.
    The true chance lies within `bounds`, whatever the book's todos and unknowns turn out to be.

    >>> import gamebook
    >>> gamebook.odds(gamebook.parse("section 1 -> 2, 3\\nsection 2 death\\nsection 3 win"), reader="random").win
    0.5
    """

    reader: Reader
    win: Chance
    at_least: Chance | None = field(default=None, metadata=OPTIONAL)
    enough: bool | None = field(default=None, metadata=OPTIONAL)
    weakest: HeroOdds | None = field(default=None, metadata=OPTIONAL)
    typical: HeroOdds | None = field(default=None, metadata=OPTIONAL)
    strongest: HeroOdds | None = field(default=None, metadata=OPTIONAL)
    even_odds: list[HeroOdds] | None = field(default=None, metadata=OPTIONAL)
    heroes: list[HeroOdds] | None = field(default=None, metadata=OPTIONAL)
    detail_for: Literal["all", "typical"] | None = field(default=None, metadata=OPTIONAL)
    outcomes: dict[str, Chance] | None = field(default=None, metadata=OPTIONAL)
    endings: dict[str, Chance] | None = field(default=None, metadata=OPTIONAL)
    deaths: list[Death] | None = field(default=None, metadata=OPTIONAL)
    visits: dict[str, Chance | None] | None = field(default=None, metadata=OPTIONAL)
    length: Length | None = field(default=None, metadata=OPTIONAL)
    watch: dict[str, Watch] | None = field(default=None, metadata=OPTIONAL)
    tally: dict[str, dict[Rational, Chance | None]] | None = field(default=None, metadata=OPTIONAL)
    strategy: list[Tip] | None = field(default=None, metadata=OPTIONAL)
    caveats: list[Caveat] = field(default_factory=list)
    bounds: tuple[Chance, Chance] | None = field(default=None, metadata=OPTIONAL, kw_only=True)
    picks: list[Picks] | None = field(default=None, metadata=OPTIONAL, kw_only=True)


def odds(question: Question, progress: Callable[[Progress], object] | None = None) -> Odds:
    answer, book = _solved_or_bounded(question, progress), question.compiled.book
    if not _high(answer) and question.reader == "best" and not question.exact and route(question.compiled).route:
        message = "the book can be won, but the chance is too small for a float to hold"
        raise LimitError(Problem(message, book.file, fix="--exact gives it as a fraction"))
    caveats = [*book_caveats(book), *unmapped_caveats(question.survey.flow), *answer.caveats]
    return judged(_with_doubts(replace(answer, caveats=caveats), question), question.at_least)


def _solved_or_bounded(question: Question, progress: Callable[[Progress], object] | None) -> Odds:
    """Bounds come first where they may be enough, and otherwise only if the book does not fit."""
    if question.reader != "best" or question.exact:
        return _solved(question, progress)
    closing = Closing(question, progress)
    if not question.wants_traffic:
        if question.within is not None and closing.until(question.within):
            return _bounded(question, closing, "--within asked for no closer bounds")
        if is_crowded(question.solver, question.heroes[0]) and closing.until(0, rounds=1):
            return _bounded(question, closing, "")
    try:
        return _solved(question, progress)
    except TooBigError as error:
        refusal = error.with_traceback(None)  # which would keep the solver's memory
        refusal.__context__ = None
    question.hand_over(1)
    left_out = "the book is too big to follow, so what becomes of readers and how to play are left out"
    if question.wants_traffic and not isinstance(refusal, TooManyThingsError):
        plain = replace(question, detail=False, watch=(), tally=())
        return _warned(_solved_or_bounded(plain, progress), "outcomes", left_out)
    closing.until(question.within or 0)
    if closing.means == (0, 1):
        raise refusal
    answer = _bounded(question, closing, refusal.problems[0].message)
    return _warned(answer, "outcomes", left_out) if question.wants_traffic else answer


def _bounded(question: Question, closing: Closing, why: str) -> Odds:
    lows, rolled = closing.lows, question.heroes
    answer = over_heroes(question, rolled, lows) if len(rolled) > 1 else Odds(question.reader, lows[0])
    answer = replace(answer, caveats=loop_caveats(closing.is_proved))
    if closing.have_met:
        return answer
    whose = "each hero's win is" if len(rolled) > 1 else "win is"
    answer = replace(answer, bounds=(answer.win, closing.means[1]))
    return _warned(answer, "bounds", f"{whose} a lower bound, which a known strategy reaches: {why}")


def _solved(question: Question, progress: Callable[[Progress], object] | None) -> Odds:
    rolled, wants_traffic = question.heroes, question.wants_traffic
    wants_strategy = question.detail and question.reader == "best"
    if len(rolled) == 1:
        game = _game(question)
        answer = Odds(question.reader, question.survey.number(game.solution.win))
        answer = replace(answer, caveats=loop_caveats(is_proved(question.solver)))
        return _of_one(answer, question, game, wants_traffic, wants_strategy)
    averages = wants_traffic and (question.all_heroes or is_small(question, rolled))
    answer = _of_all(question, rolled, averages, progress)
    if wants_strategy or (wants_traffic and not averages):
        one = replace(question.hand_over(1), compiled=question.compiled.with_values(typical(rolled).stats))
        answer = _with_typical(answer, one, wants_strategy)
    return answer


def _high(answer: Odds) -> Chance:
    return answer.bounds[1] if answer.bounds else answer.win


def _with_doubts(answer: Odds, question: Question) -> Odds:
    """With bounds that hold whatever the todos and unknowns turn out to be."""
    doubts, is_random, hopeful = question.compiled.doubts, question.reader == "random", answer
    if not doubts:
        return replace(answer, bounds=(answer.win, _high(answer)))

    def odds_of(reading: Book) -> Odds:
        own = replace(question.hand_over(1), compiled=CompiledBook(reading), watch=(), tally=(), detail=False)
        if not hopeful.bounds or question.within is not None:
            return _solved_or_bounded(own, None)
        (closing := Closing(own, None)).until(0)  # it is no likelier to fit than the book was
        return _bounded(own, closing, "")

    low, high = bounding(question.compiled.book, is_random)
    is_high_hopeful = not is_random and not any(doubt.is_todo for doubt in doubts)
    worst, best = odds_of(low), hopeful if is_high_hopeful else odds_of(high)
    if not hopeful.bounds and (worst.bounds or best.bounds):
        answer = _warned(answer, "bounds", "they may be wider than the todos and unknowns alone would make them")
    # The three are solved apart, so rounding could put them out of order.
    return replace(answer, bounds=(min(worst.win, answer.win), max(_high(best), _high(hopeful))))


def _game(question: Question) -> Solved:
    [hero] = question.heroes
    return Solved(question.compiled, Machine(question.survey.flow), hero, question.solver.solve(hero))


def _of_all(
    question: Question, rolled: list[Hero], averages: bool, progress: Callable[[Progress], object] | None
) -> Odds:
    found = fates(question, rolled, averages, progress)
    answer = over_heroes(question, rolled, [fate.win for fate in found])
    answer = replace(answer, caveats=loop_caveats(all(fate.is_proved for fate in found)))
    if not averages:
        return answer
    traffic = mixed([(hero.chance, fate.traffic) for hero, fate in zip(rolled, found, strict=True) if fate.traffic])
    return _with_detail(replace(answer, detail_for="all"), question, traffic)


def over_heroes(question: Question, rolled: list[Hero], wins: Sequence[Chance]) -> Odds:
    """The mean, from each hero's chance of winning."""
    each = list(map(question.odds_of, rolled, wins))
    mean = sum(hero.chance * Fraction(win) for hero, win in zip(rolled, wins, strict=True))
    weakest, middling, strongest = (each[rolled.index(hero)] for hero in landmarks(rolled).values())
    return Odds(
        question.reader,
        question.survey.number(mean),
        weakest=weakest,
        typical=middling,
        strongest=strongest,
        even_odds=least([hero for hero in each if reaches(hero.win, Fraction(1, 2))]),
        heroes=each,
    )


def _with_typical(answer: Odds, one: Question, wants_strategy: bool) -> Odds:
    wants_traffic = answer.detail_for is None
    if wants_traffic:
        why = "the detail is the typical hero's; --all-heroes averages it over all of them, which takes longer"
        answer = _warned(replace(answer, detail_for="typical"), "outcomes", why)
    elif wants_strategy:
        answer = _warned(answer, "strategy", "it is the typical hero's; --set gives your own")
    return _of_one(answer, one, _game(one), wants_traffic, wants_strategy)


def _of_one(answer: Odds, question: Question, game: Solved, wants_traffic: bool, wants_strategy: bool) -> Odds:
    if wants_strategy:
        found = picks(game.machine, game.hero, set_up_values(question.solver, game.hero, game.solution))
        answer = replace(answer, picks=found or None)
        if not (question.watch or question.tally or can_follow(question.solver, game.hero)):
            why = "the inventories are too many to follow, so what becomes of readers and how to play are left out"
            return _warned(answer, "outcomes", why)
    if wants_traffic:
        try:
            traffic = game.solution.traffic(question.survey.noted)
        except TooBigError:
            if question.reader == "best":
                raise
            return _warned(answer, "outcomes", "the book is too big to follow, so what becomes of readers is left out")
        answer = _with_detail(answer, question, traffic)
    return _with_strategy(answer, game) if wants_strategy else answer


def _with_detail(answer: Odds, question: Question, traffic: Traffic) -> Odds:
    if traffic.lengths is None and _SAMPLE_SECTIONS < _sections_read(question, traffic) < math.inf:
        why = "the mean is exact, but plays are too long to find the min and the distribution"
        answer = _warned(answer, "length", why)
    elif traffic.lengths is None:
        traffic = replace(traffic, lengths=_sampled_lengths(question))
        why = f"the mean is exact, but the min and the distribution are estimated from {_SAMPLE_PLAYS:,} plays"
        answer = _warned(answer, "length", why + ("; the max is not known" if traffic.longest is None else ""))
    elif traffic.lengths and (last := max(traffic.lengths)) != traffic.longest:
        left = float(1 - traffic.endless - sum(traffic.lengths.values()))
        share = f"a chance of {left:.2g}" if left > ACCURACY else "a chance under 1e-9"
        answer = _warned(
            answer, "length", f"the distribution is cut after {last:,} sections; longer plays have {share}"
        )
    return replace(answer, **question.survey.detail(traffic))


def _sections_read(question: Question, traffic: Traffic) -> Chance:
    return sum(traffic.passes.get(entry, 0) for entry in question.survey.program.entries.values())


def _sampled_lengths(question: Question) -> dict[int, Chance] | None:
    from gamebook.engine.simulation.plays import play_many

    best = question.solver if question.reader == "best" else None
    return play_many(question.survey.flow, _SAMPLE_PLAYS, 0, _SAMPLE_SECTIONS, best=best).traffic().lengths


def _with_strategy(answer: Odds, game: Solved) -> Odds:
    tips, caveats = strategy(game)
    return replace(answer, strategy=tips, caveats=[*answer.caveats, *caveats])


def _warned(answer: Odds, key: str, why: str) -> Odds:
    return replace(answer, caveats=[*answer.caveats, Caveat(key, why)])


def judged(answer: Odds, bar: Fraction | None) -> Odds:
    """The answer with `at_least` and `enough` filled in, if there is a chance to reach."""
    if bar is None:
        return answer
    if answer.bounds and reaches(answer.bounds[0], bar) != reaches(answer.bounds[1], bar):
        is_unsolved = any(caveat.key == "bounds" for caveat in answer.caveats)
        why = "it is not known whether it is reached" if is_unsolved else "the todos and unknowns decide it"
        answer = _warned(answer, "enough", f"that chance is within the bounds, so {why}")
    is_exact = isinstance(answer.win, Fraction)
    if not is_exact and abs(Fraction(answer.win) - bar) < bar * ACCURACY:
        answer = _warned(
            answer, "enough", "the two chances agree to nine digits, so count as equal; --exact settles it"
        )
    return replace(answer, at_least=bar if is_exact else float(bar), enough=reaches(answer.win, bar))
