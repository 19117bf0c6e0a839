"""All of the report's data, part by part. Sections are known by their ids."""

from dataclasses import dataclass

from gamebook.analyses.analyze import Analysis
from gamebook.analyses.check import Check
from gamebook.analyses.common.result import Caveat
from gamebook.analyses.common.rolled import Stats
from gamebook.analyses.endings import Endings
from gamebook.analyses.items import Ledger
from gamebook.analyses.route import Route
from gamebook.model.book import Book
from gamebook.reporting.data.carrying import Carrying
from gamebook.reporting.data.entries import Entry, StatementLine
from gamebook.reporting.data.missing import Missing
from gamebook.reporting.data.odds_parts import BestChances, Chances, Fates
from gamebook.reporting.data.ways import Ways
from gamebook.reporting.data.winnability import Winnability, Wins
from gamebook.reporting.data.without import Without


@dataclass(frozen=True)
class ReportData:
    """Each part is its result, with its own caveats, or else `Missing`.

    `book` has any settings applied. `entries` is in the order of the file, and `header` tells of the counters, the
    set-up and the actions. `hero` has the stats of the typical hero, whom `safest`, `prospects` and `fates` are for;
    it is empty unless they are rolled and solved. `without` has the keys of `ledger.items`, if the book has a win.
    """

    book: Book
    header: list[StatementLine]
    entries: dict[str, Entry]
    hero: Stats
    analysis: Analysis | Missing
    route: Route | Missing
    safest: Route | Missing
    ledger: Ledger | Missing
    check: Check | Missing
    endings: Endings | Missing
    ways: Ways | Missing
    hopes: Winnability | Missing
    wins: Wins | Missing
    carrying: Carrying | Missing
    without: dict[str, Without] | Missing
    prospects: BestChances | Missing
    fates: Fates | Missing
    chances: Chances | Missing

    @property
    def missing(self) -> dict[str, str]:
        """Why each part that is missing cannot be worked out."""
        return {name: part.why for name, part in vars(self).items() if isinstance(part, Missing)}

    @property
    def caveats(self) -> list[Caveat]:
        """Those of all the parts, each reason once. The key is the name of the first part that has it."""
        found: dict[str, Caveat] = {}
        for name, part in vars(self).items():
            for caveat in getattr(part, "caveats", ()):
                found.setdefault(caveat.why, Caveat(name, caveat.why))
        return list(found.values())
