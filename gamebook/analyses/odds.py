"""`odds`: the chance of winning a book, and what else becomes of its readers."""

from dataclasses import dataclass, field
from typing import Unpack

from gamebook.analyses.detail import Death, Detail, Length, Names, Survey, Watch, book_caveats, mixed, unmapped_caveats
from gamebook.analyses.result import OPTIONAL, Caveat, Result
from gamebook.engine.machine import Machine
from gamebook.engine.odds.contract import Chance, Reader
from gamebook.engine.odds.heroes import heroes
from gamebook.engine.odds.solvers import solver_for
from gamebook.model.book import Book
from gamebook.model.expressions import Rational
from gamebook.model.settings import Amount, Settings, configured


@dataclass(frozen=True)
class HeroOdds:
    """One way to roll the stats: the `chance` of rolling it, and of going on to `win`."""

    stats: dict[str, int | float]
    chance: Chance
    win: Chance


@dataclass(frozen=True)
class Odds(Result):
    """The chance that a reader wins. A field that was not asked for, or does not apply, is None."""

    reader: Reader
    win: Chance
    heroes: list[HeroOdds] | None = field(default=None, metadata=OPTIONAL)
    outcomes: dict[str, Chance] | None = field(default=None, metadata=OPTIONAL)
    endings: dict[str, Chance] | None = field(default=None, metadata=OPTIONAL)
    deaths: list[Death] | None = field(default=None, metadata=OPTIONAL)
    visits: dict[str, Chance | None] | None = field(default=None, metadata=OPTIONAL)
    length: Length | None = field(default=None, metadata=OPTIONAL)
    watch: dict[str, Watch] | None = field(default=None, metadata=OPTIONAL)
    tally: dict[str, dict[Rational, Chance | None]] | None = field(default=None, metadata=OPTIONAL)
    caveats: list[Caveat] = field(default_factory=list)


def odds(
    book: Book,
    *,
    reader: Reader = "best",
    exact: bool = False,
    at_least: Amount | None = None,
    detail: bool = False,
    watch: Names = (),
    tally: Names = (),
    max_memory: int | str | None = None,
    **settings: Unpack[Settings],
) -> Odds:
    survey = Survey(configured(book, **settings), watch, tally, exact)
    solver = solver_for(survey.flow, reader, 2 << 30, exact)
    solved = [(hero.chance, solver.solve(hero)) for hero in heroes(Machine(survey.flow))]
    more = Detail()
    if detail or watch or tally:
        more = survey.detail(mixed([(chance, solution.traffic(survey.noted)) for chance, solution in solved]))
    win = survey.number(sum(chance * solution.win for chance, solution in solved))
    return Odds(reader, win, **more, caveats=[*book_caveats(survey.program.book), *unmapped_caveats(survey.flow)])
