"""The parts of a dossier that need the book solved."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from gamebook.analyses.detail import Survey, book_caveats, unmapped_caveats
from gamebook.analyses.dossier.contents import Chances, Fates, Missing, Prospects, attempt
from gamebook.analyses.odds import odds
from gamebook.analyses.result import Caveat
from gamebook.analyses.rolled import HeroOdds, Progress, Question, landmarks, plain_stats
from gamebook.analyses.route import Route, safest_route
from gamebook.analyses.solved import Solved, solved
from gamebook.engine.flow import Flow
from gamebook.engine.machine import Machine
from gamebook.engine.odds.contract import Hero
from gamebook.engine.odds.heroes import heroes
from gamebook.model.book import Book
from gamebook.rules.lowering import lower


class Played(NamedTuple):
    """All that one solution tells of the book's one hero, or a typical one."""

    chances: Chances | Missing
    prospects: Prospects | Missing
    fates: Fates | Missing
    safest: Route | Missing


def rolled_heroes(book: Book) -> dict[str, Hero]:
    """The weakest, typical and strongest; none unless the stats are rolled."""
    found = heroes(Machine(Flow(lower(book))))
    return landmarks(found) if len(found) > 1 else {}


def play_out(book: Book, memory: int) -> Played:
    game = solved(book, max_memory=memory)
    doubts = [*book_caveats(book), *unmapped_caveats(game.machine.flow)]
    caveats = [*doubts, *game.caveats("win")]
    # First, so that the solver keeps every row in its one pass.
    prospects = attempt(partial(_prospects, game, caveats))
    win = float(sum(share * game.value(place) for place, share in game.hero.starts.items()) or game.solution.win)
    fates, safest = attempt(partial(_fates, game, caveats)), attempt(partial(safest_route, game, win))
    if not win and isinstance(safest, Missing):  # there is a win, so the chance has only been rounded to nothing
        doubts.append(Caveat("win", "the book can be won, but the chance is too small for a float to hold"))
    return Played(Chances(win, {}, None, None, doubts), prospects, fates, safest)


def _prospects(game: Solved, caveats: list[Caveat]) -> Prospects:
    return Prospects({section: float(best) for section, best in game.solution.prospects().items() if best}, caveats)


def _fates(game: Solved, caveats: list[Caveat]) -> Fates:
    detail = Survey(game.program.book).detail(game.solution.traffic())
    outcomes = {outcome: float(chance) for outcome, chance in detail["outcomes"].items()}
    visits = {section: None if times is None else float(times) for section, times in detail["visits"].items()}
    return Fates(outcomes, detail["deaths"], visits, caveats)


def extremes(book: Book, memory: int) -> dict[str, float | Missing]:
    """The chances of the weakest and the strongest hero."""
    question = Question(book, "best", memory)

    def win(hero: Hero) -> float:
        return float(question.solver.wins([hero])[0])

    return {name: attempt(partial(win, hero)) for name, hero in rolled_heroes(book).items() if name != "typical"}


def with_landmarks(chances: Chances, rolled: dict[str, Hero], wins: dict[str, float | Missing]) -> Chances:
    found, caveats = {}, list(chances.caveats)
    for name, hero in rolled.items():
        if isinstance(win := wins.get(name, chances.win), Missing):
            caveats.append(Caveat("landmarks", f"the {name} hero is left out: {win.why}"))
        else:
            found[name] = HeroOdds(plain_stats(hero.stats), float(hero.chance), win)
    return replace(chances, landmarks=found, caveats=caveats)


def with_every_hero(chances: Chances, book: Book, memory: int, progress: Callable[[Progress], object]) -> Chances:
    everyone = attempt(lambda: odds(book, max_memory=memory, progress=progress))
    if isinstance(everyone, Missing):
        why = f"not every hero can be solved: {everyone.why}"
        return replace(chances, caveats=[*chances.caveats, Caveat("heroes", why)])
    return replace(chances, heroes=everyone.heroes, mean=float(everyone.win))
