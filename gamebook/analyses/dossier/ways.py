"""For each section: a shortest real play to it, and whether a win can follow."""

from gamebook.analyses.dossier.contents import Arrival, Hopes, Ways
from gamebook.analyses.result import Caveat
from gamebook.analyses.route import play_caveats
from gamebook.analyses.walkthrough import sections_of
from gamebook.engine.coverage import Coverage
from gamebook.model.book import Book
from gamebook.model.wording import listed
from gamebook.rules.lowering import lower


def find_ways(book: Book) -> Ways:
    program = lower(book)
    coverage = Coverage(program, [[entry] for entry in program.entries.values()])
    caveats = play_caveats(coverage.finder, "ways")
    entered = {section: coverage.happens([program.entries[section]]) for section in book.sections}
    visits: dict[tuple[int, str], int] = {}
    arrivals = {}
    for section in filter(entered.get, entered):
        found = coverage.shortest([program.entries[section]])
        assert found.play
        last, path = -1, sections_of(program, found.play)
        for visited in path:
            last = visits.setdefault((last, visited), len(visits))
        arrivals[section] = Arrival(last, len(path), found.proved)
    never, unknown = ([section for section in entered if entered[section] is answer] for answer in (False, None))
    if unknown:
        caveats.append(Caveat("ways", f"the search gave up on whether any play enters {listed(unknown)}"))
    return Ways(list(visits), arrivals, never, unknown, caveats)


def find_hopes(book: Book) -> Hopes:
    from gamebook.analyses.items import items

    doomed = items(book).doomed
    return Hopes({section: section not in doomed for section in book.sections}, [])
