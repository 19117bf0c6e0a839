"""The parts of the report's data that need the book solved."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from gamebook.analyses.common.caveats import book_caveats, unmapped_caveats
from gamebook.analyses.common.detail import Survey
from gamebook.analyses.common.result import Caveat
from gamebook.analyses.common.rolled import HeroOdds, Progress, Question, landmarks, plain_stats
from gamebook.analyses.common.solved import Solved, solved
from gamebook.analyses.odds import odds
from gamebook.analyses.route import Route, safest_route
from gamebook.engine.compiled import CompiledBook
from gamebook.engine.odds.contract import Hero
from gamebook.reporting.data.contents import BestChances, Chances, Fates, Missing, attempt

# Where stats are rolled: the weakest, typical and strongest hero, with the chances of all but the typical one.
Extremes = dict[str, tuple[Hero, float | Missing | None]]


class SolvedParts(NamedTuple):
    """All that one solution tells of the book's one hero, or a typical one."""

    chances: Chances | Missing
    prospects: BestChances | Missing
    fates: Fates | Missing
    safest: Route | Missing


def play_out(compiled: CompiledBook, memory: int) -> SolvedParts:
    game = solved(compiled, memory)
    doubts = [*book_caveats(compiled.book), *unmapped_caveats(game.machine.flow)]
    caveats = [*doubts, *game.caveats("win")]
    # First, so that the solver keeps every row in its one pass.
    prospects = attempt(partial(_prospects, game, caveats))
    win = float(sum(share * game.value(state) for state, share in game.hero.starts.items()) or game.solution.win)
    fates, safest = attempt(partial(_fates, game, caveats)), attempt(partial(safest_route, game, win))
    if not win and isinstance(safest, Missing):  # there is a win, so the chance has only been rounded to nothing
        doubts.append(Caveat("win", "the book can be won, but the chance is too small for a float to hold"))
    return SolvedParts(Chances(win, {}, None, None, doubts), prospects, fates, safest)


def _prospects(game: Solved, caveats: list[Caveat]) -> BestChances:
    return BestChances({id: float(best) for id, best in game.solution.section_values().items() if best}, caveats)


def _fates(game: Solved, caveats: list[Caveat]) -> Fates:
    detail = Survey(game.compiled).detail(game.solution.traffic())
    outcomes = {outcome: float(chance) for outcome, chance in detail["outcomes"].items()}
    visits = {section: None if times is None else float(times) for section, times in detail["visits"].items()}
    return Fates(outcomes, detail["deaths"], visits, caveats)


def extremes(compiled: CompiledBook, memory: int) -> Extremes:
    question, rolled = Question(compiled, "best", memory), compiled.heroes

    def win(hero: Hero) -> float:
        return float(question.solver.wins([hero])[0])

    marks = landmarks(rolled) if len(rolled) > 1 else {}
    return {name: (hero, None if name == "typical" else attempt(partial(win, hero))) for name, hero in marks.items()}


def with_landmarks(chances: Chances, others: Extremes) -> Chances:
    found, caveats = {}, list(chances.caveats)
    for name, (hero, known) in others.items():
        if isinstance(win := chances.win if known is None else known, Missing):
            caveats.append(Caveat("landmarks", f"the {name} hero is left out: {win.why}"))
        else:
            found[name] = HeroOdds(plain_stats(hero.stats), float(hero.chance), win)
    return replace(chances, landmarks=found, caveats=caveats)


def with_every_hero(
    chances: Chances, compiled: CompiledBook, memory: int, progress: Callable[[Progress], object]
) -> Chances:
    everyone = attempt(lambda: odds(Question(compiled, "best", memory), progress))
    if isinstance(everyone, Missing):
        why = f"not every hero can be solved: {everyone.why}"
        return replace(chances, caveats=[*chances.caveats, Caveat("heroes", why)])
    return replace(chances, heroes=everyone.heroes, mean=float(everyone.win))
