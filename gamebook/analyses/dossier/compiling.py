"""Works out every part of a dossier."""

from collections.abc import Callable
from dataclasses import dataclass

from gamebook.analyses.analyze import analyze
from gamebook.analyses.check import check
from gamebook.analyses.detail import Survey, book_caveats
from gamebook.analyses.dossier import entries
from gamebook.analyses.dossier.contents import Chances, Dossier, Fates, Prospects
from gamebook.analyses.dossier.ways import find_hopes, find_ways
from gamebook.analyses.dossier.without import doing_without
from gamebook.analyses.items import items
from gamebook.analyses.rolled import HeroOdds, landmarks, plain_stats
from gamebook.analyses.route import route
from gamebook.analyses.solved import solved
from gamebook.engine.flow import Flow
from gamebook.engine.machine import Machine
from gamebook.engine.odds.heroes import heroes
from gamebook.errors import GamebookError
from gamebook.model.book import Book
from gamebook.model.settings import configured
from gamebook.rules.lowering import lower


@dataclass(frozen=True)
class Stage:
    done: int
    total: int
    waiting: str


def compile_dossier(
    book: Book,
    all_heroes: bool = False,
    max_memory: int | str | None = None,
    progress: Callable[[Stage], object] | None = None,
) -> Dossier:
    from gamebook.analyses.dossier.contents import Missing

    def attempt(work):
        try:
            return work(book)
        except GamebookError as error:
            return Missing(error.problems[0].message, error.problems[0].fix)

    game = solved(book, max_memory=max_memory)
    doubts = book_caveats(book)
    prospects = Prospects({key: float(best) for key, best in game.solution.prospects().items() if best}, doubts)
    detail = Survey(game.program.book).detail(game.solution.traffic())
    rolled = heroes(Machine(Flow(lower(book))))
    marks = {
        name: HeroOdds(
            plain_stats(hero.stats), float(hero.chance), float(solved(configured(book, set=hero.stats)).solution.win)
        )
        for name, hero in (landmarks(rolled) if game.is_typical else {}).items()
    }
    return Dossier(
        book,
        entries.header(book),
        {key: entries.entry(book, section) for key, section in book.sections.items()},
        plain_stats(game.hero.stats) if game.is_typical else {},
        *map(attempt, (analyze, route, lambda book: route(book, safest=True), items, check)),
        *map(attempt, (find_ways, find_hopes, doing_without)),
        prospects,
        Fates(detail["outcomes"], detail["deaths"], detail["visits"], doubts),
        Chances(detail["outcomes"]["win"], marks, None, None, doubts),
    )
