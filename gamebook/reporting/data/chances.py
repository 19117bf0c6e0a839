"""The parts of the report's data that need the book solved."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from gamebook.analyses.common.caveats import book_caveats, unmapped_caveats
from gamebook.analyses.common.detail import Survey
from gamebook.analyses.common.result import Caveat
from gamebook.analyses.common.rolled import (
    HeroOdds,
    Progress,
    Question,
    is_small,
    landmarks,
    plain_stats,
    with_typical_hero,
)
from gamebook.analyses.common.shape import winning_sections
from gamebook.analyses.common.solved import Solved, solved
from gamebook.analyses.odds import Odds, odds
from gamebook.analyses.route import Route, safest_route
from gamebook.engine.compiled import CompiledBook
from gamebook.engine.odds.contract import Hero, Reader, Traffic
from gamebook.engine.odds.solvers import can_follow, has_many_things
from gamebook.reporting.data.missing import Missing, attempt
from gamebook.reporting.data.odds_parts import BestChances, Chances, Fates

_PLAYS, _LONGEST_PLAY = 10_000, 2_000
_FEW_HERO_STEPS = 300_000
# Where stats are rolled: the weakest, typical and strongest hero, with the chances of all but the typical one.
Extremes = dict[str, tuple[Hero, float | Missing | None]]


class SolvedParts(NamedTuple):
    """All that one solution tells of the book's one hero, or a typical one."""

    chances: Chances | Missing
    prospects: BestChances | Missing
    fates: Fates | Missing
    safest: Route | Missing


def play_out(compiled: CompiledBook, memory: int) -> SolvedParts:
    if not winning_sections(compiled.graph):
        fates = attempt(partial(_at_random, compiled, memory))
        return SolvedParts(Chances(0.0, {}, None, None, []), BestChances({}, []), fates, Route(value=0.0))
    question = Question(with_typical_hero(compiled), "best", memory)
    [hero] = question.heroes
    if not can_follow(question.solver, hero):
        found, why = odds(question), Missing("the inventories are too many to follow play by play")
        return SolvedParts(Chances(float(found.win), {}, None, None, found.caveats, _bounds(found)), why, why, why)
    one = question.compiled
    parts = _followed(Solved(one, one.machine, hero, question.solver.solve(hero), one is not compiled))
    if compiled.doubts and isinstance(chances := parts.chances, Chances):
        if isinstance(bounded := attempt(partial(odds, question)), Missing):
            caveat = Caveat("bounds", f"the bounds of the chance cannot be worked out: {bounded.why}")
            return parts._replace(chances=replace(chances, caveats=[*chances.caveats, caveat]))
        return parts._replace(chances=replace(chances, bounds=_bounds(bounded)))
    return parts


def _bounds(found: Odds) -> tuple[float, float] | None:
    low, high = found.bounds or (0, 0)
    return (float(low), float(high)) if low != high else None


def _followed(game: Solved) -> SolvedParts:
    compiled = game.compiled
    doubts = [*book_caveats(compiled.book), *unmapped_caveats(game.machine.flow)]
    caveats = [*doubts, *game.caveats("win")]
    # First, so that the solver's one pass serves both.
    prospects = attempt(partial(_prospects, game, caveats))
    win = float(sum(share * game.value(state) for state, share in game.hero.starts.items()) or game.solution.win)
    fates, safest = attempt(partial(_fates, game, caveats)), attempt(partial(safest_route, game, win))
    if not win and isinstance(safest, Missing):  # there is a win, so the chance has only been rounded to nothing
        doubts.append(Caveat("win", "the book can be won, but the chance is too small for a float to hold"))
    return SolvedParts(Chances(win, {}, None, None, doubts), prospects, fates, safest)


def _prospects(game: Solved, caveats: list[Caveat]) -> BestChances:
    return BestChances({id: float(best) for id, best in game.solution.section_values().items() if best}, caveats)


def _fates(game: Solved, caveats: list[Caveat], reader: Reader = "best") -> Fates:
    return _told(game.compiled, game.solution.traffic(), caveats, reader)


def _at_random(compiled: CompiledBook, memory: int) -> Fates:
    """With no win to play for, no choice is best. A big story is sampled."""
    from gamebook.engine.simulation.plays import play_many  # slow to load

    question, caveats = Question(compiled, "random", memory), book_caveats(compiled.book)
    if is_small(question, question.heroes):
        game = solved(compiled, memory, "random")
        return _fates(game, [*caveats, *game.caveats("outcomes")], "random")
    why = f"how plays end is estimated from {_PLAYS:,} random plays, each cut off at {_LONGEST_PLAY:,} sections"
    traffic = play_many(compiled.flow, _PLAYS, 0, _LONGEST_PLAY).traffic()
    return replace(_told(compiled, traffic, [*caveats, Caveat("outcomes", why)], "random"), is_sampled=True)


def _told(compiled: CompiledBook, traffic: Traffic, caveats: list[Caveat], reader: Reader) -> Fates:
    detail = Survey(compiled).detail(traffic)
    outcomes = {outcome: float(chance) for outcome, chance in detail["outcomes"].items()}
    visits = {section: None if times is None else float(times) for section, times in detail["visits"].items()}
    endings = {section: float(chance) for section, chance in detail["endings"].items()}
    return Fates(outcomes, detail["deaths"], visits, caveats, endings, detail["length"], reader)


def has_few_heroes(compiled: CompiledBook) -> bool:
    """Whether solving them all adds only seconds."""
    return len(compiled.heroes) * len(compiled.program.steps) <= _FEW_HERO_STEPS


def extremes(compiled: CompiledBook, memory: int) -> Extremes:
    question, rolled = Question(compiled, "best", memory), compiled.heroes

    def win(hero: Hero) -> float | Missing:
        if has_many_things(question.solver):
            return Missing("with so many things to carry, each hero takes long; --set gives your own")
        return attempt(lambda: float(question.solver.wins([hero])[0]))

    marks = landmarks(rolled) if len(rolled) > 1 and winning_sections(compiled.graph) else {}
    return {name: (hero, None if name == "typical" else win(hero)) for name, hero in marks.items()}


def with_landmarks(chances: Chances, others: Extremes, heroes: list[Hero]) -> Chances:
    found, caveats = {}, list(chances.caveats)
    for name, (hero, known) in others.items():
        if isinstance(win := chances.win if known is None else known, Missing):
            caveats.append(Caveat("landmarks", f"the {name} hero is left out: {win.why}"))
        else:
            found[name] = HeroOdds(plain_stats(hero.stats), float(hero.chance), win)
    everyone = [plain_stats(hero.stats) for hero in heroes]
    rolls = {name: sorted({stats[name] for stats in everyone}) for name in everyone[0]}
    return replace(chances, landmarks=found, caveats=caveats, rolls=rolls)


def with_every_hero(
    chances: Chances, compiled: CompiledBook, memory: int, progress: Callable[[Progress], object]
) -> Chances:
    everyone = attempt(lambda: odds(Question(compiled, "best", memory), progress))
    if isinstance(everyone, Missing):
        why = f"not every hero can be solved: {everyone.why}"
        return replace(chances, caveats=[*chances.caveats, Caveat("heroes", why)])
    return replace(chances, heroes=everyone.heroes, mean=float(everyone.win))
