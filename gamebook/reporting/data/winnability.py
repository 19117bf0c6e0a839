"""For each section, whether some play that enters it goes on to win."""

from collections.abc import Iterator
from dataclasses import dataclass

from gamebook.analyses.common import shape
from gamebook.analyses.common.caveats import todo_caveats
from gamebook.analyses.common.result import Caveat
from gamebook.analyses.common.walkthrough import sections_of
from gamebook.analyses.items import Ledger
from gamebook.analyses.route import Route
from gamebook.engine.budget import Budget
from gamebook.engine.compiled import CompiledBook
from gamebook.engine.search.astar import Query
from gamebook.engine.search.goals import through_any
from gamebook.engine.search.refinement import STATES, RefinementSearch
from gamebook.model.wording import listed
from gamebook.reporting.data.detours import Detours
from gamebook.reporting.data.missing import Missing
from gamebook.reporting.data.odds_parts import BestChances
from gamebook.reporting.data.ways import Ways
from gamebook.rules.steps import Contest, Program, Throw
from gamebook.support.graphs import distances

_WORK = STATES


@dataclass(frozen=True)
class Winnability:
    """For each section, whether some play that enters it goes on to win; None where the search gave up."""

    can_win: dict[str, bool | None]
    caveats: list[Caveat]


@dataclass(frozen=True)
class Wins:
    """Real winning plays, as their sections. Unless the search gave up, one passes each section that any win does."""

    plays: list[list[str]]


def winning_plays(compiled: CompiledBook) -> Wins:
    """A shortest win, and then others until every section that can be on one is."""
    search, graph, plays = compiled.search, compiled.graph, list[list[str]]()
    search.refuse_faults()
    if best := search.find(search.shortest(search.wins), budget := Budget(_WORK // 4)).play:
        plays.append(sections_of(compiled.program, best))
        hopeful = distances(shape.winning_sections(graph), graph.predecessors)
        detours = Detours(compiled, Budget(3 * _WORK))
        plays += detours.around(best, plays[0], hopeful, _WORK // 4 - budget.left)
        known = {section: True for play in plays for section in play}
        if left := [section for section in compiled.book.sections if section in hopeful and section not in known]:
            plays += _settle(detours, left, known, Budget(2 * _WORK))
    return Wins(plays)


def winnability(
    compiled: CompiledBook,
    shortest: Route | Missing,
    ways: Ways | Missing,
    ledger: Ledger | Missing,
    prospects: BestChances | Missing,
    wins: Wins | Missing,
) -> Winnability | Missing:
    """What the other parts have proved needs no search."""
    if isinstance(shortest, Missing):
        return shortest
    hopeful = [*(shortest.route or ()), *(prospects.best if isinstance(prospects, BestChances) else ())]
    hopeful += [section for play in wins.plays for section in play] if isinstance(wins, Wins) else []
    if not hopeful and not shortest.shortest:
        return Missing("the search found no win at all, but has not proved that there is none")
    book, program = compiled.book, compiled.program
    known = dict.fromkeys(_hopeless(compiled, ways, ledger) if hopeful else book.sections, False)
    if isinstance(ways, Ways) and isinstance(ledger, Ledger) and _tells_all(ledger, program):
        hopeful += [section for section in ways.arrivals if section not in known]
    known |= dict.fromkeys(hopeful, True)
    if undecided := [section for section in book.sections if section not in known]:
        _settle(Detours(compiled, Budget(_WORK)), undecided, known, Budget(_WORK))
    caveats = todo_caveats(book, "hopes")
    if left := [section for section in undecided if section not in known]:
        caveats.append(Caveat("hopes", f"the search gave up on whether any win passes {listed(left)}"))
    return Winnability({section: known.get(section) for section in book.sections}, caveats)


def _hopeless(compiled: CompiledBook, ways: Ways | Missing, ledger: Ledger | Missing) -> Iterator[str]:
    book, graph = compiled.book, compiled.graph
    yield from book.sections.keys() - distances(shape.winning_sections(graph), graph.predecessors)
    yield from ways.never if isinstance(ways, Ways) else ()
    yield from ledger.doomed if isinstance(ledger, Ledger) else ()


def _tells_all(ledger: Ledger, program: Program) -> bool:
    """The ledger lets dice and counters fall at will, so where there are none it finds every doomed section."""
    has_numbers = program.slots or any(isinstance(step, Throw | Contest) for step in program.steps)
    return not has_numbers and all(caveat.key != "no_return" for caveat in ledger.caveats)


def _settle(detours: Detours, sections: list[str], known: dict[str, bool], budget: Budget) -> list[list[str]]:
    """Looks for a win through any of the sections that are left, until there is none. Returns the wins."""
    program, marks = through_any(detours.compiled.program, sections)
    search, wins = RefinementSearch(program, marks.values()), []
    batches = [sections]
    while batches and budget.left > 0:
        if not (batch := [section for section in batches.pop() if section not in known]):
            continue
        others = set(marks.values()).difference(marks[section] for section in batch)
        with budget.attempt(_WORK // 4) as share:
            allowed = share.left
            if win := search.prove(Query(search.wins, {}, others), share):
                passed, cost = sections_of(program, win), allowed - share.left
                for play in (passed, *detours.around(win, passed, set(sections).difference(known), cost)):
                    wins.append(play)
                    known |= dict.fromkeys(play, True)
                batches.append(batch)
            else:
                known |= dict.fromkeys(batch, False)
            continue
        batches += [batch[::2], batch[1::2]] if len(batch) > 1 else []
    return wins
